//! Component scanning.

use loader::Name;
use regex::Regex;

use super::Context;
use crate::classes::Class;
use crate::files::Pattern;
use crate::scanner::{When, items};

const COMPONENTS: [&str; 5] = [
    "org/springframework/stereotype/Component",
    "javax/inject/Named",
    "jakarta/inject/Named",
    "javax/annotation/ManagedBean",
    "jakarta/annotation/ManagedBean",
];

pub(super) enum Filter {
    Annotated(Name),
    Assignable(Name),
    Named(Regex),
    /// AspectJ, or the application's own code.
    Unknown,
}

impl Filter {
    pub(super) fn regex(pattern: &str) -> Self {
        Regex::new(&format!("^(?:{pattern})$")).map_or(Self::Unknown, Self::Named)
    }
}

#[derive(Default)]
pub(super) struct Filters {
    pub(super) skips_defaults: bool,
    pub(super) include: Vec<Filter>,
    pub(super) exclude: Vec<Filter>,
}

impl Context<'_, '_> {
    /// Adds the components in some lists of packages, and below them.
    pub(super) fn scan(&mut self, packages: &[String], filters: &Filters, when: &When) {
        self.reads_annotations = true;
        let packages = packages.iter().flat_map(|list| items(list));
        let patterns: Vec<_> = packages.map(|it| Pattern::new(&format!("{}/**", it.replace('.', "/")), '/')).collect();
        let is_unsure = filters.exclude.iter().any(|filter| matches!(filter, Filter::Unknown));
        let when = if is_unsure { when.only_if("the component scan's filter admits the class") } else { when.clone() };

        for class in self.scanner.classes.in_packages(|package| patterns.iter().any(|it| it.matches(package))) {
            let is_inner = class.fields.iter().any(|field| field.name.starts_with("this$"));
            let matches = |filters: &[Filter]| filters.iter().any(|filter| self.matches(filter, &class));
            let is_included = !filters.skips_defaults && self.has_any(&class, &COMPONENTS) || matches(&filters.include);
            if class.is_concrete() && !is_inner && is_included && !matches(&filters.exclude) {
                self.add_class(class.name, Some(class.place()), &when);
            }
        }
    }

    fn matches(&self, filter: &Filter, class: &Class) -> bool {
        match filter {
            Filter::Annotated(annotation) => self.has_any(class, &[annotation]),
            Filter::Assignable(supertype) => self.scanner.classes.is_subtype(class.name, *supertype),
            Filter::Named(regex) => regex.is_match(&class.name.dotted()),
            Filter::Unknown => false,
        }
    }

    /// Whether the class has one of the annotations, itself or through another.
    pub(super) fn has_any(&self, class: &Class, annotations: &[&str]) -> bool {
        let present = self.scanner.classes.with_meta_names(class.annotations.iter().copied());
        present.iter().any(|name| annotations.contains(&name.as_str()))
    }
}
