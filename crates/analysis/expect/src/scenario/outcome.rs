//! What came of a step, and whether that is what it expects.

use std::path::Path;

use deployment::InputError;
use flow::Escape;
use loader::{Failure, Origin};
use settings::{Step, StepResult};

use super::ScenarioRun;
use super::threads::Deadlock;
use crate::Verdict;

/// The most calls that are shown on the way to an exception.
const MOST_FRAMES: usize = 8;

pub(super) struct Outcome {
    /// In one line.
    pub(super) words: String,
    pub(super) lines: Vec<String>,
    /// `None` if the step fails.
    pub(super) result: Option<StepResult>,
    /// The first exception, then its cause.
    thrown: Vec<Failure>,
    /// The class, the driver or the providers.
    pub(super) classes: Vec<Origin>,
    /// What holds the stopped loaders.
    pub(super) chains: Vec<String>,
    /// Whether it rests on code that could not be followed to its end.
    pub(super) is_unsure: bool,
}

impl Outcome {
    pub(super) fn new(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            lines: Vec::new(),
            result: Some(StepResult::Ok),
            thrown: Vec::new(),
            classes: Vec::new(),
            chains: Vec::new(),
            is_unsure: false,
        }
    }

    /// Makes the step fail, unless it has already.
    pub(super) fn fail(&mut self, words: String, thrown: Vec<Failure>) {
        if self.result.take().is_some() {
            self.words = words;
            self.thrown = thrown;
        }
    }

    pub(super) fn throw(&mut self, escape: Escape) {
        if self.result.is_some() {
            self.lines.extend(escape.route.iter().rev().take(MOST_FRAMES).map(|frame| format!("at {frame}")));
            self.lines.extend(escape.caused_by.iter().map(|cause| format!("caused by {}", first_line(cause))));
        }
        let words = format!("throws {}", first_line(&escape.failure));
        self.fail(words, std::iter::once(escape.failure).chain(escape.caused_by).collect());
    }

    pub(super) fn add_deadlock(&mut self, deadlock: Option<Deadlock>) {
        if let Some(Deadlock { words, lines }) = deadlock {
            self.result = Some(StepResult::Deadlock);
            self.words = words;
            self.lines = lines;
            self.thrown.clear();
        }
    }

    fn throws(&self, exception: Option<&str>, text: Option<&str>) -> bool {
        self.thrown.iter().any(|failure| {
            let name = failure.exception.as_str();
            exception.is_none_or(|wanted| wanted == name || name.rsplit('.').next() == Some(wanted))
                && text.is_none_or(|text| failure.message.as_ref().is_some_and(|message| message.contains(text)))
        })
    }
}

fn first_line(failure: &Failure) -> String {
    failure.to_string().lines().next().unwrap_or_default().to_owned()
}

impl ScenarioRun<'_> {
    /// The first expectation that the outcome misses, in words. A step that states none must not fail.
    pub(super) fn judge(&self, step: &Step, outcome: &Outcome) -> Result<Option<(Verdict, String)>, InputError> {
        let mut expectations = Vec::new();
        let exception = step.throws.as_ref().map(|it| it.trim());
        let text = step.message.as_ref().map(|it| it.as_str());
        let every_class =
            |test: &dyn Fn(&Origin) -> bool| !outcome.classes.is_empty() && outcome.classes.iter().all(test);
        if exception.is_some() || text.is_some() {
            let with = text.map(|text| format!(" with `{text}` in its message")).unwrap_or_default();
            let words = format!("throws {}{with}", exception.unwrap_or("an exception"));
            expectations.push((outcome.throws(exception, text), words));
        }
        if let Some(word) = &step.loader {
            let loader = self.generation(word)?.id;
            let words = format!("defined by {}", self.label(loader));
            expectations.push((every_class(&|class| class.loader == loader), words));
        }
        if let Some(path) = step.source.as_ref().map(|it| it.trim().replace('\\', "/")) {
            let is_from = |class: &Origin| {
                class.source.as_ref().is_some_and(|it| Path::new(&it.location().to_string()).ends_with(&path))
            };
            expectations.push((every_class(&is_from), format!("from {path}")));
        }
        if let Some(names) = &step.providers {
            let are_found =
                outcome.classes.iter().map(|class| class.name.dotted()).eq(names.iter().map(|it| it.trim()));
            expectations.push((are_found, format!("the providers [{}]", names.join(", "))));
        }
        if let Some(text) = &step.held_by {
            let is_held = outcome.chains.iter().any(|chain| chain.contains(text.trim()));
            expectations.push((is_held, format!("held by {}", text.trim())));
        }
        match step.expect.as_deref() {
            Some(&result) => expectations.push((outcome.result == Some(result), format!("{result:?}").to_lowercase())),
            None if exception.is_some() || text.is_some() => {}
            None => expectations.push((!matches!(outcome.result, None | Some(StepResult::Deadlock)), "ok".to_owned())),
        }
        if outcome.is_unsure && outcome.result.is_some() {
            // There is always one: a step that states nothing is expected to be ok.
            let (_, first) = &expectations[0];
            let words = format!("{first}, but its code cannot be followed far enough to tell");
            return Ok(Some((Verdict::Undecided, words)));
        }
        Ok(expectations.into_iter().find(|(holds, _)| !holds).map(|(_, words)| (Verdict::Failed, words)))
    }
}
