//! What changed about the setup between two locks.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::sources::{artifact, has_version};
use super::{Lock, LockedLoader};

/// A change to the setup, which may move classes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub struct Cause {
    pub kind: CauseKind,
    /// Absent for a change of the Java or the container, and for a rejected file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loader: Option<String>,
    /// The old value, such as a jar's name. Absent for what is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The new value. Absent for what is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The same for people.
    pub summary: String,
}

/// What a change is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, JsonSchema)]
#[schemars(rename = "ChangeKind")]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    Java,
    Container,
    LoaderAdded,
    LoaderRemoved,
    Parent,
    Policy,
    Delegate,
    SourceAdded,
    SourceRemoved,
    /// A jar is replaced by another version of itself.
    SourceUpgraded,
    /// The container has begun, or ceased, to reject a file, such as a broken jar.
    Rejected,
}

pub(super) fn between(old: &Lock, new: &Lock) -> Vec<Cause> {
    let mut causes = Vec::new();
    let mut platform = |kind, before: String, after: String| {
        if before != after {
            let summary = format!("{before} became {after}");
            causes.push(Cause { kind, loader: None, before: Some(before), after: Some(after), summary });
        }
    };
    platform(CauseKind::Java, format!("Java {}", old.java), format!("Java {}", new.java));
    platform(CauseKind::Container, old.container.clone(), new.container.clone());
    for file in old.rejected.symmetric_difference(&new.rejected) {
        let before = old.rejected.get(file).cloned();
        let after = new.rejected.get(file).cloned();
        let verb = if after.is_some() { "now rejects" } else { "no longer rejects" };
        let summary = format!("the container {verb} {file}");
        causes.push(Cause { kind: CauseKind::Rejected, loader: None, before, after, summary });
    }
    let sides = [old, new];
    let names: BTreeSet<_> = old.loaders.keys().chain(new.loaders.keys()).collect();
    for name in names {
        let mut add = |kind, before: Option<&str>, after: Option<&str>, summary| {
            let before = before.map(str::to_owned);
            let after = after.map(str::to_owned);
            causes.push(Cause { kind, loader: Some(name.clone()), before, after, summary });
        };
        match (old.loaders.get(name), new.loaders.get(name)) {
            (Some(old), Some(new)) => {
                of_delegation(name, old, new, &mut add);
                of_sources(name, old, new, sides, &mut add);
            }
            (None, _) => add(CauseKind::LoaderAdded, None, Some(name), format!("{name} is new")),
            (_, None) => add(CauseKind::LoaderRemoved, Some(name), None, format!("{name} is gone")),
        }
    }
    causes
}

type Add<'a> = dyn FnMut(CauseKind, Option<&str>, Option<&str>, String) + 'a;

fn of_delegation(name: &str, old: &LockedLoader, new: &LockedLoader, add: &mut Add) {
    let flag = |loader: &LockedLoader| loader.delegate.map(|delegate| if delegate { "true" } else { "false" });
    for (kind, what, verb, before, after) in [
        (CauseKind::Parent, "the parent", "changed", old.parent.as_deref(), new.parent.as_deref()),
        (CauseKind::Policy, "the delegation", "changed", old.policy.as_deref(), new.policy.as_deref()),
        (CauseKind::Delegate, "delegate", "flipped", flag(old), flag(new)),
    ] {
        if before != after {
            let from = before.unwrap_or("none");
            let to = after.unwrap_or("none");
            add(kind, before, after, format!("{what} of {name} {verb} from {from} to {to}"));
        }
    }
}

fn of_sources(name: &str, old: &LockedLoader, new: &LockedLoader, sides: [&Lock; 2], add: &mut Add) {
    let mut added: Vec<_> = new.sources.keys().filter(|source| !old.sources.contains_key(*source)).collect();
    for (source, version) in &old.sources {
        let successor = added.iter().position(|other| artifact(other) == artifact(source));
        match (new.sources.get(source), successor) {
            (Some(other), _) if other == version || !can_compare_versions(sides, name, source) => {
                if let Some(before) = old.checksums.get(source)
                    && let Some(after) = new.checksums.get(source)
                    && before != after
                {
                    let summary = format!("{source} in {name} was replaced by a jar with other classes");
                    add(CauseKind::SourceUpgraded, Some(source), Some(source), summary);
                }
            }
            (Some(other), _) => {
                let unstated = if has_version(source) { "that of its name" } else { "none" };
                let [from, to] = [version, other].map(|version| version.as_deref().unwrap_or(unstated));
                let summary = format!("the version of {source} in {name} changed from {from} to {to}");
                add(CauseKind::SourceUpgraded, Some(source), Some(source), summary);
            }
            // `guava-32.1.jar` is gone, and `guava-33.4.jar` is new.
            (None, Some(at)) => {
                let successor = added.remove(at);
                let summary = format!("{source} in {name} was replaced by {successor}");
                add(CauseKind::SourceUpgraded, Some(source), Some(successor), summary);
            }
            (None, None) => {
                add(CauseKind::SourceRemoved, Some(source), None, format!("{source} was removed from {name}"))
            }
        }
    }
    for source in added {
        add(CauseKind::SourceAdded, None, Some(source), format!("{source} was added to {name}"));
    }
}

/// The first format took the version in a jar's name on trust. Only Maven's own word for that artifact counts against
/// it, since manifests often spell a version differently.
fn can_compare_versions(sides: [&Lock; 2], loader: &str, jar: &str) -> bool {
    let key = (loader.to_owned(), jar.to_owned());
    let mut coordinates = sides.iter().filter_map(|side| side.live.get(&key)).flat_map(|source| source.coordinates());
    !has_version(jar) || sides.iter().all(|side| side.version > 1) || coordinates.any(|it| it.artifact == artifact(jar))
}
