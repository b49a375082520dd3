//! What-ifs that come from the page of `serve`. They can name only what the deployment already has.

use std::path::Path;

use deployment::{Change, Container, Deployment, InputError};
use diagnose::Edit;
use loader::Library;
use serde::Deserialize;
use settings::TomcatVersion;

use super::select::{application_named, loader_named};
use super::{DeploymentFlags, Opened};

/// The JVM's options that name no file.
const MODULE_OPTIONS: [&str; 4] = ["--add-opens=", "--add-exports=", "--add-reads=", "--add-modules="];

#[derive(Deserialize, Clone, Default, PartialEq, Debug)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Trial {
    java: Option<u16>,
    tomcat: Option<TomcatVersion>,
    /// Each names a jar by where it is without the others, so that a removal and a copy make a move.
    edits: Vec<Edit>,
}

impl Trial {
    /// Opens `path` as `flags` say, with this trial on top.
    pub(crate) fn open(&self, flags: &DeploymentFlags, path: &Path, library: &Library) -> Result<Opened, InputError> {
        let mut flags = flags.clone();
        if self.java.is_some() {
            (flags.platform.java, flags.platform.jdk) = (self.java, None);
        }
        if self.tomcat.is_some() {
            (flags.platform.tomcat, flags.platform.home) = (self.tomcat, None);
        }
        let mut opened = flags.open_in(path, library)?;
        if !self.edits.is_empty() {
            let deployment = opened.deploy_loaders(&[])?;
            for edit in &self.edits {
                opened.changes.push(change_for(edit, &deployment)?);
            }
        }
        Ok(opened)
    }
}

fn change_for(edit: &Edit, deployment: &Deployment) -> Result<Change, InputError> {
    let source_at = |jar: &str| {
        let mut sources = deployment.world.loaders().flat_map(|(_, loader)| loader.sources());
        let found = sources.find(|source| !source.is_jdk() && source.location().relative_to(&deployment.root) == jar);
        found.ok_or_else(|| InputError::new(format!("the deployment has no jar or class folder `{jar}`")))
    };
    match edit {
        Edit::Remove { jar } => Ok(Change::Remove(source_at(jar)?.location().clone())),
        Edit::Copy { jar, loader } => {
            let loader = deployment.world.loader(loader_named(deployment, loader)?).name.clone();
            Ok(Change::Add { source: source_at(jar)?.clone(), loader })
        }
        Edit::Delegate { webapp, delegate } => {
            let application = application_named(deployment, webapp)?.path.clone();
            Ok(Change::Delegate { application, delegate: *delegate })
        }
        Edit::JvmOption { option } if MODULE_OPTIONS.iter().any(|start| option.starts_with(start)) => {
            Ok(Change::JvmOption(option.clone()))
        }
        _ => Err(InputError::new("this change cannot be tried from the page")
            .with_help("give it to `wholoads serve` as a flag, such as -J for an option of the JVM")),
    }
}
