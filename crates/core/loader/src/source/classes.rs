//! The classes of a source, and their summaries.

use std::sync::{Arc, OnceLock};

use classfile::ClassFile;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::Signing;
use super::{Source, SourceKind, Summary, limits, lock};
use crate::name::package_of;
use crate::summary::Depth;
use crate::{ClassSummary, Malformed, Name};

/// What a view of a store shows. Sources with the same bytes share it.
#[derive(Default)]
pub(super) struct Layout {
    /// The entries of a multi-release jar that stand in for others.
    versioned: OnceLock<FxHashMap<Box<str>, usize>>,
    packages: OnceLock<Vec<Name>>,
    classes: OnceLock<Classes>,
    pub(super) signing: OnceLock<Signing>,
    /// For each annotation, the classes that have it on a field or method.
    member_annotations: OnceLock<FxHashMap<Name, Vec<Name>>>,
}

struct Classes {
    names: Vec<Name>,
    by_name: FxHashMap<Name, u32>,
    /// Beside each name, its entry and its summary.
    slots: Vec<(u32, OnceLock<Summary>)>,
}

/// The version and the path that an entry under `META-INF/versions` stands for.
pub(super) fn split_version(path: &str) -> Option<(u16, &str)> {
    let (version, rest) = path.strip_prefix("META-INF/versions/")?.split_once('/')?;
    let version = version.parse().ok().filter(|_| !version.starts_with(['0', '+']))?;
    // What is under `META-INF` has no versions.
    if rest.is_empty() || rest.starts_with("META-INF/") {
        return None;
    }
    Some((version, rest))
}

/// The class whose file has this path.
pub(crate) fn class_name(path: &str) -> Option<&str> {
    path.strip_suffix(".class").filter(|name| *name != "module-info" && !name.starts_with("META-INF/"))
}

impl Source {
    /// The packages that hold a class, in internal form.
    pub fn packages(&self) -> &[Name] {
        self.layout().packages.get_or_init(|| {
            let known = if self.0.place.folder.is_empty() { self.0.store.packages() } else { None };
            let mut packages = known.unwrap_or_else(|| {
                let mut packages = Vec::new();
                let mut last = None;
                for package in self.class_entries().map(|(name, _)| package_of(name)) {
                    // The classes of a package mostly follow each other.
                    if last != Some(package) {
                        last = Some(package);
                        packages.push(Name::new(package));
                    }
                }
                packages
            });
            packages.sort_unstable();
            packages.dedup();
            packages
        })
    }

    /// Every class, in a fixed order, without `module-info` and what is under `META-INF`.
    pub fn class_names(&self) -> &[Name] {
        &self.classes().names
    }

    /// Whether there is a class file for this name.
    pub fn has_class(&self, class: Name) -> bool {
        self.classes().by_name.contains_key(&class)
    }

    /// The summary of a class, which is parsed on first use. A file that cannot be read is [`Malformed`] with a
    /// `ClassNotFoundException`, and [`class_error`](Self::class_error) says why.
    pub fn class(&self, class: Name) -> Option<Result<Arc<ClassSummary>, Arc<Malformed>>> {
        self.classes().by_name.get(&class).map(|&index| self.summary(index as usize).clone())
    }

    /// The bytes of a class, read again.
    pub fn class_bytes(&self, class: Name) -> Option<Vec<u8>> {
        self.0.store.read(self.class_entry(class)?, &limits::CLASS).ok()
    }

    /// The classes that have this annotation on a field or method. The first call reads every class again.
    pub fn classes_with_annotated_members(&self, annotation: Name) -> &[Name] {
        let by_annotation = self.layout().member_annotations.get_or_init(|| {
            let mut by_annotation = FxHashMap::<Name, Vec<Name>>::default();
            for &class in self.class_names() {
                for annotation in self.class_bytes(class).map(|bytes| member_annotations(&bytes)).unwrap_or_default() {
                    by_annotation.entry(annotation).or_default().push(class);
                }
            }
            by_annotation
        });
        by_annotation.get(&annotation).map_or(&[], Vec::as_slice)
    }

    /// Why the file of a class cannot be read, if it cannot.
    pub fn class_error(&self, class: Name) -> Option<super::ReadError> {
        let fault = self.0.store.read(self.class_entry(class)?, &limits::CLASS).err()?;
        Some(fault.at(self.location_of(&format!("{class}.class"))))
    }

    pub(super) fn class_entry(&self, class: Name) -> Option<usize> {
        let classes = self.classes();
        classes.by_name.get(&class).map(|&index| classes.slots[index as usize].0 as usize)
    }

    fn summary(&self, index: usize) -> &Summary {
        let classes = self.classes();
        let (entry, summary) = &classes.slots[index];
        let depth = if self.is_jdk() { Depth::Signatures } else { Depth::Code };
        summary.get_or_init(|| self.0.store.summarise(*entry as usize, classes.names[index], depth))
    }

    pub(super) fn layout(&self) -> &Layout {
        self.0.layout.get_or_init(|| {
            let place = &self.0.place;
            let key = (place.folder.clone(), place.versions, place.is_jdk);
            lock(&self.0.store.catalogue().layouts).entry(key).or_default().clone()
        })
    }

    pub(super) fn versioned(&self) -> &FxHashMap<Box<str>, usize> {
        self.layout().versioned.get_or_init(|| {
            let versioned = self.numbered_entries().filter_map(|(entry, path)| Some((split_version(path)?, entry)));
            let applies = |version| self.0.place.versions.is_some_and(|(old, new)| (old..=new).contains(&version));
            let mut visible: Vec<_> = versioned.filter(|&((version, _), _)| applies(version)).collect();
            visible.sort_unstable();
            visible.into_iter().map(|((_, path), entry)| (path.into(), entry)).collect()
        })
    }

    /// The name and entry of each class. Those that only a newer release has come last.
    fn class_entries(&self) -> impl Iterator<Item = (&str, usize)> {
        let versioned = self.versioned();
        let base = self.numbered_entries().filter(|(_, path)| !versioned.contains_key(*path));
        let mut newer: Vec<_> = versioned.iter().map(|(path, &entry)| (entry, &**path)).collect();
        newer.sort_unstable();
        base.chain(newer).filter_map(|(entry, path)| Some((class_name(path)?, entry)))
    }

    fn classes(&self) -> &Classes {
        self.layout().classes.get_or_init(|| {
            let mut entries: Vec<_> = self.class_entries().collect();
            if self.kind() == SourceKind::Folder {
                entries.sort_unstable();
            }
            let mut names = Vec::with_capacity(entries.len());
            Name::for_each(&entries, |(name, _)| name.as_bytes(), |_, name| names.push(name));
            let slots = entries.iter().map(|&(_, entry)| (entry as u32, OnceLock::new())).collect();
            Classes { by_name: names.iter().copied().zip(0..).collect(), names, slots }
        })
    }
}

fn member_annotations(bytes: &[u8]) -> FxHashSet<Name> {
    if memchr::memmem::find(bytes, b"RuntimeVisibleAnnotations").is_none() {
        return FxHashSet::default();
    }
    let Ok(file) = ClassFile::parse(bytes) else { return FxHashSet::default() };
    let members = file.fields.iter().chain(&file.methods);
    let annotations = members.flat_map(|member| file.annotation_classes(member.attributes).unwrap_or_default());
    annotations.map(|annotation| Name::new(&annotation)).collect()
}

/// Parses every class of `sources` on all cores. `progress` is told of each batch of classes that is done.
pub fn summarise_all(sources: &[Source], progress: &(dyn Fn(usize) + Sync)) {
    const BATCH: usize = 64;
    let counts: Vec<_> = sources.par_iter().map(|source| source.class_names().len()).collect();
    let mut batches = Vec::new();
    let mut shared = 0;
    let mut seen = FxHashSet::default();
    for (source, count) in sources.iter().zip(counts) {
        if seen.insert(std::ptr::from_ref(source.layout())) {
            batches.extend((0..count).step_by(BATCH).map(|start| (source, start..count.min(start + BATCH))));
        } else {
            shared += count;
        }
    }
    // Handing batches out in order keeps the threads in the same few files, and leaves none idle at the end.
    batches.into_iter().par_bridge().for_each(|(source, batch)| {
        batch.clone().for_each(|index| _ = source.summary(index));
        progress(batch.len());
    });
    if shared > 0 {
        progress(shared);
    }
}
