//! Scenarios: steps that run in order in one emulated JVM.

mod actions;
mod lifecycle;
mod loaders;
mod outcome;
mod replacing;
mod threads;
mod unloading;

use std::collections::BTreeMap;

use deployment::{Change, Container, Deployment, InputError};
use diagnose::RunningServer;
use loader::ClassId;
use settings::{Located, Scenario, Settings, Step, StepAction};

use self::loaders::Loaders;
use self::outcome::Outcome;
use crate::{Runner, TestResult, Verdict};

/// In place of a webapp, it names all that the step can apply to.
const EVERYTHING: &str = "*";

/// The results of the scenarios that the runner selects.
pub(crate) fn run(runner: &Runner) -> Result<Vec<TestResult>, InputError> {
    let selected: Vec<_> = runner.settings.scenarios.iter().filter(|it| runner.selects(&it.name)).collect();
    if selected.is_empty() {
        return Ok(Vec::new());
    }
    let deployment = runner.container.deploy(&[])?;
    selected.into_iter().map(|scenario| ScenarioRun::new(runner, &deployment).run(scenario)).collect()
}

/// One scenario as it runs.
struct ScenarioRun<'a> {
    container: &'a dyn Container,
    settings: &'a Settings,
    /// The jars that have been replaced so far, and what the container would deploy now.
    changes: Vec<Change>,
    on_disk: Deployment,
    server: RunningServer,
    loaders: Loaders,
    /// The thread of the step that initialised each class that a step has named.
    initialisers: BTreeMap<ClassId, String>,
    /// Whether some entry point had more code than the step limit allows to follow.
    cut_short: bool,
}

impl<'a> ScenarioRun<'a> {
    fn new(runner: &Runner<'a>, deployment: &Deployment) -> Self {
        Self {
            container: runner.container,
            settings: runner.settings,
            changes: Vec::new(),
            on_disk: deployment.clone(),
            server: RunningServer::new(deployment.clone()),
            loaders: Loaders::new(deployment),
            initialisers: BTreeMap::new(),
            cut_short: false,
        }
    }

    /// Runs the steps up to the first that does not go as expected.
    fn run(mut self, scenario: &Scenario) -> Result<TestResult, InputError> {
        let as_expected = "every step goes as it says".to_owned();
        let mut result =
            TestResult::new(scenario.name.trim().to_owned(), Verdict::Passed, as_expected.clone(), as_expected);
        result.place = self.settings.place(&scenario.name);
        let mut number = 0;
        for together in threads::grouped(&scenario.steps) {
            for (step, deadlock) in together.iter().zip(self.deadlocks(together)?) {
                let Some((action, key, subject)) = step.action() else { continue };
                let mut outcome = self.perform(step, action, subject)?;
                outcome.add_deadlock(deadlock);
                number += 1;
                let title = title(step, key, subject);
                result.details.push(format!("{number:>2}. {title}: {}", outcome.words));
                result.details.extend(outcome.lines.iter().map(|line| format!("      {line}")));
                if let Some((verdict, expected)) = self.judge(step, &outcome)? {
                    result.verdict = verdict;
                    result.place = self.settings.place(subject);
                    result.expected = format!("step {number}, {title}: {expected}");
                    result.actual = outcome.words;
                    return Ok(result);
                }
            }
        }
        Ok(result)
    }

    fn perform(&mut self, step: &Step, action: StepAction, subject: &Located<String>) -> Result<Outcome, InputError> {
        match action {
            StepAction::Deploy => self.deploy(subject),
            StepAction::Request => self.request(subject),
            StepAction::Undeploy => self.undeploy(subject),
            StepAction::Redeploy => self.redeploy(subject),
            StepAction::Collect => self.collect(subject),
            StepAction::Replace => self.replace(step, subject),
            StepAction::ContextLoader => self.set_context_loader(step, subject),
            _ => self.run_on_thread(step, action, subject),
        }
    }
}

/// Such as `load model.User in /shop on thread worker`.
fn title(step: &Step, key: &str, subject: &str) -> String {
    let mut title = format!("{key} {}", subject.trim());
    if let Some(loader) = &step.within {
        title += &format!(" in {}", loader.trim());
    }
    if let Some(thread) = &step.thread {
        title += &format!(" on thread {}", thread.trim());
    }
    title
}
