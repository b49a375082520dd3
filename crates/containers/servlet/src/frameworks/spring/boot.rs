//! Spring Boot: its configuration files, and the order of its auto-configuration.

use deployment::{Action, Call, Place};
use loader::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::configuration::Finder;
use super::knowledge::KNOWLEDGE;
use super::{Context, spring_name};
use crate::files::File;
use crate::scanner::{Subject, When, class_named, items, thrown};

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
                excluded.extend(annotation.texts("excludeName").filter_map(|it| self.configuration_named(it)));
            }
        }
        let by_property = self.environment.value(EXCLUSIONS);
        excluded.extend(by_property.iter().flat_map(|list| items(list)).filter_map(|it| self.configuration_named(it)));
        let has_list = (0..).map_while(|index| self.environment.value(&format!("{EXCLUSIONS}[{index}]")));
        excluded.extend(has_list.filter_map(|name| self.configuration_named(&name)));
        let may_exclude = self.environment.get(EXCLUSIONS).is_some() && by_property.is_none();
        let when = if may_exclude { when.only_if(format!("{EXCLUSIONS} does not rule it out")) } else { when.clone() };

        self.withheld.is_auto_configured = true;
        let mut places = self.listed_auto_configurations();
        places.retain(|class, _| !excluded.contains(class));
        for class in self.in_boots_order(places.keys().copied().collect()) {
            self.parse(class, Finder::Boot(when.clone()), places.remove(&class));
        }
    }

    fn configuration_named(&self, text: &str) -> Option<Name> {
        class_named(text).map(|class| self.scanner.classes.plain_or_nested(class))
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
        listed.into_iter().rev().filter_map(|(name, place)| Some((self.configuration_named(&name)?, place))).collect()
    }

    /// By name, then by `@AutoConfigureOrder`, then each after those that it must follow.
    fn in_boots_order(&self, mut classes: Vec<Name>) -> Vec<Name> {
        let mut order = FxHashMap::default();
        let mut follows = FxHashMap::<Name, Vec<Name>>::default();
        for &class in &classes {
            let details = self.scanner.classes.get(class).map(|class| self.scanner.classes.details(&class));
            for annotation in details.iter().flat_map(|details| &details.annotations) {
                let named = |classes, names| {
                    annotation
                        .classes(classes)
                        .chain(annotation.texts(names).filter_map(|it| self.configuration_named(it)))
                };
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
