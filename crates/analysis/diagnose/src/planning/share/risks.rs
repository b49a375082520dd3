//! What a fix that puts a jar into a shared loader endangers, beyond the code that its trial has followed.

use artifacts::{Family, Identity, version};
use deployment::Change;
use loader::{LoaderId, Source};

use super::state::static_state;
use crate::jars::Jars;
use crate::survey::Survey;
use crate::words::listed;

#[derive(Default)]
pub(crate) struct Risks {
    /// Words that follow "it".
    pub(crate) all: Vec<String>,
    /// Whether it puts two generations of one framework together, which no trial can show to be safe.
    pub(crate) is_reckless: bool,
}

/// `after` is the deployment with the changes.
pub(crate) fn risks_of_sharing(after: &Survey, changes: &[Change]) -> Risks {
    let mut risks = Risks::default();
    for (loader, holder) in after.world.loaders().filter(|&(id, _)| after.application_of(id).is_none()) {
        for jar in Change::added_to(changes, holder) {
            let applications = after.deployment.applications.iter().map(|application| application.loader);
            let below: Vec<_> = applications.filter(|&id| after.world.lineage(id).any(|it| it == loader)).collect();
            risks.add_mixes(after, jar, &below);
            let gets_it = |&&webapp: &&LoaderId| {
                let first = jar.class_names().iter().find(|class| !class.ends_with("-info"));
                first.and_then(|&class| after.world.locate(webapp, class)).is_some_and(|it| it.source == *jar)
            };
            if below.iter().filter(gets_it).count() > 1 {
                risks.all.extend(static_state(jar, |_| true).map(|state| format!("lets the webapps share {state}")));
            }
            risks.all.extend(lost_sight(after, loader, jar, &below));
        }
    }
    risks
}

impl Risks {
    fn add_mixes(&mut self, after: &Survey, jar: &Source, webapps: &[LoaderId]) {
        let added = Identity::of(jar);
        let Some((family, new)) = Family::of(&added).zip(added.version.as_ref()) else { return };
        let mut mixed = Vec::new();
        for &webapp in webapps {
            let jars = Jars::seen_by(after, webapp, Identity::of);
            let members = jars.identities.iter().filter(|other| Family::of(other) == Some(family));
            let odd: Vec<_> =
                members.filter_map(|it| it.version.as_ref()).filter(|it| !family.are_in_step(it, new)).collect();
            self.is_reckless |= odd.iter().any(|old| version::line(old, 1) != version::line(new, 1));
            mixed.extend(odd.first().map(|old| format!("{old} in {}", after.label(webapp))));
        }
        self.all.extend((!mixed.is_empty()).then(|| format!("mixes {} {new} with {}", family.name, listed(mixed))));
    }
}

/// A jar of a webapp that the classes of `jar` extend, which they cannot from the shared loader.
fn lost_sight(after: &Survey, loader: LoaderId, jar: &Source, webapps: &[LoaderId]) -> Option<String> {
    let summaries = jar.class_names().iter().filter_map(|&class| jar.class(class)?.ok());
    let supertypes =
        summaries.flat_map(|it| it.superclass.into_iter().chain(it.interfaces.clone()).collect::<Vec<_>>());
    let lost = supertypes.filter(|&class| after.world.locate(loader, class).is_none());
    let homes = lost.filter_map(|class| webapps.iter().find_map(|&webapp| after.world.locate(webapp, class)));
    let home = homes.map(|home| after.short_name(&home.source)).min()?;
    Some(format!("leaves {} out of the sight of {}", home, after.short_name(jar)))
}
