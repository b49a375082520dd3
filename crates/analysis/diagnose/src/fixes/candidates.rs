//! The changes that might cure an error, the likeliest first.

use artifacts::Catalogue;
use deployment::{Application, Change};
use loader::{Cause, LoaderId, ModuleRef, Name, Origin, Source, World};

use super::moves::holder;
use crate::failure::{holders, parties};
use crate::incidents::Fault;
use crate::survey::Survey;
use crate::words::dotted;

/// Of the other loaders' jars that have a class, how many different ones are tried.
const MOST_DONORS: usize = 3;

pub(super) fn candidates(survey: &Survey, fault: &Fault) -> Vec<Vec<Change>> {
    let application = fault.application().map(|index| &survey.deployment.applications[index]);
    let mut list = Candidates { survey, application, found: Vec::new() };
    let cause = &fault.root().cause;
    let (target, user) = parties(cause);
    let caller = fault.incident.escape.route.last().map(|frame| &frame.class);
    match cause {
        Cause::MissingClass { name, loader, .. } => list.supply(*name, *loader),
        Cause::Constraint { name, .. } => list.choose_another_copy(*name),
        Cause::Provider { service, provider, listed_in, .. } => {
            list.choose_another_copy(service.name);
            list.supply(*provider, application.map_or(service.loader, |application| application.loader));
            listed_in.iter().for_each(|source| list.remove(source));
        }
        _ => missing_option(cause, survey.world).into_iter().for_each(|option| list.option(option)),
    }
    let involved: Vec<_> = [target, user, caller].into_iter().flatten().collect();
    involved.iter().for_each(|origin| list.choose_another_copy(origin.name));
    // Moving a jar helps only where it matters which loader has it.
    let spans_loaders = match cause {
        Cause::MissingClass { name, .. } => holders(survey, *name).next().is_some(),
        Cause::NoDriver { .. } => true,
        _ => involved.iter().any(|origin| origin.loader != involved[0].loader),
    };
    involved.iter().filter(|_| spans_loaders).for_each(|origin| list.move_across(origin));
    if let (
        Cause::MissingMember { .. }
        | Cause::Incompatible { .. }
        | Cause::Inaccessible { .. }
        | Cause::Unverifiable { .. },
        Some(target),
    ) = (cause, target)
    {
        list.borrow_another_version(target);
    }
    list.found
}

/// `first` and then `second`, unless one undoes or repeats the other.
pub(super) fn combine(
    survey: &Survey,
    catalogue: &Catalogue,
    first: &[Change],
    second: &[Change],
) -> Option<Vec<Change>> {
    let names_a_copy = |change: &Change| match change {
        Change::Remove(location) => holder(survey, location).is_none(),
        Change::Add { source, .. } => {
            holder(survey, source.location()).is_none() && catalogue.jar_at(&source.location().path).is_none()
        }
        _ => false,
    };
    if second.iter().any(names_a_copy) {
        return None;
    }
    let touches = |change: &Change| match change {
        Change::Remove(location) => location.to_string(),
        Change::Add { source, .. } => source.location().to_string(),
        Change::Delegate { application, .. } => application.clone(),
        other => format!("{other:?}"),
    };
    first.iter().all(|a| second.iter().all(|b| touches(a) != touches(b))).then(|| [first, second].concat())
}

/// The JVM option that grants the access between modules which `cause` is the refusal of.
pub fn missing_option(cause: &Cause, world: &World) -> Option<String> {
    let module_of = |class: &Origin| match world.modules().of(class.loader, class.name.package()) {
        ModuleRef::Named(id) => world.modules().get(id).name.as_str(),
        ModuleRef::Unnamed(_) => "ALL-UNNAMED",
    };
    match cause {
        Cause::Encapsulated { target, user, module, needs_opening } => {
            let (flag, package) = (if *needs_opening { "opens" } else { "exports" }, dotted(target.name.package()));
            Some(format!("--add-{flag}={module}/{package}={}", module_of(user)))
        }
        Cause::Unread { target, user } => Some(format!("--add-reads={}={}", module_of(user), module_of(target))),
        _ => None,
    }
}

struct Candidates<'a> {
    survey: &'a Survey<'a>,
    application: Option<&'a Application>,
    found: Vec<Vec<Change>>,
}

impl<'a> Candidates<'a> {
    fn push(&mut self, changes: Vec<Change>) {
        if !changes.is_empty() && !self.found.contains(&changes) {
            self.found.push(changes);
        }
    }

    fn option(&mut self, option: String) {
        self.push(vec![Change::JvmOption(option)]);
    }

    fn remove(&mut self, source: &Source) {
        if self.survey.is_movable(source) {
            self.push(vec![Change::Remove(source.location().clone())]);
        }
    }

    /// Puts the jar into `loader`, in place of `replaced` if there is one.
    fn add(&mut self, source: &Source, loader: LoaderId, replaced: Option<&Source>) {
        // A file of the same name would be overwritten, which is another change than the one that is tried.
        let mut others = self.survey.user_sources(loader).filter(|&other| Some(other) != replaced);
        let clashes = others.any(|other| other.location().file_name() == source.location().file_name());
        // The JVM's own loaders belong to the container's start-up scripts.
        let takes_jars = loader > LoaderId::SYSTEM;
        if takes_jars && !clashes && replaced.into_iter().chain([source]).all(|jar| self.survey.is_movable(jar)) {
            let addition = Change::Add { source: source.clone(), loader: self.survey.loader_name(loader) };
            let removal = replaced.map(|replaced| Change::Remove(replaced.location().clone()));
            self.push(removal.into_iter().chain([addition]).collect());
        }
    }

    /// Where a class has several copies: removes one, or has the webapp search in the other direction.
    fn choose_another_copy(&mut self, class: Name) {
        let Some(viewer) = self.application.map(|it| it.loader).or(self.survey.deployment.shared_loader) else {
            return;
        };
        let search = self.survey.world.search_class(viewer, class);
        let copies: Vec<_> = search.winner.into_iter().chain(search.hidden).collect();
        if copies.len() < 2 {
            return;
        }
        self.remove(&copies[0].source);
        let on_both_sides = [true, false].map(|own| copies.iter().any(|copy| (copy.loader == viewer) == own));
        if let (Some(Application { path, delegate: Some(delegate), .. }), [true, true]) =
            (self.application, on_both_sides)
        {
            self.push(vec![Change::Delegate { application: path.clone(), delegate: !delegate }]);
        }
        copies[1..].iter().for_each(|copy| self.remove(&copy.source));
    }

    /// Moves the webapp's jar to the shared loader, or a shared jar into the webapp.
    fn move_across(&mut self, origin: &Origin) {
        let (Some(application), Some(source)) = (self.application, &origin.source) else { return };
        if origin.loader != application.loader {
            self.add(source, application.loader, None);
            self.add(source, application.loader, Some(source));
        } else if let Some(shared) = self.survey.deployment.shared_loader {
            self.add(source, shared, Some(source));
        }
    }

    /// The jars with `class` that `loader` does not have, one of each content.
    fn donors(&self, class: Name, loader: LoaderId) -> Vec<(LoaderId, &'a Source)> {
        let mut donors: Vec<_> = holders(self.survey, class).filter(|&(holder, _)| holder != loader).collect();
        donors.sort_by_key(|&(holder, _)| Some(holder) != self.application.map(|application| application.loader));
        let mut seen = rustc_hash::FxHashSet::default();
        donors.retain(|(_, source)| self.survey.is_movable(source) && seen.insert(source.content_id()));
        donors.truncate(MOST_DONORS);
        donors
    }

    /// Gives `loader` a class that it misses.
    fn supply(&mut self, class: Name, loader: LoaderId) {
        for (holder, source) in self.donors(class, loader) {
            let is_own = self.application.is_some_and(|application| application.loader == holder);
            self.add(source, loader, is_own.then_some(source));
        }
        if let Some(module) = self.survey.world.modules().unresolved_with(class.package()) {
            self.option(format!("--add-modules={module}"));
        }
    }

    /// Takes the version of a library that a loader out of sight has.
    fn borrow_another_version(&mut self, class: &Origin) {
        let Some(present) = &class.source else { return };
        for (holder, source) in self.donors(class.name, class.loader) {
            let in_sight = self.survey.world.lineage(class.loader).any(|parent| parent == holder);
            if !in_sight && source.content_id() != present.content_id() {
                self.add(source, class.loader, Some(present));
            }
        }
    }
}
