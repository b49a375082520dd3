//! Spring Boot: its configuration files, the order of its auto-configuration, and WARs in which it never starts.

use deployment::{Action, Call, Phase, Place, Problem, ProblemKind};
use loader::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::configuration::Finder;
use super::knowledge::KNOWLEDGE;
use super::{Context, WEB_INITIALIZER, spring_name};
use crate::files::File;
use crate::scanner::{Scanner, Subject, When, class_named, items, thrown};

const FACTORIES: &str = "classpath*:META-INF/spring.factories";
const FACTORIES_KEY: &str = "org.springframework.boot.autoconfigure.EnableAutoConfiguration";
const IMPORTS: &str = "classpath*:META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
/// New in Boot 2.7, which is the first to read the imports file.
const IMPORT_CANDIDATES: &str = "org/springframework/boot/context/annotation/ImportCandidates";
/// New in Boot 3, which no longer reads the key in spring.factories.
const AOT_PROCESSOR: &str = "org/springframework/boot/SpringApplicationAotProcessor";
const EXCLUSIONS: &str = "spring.autoconfigure.exclude";
const YAML_PARSER: &str = "org/yaml/snakeyaml/Yaml";
/// New in Boot 2, which is the first to refuse a YAML file that it has no parser for.
const YAML_LOADER: &str = "org/springframework/boot/env/OriginTrackedYamlLoader";
const YAML_SOURCE_LOADER: &str = "org/springframework/boot/env/YamlPropertySourceLoader";
const CONTAINER_INITIALIZER: &str = "org/springframework/web/SpringServletContainerInitializer";
const DEEPEST_ORDERING: usize = 200;

impl Context<'_, '_> {
    /// What Boot does before it has a context. `strings` are the constants in the initializer's code.
    pub(super) fn start_boot(&mut self, strings: &[String], when: &When) {
        let files = self.read_config_files(strings);
        let Some(file) = files.iter().find(|file| !file.path.ends_with(".properties")) else { return };
        let (scanner, place) = (&mut *self.scanner, Place::new(file.location(), None));
        if scanner.classes.exists(Name::new(YAML_LOADER)) {
            scanner.add(&Subject::new("YAML parser", Name::new(YAML_PARSER), place.clone()), Action::Load, when);
        }
        if scanner.classes.exists(Name::new(YAML_PARSER)) {
            let subject = Subject::new("YAML loader", Name::new(YAML_SOURCE_LOADER), place);
            scanner.add(&subject, Action::Use(vec![Call::new("load", None)]), when);
        }
    }

    /// Parses the auto-configuration that the annotations of `enabler` ask for.
    pub(super) fn auto_configure(&mut self, enabler: Name, when: &When) {
        let mut excluded = Vec::new();
        for annotation in &self.annotations_of(enabler) {
            if ["SpringBootApplication", "EnableAutoConfiguration"].contains(&spring_name(annotation)) {
                excluded.extend(annotation.classes("exclude"));
                excluded.extend(annotation.texts("excludeName").filter_map(class_named));
            }
        }
        let by_property = self.environment.value(EXCLUSIONS);
        excluded.extend(by_property.iter().flat_map(|list| items(list)).filter_map(class_named));
        let has_list = (0..).map_while(|index| self.environment.value(&format!("{EXCLUSIONS}[{index}]")));
        excluded.extend(has_list.filter_map(|name| class_named(&name)));
        let may_exclude = self.environment.get(EXCLUSIONS).is_some() && by_property.is_none();
        let when = if may_exclude { when.only_if(format!("{EXCLUSIONS} does not rule it out")) } else { when.clone() };

        self.withheld.is_auto_configured = true;
        let mut places = self.listed_auto_configurations();
        places.retain(|class, _| !excluded.contains(class));
        for class in self.in_boots_order(places.keys().copied().collect()) {
            self.parse(class, Finder::Boot(when.clone()), places.remove(&class));
        }
    }

    fn listed_auto_configurations(&mut self) -> FxHashMap<Name, Place> {
        let scanner = &mut *self.scanner;
        let files_if = |is_read: bool, location| if is_read { scanner.files_at(location) } else { Vec::<File>::new() };
        let imports = files_if(scanner.classes.exists(Name::new(IMPORT_CANDIDATES)), IMPORTS);
        let factories = files_if(!scanner.classes.exists(Name::new(AOT_PROCESSOR)), FACTORIES);
        let mut listed = Vec::new();
        for file in imports {
            let names = scanner.understood(file.names()).unwrap_or_default();
            listed.extend(names.into_iter().map(|(name, line)| (name, file.place(line))));
        }
        for file in factories {
            for (key, names, line) in scanner.understood(file.properties()).unwrap_or_default() {
                if key == FACTORIES_KEY {
                    listed.extend(items(&names).map(|name| (name.to_owned(), file.place(line))));
                }
            }
        }
        listed.into_iter().rev().filter_map(|(name, place)| Some((class_named(&name)?, place))).collect()
    }

    /// By name, then by `@AutoConfigureOrder`, then each after those that it must follow.
    fn in_boots_order(&self, mut classes: Vec<Name>) -> Vec<Name> {
        let mut order = FxHashMap::default();
        let mut follows = FxHashMap::<Name, Vec<Name>>::default();
        for &class in &classes {
            let details = self.scanner.classes.get(class).map(|class| self.scanner.classes.details(&class));
            for annotation in details.iter().flat_map(|details| &details.annotations) {
                let named =
                    |classes, names| annotation.classes(classes).chain(annotation.texts(names).filter_map(class_named));
                let (after, before) = match spring_name(annotation) {
                    "AutoConfiguration" => (named("after", "afterName"), named("before", "beforeName")),
                    "AutoConfigureAfter" => (named("value", "name"), named("", "")),
                    "AutoConfigureBefore" => (named("", ""), named("value", "name")),
                    "AutoConfigureOrder" => {
                        order.insert(class, annotation.number("value").unwrap_or(0));
                        continue;
                    }
                    _ => continue,
                };
                follows.entry(class).or_default().extend(after);
                before.for_each(|later| follows.entry(later).or_default().push(class));
            }
        }
        classes.sort_by_cached_key(|class| (order.get(class).copied().unwrap_or(0), class.dotted()));

        let (mut sorted, mut seen) = (Vec::new(), FxHashSet::default());
        classes.iter().for_each(|&class| place_after_its_predecessors(class, &follows, &mut seen, &mut sorted, 0));
        sorted.retain(|class| classes.contains(class));
        sorted
    }

    /// Boot loads the driver as it makes its connection pool, before any connection.
    pub(super) fn load_pool_driver(&mut self) {
        let is_boots_pool = |bean: &&super::definition::Bean| match bean.maker {
            super::definition::Maker::BeanMethod { configuration, .. } => {
                let owner = self.registry.get(configuration).class;
                owner.is_some_and(|it| {
                    it.starts_with("org/springframework/boot/") && it.contains("/DataSourceConfiguration$")
                }) && bean.names.iter().any(|name| name == "dataSource")
            }
            _ => false,
        };
        let pool = self.registry.ids().map(|id| self.registry.get(id)).find(is_boots_pool);
        let Some(when) = pool.map(|pool| pool.when.clone()) else { return };

        let (named, url) = ("spring.datasource.driver-class-name", "spring.datasource.url");
        let setting = self.environment.get(named).or(self.environment.get(url));
        let place = setting.and_then(|setting| setting.place.clone());
        let drivers: Vec<_> = match self.environment.get(named) {
            Some(_) => self.environment.value(named).into_iter().collect(),
            None => {
                // The start of a URL is known even where its host is a placeholder.
                let url = self.environment.value(url).or(setting.and_then(|it| it.value.clone())).unwrap_or_default();
                let database = KNOWLEDGE.database.iter().find(|it| url.starts_with(&format!("jdbc:{}:", it.scheme)));
                database.map(|database| database.drivers.clone()).unwrap_or_default()
            }
        };
        let drivers: Vec<_> = drivers.iter().filter_map(|name| class_named(name)).collect();
        let (summary, message) = match (drivers.iter().find(|&&it| self.scanner.classes.exists(it)), drivers.first()) {
            (Some(&class), _) => {
                self.scanner.add(&Subject { role: "JDBC driver".to_owned(), class, place }, Action::Initialise, &when);
                return;
            }
            (None, Some(driver)) => {
                let driver = driver.dotted();
                (
                    format!("Spring Boot cannot find the JDBC driver {driver}"),
                    format!("Cannot load driver class: {driver}"),
                )
            }
            // The environment may name a database, but it cannot bring a driver.
            (None, None) if setting.is_none() && !self.has_any_driver() => (
                "Spring Boot sets up a data source, and no jar has a JDBC driver".to_owned(),
                "Failed to determine a suitable driver class".to_owned(),
            ),
            (None, None) => return,
        };
        let mut problem = thrown(when.problem_kind(), "java.lang.IllegalStateException", message, place);
        problem.summary = summary;
        problem.missing = drivers.first().copied();
        self.scanner.keep_at(problem, &when);
    }

    fn has_any_driver(&self) -> bool {
        let mut known = KNOWLEDGE.database.iter().flat_map(|database| &database.drivers);
        !self.scanner.files_at("classpath*:META-INF/services/java.sql.Driver").is_empty()
            || known.any(|driver| self.scanner.classes.exists(Name::from_dotted(driver)))
    }
}

fn place_after_its_predecessors(
    class: Name,
    follows: &FxHashMap<Name, Vec<Name>>,
    seen: &mut FxHashSet<Name>,
    sorted: &mut Vec<Name>,
    depth: usize,
) {
    if seen.insert(class) {
        for &earlier in follows.get(&class).filter(|_| depth < DEEPEST_ORDERING).into_iter().flatten() {
            place_after_its_predecessors(earlier, follows, seen, sorted, depth + 1);
        }
        sorted.push(class);
    }
}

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
        match initializers.first() {
            Some(_) if initializers.iter().any(|class| self.started.has_started_with(class.name)) => {}
            Some(class) => self.report_uncalled_initializer(class.name, class.place()),
            None => self.report_missing_initializer(),
        }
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
        let annotated =
            self.catalogue.annotated(Name::new("org/springframework/boot/autoconfigure/SpringBootApplication"));
        let annotated = annotated.iter().find(|class| self.app.classes.contains(&class.source));
        let main = named.or(annotated.map(|class| (class.name.dotted(), class.place())));
        if let Some((main, place)) = main.filter(|_| !self.started.has_spring_beans) {
            let summary = format!("{main} never starts here, since no class extends SpringBootServletInitializer");
            let mut problem = Problem::new(ProblemKind::Broken, summary, Some(place));
            problem.details.push("The webapp deploys, and the application's pages answer 404.".to_owned());
            self.keep(problem);
        }
    }
}
