//! Spring's XML bean definitions.

use deployment::{Action, Call};
use loader::Name;

use super::Context;
use super::bean::{Bean, Property};
use super::scan::{Filter, Filters};
use crate::files::{File, is_pattern};
use crate::scanner::{Subject, When, class_named, items, thrown, unparsable};
use crate::xml::Element;

const BEANS: &str = "http://www.springframework.org/schema/beans";
const CONTEXT: &str = "http://www.springframework.org/schema/context";
const MVC: &str = "http://www.springframework.org/schema/mvc";
const MAX_IMPORT_DEPTH: usize = 64;

/// What an enclosing `<beans>` sets for the definitions in it.
#[derive(Clone, Copy, Default)]
struct Defaults<'e> {
    is_lazy: bool,
    init_method: Option<&'e str>,
}

fn is_plain(element: &Element) -> bool {
    ["", BEANS].contains(&element.namespace())
}

impl Context<'_, '_> {
    pub(super) fn read_file(&mut self, file: &File, when: &When) {
        if self.import_depth >= MAX_IMPORT_DEPTH {
            let summary = format!("this file is not checked, since imports nest deeper than {MAX_IMPORT_DEPTH}");
            return self.scanner.report(deployment::ProblemKind::Unchecked, summary, Some(file.place(1)));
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
            Err(error) => self.scanner.keep(unparsable(when.problem_kind(), error)),
        }
    }

    fn read_element<'e>(&mut self, element: &'e Element, file: &File, mut defaults: Defaults<'e>, when: &When) {
        let mut when = when.clone();
        match element.name() {
            _ if !is_plain(element) => self.read_custom(element, file, &when),
            "beans" => {
                let Some(active) = self.in_profiles(items(element.attribute("profile").unwrap_or_default()), &when)
                else {
                    return;
                };
                when = active;
                defaults.is_lazy = is_lazy(element, "default-lazy-init", defaults);
                defaults.init_method = element.attribute("default-init-method").or(defaults.init_method);
            }
            "import" => self.import(element, file, &when),
            "bean" => {
                let is_scoped = element.attribute("scope").is_some_and(|scope| scope != "singleton")
                    || element.attribute("singleton") == Some("false");
                if is_scoped || is_lazy(element, "lazy-init", defaults) || element.attribute("abstract") == Some("true")
                {
                    when = super::bean::on_demand(&when);
                }
                self.beans.push(definition(element, file, defaults, &when));
                // An inner bean is made with its outer bean.
                defaults.is_lazy = false;
            }
            _ => {}
        }
        let first_inner = self.beans.len();
        for child in element.children() {
            self.read_element(child, file, defaults, &when);
        }
        if element.name() != "beans" {
            self.beans[first_inner..].iter_mut().for_each(|inner| inner.id = None);
        }
    }

    fn import(&mut self, element: &Element, file: &File, when: &When) {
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
    fn read_custom(&mut self, element: &Element, file: &File, when: &When) {
        self.load_handler(element, file, when);
        match (element.namespace(), element.name()) {
            (CONTEXT, "annotation-config") => self.configure_by_annotations(element, file, when),
            (CONTEXT, "component-scan") => {
                let filters = |name| element.children_named(name).map(filter).collect();
                let filters = Filters {
                    skips_defaults: element.attribute("use-default-filters") == Some("false"),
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

    fn load_handler(&mut self, element: &Element, file: &File, when: &When) {
        let (namespace, place) = (element.namespace(), file.place(element.line()));
        if !self.seen_namespaces.insert((namespace.to_owned(), when.is_sure())) {
            return;
        }
        let mut handler = None;
        for list in self.scanner.files_at("classpath*:META-INF/spring.handlers") {
            let handlers = self.scanner.understood(list.properties()).unwrap_or_default();
            handler = handlers.iter().find(|(key, ..)| key == namespace).and_then(|it| class_named(&it.1)).or(handler);
        }
        if let Some(handler) = handler {
            let subject = Subject::new("Spring namespace handler", handler, place);
            self.scanner.add(&subject, Action::Use(vec![Call::new("init", Some("()V"))]), when);
        } else if namespace.starts_with("http://www.springframework.org/schema/") {
            // Other namespaces may be plain data inside an element that has a handler.
            let summary = format!("no jar has a Spring handler for the XML namespace {namespace}");
            let exception = "org.springframework.beans.factory.parsing.BeanDefinitionParsingException";
            let message = format!(
                "Configuration problem: Unable to locate Spring NamespaceHandler for XML schema namespace [{namespace}]"
            );
            let mut problem = thrown(when.problem_kind(), exception, message, Some(place));
            problem.summary = summary;
            self.scanner.keep(problem);
        }
    }
}

fn is_lazy(element: &Element, attribute: &str, defaults: Defaults<'_>) -> bool {
    element.attribute(attribute).filter(|&value| value != "default").map_or(defaults.is_lazy, |value| value == "true")
}

fn definition(element: &Element, file: &File, defaults: Defaults<'_>, when: &When) -> Bean {
    let text = |name| element.attribute(name).map(str::to_owned);
    let property = |it: &Element| {
        let value = it.attribute("value").or(it.child_text("value")).map(str::to_owned);
        Some(Property { name: it.attribute("name")?.to_owned(), value, place: file.place(it.line()) })
    };
    let first_name = || items(element.attribute("name")?).next().map(str::to_owned);
    Bean {
        id: text("id").or_else(first_name),
        parent: text("parent"),
        is_abstract: element.attribute("abstract") == Some("true"),
        factory_bean: text("factory-bean"),
        factory_method: text("factory-method"),
        arguments: element.children_named("constructor-arg").count(),
        properties: element.children_named("property").filter_map(property).collect(),
        init_method: text("init-method").or(defaults.init_method.map(str::to_owned)),
        destroy_method: text("destroy-method"),
        ..Bean::new(element.attribute("class").and_then(class_named), Some(file.place(element.line())), when.clone())
    }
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
