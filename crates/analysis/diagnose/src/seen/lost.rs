//! Whether a class that the good run loaded, and that no longer loads, is still needed.
//!
//! The first request for a class of a lost library decides. Nothing has differed until then, so it is made again. If
//! it is a probe, the run goes another way from there, and the later requests may never come.

use std::collections::BTreeMap;

use artifacts::without_version;
use loader::{Cause, Failure, Name};
use logs::{OWN_CLASSES, Order};
use rustc_hash::FxHashSet;

use super::comparison::{Comparison, State};
use super::requests::{Request, Requests, missing_class};
use super::{Owner, rules};
use crate::failure::{Item, Key, family};
use crate::incidents::root;
use crate::needs::Need;
use crate::simulation::{Incident, Simulation};
use crate::words::{counted, dotted};
use crate::{Finding, Severity, SideRole};

#[derive(Default)]
pub(super) struct Losses {
    pub(super) incidents: Vec<Incident>,
    pub(super) features_off: Vec<Finding>,
    /// The lost classes that the run may never come to ask for.
    pub(super) after_probe: FxHashSet<Name>,
}

pub(super) fn judge(comparison: &Comparison, simulation: &Simulation) -> Losses {
    let errors =
        simulation.incidents.iter().filter(|it| it.application == comparison.application && it.depends_on.is_none());
    let in_errors: FxHashSet<_> = errors.filter_map(|error| Item::of(root(error)).class).collect();
    let mut requests = Requests::new(comparison, simulation);
    let mut losses = Losses::default();
    for library in libraries(comparison) {
        let classes = || library.iter().map(|&position| comparison.load(position).class);
        let (position, request) = deciding_request(comparison, &mut requests, &library);
        let load = comparison.load(position);
        if let Request::Probes(_) = request {
            losses.after_probe.extend(classes());
        }
        let prober = match request {
            Request::Needs { user, escape } => {
                tracing::debug!(class = %load.class, by = %comparison.load(user).class, "is needed");
                losses.incidents.push(comparison.incident(user, load.phase, escape));
                continue;
            }
            Request::Probes(prober) => prober,
            Request::Unnamed => None,
        };
        // A class that is gone from a jar that is still there is the last version's, or was generated.
        let is_loss = prober.is_some() || comparison.found(position).is_some() || is_removed_jar(comparison, &library);
        if is_loss && !classes().any(|class| in_errors.contains(&class)) {
            losses.features_off.push(feature_off(comparison, &library, position, prober));
        }
    }
    losses
}

/// The request that decides about a library's classes, and the class that it is for.
fn deciding_request(comparison: &Comparison, requests: &mut Requests, library: &[usize]) -> (usize, Request) {
    let is_ordered = comparison.run.order != Order::None;
    let mut probe: Option<(usize, Request)> = None;
    let mut has_unexplained_start = false;
    // Supertypes load just before their class, so classes in a row may be one request.
    for row in library.chunk_by(|one, next| !is_ordered || one + 1 == *next) {
        let mut made: Vec<_> = row.iter().map(|&position| (position, requests.by_known_name(position))).collect();
        made.retain(|(_, request)| !matches!(request, Request::Unnamed));
        if (made.is_empty() || !is_ordered) && probe.is_none() {
            made.extend(row.iter().filter_map(|&position| Some((position, requests.by_unknown_name(position)?))));
            has_unexplained_start |= made.is_empty();
        }
        // Without an order, any probe may have come first.
        if !is_ordered {
            made.sort_by_key(|(_, request)| !matches!(request, Request::Probes(_)));
        }
        for (position, request) in made {
            let Request::Needs { user, escape } = &request else {
                probe.get_or_insert((position, request));
                continue;
            };
            let need = requests.need(escape);
            let is_still_made = match &probe {
                // One library may do without what another, which runs in any case, requires.
                Some((probed, _)) => is_ordered && need == Need::Required && was_in_use(comparison, *user, *probed),
                // What loaded the library first may have been a probe.
                None => !has_unexplained_start || need != Need::Optional || *user == position,
            };
            if is_still_made {
                return (position, request);
            }
        }
    }
    probe.unwrap_or((library[0], Request::Unnamed))
}

/// Whether the jar of the class at `user` was running before the class at `deadline` loaded, and is whole.
fn was_in_use(comparison: &Comparison, user: usize, deadline: usize) -> bool {
    let source = comparison.found(user).map(|found| &found.source);
    let first = (0..deadline).find(|&earlier| comparison.found(earlier).map(|found| &found.source) == source);
    first.is_some_and(|first| !comparison.is_lost(first))
}

/// Whether these are all the classes of a jar that the webapp had. A jar of the server may be an agent's.
fn is_removed_jar(comparison: &Comparison, library: &[usize]) -> bool {
    let first = comparison.load(library[0]);
    let is_of_it = |other: &super::Load| match first.jar {
        Some(_) => other.source == first.source,
        None => other.source == first.source && family(other.class) == family(first.class),
    };
    let is_replaced = first.jar.is_some_and(|jar| {
        let mut sources = comparison.survey.user_sources(comparison.loader);
        jar.as_str() == OWN_CLASSES || sources.any(|it| comparison.survey.library(it) == without_version(&jar))
    });
    let mut loads = comparison.run.loads.iter().enumerate();
    first.owner == Owner::Webapp && !is_replaced && loads.all(|(at, load)| !is_of_it(load) || comparison.is_lost(at))
}

/// The positions of the lost classes, grouped by what is missing: a class goes with the supertype that it lacks.
fn libraries(comparison: &Comparison) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for position in (0..comparison.states.len()).filter(|&position| comparison.is_loss(position)) {
        let lacking = match &comparison.states[position] {
            State::Fails(_, failure) => missing_class(failure).and_then(|class| comparison.position_of(&class)),
            _ => None,
        };
        let root = comparison.load(lacking.unwrap_or(position));
        let library = match root.jar {
            Some(jar) if jar.as_str() != OWN_CLASSES => String::new(),
            // An application's own classes come and go one by one.
            Some(_) => root.class.to_string(),
            None => {
                let cause = Cause::MissingClass { name: root.class, loader: comparison.loader, user: None };
                Key::of(comparison.survey, &Failure::without_message(loader::Exception::CLASS_NOT_FOUND, cause)).subject
            }
        };
        groups.entry((root.source, library)).or_default().push(position);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    groups
}

fn feature_off(comparison: &Comparison, library: &[usize], position: usize, prober: Option<usize>) -> Finding {
    let survey = comparison.survey;
    let gone = library.iter().find(|&&position| comparison.found(position).is_none());
    let root = comparison.load(*gone.unwrap_or(&position));
    let jar = root.jar.map(Name::as_str).filter(|jar| *jar != OWN_CLASSES);
    let subject = jar.map_or_else(|| dotted(root.class.package()), |jar| without_version(jar).to_owned());
    let class = comparison.load(position).class.dotted();
    let title = match prober {
        Some(prober) => format!("{} looks for {class}, which no longer loads", comparison.load(prober).class.dotted()),
        None => format!("{class} ran in the good run, and no longer loads"),
    };
    let webapp = survey.webapp(comparison.application);
    let names = library.iter().map(|&position| comparison.load(position).class.dotted());
    let mut finding = Finding::new(&rules::FEATURE_OFF, Severity::Warning, webapp, subject, title);
    finding = finding.standing_for(library.len(), names.filter(|_| library.len() > 1));
    finding.phase = comparison.load(position).phase.into();
    finding.warn_if("the application relies on what these classes did");
    if let Some(prober) = prober
        && let Some(found) = comparison.found(prober)
    {
        finding.sides.push(survey.side(
            found.loader,
            SideRole::Runs,
            &found.source,
            Some(comparison.load(prober).class),
        ));
    }
    let from = jar.map(|jar| format!(" with {jar}")).unwrap_or_default();
    finding.details.push(format!("The good run loaded {}{from}.", counted(library.len(), "such class")));
    finding
}
