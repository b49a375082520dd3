//! Merges descriptors (Servlet 8.2.3), and refuses what a container refuses.

use deployment::{Problem, ProblemKind};

use super::{Component, Descriptor, Mapping};
use crate::scanner::illegal;

impl Descriptor {
    pub(super) fn add_listener(&mut self, listener: Component) {
        if !self.listeners.iter().any(|it| it.class == listener.class) {
            self.listeners.push(listener);
        }
    }

    pub(super) fn add_servlet_mapping(&mut self, mapping: Mapping) -> Result<(), Box<Problem>> {
        if let Some(earlier) = self.servlet_mappings.iter().find(|it| it.pattern == mapping.pattern) {
            let message = format!(
                "The servlets named [{}] and [{}] are both mapped to the url-pattern [{}] which is not permitted",
                earlier.name,
                mapping.name,
                mapping.pattern.unwrap_or_default()
            );
            return Err(illegal(message, &mapping.place).into());
        }
        self.servlet_mappings.push(mapping);
        Ok(())
    }

    /// Adds what `others` declare. This descriptor wins over them, and they must agree with each other.
    pub(super) fn merge(&mut self, others: Vec<Descriptor>) -> Result<(), Box<Problem>> {
        let (filters, servlets, mappings) = (self.filters.len(), self.servlets.len(), self.servlet_mappings.len());
        for other in others {
            other.listeners.into_iter().for_each(|listener| self.add_listener(listener));
            merge_components("filter", &mut self.filters, filters, other.filters)?;
            merge_components("servlet", &mut self.servlets, servlets, other.servlets)?;
            for mapping in other.servlet_mappings {
                let own = &self.servlet_mappings[..mappings];
                if !own.iter().any(|it| it.name == mapping.name || it.pattern == mapping.pattern) {
                    self.add_servlet_mapping(mapping)?;
                }
            }
            for (name, value) in other.parameters {
                self.parameters.entry(name).or_insert(value);
            }
            self.filter_mappings.extend(other.filter_mappings);
            self.references.extend(other.references);
            self.post_construct.extend(other.post_construct);
            self.pre_destroy.extend(other.pre_destroy);
            self.taglibs.extend(other.taglibs);
            self.pages.extend(other.pages);
        }
        Ok(())
    }

    pub(super) fn check_mappings(&self, knows_all_servlets: bool) -> Result<(), Box<Problem>> {
        let kinds = [
            ("Filter", "filter", &self.filter_mappings, &self.filters, true),
            ("Servlet", "servlet", &self.servlet_mappings, &self.servlets, knows_all_servlets),
        ];
        for (title, kind, mappings, components, knows_all) in kinds {
            for Mapping { name, pattern, place } in mappings {
                let may_be_default = !knows_all && ["default", "jsp"].contains(&name.as_str());
                if !may_be_default && !components.iter().any(|it| it.name == *name) {
                    return Err(
                        illegal(format!("{title} mapping specifies an unknown {kind} name [{name}]"), place).into()
                    );
                }
                if let Some(pattern) = pattern
                    && !self.is_valid_pattern(pattern, kind)
                {
                    return Err(illegal(format!("Invalid <url-pattern> [{pattern}] in {kind} mapping"), place).into());
                }
            }
        }
        Ok(())
    }

    /// Servlet 12.2.
    fn is_valid_pattern(&self, pattern: &str, kind: &str) -> bool {
        match pattern {
            _ if pattern.contains("${") => true,
            _ if pattern.contains(['\n', '\r']) => false,
            "" => true,
            "*" if kind == "filter" => true,
            _ if pattern.starts_with("*.") => !pattern.contains('/'),
            _ => (pattern.starts_with('/') || self.may_be_servlet_2_2 && kind == "servlet") && !pattern.contains("*."),
        }
    }
}

impl Component {
    /// Takes from `other` what this declaration leaves open.
    pub(super) fn complete(&mut self, other: Component) {
        if self.class.is_none() && self.jsp_file.is_none() {
            (self.class, self.jsp_file, self.place) = (other.class, other.jsp_file, other.place);
        }
        self.load_on_startup = self.load_on_startup.or(other.load_on_startup);
        self.enabled = self.enabled.or(other.enabled);
        for (name, value) in other.parameters {
            self.parameters.entry(name).or_insert(value);
        }
    }
}

/// The first `own` of `components` win; the rest came from fragments.
fn merge_components(
    kind: &str,
    components: &mut Vec<Component>,
    own: usize,
    others: Vec<Component>,
) -> Result<(), Box<Problem>> {
    for other in others {
        let Some(index) = components.iter().position(|it| it.name == other.name) else {
            components.push(other);
            continue;
        };
        let earlier = &mut components[index];
        if index >= own && earlier.class.zip(other.class).is_some_and(|(a, b)| a != b) {
            let summary = format!("the {kind} {} has another class in {}", other.name, earlier.place);
            return Err(Problem::new(ProblemKind::Fatal, summary, Some(other.place)).into());
        }
        earlier.complete(other);
    }
    Ok(())
}
