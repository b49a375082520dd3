//! The state of one scan, and the entries and problems that it has found.

use deployment::{Action, Entry, Guard, InputError, ObjectKey, OnFailure, Phase, Place, Problem, ProblemKind};
use loader::{Cause, Exception, Failure, Name, World};

use crate::classes::{Catalogue, Classes};
use crate::descriptor::Parameters;
use crate::frameworks::Started;
use crate::{Scan, ScanConfig};

pub(crate) const ILLEGAL_ARGUMENT: &str = "java.lang.IllegalArgumentException";

pub(crate) struct Scanner<'a> {
    pub(crate) world: &'a World,
    pub(crate) app: &'a ScanConfig,
    pub(crate) classes: Classes<'a>,
    /// The classes that the container scans.
    pub(crate) catalogue: Catalogue,
    pub(crate) context_parameters: Parameters,
    pub(crate) started: Started,
    pub(crate) found: Scan,
}

/// When an entry runs, and what comes of its failure.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct When {
    pub(crate) phase: Phase,
    pub(crate) on_failure: OnFailure,
    pub(crate) guards: Vec<Guard>,
}

impl When {
    pub(crate) const STARTUP: Self = Self { phase: Phase::Startup, on_failure: OnFailure::Fatal, guards: Vec::new() };
    pub(crate) const REQUEST: Self = Self { phase: Phase::Request, on_failure: OnFailure::Logged, guards: Vec::new() };

    /// The same conditions in a later phase, in which no failure stops the application.
    pub(crate) fn later(&self, phase: Phase) -> Self {
        Self { phase, ..self.failing(OnFailure::Logged) }
    }

    pub(crate) fn failing(&self, on_failure: OnFailure) -> Self {
        Self { on_failure, ..self.clone() }
    }

    pub(crate) fn guarded(mut self, guard: Guard) -> Self {
        if !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
        self
    }

    /// Adds a condition that files cannot show.
    pub(crate) fn only_if(&self, words: impl Into<String>) -> Self {
        self.clone().guarded(Guard(words.into()))
    }

    pub(crate) fn only_if_any(self, words: &Option<String>) -> Self {
        words.iter().fold(self, |when, words| when.only_if(words))
    }

    pub(crate) fn is_sure(&self) -> bool {
        self.guards.is_empty()
    }

    /// The first of its conditions, in words that complete "only if".
    pub(crate) fn condition(&self) -> Option<&str> {
        self.guards.first().map(|Guard(words)| words.as_str())
    }

    /// The kind of a failure at this time that is not the JVM's.
    pub(crate) fn problem_kind(&self) -> ProblemKind {
        match self.on_failure {
            OnFailure::Fatal if self.is_sure() => ProblemKind::Fatal,
            OnFailure::Logged if self.is_sure() => ProblemKind::Broken,
            _ => ProblemKind::Skipped,
        }
    }
}

/// A class in some role, and the place that names it.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) role: String,
    pub(crate) class: Name,
    pub(crate) place: Option<Place>,
}

impl Subject {
    pub(crate) fn new(role: &str, class: Name, place: Place) -> Self {
        Self { role: role.to_owned(), class, place: Some(place) }
    }
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(world: &'a World, app: &'a ScanConfig) -> Self {
        Self {
            world,
            app,
            classes: Classes::new(world, app),
            catalogue: Catalogue::default(),
            context_parameters: Parameters::new(),
            started: Started::default(),
            found: Scan::default(),
        }
    }

    /// The class at `path` in the container's namespace.
    pub(crate) fn api(&self, path: &str) -> Name {
        self.app.namespace.class(path)
    }

    /// Whether the container has the API that `path` is part of.
    pub(crate) fn container_has(&self, path: &str) -> bool {
        self.world.locate(self.app.container_loader, self.api(path)).is_some()
    }

    pub(crate) fn add(&mut self, subject: &Subject, action: Action, when: &When) -> &mut Entry {
        let mut entry = Entry::new(&subject.role, subject.class, self.app.loader, action);
        entry.declared_at = subject.place.clone();
        entry.starter = self.started.starter.clone().filter(|_| !self.is_in_own_file(&subject.place));
        entry.phase = when.phase;
        entry.on_failure = when.on_failure;
        entry.guards = when.guards.clone();
        self.found.entries.push_mut(entry)
    }

    /// The entries that `list` adds, for something else to run.
    pub(crate) fn listed_apart(&mut self, list: impl FnOnce(&mut Self)) -> Vec<Entry> {
        let start = self.found.entries.len();
        list(self);
        self.found.entries.split_off(start)
    }

    pub(crate) fn new_object_key(&mut self) -> ObjectKey {
        self.started.objects += 1;
        ObjectKey(self.started.objects)
    }

    /// Keeps a problem that shows `when`.
    pub(crate) fn keep_at(&mut self, mut problem: Problem, when: &When) {
        problem.phase = when.phase;
        problem.details.extend(when.condition().map(|words| format!("It matters only if {words}.")));
        self.keep(problem);
    }

    pub(crate) fn report(&mut self, kind: ProblemKind, summary: impl Into<String>, place: Option<Place>) {
        self.keep(Problem::new(kind, summary, place));
    }

    pub(crate) fn keep(&mut self, problem: Problem) {
        if !self.found.problems.iter().any(|it| it.summary == problem.summary && it.place == problem.place) {
            self.found.problems.push(problem);
        }
    }

    /// The contents of a file; or nothing, with a problem that says why answers may be incomplete.
    pub(crate) fn understood<T>(&mut self, read: Result<T, InputError>) -> Option<T> {
        read.map_err(|error| self.keep(not_understood(error))).ok()
    }

    /// `text` with each `${name}` and `${name:-default}` replaced by the system property, as far as it is known.
    pub(crate) fn expand(&self, text: &str) -> String {
        deployment::java::expand(text, |name| self.property(name))
    }

    pub(crate) fn property(&self, name: &str) -> Option<&'a str> {
        self.app.properties.get(name).map(String::as_str).or(self.world.options().property(name))
    }

    /// Whether the place is in a file of the application's own, and not in one of its libraries.
    pub(crate) fn is_in_own_file(&self, place: &Option<Place>) -> bool {
        let Some(Place { file, .. }) = place else { return false };
        if self.app.program.is_none() {
            return !file.to_string().contains(".jar!/");
        }
        // A program's own files are in a jar too.
        let is_in_own_archive =
            self.app.roots.iter().chain(&self.app.classes).any(|it| it.location().path == file.path);
        file.inner.as_ref().is_none_or(|inner| is_in_own_archive && !inner.contains(".jar!/"))
    }
}

pub(crate) fn not_understood(error: InputError) -> Problem {
    let summary = format!("the classes that this file names are not checked: {}", error.message);
    // A file that was parsed, and has a mistake, gives its real reader no classes either.
    let is_unread = error.excerpt.is_none() || deployment::xml::may_be_well_formed(&error);
    let kind = if is_unread { ProblemKind::Unchecked } else { ProblemKind::NotUnderstood };
    Problem::new(kind, summary, error.place.map(|place| *place))
}

/// A problem whose exception's message says it all.
pub(crate) fn thrown(kind: ProblemKind, exception: &str, message: String, place: Option<Place>) -> Problem {
    let mut problem = Problem::new(kind, &message, place);
    problem.failure = Some(Failure::new(Exception::named(exception), message, Cause::Other));
    problem
}

/// The `IllegalArgumentException` with which the container refuses an application.
pub(crate) fn illegal(message: String, place: &Place) -> Problem {
    thrown(ProblemKind::Fatal, ILLEGAL_ARGUMENT, message, Some(place.clone()))
}

/// What comes of XML that cannot be read or parsed. Limits that only wholoads has refuse nothing.
pub(crate) fn unparsable(kind: ProblemKind, error: InputError) -> Problem {
    if deployment::xml::may_be_well_formed(&error) {
        return not_understood(error);
    }
    let place = error.place.map(|place| *place);
    match error.excerpt {
        Some(_) => thrown(kind, "org.xml.sax.SAXParseException", error.message, place),
        // No parser has seen the text.
        None => {
            let name = place.as_ref().map_or("the file", |place| place.file.file_name());
            Problem::new(kind, format!("{name} cannot be read: {}", error.message), place)
        }
    }
}

/// The class that `text` names, unless it is a placeholder or no class name at all.
pub(crate) fn class_named(text: &str) -> Option<Name> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$');
    let text = text.trim();
    text.split('.').all(is_word).then(|| Name::from_dotted(text))
}

/// The items of a list that is separated by commas, semicolons or white space.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|item| !item.is_empty())
}
