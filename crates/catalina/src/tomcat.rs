//! A Tomcat as its files describe it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use deployment::InputError;
use loader::{Failure, Library, World};
use rayon::prelude::*;
use settings::{Overrides, Settings};

use crate::files::canonical;
use crate::plan::{is_single_webapp, plan};
use crate::server::Server;
use crate::snapshot;
use crate::webapp::Webapp;

/// A Tomcat whose configuration has been read and whose archives are open. Deploy it as a
/// [`Container`](deployment::Container).
#[derive(Debug)]
pub struct Tomcat {
    pub(crate) settings: Settings,
    pub(crate) server: Server,
    pub(crate) webapps: Vec<Webapp>,
    pub(crate) library: Library,
    /// Whether there is a real server behind the webapps, and not only the defaults.
    pub(crate) has_server: bool,
    /// The JVM as it starts with no changes.
    pub(crate) launched: OnceLock<Result<World, Failure>>,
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
        let single = is_single_webapp(path, &settings)?.then(|| absolute(path, &settings));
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
        server.problems.append(&mut problems);
        let read: Vec<_> = planned.into_par_iter().map(|it| Webapp::read(it, &server, &settings, library)).collect();
        let webapps: Vec<Webapp> = read.into_iter().collect::<Result<_, _>>()?;
        tracing::debug!(base = %server.base.display(), webapps = webapps.len(), "read Tomcat {}", server.platform.version);
        let has_server = overrides.against.is_some() || base.is_some_and(|base| base.join("conf/server.xml").exists());
        Ok(Self { settings, server, webapps, has_server, library: library.clone(), launched: OnceLock::new() })
    }

    /// The wholoads.toml that was read, or the defaults.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

/// A WAR that is a link keeps its own name, which gives the context path.
fn absolute(path: &Path, settings: &Settings) -> PathBuf {
    match path.file_name().filter(|_| path.is_file()) {
        Some(name) => settings.root().join(name),
        None => canonical(path),
    }
}
