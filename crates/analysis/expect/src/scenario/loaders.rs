//! The loaders that a scenario names, and the generations of each.

use std::collections::BTreeMap;

use deployment::{Deployment, InputError};
use loader::{LoaderId, World};
use settings::{Located, Step, did_you_mean};

use super::ScenarioRun;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum State {
    /// An application that has not been deployed yet.
    Waiting,
    Running,
    Stopped,
    Unloaded,
}

impl State {
    pub(super) fn has_stopped(self) -> bool {
        matches!(self, Self::Stopped | Self::Unloaded)
    }
}

/// One of the loaders that a webapp has had. Each redeployment makes a new one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Generation {
    pub(super) id: LoaderId,
    pub(super) state: State,
}

/// The generations of each loader, oldest first, by the id that it has in the container's deployment.
pub(super) struct Loaders(BTreeMap<LoaderId, Vec<Generation>>);

impl Loaders {
    pub(super) fn new(deployment: &Deployment) -> Self {
        let is_application = |id| deployment.applications.iter().any(|application| application.loader == id);
        let first = |id| Generation { id, state: if is_application(id) { State::Waiting } else { State::Running } };
        Self(deployment.world.loaders().map(|(id, _)| (id, vec![first(id)])).collect())
    }

    pub(super) fn generations(&self, original: LoaderId) -> &[Generation] {
        &self.0[&original]
    }

    pub(super) fn newest(&self, original: LoaderId) -> Generation {
        self.generations(original).last().copied().unwrap_or(Generation { id: original, state: State::Waiting })
    }

    /// Gives a generation its state, and adds it if it is new.
    pub(super) fn set(&mut self, original: LoaderId, id: LoaderId, state: State) {
        let generations = self.0.entry(original).or_default();
        match generations.iter_mut().find(|generation| generation.id == id) {
            Some(generation) => generation.state = state,
            None => generations.push(Generation { id, state }),
        }
    }

    /// The loader as a step would name it.
    pub(super) fn label(&self, world: &World, id: LoaderId) -> String {
        let name = world.loader(id).name.trim_start_matches("webapp:");
        for generations in self.0.values() {
            let Some(index) = generations.iter().position(|generation| generation.id == id) else { continue };
            // A loader that is the only one so far, and has not stopped, needs no number.
            if generations.len() > 1 || generations[index].state.has_stopped() {
                return format!("{name}@{}", index + 1);
            }
        }
        name.to_owned()
    }
}

impl ScenarioRun<'_> {
    pub(super) fn label(&self, id: LoaderId) -> String {
        self.loaders.label(self.server.machine().vm().world(), id)
    }

    /// The loader that `/shop` or `/shop@2` names in the container's deployment, and the generation if one is given.
    pub(super) fn named(&self, word: &Located<String>) -> Result<(LoaderId, Option<Generation>), InputError> {
        let numbered =
            word.trim().rsplit_once('@').and_then(|(name, number)| Some((name, number.parse::<usize>().ok()?)));
        let name = numbered.map_or(word.trim(), |(name, _)| name);
        let unknown = || self.unknown(word, "webapp or loader", &self.on_disk.loader_names());
        let original = self.on_disk.loader_named(name).ok_or_else(unknown)?;
        let Some((_, number)) = numbered else { return Ok((original, None)) };
        let generations = self.loaders.generations(original);
        let Some(&generation) = number.checked_sub(1).and_then(|index| generations.get(index)) else {
            let error = self.settings.error(word, format!("{name} has no loader number {number} at this step"));
            let help = format!("the first is {name}@1, and the newest is {name}@{}", generations.len());
            return Err(error.with_help(help));
        };
        Ok((original, Some(generation)))
    }

    /// The generation that a word names, which is the newest unless it says otherwise.
    pub(super) fn generation(&self, word: &Located<String>) -> Result<Generation, InputError> {
        let (original, generation) = self.named(word)?;
        Ok(generation.unwrap_or_else(|| self.loaders.newest(original)))
    }

    /// A loader that code could have a reference to.
    pub(super) fn existing(&self, word: &Located<String>) -> Result<LoaderId, InputError> {
        self.if_existing(word, self.generation(word)?)
    }

    /// The loader that a step acts in.
    pub(super) fn acting(&self, step: &Step, subject: &Located<String>) -> Result<LoaderId, InputError> {
        match (&step.within, &self.on_disk.applications[..]) {
            (Some(word), _) => self.existing(word),
            (None, [only]) => self.if_existing(subject, self.loaders.newest(only.loader)),
            (None, _) => {
                Err(self.settings.error(subject, "this step needs `in`, the webapp or loader that it acts in"))
            }
        }
    }

    fn if_existing(
        &self,
        word: &Located<String>,
        Generation { id, state }: Generation,
    ) -> Result<LoaderId, InputError> {
        let (problem, help) = match state {
            State::Waiting => ("is not deployed at this step", "add a `deploy` step before it"),
            State::Unloaded => ("has been unloaded by this step", "move it before the `collect` step"),
            State::Running | State::Stopped => return Ok(id),
        };
        Err(self.settings.error(word, format!("{} {problem}", self.label(id))).with_help(help))
    }

    pub(super) fn unknown(&self, word: &Located<String>, kind: &str, known: &[&str]) -> InputError {
        let close = did_you_mean(word.trim(), known.iter().copied());
        let help = close.unwrap_or_else(|| "`wholoads tree --all` lists the loaders, and what each has".to_owned());
        self.settings.error(word, format!("there is no {kind} `{}`", word.trim())).with_help(help)
    }

    /// A loader and those below it, parents first, which start and stop together.
    pub(super) fn with_descendants(&self, original: LoaderId) -> Vec<LoaderId> {
        let world = &self.on_disk.world;
        world.loaders().map(|(id, _)| id).filter(|&id| world.lineage(id).any(|it| it == original)).collect()
    }
}
