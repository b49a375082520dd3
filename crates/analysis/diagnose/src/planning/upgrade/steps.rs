//! Tries the work on the new platform, and puts it in order.

use std::collections::BTreeSet;

use deployment::{Change, Container, Deployment, InputError};
use loader::{Cause, LoaderId, Location, Name};
use rustc_hash::FxHashMap;

use super::uses::{Lost, Uses};
use super::{ChangeKind, Step, UpgradeOutcome, WorkList, errors};
use crate::incidents::root;
use crate::simulation::{Scope, simulate};
use crate::survey::Survey;
use crate::words::listed;
use crate::{Edit, Finding, Fix, Options, Progress, Report, check};

/// A cure may lay bare the next error, this many times.
const MOST_ROUNDS: usize = 8;

/// The changes that were made on the new platform, and what is left after them.
#[derive(Default)]
pub(super) struct Trial {
    changes: Vec<Change>,
    /// Each with the webapp whose error it cures.
    fixes: Vec<(Option<String>, Fix)>,
    /// The accesses to closed packages that only following the code finds, as those by reflection are.
    refusals: Vec<(Location, Name, Lost)>,
    left: Vec<Finding>,
}

impl Trial {
    /// Makes `changes` on `container`, and then cures the errors that the deployment does not have `today`.
    pub(super) fn cure(
        &mut self,
        container: &dyn Container,
        changes: Vec<Change>,
        today: &Report,
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), InputError> {
        let identity = |it: &Finding| (it.webapp.clone(), it.rule.clone(), it.subject.replace("jakarta.", "javax."));
        let old: BTreeSet<_> = errors(today).map(identity).collect();
        let earlier = std::mem::take(&mut self.left);
        self.changes.extend(changes);
        for round in 1..=MOST_ROUNDS {
            self.open_internals(container)?;
            let report = check(container, &self.changes, &Options { try_fixes: true, ..options.clone() }, progress)?;
            self.left = errors(&report).filter(|error| !old.contains(&identity(error))).cloned().collect();
            if round == MOST_ROUNDS || !self.take_fixes() {
                break;
            }
        }
        // An error that an earlier stage has left is told in the names that the code has today.
        for error in &mut self.left {
            if let Some(original) = earlier.iter().find(|original| identity(original) == identity(error)) {
                error.clone_from(original);
            }
        }
        Ok(())
    }

    /// Adds the options for the closed packages that code is sure to get to, until it gets to no more.
    fn open_internals(&mut self, to: &dyn Container) -> Result<(), InputError> {
        loop {
            let deployment = to.deploy(&self.changes)?;
            let survey = Survey::new(&deployment);
            let simulation = simulate(&deployment, Scope { unreached_own_code: true, ..Scope::default() }, &|_, _| ());
            let known = self.changes.len();
            for incident in &simulation.incidents {
                let cause = &root(incident).cause;
                let (Cause::Encapsulated { user, .. }, Some(lost)) = (cause, Lost::internal(cause, &survey)) else {
                    continue;
                };
                if let (Lost::Internal { option, .. }, None) = (&lost, &incident.depends_on) {
                    let change = Change::JvmOption(option.clone());
                    self.changes.extend(Some(change).filter(|change| !self.changes.contains(change)));
                }
                self.refusals.extend(user.source.as_ref().map(|source| (source.location().clone(), user.name, lost)));
            }
            if self.changes.len() == known {
                return Ok(());
            }
        }
    }

    /// Takes one harmless fix for each webapp, since a second was tried without the first. Says whether there was any.
    fn take_fixes(&mut self) -> bool {
        let known = self.fixes.len();
        for error in &self.left {
            let is_new = |fix: &&Fix| fix.changes.iter().all(|change| !self.changes.contains(change));
            // A jar of another webapp cures by chance, and is nothing that a build can ask for.
            let is_of_build =
                |fix: &&Fix| fix.edits.iter().all(|it| !matches!(it, Edit::Copy { .. } | Edit::Delegate { .. }));
            let fix = error.fixes.iter().filter(is_new).filter(is_of_build).find(|fix| fix.causes.is_empty());
            if let Some(fix) = fix.filter(|_| self.fixes[known..].iter().all(|(webapp, _)| *webapp != error.webapp)) {
                self.changes.extend(fix.changes.iter().cloned());
                self.fixes.push((error.webapp.clone(), fix.clone()));
            }
        }
        self.fixes.len() > known
    }

    /// By the loaders of `before`.
    pub(super) fn closed_internals(&self, before: &Survey) -> FxHashMap<LoaderId, Uses> {
        let uses_in = |(id, loader): (_, &loader::Loader)| {
            let placed = self.refusals.iter().filter_map(|(location, user, lost)| {
                let position = loader.sources().iter().position(|source| source.location() == location)?;
                Some((position, lost.clone(), *user))
            });
            (id, placed.collect())
        };
        before.world.loaders().map(uses_in).collect()
    }

    /// For a webapp or the server: the outcome, and the titles of the errors that are left.
    pub(super) fn outcome_of(&self, webapp: Option<&str>) -> (UpgradeOutcome, Vec<String>) {
        let left: Vec<_> = self.left.iter().filter(|error| error.webapp.as_deref() == webapp).collect();
        let outcome = |error: &&Finding| {
            if error.not_tried.is_empty() { UpgradeOutcome::Fails } else { UpgradeOutcome::NotTried }
        };
        (
            left.iter().map(outcome).max().unwrap_or(UpgradeOutcome::Passes),
            left.iter().map(|it| it.title.clone()).collect(),
        )
    }

    /// First what can be done on today's server, then Java, then the container, so that each can be released alone.
    pub(super) fn order_of_work(&self, old: &Deployment, new: &Deployment, lists: &[WorkList]) -> Vec<Step> {
        let mut steps = Steps::default();
        for (webapp, fix) in &self.fixes {
            steps.add(&fix.title, webapp.as_deref(), true).edits.extend(fix.edits.iter().cloned());
        }
        for error in &self.left {
            let title =
                error.not_tried.first().map_or_else(|| format!("mend by hand: {}", error.title), |it| it.title.clone());
            steps.add(&title, error.webapp.as_deref(), false);
        }

        let in_fixes = |change: &&Change| self.fixes.iter().any(|(_, fix)| fix.changes.contains(change));
        let options = self.changes.iter().filter(|change| !in_fixes(change)).filter_map(|change| match change {
            Change::JvmOption(option) => Some(option.clone()),
            _ => None,
        });
        let options: Vec<_> = options.collect();
        let java = new.world.jdk().release();
        if java != old.world.jdk().release() || !options.is_empty() {
            let with = if options.is_empty() { String::new() } else { format!(", started with {}", options.join(" ")) };
            let step = steps.add(&format!("switch to Java {java}{with}"), None, true);
            step.edits.extend(options.into_iter().map(|option| Edit::JvmOption { option }));
        }
        for change in &self.changes {
            if let Change::Convert { application } = change {
                let title = "convert to jakarta with Tomcat's migration tool and its EE profile, as deploying from webapps-javaee does";
                steps.add(title, Some(application), true).converts = true;
            }
        }
        if new.platform.version != old.platform.version {
            steps.add(&format!("switch to {} {}", new.platform.name, new.platform.version), None, true);
        }
        for list in lists {
            let behind =
                list.items.iter().filter(|it| it.kind == ChangeKind::OldBytecodeLibrary && it.reached.is_some());
            let names: Vec<_> = behind.map(|item| item.name.clone()).collect();
            if !names.is_empty() {
                steps.add(
                    &format!("before compiling for Java {java}, update {}", listed(names)),
                    Some(&list.webapp),
                    false,
                );
            }
        }
        steps.0
    }
}

#[derive(Default)]
struct Steps(Vec<Step>);

impl Steps {
    /// Webapps that need the same share a step.
    fn add(&mut self, title: &str, webapp: Option<&str>, tried: bool) -> &mut Step {
        let position = self.0.iter().position(|step| step.title == title).unwrap_or_else(|| {
            self.0.push(Step {
                title: title.to_owned(),
                webapps: Vec::new(),
                tried,
                edits: Vec::new(),
                converts: false,
            });
            self.0.len() - 1
        });
        let step = &mut self.0[position];
        step.webapps.extend(webapp.map(str::to_owned).filter(|webapp| !step.webapps.contains(webapp)));
        step
    }
}
