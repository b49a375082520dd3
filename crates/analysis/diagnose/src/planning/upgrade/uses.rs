//! Which classes of a loader use something that the move takes away.

use std::collections::{BTreeMap, BTreeSet};

use loader::{Cause, ClassSummary, Failure, LoaderId, Name, Source, Vm, summarise_all};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ChangeKind;
use crate::failure::{Item, in_other_namespace};
use crate::missing_option;
use crate::scan::examine;
use crate::survey::Survey;

/// What some classes of one jar use.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Lost {
    /// A class of the container that is now called `jakarta.*`.
    Renamed(Name),
    JdkClass(Name),
    ContainerClass(Name),
    JdkMember(String),
    ContainerMember(String),
    /// A package, and the option that opens it.
    Internal {
        package: &'static str,
        option: String,
    },
    /// The newest Java whose class files a copy of ASM knows.
    BytecodeUpTo(u16),
}

impl Lost {
    pub(super) fn kind(&self) -> ChangeKind {
        match self {
            Self::Renamed(_) => ChangeKind::OldNamespace,
            Self::JdkClass(_) | Self::JdkMember(_) => ChangeKind::LeftTheJdk,
            Self::ContainerClass(_) | Self::ContainerMember(_) => ChangeKind::LeftTheContainer,
            Self::Internal { .. } => ChangeKind::ClosedInternal,
            Self::BytecodeUpTo(_) => ChangeKind::OldBytecodeLibrary,
        }
    }

    /// The access to a module that `cause` is the refusal of.
    pub(super) fn internal(cause: &Cause, survey: &Survey) -> Option<Self> {
        let Cause::Encapsulated { target, .. } = cause else { return None };
        Some(Self::Internal { package: target.name.package(), option: missing_option(cause, survey.world)? })
    }
}

/// By the position of a source in the old loader: what it loses, and which of its classes use that.
#[derive(Clone, Default, Debug)]
pub(super) struct Uses(pub(super) BTreeMap<(usize, Lost), BTreeSet<Name>>);

impl FromIterator<(usize, Lost, Name)> for Uses {
    fn from_iter<I: IntoIterator<Item = (usize, Lost, Name)>>(all: I) -> Self {
        let mut uses = Self::default();
        all.into_iter().for_each(|(source, lost, user)| _ = uses.0.entry((source, lost)).or_default().insert(user));
        uses
    }
}

impl Uses {
    pub(super) fn has_old_namespace(&self) -> bool {
        self.0.keys().any(|(_, lost)| matches!(lost, Lost::Renamed(_)))
    }

    pub(super) fn extend(&mut self, more: Self) {
        more.0.into_iter().for_each(|(key, users)| self.0.entry(key).or_default().extend(users));
    }

    /// The classes that `old` gets from its platform and `new` does not, and the copies of ASM that fall behind.
    pub(super) fn of_lost_classes(before: &Survey, old: LoaderId, after: &Survey, new: LoaderId) -> Self {
        let lost = |class: Name| {
            let home = before.world.locate(old, class).filter(|home| before.is_platform(&home.source))?;
            let present = after.world.locate(new, class);
            if present.as_ref().is_some_and(|it| after.is_platform(&it.source)) {
                return None;
            }
            // A webapp's own copy of the old API loads, but the container never calls it.
            let is_renamed = in_other_namespace(after, new, class).is_some() && class.starts_with("javax/");
            match home.source.is_jdk() {
                false if is_renamed => Some(Lost::Renamed(class)),
                _ if present.is_some() => None,
                true => Some(Lost::JdkClass(class)),
                false => Some(Lost::ContainerClass(class)),
            }
        };
        let releases = before.world.jdk().release()..after.world.jdk().release();
        in_each_jar(before, old, |classes| {
            let mut known = FxHashMap::default();
            let mut found = Vec::new();
            for summary in classes {
                let used =
                    types_in(summary).filter_map(|class| known.entry(class).or_insert_with(|| lost(class)).clone());
                found.extend(used.map(|lost| (lost, summary.name)));
                let reader = || Name::new(&format!("{}/ClassReader", summary.name.package()));
                let newest = newest_java_of_asm(summary).filter(|newest| releases.contains(newest));
                found.extend(newest.map(|newest| (Lost::BytecodeUpTo(newest), reader())));
            }
            found
        })
    }

    /// The references into the platform that resolve under `old`, and no longer under `new`.
    pub(super) fn of_lost_members(before: &Survey, old: LoaderId, after: &Survey, new: LoaderId) -> Self {
        let lost = |failure: &Failure| match &failure.cause {
            Cause::MissingMember { owner, .. } => {
                let home = owner.source.as_ref().filter(|home| after.is_platform(home))?;
                let member = Item::of(failure).describe();
                Some(if home.is_jdk() { Lost::JdkMember(member) } else { Lost::ContainerMember(member) })
            }
            cause => Lost::internal(cause, after),
        };
        let neutral = |failure: &Failure| Item::of(failure).describe().replace("jakarta.", "javax.");
        in_each_jar(before, old, |classes| {
            let [mut then, mut now] = [before, after].map(|survey| Vm::order_free(survey.world.clone()));
            let mut found = Vec::new();
            for class in classes.iter().map(|summary| summary.name) {
                let mut failures = Vec::new();
                examine(&mut now, new, class, &mut |failure| {
                    failures.extend(lost(&failure).map(|it| (it, neutral(&failure))))
                });
                if !failures.is_empty() {
                    examine(&mut then, old, class, &mut |failure| {
                        failures.retain(|(_, item)| *item != neutral(&failure))
                    });
                }
                found.extend(failures.into_iter().map(|(lost, _)| (lost, class)));
            }
            found
        })
    }
}

/// Searches, on all cores, the classes that the loader would define from each of the user's sources.
fn in_each_jar(
    survey: &Survey,
    loader: LoaderId,
    search: impl Fn(&[&ClassSummary]) -> Vec<(Lost, Name)> + Sync,
) -> Uses {
    summarise_all(&survey.user_sources(loader).cloned().collect::<Vec<_>>(), &|_| ());
    let in_jar = |(position, source): (usize, &Source)| {
        let wins = |&&class: &&Name| survey.world.locate(loader, class).is_some_and(|it| it.loader == loader);
        let summaries: Vec<_> =
            source.class_names().iter().filter(wins).filter_map(|&it| source.class(it)?.ok()).collect();
        let found = search(&summaries.iter().map(|summary| &**summary).collect::<Vec<_>>());
        found.into_iter().map(move |(lost, user)| (position, lost, user))
    };
    let sources = survey.world.loader(loader).sources().par_iter().enumerate();
    let found: Vec<_> = sources.filter(|(_, source)| !survey.is_platform(source)).flat_map_iter(in_jar).collect();
    found.into_iter().collect()
}

/// Every class that one extends, is annotated with, declares a member with or refers to in its code.
fn types_in(summary: &ClassSummary) -> impl Iterator<Item = Name> {
    let references = &summary.references;
    let members = references.members.iter().map(|(_, member)| member);
    let descriptors = summary.fields.iter().chain(&summary.methods).map(|member| member.descriptor);
    let in_descriptors = descriptors.flat_map(|descriptor| {
        let parts = descriptor.as_str().split(';').filter_map(|part| Some(part.split_once('L')?.1));
        parts.filter(|class| !class.starts_with("java/lang/")).map(Name::new)
    });
    let lists = [&summary.interfaces, &summary.annotations, &references.classes, &references.instantiated];
    let named =
        lists.into_iter().flatten().copied().chain(summary.superclass).chain(members.map(|member| member.class));
    named.chain(in_descriptors).filter(|class| !class.is_array())
}

/// ASM, under whatever package, has a constant for each version that it reads: `V1_8`, `V17`.
fn newest_java_of_asm(summary: &ClassSummary) -> Option<u16> {
    let fields = summary.name.ends_with("/Opcodes").then_some(&summary.fields)?;
    fields.iter().filter_map(|field| field.name.strip_prefix('V')?.trim_start_matches("1_").parse().ok()).max()
}
