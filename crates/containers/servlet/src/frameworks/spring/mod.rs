//! A Spring application context. Its bean definitions are gathered from XML and annotations, then each bean is listed
//! as entries that make it, wire it and run its life cycle.

mod actuator;
mod boot;
mod conditions;
mod config_files;
mod configuration;
mod controllers;
mod creation;
mod definition;
mod dispatcher;
mod embedded;
mod environment;
mod knowledge;
mod registered;
mod scan;
mod silent;
mod wiring;
mod withheld;
mod xml;

use deployment::{Action, Place, ProblemKind};
use loader::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use settings::{Framework, SpringContext};

use super::Starter;
use crate::annotations::Annotation;
use crate::classes::Class;
use crate::files::{File, is_pattern};
use crate::scanner::{Scanner, Subject, When, class_named, items, thrown};
pub(super) use definition::ParentBeans;

pub(super) const WEB_INITIALIZER: &str = "org/springframework/web/WebApplicationInitializer";
const ROLE: &str = "Spring bean";
const ANNOTATION_CONTEXT: &str = "org/springframework/web/context/support/AnnotationConfigWebApplicationContext";
const XML_CONTEXT: &str = "org/springframework/web/context/support/XmlWebApplicationContext";
const EXPRESSION_RESOLVER: &str = "org/springframework/context/expression/StandardBeanExpressionResolver";
const ACTIVE_PROFILES: &str = "spring.profiles.active";
/// Spring 5.3 does without expressions if this is set, as a system property or in `spring.properties`.
const IGNORE_EXPRESSIONS: &str = "spring.spel.ignore";

struct Context<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    /// The loader of Spring's own classes.
    loader: loader::LoaderId,
    registry: definition::Registry,
    environment: environment::Environment,
    configurations: configuration::Configurations,
    creations: creation::Creations,
    withheld: withheld::Withheld,
    /// `None` if the files do not say.
    profiles: Option<Vec<String>>,
    web_kind: embedded::WebKind,
    /// By a setting or by code, and not by the class path.
    is_web_kind_chosen: bool,
    reads_annotations: bool,
    serves_requests: bool,
    seen_files: FxHashSet<File>,
    /// Each with whether it is sure to be used.
    registered_classes: FxHashMap<Name, bool>,
    parser_context: Option<deployment::Argument>,
    import_depth: usize,
}

/// The name of one of Spring's annotations without its package, which has changed between versions.
fn spring_name(annotation: &Annotation) -> &'static str {
    let name = annotation.class.as_str().strip_prefix("org/springframework/").unwrap_or_default();
    name.rsplit('/').next().unwrap_or_default()
}

impl Scanner<'_> {
    pub(super) fn open_spring_context(
        &mut self,
        framework: &Framework,
        settings: &SpringContext,
        starter: Option<&Starter<'_>>,
        when: When,
    ) {
        if starter.is_some_and(|starter| starter.subject.role == ROLE) {
            return;
        }
        self.watch_bean_definitions();
        let outer = self.outer_properties().find(|&(key, _)| key == ACTIVE_PROFILES);
        let profiles = self.parameter(starter, ACTIVE_PROFILES).or(outer.map(|(_, value)| value.to_owned()));
        let main = starter.map(|starter| starter.subject).filter(|subject| self.is_main(subject));
        let mut context = Context {
            loader: self.loader_of(framework, starter),
            registry: Default::default(),
            environment: Default::default(),
            configurations: Default::default(),
            creations: Default::default(),
            withheld: Default::default(),
            profiles: profiles.filter(|it| !it.contains("${")).map(|it| items(&it).map(str::to_owned).collect()),
            web_kind: embedded::WebKind::Servlet,
            is_web_kind_chosen: false,
            reads_annotations: false,
            serves_requests: settings.serves_requests,
            seen_files: FxHashSet::default(),
            registered_classes: FxHashMap::default(),
            parser_context: None,
            import_depth: 0,
            scanner: self,
        };
        context.read_outer_properties();
        match starter {
            Some(starter) if main.is_some() => context.read_main(framework, starter.subject, &when),
            Some(starter) if settings.named_by_code => context.read_code(starter.subject.class, &when),
            _ => context.read_locations(framework, settings, starter, &when),
        }
        if context.reads_annotations {
            context.register_annotation_processors(&when);
        }
        context.read_configurations();
        context.read_placeholder_configurers();
        context.prepare_expressions();
        context.scanner.started.has_spring_beans |= context.registry.ids().next().is_some();
        if let Some(starter) = starter {
            context.add_default_strategies(starter.subject, &when);
        }
        context.create_beans();
        context.load_pool_driver();
        if let Some(main) = main {
            context.start_embedded_server(main, &when);
        }
        context.report_unserved_controllers(&when);
        context.report_unwritable_results();
        // The first context is the root, and the others are its children.
        if starter.is_none_or(|starter| starter.declared.is_none()) {
            context.share_beans();
        }
    }
}

impl Context<'_, '_> {
    fn read_locations(
        &mut self,
        framework: &Framework,
        settings: &SpringContext,
        starter: Option<&Starter<'_>>,
        when: &When,
    ) {
        let declared = starter.and_then(|starter| starter.declared);
        let parameters = declared.map_or(&self.scanner.context_parameters, |it| &it.parameters).clone();
        let parameter = |name: &Option<String>| parameters.get(name.as_ref()?);
        let place = starter.and_then(|starter| starter.subject.place.clone());

        let class = parameter(&settings.class_from).and_then(|name| class_named(name));
        if let Some(class) = class {
            let subject = Subject { role: "Spring context".to_owned(), class, place: place.clone() };
            self.scanner.add(&subject, Action::Use(Vec::new()), when);
        }
        if class.is_some_and(|class| self.scanner.classes.is_subtype(class, Name::new(ANNOTATION_CONTEXT))) {
            self.reads_annotations = true;
            for name in parameter(&settings.locations_from).into_iter().flat_map(|list| items(list)) {
                match class_named(name).filter(|&class| self.scanner.classes.exists(class)) {
                    Some(class) => self.register_class(class, place.clone(), when, false),
                    None => self.scan(&[name.to_owned()], &scan::Filters::default(), when),
                }
            }
            return;
        }

        // A subclass of the listener, the servlet or the context may look elsewhere.
        let is_standard = starter.is_none_or(|starter| {
            starter.subject.class.starts_with("org/springframework/")
                || framework.started_by.contains(&starter.subject.class.dotted())
        }) && class.is_none_or(|class| &*class == XML_CONTEXT)
            && !settings.overridden_by.iter().any(|name| parameters.contains_key(name));
        let default =
            || Some(settings.default_location.as_ref()?.replace("{name}", declared.map_or("", |it| &it.name)));
        let explicit = parameter(&settings.locations_from).cloned();
        let when = match explicit {
            None if !is_standard => when.only_if("the context reads its default file"),
            _ => when.clone(),
        };
        for location in explicit.or_else(default).iter().flat_map(|list| items(list)) {
            if is_standard || !self.scanner.files_at(location).is_empty() {
                self.read_location(location, place.clone(), &when);
            }
        }
    }

    /// Reads the XML files at a location that `place` names.
    fn read_location(&mut self, location: &str, place: Option<Place>, when: &When) {
        let location = self.scanner.expand(location);
        let (scheme, path) = location.split_once(':').unwrap_or(("", &location));
        if location.contains("${") || !["", "classpath", "classpath*"].contains(&scheme) {
            let summary =
                format!("the Spring beans in {location} are not checked, since it is outside the application");
            return self.scanner.report(ProblemKind::NotUnderstood, summary, place);
        }
        let files = self.scanner.files_at(&location);
        let path = crate::files::normalise(path);
        // Spring resolves the folder in front of a pattern first, and `classpath:` needs that to exist.
        let folder = path.split(['*', '?']).next().and_then(|fixed| fixed.rfind('/')).map(|slash| &path[..=slash]);
        let is_there = |folder: &str| {
            self.scanner.classes.visible_sources().iter().any(|it| it.entries().any(|entry| entry.starts_with(folder)))
        };
        let lacks_folder = folder.filter(|folder| scheme == "classpath" && is_pattern(&path) && !is_there(folder));
        if files.is_empty() && (!is_pattern(&location) || lacks_folder.is_some()) {
            let message = match scheme {
                _ if let Some(folder) = lacks_folder => {
                    format!("class path resource [{folder}] cannot be resolved to URL because it does not exist")
                }
                "" => format!("Could not open ServletContext resource [/{path}]"),
                _ => format!("class path resource [{path}] cannot be opened because it does not exist"),
            };
            let mut problem = thrown(when.problem_kind(), "java.io.FileNotFoundException", message, place);
            problem.summary = format!("Spring cannot find {location}");
            self.scanner.keep_at(problem, when);
        }
        for file in files {
            self.read_file(&file, when);
        }
    }

    /// The configuration classes and XML files that an initializer's code mentions.
    fn read_code(&mut self, initializer: Name, when: &When) {
        let classes = &self.scanner.classes;
        let mut code = classes.own_superclasses(initializer);
        code.retain(|class| !class.name.starts_with("org/springframework/"));
        let is_boot = self.scanner.is_boot_initializer(initializer);
        self.read_mentions(initializer, &code, is_boot, when);
    }

    /// The same for the code by which `main` starts Boot.
    fn read_main(&mut self, framework: &Framework, main: &Subject, when: &When) {
        let code = self.scanner.code_that_starts(framework, main.class);
        self.read_mentions(main.class, &code, true, when);
        self.open_web_context(main, when);
    }

    fn read_mentions(&mut self, initializer: Name, code: &[Class], is_boot: bool, when: &When) {
        let classes = &self.scanner.classes;
        let mentioned = code.iter().flat_map(|class| class.references.classes.iter().copied());
        let mut configurations: Vec<_> = mentioned.chain(is_boot.then_some(initializer)).collect();
        configurations.retain(|&class| classes.get(class).is_some_and(|class| self.is_configuration(&class)));
        let strings: Vec<_> = code.iter().flat_map(|class| classes.details(class).strings.clone()).collect();

        if is_boot && !configurations.is_empty() {
            self.start_boot(&strings, when);
        }
        if self.scanner.app.program.is_some() {
            self.choose_web_kind(code);
        }
        for class in configurations {
            self.reads_annotations = true;
            self.register_class(class, code.first().map(|class| class.place()), when, false);
        }
        let when = when.only_if(format!("{} passes the name on to Spring", initializer.dotted()));
        for text in strings.iter().flat_map(|text| items(text)) {
            if text.ends_with(".xml") {
                self.scanner.files_at(text).iter().for_each(|file| self.read_file(file, &when));
            } else if self.is_own_package(text) {
                self.scan(&[text.to_owned()], &scan::Filters::default(), &when);
            }
        }
    }

    /// A context makes its resolver of `#{...}` before any bean, whether or not one has such an expression.
    fn prepare_expressions(&mut self) {
        let class = Name::new(EXPRESSION_RESOLVER);
        let is_ignored = self.scanner.property(IGNORE_EXPRESSIONS).is_some()
            || self.scanner.files_at("classpath:spring.properties").iter().any(|it| it.mentions(IGNORE_EXPRESSIONS));
        let when = self.registry.ids().map(|id| self.registry.get(id).when.clone()).min_by_key(|when| !when.is_sure());
        if let Some((when, resolver)) = when.zip(self.scanner.classes.get(class)).filter(|_| !is_ignored) {
            let subject = Subject::new("Spring's expression resolver", class, resolver.place());
            self.scanner.add(&subject, Action::Use(Vec::new()), &when);
        }
    }

    /// A limit has kept the `what` at `place` from being checked, which must not pass for a sound application.
    fn report_unchecked(&mut self, what: &str, why: &str, place: Option<Place>) {
        self.scanner.report(ProblemKind::Unchecked, format!("this {what} is not checked, since {why}"), place);
    }

    fn is_own(&self, class: Name) -> bool {
        self.scanner.classes.get(class).is_some_and(|class| self.scanner.app.classes.contains(&class.source))
    }

    fn is_own_package(&self, dotted: &str) -> bool {
        let mut packages = self.scanner.app.classes.iter().flat_map(|source| source.packages());
        let wanted = dotted.replace('.', "/");
        dotted.contains('.') && packages.any(|package| crate::classes::is_below(package, &wanted))
    }
}
