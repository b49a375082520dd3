//! A WAR, alone or in an EAR, and its weblogic.xml.

use deployment::Repositories;
use deployment::problem::fatal;
use deployment::{Change, Deployment, Place, Problem};
use loader::{LoaderId, Location, Source, SourceKind, Unordered};
use servlet::host::Webapp;
use servlet::host::class_path_in;
use servlet::host::jars_of;
use servlet::host::read_descriptor;
use settings::{Settings, WebappSettings};

use crate::weblogic::filter::{Filter, unmodelled};
use crate::weblogic::policy::FilteringPolicy;

const LOADER_CLASS: &str = "weblogic.utils.classloaders.ChangeAwareClassLoader";

#[derive(Debug)]
pub(crate) struct WebModule {
    pub(crate) webapp: Webapp,
    filter: Filter,
    filter_place: Option<Place>,
}

impl WebModule {
    /// The module at the context root of its weblogic.xml, or else at `default_path`.
    pub(crate) fn read(default_path: String, location: Location, root: Result<Source, Problem>, release: u16) -> Self {
        let mut webapp = Webapp::new(default_path, location, root, true);
        let (mut filter, mut filter_place) = Default::default();
        if let Some(root) = &webapp.root {
            let paths = [vec!["WEB-INF/classes".to_owned()], jars_of(root, "WEB-INF/lib", &[".jar"])].concat();
            let sources = class_path_in(root, paths, release, &mut webapp.problems);
            let first_jar = sources.iter().take_while(|source| source.kind() == SourceKind::Folder).count();
            // Nothing that is published gives the order of the jars.
            webapp.repositories =
                Repositories { unordered: vec![Unordered::new(first_jar..sources.len(), false)], sources };
            match read_descriptor(root, "WEB-INF/weblogic.xml") {
                Ok(Some((descriptor, file))) => {
                    descriptor.child_text("context-root").into_iter().for_each(|it| webapp.path = context_path(it));
                    webapp.problems.extend(unmodelled(&descriptor, &file));
                    if let Some(container) = descriptor.child("container-descriptor") {
                        (filter, filter_place) = (Filter::read(container), Some(container.place(&file)));
                        if let Some(flag) = container.child("prefer-web-inf-classes") {
                            let prefers = flag.text().eq_ignore_ascii_case("true") || flag.text() == "1";
                            webapp.delegate = (!prefers, Some(flag.place(&file)));
                        }
                    }
                }
                Ok(None) => {}
                Err(problem) => webapp.problems.push(problem),
            }
        }
        Self { webapp, filter, filter_place }
    }

    /// Takes in `delegate` and `jar_order` of the module's `[[webapp]]`.
    pub(crate) fn describe(&mut self, described: &WebappSettings, settings: &Settings) {
        if let Some(flag) = &described.delegate {
            self.webapp.delegate = (flag.0, settings.place(flag));
        }
        let Repositories { sources, unordered } = &mut self.webapp.repositories;
        if let Some(run) = unordered.first_mut() {
            let rank = |jar: &Source| described.jar_order.iter().position(|name| **name == jar.location().file_name());
            let jars = &mut sources[run.sources.clone()];
            jars.sort_by_key(|jar| rank(jar).unwrap_or(usize::MAX));
            run.sources.start += jars.iter().filter_map(rank).count();
        }
    }

    /// `application` is the loader and the filter of the module's EAR.
    pub(crate) fn deploy(
        &self,
        deployment: &mut Deployment,
        domain: LoaderId,
        application: Option<(LoaderId, Filter)>,
        changes: &[Change],
    ) {
        let parent = application.as_ref().map_or(domain, |&(loader, _)| loader);
        self.webapp.deploy(deployment, parent, LOADER_CLASS, changes, |delegate| FilteringPolicy {
            domain,
            application,
            filter: self.filter.clone(),
            prefers_web_inf: !delegate,
        });
        let has_both = !self.filter.is_empty();
        if let Some(deployed) = deployment.applications.last_mut().filter(|it| has_both && it.delegate == Some(false)) {
            let summary = "prefer-application-packages and -resources need prefer-web-inf-classes to be false";
            deployed.problems.push(fatal(summary, self.filter_place.clone()));
        }
    }
}

pub(crate) fn context_path(context_root: &str) -> String {
    format!("/{}", context_root.trim_matches('/'))
}
