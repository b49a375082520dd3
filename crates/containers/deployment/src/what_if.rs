//! The parts of a what-if that every container applies alike.

use crate::did_you_mean;
use crate::{Change, Deployment, InputError, Place, Problem};
use loader::{Loader, Source};

/// `changes`, with each added jar as Java `release` sees it.
pub fn for_release(changes: &[Change], release: u16) -> Vec<Change> {
    let mut changes = changes.to_vec();
    for change in &mut changes {
        if let Change::Add { source, .. } = change {
            *source = source.for_release(release);
        }
    }
    changes
}

/// The problems, but for those of files that `changes` removes.
pub fn remaining(problems: &[Problem], changes: &[Change]) -> Vec<Problem> {
    let is_removed = |problem: &Problem| {
        problem.place.as_ref().is_some_and(|place| changes.contains(&Change::Remove(place.file.clone())))
    };
    problems.iter().filter(|problem| !is_removed(problem)).cloned().collect()
}

/// Takes out the problems of the files that `changes` has overwritten with a jar that `loader` now has.
pub fn drop_overwritten(problems: &mut Vec<Problem>, changes: &[Change], loader: &Loader) {
    let copied: Vec<_> = Change::added_to(changes, loader).map(Source::location).collect();
    problems.retain(|problem| problem.place.as_ref().is_none_or(|place| !copied.contains(&&place.file)));
}

/// An application's `delegate` setting.
#[derive(Clone, Debug)]
pub struct Delegate {
    pub parent_first: bool,
    /// `None` for the container's default.
    pub set_at: Option<Place>,
}

impl Delegate {
    pub const PARENT_FIRST: Self = Self { parent_first: true, set_at: None };
    pub const CHILD_FIRST: Self = Self { parent_first: false, set_at: None };

    /// The setting of the application at `path` after `changes`.
    pub fn after(&self, changes: &[Change], path: &str) -> Self {
        let changed = changes.iter().rev().find_map(|change| match change {
            Change::Delegate { application, delegate } if application == path => Some(*delegate),
            _ => None,
        });
        match changed {
            Some(parent_first) => Self { parent_first, set_at: None },
            None => self.clone(),
        }
    }
}

/// Refuses a change to a loader or application that `deployment` does not have.
pub fn check_targets(changes: &[Change], deployment: &Deployment) -> Result<(), InputError> {
    changes.iter().try_for_each(|change| check_target(change, deployment))
}

fn check_target(change: &Change, deployment: &Deployment) -> Result<(), InputError> {
    let (kind, name, known): (_, _, Vec<&str>) = match change {
        Change::Add { loader, .. } => ("loader", loader, deployment.world.loaders().map(|(_, it)| &*it.name).collect()),
        Change::Delegate { application, .. } => {
            ("webapp", application, deployment.applications.iter().map(|it| &*it.path).collect())
        }
        _ => return Ok(()),
    };
    if known.contains(&name.as_str()) {
        return Ok(());
    }
    let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| format!("there are: {}", known.join(", ")));
    Err(InputError::new(format!("there is no {kind} `{name}`")).with_help(help))
}
