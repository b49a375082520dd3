//! A webapp's own files, in a folder or an archive.

use std::collections::HashSet;
use std::path::Path;

use deployment::xml::{self, Element};
use deployment::{Application, Change, Deployment, InputError, Place, Problem};
use loader::{Library, LoaderId, Location, Policy, Source, SourceKind};

use crate::{Namespace, WebApp};
use deployment::changes::{apply_to_webapp, delegate_of, drop_overwritten, remaining};
use deployment::files::{canonical, place_of};
use deployment::problem::{fatal, skipped_archive};
use deployment::{Host, ProblemKind, Repositories};
use rayon::prelude::*;
use settings::Framework;

/// A webapp that has been read. Set its fields, then deploy it as often as there are what-ifs.
#[derive(Debug)]
pub struct Webapp {
    /// The context path.
    pub path: String,
    pub location: Location,
    /// The document root, unless it cannot be read.
    pub root: Option<Source>,
    pub repositories: Repositories,
    /// Whether it asks its parent first, and where that is set.
    pub delegate: (bool, Option<Place>),
    pub problems: Vec<Problem>,
}

impl Webapp {
    /// A webapp that searches nothing yet. One whose `root` cannot be read does not start.
    pub fn new(path: String, location: Location, root: Result<Source, Problem>, delegate: bool) -> Self {
        let location = root.as_ref().map_or(location, |root| root.location().clone());
        let problems = root.as_ref().err().cloned().into_iter().collect();
        Self {
            path,
            location,
            root: root.ok(),
            repositories: Repositories::default(),
            delegate: (delegate, None),
            problems,
        }
    }

    /// Adds the webapp and its loader, whose `policy` depends on whether it delegates after `changes`.
    pub fn deploy<P: Policy + 'static>(
        &self,
        deployment: &mut Deployment,
        parent: LoaderId,
        java_class: &str,
        changes: &[Change],
        policy: impl FnOnce(bool) -> P,
    ) {
        let (delegate, delegate_set_at) = delegate_of(&self.path, &self.delegate, changes);
        let mut loader = self.repositories.loader(&format!("webapp:{}", self.path), parent, policy(delegate));
        loader.java_class = java_class.to_owned();
        let loader = apply_to_webapp(changes, loader, self.root.as_ref());
        let mut problems = remaining(&self.problems, changes);
        drop_overwritten(&mut problems, changes, &loader);
        let own_code = loader.sources().iter().filter(|source| source.kind() == SourceKind::Folder).cloned().collect();
        let mut application = Application::new(&self.path, deployment.world.add_loader(loader), self.location.clone());
        (application.delegate, application.delegate_set_at) = (Some(delegate), delegate_set_at);
        (application.own_code, application.problems) = (own_code, problems);
        deployment.applications.push(application);
    }
}

/// The archive or folder of an application.
pub fn open_tree(path: &Path, library: &Library) -> Result<Source, Problem> {
    let opened = if path.is_dir() { library.folder(&canonical(path), true) } else { library.archive(path) };
    opened.map_err(|error| {
        fatal(format!("{} cannot be opened: {}", error.location.file_name(), error.problem), Some(place_of(path)))
    })
}

/// The XML file at `path` in `tree`, if there is one, and where it is.
pub fn read_descriptor(tree: &Source, path: &str) -> Result<Option<(Element, Location)>, Problem> {
    let location = tree.location_of(path);
    let parse = |bytes: Vec<u8>| xml::parse(&bytes, &location);
    match tree.read(path).map_err(InputError::from).and_then(|bytes| bytes.map(parse).transpose()) {
        Ok(root) => Ok(root.map(|root| (root, location))),
        Err(error) => Err(fatal(format!("{path} cannot be read: {}", error.message), error.place.map(|place| *place))),
    }
}

/// The paths in `tree` of what `folder` has with one of `extensions`, in any letter case, sorted as Java sorts names.
pub fn jars_of(tree: &Source, folder: &str, extensions: &[&str]) -> Vec<String> {
    let mut names: Vec<_> = tree.list(folder).iter().map(|name| name.trim_end_matches('/').to_owned()).collect();
    names.retain(|name| extensions.iter().any(|extension| name.to_lowercase().ends_with(extension)));
    names.sort_by(|one, other| one.encode_utf16().cmp(other.encode_utf16()));
    names.iter().map(|name| path_beside(&format!("{folder}/"), name).unwrap_or_default()).collect()
}

/// The folders and jars at `paths` in `tree`, each jar followed by those of `tree` that its `Class-Path` names.
pub fn class_path_in(tree: &Source, paths: Vec<String>, release: u16, problems: &mut Vec<Problem>) -> Vec<Source> {
    let (mut pending, mut seen, mut sources) = (paths, HashSet::new(), Vec::new());
    pending.reverse();
    while let Some(path) = pending.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        if let Some(folder) = tree.subfolder(&path) {
            sources.push(folder);
        } else if tree.has_entry(&path) {
            match tree.nested_archive(&path) {
                Ok(jar) => {
                    let urls = jar.manifest().and_then(|manifest| manifest.get("Class-Path")).unwrap_or_default();
                    pending.extend(urls.split_ascii_whitespace().rev().filter_map(|url| path_beside(&path, url)));
                    sources.push(jar.for_release(release));
                }
                Err(error) => problems.push(skipped_archive(error)),
            }
        }
    }
    sources
}

/// The path that `relative` stands for when the file at `path` names it, unless it leaves their tree.
pub fn path_beside(path: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

/// Gives each application that is one of `webapps` its entry points.
pub fn find_entries<'a>(
    host: &Host,
    frameworks: &[Framework],
    deployment: &mut Deployment,
    webapps: impl IntoIterator<Item = &'a Webapp>,
) {
    let (world, webapps) = (&deployment.world, webapps.into_iter().collect::<Vec<_>>());
    deployment.applications.par_iter_mut().for_each(|application| {
        let starts = application.problems.iter().all(|problem| problem.kind != ProblemKind::Fatal);
        let webapp = webapps.iter().find(|webapp| starts && webapp.path == application.path);
        let Some(root) = webapp.and_then(|webapp| webapp.root.clone()) else { return };
        let mut app = WebApp::new(root, application.loader, LoaderId::SYSTEM, Namespace::Javax);
        let sources = world.loader(application.loader).sources().iter().cloned();
        (app.classes, app.jars) = sources.partition(|source| application.own_code.contains(source));
        app.provided.clone_from(&host.provided);
        app.frameworks = frameworks.to_vec();
        app.scans_class_path = false;
        let mut scan = crate::scan(world, &app);
        application.problems.append(&mut scan.problems);
        (application.entries, application.registrations) = (scan.entries, scan.registrations);
        application.parameters = scan.parameters;
    });
}
