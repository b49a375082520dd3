//! A Tomcat as its files describe it.

use std::ops::Range;
use std::path::Path;

use deployment::InputError;
use deployment::Launcher;
use loader::Library;
use rayon::prelude::*;
use servlet::host::layout::{self, Meant};
use settings::{Overrides, Settings};

use crate::plan::{is_single_webapp, plan};
use crate::server::Server;
use crate::snapshot;
use crate::webapp::{Planned, Webapp};

/// A Tomcat whose configuration has been read and whose archives are open. Deploy it as a
/// [`Container`](deployment::Container).
#[derive(Debug)]
pub struct Tomcat {
    pub(crate) settings: Settings,
    pub(crate) server: Server,
    pub(crate) webapps: Vec<Webapp>,
    /// Whether there is a real server behind the webapps, and not only the defaults.
    pub(crate) has_server: bool,
    pub(crate) launcher: Launcher,
    /// Which of the server's problems were met in finding its webapps.
    pub(crate) problems_of_discovery: Range<usize>,
}

impl Tomcat {
    /// Reads a wholoads.toml, a folder with `conf/wholoads.toml`, a CATALINA_BASE, or one WAR or exploded webapp.
    pub fn open(path: &Path, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        Self::with_settings(path, Settings::for_path(path)?, overrides, library)
    }

    /// As [`open`](Self::open), for a caller that has the [`Settings::for_path`] already.
    pub fn with_settings(
        path: &Path,
        settings: Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        let single = is_single_webapp(path, &settings)?.then(|| servlet::host::absolute(path, &settings));
        let base = single.is_none().then(|| settings.root());
        let mut server = match &overrides.against {
            Some(file) => snapshot::restore(file, &settings, overrides, library)?,
            None => Server::read(base, &settings, overrides, library)?,
        };
        if let Some(war) = single.as_ref().filter(|path| path.is_file()) {
            // With nothing else to report on, a broken WAR is bad input.
            library.archive(war)?;
        }

        let mut problems = Vec::new();
        let planned = plan(single.as_deref(), &server, &settings, &mut problems)?;
        let read = |planned| read_webapp(planned, &server, &settings, library);
        let read: Vec<_> = planned.into_par_iter().map(read).collect();
        let webapps: Vec<Webapp> = read.into_iter().collect::<Result<_, _>>()?;
        if !has_shared_code(&server) && webapps.iter().all(|webapp| webapp.repositories.sources.is_empty()) {
            problems.extend(layout::only_static_pages(webapps.iter().map(|it| (it.main.root.as_ref(), &*it.problems))));
        }
        let problems_of_discovery = server.problems.len()..server.problems.len() + problems.len();
        server.problems.append(&mut problems);
        tracing::debug!(base = %server.base.display(), webapps = webapps.len(), "read Tomcat {}", server.platform.version);
        let has_server = overrides.against.is_some() || base.is_some_and(|base| base.join("conf/server.xml").exists());
        let (jdk, options, class_path) = (server.jdk.clone(), server.options.clone(), server.loaders.system.clone());
        let launcher = Launcher::new(jdk, options, server.base.clone(), class_path, library);
        Ok(Self { settings, server, webapps, has_server, launcher, problems_of_discovery })
    }

    /// The lines of Tomcat that have a built-in index.
    pub fn built_in_versions() -> Vec<crate::TomcatVersion> {
        crate::built_in::versions()
    }

    /// The wholoads.toml that was read, or the defaults.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

/// Whether the user has put classes into a loader above the webapps.
fn has_shared_code(server: &Server) -> bool {
    let loaders = &server.loaders;
    let all = [&loaders.common, &loaders.server, &loaders.shared].into_iter().flatten().chain([&loaders.system]);
    let mut sources = all.flat_map(|loader| &loader.sources);
    sources.any(|source| !server.provided.contains(source) && !source.class_names().is_empty())
}

fn read_webapp(
    planned: Planned<'_>,
    server: &Server,
    settings: &Settings,
    library: &Library,
) -> Result<Webapp, InputError> {
    let is_named = planned.described.is_some_and(|described| described.source.is_some());
    let meant = if is_named || planned.candidate.doc_base.is_file() { Meant::AsWebapp } else { Meant::Unknown };
    let mut webapp = Webapp::read(planned, server, settings, library)?;
    // `<Resources>` may mount the code from elsewhere.
    let meant = if webapp.added_sets.is_empty() { meant } else { Meant::Unknown };
    webapp.problems.extend(webapp.main.root.iter().flat_map(|root| layout::problems(root, meant)));
    Ok(webapp)
}
