//! Which jars can move from the webapps to the loader that they share, and which should leave it.

mod leaving;
mod model;
mod objections;
mod risks;
mod state;

use std::collections::BTreeMap;

use deployment::{Change, Container, InputError};
use loader::{LoaderId, Source};
pub use model::{Copies, Kept, Leaving, Moving, Sharing};
pub(crate) use risks::{Risks, risks_of_sharing};

use super::harm::Proving;
use super::loads::{Loads, trace};
use super::mentions::Vocabulary;
use crate::survey::Survey;
use crate::{Edit, Options, Progress};

/// How often a plan that does harm is thinned out and tried again.
const MOST_TRIALS: usize = 8;

/// What is known of the server.
struct Server<'a> {
    survey: &'a Survey<'a>,
    shared: LoaderId,
    loads: Loads<'a>,
    vocabulary: &'a Vocabulary,
}

/// A jar, with every copy of it that a webapp has.
struct Library<'a> {
    /// Each with its webapp's loader.
    copies: Vec<(LoaderId, &'a Source)>,
    /// Whether the shared loader has it already.
    is_shared: bool,
    /// The other libraries that it must see, by their position.
    needs: Vec<usize>,
    /// Why it must stay.
    objection: Option<String>,
}

impl<'a> Library<'a> {
    fn jar(&self) -> &'a Source {
        self.copies[0].1
    }

    /// How many copies a move does away with.
    fn spare_copies(&self) -> usize {
        self.copies.len() - usize::from(!self.is_shared)
    }
}

/// Works out a plan, and tries it.
pub fn share(
    container: &dyn Container,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Sharing, InputError> {
    let deployment = container.deploy(&[])?;
    let Some(shared) = deployment.shared_loader else {
        return Err(InputError::new(format!("{} has no loader that its applications share", deployment.platform.name)));
    };
    let survey = Survey::new(&deployment);
    let (simulation, vocabulary) = rayon::join(|| trace(&deployment, &[], progress), || Vocabulary::of(&survey));
    let server = Server { survey: &survey, shared, loads: Loads::of(&simulation), vocabulary: &vocabulary };
    let mut proving = Proving::new(container, &survey, &simulation, options, progress);

    let departures = leaving::departures(&server, &simulation, &mut proving);
    let mut libraries = server.libraries();
    objections::raise(&server, &mut libraries, &departures.jars);
    let mut trials = 0;
    let (moving, changes) = loop {
        objections::spread(&server, &mut libraries);
        let moving = chosen(&libraries);
        let moves = moving.iter().flat_map(|&index| server.changes_for(&libraries[index]));
        let changes: Vec<_> = departures.changes.iter().cloned().chain(moves).collect();
        let harms = if moving.is_empty() { Vec::new() } else { proving.harm_of(&changes) };
        if harms.is_empty() {
            break (moving, changes);
        }
        trials += 1;
        for harm in harms {
            let is_it =
                |index: &&usize, suspect: &Source| libraries[**index].jar().content_id() == suspect.content_id();
            let culprit = harm.suspects.iter().find_map(|suspect| moving.iter().find(|index| is_it(index, suspect)));
            for &index in culprit.filter(|_| trials < MOST_TRIALS).map_or(&moving[..], std::slice::from_ref) {
                libraries[index].objection.get_or_insert_with(|| format!("was tried there, and then {}", harm.title));
            }
        }
    };
    Ok(server.report(&libraries, &moving, departures.report, &changes))
}

/// The libraries that save a copy and may move, and all that they need.
fn chosen(libraries: &[Library]) -> Vec<usize> {
    let saves = |&index: &usize| libraries[index].objection.is_none() && libraries[index].spare_copies() > 0;
    let mut chosen: Vec<_> = (0..libraries.len()).filter(saves).collect();
    let mut next = 0;
    while let Some(&index) = chosen.get(next) {
        let new: Vec<_> = libraries[index].needs.iter().filter(|need| !chosen.contains(need)).collect();
        chosen.extend(new);
        next += 1;
    }
    chosen.sort_unstable();
    chosen
}

impl<'a> Server<'a> {
    /// The loaders of the applications that ask the shared loader.
    fn webapps(&self) -> impl Iterator<Item = LoaderId> {
        let loaders = self.survey.deployment.applications.iter().map(|application| application.loader);
        loaders.filter(|&id| self.survey.world.lineage(id).skip(1).any(|parent| parent == self.shared))
    }

    /// By file name.
    fn libraries(&self) -> Vec<Library<'a>> {
        let mut by_contents = BTreeMap::<_, Vec<_>>::new();
        for webapp in self.webapps() {
            for jar in self.survey.user_sources(webapp).filter(|jar| self.survey.is_movable(jar)) {
                by_contents.entry(jar.content_id()).or_default().push((webapp, jar));
            }
        }
        let library = |(contents, copies)| {
            let mut above = self.survey.world.lineage(self.shared).flat_map(|id| self.survey.user_sources(id));
            let is_shared = above.any(|jar| self.survey.is_movable(jar) && jar.content_id() == contents);
            Library { copies, is_shared, needs: Vec::new(), objection: None }
        };
        let mut libraries: Vec<_> = by_contents.into_iter().map(library).collect();
        libraries.sort_by_key(|it| (it.jar().location().file_name(), it.jar().location()));
        libraries
    }

    fn changes_for(&self, library: &Library) -> Vec<Change> {
        let removals = library.copies.iter().map(|(_, copy)| Change::Remove(copy.location().clone()));
        let addition = Change::Add { source: library.jar().clone(), loader: self.survey.loader_name(self.shared) };
        removals.chain((!library.is_shared).then_some(addition)).collect()
    }

    fn report(&self, libraries: &[Library], moving: &[usize], leaving: Vec<Leaving>, changes: &[Change]) -> Sharing {
        let survey = self.survey;
        let name = |library: &Library| survey.short_name(library.jar());
        let copies = |library: &Library| Copies {
            name: name(library),
            webapps: library.copies.iter().map(|&(webapp, _)| survey.label(webapp)).collect(),
            copies: library.copies.iter().map(|(_, copy)| survey.path(copy)).collect(),
        };
        let moved = |&index: &usize| {
            let library = &libraries[index];
            Moving {
                jar: copies(library),
                is_there_already: library.is_shared,
                needs: library.needs.iter().map(|&need| name(&libraries[need])).collect(),
                saves_classes: library.spare_copies() * library.jar().class_names().len(),
                saves_bytes: library.spare_copies() as u64 * library.jar().archive_size().unwrap_or(0),
            }
        };
        let kept = |library: &Library| Some(Kept { reason: library.objection.clone()?, jar: copies(library) });
        let moves: Vec<_> = moving.iter().map(moved).collect();
        let edit = |change: &Change| match change {
            Change::Add { source, loader } => Some(Edit::Copy { jar: survey.path(source), loader: loader.clone() }),
            Change::Remove(location) => Some(Edit::Remove { jar: location.relative_to(&survey.deployment.root) }),
            _ => None,
        };
        let mut edits: Vec<_> = changes.iter().filter_map(edit).collect();
        edits.sort_by_key(|edit| matches!(edit, Edit::Remove { .. }));
        Sharing {
            loader: survey.loader_name(self.shared),
            saves_classes: moves.iter().map(|it| it.saves_classes).sum(),
            saves_bytes: moves.iter().map(|it| it.saves_bytes).sum(),
            moves,
            stays: libraries.iter().filter(|it| it.spare_copies() > 0).filter_map(kept).collect(),
            leaves: leaving,
            edits,
        }
    }
}
