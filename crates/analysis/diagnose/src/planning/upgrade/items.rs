//! Words what each jar loses, with its cures.

use std::collections::{BTreeMap, BTreeSet};

use artifacts::{Hint, hint_for};
use loader::{LoaderId, Name, Source};

use super::uses::{Lost, Uses};
use super::{ChangeKind, Cure, CureKind, OwnClass, WorkItem};
use crate::Options;
use crate::failure::remedy_for_removal;
use crate::planning::loads::Loads;
use crate::survey::Survey;
use crate::words::{dotted, listed};

pub(super) const CONVERT: &str = "convert the webapp with Tomcat's migration tool";

pub(super) struct Wording<'a> {
    pub(super) before: &'a Survey<'a>,
    pub(super) after: &'a Survey<'a>,
    pub(super) loads: &'a Loads<'a>,
    pub(super) options: &'a Options,
}

impl Wording<'_> {
    /// By kind, and in each the own classes and what is reached first.
    pub(super) fn items(&self, loader: LoaderId, uses: &Uses) -> Vec<WorkItem> {
        let mut groups = BTreeMap::<_, (Vec<&Lost>, BTreeSet<Name>)>::new();
        for ((source, lost), users) in &uses.0 {
            let (all_lost, all_users) = groups.entry((lost.kind(), *source)).or_default();
            all_lost.push(lost);
            all_users.extend(users);
        }
        let item = |((kind, position), (lost, users)): ((_, usize), (Vec<_>, BTreeSet<_>))| {
            let source = &self.before.world.loader(loader).sources()[position];
            let loaded = self.loads.by_class(loader, source);
            let reached = |class: &Name| loaded.get(class).filter(|it| !it.is_guarded()).map(|it| it.phase());
            let own = users.iter().filter(|_| !self.before.is_movable(source));
            WorkItem {
                kind,
                source: self.before.path(source),
                name: self.before.short_name(source),
                summary: self.summary(&lost),
                classes: users.len(),
                reached: users.iter().filter_map(reached).min(),
                own_classes: own.map(|class| OwnClass { class: class.dotted(), reached: reached(class) }).collect(),
                cures: self.cures(kind, loader, source, &lost),
            }
        };
        let mut items: Vec<WorkItem> = groups.into_iter().map(item).collect();
        items.sort_by_cached_key(|it| {
            (it.kind, it.own_classes.is_empty(), it.reached.is_none(), it.reached, it.source.clone())
        });
        items
    }

    fn summary(&self, lost: &[&Lost]) -> String {
        let subject = |lost: &&Lost| match lost {
            Lost::Renamed(class) => class.split('/').take(2).collect::<Vec<_>>().join("."),
            Lost::JdkClass(class) | Lost::ContainerClass(class) => class.dotted(),
            Lost::JdkMember(member) | Lost::ContainerMember(member) => member.clone(),
            Lost::Internal { package, .. } => dotted(package),
            Lost::BytecodeUpTo(release) => release.to_string(),
        };
        let subjects = listed(lost.iter().map(subject).collect::<BTreeSet<_>>());
        let java = self.after.world.jdk().release();
        match lost[0].kind() {
            ChangeKind::OldBytecodeLibrary => {
                format!(
                    "reads class files up to Java {subjects}, so neither Java {java}'s own nor those compiled for it"
                )
            }
            _ => format!("uses {subjects}"),
        }
    }

    fn cures(&self, kind: ChangeKind, loader: LoaderId, source: &Source, lost: &[&Lost]) -> Vec<Cure> {
        let cure = |kind, title: String| Cure { kind, title };
        let mut cures: Vec<_> = for_all_of(lost).into_iter().collect();
        let identity = self.options.catalogue.identify(source);
        let platform = &self.after.deployment.platform;
        let newer = match kind {
            _ if !self.before.is_movable(source) => None,
            ChangeKind::OldNamespace => Some(match artifacts::jakarta_successor(&identity) {
                Some(successor) => format!("move to {successor}"),
                None => format!("move to a {} that is built for jakarta", identity.name),
            }),
            ChangeKind::LeftTheContainer => {
                Some(format!("move to a {} for {} {}", identity.name, platform.name, platform.version))
            }
            _ => Some(format!("move to a {} for Java {}", identity.name, self.after.world.jdk().release())),
        };
        cures.push(match newer {
            Some(title) => cure(CureKind::NewerVersion, title),
            None if kind == ChangeKind::OldNamespace => {
                cure(CureKind::ChangeCode, "import jakarta.* and compile again".to_owned())
            }
            None => cure(CureKind::ChangeCode, self.change_of_code(lost)),
        });
        if kind == ChangeKind::OldNamespace {
            let is_in_webapp = self.before.application_of(loader).is_some();
            let title = if is_in_webapp { CONVERT } else { "convert the jar with Tomcat's migration tool" };
            cures.push(cure(CureKind::Converter, title.to_owned()));
        }
        cures
    }

    fn change_of_code(&self, lost: &[&Lost]) -> String {
        let remedy = |lost: &&Lost| match lost {
            Lost::JdkClass(class) => remedy_for_removal(*class).filter(|remedy| remedy.starts_with("use ")),
            _ => None,
        };
        let remedies: BTreeSet<_> = lost.iter().filter_map(remedy).collect();
        if remedies.is_empty() {
            "change the code".to_owned()
        } else {
            format!("change the code to {}", listed(remedies))
        }
    }
}

/// The artifacts or options that bring back all that is `lost`, if there are such.
fn for_all_of(lost: &[&Lost]) -> Option<Cure> {
    let remedies = |lost: &&Lost| match lost {
        Lost::Internal { option, .. } => Some(vec![option.clone()]),
        Lost::JdkClass(class) => hint_for(*class).into_iter().find_map(|hint| match hint {
            Hint::Artifacts(artifacts) => Some(artifacts.iter().map(ToString::to_string).collect()),
            Hint::Member { .. } => None,
        }),
        _ => None,
    };
    let all: BTreeSet<String> = lost.iter().map(remedies).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    let all = Vec::from_iter(all);
    Some(match lost[0].kind() {
        ChangeKind::ClosedInternal => {
            Cure { kind: CureKind::JvmOption, title: format!("start the JVM with {}", all.join(" ")) }
        }
        _ => Cure { kind: CureKind::AddArtifact, title: format!("add {}", all.join(", ")) },
    })
}
