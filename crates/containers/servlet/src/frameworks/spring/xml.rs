//! Spring's XML bean definitions.

use std::sync::Arc;

use deployment::{Action, Argument, Call, Recipe, Step, XmlElement};
use loader::Name;

use super::Context;
use super::definition::{Bean, BeanId, Given, Maker, Property};
use super::scan::{Filter, Filters};
use crate::files::{File, is_pattern};
use crate::scanner::{Subject, When, class_named, items, thrown, unparsable};
use deployment::xml::Element;

const BEANS: &str = "http://www.springframework.org/schema/beans";
const CONTEXT: &str = "http://www.springframework.org/schema/context";
const MVC: &str = "http://www.springframework.org/schema/mvc";
const HANDLER: &str = "org/springframework/beans/factory/xml/NamespaceHandler";
const PLACEHOLDER_CONFIGURER: &str = "org/springframework/beans/factory/config/PropertyResourceConfigurer";
const MAX_IMPORT_DEPTH: usize = 64;

const BEAN_ATTRIBUTES: [&str; 17] = [
    "abstract",
    "autowire",
    "autowire-candidate",
    "class",
    "dependency-check",
    "depends-on",
    "destroy-method",
    "factory-bean",
    "factory-method",
    "id",
    "init-method",
    "lazy-init",
    "name",
    "parent",
    "primary",
    "scope",
    "singleton",
];

/// What an enclosing `<beans>` sets for the definitions in it.
#[derive(Clone, Copy, Default)]
struct Defaults<'e> {
    is_lazy: bool,
    is_autowired: bool,
    init_method: Option<&'e str>,
}

fn is_plain(element: &Element) -> bool {
    ["", BEANS].contains(&element.namespace())
}

impl Context<'_, '_> {
    pub(super) fn read_file(&mut self, file: &File, when: &When) {
        if self.import_depth >= MAX_IMPORT_DEPTH {
            let why = format!("imports nest deeper than {MAX_IMPORT_DEPTH}");
            return self.report_unchecked("file", &why, Some(file.place(1)));
        }
        if !self.seen_files.insert(file.clone()) {
            return;
        }
        match file.xml() {
            Ok(root) if root.name() == "beans" => {
                self.import_depth += 1;
                self.read_element(&root, file, Defaults::default(), when);
                self.import_depth -= 1;
            }
            Ok(_) => {}
            Err(error) => self.scanner.keep_at(unparsable(when.problem_kind(), error), when),
        }
    }

    fn read_element<'e>(&mut self, element: &'e Element, file: &File, mut defaults: Defaults<'e>, when: &When) {
        match element.name() {
            _ if !is_plain(element) => self.read_custom(element, file, defaults, when),
            "beans" => {
                let profiles = items(element.attribute("profile").unwrap_or_default());
                let Ok(when) = self.has_profile(profiles).applied_to(when) else { return };
                defaults.is_lazy = is_lazy(element, "default-lazy-init", defaults);
                defaults.is_autowired |= element.attribute("default-autowire").is_some_and(|it| it.starts_with("by"));
                defaults.init_method = element.attribute("default-init-method").or(defaults.init_method);
                for child in element.children() {
                    self.read_element(child, file, defaults, &when);
                }
            }
            "import" => self.import_file(element, file, when),
            "alias" => {
                let known = element.attribute("name").and_then(|name| self.registry.by_name.get(name).copied());
                self.registry.by_name.extend(element.attribute("alias").map(str::to_owned).zip(known));
            }
            "bean" => {
                let names =
                    element.attribute("id").into_iter().chain(items(element.attribute("name").unwrap_or_default()));
                let is_scoped = element.attribute("scope").is_some_and(|scope| scope != "singleton")
                    || element.attribute("singleton") == Some("false");
                let bean = Bean {
                    names: names.map(str::to_owned).collect(),
                    is_lazy: is_scoped || is_lazy(element, "lazy-init", defaults),
                    is_candidate: element.attribute("autowire-candidate") != Some("false"),
                    ..self.definition(element, file, defaults, when)
                };
                self.registry.add(bean);
            }
            _ => {}
        }
    }

    /// A `<bean>` as an inner bean, which is made when its outer bean asks for it.
    fn definition(&mut self, element: &Element, file: &File, defaults: Defaults<'_>, when: &When) -> Bean {
        let text = |name| element.attribute(name).map(str::to_owned);
        let mut properties = Vec::new();
        let mut arguments = Vec::new();
        for child in element.children().iter().filter(|child| is_plain(child)) {
            let value = self.given_by(child, file, defaults, when);
            match (child.name(), child.attribute("name")) {
                ("property", Some(name)) => {
                    properties.push(Property { name: name.to_owned(), value, place: file.place(child.line()) });
                }
                ("constructor-arg", name) => {
                    let is_in_place = name.is_none()
                        && child.attribute("index").is_none_or(|index| index.parse() == Ok(arguments.len()));
                    arguments.push(if is_in_place { value } else { Given::List(vec![value, Given::Unknown]) });
                }
                _ => {}
            }
        }
        for (name, text) in element.attributes().filter(|(name, _)| !BEAN_ATTRIBUTES.contains(name)) {
            // `p:data-source-ref="db"` stands for a `<property>`.
            let (name, value) = match name.strip_suffix("-ref") {
                Some(name) => (name, Given::Reference(text.to_owned())),
                None => (name, Given::Text(text.to_owned())),
            };
            properties.push(Property { name: camel_case(name), value, place: file.place(element.line()) });
        }
        let class =
            element.attribute("class").and_then(class_named).map(|class| self.scanner.classes.plain_or_nested(class));
        Bean {
            parent: text("parent"),
            is_abstract: element.attribute("abstract") == Some("true"),
            is_lazy: true,
            is_primary: element.attribute("primary") == Some("true"),
            is_candidate: false,
            is_autowired: element.attribute("autowire").map_or(defaults.is_autowired, |mode| mode != "no"),
            maker: text("factory-method")
                .map_or(Maker::Constructor, |method| Maker::NamedMethod { bean: text("factory-bean"), method }),
            arguments,
            properties,
            init_method: text("init-method").or(defaults.init_method.map(str::to_owned)),
            destroy_method: text("destroy-method"),
            ..Bean::new(class, Some(file.place(element.line())), when.clone())
        }
    }

    /// The value of a `<property>`, a `<constructor-arg>` or an `<entry>`.
    fn given_by(&mut self, holder: &Element, file: &File, defaults: Defaults<'_>, when: &When) -> Given {
        let reference = holder.attribute("ref").or(holder.attribute("value-ref"));
        let child = holder.children().iter().find(|child| !["description", "meta", "key"].contains(&child.name()));
        match (holder.attribute("value"), reference, child) {
            (Some(text), ..) => Given::Text(text.to_owned()),
            (_, Some(name), _) => Given::Reference(name.to_owned()),
            (.., Some(child)) => self.value_of(child, file, defaults, when),
            _ => Given::Unknown,
        }
    }

    fn value_of(&mut self, element: &Element, file: &File, defaults: Defaults<'_>, when: &When) -> Given {
        let children = element.children().iter().filter(|child| child.name() != "description");
        match element.name() {
            _ if !is_plain(element) => {
                self.read_custom(element, file, defaults, when);
                Given::Unknown
            }
            "bean" => Given::Inner(self.add_inner(element, file, defaults, when)),
            "ref" => {
                let name = ["bean", "local", "parent"].into_iter().find_map(|it| element.attribute(it));
                name.map_or(Given::Unknown, |name| Given::Reference(name.to_owned()))
            }
            "value" => Given::Text(element.text().to_owned()),
            "null" => Given::Null,
            "list" | "set" | "array" => {
                Given::List(children.map(|it| self.value_of(it, file, defaults, when)).collect())
            }
            "props" | "map" => {
                let pair = |entry: &Element| {
                    let value = match entry.name() {
                        "prop" => Given::Text(entry.text().to_owned()),
                        _ => self.given_by(entry, file, defaults, when),
                    };
                    (entry.attribute("key").unwrap_or_default().to_owned(), value)
                };
                Given::Pairs(children.map(pair).collect())
            }
            _ => Given::Unknown,
        }
    }

    fn add_inner(&mut self, element: &Element, file: &File, defaults: Defaults<'_>, when: &When) -> BeanId {
        let bean = self.definition(element, file, defaults, when);
        self.registry.add(bean)
    }

    /// Reads the files of each `PropertyPlaceholderConfigurer` and its like.
    pub(super) fn read_placeholder_configurers(&mut self) {
        for candidate in self.beans_of_type(Name::new(PLACEHOLDER_CONFIGURER)) {
            let bean = self.registry.merged(candidate.bean);
            // A subclass may decrypt or replace the values.
            self.environment.is_open |= bean.class.is_some_and(|class| !class.starts_with("org/springframework/"));
            for property in bean.properties.iter().filter(|it| it.name.starts_with("location")) {
                let values = if let Given::List(items) = &property.value {
                    &items[..]
                } else {
                    std::slice::from_ref(&property.value)
                };
                for value in values {
                    match value {
                        Given::Text(list) => list.split(',').for_each(|location| self.read_property_source(location)),
                        _ => self.environment.is_open = true,
                    }
                }
            }
        }
    }

    fn import_file(&mut self, element: &Element, file: &File, when: &When) {
        let Some(resource) = element.attribute("resource").map(str::trim) else { return };
        let place = Some(file.place(element.line()));
        if resource.contains(':') || resource.contains("${") {
            return self.read_location(resource, place, when);
        }
        let path = file.sibling(resource);
        let is_on_class_path = !self.scanner.app.roots.contains(&file.source);
        let scheme = match (is_on_class_path, is_pattern(resource)) {
            (false, _) => "/",
            (true, false) => "classpath:",
            (true, true) => "classpath*:",
        };
        self.read_location(&format!("{scheme}{path}"), place, when);
    }

    /// An element of another namespace, which the handler in `META-INF/spring.handlers` parses.
    fn read_custom(&mut self, element: &Element, file: &File, defaults: Defaults<'_>, when: &When) {
        self.run_handler(element, file, when);
        let tag = format!("{}:{}", element.namespace().rsplit('/').next().unwrap_or_default(), element.name());
        self.withheld.note_registrar(&format!("{}/{tag}", element.namespace()));
        self.register_known_beans(&tag, element.attribute("id"), when);
        // The handler has the plain beans inside parsed, and they are made along with its own.
        let mut inside: Vec<_> = element.children().iter().collect();
        while let Some(child) = inside.pop() {
            if is_plain(child) && child.name() == "bean" {
                let bean = Bean { is_lazy: false, ..self.definition(child, file, defaults, when) };
                self.registry.add(bean);
            } else {
                inside.extend(child.children());
            }
        }
        match (element.namespace(), element.name()) {
            (CONTEXT, "property-placeholder") => {
                let locations = element.attribute("location").unwrap_or_default().split(',');
                locations.for_each(|location| self.read_property_source(location));
            }
            (CONTEXT, "annotation-config") => self.configure_by_annotations(element, file, when),
            (CONTEXT, "component-scan") => {
                let filters = |name| element.children_named(name).map(filter).collect();
                let filters = Filters {
                    skips_defaults: element.attribute("use-default-filters") == Some("false"),
                    is_lazy: defaults.is_lazy,
                    include: filters("include-filter"),
                    exclude: filters("exclude-filter"),
                };
                let packages = self.scanner.expand(element.attribute("base-package").unwrap_or_default());
                let read_annotations = self.reads_annotations;
                self.scan(&[packages], &filters, when);
                self.reads_annotations = read_annotations;
                if element.attribute("annotation-config") != Some("false") {
                    self.configure_by_annotations(element, file, when);
                }
            }
            (MVC, "annotation-driven") => self.serves_requests = true,
            _ => {}
        }
    }

    /// Spring sets up its own support for annotations as it parses the element, and that needs spring-aop.
    fn configure_by_annotations(&mut self, element: &Element, file: &File, when: &When) {
        self.reads_annotations = true;
        let resolver = Name::new("org/springframework/context/annotation/ContextAnnotationAutowireCandidateResolver");
        if self.scanner.classes.exists(resolver) {
            let subject = Subject::new("Spring's annotation support", resolver, file.place(element.line()));
            self.scanner.add(&subject, Action::Initialise, when);
        }
    }

    fn run_handler(&mut self, element: &Element, file: &File, when: &When) {
        let (namespace, place) = (element.namespace(), file.place(element.line()));
        let mut handler = None;
        for list in self.scanner.files_at("classpath*:META-INF/spring.handlers") {
            let handlers = self.scanner.understood(list.properties()).unwrap_or_default();
            handler = handlers.iter().find(|(key, ..)| key == namespace).and_then(|it| class_named(&it.1)).or(handler);
        }
        if let Some(handler) = handler {
            let subject = Subject::new("Spring namespace handler", handler, place);
            // A scan's own code would fill the registry with beans that are not known, and is modelled in full.
            let is_scan = (namespace, element.name()) == (CONTEXT, "component-scan");
            let context = if is_scan { Argument::Unknown } else { self.parser_context(when) };
            let arguments = vec![Argument::Element(dom_of(element)), context];
            let steps = vec![
                Step::Construct { descriptor: None, arguments: Vec::new() },
                Step::call(Call::new("init", Some("()V"))),
                Step::Call { call: Call::new("parse", None), arguments, gives: None },
            ];
            let interface = Name::new(HANDLER);
            let must_extend = Some((interface, self.scanner.loader_for(interface, self.loader)));
            self.scanner.add(&subject, Action::Manage(Recipe { object: None, steps }), when).must_extend = must_extend;
        } else {
            let summary = format!("no jar has a Spring handler for the XML namespace {namespace}");
            let exception = "org.springframework.beans.factory.parsing.BeanDefinitionParsingException";
            let message = format!(
                "Configuration problem: Unable to locate Spring NamespaceHandler for XML schema namespace [{namespace}]"
            );
            let mut problem = thrown(when.problem_kind(), exception, message, Some(place));
            problem.summary = summary;
            self.scanner.keep_at(problem, when);
        }
    }
}

fn is_lazy(element: &Element, attribute: &str, defaults: Defaults<'_>) -> bool {
    element.attribute(attribute).filter(|&value| value != "default").map_or(defaults.is_lazy, |value| value == "true")
}

fn dom_of(element: &Element) -> Arc<XmlElement> {
    Arc::new(XmlElement {
        namespace: element.namespace().to_owned(),
        name: element.name().to_owned(),
        attributes: element.attributes().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        text: element.text().to_owned(),
        children: element.children().iter().map(dom_of).collect(),
    })
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &crate::classes::capitalised(word))
}

fn filter(element: &Element) -> Filter {
    let expression = element.attribute("expression").unwrap_or_default();
    match (element.attribute("type"), class_named(expression)) {
        (Some("annotation"), Some(class)) => Filter::Annotated(class),
        (Some("assignable"), Some(class)) => Filter::Assignable(class),
        (Some("regex"), _) => Filter::regex(expression),
        _ => Filter::Unknown,
    }
}
