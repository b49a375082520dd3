//! Tag libraries, found as Jasper finds them when the application starts (JSP 7.3).

use std::rc::Rc;

use deployment::ProblemKind;
use loader::{Source, SourceKind};
use rustc_hash::FxHashMap;

use crate::descriptor::Descriptor;
use crate::files::File;
use crate::scanner::{Scanner, Subject, class_named, unparsable};
use deployment::xml::Element;

const INITIALIZER: &str = "org.apache.jasper.servlet.JasperInitializer";

/// A parsed tag library descriptor.
pub(super) struct Library {
    pub(super) file: File,
    pub(super) root: Element,
}

#[derive(Default)]
pub(crate) struct Libraries {
    /// Whether the container runs JSPs at all.
    pub(super) is_active: bool,
    pub(super) by_uri: FxHashMap<String, Rc<Library>>,
    pub(super) by_file: FxHashMap<File, Rc<Library>>,
    pub(crate) listeners: Vec<Subject>,
}

impl Scanner<'_> {
    pub(crate) fn tag_libraries(&mut self, descriptor: &Descriptor) -> Libraries {
        let is_active = self.container_has("servlet/jsp/JspPage") && self.admits_initializer(INITIALIZER);
        let mut libraries = Libraries { is_active, ..Libraries::default() };
        if !is_active {
            return libraries;
        }
        for (uri, path) in &descriptor.taglibs {
            let path = if path.starts_with('/') { path.clone() } else { format!("/WEB-INF/{path}") };
            if let Some(file) = self.library_file(&path) {
                self.add_library(&mut libraries, file, Some(uri), ProblemKind::Fatal);
            }
        }
        let is_loose = |path: &str| {
            let is_in = |folder| path.strip_prefix("WEB-INF/").is_some_and(|rest| rest.starts_with(folder));
            path.ends_with(".tld") && is_in("") && !["classes/", "lib/", "tags/"].into_iter().any(is_in)
        };
        for file in self.web_files(is_loose) {
            self.add_library(&mut libraries, file, None, ProblemKind::Fatal);
        }
        let shared = if self.app.scans_class_path { self.classes.shared_sources() } else { Vec::new() };
        let is_scanned = |source: &&Source| {
            source.kind() == SourceKind::Folder || self.app.tld_filter.accepts(source.location().file_name())
        };
        let sources =
            self.app.jars.iter().filter(is_scanned).chain(&self.app.classes).chain(shared.iter().filter(is_scanned));
        let is_packed = |path: &str| path.starts_with("META-INF/") && path.ends_with(".tld");
        for file in sources.flat_map(|source| File::all(source, is_packed)).collect::<Vec<_>>() {
            self.add_library(&mut libraries, file, None, ProblemKind::Skipped);
        }
        libraries
    }

    /// The descriptor at a path of the application, which may be that of a jar.
    pub(super) fn library_file(&self, path: &str) -> Option<File> {
        let file = self.web_file(path)?;
        if path.ends_with(".jar") {
            return File::find(&file.source.nested_archive(&file.path).ok()?, "META-INF/taglib.tld");
        }
        Some(file)
    }

    /// The first library to claim a URI keeps it.
    fn add_library(&mut self, libraries: &mut Libraries, file: File, uri: Option<&str>, if_malformed: ProblemKind) {
        if !libraries.by_file.contains_key(&file) {
            let root = match file.xml() {
                Ok(root) => root,
                Err(error) => return self.keep(unparsable(if_malformed, error)),
            };
            for element in root.children_named("listener").filter_map(|it| it.child("listener-class")) {
                let subject = |class| Subject::new("tag library listener", class, file.place(element.line()));
                libraries.listeners.extend(class_named(element.text()).map(subject));
            }
            libraries.by_file.insert(file.clone(), Rc::new(Library { file: file.clone(), root }));
        }
        let library = &libraries.by_file[&file];
        if let Some(uri) = uri.or(library.root.child_text("uri")) {
            libraries.by_uri.entry(uri.to_owned()).or_insert_with(|| library.clone());
        }
    }
}
