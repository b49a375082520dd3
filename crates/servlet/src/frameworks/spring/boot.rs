//! Spring Boot: auto-configuration, and WARs that are also executable.

use deployment::{Action, Place, ProblemKind};
use loader::Name;

use super::Context;
use super::annotated::spring_name;
use crate::annotations::Annotation;
use crate::scanner::{Scanner, When, class_named, items};

const FACTORIES: &str = "classpath*:META-INF/spring.factories";
const FACTORIES_KEY: &str = "org.springframework.boot.autoconfigure.EnableAutoConfiguration";
const IMPORTS: &str = "classpath*:META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
const PROPERTIES: [&str; 2] = ["/WEB-INF/classes/application*", "/WEB-INF/classes/config/application*"];

impl Context<'_, '_> {
    /// `annotations` are those of the class that enables auto-configuration.
    pub(super) fn auto_configure(&mut self, annotations: &[Annotation], when: &When) {
        let mut listed = Vec::new();
        for file in self.scanner.files_at(IMPORTS) {
            let names = self.scanner.understood(file.names()).unwrap_or_default();
            listed.extend(names.into_iter().map(|(name, line)| (name, file.place(line))));
        }
        for file in self.scanner.files_at(FACTORIES) {
            for (key, names, line) in self.scanner.understood(file.properties()).unwrap_or_default() {
                if key == FACTORIES_KEY {
                    listed.extend(items(&names).map(|name| (name.to_owned(), file.place(line))));
                }
            }
        }
        let mut excluded = Vec::new();
        for annotation in annotations {
            if ["SpringBootApplication", "EnableAutoConfiguration"].contains(&spring_name(annotation)) {
                excluded.extend(annotation.classes("exclude"));
                excluded.extend(annotation.texts("excludeName").filter_map(class_named));
            }
        }
        let mut settings = PROPERTIES.iter().flat_map(|location| self.scanner.files_at(location));
        let may_exclude = self.scanner.property("spring.autoconfigure.exclude").is_some()
            || settings.any(|file| file.bytes().is_ok_and(|it| String::from_utf8_lossy(&it).contains("autoconfigure")));
        let when = if may_exclude { when.only_if("no property excludes the auto-configuration") } else { when.clone() };

        // Boot 3 no longer reads the key in spring.factories, and is the first to need the jakarta namespace.
        let reads_factories = self.scanner.app.namespace == crate::Namespace::Javax;
        for (name, place) in listed {
            let is_read = reads_factories || place.file.file_name() != "spring.factories";
            if let Some(class) = class_named(&name).filter(|class| is_read && !excluded.contains(class)) {
                self.add_class(class, Some(place), &when);
            }
        }
    }
}

impl Scanner<'_> {
    pub(super) fn is_boot_initializer(&self, class: Name) -> bool {
        let is_boots = |name: &Name| {
            name.starts_with("org/springframework/boot/") && name.ends_with("/SpringBootServletInitializer")
        };
        self.classes.lineage(class).iter().any(is_boots)
    }

    /// A container never calls `main`, and never reads `WEB-INF/lib-provided`.
    pub(in crate::frameworks) fn report_unstarted_spring_boot(&mut self) {
        let Some(root) = self.app.roots.iter().find(|root| root.has_entry("WEB-INF")) else { return };
        let Some(main) = root.manifest().and_then(|manifest| manifest.get("Start-Class")) else { return };
        let mut own_classes = self.app.classes.iter().flat_map(|source| source.class_names());
        let used = self.found.entries.iter().filter(|entry| matches!(entry.action, Action::Use(_)));
        let mut entry_classes = used.map(|entry| &entry.class);
        let is_initializer = |&class: &Name| self.is_boot_initializer(class);
        if !entry_classes.any(is_initializer) && !own_classes.any(is_initializer) {
            let summary = format!("{main} never starts here, since no class extends SpringBootServletInitializer");
            let place = Place::new(root.location().join("META-INF/MANIFEST.MF"), None);
            self.report(ProblemKind::Skipped, summary, Some(place));
        }
    }
}
