//! Merges descriptors (Servlet 8.2.3).

use deployment::Problem;
use rustc_hash::FxHashSet;

use super::{Component, Descriptor, Keyed, Mapping};
use crate::scanner::illegal;

impl Descriptor {
    pub(super) fn add_listener(&mut self, listener: Component) {
        let class = listener.class.map(|class| class.to_string()).unwrap_or_default();
        if self.listeners.find(&class).is_none() {
            self.listeners.put(class, listener);
        }
    }

    pub(super) fn add_servlet_mapping(&mut self, mapping: Mapping) -> Result<(), Box<Problem>> {
        let pattern = mapping.pattern.clone().unwrap_or_default();
        if let Some(earlier) = self.servlet_mappings.find(&pattern) {
            let message = format!(
                "The servlets named [{}] and [{}] are both mapped to the url-pattern [{pattern}] which is not permitted",
                earlier.name, mapping.name
            );
            return Err(illegal(message, &mapping.place).into());
        }
        self.servlet_mappings.put(pattern, mapping);
        Ok(())
    }

    /// Adds what `others` declare. This descriptor wins over them, and they must agree with each other.
    pub(super) fn merge(&mut self, others: Vec<Descriptor>) -> Result<(), Box<Problem>> {
        let (filters, servlets, mappings) = (self.filters.len(), self.servlets.len(), self.servlet_mappings.len());
        let (mapped_filters, mapped_servlets) = (names_in(&self.filter_mappings), names_in(&self.servlet_mappings));
        self.merge_settings(&others)?;
        for other in others {
            other.listeners.into_items().into_iter().for_each(|listener| self.add_listener(listener));
            merge_components("filter", &mut self.filters, filters, other.filters)?;
            merge_components("servlet", &mut self.servlets, servlets, other.servlets)?;
            for mapping in other.servlet_mappings.into_items() {
                let position = mapping.pattern.as_ref().and_then(|pattern| self.servlet_mappings.position(pattern));
                if !mapped_servlets.contains(&mapping.name) && position.is_none_or(|position| position >= mappings) {
                    self.add_servlet_mapping(mapping)?;
                }
            }
            for (name, value) in other.parameters {
                self.parameters.entry(name).or_insert(value);
            }
            self.filter_mappings
                .extend(other.filter_mappings.into_iter().filter(|it| !mapped_filters.contains(&it.name)));
            self.references.extend(other.references);
            self.post_construct.extend(other.post_construct);
            self.pre_destroy.extend(other.pre_destroy);
            self.taglibs.extend(other.taglibs);
            self.pages.extend(other.pages);
            self.constrained_patterns.extend(other.constrained_patterns);
            self.page_patterns.extend(other.page_patterns);
            self.refusals.extend(other.refusals);
        }
        Ok(())
    }
}

/// The filters or servlets that `mappings` send requests to.
pub(crate) fn names_in(mappings: &[Mapping]) -> FxHashSet<String> {
    mappings.iter().map(|mapping| mapping.name.clone()).collect()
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
        for (name, value) in other.options {
            self.options.entry(name).or_insert(value);
        }
    }
}

/// The first `own` of `components` win; the rest came from fragments.
fn merge_components(
    kind: &str,
    components: &mut Keyed<Component>,
    own: usize,
    others: Keyed<Component>,
) -> Result<(), Box<Problem>> {
    for other in others.into_items() {
        let is_from_fragment = components.position(&other.name).is_some_and(|position| position >= own);
        let Some(earlier) = components.find_mut(&other.name) else {
            components.put(other.name.clone(), other);
            continue;
        };
        if is_from_fragment {
            earlier.check_agreement(kind, &other)?;
        }
        earlier.complete(other);
    }
    Ok(())
}
