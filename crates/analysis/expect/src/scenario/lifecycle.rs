//! The steps that start, ask and stop webapps and their loaders.

use deployment::{InputError, ProblemKind};
use diagnose::EntryResults;
use loader::LoaderId;
use settings::Located;

use super::loaders::{Generation, State};
use super::outcome::Outcome;
use super::{EVERYTHING, ScenarioRun};

impl ScenarioRun<'_> {
    pub(super) fn deploy(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let mut outcome = Outcome::new("started");
        for original in self.subjects(word, false)? {
            self.start(original, &mut outcome);
        }
        Ok(outcome)
    }

    pub(super) fn undeploy(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let mut outcome = Outcome::new("stopped");
        for original in self.subjects(word, true)?.into_iter().rev() {
            self.stop(original, &mut outcome);
        }
        Ok(outcome)
    }

    pub(super) fn redeploy(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let mut outcome = Outcome::new("");
        let mut labels = Vec::new();
        let mut renewed = Vec::new();
        for original in self.subjects(word, true)? {
            // A webapp below one that was redeployed has been redeployed with it.
            if renewed.contains(&original) {
                continue;
            }
            renewed.extend(self.with_descendants(original));
            self.stop(original, &mut outcome);
            self.start(original, &mut outcome);
            labels.push(self.label(self.loaders.newest(original).id));
        }
        if outcome.result.is_some() {
            outcome.words = format!("started as {}", labels.join(", "));
        }
        Ok(outcome)
    }

    pub(super) fn request(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let mut outcome = Outcome::new("served");
        for original in self.subjects(word, true)? {
            let index = self.application(original);
            let index = index.ok_or_else(|| self.settings.error(word, format!("{} is no webapp", word.trim())))?;
            let results = self.server.serve(index);
            self.note(results, &mut outcome);
        }
        Ok(outcome)
    }

    /// The loaders that a step names, which must be running, or must not be.
    fn subjects(&self, word: &Located<String>, running: bool) -> Result<Vec<LoaderId>, InputError> {
        let fits = |&original: &LoaderId| (self.loaders.newest(original).state == State::Running) == running;
        let mistake = |problem: &str| Err(self.settings.error(word, format!("{} {problem}", word.trim())));
        let is_permanent = |id: LoaderId| {
            let is_containers =
                self.on_disk.world.loader(id).sources().iter().any(|it| self.on_disk.provided.contains(it));
            running && (id <= LoaderId::SYSTEM || (is_containers && self.application(id).is_none()))
        };
        if word.trim() == EVERYTHING {
            let loaders = self.on_disk.applications.iter().map(|application| application.loader);
            let all: Vec<_> = loaders.filter(|it| fits(it) && !is_permanent(*it)).collect();
            let problem =
                if running { "names no webapp that is running" } else { "names no webapp that is left to deploy" };
            return if all.is_empty() { mistake(problem) } else { Ok(all) };
        }
        let (original, generation) = self.named(word)?;
        let loader = self.on_disk.world.loader(original);
        let has_stopped = |parent| self.loaders.newest(parent).state.has_stopped();
        if is_permanent(original) {
            mistake("lives for as long as the JVM does")
        } else if generation.is_some() {
            mistake("names one generation, and this step takes the webapp or loader")
        } else if !fits(&original) {
            mistake(if running { "is not running at this step" } else { "is running already" })
        } else if loader.parent.is_some_and(has_stopped) {
            mistake("has a parent that has stopped")
        } else {
            Ok(vec![original])
        }
    }

    fn application(&self, original: LoaderId) -> Option<usize> {
        self.on_disk.applications.iter().position(|application| application.loader == original)
    }

    fn start(&mut self, root: LoaderId, outcome: &mut Outcome) {
        let mut loaders = self.with_descendants(root);
        loaders.retain(|&original| self.loaders.newest(original).state != State::Running);
        for (&original, id) in loaders.iter().zip(self.server.renew(&self.on_disk, &loaders)) {
            self.loaders.set(original, id, State::Running);
        }
        for original in loaders {
            // It has stopped again if a webapp above it has failed to start.
            let is_running = self.loaders.newest(original).state == State::Running;
            let Some(index) = self.application(original).filter(|_| is_running) else { continue };
            let (results, runs) = self.server.start(index);
            self.note(results, outcome);
            let problems = &self.on_disk.applications[index].problems;
            if problems.iter().any(|problem| problem.kind == ProblemKind::Unchecked) {
                self.cut_short = true;
                outcome.is_unsure = true;
            }
            if !runs {
                let application = &self.on_disk.applications[index];
                if let Some(problem) = application.problems.iter().find(|problem| problem.kind == ProblemKind::Fatal) {
                    outcome.fail(format!("fails: {}", problem.summary), problem.failure.iter().cloned().collect());
                }
                outcome.fail("fails".to_owned(), Vec::new());
                outcome.lines.push(format!("{} does not start", application.path));
                self.stop(original, outcome);
            }
        }
    }

    fn stop(&mut self, root: LoaderId, outcome: &mut Outcome) {
        for original in self.with_descendants(root).into_iter().rev() {
            let Generation { id, state: State::Running } = self.loaders.newest(original) else { continue };
            if let Some(index) = self.application(original) {
                let (results, cleared) = self.server.shut_down(index);
                self.note(results, outcome);
                let container = &self.on_disk.platform.name;
                for hold in cleared {
                    outcome.lines.push(format!("{container} clears {}", hold.chain[..2].join(" -> ")));
                }
            }
            self.server.stop_loader(id);
            self.loaders.set(original, id, State::Stopped);
        }
    }

    fn note(&mut self, results: EntryResults, outcome: &mut Outcome) {
        self.cut_short |= results.cut_short;
        outcome.is_unsure |= results.cut_short;
        results.failures.into_iter().for_each(|escape| outcome.throw(escape));
    }
}
