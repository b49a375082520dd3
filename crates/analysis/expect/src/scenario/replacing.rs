//! The step that replaces a jar or class folder on disk.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::{Change, InputError};
use loader::{Library, Source};
use settings::{Located, Step};

use super::ScenarioRun;
use super::outcome::Outcome;

impl ScenarioRun<'_> {
    pub(super) fn replace(&mut self, step: &Step, word: &Located<String>) -> Result<Outcome, InputError> {
        let old = self.source(word)?;
        let Some(with) = &step.with else { return Ok(Outcome::new("kept")) };
        let path = self.settings.resolve(&**with);
        let library = Library::new();
        let new = if path.is_dir() { library.folder(&path, true) } else { library.archive(&path) };
        let new = new.map_err(|error| self.settings.error(with, format!("{}: {}", with.display(), error.problem)))?;
        let new = new.for_release(self.on_disk.world.jdk().release());
        let swapped =
            |sources: &[Source]| sources.iter().map(|it| if *it == old { &new } else { it }).cloned().collect();

        // The container finds the entry points anew. The order of search stays as it was.
        let mut world = self.on_disk.world.clone();
        let mut names = Vec::new();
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

    /// The jar or class folder at this path, or the only one whose path ends so.
    fn source(&self, word: &Located<String>) -> Result<Source, InputError> {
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
            (_, several) => {
                let error = self.settings.error(word, format!("`{wanted}` names {} jars or folders", several.len()));
                Err(error.with_help(format!("name one of: {}", several.join(", "))))
            }
        }
    }
}
