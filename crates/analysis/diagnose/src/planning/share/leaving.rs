//! Which jars should leave the shared loader.

use deployment::Change;
use loader::{Cause, LoaderId, Source};

use super::state::static_state;
use super::{Leaving, Server};
use crate::failure::parties;
use crate::incidents::faults;
use crate::planning::harm::Proving;
use crate::planning::mentions::file_label;
use crate::planning::offers::{is_driver, offer_of};
use crate::simulation::Simulation;
use crate::words::listed;

#[derive(Default)]
pub(super) struct Departures<'a> {
    pub(super) report: Vec<Leaving>,
    /// The jars that the plan takes out, and the changes that do it.
    pub(super) jars: Vec<&'a Source>,
    pub(super) changes: Vec<Change>,
}

/// A jar of a loader above the webapps.
type Shared<'a> = (LoaderId, &'a Source);

pub(super) fn departures<'a>(server: &Server<'a>, simulation: &Simulation, proving: &mut Proving) -> Departures<'a> {
    let survey = server.survey;
    let above = survey.world.lineage(server.shared).filter(|&id| id > LoaderId::SYSTEM);
    let mut shared: Vec<Shared> = above.flat_map(|id| survey.user_sources(id).map(move |jar| (id, jar))).collect();
    shared.retain(|(_, jar)| survey.is_movable(jar));
    shared.sort_by_key(|(_, jar)| jar.location());

    let mut departures = Departures::default();
    for &jar in &shared {
        let reason = server
            .failure_through(jar, simulation)
            .or_else(|| server.lost_sight(jar))
            .or_else(|| server.common_state(jar));
        let Some(reason) = reason.filter(|_| !departures.jars.contains(&jar.1) && !server.serves_container(jar)) else {
            continue;
        };
        let group = server.with_dependants(jar, &shared, &departures.jars);
        let changes: Vec<_> = group.iter().flat_map(|&jar| server.changes_to_leave(jar)).collect();
        let obstacle = match group.iter().find(|&&jar| server.serves_container(jar)) {
            Some((_, needed)) => Some(format!("{} needs it, and the container needs that", survey.short_name(needed))),
            None => proving
                .harm_of(&[&departures.changes[..], &changes].concat())
                .first()
                .map(|harm| format!("then {}", harm.title)),
        };
        for (position, &member) in group.iter().enumerate().take(if obstacle.is_some() { 1 } else { usize::MAX }) {
            let follows = || format!("needs {}, which leaves", survey.short_name(jar.1));
            departures.report.push(Leaving {
                jar: survey.path(member.1),
                reason: if position == 0 { reason.clone() } else { follows() },
                copy_to: server.takers(member).map(|webapp| survey.label(webapp)).collect(),
                obstacle: obstacle.clone(),
            });
        }
        if obstacle.is_none() {
            departures.jars.extend(group.iter().map(|(_, jar)| jar));
            departures.changes.extend(changes);
        }
    }
    departures
}

impl<'a> Server<'a> {
    /// A driver belongs here, and so does what the server's own configuration loads.
    fn serves_container(&self, (loader, jar): Shared<'a>) -> bool {
        let is_containers = |reach: &crate::planning::loads::Reach| {
            let is_webapps = |loader: &LoaderId| self.survey.application_of(*loader).is_some();
            reach.by.application.is_none() || !reach.by.entry.loaders.iter().any(is_webapps)
        };
        is_driver(jar) || self.loads.from(loader, jar).iter().any(is_containers)
    }

    /// An error that comes of its being in another loader than the webapp's classes.
    fn failure_through(&self, (loader, jar): Shared, simulation: &Simulation) -> Option<String> {
        let fault = faults(self.survey, &simulation.incidents).into_iter().find(|fault| {
            let cause = &fault.root().cause;
            let (target, user) = parties(cause);
            let takes_part =
                target.into_iter().chain(user).any(|it| it.loader == loader && it.source.as_ref() == Some(jar));
            let spans_loaders = match cause {
                Cause::MissingClass { name, .. } => crate::failure::holders(self.survey, *name).next().is_some(),
                _ => target.zip(user).is_some_and(|(target, user)| target.loader != user.loader),
            };
            fault.is_error() && takes_part && spans_loaders
        })?;
        Some(format!("takes part in an error: {}", fault.finding(self.survey).title_with_webapp()))
    }

    fn lost_sight(&self, (loader, jar): Shared<'a>) -> Option<String> {
        let (world, loaded) = (self.survey.world, self.loads.by_class(loader, jar));
        let is_loaded =
            |file: &str| file.strip_suffix(".class").is_some_and(|it| loaded.contains_key(&loader::Name::new(it)));
        let mentions = self.vocabulary.mentioned_by(jar).classes.iter();
        mentions.filter(|(class, by)| is_loaded(by) && world.locate(loader, **class).is_none()).find_map(
            |(&class, &by)| {
                let webapp = self.takers((loader, jar)).find(|&webapp| world.locate(webapp, class).is_some())?;
                Some(format!(
                    "cannot see {} of {}, which {} names",
                    class.dotted(),
                    self.survey.label(webapp),
                    file_label(by)
                ))
            },
        )
    }

    fn common_state(&self, jar: Shared<'a>) -> Option<String> {
        let users: Vec<_> = self.takers(jar).map(|webapp| self.survey.label(webapp)).collect();
        let loaded = self.loads.by_class(jar.0, jar.1);
        let state = static_state(jar.1, |class| loaded.contains_key(&class)).filter(|_| !loaded.is_empty())?;
        (users.len() > 1).then(|| format!("makes {} share {state}", listed(users)))
    }

    /// The webapps that may use this copy: those that load or name its classes, even through other shared jars.
    fn takers(&self, (loader, jar): Shared<'a>) -> impl Iterator<Item = LoaderId> {
        let survey = self.survey;
        let is_offered = offer_of(jar, |_| true).is_some();
        self.webapps().filter(move |&webapp| {
            let mut own = survey.user_sources(webapp);
            if own.any(|it| jar.class_names().iter().any(|&class| !class.ends_with("-info") && it.has_class(class))) {
                return false;
            }
            let mut users: Vec<_> = survey.user_sources(webapp).collect();
            let mut next = 0;
            while let Some(user) = users.get(next) {
                let named = self.vocabulary.mentioned_by(user).classes.keys();
                let homes: Vec<_> = named
                    .filter_map(|&class| survey.world.locate(webapp, class))
                    .filter(|it| it.loader != webapp)
                    .collect();
                for home in homes {
                    let source = survey.user_sources(home.loader).find(|it| **it == home.source);
                    users.extend(source.filter(|it| !users.contains(it)));
                }
                next += 1;
            }
            let is_its = |reach: &crate::planning::loads::Reach| {
                reach.by.application.is_some_and(|it| survey.deployment.applications[it].loader == webapp)
            };
            is_offered || users.contains(&jar) || self.loads.from(loader, jar).iter().any(is_its)
        })
    }

    /// The jar, and then the shared jars that would lose sight of it.
    fn with_dependants(&self, jar: Shared<'a>, shared: &[Shared<'a>], gone: &[&Source]) -> Vec<Shared<'a>> {
        let mut group = vec![jar];
        let mut next = 0;
        while let Some(&(_, needed)) = group.get(next) {
            let names_it =
                |other: &Source| self.vocabulary.mentioned_by(other).classes.keys().any(|&it| needed.has_class(it));
            let new: Vec<_> =
                shared.iter().filter(|it| !group.contains(it) && !gone.contains(&it.1) && names_it(it.1)).collect();
            group.extend(new);
            next += 1;
        }
        group
    }

    fn changes_to_leave(&self, jar: Shared<'a>) -> Vec<Change> {
        let copies = self
            .takers(jar)
            .map(|webapp| Change::Add { source: jar.1.clone(), loader: self.survey.loader_name(webapp) });
        [Change::Remove(jar.1.location().clone())].into_iter().chain(copies).collect()
    }
}
