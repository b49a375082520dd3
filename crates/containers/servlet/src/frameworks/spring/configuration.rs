//! Configuration classes, in the two passes of Spring's `ConfigurationClassPostProcessor`: parsing finds all classes,
//! and only then are their beans registered, under the conditions on other beans.

use deployment::{Action, Argument, Call, Place, Recipe, Step};
use loader::Name;
use rustc_hash::FxHashMap;

use super::conditions::{Moment, Reason};
use super::definition::{Bean, BeanId, Maker, default_name, result_of};
use super::knowledge::{KNOWLEDGE, is_one_of};
use super::{Context, spring_name};
use crate::annotations::Annotation;
use crate::classes::{Class, Method};
use crate::scanner::{Subject, When, class_named};

const CONFIGURATIONS: [&str; 5] = [
    "org/springframework/stereotype/Component",
    "org/springframework/context/annotation/ComponentScan",
    "org/springframework/context/annotation/Import",
    "org/springframework/context/annotation/ImportResource",
    "org/springframework/context/annotation/Configuration",
];
const SELECTOR: &str = "org/springframework/context/annotation/ImportSelector";
const REGISTRAR: &str = "org/springframework/context/annotation/ImportBeanDefinitionRegistrar";
const DEEPEST_IMPORT: usize = 64;

/// How a configuration class was found.
#[derive(Clone)]
pub(super) enum Finder {
    /// It has a definition already: XML, a scan or the application's code has registered it.
    Registered(BeanId),
    /// This class imports it, or has it as a member.
    Importer(Name),
    /// Auto-configuration, which `When` is sure to be on.
    Boot(When),
}

struct Configuration {
    finders: Vec<Finder>,
    place: Option<Place>,
    /// The annotations of the class and its superclasses.
    annotations: Vec<Annotation>,
    registrars: Vec<Name>,
    /// Set once its conditions on beans are evaluated.
    decided: Option<Result<When, Reason>>,
}

#[derive(Default)]
pub(super) struct Configurations {
    found: FxHashMap<Name, Configuration>,
    /// Each comes after its members and imports. These have yet to be registered.
    parsed: Vec<Name>,
    /// When each class is used, as far as parsing tells.
    parsing: FxHashMap<Name, When>,
    /// How many of the registry's beans have been looked at.
    examined: usize,
    depth: usize,
    /// The classes that enable auto-configuration, which waits for all others.
    enablers: Vec<(Name, When)>,
}

impl Context<'_, '_> {
    pub(super) fn is_configuration(&self, class: &Class) -> bool {
        self.is_annotated(class.name, &CONFIGURATIONS)
    }

    /// Whether the class has one of the annotations, itself or through another.
    pub(super) fn is_annotated(&self, class: Name, annotations: &[&str]) -> bool {
        let own = self.scanner.classes.get(class).map(|class| class.annotations.to_vec()).unwrap_or_default();
        self.scanner.classes.with_meta_names(own.into_iter()).iter().any(|name| annotations.contains(&name.as_str()))
    }

    pub(super) fn annotations_of(&self, class: Name) -> Vec<Annotation> {
        let classes = &self.scanner.classes;
        classes.get(class).map(|class| classes.with_meta(&classes.details(&class).annotations)).unwrap_or_default()
    }

    /// Registers a class that a scan finds or the application names, if its conditions allow.
    pub(super) fn register_class(&mut self, class: Name, place: Option<Place>, when: &When, is_lazy: bool) {
        let annotations = self.annotations_of(class);
        let is_known = self.registered_classes.get(&class).is_some_and(|&was_sure| was_sure || !when.is_sure());
        if !is_known && let Ok(when) = self.evaluate(class, &annotations, Moment::Registering(None)).applied_to(when) {
            self.registered_classes.insert(class, when.is_sure());
            let is_named =
                |it: &&Annotation| self.is_annotated(it.class, &CONFIGURATIONS) || it.class.ends_with("/Component");
            let named = annotations.iter().filter(is_named).find_map(|it| it.texts("value").next());
            let names = vec![named.map_or_else(|| default_name(class), str::to_owned)];
            self.registry.add(described(Bean { names, is_lazy, ..Bean::new(Some(class), place, when) }, &annotations));
        }
    }

    /// Follows the annotations of every bean, including the beans that this adds.
    pub(super) fn read_configurations(&mut self) {
        while self.reads_annotations && self.parse_new_beans() {
            for (enabler, when) in std::mem::take(&mut self.configurations.enablers) {
                self.auto_configure(enabler, &when);
            }
            for class in std::mem::take(&mut self.configurations.parsed) {
                self.register_configuration(class);
            }
        }
    }

    /// Says whether there were any.
    fn parse_new_beans(&mut self) -> bool {
        let first = self.configurations.examined;
        while let Some(id) = self.registry.ids().nth(self.configurations.examined) {
            self.configurations.examined += 1;
            let Bean { class, is_abstract, maker, place, .. } = self.registry.merged(id);
            let class = class.filter(|_| !is_abstract && matches!(maker, Maker::Constructor));
            let class = class.and_then(|class| self.scanner.classes.get(class));
            if let Some(class) = class.filter(|it| self.is_configuration(it) || !self.bean_methods(it.name).is_empty())
            {
                self.parse(class.name, Finder::Registered(id), place);
            }
        }
        self.configurations.examined > first
    }

    pub(super) fn parse(&mut self, name: Name, finder: Finder, place: Option<Place>) {
        if let Some(known) = self.configurations.found.get_mut(&name) {
            return known.finders.push(finder);
        }
        let annotations = self.annotations_of(name);
        let outcome = self.evaluate(name, &annotations, Moment::Parsing).applied_to(&self.when_found(&finder));
        let when = match outcome {
            Ok(_) if self.is_too_deep(&place) => return,
            Ok(when) => when,
            Err(reason) => return self.withheld.configurations.push((name, reason)),
        };
        let configuration = Configuration {
            finders: vec![finder],
            place,
            annotations: Vec::new(),
            registrars: Vec::new(),
            decided: None,
        };
        self.configurations.found.insert(name, configuration);
        self.configurations.depth += 1;
        self.configurations.parsing.insert(name, when.clone());
        for declarer in self.scanner.classes.own_superclasses(name) {
            self.parse_declarer(name, &declarer, &when);
        }
        self.configurations.depth -= 1;
        self.configurations.parsed.push(name);
    }

    /// Reports an import at `place` that is past the limit.
    fn is_too_deep(&mut self, place: &Option<Place>) -> bool {
        let is_too_deep = self.configurations.depth >= DEEPEST_IMPORT;
        if is_too_deep {
            self.report_unchecked("class", &format!("imports nest deeper than {DEEPEST_IMPORT}"), place.clone());
        }
        is_too_deep
    }

    /// As far as it is known while parsing.
    fn when_found(&self, finder: &Finder) -> When {
        match finder {
            Finder::Registered(id) => self.registry.get(*id).when.clone(),
            Finder::Importer(importer) => self.configurations.parsing[importer].clone(),
            Finder::Boot(when) => when.clone(),
        }
    }

    /// Parses what `declarer`, the class `name` or one of its superclasses, contributes.
    fn parse_declarer(&mut self, name: Name, declarer: &Class, when: &When) {
        for &member in &self.scanner.classes.details(declarer).member_classes {
            let member = self.scanner.classes.get(member).filter(|it| it.is_concrete());
            if let Some(member) =
                member.filter(|it| self.is_configuration(it) || !self.bean_methods(it.name).is_empty())
            {
                self.parse(member.name, Finder::Importer(name), Some(member.place()));
            }
        }
        let annotations = self.annotations_of(declarer.name);
        for annotation in annotations.iter().flat_map(|it| std::iter::once(it).chain(it.nested("value"))) {
            match spring_name(annotation) {
                "PropertySource" => annotation.texts("value").for_each(|it| self.read_property_source(it)),
                "ConfigurationPropertiesScan" => self.scan_properties_classes(annotation, declarer, when),
                "ComponentScan" => self.component_scan(annotation, &annotations, declarer, when),
                _ => {}
            }
        }
        for annotation in &annotations {
            match spring_name(annotation) {
                "Import" => annotation.classes("value").for_each(|it| self.import(it, name, declarer.place())),
                "ImportAutoConfiguration" => {
                    let classes = annotation.classes("value").chain(annotation.classes("classes"));
                    classes.for_each(|it| self.import(it, name, declarer.place()));
                }
                "EnableAutoConfiguration" => self.configurations.enablers.push((declarer.name, when.clone())),
                _ => {}
            }
        }
        self.configuration(name).annotations.extend(annotations);
    }

    fn configuration(&mut self, name: Name) -> &mut Configuration {
        self.configurations.found.get_mut(&name).expect("it is being parsed, or has been")
    }

    fn import(&mut self, class: Name, importer: Name, place: Place) {
        let lineage = self.scanner.classes.lineage(class);
        if lineage.contains(&Name::new(SELECTOR)) {
            self.select_imports(class, &lineage, importer, &place);
        } else if lineage.contains(&Name::new(REGISTRAR)) {
            self.configuration(importer).registrars.push(class);
        } else {
            self.parse(class, Finder::Importer(importer), Some(place));
        }
    }

    /// A selector's code is not followed. It picks among the classes that it names.
    fn select_imports(&mut self, selector: Name, lineage: &[Name], importer: Name, place: &Place) {
        if self.is_too_deep(&Some(place.clone())) {
            return;
        }
        let classes = &self.scanner.classes;
        let Some(code) = classes.get(selector) else { return };
        let strings: Vec<_> = classes.details(&code).strings.iter().filter_map(|text| class_named(text)).collect();
        let mut named: Vec<_> = code.references.classes.iter().copied().chain(strings).collect();
        named.retain(|&it| {
            it != selector && (self.is_annotated(it, &CONFIGURATIONS) || classes.is_subtype(it, Name::new(REGISTRAR)))
        });
        named.retain(|&it| classes.get(it).is_some_and(|class| class.is_concrete()));
        let known = KNOWLEDGE.selector(lineage);
        let when = self.configurations.parsing[&importer].clone();
        if let Some(known) = known {
            let applies = known.with_class.as_deref().and_then(class_named).is_none_or(|class| classes.loads(class));
            named.retain(|&class| applies && is_one_of(class, &known.imports));
        }
        self.configurations.depth += 1;
        for class in named {
            if known.is_some() {
                self.import(class, importer, place.clone());
            } else if !self.is_annotated(class, &CONFIGURATIONS) {
                self.withheld.note_registrar(&class);
            } else {
                let chosen = when.only_if(format!("{} chooses {}", selector.dotted(), class.dotted()));
                self.parse(class, Finder::Boot(chosen), Some(place.clone()));
            }
        }
        self.configurations.depth -= 1;
    }

    /// Whether the class is used: one of those that found it must be, and its own conditions must hold.
    fn decide(&mut self, name: Name) -> Result<When, Reason> {
        if let Some(decided) = &self.configuration(name).decided {
            return decided.clone();
        }
        // Classes may import one another.
        self.configuration(name).decided = Some(Err(Reason::Other));
        let mut found = Err(Reason::Other);
        for finder in self.configuration(name).finders.clone() {
            let when = match finder {
                // Its conditions were evaluated when it was registered.
                Finder::Registered(_) => {
                    let when = self.when_found(&finder);
                    return self.configuration(name).decided.insert(Ok(when)).clone();
                }
                Finder::Importer(importer) => self.decide(importer),
                Finder::Boot(when) => Ok(when),
            };
            if !found.as_ref().is_ok_and(|known: &When| known.is_sure() || when.is_err()) {
                found = when;
            }
        }
        let annotations = self.annotations_of(name);
        let decided = found.and_then(|it| self.evaluate(name, &annotations, Moment::Registering(None)).applied_to(&it));
        self.configuration(name).decided.insert(decided).clone()
    }

    fn register_configuration(&mut self, name: Name) {
        let when = match self.decide(name) {
            Ok(when) => when,
            Err(reason) => return self.withheld.configurations.push((name, reason)),
        };
        let Configuration { finders, place, annotations, registrars, .. } = self.configuration(name);
        let (place, annotations, registrars) = (place.clone(), std::mem::take(annotations), std::mem::take(registrars));
        let registered = finders.iter().find_map(|it| if let Finder::Registered(id) = it { Some(*id) } else { None });
        let id = registered.unwrap_or_else(|| {
            self.registered_classes.insert(name, when.is_sure());
            let bean = Bean { names: vec![name.dotted()], ..Bean::new(Some(name), place.clone(), when.clone()) };
            self.registry.add(described(bean, &self.annotations_of(name)))
        });
        for method in self.bean_methods(name) {
            self.register_method(id, name, method, &when);
        }
        for annotation in &annotations {
            match spring_name(annotation) {
                "ImportResource" => {
                    let locations = annotation.texts("value").chain(annotation.texts("locations"));
                    locations.for_each(|location| self.import_resource(location, place.clone(), &when));
                }
                "EnableConfigurationProperties" => {
                    annotation.classes("value").for_each(|it| self.register_class(it, place.clone(), &when, false));
                }
                _ => {}
            }
        }
        for registrar in registrars {
            self.withheld.note_registrar(&registrar);
            let subject = Subject { role: "Spring registrar".to_owned(), class: registrar, place: place.clone() };
            let arguments = vec![Argument::Unknown, self.new_registry(&when)];
            let register = Step::Call { call: Call::new("registerBeanDefinitions", None), arguments, gives: None };
            let steps = vec![Step::Construct { descriptor: None, arguments: Vec::new() }, Step::Configure, register];
            self.scanner.add(&subject, Action::Manage(Recipe { object: None, steps }), &when);
            self.register_known_beans(registrar.rsplit('/').next().unwrap_or_default(), None, &when);
        }
    }

    /// Notes the types of the beans that `by`, a registrar or an XML element, is known to register.
    pub(super) fn register_known_beans(&mut self, by: &str, name: Option<&str>, when: &When) {
        for known in KNOWLEDGE.registered.iter().filter(|known| known.by.iter().any(|it| it == by)) {
            let bean = Bean::new(class_named(&known.class), None, when.clone());
            let names = name.map(str::to_owned).into_iter().collect();
            self.registry.add(Bean { names, maker: Maker::Elsewhere, ..bean });
        }
    }

    fn import_resource(&mut self, location: &str, place: Option<Place>, when: &When) {
        // Spring Boot, unlike a plain web context, takes a bare path for one on the class path.
        let on_class_path = format!("classpath:{location}");
        let is_there = !location.contains(':') && !self.scanner.files_at(&on_class_path).is_empty();
        self.read_location(if is_there { &on_class_path } else { location }, place, when);
    }

    /// In the order in which Spring registers them: those of the class itself first.
    pub(super) fn bean_methods(&self, class: Name) -> Vec<Method> {
        let mut methods = self.scanner.classes.annotated_methods(class);
        methods.retain(|method| method.annotations.iter().any(|it| spring_name(it) == "Bean"));
        methods.sort_by_key(|method| method.declarer != class);
        methods
    }

    fn register_method(&mut self, configuration: BeanId, class: Name, method: Method, when: &When) {
        let annotations = self.scanner.classes.with_meta(&method.annotations);
        let made = result_of(&method.member);
        let when = match self.evaluate(class, &annotations, Moment::Registering(made)).applied_to(when) {
            Ok(when) => when,
            Err(reason) => return self.withheld.types.extend(made.map(|made| (made, reason))),
        };
        let Some(declared) = annotations.iter().find(|it| spring_name(it) == "Bean") else { return };
        let mut names: Vec<_> = declared.texts("value").chain(declared.texts("name")).map(str::to_owned).collect();
        names.extend(names.is_empty().then(|| method.member.name.to_string()));
        let text =
            |element| declared.texts(element).find(|it| !it.is_empty() && !it.starts_with('(')).map(str::to_owned);
        let owner = self.registry.get(configuration);
        let bean = Bean {
            names,
            is_lazy: owner.is_lazy,
            is_candidate: declared.number("autowireCandidate") != Some(0),
            init_method: text("initMethod"),
            destroy_method: text("destroyMethod"),
            maker: Maker::BeanMethod { configuration, method: method.member, annotations: annotations.clone() },
            ..Bean::new(made, owner.place.clone(), when)
        };
        self.registry.add(described(bean, &annotations));
    }
}

/// `bean` with what `@Lazy`, `@Scope` and `@Primary` say of it.
fn described(mut bean: Bean, annotations: &[Annotation]) -> Bean {
    for annotation in annotations {
        match spring_name(annotation) {
            "Lazy" => bean.is_lazy = annotation.number("value") != Some(0),
            "Scope" => {
                let scope = annotation.texts("value").chain(annotation.texts("scopeName")).next();
                bean.is_lazy |= scope.is_some_and(|scope| scope != "singleton");
            }
            "Primary" => bean.is_primary = true,
            _ => {}
        }
    }
    bean
}
