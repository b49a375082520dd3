//! The loaders that a scenario names, and the generations of each.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::{Deployment, InputError};
use loader::{LoaderId, Source, World};
use settings::{Located, Step, did_you_mean};

use super::Play;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum State {
    /// An application that has not been deployed yet.
    Waiting,
    Running,
    Stopped,
    Unloaded,
}

/// The generations of each loader, oldest first, by the id that it has in the container's deployment.
pub(super) struct Loaders(BTreeMap<LoaderId, Vec<(LoaderId, State)>>);

impl Loaders {
    pub(super) fn new(deployment: &Deployment) -> Self {
        let is_application = |id| deployment.applications.iter().any(|application| application.loader == id);
        let first = |id| (id, if is_application(id) { State::Waiting } else { State::Running });
        Self(deployment.world.loaders().map(|(id, _)| (id, vec![first(id)])).collect())
    }

    pub(super) fn generations(&self, original: LoaderId) -> &[(LoaderId, State)] {
        &self.0[&original]
    }

    pub(super) fn newest(&self, original: LoaderId) -> (LoaderId, State) {
        self.generations(original).last().copied().unwrap_or((original, State::Waiting))
    }

    /// Gives a generation its state, and adds it if it is new.
    pub(super) fn set(&mut self, original: LoaderId, id: LoaderId, state: State) {
        let generations = self.0.entry(original).or_default();
        match generations.iter_mut().find(|generation| generation.0 == id) {
            Some(generation) => generation.1 = state,
            None => generations.push((id, state)),
        }
    }

    /// The loader as a step would name it.
    pub(super) fn label(&self, world: &World, id: LoaderId) -> String {
        let name = world.loader(id).name.trim_start_matches("webapp:");
        let number = |all: &Vec<(LoaderId, State)>| {
            all.iter().position(|it| it.0 == id && (all.len() > 1 || !matches!(it.1, State::Waiting | State::Running)))
        };
        self.0.values().find_map(number).map_or_else(|| name.to_owned(), |index| format!("{name}@{}", index + 1))
    }
}

impl Play<'_> {
    pub(super) fn label(&self, id: LoaderId) -> String {
        self.loaders.label(self.stage.machine().vm().world(), id)
    }

    /// The loader that `/shop` or `/shop@2` names in the container's deployment, and the generation if one is given.
    pub(super) fn named(&self, word: &Located<String>) -> Result<(LoaderId, Option<(LoaderId, State)>), InputError> {
        let numbered =
            word.trim().rsplit_once('@').and_then(|(name, number)| Some((name, number.parse::<usize>().ok()?)));
        let name = numbered.map_or(word.trim(), |numbered| numbered.0);
        let unknown = || self.unknown(word, "webapp or loader", &self.on_disk.loader_names());
        let original = self.on_disk.loader_named(name).ok_or_else(unknown)?;
        let Some((_, number)) = numbered else { return Ok((original, None)) };
        let generations = self.loaders.generations(original);
        match number.checked_sub(1).and_then(|index| generations.get(index)) {
            Some(&generation) => Ok((original, Some(generation))),
            None => Err(self
                .settings
                .error(word, format!("{name} has no loader number {number} at this step"))
                .with_help(format!("the first is {name}@1, and the newest is {name}@{}", generations.len()))),
        }
    }

    /// The generation that a word names, which is the newest unless it says otherwise.
    pub(super) fn generation(&self, word: &Located<String>) -> Result<(LoaderId, State), InputError> {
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

    fn if_existing(&self, word: &Located<String>, (id, state): (LoaderId, State)) -> Result<LoaderId, InputError> {
        let (problem, help) = match state {
            State::Waiting => ("is not deployed at this step", "add a `deploy` step before it"),
            State::Unloaded => ("has been unloaded by this step", "move it before the `collect` step"),
            _ => return Ok(id),
        };
        Err(self.settings.error(word, format!("{} {problem}", self.label(id))).with_help(help))
    }

    /// The jar or class folder at this path, or the only one whose path ends so.
    pub(super) fn source(&self, word: &Located<String>) -> Result<Source, InputError> {
        let all = self.on_disk.world.loaders().flat_map(|(_, loader)| loader.sources());
        let all = all.filter(|source| self.on_disk.is_users(source));
        let all: BTreeMap<_, _> =
            all.map(|source| (source.location().relative_to(&self.on_disk.root), source)).collect();
        let wanted = word.trim().replace('\\', "/");
        let wanted = wanted.trim_start_matches("./");
        let matching: Vec<_> =
            all.keys().map(String::as_str).filter(|path| Path::new(path).ends_with(wanted)).collect();
        match (all.get(wanted), &matching[..]) {
            (Some(&source), _) => Ok(source.clone()),
            (_, [only]) => Ok(all[*only].clone()),
            (_, []) => {
                let names: Vec<_> = all.values().map(|source| source.location().file_name()).collect();
                Err(self.unknown(word, "jar or class folder", &names))
            }
            (_, several) => Err(self
                .settings
                .error(word, format!("`{wanted}` names {} jars or folders", several.len()))
                .with_help(format!("name one of: {}", several.join(", ")))),
        }
    }

    fn unknown(&self, word: &Located<String>, kind: &str, known: &[&str]) -> InputError {
        let close = did_you_mean(word.trim(), known.iter().copied());
        let help = close.unwrap_or_else(|| "`wholoads tree --all` lists the loaders, and what each has".to_owned());
        self.settings.error(word, format!("there is no {kind} `{}`", word.trim())).with_help(help)
    }

    /// A loader and those below it, parents first, which start and stop together.
    pub(super) fn family(&self, original: LoaderId) -> Vec<LoaderId> {
        let world = &self.on_disk.world;
        world.loaders().map(|(id, _)| id).filter(|&id| world.lineage(id).any(|it| it == original)).collect()
    }
}
