//! Groups what the simulation meets by cause, and words each group.

use flow::Doubt;
use loader::{Cause, Failure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::failure::{Item, Key, describe};
use crate::secrets::without_credentials;
use crate::simulation::Incident;
use crate::survey::Survey;
use crate::{Finding, Severity};

/// The incidents of one application that have one cause.
pub(crate) struct Fault {
    pub(crate) key: Key,
    /// The first that is an error, or else the first.
    pub(crate) incident: Incident,
    /// What failed, starting with that of `incident`.
    pub(crate) items: Vec<Item>,
}

impl Fault {
    pub(crate) fn application(&self) -> Option<usize> {
        self.incident.application
    }

    pub(crate) fn is_error(&self) -> bool {
        self.incident.depends_on.is_none()
    }

    /// Whether `other`, perhaps of another run, is the same cause in the same application.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.application() == other.application() && self.key == other.key
    }

    pub(crate) fn root(&self) -> &Failure {
        root(&self.incident)
    }

    pub(crate) fn finding(&self, survey: &Survey) -> Finding {
        let Incident { application, entry, escape, depends_on, .. } = &self.incident;
        let caller = escape.route.last().map(|frame| &frame.class);
        Finding {
            severity: if self.is_error() { Severity::Error } else { Severity::Warning },
            phase: entry.phase.into(),
            exception: Some(escape.failure.exception.to_string()),
            message: escape.failure.message.as_deref().map(|message| without_credentials(message, self.root())),
            caused_by: escape.caused_by.as_ref().map(|cause| without_credentials(&cause.to_string(), self.root())),
            route: Some(survey.route(Some(entry), &escape.route)),
            depends_on: depends_on.clone(),
            ..describe(survey, survey.webapp(*application), self.root(), caller, &self.items)
        }
    }
}

/// The failure that says most about the cause: the wrapped one, if it is about class loading.
pub(crate) fn root(incident: &Incident) -> &Failure {
    let escape = &incident.escape;
    let says_more = |wrapped: &&Failure| match (&escape.failure.cause, &wrapped.cause) {
        (_, Cause::Other) => false,
        (Cause::Provider { provider, .. }, Cause::MissingClass { name, .. }) => provider != name,
        _ => true,
    };
    escape.caused_by.as_ref().filter(says_more).unwrap_or(&escape.failure)
}

/// The causes of `incidents`: the errors in the order in which they happen, the sure ones first, then the warnings.
pub(crate) fn faults(survey: &Survey, incidents: &[Incident]) -> Vec<Fault> {
    let (mut errors, warnings): (Vec<_>, Vec<_>) = incidents.iter().partition(|incident| incident.depends_on.is_none());
    // A library's branch may not be taken, so a failure on a sure path is more likely the one in the log.
    let is_librarys = |doubt: &Doubt| doubt.at.class.source.as_ref().is_some_and(deployment::is_published);
    errors.sort_by_cached_key(|incident| {
        (incident.entry.phase, incident.ground, incident.escape.doubts.iter().any(is_librarys))
    });
    let mut faults: Vec<Fault> = Vec::new();
    let (mut by_key, mut broken, mut seen) = (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    for incident in errors.into_iter().chain(warnings) {
        let (application, failure) = (incident.application, root(incident));
        // "Could not initialize class" only repeats what broke that initialiser.
        if matches!(&failure.cause, Cause::Initialiser { class } if broken.contains(&(application, class))) {
            continue;
        }
        let key = Key::of(survey, failure);
        let index = *by_key.entry((application, key.clone())).or_insert_with(|| {
            faults.push(Fault { key, incident: incident.clone(), items: Vec::new() });
            faults.len() - 1
        });
        if seen.insert((index, Item::of(failure))) {
            faults[index].items.push(Item::of(failure));
        }
        for frame in incident.escape.route.iter().filter(|frame| &*frame.method == "<clinit>") {
            broken.insert((application, &frame.class));
        }
    }
    faults
}
