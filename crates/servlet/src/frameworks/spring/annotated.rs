//! Configuration by annotation: conditions, `@ComponentScan`, `@Import` and `@ImportResource`.

use classfile::MethodDescriptor;
use deployment::{Guard, Place};
use loader::Name;

use super::Context;
use super::bean::{Bean, on_demand};
use super::scan::{Filter, Filters};
use crate::annotations::Annotation;
use crate::classes::Class;
use crate::scanner::{When, class_named};

const CONFIGURATIONS: [&str; 5] = [
    "org/springframework/stereotype/Component",
    "org/springframework/context/annotation/ComponentScan",
    "org/springframework/context/annotation/Import",
    "org/springframework/context/annotation/ImportResource",
    "org/springframework/context/annotation/Configuration",
];

/// Conditions whose annotations are evaluated here.
const KNOWN_CONDITIONS: [&str; 2] = [
    "org/springframework/boot/autoconfigure/condition/OnClassCondition",
    "org/springframework/context/annotation/ProfileCondition",
];

/// The filters of `@SpringBootApplication`, which exclude nothing that is not added in another way.
const HARMLESS_FILTERS: [&str; 2] = [
    "org/springframework/boot/context/TypeExcludeFilter",
    "org/springframework/boot/autoconfigure/AutoConfigurationExcludeFilter",
];

/// The name of one of Spring's annotations without its package, which has changed between versions.
pub(super) fn spring_name(annotation: &Annotation) -> &'static str {
    let name = annotation.class.as_str().strip_prefix("org/springframework/").unwrap_or_default();
    name.rsplit('/').next().unwrap_or_default()
}

impl Context<'_, '_> {
    pub(super) fn is_configuration(&self, class: &Class) -> bool {
        self.has_any(class, &CONFIGURATIONS)
    }

    /// Makes a bean of a class, if its conditions allow.
    pub(super) fn add_class(&mut self, name: Name, place: Option<Place>, when: &When) {
        let annotations = self.scanner.classes.get(name).map(|it| self.annotations_of(&it)).unwrap_or_default();
        if let Some(when) = self.conditions(&annotations, when)
            && !self.seen_classes.contains(&(name, true))
            && self.seen_classes.insert((name, when.is_sure()))
        {
            self.beans.push(Bean::new(Some(name), place, when));
        }
    }

    fn annotations_of(&self, class: &Class) -> Vec<Annotation> {
        self.scanner.classes.with_meta(&self.scanner.classes.details(class).annotations)
    }

    /// `when` with the conditions among `annotations`; `None` if one of them surely fails.
    pub(super) fn conditions(&self, annotations: &[Annotation], when: &When) -> Option<When> {
        let mut when = when.clone();
        for annotation in annotations {
            let named = ["value", "name"].into_iter().flat_map(|it| annotation.texts(it)).filter_map(class_named);
            let classes = annotation.classes("value").chain(named);
            match spring_name(annotation) {
                // Spring loads the class, so one whose supertype is missing counts as absent.
                "ConditionalOnClass" => {
                    for class in classes {
                        when = self.scanner.classes.loads(class).then(|| when.guarded(Guard::ClassPresent(class)))?;
                    }
                }
                "ConditionalOnMissingClass" => {
                    for class in classes {
                        if self.scanner.classes.loads(class) {
                            return None;
                        } else if !self.scanner.classes.exists(class) {
                            when = when.guarded(Guard::ClassAbsent(class));
                        }
                    }
                }
                "ConditionalOnBean" | "ConditionalOnSingleCandidate" => {
                    let mut types = annotation.classes("value").chain(annotation.texts("type").filter_map(class_named));
                    if types.any(|class| !self.may_have_bean_of(class)) {
                        return None;
                    }
                }
                "Profile" => when = self.in_profiles(annotation.texts("value"), &when)?,
                "Conditional" => {
                    for condition in classes.filter(|class| !KNOWN_CONDITIONS.contains(&class.as_str())) {
                        let name = condition.rsplit('/').next().unwrap_or_default();
                        when = when.only_if(format!("Spring's condition {name} holds"));
                    }
                }
                "Lazy" if annotation.number("value") != Some(0) => when = on_demand(&when),
                "Scope" if annotation.texts("value").next() != Some("singleton") => when = on_demand(&when),
                _ => {}
            }
        }
        Some(when)
    }

    /// Spring lists the methods of each bean, so there is none of a type whose methods name a class that does not load.
    fn may_have_bean_of(&self, name: Name) -> bool {
        let classes = &self.scanner.classes;
        let Some(class) = classes.get(name).filter(|_| classes.loads(name)) else { return false };
        let descriptors = class.methods.iter().filter_map(|it| MethodDescriptor::parse(it.descriptor.as_str()).ok());
        let types = descriptors.flat_map(|it| it.parameters().chain(it.result()));
        let mut named = types.filter_map(|it| it.element_class());
        classes.is_provided(&class) || named.all(|name| classes.loads(Name::new(name)))
    }

    /// Follows the annotations of every bean, including the beans that this adds.
    pub(super) fn read_annotations(&mut self) {
        let mut next = 0;
        while self.reads_annotations && next < self.beans.len() {
            let Bean { class, when, is_abstract, factory_method, .. } = self.beans[next].clone();
            next += 1;
            if let Some(class) = class.filter(|_| !is_abstract && factory_method.is_none()) {
                for declarer in self.scanner.classes.own_superclasses(class) {
                    self.read_configuration(&declarer, &when);
                }
            }
        }
    }

    fn read_configuration(&mut self, class: &Class, when: &When) {
        if !self.is_configuration(class) {
            return;
        }
        for &member in &self.scanner.classes.details(class).member_classes {
            if let Some(member) =
                self.scanner.classes.get(member).filter(|it| it.is_concrete() && self.is_configuration(it))
            {
                self.add_class(member.name, Some(member.place()), when);
            }
        }
        let annotations = self.annotations_of(class);
        for annotation in &annotations {
            match spring_name(annotation) {
                "ComponentScan" => self.component_scan(annotation, &annotations, class, when),
                "ComponentScans" => annotation.nested("value").for_each(|it| self.component_scan(it, &[], class, when)),
                "Import" => annotation.classes("value").for_each(|it| self.add_class(it, Some(class.place()), when)),
                "ImportResource" => {
                    for location in annotation.texts("value").chain(annotation.texts("locations")) {
                        // Spring Boot, unlike a plain web context, takes a bare path for one on the class path.
                        let on_class_path = format!("classpath:{location}");
                        let is_there = !location.contains(':') && !self.scanner.files_at(&on_class_path).is_empty();
                        self.read_location(if is_there { &on_class_path } else { location }, Some(class.place()), when);
                    }
                }
                "EnableAutoConfiguration" => self.auto_configure(&annotations, when),
                _ => {}
            }
        }
    }

    /// `aliases` may set the packages for `scan`, as `@SpringBootApplication` does.
    fn component_scan(&mut self, scan: &Annotation, aliases: &[Annotation], class: &Class, when: &When) {
        let mut packages = Vec::new();
        let mut take = |annotation: &Annotation, texts: &[&str], classes: &str| {
            packages.extend(texts.iter().flat_map(|it| annotation.texts(it)).map(|it| self.scanner.expand(it)));
            packages.extend(annotation.classes(classes).map(|class| class.package().to_owned()));
        };
        take(scan, &["value", "basePackages"], "basePackageClasses");
        aliases.iter().for_each(|alias| take(alias, &["scanBasePackages"], "scanBasePackageClasses"));
        if packages.is_empty() {
            packages.push(class.name.package().to_owned());
        }
        let filters = Filters {
            skips_defaults: scan.number("useDefaultFilters") == Some(0),
            include: scan.nested("includeFilters").flat_map(filters).collect(),
            exclude: scan.nested("excludeFilters").flat_map(filters).collect(),
        };
        let when = if scan.number("lazyInit") == Some(1) { on_demand(when) } else { when.clone() };
        self.scan(&packages, &filters, &when);
    }
}

fn filters(filter: &Annotation) -> Vec<Filter> {
    let classes = filter.classes("value").chain(filter.classes("classes"));
    match filter.texts("type").next().unwrap_or("ANNOTATION") {
        "ANNOTATION" => classes.map(Filter::Annotated).collect(),
        "ASSIGNABLE_TYPE" => classes.map(Filter::Assignable).collect(),
        "REGEX" => filter.texts("pattern").map(Filter::regex).collect(),
        "CUSTOM" => classes.filter(|it| !HARMLESS_FILTERS.contains(&it.as_str())).map(|_| Filter::Unknown).collect(),
        _ => vec![Filter::Unknown],
    }
}
