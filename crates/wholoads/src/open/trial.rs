//! What-ifs that come from the page of `serve`. They can name only the jars of the deployment and its repositories.

use std::path::Path;

use artifacts::Catalogue;
use deployment::{Change, Container, Deployment, InputError};
use diagnose::{Edit, MovedClasses};
use loader::{Library, Location, Source};
use serde::{Deserialize, Serialize};
use settings::TomcatVersion;

use super::select::{application_named, deployed_files, loader_named, sources_outside_jdk};
use super::{DeploymentFlags, Opened};

/// The JVM's options that name no file.
const MODULE_OPTIONS: [&str; 4] = ["--add-opens=", "--add-exports=", "--add-reads=", "--add-modules="];

#[derive(Deserialize, Clone, Default, PartialEq, Debug)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Trial {
    java: Option<u16>,
    tomcat: Option<TomcatVersion>,
    /// Each is made whole or not at all, and names jars by where they are after the steps before it. One that the
    /// files have overtaken is left out.
    steps: Vec<Vec<Edit>>,
    /// A last step, such as a fix of the report. It is an error if it cannot be made.
    edits: Vec<Edit>,
}

/// A deployment with a trial on top.
pub(crate) struct Tried {
    pub(crate) opened: Opened,
    /// One for each of the trial's `steps`.
    pub(crate) steps: Vec<StepState>,
    /// How many of the changes come from the command line.
    own_changes: usize,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub(crate) enum StepState {
    Tried,
    /// The deployment is so without it, as when it has been made on disk.
    Made,
    /// It names what the deployment no longer has.
    Impossible {
        reason: String,
    },
}

impl Trial {
    /// Opens `path` as `flags` say, with this trial on top.
    pub(crate) fn open(&self, flags: &DeploymentFlags, path: &Path, library: &Library) -> Result<Tried, InputError> {
        let mut opened = flags.on(self.java, self.tomcat).open_in(path, library)?;
        let own_changes = opened.changes.len();
        let mut steps = Vec::new();
        for step in &self.steps {
            steps.push(match changes_for(step, &opened.deploy_loaders(&[])?, &opened.catalogue) {
                Ok(changes) if changes.is_empty() => StepState::Made,
                Ok(changes) => {
                    opened.changes.extend(changes);
                    StepState::Tried
                }
                Err(error) => StepState::Impossible { reason: error.message },
            });
        }
        if !self.edits.is_empty() {
            let changes = changes_for(&self.edits, &opened.deploy_loaders(&[])?, &opened.catalogue)?;
            opened.changes.extend(changes);
        }
        Ok(Tried { opened, steps, own_changes })
    }
}

impl Tried {
    /// The classes that the trial's edits move, on its own Java and Tomcat.
    pub(crate) fn moved_classes(&self) -> Result<Vec<MovedClasses>, InputError> {
        self.opened.moved_since(self.own_changes)
    }
}

/// The changes that are left to make of one step, in the order in which they must be applied.
fn changes_for(step: &[Edit], deployment: &Deployment, catalogue: &Catalogue) -> Result<Vec<Change>, InputError> {
    let (mut removals, mut others, mut copies_made) = (Vec::new(), Vec::new(), Vec::new());
    for edit in step {
        match edit {
            Edit::Remove { jar } => {
                removals.extend(deployed_files(deployment).into_iter().find(|file| is_at(file, jar, deployment)));
            }
            Edit::Copy { jar, loader } | Edit::Add { jar, loader, .. } => {
                let original = match edit {
                    Edit::Add { .. } => catalogue.jar_at(&deployment.root.join(jar)),
                    _ => sources_outside_jdk(deployment).find(|it| is_at(it.location(), jar, deployment)).cloned(),
                };
                match copy(jar, original, loader, deployment)? {
                    Copying::Made(copy) => copies_made.push(copy.location()),
                    Copying::Open(change) => others.push(change),
                }
            }
            Edit::AbsoluteOrdering { webapp } => {
                let application = application_named(deployment, webapp)?.path.clone();
                others.push(Change::AbsoluteOrdering { application });
            }
            Edit::SkipScan { name } => others.push(Change::SkipScan(name.clone())),
            Edit::Delegate { webapp, delegate } => {
                let application = application_named(deployment, webapp)?;
                if application.delegate != Some(*delegate) {
                    others.push(Change::Delegate { application: application.path.clone(), delegate: *delegate });
                }
            }
            Edit::JvmOption { option } if MODULE_OPTIONS.iter().any(|start| option.starts_with(start)) => {
                others.push(Change::JvmOption(option.clone()));
            }
            _ => {
                return Err(InputError::new("this change cannot be tried from the page")
                    .with_help("give it to `wholoads serve` as a flag, such as -J for an option of the JVM"));
            }
        }
    }
    // A jar that was to give way to another of its name may be that other one by now.
    removals.retain(|file| !copies_made.contains(file));
    // A removal takes a jar out of every loader, so it must not come after the copy of a move.
    Ok(removals.into_iter().cloned().map(Change::Remove).chain(others).collect())
}

fn is_at(file: &Location, path: &str, deployment: &Deployment) -> bool {
    file.relative_to(&deployment.root) == path
}

enum Copying<'a> {
    /// The loader has this copy already.
    Made(&'a Source),
    Open(Change),
}

fn copy<'a>(
    jar: &str,
    original: Option<Source>,
    loader: &str,
    deployment: &'a Deployment,
) -> Result<Copying<'a>, InputError> {
    let loader = deployment.world.loader(loader_named(deployment, loader)?);
    let is_copy = |present: &&Source| {
        jar.rsplit('/').next() == Some(present.location().file_name())
            && original
                .as_ref()
                .is_none_or(|original| original != *present && original.content_id() == present.content_id())
    };
    match (loader.sources().iter().find(is_copy), &original) {
        (Some(copy), _) => Ok(Copying::Made(copy)),
        (None, Some(source)) => Ok(Copying::Open(Change::Add { source: source.clone(), loader: loader.name.clone() })),
        (None, None) => Err(InputError::new(format!("the deployment has no jar or class folder `{jar}`"))),
    }
}
