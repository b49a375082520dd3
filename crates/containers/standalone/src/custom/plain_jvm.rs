//! A JVM with no servlet container.

use deployment::Host;
use deployment::changes;
use deployment::problem::skipped;
use deployment::{Application, Change, Container, Deployment, InputError, Platform};
use loader::{Library, LoaderId, Location};
use settings::listed_paths;
use settings::{Overrides, Settings};

use crate::custom::entries::NamedEntry;

/// A JVM with the class path and the entries of `[jvm]`.
#[derive(Debug)]
pub struct PlainJvm {
    host: Host,
    entries: Vec<NamedEntry>,
}

impl PlainJvm {
    /// Opens the class path that `settings` describes.
    pub fn open(settings: &Settings, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        let (platform, class_path) = (Platform::new("No container", ""), listed_paths(settings, &settings.jvm.system)?);
        let mut host = settings::open_host(platform, [&class_path, &[]], Vec::new(), settings, overrides, library)?;
        if let Some(webapp) = settings.webapps.first() {
            let summary = "the webapps are left out, since there is no servlet container";
            host.problems.push(skipped(summary, settings.place(&webapp.path)));
        }
        Ok(Self { host, entries: NamedEntry::read_all(settings, &settings.jvm.entries, None)? })
    }

    /// Whether `settings`, which name no container, describe only loaders, with no server or webapp beside them.
    pub fn is_implied_by(settings: &Settings) -> bool {
        let Settings { jvm, loaders, layers, webapps, tomcat, .. } = settings;
        let has_loaders = !(jvm.system.is_empty() && jvm.entries.is_empty() && loaders.is_empty() && layers.is_empty());
        let has_files = ["conf/server.xml", "webapps", "WEB-INF"].iter().any(|path| settings.resolve(path).exists());
        has_loaders && !has_files && webapps.is_empty() && tomcat.version.is_none() && tomcat.home.is_none()
    }
}

impl Container for PlainJvm {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let changes = &changes::for_release(changes, self.host.release());
        let mut deployment = self.host.start(changes)?;
        // The TOML is all there is to say what the JVM starts with.
        deployment.options_known = true;
        if !self.entries.is_empty() {
            let mut program = Application::new("system", LoaderId::SYSTEM, Location::new(&deployment.root));
            self.entries.iter().for_each(|entry| entry.add_to(&mut program, LoaderId::SYSTEM, &deployment.world));
            deployment.applications.push(program);
        }
        changes::check_targets(changes, &deployment)?;
        Ok(deployment)
    }
}
