//! A JVM with no servlet container.

use deployment::Jvm;
use deployment::problem::skipped;
use deployment::what_if;
use deployment::{Application, Change, Container, Deployment, InputError, Platform};
use loader::{Library, LoaderId, Location};
use settings::{ClassPath, listed_paths};
use settings::{Overrides, Settings};

use crate::custom::entries::NamedEntry;

/// A JVM with the class path and the entries of `[jvm]`.
#[derive(Debug)]
pub struct PlainJvm {
    jvm: Jvm,
    entries: Vec<NamedEntry>,
}

impl PlainJvm {
    /// Opens the class path that `settings` describes.
    pub fn open(settings: &Settings, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        let class_path = ClassPath { added: listed_paths(settings, &settings.jvm.system)?, ..ClassPath::default() };
        let mut jvm = settings.open_jvm(Platform::new("No container", ""), class_path, overrides, library)?;
        // The TOML is all there is to say what the JVM starts with.
        jvm.options_known = true;
        if let Some(webapp) = settings.webapps.first() {
            let summary = "the webapps are left out, since there is no servlet container";
            jvm.problems.push(skipped(summary, settings.place(&webapp.path)));
        }
        Ok(Self { jvm, entries: NamedEntry::read_all(settings, &settings.jvm.entries, None)? })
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
        let changes = &what_if::for_release(changes, self.jvm.release());
        let mut deployment = self.jvm.start(changes)?;
        if !self.entries.is_empty() {
            let mut program = Application::new("system", LoaderId::SYSTEM, Location::new(&deployment.root));
            self.entries.iter().for_each(|entry| entry.add_to(&mut program, LoaderId::SYSTEM, &deployment.world));
            deployment.applications.push(program);
        }
        what_if::check_targets(changes, &deployment)?;
        Ok(deployment)
    }
}
