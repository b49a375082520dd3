//! The classes that a rule stands for.

use deployment::{InputError, Place};
use loader::Name;
use settings::LoadRule;
use wildmatch::WildMatch;

use super::{NAMESPACES, Starter, class_names, spellings, spelt};
use crate::Namespace;
use crate::classes::{Class, is_below};
use crate::files::{File, Pattern};
use crate::scanner::{Scanner, Subject, class_named, items};
use deployment::xml::Element;

impl Scanner<'_> {
    /// The rule's `files`. Libraries list their providers under both namespaces and a framework reads one, so `{ee}` is
    /// that of the `cast_to` that the application has. With both or neither, the files are not known.
    pub(super) fn locations_of(&self, rule: &LoadRule) -> Option<Vec<String>> {
        if !rule.files.iter().any(|location| location.contains("{ee}")) {
            return Some(rule.files.clone());
        }
        let cast_to = rule.cast_to.as_ref()?;
        let has_it = |namespace: &Namespace| self.classes.exists(Name::from_dotted(&spelt(cast_to, *namespace)));
        let [namespace] = NAMESPACES.into_iter().filter(has_it).collect::<Vec<_>>()[..] else { return None };
        Some(rule.files.iter().map(|location| spelt(location, namespace)).collect())
    }

    /// Each class once, at the first place that names it.
    pub(super) fn subjects(
        &mut self,
        rule: &LoadRule,
        locations: &[String],
        starter: Option<&Starter<'_>>,
    ) -> Vec<Subject> {
        let starter_place = starter.and_then(|starter| starter.subject.place.clone());
        let listed = self.parameter_items(&rule.parameters, starter);
        let named = class_names(&rule.classes).into_iter().chain(listed.iter().filter_map(|it| class_named(it)));
        let mut found: Vec<_> = named.map(|class| (class, starter_place.clone())).collect();

        let files = locations.iter().flat_map(|location| self.files_at(location));
        let files: Vec<_> = files.take(if rule.first_file_only { 1 } else { usize::MAX }).collect();
        for file in files {
            let names = self.understood(names_in(&file, rule)).unwrap_or_default();
            found.extend(names.iter().filter_map(|(name, line)| {
                Some((self.classes.plain_or_nested(class_named(name)?), Some(file.place(*line))))
            }));
        }
        found.extend(self.scanned(rule, starter).iter().map(|class| (class.name, Some(class.place()))));

        let mut seen = rustc_hash::FxHashSet::default();
        let subject = |(class, place): (Name, Option<Place>)| Subject { role: rule.role.to_string(), class, place };
        found.into_iter().filter(|(class, _)| seen.insert(*class)).map(subject).collect()
    }

    fn parameter_items(&self, names: &[String], starter: Option<&Starter<'_>>) -> Vec<String> {
        let values = names.iter().flat_map(|name| spellings(name)).filter_map(|name| self.parameter(starter, &name));
        values.flat_map(|value| items(&value).map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    fn scanned(&self, rule: &LoadRule, starter: Option<&Starter<'_>>) -> Vec<Class> {
        let (annotations, supertypes) = (class_names(&rule.annotated), class_names(&rule.extends));
        let packages = [rule.packages.clone(), self.parameter_items(&rule.packages_from, starter)].concat();
        let in_own_code = rule.packages.is_empty() && rule.packages_from.is_empty();
        let mut classes = if in_own_code || packages.iter().any(|package| package == "*") {
            let annotated = annotations.iter().flat_map(|&it| self.catalogue.annotated(it)).map(|class| class.name);
            let names = annotated.chain(supertypes.iter().flat_map(|&it| self.catalogue.subtypes(it)));
            let classes = names.filter_map(|name| self.classes.get(name));
            classes.filter(|class| !in_own_code || self.app.classes.contains(&class.source)).collect()
        } else {
            let packages = class_names(&packages);
            let mut classes = self.classes.in_packages(|it| packages.iter().any(|package| is_below(it, package)));
            classes.retain(|class| {
                class.annotations.iter().any(|annotation| annotations.contains(annotation))
                    || supertypes.iter().any(|&supertype| self.classes.is_subtype(class.name, supertype))
            });
            classes
        };
        // Scanners pass over what does not load.
        classes.retain(|class| class.is_concrete() && self.classes.loads(class.name));
        classes
    }
}

fn names_in(file: &File, rule: &LoadRule) -> Result<Vec<(String, u32)>, InputError> {
    let mut names = Vec::new();
    if !rule.xml.is_empty() {
        let root = file.xml()?;
        for (element, path) in root.descendants().flat_map(|element| rule.xml.iter().map(move |path| (element, path))) {
            select(element, path, &mut names);
        }
        // Logback's `<import class="a.b.Encoder"/>` lets the rest of the file write `Encoder`.
        let imports = root.children_named("import").filter_map(|import| import.attribute("class"));
        for (import, short) in imports.filter_map(|import| Some((import, import.rsplit_once('.')?.1))) {
            names.iter_mut().filter(|(name, _)| name == short).for_each(|(name, _)| *name = import.to_owned());
        }
    } else if !rule.keys.is_empty() {
        let keys: Vec<_> = rule.keys.iter().map(|key| Pattern::new(key, '.')).collect();
        for (key, value, line) in file.properties()? {
            if keys.iter().any(|pattern| pattern.matches(&key)) {
                names.extend(items(&value).map(|item| (without_prefix(item).to_owned(), line)));
            }
        }
    } else {
        names = file.names()?;
    }
    Ok(names)
}

/// JULI tells handlers of one class apart by a prefix, as in `1catalina.org.apache.juli.FileHandler`.
fn without_prefix(name: &str) -> &str {
    name.split_once('.').filter(|_| name.starts_with(|c: char| c.is_ascii_digit())).map_or(name, |(_, class)| class)
}

/// Collects what `path`, whose first step stands for `element`, leads to.
fn select(element: &Element, path: &str, found: &mut Vec<(String, u32)>) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    if let Some(attribute) = step.strip_prefix('@') {
        found.extend(element.attribute(attribute).map(|value| (value.to_owned(), element.line())));
    } else if !is_step(element, step) {
    } else if rest.is_empty() {
        found.push((element.text().to_owned(), element.line()));
    } else if rest.starts_with('@') {
        select(element, rest, found);
    } else {
        element.children().iter().for_each(|child| select(child, rest, found));
    }
}

/// Whether the element is one that `name`, `name[@attribute='value']` or `name[@attribute!='value']` stands for.
fn is_step(element: &Element, step: &str) -> bool {
    let matches = |pattern, text| WildMatch::new(pattern).matches(text);
    match step.strip_suffix(']').and_then(|step| step.split_once("[@")) {
        None => matches(step, element.name()),
        Some((name, test)) => {
            let (attribute, wanted) = test.split_once('=').unwrap_or((test, "*"));
            let wanted = wanted.trim().trim_matches(['\'', '"']);
            let (attribute, is_negated) = attribute.strip_suffix('!').map_or((attribute, false), |it| (it, true));
            let has_it = element.attribute(attribute.trim()).is_some_and(|it| matches(wanted, it));
            matches(name, element.name()) && has_it != is_negated
        }
    }
}
