//! What is written for the other servlet namespace, and which the container therefore ignores without a word.

use deployment::{Place, ProblemKind};
use loader::Name;

use super::calls::listener_interfaces;
use super::initializers::service_file;
use crate::Namespace;
use crate::classes::Class;
use crate::descriptor::Descriptor;
use crate::files::File;
use crate::scanner::Scanner;

const CLASS_ANNOTATIONS: [&str; 4] = [
    "servlet/annotation/WebServlet",
    "servlet/annotation/WebFilter",
    "servlet/annotation/WebListener",
    "websocket/server/ServerEndpoint",
];

/// What is ignored, in words, and where it is.
type Ignored = (String, Place);

impl Scanner<'_> {
    pub(super) fn report_wrong_namespace(&mut self, descriptor: &Descriptor) {
        let other = match self.app.namespace {
            Namespace::Javax => Namespace::Jakarta,
            Namespace::Jakarta => Namespace::Javax,
        };
        let (own_initializers, mut parts) = self.ignored_initializers(other);
        let mut entry_points = own_initializers;
        entry_points.extend(self.ignored_listeners(other, descriptor));
        if !descriptor.metadata_complete {
            entry_points.extend(self.ignored_annotations(other));
            parts.extend(self.ignored_callbacks(other, descriptor));
        }
        for (kind, ignored) in [(ProblemKind::IgnoredEntryPoint, entry_points), (ProblemKind::WrongNamespace, parts)] {
            for (what, place) in ignored {
                let summary = format!("{what}, since this container knows only {}.*", self.app.namespace);
                self.report(kind, summary, Some(place));
            }
        }
    }

    /// The initializers that would start the application, and those that only serve a library, as Logback's does.
    fn ignored_initializers(&self, other: Namespace) -> (Vec<Ignored>, Vec<Ignored>) {
        let (mut own, mut of_libraries) = (Vec::new(), Vec::new());
        // A library that has both service files works in both namespaces.
        let sources = self.world.loader(self.app.loader).sources().iter();
        let sources = sources.filter(|source| !source.has_entry(&service_file(self.app.namespace)));
        for file in sources.filter_map(|source| File::find(source, &service_file(other))) {
            let names = file.names().unwrap_or_default();
            let Some((name, line)) = names.first() else { continue };
            let ignored = (format!("the {other}.servlet initializer {name} never runs"), file.place(*line));
            let starts_application = self.app.classes.contains(&file.source)
                || names.iter().any(|(name, _)| self.would_be_handed_application(Name::from_dotted(name), other));
            if starts_application { own.push(ignored) } else { of_libraries.push(ignored) }
        }
        (own, of_libraries)
    }

    /// Whether a class in WEB-INF/classes is of a type that the initializer asks for.
    fn would_be_handed_application(&self, initializer: Name, other: Namespace) -> bool {
        let Some(initializer) = self.classes.get(initializer) else { return false };
        let details = self.classes.details(&initializer);
        let annotation = details.annotation(other.class("servlet/annotation/HandlesTypes"));
        let handled: Vec<Name> = annotation.into_iter().flat_map(|annotation| annotation.classes("value")).collect();
        let is_handled = |class: Class| {
            let lineage = self.classes.lineage(class.name);
            handled.iter().any(|wanted| lineage.contains(wanted) || class.annotations.contains(wanted))
        };
        let own_classes = self.app.classes.iter().flat_map(|source| source.class_names());
        !handled.is_empty() && own_classes.filter_map(|&name| self.classes.get(name)).any(is_handled)
    }

    fn ignored_listeners(&self, other: Namespace, descriptor: &Descriptor) -> Vec<Ignored> {
        let mut ignored = Vec::new();
        for listener in &descriptor.listeners {
            let Some(class) = listener.class.filter(|&class| self.classes.loads(class)) else { continue };
            let lineage = self.classes.lineage(class);
            let listens = |namespace: Namespace| listener_interfaces().any(|it| lineage.contains(&namespace.class(it)));
            if listens(other) && !listens(self.app.namespace) {
                let what = format!("the {other}.servlet listener {} is never called", class.dotted());
                ignored.push((what, listener.place.clone()));
            }
        }
        ignored
    }

    /// One for each kind of annotation.
    fn ignored_annotations(&self, other: Namespace) -> Vec<Ignored> {
        let own_sources = self.world.loader(self.app.loader).sources();
        let summarise = |path: &str| {
            let mut classes =
                self.catalogue.annotated(other.class(path)).iter().filter(|class| {
                    own_sources.contains(&class.source) && !class.annotations.contains(&self.api(path))
                });
            let first = classes.next()?;
            let more = match classes.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            Some((
                format!("@{} is ignored on {}{more}", other.class(path).dotted(), first.name.dotted()),
                first.place(),
            ))
        };
        CLASS_ANNOTATIONS.into_iter().filter_map(summarise).collect()
    }

    fn ignored_callbacks(&self, other: Namespace, descriptor: &Descriptor) -> Vec<Ignored> {
        let mut ignored = Vec::new();
        for component in descriptor.listeners.iter().chain(&descriptor.filters).chain(&descriptor.servlets) {
            let Some(class) = component.class.filter(|&class| self.classes.loads(class)) else { continue };
            for method in self.classes.annotated_methods(class) {
                for path in ["annotation/PostConstruct", "annotation/PreDestroy", "annotation/Resource"] {
                    if method.has(other.class(path)) && !method.has(self.api(path)) {
                        let (annotation, class) = (other.class(path).dotted(), class.dotted());
                        let what = format!("@{annotation} is ignored on {class}.{}", method.member.name);
                        ignored.push((what, component.place.clone()));
                    }
                }
            }
        }
        ignored
    }
}
