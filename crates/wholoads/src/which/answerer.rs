//! Works out the answers of `which`.

use std::borrow::Cow;

use deployment::Deployment;
use loader::{ClassId, Failure, Found, LoaderId, Lookup, Name, Search, SearchStep, Source, Vm, World};
use rustc_hash::FxHashMap;

use super::answer::{Action, Answer, OtherCopy, Step};
use super::names::{similar_classes, similar_resources};
use crate::report::JarOrder;

/// What came of loading a class, and perhaps linking it.
pub(crate) type Outcome = Result<ClassId, Failure>;

/// Makes answers about one deployment.
pub(crate) struct Answerer<'a> {
    deployment: &'a Deployment,
    /// Each source's path, worked out once.
    paths: FxHashMap<&'a Source, String>,
    with_steps: bool,
}

impl<'a> Answerer<'a> {
    pub(crate) fn new(deployment: &'a Deployment, with_steps: bool) -> Self {
        let sources = deployment.world.loaders().flat_map(|(_, loader)| loader.sources());
        let paths = sources.map(|source| (source, source.location().relative_to(&deployment.root))).collect();
        Self { deployment, paths, with_steps }
    }

    pub(crate) fn class(&self, typed: &'a str, name: Name, asked: LoaderId, vm: &Vm, got: &'a Outcome) -> Answer<'_> {
        let mut answer = Answer { name: typed, asked: self.name_of(asked), ..Answer::default() };
        // Compares without making the dotted name, since `--names-from` asks for very many.
        let undotted = |byte| if byte == b'.' { b'/' } else { byte };
        if typed.contains('/') || !typed.bytes().map(undotted).eq(name.bytes()) {
            answer.class = Some(name.dotted());
        }
        match got {
            Ok(id) => {
                answer.loader = Some(self.name_of(vm.class(*id).loader));
                answer.source = vm.class(*id).source.as_ref().map(|source| self.path_of(source));
            }
            Err(failure) => {
                answer.exception = Some(failure.exception.as_str());
                answer.message = failure.message.as_deref();
            }
        }
        let copies = self.copies(name);
        // Most classes have one copy, and then a search has nothing to add.
        if !name.is_array() && (self.with_steps || copies.len() > 1) {
            self.add_search(&mut answer, self.world().search_class(asked, name), &format!("{name}.class"), &copies);
            if self.with_steps && copies.is_empty() {
                answer.suggestions = similar_classes(self.world(), name);
            }
        }
        answer
    }

    /// Where the search for a class ends, with nothing loaded. The answer does not name the class.
    pub(super) fn search(&self, name: Name, asked: LoaderId) -> Answer<'_> {
        let search = self.world().search_class(asked, name);
        let mut answer = self.ending_of(&search, asked);
        self.add_search(&mut answer, search, &format!("{name}.class"), &self.copies(name));
        answer
    }

    fn ending_of(&self, search: &Search, asked: LoaderId) -> Answer<'_> {
        let loader = search.winner.as_ref().map(|winner| self.name_of(winner.loader));
        let source = search.winner.as_ref().map(|winner| self.path_of(&winner.source));
        Answer { asked: self.name_of(asked), loader, source, ..Answer::default() }
    }

    fn copies(&self, name: Name) -> smallvec::SmallVec<[(LoaderId, &'a Source); 2]> {
        let loaders = self.world().loaders();
        loaders.flat_map(|(id, loader)| loader.sources_with_class(name).map(move |it| (id, it))).collect()
    }

    pub(crate) fn resource(&self, typed: &'a str, path: &str, asked: LoaderId) -> Answer<'_> {
        let search = self.world().search_resource(asked, path);
        let mut answer = Answer { name: typed, ..self.ending_of(&search, asked) };
        answer.sources = Some(self.world().resources(asked, path).iter().map(|it| self.path_of(&it.source)).collect());
        let entry = path.trim_start_matches('/');
        let sources = self.world().loaders().flat_map(|(id, loader)| loader.sources().iter().map(move |it| (id, it)));
        let copies: Vec<_> = sources.filter(|(_, source)| source.has_entry(entry)).collect();
        self.add_search(&mut answer, search, entry, &copies);
        if self.with_steps && copies.is_empty() {
            answer.suggestions = similar_resources(self.world(), entry);
        }
        answer
    }

    fn add_search<'s>(&'s self, answer: &mut Answer<'s>, search: Search, entry: &str, copies: &[(LoaderId, &Source)]) {
        let fingerprint = |source: &Source| if source.has_code() { source.fingerprint(entry) } else { None };
        // A fingerprint may read the file, so it is taken only where there is a copy to compare with.
        let winning = match &search.winner {
            Some(winner) if !search.hidden.is_empty() => fingerprint(&winner.source),
            _ => None,
        };
        let other = |loader, source: &Source| OtherCopy {
            loader: self.name_of(loader),
            source: self.path_of(source),
            identical: winning.and_then(|winning| Some(fingerprint(source)? == winning)),
        };
        answer.hidden = search.hidden.iter().map(|copy| other(copy.loader, &copy.source)).collect();
        if let Some((order, rivals)) = search.winner.as_ref().and_then(|winner| self.rivals(winner, copies)) {
            answer.order = Some(order);
            answer.one_of = rivals;
        }
        if self.with_steps {
            answer.steps = search.steps.iter().map(|step| self.step(step)).collect();
            if search.winner.is_none() {
                answer.out_of_reach = copies.iter().map(|&(loader, source)| other(loader, source)).collect();
            }
        }
    }

    /// The copies, the winner among them, of which the disk decides the first.
    fn rivals(&self, winner: &Found, copies: &[(LoaderId, &Source)]) -> Option<(JarOrder, Vec<Cow<'_, str>>)> {
        let loader = self.world().loader(winner.loader);
        let runs = loader.unordered.iter().map(|run| (JarOrder::of(run), &loader.sources()[run.sources.clone()]));
        let contests = runs.filter(|(_, run)| run.contains(&winner.source)).map(|(order, run)| {
            let rivals = copies.iter().filter(|&&(id, source)| id == winner.loader && run.contains(source));
            (order, rivals.map(|(_, source)| self.path_of(source)).collect::<Vec<_>>())
        });
        // Of two runs that overlap, the wider one counts only if it has a rival more.
        contests.min_by_key(|(_, rivals)| std::cmp::Reverse(rivals.len())).filter(|(_, rivals)| rivals.len() > 1)
    }

    fn step(&self, step: &SearchStep) -> Step<'_> {
        let (action, target) = match step.lookup {
            Lookup::Ask(other) | Lookup::AskThroughJvm(other) => (Action::Ask, other),
            Lookup::Probe(other) => (Action::Probe, other),
            Lookup::OwnOf(other) | Lookup::Source(other, _) => (Action::Search, other),
            _ => (Action::Search, step.loader),
        };
        Step {
            depth: step.depth,
            loader: self.name_of(step.loader),
            action,
            target: self.name_of(target),
            reason: step.reason,
            found: step.found.as_ref().map(|found| self.path_of(&found.source)),
        }
    }

    fn world(&self) -> &'a World {
        &self.deployment.world
    }

    fn name_of(&self, loader: LoaderId) -> &'a str {
        &self.world().loader(loader).name
    }

    fn path_of(&self, source: &Source) -> Cow<'_, str> {
        let known = self.paths.get(source).map(|path| Cow::Borrowed(path.as_str()));
        known.unwrap_or_else(|| source.location().relative_to(&self.deployment.root).into())
    }
}
