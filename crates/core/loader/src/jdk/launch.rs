//! Starting a JVM: its first three loaders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Parts;
use crate::module::BootLayer;
use crate::{
    Cause, Exception, Failure, Jdk, JvmOptions, Library, Loader, LoaderId, Lookup, Modules, ParentFirst, Policy,
    Source, Steps, World,
};

impl World {
    /// The bootstrap, platform and system loaders of a JVM that has just started, with `class_path` in the system loader.
    /// Fails where the JVM would refuse to start.
    ///
    /// From Java 9 on, a loader's sources are its modules and then its class path.
    pub fn launch(
        jdk: &Jdk,
        options: &JvmOptions,
        class_path: Vec<Source>,
        library: &Library,
    ) -> Result<Self, Failure> {
        let mut paths = ClassPaths { boot: ClassPaths::open_boot(&options.boot_appended, library), system: class_path };
        options.agents().iter().for_each(|agent| paths.add_agent(agent, jdk.release(), library));
        let (loaders, modules) = match &jdk.0.parts {
            Parts::Jars(jars) => (jars.loaders(options, paths, library), Modules::default()),
            Parts::Modules(system) => {
                refuse_java_8_options(options)?;
                let layer = BootLayer::resolve(system, options, jdk.release(), library)?;
                let class_paths = [paths.boot, Vec::new(), paths.system];
                let (mut loaders, modules) = layer.define(standard_loaders(class_paths, options));
                for (loader, name, class) in [(1, "platform", "PlatformClassLoader"), (2, "app", "AppClassLoader")] {
                    loaders[loader].java_name = Some(name.to_owned());
                    loaders[loader].java_class = format!("jdk.internal.loader.ClassLoaders${class}");
                }
                (loaders, modules)
            }
        };
        let loaders = loaders.into_iter().map(Arc::new).collect();
        Ok(Self { jdk: jdk.clone(), options: Arc::new(options.clone()), modules: Arc::new(modules), loaders })
    }
}

/// What is appended to the boot class path, and the class path.
pub(super) struct ClassPaths {
    pub(super) boot: Vec<Source>,
    pub(super) system: Vec<Source>,
}

impl ClassPaths {
    /// HotSpot reads these itself: it skips what it cannot open, and ignores manifests.
    pub(super) fn open_boot(entries: &[PathBuf], library: &Library) -> Vec<Source> {
        let open = |path: &PathBuf| if path.is_dir() { library.folder(path, true) } else { library.archive(path) };
        entries.iter().flat_map(open).collect()
    }

    /// An agent is often installed only on the server, so one that is missing here does not stop the analysis.
    fn add_agent(&mut self, agent: &Path, release: u16, library: &Library) {
        let (mut sources, _) = library.class_path(&[agent.to_owned()], release);
        let Some(jar) = sources.first() else {
            return tracing::warn!("{}: the Java agent cannot be read, and is left out", agent.display());
        };
        let boot = jar.manifest().and_then(|manifest| manifest.get("Boot-Class-Path")).unwrap_or_default();
        let real = agent.canonicalize().unwrap_or_default();
        let entries: Vec<_> = boot.split_ascii_whitespace().map(|entry| real.with_file_name("").join(entry)).collect();
        self.boot.extend(Self::open_boot(&entries, library));
        sources.retain(|source| !self.system.contains(source));
        self.system.extend(sources);
    }
}

/// The bootstrap, platform and system loaders, each over its sources and parent-first.
pub(super) fn standard_loaders([boot, platform, system]: [Vec<Source>; 3], options: &JvmOptions) -> Vec<Loader> {
    let new = |name, parent, sources| {
        let mut loader = Loader::new(name, parent, ParentFirst(parent), sources);
        loader.verifies = options.verifies();
        loader
    };
    let mut bootstrap = new("bootstrap", LoaderId::BOOTSTRAP, boot);
    bootstrap.java_class = "<bootloader>".to_owned();
    (bootstrap.parent, bootstrap.verifies, bootstrap.enforces_sealing) = (None, false, false);
    vec![bootstrap, new("platform", LoaderId::BOOTSTRAP, platform), new("system", LoaderId::PLATFORM, system)]
}

fn refuse_java_8_options(options: &JvmOptions) -> Result<(), Failure> {
    let property = |name| options.property(name).filter(|value| !value.is_empty());
    let message = if !options.boot_prepended.is_empty() {
        "-Xbootclasspath/p is no longer a supported option.".to_owned()
    } else if options.boot_replacement.is_some() {
        "-Xbootclasspath is no longer a supported option.".to_owned()
    } else if let Some(folders) = property("java.endorsed.dirs") {
        format!(
            "-Djava.endorsed.dirs={folders} is not supported. Endorsed standards and standalone APIs\n\
             in modular form will be supported via the concept of upgradeable modules."
        )
    } else if let Some(folders) = property("java.ext.dirs") {
        format!("-Djava.ext.dirs={folders} is not supported.  Use -classpath instead.")
    } else {
        return Ok(());
    };
    // HotSpot prints this before there is a JVM in which to throw.
    Err(Failure::new(Exception::named("java.lang.Error"), message, Cause::Other))
}

/// The bootstrap loader of Java 8.
#[derive(Debug)]
pub(super) struct OwnOnly;

impl Policy for OwnOnly {
    fn describe(&self) -> String {
        "boot class path".to_owned()
    }

    fn class_steps(&self, _class: &str, steps: &mut Steps) {
        steps.then(Lookup::Own, "boot class path");
    }
}
