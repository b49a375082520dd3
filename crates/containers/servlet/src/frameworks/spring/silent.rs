//! WARs that deploy without a word in the log, and in which Spring serves nothing.

use deployment::{Phase, Place, Problem, ProblemKind};
use loader::Name;

use super::WEB_INITIALIZER;
use crate::scanner::Scanner;

const CONTAINER_INITIALIZER: &str = "org/springframework/web/SpringServletContainerInitializer";
const BOOT_APPLICATION: &str = "org/springframework/boot/autoconfigure/SpringBootApplication";

impl Scanner<'_> {
    pub(super) fn is_boot_initializer(&self, class: Name) -> bool {
        let is_boots = |name: &Name| {
            name.starts_with("org/springframework/boot/") && name.ends_with("/SpringBootServletInitializer")
        };
        self.classes.lineage(class).iter().any(is_boots)
    }

    /// Reports a Spring application that deploys without a word in the log, and serves nothing.
    pub(in crate::frameworks) fn report_unstarted_spring(&mut self) {
        let own_classes = self.app.classes.iter().flat_map(|source| source.class_names());
        let mut initializers: Vec<_> = own_classes.filter_map(|&name| self.classes.get(name)).collect();
        initializers.retain(|class| {
            let lineage = self.classes.lineage(class.name);
            class.is_concrete()
                && (lineage.contains(&Name::new(WEB_INITIALIZER)) || self.is_boot_initializer(class.name))
        });
        initializers.sort_by_key(|class| class.name);
        let started = initializers.iter().find(|class| self.started.has_started_with(class.name));
        match (started, initializers.first()) {
            (Some(class), _) if self.is_boot_initializer(class.name) => self.report_ignored_annotation(),
            (Some(_), _) => {}
            (None, Some(class)) => self.report_uncalled_initializer(class.name, class.place()),
            (None, None) => self.report_missing_initializer(),
        }
    }

    /// The JVM ignores an annotation whose class is missing, so Boot configures nothing.
    fn report_ignored_annotation(&mut self) {
        let missing = Name::new(BOOT_APPLICATION);
        let Some((class, place)) = self.own_class_with(BOOT_APPLICATION).filter(|_| !self.classes.exists(missing))
        else {
            return;
        };
        let summary = format!("{class} serves nothing, since {} is missing", missing.dotted());
        let mut problem = Problem::new(ProblemKind::Broken, summary, Some(place));
        problem.missing = Some(missing);
        problem.details.push("Spring Boot starts with no error, and the application's pages answer 404.".to_owned());
        self.keep(problem);
    }

    fn own_class_with(&self, annotation: &str) -> Option<(String, Place)> {
        let annotated = self.catalogue.annotated(Name::new(annotation));
        let own = annotated.iter().find(|class| self.app.classes.contains(&class.source))?;
        Some((own.name.dotted(), own.place()))
    }

    fn report_uncalled_initializer(&mut self, class: Name, place: Place) {
        let lacking = self.classes.lineage(class).into_iter().find(|&name| !self.classes.exists(name));
        let springs = self.classes.get(Name::new(CONTAINER_INITIALIZER));
        let expected = self.api("servlet/ServletContainerInitializer");
        let why = match (lacking, springs) {
            (Some(lacking), _) => format!("its supertype {} is missing", lacking.dotted()),
            (None, Some(springs)) if !springs.interfaces.contains(&expected) => {
                let jar = springs.source.location().file_name().to_owned();
                format!("{jar} is not written for {}.servlet, which this container has", self.app.namespace)
            }
            (None, _) => match self.classes.failure_to_load(class) {
                Some(failure) if failure.exception == loader::Exception::UNSUPPORTED_CLASS_VERSION => {
                    "it is compiled for a later Java".to_owned()
                }
                Some(failure) => format!("loading it throws {failure}"),
                // The application has chosen not to be scanned, or may start in another way.
                None => return,
            },
        };
        // With a descriptor that starts Spring too, the initializer may be a leftover.
        let kind = if self.started.has_spring_beans { ProblemKind::Skipped } else { ProblemKind::Broken };
        let summary = format!("{} is never called, so Spring does not start: {why}", class.dotted());
        let mut problem = Problem::new(kind, summary, Some(place));
        problem.phase = Phase::Startup;
        problem.missing = lacking;
        problem.details.push("The container logs no error, and the application's pages answer 404.".to_owned());
        self.keep(problem);
    }

    /// A container never calls `main`, and never reads `WEB-INF/lib-provided`.
    fn report_missing_initializer(&mut self) {
        let manifest = self.app.roots.iter().find_map(|root| Some((root, root.manifest()?.get("Start-Class")?)));
        let named = manifest
            .map(|(root, main)| (main.to_owned(), Place::new(root.location().join("META-INF/MANIFEST.MF"), None)));
        let main = named.or_else(|| self.own_class_with(BOOT_APPLICATION));
        if let Some((main, place)) = main.filter(|_| !self.started.has_spring_beans) {
            let summary = format!("{main} never starts here, since no class extends SpringBootServletInitializer");
            let mut problem = Problem::new(ProblemKind::Broken, summary, Some(place));
            problem.details.push("The webapp deploys, and the application's pages answer 404.".to_owned());
            self.keep(problem);
        }
    }
}
