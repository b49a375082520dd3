//! The class paths that the file lists, and the JVM that it describes.

use std::path::PathBuf;

use deployment::files::{canonical, jars_in, unlistable};
use deployment::{Delegate, InputError, JavaCommand, Jvm, Platform, Repositories};
use loader::{JvmOptions, Library, Source};

use crate::{Flag, Located, Overrides, Settings};

/// The paths that a list in the TOML stands for, a group for each item: a folder of classes, a jar, or `folder/*.jar`.
pub fn listed_paths(settings: &Settings, items: &[Located<String>]) -> Result<Vec<Vec<PathBuf>>, InputError> {
    let resolve = |item: &Located<String>| {
        let folder = item.strip_suffix("*.jar").filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\']));
        let path = settings.resolve(folder.unwrap_or(item));
        if let Some(problem) = unlistable(&path) {
            return Err(settings.error(item, problem.summary));
        }
        let reason = match folder {
            Some(_) if path.is_dir() => return Ok(jars_in(&path)),
            None if path.exists() => return Ok(vec![canonical(&path)]),
            None if item.contains('*') => "the only wildcard is a final `/*.jar`",
            _ => "it does not exist",
        };
        let error = settings.error(item, format!("cannot search `{}`: {reason}", **item));
        Err(error.with_help(format!("paths start at {}", settings.root().display())))
    };
    items.iter().map(resolve).collect()
}

/// The class path of a container whose own jars are in the system loader.
#[derive(Default)]
pub struct ClassPath {
    /// What the user adds, which comes first. The paths of one group are in the order of the disk.
    pub added: Vec<Vec<PathBuf>>,
    /// The jars of the container's installation.
    pub own_jars: Vec<PathBuf>,
    /// What stands in for those, without an installation.
    pub stand_ins: Vec<Source>,
}

impl Settings {
    /// The JVM of a container whose start script is not read, so that the real one may have more options.
    pub fn open_jvm(
        &self,
        mut platform: Platform,
        paths: ClassPath,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Jvm, InputError> {
        refuse_tomcat_flags(overrides, &platform)?;
        let jdk = if platform.home.is_some() {
            let clue = overrides.image.as_ref().and_then(|image| image.java.as_ref());
            self.choose_installed_jdk(overrides, clue, None, &mut platform, library)?
        } else {
            self.choose_jdk(overrides, library)?
        };
        let mut options = JvmOptions::default();
        self.apply_jvm_options(overrides, &mut options)?;
        let library = &library.for_options(&options);

        let mut problems = Vec::new();
        let mut class_path = Repositories::open(&paths.added, jdk.release(), library, &mut problems);
        let own_jars: Vec<_> = paths.own_jars.into_iter().map(|jar| vec![jar]).collect();
        let mut provided = Repositories::open(&own_jars, jdk.release(), library, &mut problems).sources;
        provided.extend(paths.stand_ins);
        let added: Vec<_> = class_path.sources.iter().map(|source| canonical(&source.location().path)).collect();
        provided.retain(|jar| !added.contains(&canonical(&jar.location().path)));
        class_path.sources.extend_from_slice(&provided);

        let root = self.root().to_owned();
        let command = JavaCommand::new(jdk, options, root.clone(), class_path, library);
        Ok(Jvm { command, platform, root, provided, options_known: false, problems })
    }

    /// What a `delegate` key of the file says.
    pub fn delegate(&self, flag: &Located<Flag>) -> Delegate {
        Delegate { parent_first: flag.0, set_at: self.place(flag) }
    }
}

fn refuse_tomcat_flags(overrides: &Overrides, platform: &Platform) -> Result<(), InputError> {
    if overrides.against.is_some() {
        return Err(InputError::new("--against takes the snapshot of a Tomcat, and another container is chosen"));
    }
    if overrides.tomcat.is_some() {
        let message = format!("--tomcat does not apply, since the container is: {}", platform.name);
        let help = "leave it out, or name a WAR with --container tomcat; Tomcat does not deploy EARs";
        return Err(InputError::new(message).with_help(help));
    }
    Ok(())
}
