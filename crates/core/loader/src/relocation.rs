//! Says of one application what was worked out for another with the same contents.

use rustc_hash::FxHashMap;

use crate::vm::identity_hashes;
use crate::{Cause, Failure, LoaderId, Location, Origin, Source, World};

/// Where an application is: its loader, and its folder or archive.
#[derive(Clone, Debug)]
pub struct Placement {
    pub world: World,
    pub loader: LoaderId,
    pub root: Location,
}

/// What stands at one placement for each loader, source and file of another.
#[derive(Debug)]
pub struct Relocation {
    loaders: Vec<(LoaderId, LoaderId)>,
    sources: FxHashMap<Source, Source>,
    roots: [Location; 2],
    /// How messages name the loader and the root.
    words: Vec<(String, String)>,
}

impl Relocation {
    /// The two loaders, and their parents, must have sources with the same contents in the same order.
    pub fn between(from: &Placement, to: &Placement) -> Self {
        let mut loaders: Vec<_> = from.world.lineage(from.loader).zip(to.world.lineage(to.loader)).collect();
        let pairs = |&(old, new)| from.world.loader(old).sources().iter().zip(to.world.loader(new).sources());
        let differing = loaders.iter().flat_map(pairs).filter(|(old, new)| old != new);
        let sources = differing.map(|(old, new)| (old.clone(), new.clone())).collect();
        loaders.retain(|(old, new)| old != new);

        let hashes = |&(old, new)| identity_hashes(old).into_iter().zip(identity_hashes(new));
        let mut words: Vec<_> = loaders.iter().flat_map(hashes).collect();
        let names = [from, to].map(|it| it.world.loader(it.loader).name.clone());
        words.extend((names[0] != names[1]).then(|| names.into()));
        if from.root != to.root {
            // In a URL, `!` or `*` follows the name of an archive.
            words.extend(['/', '!', '*'].map(|next| (format!("{}{next}", from.root), format!("{}{next}", to.root))));
        }
        Self { loaders, sources, roots: [from.root.clone(), to.root.clone()], words }
    }

    /// A relocated copy.
    pub fn of<T: Relocate + Clone>(&self, value: &T) -> T {
        let mut copy = value.clone();
        if !(self.words.is_empty() && self.sources.is_empty()) {
            copy.relocate(self);
        }
        copy
    }
}

/// What names an application's loader or files.
pub trait Relocate {
    fn relocate(&mut self, by: &Relocation);
}

impl<T: Relocate> Relocate for Option<T> {
    fn relocate(&mut self, by: &Relocation) {
        self.as_mut_slice().relocate(by);
    }
}

impl<T: Relocate> Relocate for [T] {
    fn relocate(&mut self, by: &Relocation) {
        self.iter_mut().for_each(|item| item.relocate(by));
    }
}

impl Relocate for LoaderId {
    fn relocate(&mut self, by: &Relocation) {
        *self = by.loaders.iter().find(|(old, _)| old == self).map_or(*self, |&(_, new)| new);
    }
}

impl Relocate for Source {
    fn relocate(&mut self, by: &Relocation) {
        if let Some(new) = by.sources.get(self) {
            *self = new.clone();
        }
    }
}

impl Relocate for Location {
    fn relocate(&mut self, by: &Relocation) {
        let [from, to] = &by.roots;
        if let Ok(rest) = self.path.strip_prefix(&from.path) {
            self.path = to.path.iter().chain(rest).collect();
        }
    }
}

impl Relocate for String {
    fn relocate(&mut self, by: &Relocation) {
        for (old, new) in &by.words {
            if self.contains(old) {
                *self = self.replace(old, new);
            }
        }
    }
}

impl Relocate for Origin {
    fn relocate(&mut self, by: &Relocation) {
        self.loader.relocate(by);
        self.source.relocate(by);
    }
}

impl Relocate for Failure {
    fn relocate(&mut self, by: &Relocation) {
        let cause = by.of(&self.cause);
        *self = match by.of(&self.message) {
            Some(message) => Self::new(self.exception, message, cause),
            None => Self::without_message(self.exception, cause),
        };
    }
}

impl Relocate for Cause {
    fn relocate(&mut self, by: &Relocation) {
        match self {
            Self::MissingClass { name: _, loader, user: origin }
            | Self::NoDriver { url: _, loader, candidate: origin } => {
                loader.relocate(by);
                origin.relocate(by);
            }
            Self::MissingMember { member: _, owner: first, user: second }
            | Self::Incompatible { target: first, user: second }
            | Self::Unverifiable { class: first, culprit: second }
            | Self::Package { class: first, other: second } => {
                first.relocate(by);
                second.relocate(by);
            }
            Self::Unimplemented { member: _, declarer: first, receiver: second }
            | Self::Inaccessible { target: first, user: second }
            | Self::Encapsulated { target: first, user: second, module: _, needs_opening: _ }
            | Self::Unread { target: first, user: second }
            | Self::Cast { actual: first, expected: second } => {
                first.relocate(by);
                second.relocate(by);
            }
            Self::Version { class, major: _ }
            | Self::Malformed { class }
            | Self::WrongName { class, found: _ }
            | Self::Circular { class }
            | Self::Duplicate { class }
            | Self::Initialiser { class } => class.relocate(by),
            Self::Constraint { name: _, loaders, between } => {
                loaders.relocate(by);
                between.iter_mut().for_each(|classes| classes.relocate(by));
            }
            Self::Provider { service, provider: _, listed_in, found } => {
                service.relocate(by);
                listed_in.relocate(by);
                found.relocate(by);
            }
            Self::Other => {}
        }
    }
}
