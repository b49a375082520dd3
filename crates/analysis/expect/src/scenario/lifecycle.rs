//! The steps that start, stop, replace and collect loaders.

use deployment::{Change, InputError, ProblemKind};
use diagnose::Performance;
use flow::Hold;
use loader::{Library, LoaderId, Source};
use settings::{Located, Step, StepResult};

use super::Play;
use super::loaders::State;
use super::outcome::Outcome;

const EVERYTHING: &str = "*";
/// The most chains that are shown for one loader.
const MOST_CHAINS: usize = 5;

impl Play<'_> {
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
        let (mut outcome, mut labels) = (Outcome::new(""), Vec::new());
        let mut renewed = Vec::new();
        for original in self.subjects(word, true)? {
            if renewed.contains(&original) {
                continue;
            }
            renewed.extend(self.family(original));
            self.stop(original, &mut outcome);
            self.start(original, &mut outcome);
            labels.push(self.label(self.loaders.newest(original).0));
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
            let performance = self.stage.serve(index);
            self.note(performance, &mut outcome);
        }
        Ok(outcome)
    }

    /// The loaders that a step names, which must be running, or must not be.
    fn subjects(&self, word: &Located<String>, running: bool) -> Result<Vec<LoaderId>, InputError> {
        let fits = |&original: &LoaderId| (self.loaders.newest(original).1 == State::Running) == running;
        let mistake = |problem: &str| Err(self.settings.error(word, format!("{} {problem}", word.trim())));
        let is_permanent = |id: LoaderId| {
            let is_containers =
                self.on_disk.world.loader(id).sources().iter().any(|it| self.on_disk.provided.contains(it));
            running && (id <= LoaderId::SYSTEM || (is_containers && self.application(id).is_none()))
        };
        if word.trim() == EVERYTHING {
            let all: Vec<_> = self
                .on_disk
                .applications
                .iter()
                .map(|it| it.loader)
                .filter(|it| fits(it) && !is_permanent(*it))
                .collect();
            let problem =
                if running { "names no webapp that is running" } else { "names no webapp that is left to deploy" };
            return if all.is_empty() { mistake(problem) } else { Ok(all) };
        }
        let (original, generation) = self.named(word)?;
        let loader = self.on_disk.world.loader(original);
        let has_stopped = |parent| matches!(self.loaders.newest(parent).1, State::Stopped | State::Unloaded);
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
        let mut family = self.family(root);
        family.retain(|&original| self.loaders.newest(original).1 != State::Running);
        for (&original, id) in family.iter().zip(self.stage.renew(&self.on_disk, &family)) {
            self.loaders.set(original, id, State::Running);
        }
        for original in family {
            let is_running = self.loaders.newest(original).1 == State::Running;
            let Some(index) = self.application(original).filter(|_| is_running) else { continue };
            let (performance, runs) = self.stage.start(index);
            self.note(performance, outcome);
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
        for original in self.family(root).into_iter().rev() {
            let (id, State::Running) = self.loaders.newest(original) else { continue };
            if let Some(index) = self.application(original) {
                let (performance, cleared) = self.stage.shut_down(index);
                self.note(performance, outcome);
                let container = &self.on_disk.platform.name;
                outcome
                    .lines
                    .extend(cleared.iter().map(|hold| format!("{container} clears {}", hold.chain[..2].join(" -> "))));
            }
            self.stage.stop_loader(id);
            self.loaders.set(original, id, State::Stopped);
        }
    }

    fn note(&mut self, performance: Performance, outcome: &mut Outcome) {
        self.cut_short |= performance.cut_short;
        outcome.is_unsure |= performance.cut_short;
        performance.failures.into_iter().for_each(|escape| outcome.throw(escape));
    }

    pub(super) fn replace(&mut self, step: &Step, word: &Located<String>) -> Result<Outcome, InputError> {
        let old = self.source(word)?;
        let Some(with) = &step.with else { return Ok(Outcome::new("kept")) };
        let (path, library) = (self.settings.resolve(&**with), Library::new());
        let new = if path.is_dir() { library.folder(&path, true) } else { library.archive(&path) };
        let new = new.map_err(|error| self.settings.error(with, format!("{}: {}", with.display(), error.problem)))?;
        let new = new.for_release(self.on_disk.world.jdk().release());
        let swapped =
            |sources: &[Source]| sources.iter().map(|it| if *it == old { &new } else { it }).cloned().collect();

        // The container finds the entry points anew. The order of search stays as it was.
        let (mut world, mut names) = (self.on_disk.world.clone(), Vec::new());
        self.changes.push(Change::Remove(old.location().clone()));
        for (id, loader) in self.on_disk.world.loaders().filter(|(_, loader)| loader.sources().contains(&old)) {
            self.changes.push(Change::Add { source: new.clone(), loader: loader.name.clone() });
            world.replace_loader(id, loader.with_sources(swapped(loader.sources())));
            names.push(loader.name.trim_start_matches("webapp:"));
        }
        let outcome = Outcome::new(format!("counts from the next deployment of {}", names.join(", ")));
        let mut fresh =
            self.container.deploy(&self.changes).map_err(|error| self.settings.error(with, error.message))?;
        fresh.world = world;
        for (application, before) in fresh.applications.iter_mut().zip(&self.on_disk.applications) {
            application.own_code = swapped(&before.own_code);
        }
        self.on_disk = fresh;
        Ok(outcome)
    }

    pub(super) fn collect(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let (root, only) = if word.trim() == EVERYTHING { (LoaderId::BOOTSTRAP, None) } else { self.named(word)? };
        let generations = |original| self.loaders.generations(original).iter().map(move |&it| (original, it));
        let mut stopped: Vec<_> = self.family(root).into_iter().flat_map(generations).collect();
        stopped
            .retain(|(_, it)| matches!(it.1, State::Stopped | State::Unloaded) && only.is_none_or(|only| only == *it));
        if stopped.is_empty() {
            let error = self.settings.error(word, format!("{} names no loader that has stopped", word.trim()));
            return Err(error.with_help("add a `redeploy` or `undeploy` step before this one"));
        }
        let (mut outcome, mut stranded) = (Outcome::new("unloaded"), Vec::new());
        for (original, (id, _)) in stopped {
            let ((holds, doubtful), size) = (self.stage.holds_on(id), self.size(id));
            if holds.is_empty() {
                self.loaders.set(original, id, State::Unloaded);
                outcome.lines.push(format!("{} is unloaded, with {}", self.label(id), in_words(size)));
                outcome.lines.extend(chains("it may be held by", &doubtful));
            } else {
                outcome.lines.push(format!("{} is held, and strands {}", self.label(id), in_words(size)));
                outcome.lines.extend(chains("held by", &holds));
                outcome.chains.extend(holds.iter().map(|hold| hold.chain.join(" -> ")));
                stranded.push(size);
            }
        }
        outcome.result = Some(StepResult::Unloaded);
        if let Some(total) = stranded.into_iter().reduce(|sum, size| (sum.0 + size.0, sum.1 + size.1)) {
            (outcome.result, outcome.words) = (Some(StepResult::Held), format!("held, stranding {}", in_words(total)));
        }
        outcome.is_unsure = self.cut_short;
        Ok(outcome)
    }

    /// How many classes the loader has defined, and the bytes of their class files.
    fn size(&self, loader: LoaderId) -> (usize, usize) {
        let vm = self.stage.machine().vm();
        let defined = vm.classes().map(|id| vm.class(id)).filter(|class| class.loader == loader);
        let sizes = defined.filter_map(|class| Some(class.source.as_ref()?.class_bytes(class.name())?.len()));
        sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size))
    }
}

fn in_words((classes, bytes): (usize, usize)) -> String {
    format!("{classes} {} ({bytes} bytes)", if classes == 1 { "class" } else { "classes" })
}

fn chains(heading: &str, holds: &[Hold]) -> Vec<String> {
    let mut lines = Vec::new();
    for hold in holds.iter().take(MOST_CHAINS) {
        let since = hold.route.last().map(|frame| format!(", since {frame}")).unwrap_or_default();
        lines.push(format!("  {heading} {}{since}", hold.chain[0]));
        lines.extend(hold.chain[1..].iter().map(|link| format!("    -> {link}")));
    }
    lines.extend((holds.len() > MOST_CHAINS).then(|| format!("  and by {} more", holds.len() - MOST_CHAINS)));
    lines
}
