//! The flags that try a change without making it.

use std::path::Path;

use deployment::{Change, Container, Deployment, InputError};
use diagnose::MovedClasses;
use loader::{Library, LoaderId, Source};

use super::Opened;
use super::select::{application_named, file_named, loader_named, source_named};

#[derive(clap::Args, Clone, Default, PartialEq, Debug)]
#[command(next_help_heading = "What if (nothing is written to disk)")]
pub(super) struct WhatIfFlags {
    /// Leave out a jar or class folder, named by its path or the end of it
    #[arg(long, value_name = "JAR")]
    pub(super) without: Vec<String>,
    /// Add a jar or class folder to a webapp or loader [default: the only webapp, or else the shared loader]
    #[arg(long, value_name = "JAR[=WHERE]")]
    pub(super) with: Vec<String>,
    /// Make a webapp ask its parent first, or with =false last [default: every webapp]
    #[arg(long, value_name = "WEBAPP[=false]", num_args = 0..=1, default_missing_value = "true")]
    pub(super) delegate: Vec<String>,
}

/// A change, and the same in words.
type Described = (Change, String);

impl WhatIfFlags {
    pub(super) fn resolve(&self, container: &dyn Container, library: &Library) -> Result<Vec<Described>, InputError> {
        if self.without.is_empty() && self.with.is_empty() && self.delegate.is_empty() {
            return Ok(Vec::new());
        }
        let deployment = container.deploy_loaders(&[])?;
        let mut changes = Vec::new();
        for jar in &self.without {
            let location = file_named(&deployment, jar)?;
            changes.push((
                Change::Remove(location.clone()),
                format!("without {}", location.relative_to(&deployment.root)),
            ));
        }
        for argument in &self.with {
            changes.push(addition(&deployment, argument, library)?);
        }
        for argument in &self.delegate {
            changes.extend(delegation(&deployment, argument)?);
        }
        Ok(changes)
    }
}

impl Opened {
    /// The classes that the changes after the first `kept` make come from somewhere else.
    pub(super) fn moved_since(&self, kept: usize) -> Result<Vec<MovedClasses>, InputError> {
        if kept == self.changes.len() {
            return Ok(Vec::new());
        }
        let before = self.container.deploy_loaders(&self.changes[..kept])?;
        Ok(diagnose::moved_classes(&before, &self.deploy_loaders(&[])?))
    }

    /// What the changes copy, where it really is.
    pub(crate) fn added_sources(&self) -> impl Iterator<Item = &Source> {
        self.changes.iter().filter_map(|change| match change {
            Change::Add { source, .. } => Some(source),
            _ => None,
        })
    }
}

fn addition(deployment: &Deployment, argument: &str, library: &Library) -> Result<Described, InputError> {
    let split = argument.rsplit_once('=').filter(|_| !Path::new(argument).exists());
    let (jar, loader) = match (split, &deployment.applications[..]) {
        (Some((jar, place)), _) => (jar, loader_named(deployment, place)?),
        (None, [only]) => (argument, only.loader),
        (None, _) => (argument, deployment.shared_loader.unwrap_or(LoaderId::SYSTEM)),
    };
    let source = source_to_add(deployment, jar, library)?.for_release(deployment.world.jdk().release());
    let loader = deployment.world.loader(loader).name.clone();
    let words = format!("with {} in {loader}", source.location().relative_to(&deployment.root));
    Ok((Change::Add { source, loader }, words))
}

/// A file on disk, or one of the deployment's own, which may be inside a WAR.
fn source_to_add(deployment: &Deployment, jar: &str, library: &Library) -> Result<Source, InputError> {
    match dunce::canonicalize(jar) {
        Ok(path) if path.is_dir() => Ok(library.folder(&path, true)?),
        Ok(path) => Ok(library.archive(&path)?),
        Err(_) => source_named(deployment, jar).cloned().map_err(|mut error| {
            error.message = format!("`{jar}` is not on disk, and {}", error.message);
            error
        }),
    }
}

fn delegation(deployment: &Deployment, argument: &str) -> Result<Vec<Described>, InputError> {
    let flag = |text: &str| text.to_lowercase().parse::<bool>().ok();
    let (applications, delegate) = match (flag(argument), argument.rsplit_once('=')) {
        (Some(delegate), _) => (deployment.applications.iter().collect(), delegate),
        (None, None) => (vec![application_named(deployment, argument)?], true),
        (None, Some((webapp, value))) => {
            let not_a_flag = || InputError::new(format!("--delegate takes true or false after `=`, not `{value}`"));
            (vec![application_named(deployment, webapp)?], flag(value).ok_or_else(not_a_flag)?)
        }
    };
    let change = |application: &deployment::Application| match application.delegate {
        Some(_) => Ok((
            Change::Delegate { application: application.path.clone(), delegate },
            format!("delegate = {delegate} for {}", application.path),
        )),
        None => Err(InputError::new(format!("{} has no delegate setting", application.path))),
    };
    applications.into_iter().map(change).collect()
}
