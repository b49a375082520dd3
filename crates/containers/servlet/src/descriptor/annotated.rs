//! `@WebServlet`, `@WebFilter` and `@WebListener` (Servlet 8.1).

use deployment::Problem;
use loader::Source;

use super::{Component, Descriptor, Keyed, Mapping, names_in};
use crate::annotations::Annotation;
use crate::classes::Class;
use crate::scanner::{Scanner, illegal};

impl Scanner<'_> {
    /// Adds what the classes of `sources` declare.
    pub(super) fn add_annotated(&self, descriptor: &mut Descriptor, sources: &[Source]) -> Result<(), Box<Problem>> {
        for (class, _) in self.annotated("servlet/annotation/WebListener", sources) {
            descriptor.add_listener(Component::new(String::new(), Some(class.name), class.place()));
        }
        let mut mapped = names_in(&descriptor.filter_mappings);
        for (class, annotation) in self.annotated("servlet/annotation/WebFilter", sources) {
            self.vet_patterns(&class, &annotation, "WebFilter")?;
            let (filter, mut mappings) = declared(&class, &annotation, "filterName");
            if annotation.texts("servletNames").next().is_some() {
                mappings.push(Mapping { name: filter.name.clone(), pattern: None, place: class.place() });
            }
            if !mappings.is_empty() && mapped.insert(filter.name.clone()) {
                descriptor.filter_mappings.extend(mappings);
            }
            add(&mut descriptor.filters, filter, true);
        }
        let mut mapped = names_in(&descriptor.servlet_mappings);
        for (class, annotation) in self.annotated("servlet/annotation/WebServlet", sources) {
            self.vet_patterns(&class, &annotation, "WebServlet")?;
            let (servlet, mappings) = declared(&class, &annotation, "name");
            let is_mapped = !mappings.is_empty() && !mapped.insert(servlet.name.clone());
            add(&mut descriptor.servlets, servlet, !mappings.is_empty());
            for mapping in mappings.into_iter().filter(|_| !is_mapped) {
                descriptor.add_servlet_mapping(mapping)?;
            }
        }
        Ok(())
    }

    fn vet_patterns(&self, class: &Class, annotation: &Annotation, kind: &str) -> Result<(), Box<Problem>> {
        let has = |element| annotation.texts(element).next().is_some();
        if !self.app.rules.vets_descriptors || !has("value") || !has("urlPatterns") {
            return Ok(());
        }
        let name = class.name.dotted();
        let message =
            format!("Both the urlPatterns and value attributes were set for the [{kind}] annotation on class [{name}]");
        Err(illegal(message, &class.place()).into())
    }

    fn annotated(&self, annotation: &str, sources: &[Source]) -> Vec<(Class, Annotation)> {
        let annotation = self.api(annotation);
        let classes = self.catalogue.annotated(annotation).iter().filter(|class| sources.contains(&class.source));
        classes.filter_map(|it| Some((it.clone(), self.classes.details(it).annotation(annotation)?.clone()))).collect()
    }
}

fn declared(class: &Class, annotation: &Annotation, name: &str) -> (Component, Vec<Mapping>) {
    let name = annotation.texts(name).next().map_or_else(|| class.name.dotted(), str::to_owned);
    let patterns = annotation.texts("value").chain(annotation.texts("urlPatterns"));
    let mappings =
        patterns.map(|it| Mapping { name: name.clone(), pattern: Some(it.to_owned()), place: class.place() });
    let mut component = Component::new(name.clone(), Some(class.name), class.place());
    component.load_on_startup = annotation.number("loadOnStartup");
    let pair = |it: &Annotation| Some((it.texts("name").next()?.to_owned(), it.texts("value").next()?.to_owned()));
    component.parameters = annotation.nested("initParams").filter_map(pair).collect();
    (component, mappings.collect())
}

fn add(components: &mut Keyed<Component>, component: Component, stands_alone: bool) {
    match components.find_mut(&component.name) {
        Some(declared) => declared.complete(component),
        None if stands_alone => components.put(component.name.clone(), component),
        None => {}
    }
}
