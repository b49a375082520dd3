//! `ServletContainerInitializer` and `@HandlesTypes` (Servlet 8.2.4).

use deployment::{Action, OnFailure};
use loader::{Name, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::calls::{INITIALIZER, ON_STARTUP};
use super::components::Managed;
use crate::Namespace;
use crate::descriptor::Scanned;
use crate::files::File;
use crate::frameworks::Starter;
use crate::scanner::{Scanner, Subject, When};

/// Up to Java 8 a missing class in an annotation makes `getAnnotation` throw, which the container catches.
const LAST_JAVA_THAT_FORGIVES_MISSING_TYPES: u16 = 8;

pub(super) fn service_file(namespace: Namespace) -> String {
    format!("META-INF/services/{}", namespace.class(INITIALIZER).dotted())
}

pub(super) struct Initializer {
    object: Managed,
    /// The classes that match its `@HandlesTypes`.
    handed: Vec<Name>,
}

impl Scanner<'_> {
    /// Whether the application lets an initializer of a parent loader run.
    pub(crate) fn admits_initializer(&self, dotted: &str) -> bool {
        self.app.initializer_filter.as_ref().is_none_or(|filter| !filter.is_match(dotted))
    }

    /// Constructs every initializer, and loads the classes that they ask for.
    pub(super) fn create_initializers(&mut self, scanned: &Scanned) -> Vec<Initializer> {
        let objects = if self.app.rules.scans_annotations { self.listed_initializers(scanned) } else { Vec::new() };
        for object in &objects {
            self.call(object, Vec::new(), &When::STARTUP);
        }
        let load = |object: Managed| Initializer { handed: self.load_handled_types(&object.subject, scanned), object };
        objects.into_iter().map(load).collect()
    }

    /// Whether any initializer asks for the subtypes of a class.
    pub(super) fn needs_hierarchies(&self, initializers: &[Initializer]) -> bool {
        let mut handled = initializers.iter().flat_map(|it| self.handled_types(it.object.subject.class));
        self.scans_for_endpoints()
            || handled.any(|name| self.classes.get(name).is_some_and(|it| !it.access.is_annotation()))
    }

    pub(super) fn run_initializers(&mut self, initializers: Vec<Initializer>) {
        for Initializer { object, handed } in initializers {
            if self.classes.loads(object.subject.class) {
                if let Some(entry) = self.call(&object, ON_STARTUP.calls(self.app.namespace), &When::STARTUP) {
                    entry.handed = Some(handed);
                }
                self.start_frameworks(&Starter::new(&object.subject, &When::STARTUP));
            }
        }
    }

    /// Those of the parent loaders come first, whatever the delegation.
    fn listed_initializers(&mut self, scanned: &Scanned) -> Vec<Managed> {
        let path = service_file(self.app.namespace);
        let loader = self.world.loader(self.app.loader);
        let inherited = loader.parent.map(|parent| self.world.resources(parent, &path)).unwrap_or_default();
        let inherited = inherited.into_iter().map(|found| found.source).filter(|it| !self.app.provided.contains(it));
        let own: Vec<Source> = if scanned.is_ordered {
            let jars = scanned.fragments.iter().filter(|jar| self.app.jars.contains(jar));
            self.app.classes.iter().chain(jars).cloned().collect()
        } else {
            loader.sources().to_vec()
        };
        let sources: Vec<_> = inherited.map(|it| (it, true)).chain(own.into_iter().map(|it| (it, false))).collect();

        let mut initializers = Vec::<Managed>::new();
        let mut listed = FxHashSet::default();
        for (source, is_inherited) in sources {
            let Some(file) = File::find(&source, &path) else { continue };
            for (name, line) in self.understood(file.names()).unwrap_or_default() {
                let class = Name::from_dotted(&name);
                if (!is_inherited || self.admits_initializer(&name)) && listed.insert(class) {
                    let subject = Subject::new("initializer", class, file.place(line));
                    initializers.push(Managed { subject, cast: self.api(INITIALIZER) });
                }
            }
        }
        initializers
    }

    /// Loads the types that `@HandlesTypes` names and the classes that match them, and gives those classes.
    fn load_handled_types(&mut self, initializer: &Subject, scanned: &Scanned) -> Vec<Name> {
        let Some(class) = self.classes.get(initializer.class) else { return Vec::new() };
        let ignored = When::STARTUP.failing(OnFailure::Ignored);
        let is_forgiven = self.world.jdk().release() <= LAST_JAVA_THAT_FORGIVES_MISSING_TYPES;
        let when = if is_forgiven { &ignored } else { &When::STARTUP };
        let mut handed = Vec::new();
        for handled in self.handled_types(initializer.class) {
            self.add(&Subject::new("@HandlesTypes value", handled, class.place()), Action::Load, when);
            let mut matches = self.matches_of(handled, scanned);
            for &matched in &matches {
                self.add(&Subject::new("@HandlesTypes match", matched, class.place()), Action::Load, &ignored);
            }
            handed.append(&mut matches);
        }
        handed
    }

    fn handled_types(&self, initializer: Name) -> Vec<Name> {
        let Some(class) = self.classes.get(initializer) else { return Vec::new() };
        let details = self.classes.details(&class);
        let annotation = details.annotation(self.api("servlet/annotation/HandlesTypes"));
        annotation.into_iter().flat_map(|annotation| annotation.classes("value")).collect()
    }

    /// The scanned classes that extend `handled`, or have it as an annotation on themselves or on a member.
    fn matches_of(&self, handled: Name, scanned: &Scanned) -> Vec<Name> {
        let mut matches = self.catalogue.subtypes(handled);
        matches.extend(self.catalogue.annotated(handled).iter().map(|class| class.name));
        if self.may_annotate_members(handled) {
            let sources = [&self.app.classes[..], &scanned.fragments, &scanned.containers].concat();
            let by_member = sources.par_iter().flat_map_iter(|source| source.classes_with_annotated_members(handled));
            matches.extend(by_member.copied().collect::<Vec<_>>());
        }
        let mut seen = FxHashSet::default();
        matches.retain(|&name| seen.insert(name) && self.classes.get(name).is_none_or(|it| !it.access.is_annotation()));
        matches
    }

    /// Summaries leave out the annotations of members, so they are looked for only where `@Target` allows them.
    fn may_annotate_members(&self, name: Name) -> bool {
        let Some(class) = self.classes.get(name).filter(|class| class.access.is_annotation()) else { return false };
        let details = self.classes.details(&class);
        let is_member = |target: &str| ["FIELD", "METHOD", "CONSTRUCTOR"].contains(&target);
        details.annotation(Name::new("java/lang/annotation/Target")).is_none_or(|it| it.texts("value").any(is_member))
    }
}
