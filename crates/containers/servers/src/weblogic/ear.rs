//! An enterprise application: its libraries and EJB modules in one loader, and its web modules below that.

use deployment::Repositories;
use deployment::problem::fatal;
use deployment::what_if::remaining;
use deployment::xml::Element;
use deployment::{Application, Change, Deployment, Place, Problem};
use loader::{LoaderId, Location, Source};
use servlet::archive::{class_path_in, jars_of, path_beside, read_descriptor};

use super::filter::{Filter, unmodelled};
use super::policy::FilteringPolicy;
use super::web_module::{WebModule, context_path};

/// What tells an unpacked EAR from another folder.
pub(super) const MARKERS: [&str; 3] = ["META-INF/application.xml", "META-INF/weblogic-application.xml", "APP-INF"];
const LOADER_CLASS: &str = "weblogic.utils.classloaders.GenericClassLoader";
const BEAN_ANNOTATIONS: [&str; 4] =
    ["javax/ejb/Stateless", "javax/ejb/Stateful", "javax/ejb/Singleton", "javax/ejb/MessageDriven"];

#[derive(Debug)]
pub(super) struct Ear {
    /// The name of its loader.
    pub(super) name: String,
    location: Location,
    repositories: Repositories,
    pub(super) filter: Filter,
    has_web_modules: bool,
    pub(super) problems: Vec<Problem>,
}

/// The paths in an EAR of what it deploys.
#[derive(Default)]
struct Contents {
    library_folder: Option<String>,
    ejbs: Vec<String>,
    /// Each with the context root that application.xml gives it.
    wars: Vec<(String, Option<String>)>,
}

impl Ear {
    /// The EAR, and its web modules with their context paths.
    pub(super) fn read(name: &str, tree: &Source, release: u16) -> (Self, Vec<(String, WebModule)>) {
        let mut problems = Vec::new();
        let mut descriptor =
            |path| read_descriptor(tree, path).map_err(|problem| problems.push(problem)).ok().flatten();
        let standard = descriptor("META-INF/application.xml");
        let own = descriptor("META-INF/weblogic-application.xml");
        problems.extend(own.iter().flat_map(|(root, file)| unmodelled(root, file)));
        let contents = match &standard {
            Some((root, file)) => Contents::declared(root, file, tree, &mut problems),
            None => Contents::found(tree),
        };

        let mut paths = vec!["APP-INF/classes".to_owned()];
        paths.extend(contents.library_folder.iter().flat_map(|folder| jars_of(tree, folder, &[".jar"])));
        paths.extend(jars_of(tree, "APP-INF/lib", &[".jar"]));
        paths.extend(contents.ejbs);
        let sources = class_path_in(tree, paths, release, &mut problems);
        let ear = Self {
            name: format!("ear:{name}"),
            location: tree.location().clone(),
            repositories: Repositories { sources, unordered: Vec::new() },
            filter: own.map(|(root, _)| Filter::read(&root)).unwrap_or_default(),
            has_web_modules: !contents.wars.is_empty(),
            problems,
        };
        let modules =
            contents.wars.into_iter().map(|(uri, context_root)| web_module(tree, &uri, context_root, release));
        (ear, modules.collect())
    }

    pub(super) fn add_loader(&self, deployment: &mut Deployment, domain: LoaderId, changes: &[Change]) -> LoaderId {
        let policy = FilteringPolicy { domain, application: None, filter: self.filter.clone(), prefers_web_inf: false };
        let mut loader = self.repositories.loader(&self.name, domain, policy);
        loader.java_class = LOADER_CLASS.to_owned();
        let loader = deployment.world.add_loader(Change::apply_to_loader(changes, loader));
        // With no webapp to report on, the EAR is an application itself.
        if !self.has_web_modules {
            let mut application = Application::new(&self.name, loader, self.location.clone());
            application.problems = remaining(&self.problems, changes);
            deployment.applications.push(application);
        }
        loader
    }
}

impl Contents {
    fn declared(root: &Element, file: &Location, tree: &Source, problems: &mut Vec<Problem>) -> Self {
        let folder = root.child_text("library-directory").unwrap_or("lib");
        let mut contents = Self { library_folder: (!folder.is_empty()).then(|| folder.to_owned()), ..Self::default() };
        for module in root.children_named("module") {
            let web = module.child("web");
            let Some(uri) = web.map_or(module.child("ejb"), |web| web.child("web-uri")) else { continue };
            let path = uri.text().trim_matches('/').to_owned();
            if let Some(web) = web {
                contents.wars.push((path, web.child_text("context-root").map(context_path)));
            } else if tree.has_entry(&path) || tree.subfolder(&path).is_some() {
                contents.ejbs.push(path);
            } else {
                problems.push(fatal(format!("the EAR has no module {path}"), Some(uri.place(file))));
            }
        }
        contents
    }

    /// Without an application.xml, modules are known by their names and their contents.
    fn found(tree: &Source) -> Self {
        let is_bean = |jar: &Source, class| {
            let summary = jar.class(class).and_then(Result::ok);
            summary.is_some_and(|it| it.annotations.iter().any(|name| BEAN_ANNOTATIONS.contains(&name.as_str())))
        };
        let has_beans = |jar: Source| {
            jar.has_entry("META-INF/ejb-jar.xml") || jar.class_names().iter().any(|&class| is_bean(&jar, class))
        };
        let mut ejbs = jars_of(tree, "", &[".jar"]);
        ejbs.retain(|path| open_module(tree, path).is_ok_and(has_beans));
        let wars = jars_of(tree, "", &[".war"]).into_iter().map(|path| (path, None)).collect();
        Self { library_folder: Some("lib".to_owned()), ejbs, wars }
    }
}

fn open_module(tree: &Source, path: &str) -> Result<Source, Problem> {
    tree.subfolder(path).map_or_else(|| tree.nested_archive(path), Ok).map_err(|error| {
        fatal(format!("the module {path} cannot be opened: {}", error.problem), Some(Place::new(error.location, None)))
    })
}

/// The module at `uri` and its context path, which comes from application.xml, weblogic.xml, or else its name.
fn web_module(tree: &Source, uri: &str, context_root: Option<String>, release: u16) -> (String, WebModule) {
    let root = open_module(tree, uri);
    let listed = root.as_ref().ok().and_then(Source::manifest).and_then(|manifest| manifest.get("Class-Path"));
    let paths = listed.unwrap_or_default().split_ascii_whitespace().filter_map(|url| path_beside(uri, url)).collect();
    let mut module = WebModule::open(tree.location_of(uri), root);
    module.from_ear = class_path_in(tree, paths, release, &mut module.problems);

    let by_name = || context_path(uri.strip_suffix(".war").unwrap_or(uri));
    (context_root.or_else(|| module.context_root()).unwrap_or_else(by_name), module)
}
