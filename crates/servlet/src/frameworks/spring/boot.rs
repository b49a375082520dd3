//! Spring Boot: auto-configuration, and WARs that are also executable.

use deployment::{Action, Place, ProblemKind};
use loader::Name;

use super::Context;
use super::annotated::spring_name;
use crate::annotations::Annotation;
use crate::scanner::{Scanner, Subject, When, class_named, items};

const FACTORIES: &str = "classpath*:META-INF/spring.factories";
const FACTORIES_KEY: &str = "org.springframework.boot.autoconfigure.EnableAutoConfiguration";
const IMPORTS: &str = "classpath*:META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
const PROPERTIES: [&str; 2] = ["/WEB-INF/classes/application*", "/WEB-INF/classes/config/application*"];
const YAML_FILES: [&str; 4] =
    ["application.yml", "application.yaml", "config/application.yml", "config/application.yaml"];
const YAML_PARSER: &str = "org/yaml/snakeyaml/Yaml";
/// New in Boot 2, which is the first to refuse a YAML file that it has no parser for.
const YAML_LOADER: &str = "org/springframework/boot/env/OriginTrackedYamlLoader";
const CONFIG_SETTINGS: [&str; 2] = ["spring.config.name", "spring.config.location"];

impl Context<'_, '_> {
    /// Boot needs a parser for its YAML file. `strings` are the constants in the initializer's code.
    pub(super) fn read_yaml(&mut self, strings: &[String], when: &When) {
        let scanner = &mut *self.scanner;
        let file = YAML_FILES.iter().find_map(|path| scanner.files_at(&format!("classpath:{path}")).pop());
        let Some(file) = file.filter(|_| scanner.classes.exists(Name::new(YAML_LOADER))) else { return };
        let is_set = |name: &&str| {
            scanner.property(name).is_some()
                || scanner.parameter(None, name).is_some()
                || strings.iter().any(|text| text.contains(name))
        };
        let may_look_elsewhere = CONFIG_SETTINGS.iter().any(is_set);
        let when = if may_look_elsewhere { when.only_if("Spring Boot reads this file") } else { when.clone() };
        let subject = Subject::new("YAML parser", Name::new(YAML_PARSER), Place::new(file.location(), None));
        scanner.add(&subject, Action::Load, &when);
    }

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
            || settings.any(|file| file.mentions("autoconfigure"));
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
