//! One `web.xml` or `web-fragment.xml`, of any version from 2.2.

use std::str::FromStr;

use deployment::{Problem, ProblemKind};
use loader::{Location, Name};
use rustc_hash::FxHashSet;

use super::mistakes::SERVLET_2_2;
use super::{Component, Descriptor, Mapping, Parameters, Reference, Slot};
use crate::scanner::{Scanner, class_named, illegal, thrown};
use deployment::xml::Element;

/// Elements that declare a JNDI entry, with the children that hold its name and its type.
const REFERENCES: [(&str, &str, &str); 4] = [
    ("env-entry", "env-entry-name", "env-entry-type"),
    ("resource-ref", "res-ref-name", "res-type"),
    ("resource-env-ref", "resource-env-ref-name", "resource-env-ref-type"),
    ("message-destination-ref", "message-destination-ref-name", "message-destination-type"),
];

const PAGES: [&str; 5] = ["location", "form-login-page", "form-error-page", "include-prelude", "include-coda"];

pub(super) struct Parser<'s, 'a> {
    pub(super) scanner: &'s mut Scanner<'a>,
    pub(super) file: &'s Location,
    /// The kinds and names of the JNDI entries so far.
    referenced: FxHashSet<(&'static str, String)>,
}

pub(super) fn descriptor(
    scanner: &mut Scanner<'_>,
    root: &Element,
    file: &Location,
) -> Result<Descriptor, Box<Problem>> {
    let rules = scanner.app.rules;
    let mut parser = Parser { scanner, file, referenced: FxHashSet::default() };
    let may_be_servlet_2_2 = if rules.vets_descriptors {
        root.dtd().is_some_and(|dtd| dtd.public.as_deref() == Some(SERVLET_2_2))
    } else {
        root.attribute("version").is_none() && root.namespace().is_empty()
    };
    let mut descriptor = Descriptor {
        metadata_complete: root.attribute("metadata-complete") == Some("true"),
        may_be_servlet_2_2,
        parameters: parser.parameters(root, "context-param"),
        ..Descriptor::default()
    };
    if rules.blocks_external_entities {
        parser.vet_dtd(root)?;
    }
    if rules.vets_descriptors {
        parser.vet(root, &mut descriptor)?;
        for setting in root.children().iter().flat_map(|element| parser.settings(element)) {
            descriptor.settings.put(setting.subject.clone(), setting);
        }
    }
    parser.ordering(root, &mut descriptor)?;
    for element in root.children() {
        parser.add(element, &mut descriptor)?;
    }
    for element in root.descendants() {
        if PAGES.contains(&element.name()) {
            descriptor.pages.push(element.text().to_owned());
        } else if let (Some(uri), Some(path)) =
            (element.child_text("taglib-uri"), element.child_text("taglib-location"))
        {
            descriptor.taglibs.push((uri.to_owned(), path.to_owned()));
        }
    }
    Ok(descriptor)
}

impl Parser<'_, '_> {
    fn add(&mut self, element: &Element, descriptor: &mut Descriptor) -> Result<(), Box<Problem>> {
        let place = element.place(self.file);
        match element.name() {
            "listener" => {
                for class in element.children_named("listener-class") {
                    descriptor.add_listener(Component::new(String::new(), self.class(class), class.place(self.file)));
                }
            }
            "filter" => {
                let filter = self.component(element, "filter-name", "filter-class")?;
                if descriptor.filters.find(&filter.name).is_some() {
                    return Err(illegal(format!("Duplicate filter name [{}]", filter.name), &place).into());
                }
                descriptor.filters.put(filter.name.clone(), filter);
            }
            "servlet" => {
                let servlet = self.component(element, "servlet-name", "servlet-class")?;
                descriptor.servlets.put(servlet.name.clone(), servlet);
            }
            "servlet-mapping" => {
                for mapping in self.mappings(element, "servlet-name") {
                    descriptor.add_servlet_mapping(mapping)?;
                }
            }
            "filter-mapping" => {
                descriptor.filter_mappings.extend(self.mappings(element, "filter-name"));
                if element.child("servlet-name").is_some() {
                    let name = self.text(element, "filter-name").unwrap_or_default();
                    descriptor.filter_mappings.push(Mapping { name, pattern: None, place });
                }
            }
            "post-construct" => descriptor.post_construct.extend(callback(element)),
            "pre-destroy" => descriptor.pre_destroy.extend(callback(element)),
            other => {
                let Some(&(kind, name, class)) = REFERENCES.iter().find(|(kind, ..)| *kind == other) else {
                    return Ok(());
                };
                let name = self.text(element, name).unwrap_or_default();
                if !self.referenced.insert((kind, name.clone())) {
                    return Err(illegal(format!("Duplicate {kind} name [{name}]"), &place).into());
                }
                let targets = element.children_named("injection-target");
                let injected_into =
                    targets.filter_map(|it| class_named(it.child_text("injection-target-class")?)).collect();
                let class = element.child_text(class).and_then(class_named);
                descriptor.references.push(Reference { element: kind, name, class, injected_into, place });
            }
        }
        Ok(())
    }

    fn ordering(&self, root: &Element, descriptor: &mut Descriptor) -> Result<(), Box<Problem>> {
        let is_fragment = root.name() == "web-fragment";
        let limited: &[&str] = if is_fragment { &["name", "ordering"] } else { &["absolute-ordering"] };
        for name in limited {
            if let Some(second) = root.children_named(name).nth(1) {
                let message = format!("<{name}> element is limited to 1 occurrence");
                return Err(illegal(message, &second.place(self.file)).into());
            }
        }
        if is_fragment {
            let side = |name| root.child("ordering").and_then(|it| it.child(name)).map(slots).unwrap_or_default();
            (descriptor.before, descriptor.after) = (side("before"), side("after"));
            descriptor.name = self.text(root, "name");
        } else {
            descriptor.absolute_ordering = root.child("absolute-ordering").map(slots);
        }
        Ok(())
    }

    fn component(&mut self, element: &Element, name: &str, class: &str) -> Result<Component, Box<Problem>> {
        let class = element.child(class);
        let place = class.unwrap_or(element).place(self.file);
        let name = self.text(element, name).unwrap_or_default();
        let mut component = Component::new(name, class.and_then(|class| self.class(class)), place);
        component.parameters = self.parameters(element, "init-param");
        component.jsp_file = self.text(element, "jsp-file");
        component.enabled = self.text(element, "enabled").map(|text| text.eq_ignore_ascii_case("true"));
        component.load_on_startup = self.number(element, "load-on-startup")?;
        let limits = element.children_named("multipart-config").flat_map(Element::children);
        let options = element.children_named("async-supported").chain(limits);
        component.options = options.map(|it| (it.name().to_owned(), self.scanner.expand(it.text()))).collect();
        Ok(component)
    }

    /// The number in a child, unless there is no such child or it refers to an unknown property.
    pub(super) fn number<N: FromStr>(&self, element: &Element, name: &str) -> Result<Option<N>, Box<Problem>> {
        let Some(child) = element.child(name) else { return Ok(None) };
        let text = self.scanner.expand(child.text());
        let number = text.parse().ok();
        if number.is_some() || text.contains("${") {
            return Ok(number);
        }
        let message = format!("For input string: \"{text}\"");
        let place = Some(child.place(self.file));
        let mut problem = thrown(ProblemKind::Fatal, "java.lang.NumberFormatException", message, place);
        problem.summary = format!("<{name}> must hold a whole number, not \"{text}\"");
        Err(problem.into())
    }

    fn class(&mut self, element: &Element) -> Option<Name> {
        let text = self.scanner.expand(element.text());
        if text.contains("${") {
            let summary = format!("the class {text} is not checked, since no known system property completes its name");
            self.scanner.report(ProblemKind::Unchecked, summary, Some(element.place(self.file)));
            return None;
        }
        Some(Name::from_dotted(&text))
    }

    pub(super) fn mappings(&self, element: &Element, name: &str) -> Vec<Mapping> {
        let name = self.text(element, name).unwrap_or_default();
        let mapping = |pattern: &Element| Mapping {
            name: name.clone(),
            pattern: Some(self.scanner.expand(pattern.text())),
            place: pattern.place(self.file),
        };
        element.children_named("url-pattern").map(mapping).collect()
    }

    /// Of two context parameters with one name the last counts, and of two init parameters the first.
    fn parameters(&self, element: &Element, kind: &str) -> Parameters {
        let pair = |it| Some((self.text(it, "param-name")?, self.text(it, "param-value")?));
        let pairs = element.children_named(kind).filter_map(pair);
        if kind == "init-param" { pairs.rev().collect() } else { pairs.collect() }
    }

    pub(super) fn text(&self, element: &Element, child: &str) -> Option<String> {
        element.child_text(child).map(|text| self.scanner.expand(text))
    }
}

fn callback(element: &Element) -> Option<(Name, String)> {
    let class = class_named(element.child_text("lifecycle-callback-class")?)?;
    Some((class, element.child_text("lifecycle-callback-method")?.to_owned()))
}

fn slots(list: &Element) -> Vec<Slot> {
    let slot = |element: &Element| match element.name() {
        "name" => Some(Slot::Named(element.text().to_owned())),
        "others" => Some(Slot::Others),
        _ => None,
    };
    list.children().iter().filter_map(slot).collect()
}
