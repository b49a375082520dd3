//! Changes a loader's sources as deleting and copying its files would.

use std::ops::Range;

use loader::{Loader, Location, Source, SourceKind, Unordered};

use crate::Change;

/// How a loader's sources come from files.
pub struct Layout<'a> {
    /// Where a jar is put to add it to the loader.
    pub folder: Option<JarFolder>,
    /// Set if the loader also searches what the manifests of its jars name.
    pub manifests: Option<ManifestClassPath<'a>>,
}

/// A folder of which a loader takes every jar.
pub struct JarFolder {
    location: Location,
    /// The loader's sources whose order `listing` decides, or the empty range where they would be.
    jars: Range<usize>,
    listing: Listing,
}

/// What decides the order of a folder's jars.
pub enum Listing {
    /// This machine's disk. Where it will list a file that is not there yet cannot be known.
    Observed,
    /// A disk that nobody has seen. The order of names stands in for it.
    Unknown,
    ByName,
    Ranked(Box<Rank>),
}

/// The rank of a file name, given how many files the folder has gained.
type Rank = dyn Fn(&str, isize) -> usize;

/// What it takes to follow `Class-Path` attributes.
pub struct ManifestClassPath<'a> {
    pub release: u16,
    /// Whether the loader has the source even if no manifest names it.
    pub is_listed: &'a dyn Fn(&Source) -> bool,
}

impl JarFolder {
    pub fn new(location: Location, jars: Range<usize>, listing: Listing) -> Self {
        Self { location, jars, listing }
    }

    /// The sources of `loader` that are ordered together with those for which `is_member` holds. If there are none,
    /// they would be at `position`.
    pub fn span(loader: &Loader, is_member: impl Fn(&Source) -> bool, position: usize) -> Range<usize> {
        let sources = loader.sources();
        let run = loader.unordered.iter().find(|run| sources[run.sources.clone()].iter().any(&is_member));
        match (run, sources.iter().position(&is_member), sources.iter().rposition(&is_member)) {
            (Some(run), ..) => run.sources.clone(),
            (None, Some(first), Some(last)) => first..last + 1,
            _ => position..position,
        }
    }

    /// The folder on disk of the loader's first unordered run.
    pub(crate) fn first_listed(loader: &Loader) -> Option<Self> {
        let run = loader.unordered.first()?;
        let first = loader.sources()[run.sources.clone()].first()?.location();
        let folder = first.path.parent().filter(|_| first.inner.is_none())?;
        let listing = if run.observed { Listing::Observed } else { Listing::Unknown };
        Some(Self::new(Location::new(folder), run.sources.clone(), listing))
    }
}

impl Layout<'_> {
    pub fn new(folder: Option<JarFolder>) -> Self {
        Self { folder, manifests: None }
    }

    /// `loader` after those of `changes` that remove, add or reorder its sources.
    pub fn apply(&self, changes: &[Change], loader: Loader) -> Loader {
        let mut slots = Slots::of(&loader, self);
        let mut is_changed = false;
        for change in changes {
            is_changed |= match change {
                Change::Remove(location) => slots.remove(location),
                Change::Add { source, loader: name } if *name == loader.name => {
                    slots.add(source);
                    true
                }
                Change::SearchFirst(location) => slots.search_first(location),
                _ => false,
            };
        }
        if is_changed { slots.into_loader(&loader) } else { loader }
    }
}

/// The sources that are ordered together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    /// The jars of the [`JarFolder`].
    Folder,
    /// Another of the loader's unordered runs, by its position among them.
    Run(usize),
}

/// A place in the order of search. It outlasts a removal, so that a file of the same name gets it again.
struct Slot {
    source: Source,
    group: Option<Group>,
    is_present: bool,
    /// Whether the loader had no source here before the changes.
    is_new: bool,
    /// Whether a change put the source here.
    is_added: bool,
}

struct Slots<'a> {
    layout: &'a Layout<'a>,
    all: Vec<Slot>,
}

impl<'a> Slots<'a> {
    fn of(loader: &Loader, layout: &'a Layout<'a>) -> Self {
        let slot = |(index, source): (usize, &Source)| {
            let group = match &layout.folder {
                Some(folder) if folder.jars.contains(&index) => Some(Group::Folder),
                _ => loader.unordered.iter().position(|run| run.sources.contains(&index)).map(Group::Run),
            };
            Slot { source: source.clone(), group, is_present: true, is_new: false, is_added: false }
        };
        Self { layout, all: loader.sources().iter().enumerate().map(slot).collect() }
    }

    fn position(&self, location: &Location) -> Option<usize> {
        self.all.iter().position(|slot| slot.source.location() == location)
    }

    /// Says whether the loader had the source.
    fn remove(&mut self, location: &Location) -> bool {
        let Some(at) = self.position(location) else { return false };
        self.all[at].is_present = false;
        self.drop_what_only_it_named(&self.all[at].source.clone());
        self.rank_folder();
        true
    }

    fn add(&mut self, source: &Source) {
        let name = source.location().file_name();
        let is_jar = source.kind() == SourceKind::Jar && name.ends_with(".jar");
        let folder = self.layout.folder.as_ref().filter(|_| is_jar);
        let copy = folder.map_or_else(|| source.clone(), |folder| source.relocated(folder.location.join(name)));
        let at = match self.position(copy.location()) {
            Some(at) => {
                let slot = &mut self.all[at];
                (slot.is_present, slot.is_added) = (true, true);
                if slot.source.content_id() != copy.content_id() {
                    let overwritten = std::mem::replace(&mut slot.source, copy);
                    self.drop_what_only_it_named(&overwritten);
                }
                at
            }
            None => {
                let at = folder.map_or(self.all.len(), |folder| self.position_in(folder, name));
                let group = folder.map(|_| Group::Folder);
                self.all.insert(at, Slot { source: copy, group, is_present: true, is_new: true, is_added: true });
                at
            }
        };
        self.add_what_it_names(at);
        self.rank_folder();
    }

    /// Where a new jar of this name goes.
    fn position_in(&self, folder: &JarFolder, name: &str) -> usize {
        let in_folder = |slot: &Slot| slot.group == Some(Group::Folder);
        let is_sorted = matches!(folder.listing, Listing::Unknown | Listing::ByName);
        let comes_later = |slot: &Slot| is_sorted && in_folder(slot) && slot.source.location().file_name() > name;
        let end = self.all.iter().rposition(in_folder).map_or(folder.jars.start, |last| last + 1);
        self.all.iter().position(comes_later).unwrap_or(end)
    }

    fn rank_folder(&mut self) {
        let Some(JarFolder { listing: Listing::Ranked(rank), jars, .. }) = &self.layout.folder else { return };
        let in_folder = |slot: &Slot| slot.group == Some(Group::Folder);
        let present = self.all.iter().filter(|slot| in_folder(slot) && slot.is_present).count();
        let gained = present.cast_signed() - jars.len().cast_signed();
        if let Some((first, last)) = self.all.iter().position(in_folder).zip(self.all.iter().rposition(in_folder)) {
            self.all[first..=last].sort_by_key(|slot| rank(slot.source.location().file_name(), gained));
        }
    }

    fn add_what_it_names(&mut self, mut at: usize) {
        let Some(manifests) = &self.layout.manifests else { return };
        for source in self.all[at].source.class_path(manifests.release) {
            match self.position(source.location()) {
                // One that is listed is absent only if its file was removed.
                Some(known) => self.all[known].is_present |= !(manifests.is_listed)(&source),
                None => {
                    at += 1;
                    self.all.insert(at, Slot { source, group: None, is_present: true, is_new: true, is_added: false });
                }
            }
        }
    }

    fn drop_what_only_it_named(&mut self, gone: &Source) {
        let Some(manifests) = &self.layout.manifests else { return };
        let mut orphans = gone.class_path(manifests.release);
        if orphans.is_empty() {
            return;
        }
        let stands_alone = |slot: &&Slot| slot.is_present && (slot.is_added || (manifests.is_listed)(&slot.source));
        for slot in self.all.iter().filter(stands_alone) {
            let named = slot.source.class_path(manifests.release);
            orphans.retain(|orphan| named.iter().chain([&slot.source]).all(|it| it.location() != orphan.location()));
        }
        for slot in &mut self.all {
            slot.is_present &= orphans.iter().all(|orphan| orphan.location() != slot.source.location());
        }
    }

    /// Says whether the order of the source is up to a disk.
    fn search_first(&mut self, location: &Location) -> bool {
        let Some(at) = self.position(location) else { return false };
        let is_unordered = match self.all[at].group {
            Some(Group::Folder) => self.folder_is_observed().is_some(),
            group => group.is_some(),
        };
        if is_unordered {
            let start = self.all.iter().position(|slot| slot.group == self.all[at].group).unwrap_or(at);
            self.all[start..=at].rotate_right(1);
        }
        is_unordered
    }

    /// `None` if no disk decides the order of the folder.
    fn folder_is_observed(&self) -> Option<bool> {
        match self.layout.folder.as_ref()?.listing {
            Listing::Observed => Some(true),
            Listing::Unknown => Some(false),
            Listing::ByName | Listing::Ranked(_) => None,
        }
    }

    fn into_loader(mut self, before: &Loader) -> Loader {
        self.all.retain(|slot| slot.is_present);
        let run = |observed: bool, is_member: &dyn Fn(&Slot) -> bool| {
            let sources = self.all.iter().position(is_member)?..self.all.iter().rposition(is_member)? + 1;
            (sources.len() > 1).then_some(Unordered { sources, observed })
        };
        let others = before.unordered.iter().enumerate();
        let others = others.map(|(number, old)| run(old.observed, &|slot| slot.group == Some(Group::Run(number))));
        let mut runs: Vec<_> = others.flatten().collect();
        if let Some(observed) = self.folder_is_observed() {
            // The jars that the disk has listed keep their order among themselves, wherever it puts a new one.
            let in_folder = |slot: &Slot| slot.group == Some(Group::Folder);
            runs.extend(run(true, &|slot| observed && in_folder(slot) && !slot.is_new));
            if !observed || self.all.iter().any(|slot| in_folder(slot) && slot.is_new) {
                runs.extend(run(false, &in_folder));
            }
        }
        let mut loader = before.with_sources(self.all.into_iter().map(|slot| slot.source).collect());
        loader.unordered = runs;
        loader
    }
}
