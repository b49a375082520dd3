//! One webapp, read from disk as Tomcat's `StandardContext` has it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use deployment::files::{canonical, place_of};
use deployment::problem::{ILLEGAL_ARGUMENT, broken_archive, fatal, not_understood, throwing, unchecked};
use deployment::{InputError, Problem};
use loader::{Library, Source, SourceKind};
use servlet::deployer::{Planned, Webapp};
use settings::{Settings, WebappSettings, did_you_mean};

use crate::conf::Host;
use crate::context::Context;
use crate::discovery::{Declaration, Placement, folder_in_use};
use crate::element::{Element, is_unexpanded};
use crate::resources::{self, JarOrder, ResourceSet, SetReader, StoredSets};
use crate::server::Server;

const LOADER_CLASSES: [&str; 2] =
    ["org.apache.catalina.loader.ParallelWebappClassLoader", "org.apache.catalina.loader.WebappClassLoader"];

pub(crate) type TomcatWebapp = Webapp<StandardContext>;

/// What Tomcat knows of a webapp, beyond what any container does.
#[derive(Debug)]
pub(crate) struct StandardContext {
    pub(crate) placement: Placement,
    /// The WAR or folder that the host has found, which Tomcat may run from another folder.
    pub(crate) doc_base: PathBuf,
    pub(crate) xml: Context,
    /// What the document root has.
    pub(crate) main: ResourceSet,
    /// What `<Resources>` adds.
    pub(crate) added_sets: StoredSets,
    /// The trees that are mounted at `/`, in the order of search.
    pub(crate) roots: Vec<Source>,
    /// What is mounted at WEB-INF/classes, in the order of search.
    pub(crate) classes: Vec<Source>,
    /// The names of the JNDI resources that its own files mention.
    pub(crate) mentioned_resources: OnceLock<BTreeSet<String>>,
}

pub(crate) fn read(
    planned: &Planned<Placement>,
    server: &Server,
    settings: &Settings,
    library: &Library,
) -> Result<TomcatWebapp, InputError> {
    let placement = &planned.declaration;
    let reader =
        Reader { doc_base: &planned.file, placement, host: &server.conf.hosts[placement.host], server, library };
    let mut problems = Vec::new();
    let (root, xml) = reader.document_root(&mut problems);
    let mut main = ResourceSet::default();
    if let Ok(root) = &root {
        main = reader.main_resources(root, &xml, &mut problems);
        if let Some(described) = &planned.described {
            pin_jars(&mut main, described, settings)?;
        }
    }

    let resources = xml.last("Resources");
    let sets = SetReader {
        base: &server.base,
        stored: server.stored_sets.as_ref(),
        allow_linking: allows_linking(&xml),
        release: server.jvm.release(),
        library,
    };
    let [pre, jar, post] = ["PreResources", "JarResources", "PostResources"].map(|name| {
        let elements = resources.into_iter().flat_map(|resources| resources.children_named(name));
        elements.map(|it| (resources::key_of(it), sets.read(it, &mut problems))).collect::<Vec<_>>()
    });
    let before: Vec<&ResourceSet> = pre.iter().map(|(_, set)| set).chain([&main]).collect();
    let after: Vec<&ResourceSet> = jar.iter().chain(&post).map(|(_, set)| set).collect();
    let repositories = resources::merge(&before, &after, sets.release, &mut problems);
    let all = || before.iter().chain(&after);

    let delegate = xml.delegate(&mut problems);
    let loader_class = loader_class(&xml, &mut problems);
    let is_rewritten = reader.is_converted(&xml, &mut problems);
    let context = StandardContext {
        placement: placement.clone(),
        doc_base: planned.file.clone(),
        roots: all().filter_map(|set| set.root.clone()).collect(),
        classes: all().filter_map(|set| set.classes.clone()).collect(),
        added_sets: pre.into_iter().chain(jar).chain(post).collect(),
        main,
        xml,
        mentioned_resources: OnceLock::new(),
    };
    let mut webapp =
        Webapp { repositories, loader_class, is_rewritten, ..Webapp::new(planned, root, delegate, context) };
    webapp.problems.extend(problems);
    // `<Resources>` may mount the code from elsewhere.
    webapp.must_hold_code &= webapp.context.added_sets.is_empty();
    Ok(webapp)
}

struct Reader<'a> {
    doc_base: &'a Path,
    placement: &'a Placement,
    host: &'a Host,
    server: &'a Server,
    library: &'a Library,
}

impl Reader<'_> {
    /// The WAR or folder that Tomcat runs, and the webapp's configuration.
    fn document_root(&self, problems: &mut Vec<Problem>) -> (Result<Source, Problem>, Context) {
        let read_context = |root: &Result<Source, Problem>, problems: &mut Vec<Problem>| {
            Context::read(&self.placement.declaration, root.as_ref().ok(), self.host, &self.server.properties, problems)
        };

        // The descriptor says how to open the webapp, and lies inside it.
        let mut path = self.doc_base;
        if let Some(unpacked) = &self.placement.unpacked
            && path.is_file()
            && unpacks(self.host, &read_context(&self.open(path, false), &mut Vec::new()))
        {
            path = folder_in_use(path, unpacked, problems).unwrap_or(path);
        }
        let mut root = self.open(path, false);
        let context = read_context(&root, problems);
        if allows_linking(&context) {
            root = self.open(path, true);
        } else if path.is_dir() {
            resources::report_links(path, "", problems);
        }
        resources::report_hidden(path, allows_linking(&context), problems);
        (root, context)
    }

    /// The classes and jars of the document root, in the order in which Tomcat lists them.
    fn main_resources(&self, root: &Source, context: &Context, problems: &mut Vec<Problem>) -> ResourceSet {
        let is_war = root.kind() != SourceKind::Folder;
        let mut main = ResourceSet::mounted(root, "", self.server.jvm.release(), problems);
        if is_war && unpacks(self.host, context) {
            main.jars.sort_by(|(one, _), (other, _)| one.cmp(other));
            main.order = JarOrder::Unknown;
        } else if is_war && self.server.jvm.release() > 8 {
            // In a packed WAR Tomcat picks the versions of a multi-release jar itself, however old they are.
            for jar in main.jars.iter_mut().filter_map(|(_, jar)| jar.as_mut().ok()) {
                *jar = jar.with_versions(1..=self.server.jvm.release());
            }
        }
        let known = self.server.known_webapps.iter().find(|known| known.base_name == self.placement.name.base_name());
        if let Some(order) = known.and_then(|known| known.jar_order.as_ref()) {
            let all_known = main.sort_by_names(order) == main.jars.len();
            main.order = if all_known { JarOrder::Observed } else { JarOrder::Unknown };
        }
        main
    }

    fn open(&self, path: &Path, follow_links: bool) -> Result<Source, Problem> {
        if path.is_file() {
            return self.library.archive(path).map_err(|error| broken_archive(&error, self.server.jvm.release()));
        }
        if path.is_dir() {
            let opened = self.library.folder(&canonical(path), follow_links);
            return opened.map_err(|error| fatal(error.to_string(), Some(place_of(path))));
        }
        let place = match &self.placement.declaration {
            Declaration::ServerXml(element) | Declaration::Descriptor(Ok(element)) => element.place(),
            _ => Some(place_of(path)),
        };
        let shown = path.display().to_string();
        if is_unexpanded(&shown) {
            return Err(unchecked(format!("`{shown}` uses a property that no file sets"), place));
        }
        let message = format!(
            "The main resource set specified [{shown}] is not a directory or war file, or is not readable (it does not exist or permissions to access it are missing)"
        );
        Err(throwing(fatal(format!("there is no WAR or folder at {shown}"), place), ILLEGAL_ARGUMENT, message))
    }

    fn is_converted(&self, context: &Context, problems: &mut Vec<Problem>) -> bool {
        let loader = context.last("Loader").filter(|loader| loader.get("jakartaConverter").is_some());
        let (how, place) = match loader.filter(|_| self.server.rules.converts_javax) {
            Some(loader) => ("jakartaConverter", loader.place()),
            None if self.placement.legacy => ("legacyAppBase", Some(place_of(self.doc_base))),
            None => return false,
        };
        let summary =
            format!("Tomcat rewrites this webapp's classes ({how}), so its code is not checked: convert it first");
        problems.push(unchecked(summary, place));
        true
    }
}

/// Whether Tomcat unpacks the webapp, if it is a WAR.
pub(crate) fn unpacks(host: &Host, context: &Context) -> bool {
    host.element.flag("unpackWARs") != Some(false) && context.flag("unpackWAR") != Some(false)
}

fn allows_linking(context: &Context) -> bool {
    context.last("Resources").and_then(|resources| resources.flag("allowLinking")).unwrap_or(false)
}

fn pin_jars(main: &mut ResourceSet, described: &WebappSettings, settings: &Settings) -> Result<(), InputError> {
    let present = || main.jars.iter().map(|(name, _)| name.as_str());
    if let Some(absent) = described.jar_order.iter().find(|name| present().all(|jar| jar != name.as_str())) {
        let error = settings.error(absent, format!("WEB-INF/lib has no jar named `{}`", **absent));
        return Err(did_you_mean(absent, present()).into_iter().fold(error, InputError::with_help));
    }
    main.pinned = main.sort_by_names(&described.jar_order.iter().map(|name| name.to_string()).collect::<Vec<_>>());
    Ok(())
}

fn loader_class(context: &Context, problems: &mut Vec<Problem>) -> Option<String> {
    let loader = context.last("Loader");
    let class = loader.and_then(|loader| loader.get("loaderClass"));
    let manager = loader.and_then(|loader| loader.get("className"));
    let custom = manager.filter(|class| *class != "org.apache.catalina.loader.WebappLoader");
    if let Some(custom) = custom.or(class.filter(|class| !LOADER_CLASSES.contains(class))) {
        let summary = format!("{custom} is taken to load classes as Tomcat's own loader does");
        problems.push(not_understood(summary, loader.and_then(Element::place)));
    }
    class.map(str::to_owned)
}
