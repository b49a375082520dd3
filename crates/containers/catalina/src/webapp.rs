//! One webapp, read from disk.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use deployment::Repositories;
use deployment::files::{canonical, place_of};
use deployment::problem::{ILLEGAL_ARGUMENT, broken_archive, fatal, not_understood, throwing, unchecked};
use deployment::{InputError, Place, Problem};
use loader::{Library, Location, Source};
use settings::{Settings, WebappSettings, did_you_mean};

use crate::conf::Host;
use crate::context::Context;
use crate::discovery::{Candidate, Declaration, folder_in_use};
use crate::element::{Element, is_unexpanded};
use crate::entries::FirstScan;
use crate::resources::{self, JarOrder, ResourceSet, SetReader, StoredSets};
use crate::server::Server;

const LOADER_CLASSES: [&str; 2] =
    ["org.apache.catalina.loader.ParallelWebappClassLoader", "org.apache.catalina.loader.WebappClassLoader"];

#[derive(Debug)]
pub(crate) struct Webapp {
    pub(crate) candidate: Candidate,
    /// Unique in the server.
    pub(crate) path: String,
    /// An index into the server's hosts.
    pub(crate) host: usize,
    pub(crate) location: Location,
    pub(crate) context: Context,
    pub(crate) delegate: (bool, Option<Place>),
    pub(crate) loader_class: String,
    /// Whether Tomcat rewrites its classes, so that their bytes do not say what runs.
    pub(crate) converted: bool,
    /// The document root, unless it cannot be read.
    pub(crate) main: ResourceSet,
    /// What `<Resources>` adds.
    pub(crate) added_sets: StoredSets,
    pub(crate) roots: Vec<Source>,
    pub(crate) classes: Vec<Source>,
    pub(crate) repositories: Repositories,
    pub(crate) problems: Vec<Problem>,
    /// The names of the JNDI resources that its own files mention.
    pub(crate) mentioned_resources: OnceLock<BTreeSet<String>>,
    pub(crate) first_scan: FirstScan,
}

/// A webapp that is yet to be read.
pub(crate) struct Planned<'a> {
    pub(crate) candidate: Candidate,
    pub(crate) path: String,
    pub(crate) host: usize,
    pub(crate) described: Option<&'a WebappSettings>,
}

impl Webapp {
    pub(crate) fn read(
        planned: Planned<'_>,
        server: &Server,
        settings: &Settings,
        library: &Library,
    ) -> Result<Self, InputError> {
        let Planned { candidate, path, host, described } = planned;
        let mut problems = Vec::new();
        let reader = Reader { candidate: &candidate, host: &server.conf.hosts[host], server, library };
        let (location, context, mut main) = reader.document_root(&mut problems);
        if let Some(described) = described.filter(|_| main.root.is_some()) {
            pin_jars(&mut main, described, settings)?;
        }

        let resources = context.last("Resources");
        let sets = SetReader {
            base: &server.base,
            stored: server.stored_sets.as_ref(),
            allow_linking: allows_linking(&context),
            release: server.jdk.release(),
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

        let mut delegate = context.delegate(&mut problems);
        if let Some(described) = described.and_then(|described| described.delegate.as_ref()) {
            delegate = (described.0, settings.place(described));
        }
        Ok(Self {
            path,
            host,
            location,
            delegate,
            loader_class: loader_class(&context, &mut problems),
            converted: reader.is_converted(&context, &mut problems),
            roots: all().filter_map(|set| set.root.clone()).collect(),
            classes: all().filter_map(|set| set.classes.clone()).collect(),
            candidate,
            main,
            added_sets: pre.into_iter().chain(jar).chain(post).collect(),
            repositories,
            context,
            problems,
            mentioned_resources: OnceLock::new(),
            first_scan: FirstScan::default(),
        })
    }
}

struct Reader<'a> {
    candidate: &'a Candidate,
    host: &'a Host,
    server: &'a Server,
    library: &'a Library,
}

impl Reader<'_> {
    /// The WAR or folder that Tomcat runs, the webapp's configuration, and what is in it.
    fn document_root(&self, problems: &mut Vec<Problem>) -> (Location, Context, ResourceSet) {
        let (candidate, properties) = (self.candidate, &self.server.properties);
        let read_context = |root: &Result<Source, Problem>, problems: &mut Vec<Problem>| {
            Context::read(&candidate.declaration, root.as_ref().ok(), self.host, properties, problems)
        };

        // The descriptor says how to open the webapp, and lies inside it.
        let mut path = candidate.doc_base.as_path();
        let first_look = || read_context(&self.open(&candidate.doc_base, false), &mut Vec::new());
        if let Some(unpacked) =
            candidate.unpacked.as_deref().filter(|_| path.is_file() && unpacks(self.host, &first_look()))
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
        let root = match root {
            Ok(root) => root,
            Err(problem) => {
                problems.push(problem);
                return (Location::new(path), context, ResourceSet::default());
            }
        };

        let mut main = ResourceSet::mounted(&root, "", self.server.jdk.release(), problems);
        if path.is_file() && unpacks(self.host, &context) {
            main.jars.sort_by(|(one, _), (other, _)| one.cmp(other));
            main.order = JarOrder::Unknown;
        } else if path.is_file() && self.server.jdk.release() > 8 {
            // In a packed WAR Tomcat picks the versions of a multi-release jar itself, however old they are.
            for jar in main.jars.iter_mut().filter_map(|(_, jar)| jar.as_mut().ok()) {
                *jar = jar.with_versions(1..=self.server.jdk.release());
            }
        }
        let known = self.server.known_webapps.iter().find(|known| known.base_name == candidate.name.base_name());
        if let Some(order) = known.and_then(|known| known.jar_order.as_ref()) {
            let all_known = main.sort_by_names(order) == main.jars.len();
            main.order = if all_known { JarOrder::Observed } else { JarOrder::Unknown };
        }
        (root.location().clone(), context, main)
    }

    fn open(&self, path: &Path, follow_links: bool) -> Result<Source, Problem> {
        if path.is_file() {
            return self.library.archive(path).map_err(|error| broken_archive(&error, self.server.jdk.release()));
        }
        if path.is_dir() {
            let opened = self.library.folder(&canonical(path), follow_links);
            return opened.map_err(|error| fatal(error.to_string(), Some(place_of(path))));
        }
        let place = match &self.candidate.declaration {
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
            None if self.candidate.legacy => ("legacyAppBase", Some(place_of(&self.candidate.doc_base))),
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

fn loader_class(context: &Context, problems: &mut Vec<Problem>) -> String {
    let loader = context.last("Loader");
    let class = loader.and_then(|loader| loader.get("loaderClass")).unwrap_or(LOADER_CLASSES[0]);
    let manager = loader.and_then(|loader| loader.get("className"));
    let custom = manager.filter(|class| *class != "org.apache.catalina.loader.WebappLoader");
    if let Some(custom) = custom.or(Some(class).filter(|class| !LOADER_CLASSES.contains(class))) {
        let summary = format!("{custom} is taken to load classes as Tomcat's own loader does");
        problems.push(not_understood(summary, loader.and_then(Element::place)));
    }
    class.to_owned()
}
