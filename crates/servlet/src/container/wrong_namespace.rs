//! What is written for the other servlet namespace, and which the container therefore ignores without a word.

use deployment::{Place, ProblemKind};

use super::calls::listener_interfaces;
use super::initializers::service_file;
use crate::Namespace;
use crate::descriptor::Descriptor;
use crate::files::File;
use crate::scanner::Scanner;

const CLASS_ANNOTATIONS: [&str; 4] = [
    "servlet/annotation/WebServlet",
    "servlet/annotation/WebFilter",
    "servlet/annotation/WebListener",
    "websocket/server/ServerEndpoint",
];

impl Scanner<'_> {
    pub(super) fn report_wrong_namespace(&mut self, descriptor: &Descriptor) {
        let other = match self.app.namespace {
            Namespace::Javax => Namespace::Jakarta,
            Namespace::Jakarta => Namespace::Javax,
        };
        let mut ignored = self.ignored_initializers(other);
        ignored.extend(self.ignored_listeners(other, descriptor));
        if !descriptor.metadata_complete {
            ignored.extend(self.ignored_annotations(other));
            ignored.extend(self.ignored_callbacks(other, descriptor));
        }
        for (what, place) in ignored {
            let summary = format!("{what}, since this container knows only {}.*", self.app.namespace);
            self.report(ProblemKind::WrongNamespace, summary, Some(place));
        }
    }

    /// A library that has both service files works in both namespaces.
    fn ignored_initializers(&self, other: Namespace) -> Vec<(String, Place)> {
        let sources = self.world.loader(self.app.loader).sources().iter();
        let files = sources
            .filter(|source| !source.has_entry(&service_file(self.app.namespace)))
            .filter_map(|source| File::find(source, &service_file(other)));
        let first = |file: File| {
            let (name, line) = file.names().ok()?.into_iter().next()?;
            Some((format!("the {other}.servlet initializer {name} never runs"), file.place(line)))
        };
        files.filter_map(first).collect()
    }

    fn ignored_listeners(&self, other: Namespace, descriptor: &Descriptor) -> Vec<(String, Place)> {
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
    fn ignored_annotations(&self, other: Namespace) -> Vec<(String, Place)> {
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

    fn ignored_callbacks(&self, other: Namespace, descriptor: &Descriptor) -> Vec<(String, Place)> {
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
