//! What a container calls in a webapp as it starts it, in the order of Tomcat's `StandardContext.startInternal`.

mod archives;
mod calls;
mod components;
mod cycles;
mod initializers;
mod program;
mod registrations;
mod websocket;
mod wrong_namespace;

use deployment::{Action, OnFailure, Problem};
use loader::Name;

pub use self::program::Program;
use crate::Reflection;
use crate::classes::Class;
use crate::descriptor::{Component, Descriptor, Effective, names_in};
use crate::scanner::{Scanner, Subject, When};
use deployment::java::hash_map_bucket;

impl Scanner<'_> {
    pub(crate) fn start_context(&mut self) {
        let effective = match self.configure() {
            Ok(effective) => effective,
            Err(refusal) => return self.keep(*refusal),
        };
        let descriptor = &effective.descriptor;
        self.context_parameters = descriptor.parameters.clone();
        let (filters, servlets) = (in_hash_order(&descriptor.filters), in_hash_order(&descriptor.servlets));

        let initializers = self.create_initializers(&effective.scanned);
        if self.app.rules.parses_every_class
            && self.needs_hierarchies(&initializers)
            && self.meets_cycle(&effective.scanned)
        {
            return;
        }
        self.load_referenced_types(descriptor);
        if !descriptor.metadata_complete && self.app.rules.reflection != Reflection::Never {
            self.reflect_over("listener", descriptor.listeners.iter());
            self.reflect_over("filter", filters.iter().copied());
            let at_start = servlets.iter().copied().filter(|it| !it.class.is_some_and(|it| self.fails_only_above(it)));
            self.reflect_over("servlet", at_start.collect::<Vec<_>>().into_iter());
        }

        self.deploy_endpoints();
        let libraries = self.tag_libraries(descriptor);
        self.create_library_listeners(&libraries.listeners, descriptor);
        self.run_initializers(initializers);
        self.start_listeners(&libraries.listeners, descriptor);
        let mapped_filters = names_in(&descriptor.filter_mappings);
        for filter in filters {
            self.start_filter(filter, mapped_filters.contains(&filter.name), descriptor);
        }
        self.start_servlets(servlets, descriptor);
        self.start_remaining_frameworks();
        self.compile_pages(&libraries, descriptor);

        let registrations = self.registrations(descriptor);
        self.found.registrations.extend(registrations);
        self.report_wrong_namespace(descriptor);
        self.found.entries.sort_by_key(|entry| entry.phase);
    }

    /// Reads the application's files, or fails as the container does before it runs any code.
    fn configure(&mut self) -> Result<Effective, Box<Problem>> {
        self.open_archives()?;
        let effective = self.effective_descriptor()?;
        if self.app.rules.parses_every_class {
            self.read_scanned_jars(&effective.scanned)?;
        }
        Ok(effective)
    }

    /// The types of JNDI entries, and the classes into which they are injected.
    fn load_referenced_types(&mut self, descriptor: &Descriptor) {
        for reference in &descriptor.references {
            if let Some(class) = reference.class.filter(|class| !class.starts_with("java/")) {
                let subject = Subject::new(reference.element, class, reference.place.clone());
                if reference.element == "env-entry" {
                    let when = When::REQUEST.only_if(format!("the application looks up {}", reference.name));
                    self.add(&subject, Action::Initialise, &when).loaders = vec![self.app.container_loader];
                } else {
                    self.add(&subject, Action::Load, &When::STARTUP.failing(OnFailure::Ignored));
                }
            }
            for &target in &reference.injected_into {
                self.reflect_if_it_loads(&Subject::new("injection target", target, reference.place.clone()));
            }
        }
    }

    /// The search for `@Resource`, which covers servlets that no request has asked for.
    fn reflect_over<'c>(&mut self, role: &str, components: impl Iterator<Item = &'c Component>) {
        for subject in components.filter_map(|component| component.subject(role)) {
            self.reflect_if_it_loads(&subject);
        }
    }

    /// Whether a missing type is in the signatures of a class's superclasses and not in its own. The container meets
    /// those only as it creates the class, while an entry that reflects covers them all.
    fn fails_only_above(&self, class: Name) -> bool {
        let names_missing_type = |class: &Class| {
            let members = class.fields.iter().chain(class.methods.iter().filter(|it| !it.name.starts_with('<')));
            let mut types = members.flat_map(|it| it.descriptor.split(';').filter_map(|part| part.split_once('L')));
            types.any(|(_, name)| !self.classes.loads(Name::new(name)))
        };
        match self.classes.own_superclasses(class).split_first() {
            Some((own, above)) => above.iter().any(names_missing_type) && !names_missing_type(own),
            None => false,
        }
    }

    /// Here the container ignores a class that does not load, but not a failure to reflect over one that does.
    fn reflect_if_it_loads(&mut self, subject: &Subject) {
        if self.classes.loads(subject.class) && !self.is_containers(subject.class) {
            self.add(subject, Action::Introspect, &When::STARTUP);
        }
    }
}

impl Component {
    fn subject(&self, role: &str) -> Option<Subject> {
        Some(Subject::new(role, self.class?, self.place.clone()))
    }
}

/// The order of a `java.util.HashMap` by name, in which Tomcat keeps filters and servlets.
fn in_hash_order(components: &[Component]) -> Vec<&Component> {
    let mut ordered: Vec<_> = components.iter().collect();
    ordered.sort_by_cached_key(|component| hash_map_bucket(&component.name, components.len()));
    ordered
}
