//! `wholoads diff`

use std::path::{Path, PathBuf};

use deployment::InputError;
use expect::{Diff, Lock};
use loader::Library;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Run, Status, TextOrJson};
use crate::findings::ErrorChanges;
use crate::open::{DeploymentFlags, JudgingFlags, Opened};
use crate::output::Output;
use crate::report::{Basis, FORMAT_VERSION, ProblemReport};
use crate::runtime::until_exit;
use crate::testing::print_diff;

/// Say which errors are new and which classes moved between a lock file and a deployment, or two of either, and why
///
/// The flags apply to NEW. So `wholoads diff . . --java 21` shows what another Java would move.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A lock file, or a deployment as it is on disk
    old: PathBuf,
    /// A deployment, or another lock file
    #[arg(default_value = ".")]
    new: PathBuf,
    /// List every class that moved
    #[arg(short, long)]
    all: bool,
    /// Refuse a lock file, so that the errors that come and go are sure to be listed
    #[arg(long)]
    errors: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    flags: JudgingFlags,
}

/// The output of `wholoads diff --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffReport")]
pub(super) struct Report {
    /// The version of this format. Fields may be added within a version.
    format_version: u32,
    /// Whether nothing differs.
    same: bool,
    old: Side,
    new: Side,
    #[serde(flatten)]
    diff: Diff,
    /// Absent if a side is a lock file.
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<ErrorChanges>,
}

/// One of the two things that are compared.
#[derive(Serialize, JsonSchema)]
struct Side {
    /// As it was given.
    path: String,
    /// Absent for a lock file.
    #[serde(skip_serializing_if = "Option::is_none")]
    deployment: Option<Basis>,
    problems: Vec<ProblemReport>,
    #[serde(skip)]
    opened: Option<&'static Opened>,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        out.progress().stage("finding who loads each class", 0);
        let library = &*until_exit(Library::new());
        let (old_lock, old) = read(&self.old, &DeploymentFlags::default(), library)?;
        let (new_lock, new) = read(&self.new, &self.flags.all(), library)?;
        if new.deployment.is_none() && self.flags != JudgingFlags::default() {
            let error = super::file_error(&self.new, "the flags apply to this side, which is a lock file");
            return Err(error.with_help("name the lock file first, and the deployment second"));
        }
        let diff = old_lock.diff(new_lock);
        let errors = self.changed_errors(&old, &new)?;
        let same = diff.is_empty() && errors.as_ref().is_none_or(ErrorChanges::is_empty);
        if self.prints_json() {
            out.json(&Report { format_version: FORMAT_VERSION, same, old, new, diff, errors });
        } else {
            new.deployment.iter().for_each(|basis| basis.print(out));
            old.problems.iter().chain(&new.problems).for_each(|problem| problem.print(out));
            errors.iter().filter(|errors| self.errors || !errors.is_empty()).for_each(|errors| errors.print(out));
            print_diff(&diff, self.all, out);
            if !same && old.deployment.is_none() && new.deployment.is_some() {
                out.wrapped("", format!("If this is meant, `wholoads lock` with --out {} records it.", old.path));
            }
        }
        Ok(Status::failed_if(!same))
    }

    fn prints_json(&self) -> bool {
        self.format == TextOrJson::Json
    }
}

impl Args {
    fn changed_errors(&self, old: &Side, new: &Side) -> Result<Option<ErrorChanges>, InputError> {
        match old.opened.zip(new.opened) {
            Some((old, new)) => ErrorChanges::between(old, new).map(Some),
            None if self.errors || self.flags.has_evidence() => {
                Err(InputError::new("--errors and --seen need two deployments, since a lock file has no code"))
            }
            None => Ok(None),
        }
    }
}

fn read(path: &Path, flags: &DeploymentFlags, library: &Library) -> Result<(&'static Lock, Side), InputError> {
    let mut side = Side { path: path.display().to_string(), deployment: None, problems: Vec::new(), opened: None };
    if Lock::is_in(path) || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lock")) {
        return Ok((until_exit(Lock::load(path)?), side));
    }
    let opened = &*until_exit(flags.open_in(path, library)?);
    let deployment = &*until_exit(opened.loaders_to_judge()?);
    side.opened = Some(opened);
    (side.deployment, side.problems) = (Some(opened.basis(deployment)), ProblemReport::all(deployment, |_| true));
    Ok((until_exit(Lock::of(deployment)), side))
}
