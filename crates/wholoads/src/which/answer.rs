//! One answer of `which`, as data.

use std::borrow::Cow;

use deployment::Deployment;
use loader::{ClassId, Failure, Found, LoaderId, Lookup, Name, Search, SearchStep, Source, Vm, World};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::names::{similar_classes, similar_resources};
use crate::report::JarOrder;

/// Who loads one name for one loader.
#[derive(Serialize, JsonSchema, Default)]
pub(crate) struct Answer<'a> {
    /// The name as it was given.
    pub(super) name: &'a str,
    /// The binary name of the class, where it differs from `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) class: Option<String>,
    /// The loader that was asked.
    pub(super) asked: &'a str,
    /// The defining loader. Absent if there is an `exception`, or no such resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) loader: Option<&'a str>,
    /// The jar, class folder or JDK module. If `order` is `unknown`, it only stands for `one_of`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<Cow<'a, str>>,
    /// For a resource, every copy in the order of `getResources`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sources: Option<Vec<Cow<'a, str>>>,
    /// The class of what the JVM throws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) exception: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<&'a str>,
    /// Present when the winner depends on the order in which a disk lists jars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) order: Option<JarOrder>,
    /// With `order`: the winner is one of these.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) one_of: Vec<Cow<'a, str>>,
    /// The other copies that the search could reach, in the order in which it would.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) hidden: Vec<OtherCopy<'a>>,
    /// The search. With `--names-from`, this and the fields below need `--steps`.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) steps: Vec<Step<'a>>,
    /// If the search finds nothing: the copies that it cannot reach.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) out_of_reach: Vec<OtherCopy<'a>>,
    /// If no loader has the name: names that may have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) suggestions: Vec<String>,
}

/// A copy that does not win.
#[derive(Serialize, JsonSchema)]
pub(super) struct OtherCopy<'a> {
    pub(super) loader: &'a str,
    pub(super) source: Cow<'a, str>,
    /// Whether it has the same bytes as the winner, where both can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) identical: Option<bool>,
}

/// One step of a search. A step that asks another loader is followed by that loader's steps, one deeper.
#[derive(Serialize, JsonSchema)]
pub(super) struct Step<'a> {
    pub(super) depth: usize,
    /// The loader that takes the step.
    pub(super) loader: &'a str,
    pub(super) action: Action,
    /// The loader that is asked, or whose sources are searched.
    pub(super) target: &'a str,
    pub(super) reason: &'static str,
    /// The source in which this step, or one nested under it, finds the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) found: Option<Cow<'a, str>>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    /// Searches the target's own sources.
    Search,
    /// Delegates to the target.
    Ask,
    /// Delegates to the target only if that has the class file as a resource.
    Probe,
}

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
        let print = |source: &Source| source.has_code().then(|| source.fingerprint(entry)).flatten();
        let winning = search.winner.as_ref().filter(|_| !search.hidden.is_empty()).and_then(|it| print(&it.source));
        let other = |loader, source: &Source| OtherCopy {
            loader: self.name_of(loader),
            source: self.path_of(source),
            identical: winning.and_then(|winning| Some(print(source)? == winning)),
        };
        answer.hidden = search.hidden.iter().map(|copy| other(copy.loader, &copy.source)).collect();
        if let Some((order, rivals)) = search.winner.as_ref().and_then(|winner| self.rivals(winner, copies)) {
            (answer.order, answer.one_of) = (Some(order), rivals);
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
