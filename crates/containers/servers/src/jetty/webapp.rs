//! One webapp, read from disk as `WebAppContext` has it.

use std::path::{Path, PathBuf};

use deployment::files::{canonical, list_in_disk_order};
use deployment::problem::{broken_archive, skipped};
use deployment::{Delegate, Place, Problem, Repositories};
use loader::{Library, Source};
use servlet::archive::{class_path_in, jars_of, open_tree, read_descriptor};
use servlet::deployer::Webapp;

use super::context::{Context, refusal_of};
use super::discovery::{Candidate, Declaration, file_at, in_use};
use super::environment::Environment;
use super::version::Version;

const ARCHIVES: [&str; 2] = [".jar", ".zip"];

pub(super) struct Reader<'a> {
    pub(super) base: &'a Path,
    pub(super) version: &'a Version,
    pub(super) environment: &'a Environment,
    pub(super) release: u16,
    pub(super) library: &'a Library,
}

impl Reader<'_> {
    pub(super) fn read(&self, planned: &Candidate) -> Webapp<Declaration> {
        let file = in_use(&planned.file);
        let mut webapp =
            Webapp::new(planned, open_tree(&file, self.library), Delegate::CHILD_FIRST, planned.declaration.clone());
        webapp.loader_class = Some(self.environment.loader_class.clone());
        let Webapp { root, repositories, context: Declaration { context, .. }, problems, .. } = &mut webapp;
        if let Some(root) = root {
            let extra = match context.extra_class_path.take() {
                Some((list, place)) => self.extra_class_path(&list, &place, problems),
                None => Vec::new(),
            };
            *repositories = self.class_path(extra, root, file.is_dir(), problems);
            let mut own_xml = self.version.own_xml.iter().map(|path| self.environment.fill_in(path));
            if let Some(path) = own_xml.find(|path| root.has_entry(path)) {
                self.configure(context, root, &path);
            }
            if let Some((_, place)) = context.extra_class_path.take() {
                let summary =
                    "Jetty ignores extraClasspath here, since the loader exists already: set it in a context file";
                problems.push(skipped(summary, Some(place)));
            }
        }
        problems.append(&mut context.problems);
        webapp.delegate = context.parent_loader_priority.clone();
        webapp
    }

    fn configure(&self, context: &mut Context, root: &Source, path: &str) {
        match read_descriptor(root, path) {
            Ok(Some((element, file))) => {
                context.problems.extend(root.read(path).ok().flatten().and_then(|bytes| refusal_of(&bytes, &file)));
                context.configure(&element, &file, &self.environment.properties);
            }
            Ok(None) => {}
            Err(problem) => context.problems.push(problem),
        }
    }

    /// `extra`, then WEB-INF/classes, then the jars by name.
    fn class_path(
        &self,
        mut extra: Vec<PathBuf>,
        root: &Source,
        is_folder: bool,
        problems: &mut Vec<Problem>,
    ) -> Repositories {
        let mut own = jars_of(root, "WEB-INF/lib", &ARCHIVES);
        if self.version.collates_jars {
            own.sort_by_cached_key(|path| collation_key(path));
        }
        // Jetty opens each jar to look for fragments, and a loader's way of skipping a broken one comes too late.
        own.retain(|path| match root.nested_archive(path) {
            Err(error) if root.subfolder(path).is_none() && path.to_lowercase().ends_with(".jar") => {
                problems.push(broken_archive(&error, self.release));
                false
            }
            _ => true,
        });
        own.insert(0, "WEB-INF/classes".to_owned());
        // On disk, a manifest's Class-Path may lead out of the webapp.
        if is_folder {
            extra.extend(own.drain(..).map(|path| root.location_of(&path).path));
        }
        let mut repositories = Repositories::open(&[extra], self.release, self.library, problems);
        repositories.unordered.clear();
        repositories.sources.extend(class_path_in(root, own, self.release, problems));
        repositories
    }

    fn extra_class_path(&self, list: &str, place: &Place, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut items: Vec<_> = list.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).collect();
        let last = items.iter().position(|item| item.ends_with('*') && self.version.wildcard_ends_extra_class_path);
        let end = last.map_or(items.len(), |wildcard| wildcard + 1);
        for ignored in items.split_off(end) {
            let summary = format!("Jetty ignores `{ignored}`, since it stops reading extraClasspath after a `*`");
            problems.push(skipped(summary, Some(place.clone())));
        }
        for item in items {
            let path = file_at(self.base, item.strip_suffix('*').unwrap_or(item));
            if !path.exists() {
                problems
                    .push(skipped(format!("`{item}` is in extraClasspath, but does not exist"), Some(place.clone())));
            } else if item.ends_with('*') {
                let mut names = list_in_disk_order(&path);
                names.retain(|name| ARCHIVES.iter().any(|extension| name.to_lowercase().ends_with(extension)));
                names.sort();
                paths.extend(names.iter().map(|name| canonical(&path.join(name))));
            } else {
                paths.push(canonical(&path));
            }
        }
        paths
    }
}

/// How Java's English `Collator` ranks a name: letter case and hyphens do not count, and `_` comes before `.`.
fn collation_key(name: &str) -> String {
    name.to_lowercase().replace(['-', ' '], "").replace('_', "!")
}
