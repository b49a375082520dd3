//! The user's jars that one loader can see, as artifacts.

use artifacts::{Family, Identity};
use loader::{LoaderId, Name, Source};

use crate::survey::Survey;

pub(crate) struct Jar<'a> {
    pub(crate) loader: LoaderId,
    pub(crate) source: &'a Source,
    pub(crate) identity: Identity,
}

pub(crate) struct Jars<'a> {
    pub(crate) all: Vec<Jar<'a>>,
    /// Those of `all`, in the same order.
    pub(crate) identities: Vec<Identity>,
}

impl<'a> Jars<'a> {
    /// Of a library that two loaders have, only the copy that wins counts.
    pub(crate) fn seen_by(survey: &Survey<'a>, viewer: LoaderId, identify: impl Fn(&Source) -> Identity) -> Self {
        let mut loaders: Vec<_> = survey.world.lineage(viewer).collect();
        if survey.application_of(viewer).is_none_or(|application| application.delegate != Some(false)) {
            loaders.reverse();
        }
        let mut all: Vec<Jar> = Vec::new();
        for loader in loaders {
            let mut sources: Vec<_> = survey.user_sources(loader).filter(|it| survey.is_movable(it)).collect();
            // The disk's order must not show in a report.
            sources.sort_by_key(|source| source.location());
            for source in sources {
                let identity = identify(source);
                if !all.iter().any(|earlier| earlier.loader != loader && earlier.identity.is_same_library(&identity)) {
                    all.push(Jar { loader, source, identity });
                }
            }
        }
        let identities = all.iter().map(|jar| jar.identity.clone()).collect();
        Self { all, identities }
    }

    pub(crate) fn with_source(&self, source: &Source) -> Option<&Jar<'a>> {
        self.all.iter().find(|jar| jar.source == source)
    }

    /// Any version of the library.
    pub(crate) fn of_library(&self, library: &Identity) -> Option<&Jar<'a>> {
        self.all.iter().find(|jar| jar.identity.is_same_library(library))
    }

    /// The jar in which a class that is missing would belong: the one with its package, or the one that usually has it.
    pub(crate) fn home_of(&self, class: Name) -> Option<&Jar<'a>> {
        let has_package = |jar: &&Jar| jar.source.packages().iter().any(|package| package.as_str() == class.package());
        let is_usual = |jar: &&Jar| {
            let names_it = |hint| matches!(hint, artifacts::Hint::Member { name, .. } if name == jar.identity.name);
            artifacts::hint_for(class).into_iter().any(names_it)
        };
        self.all.iter().find(has_package).or_else(|| self.all.iter().find(is_usual))
    }

    /// The version that the family's members have, or should have.
    pub(crate) fn version_of(&self, family: &'static Family) -> Option<&str> {
        family.versions_among(&self.identities).first().copied()
    }
}
