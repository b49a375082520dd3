//! How a webapp's loader delegates: `WebAppClassLoader`.

use std::sync::Arc;

use loader::{LoaderId, Lookup, Name, Policy, Steps};

use super::patterns::{HiddenJars, Patterns};
use super::version::Terms;

#[derive(Debug)]
pub(super) struct WebappPolicy {
    pub(super) parent: LoaderId,
    pub(super) parent_loader_priority: bool,
    /// Jetty 12 calls these protected.
    pub(super) system: Patterns,
    /// Jetty 12 calls these hidden.
    pub(super) server: Patterns,
    pub(super) hidden_jars: Arc<HiddenJars>,
    pub(super) terms: &'static Terms,
}

impl WebappPolicy {
    fn add_steps(&self, name: &str, is_in_hidden_jar: bool, steps: &mut Steps) {
        let parent = Lookup::Ask(self.parent);
        if self.server.contains(name) || (is_in_hidden_jar && !self.server.excludes(name)) {
            steps.then(Lookup::Own, self.terms.own_only);
        } else if self.system.contains(name) {
            steps.then(parent, self.terms.parent_first).then(Lookup::OwnAsLastResort, "own sources");
        } else if self.parent_loader_priority {
            steps.then(parent, "parent first, since parentLoaderPriority is true").then(Lookup::Own, "own sources");
        } else {
            steps.then(Lookup::Own, "own sources first").then(parent, "parent last");
        }
    }
}

impl Policy for WebappPolicy {
    fn describe(&self) -> String {
        let order = if self.parent_loader_priority { "parent-first" } else { "child-first" };
        format!("{order}, with {}", self.terms.both)
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        self.add_steps(class, self.hidden_jars.alone_have(|jar| jar.has_class(Name::new(class))), steps);
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        self.add_steps(path, self.hidden_jars.alone_have(|jar| jar.has_entry(path)), steps);
    }
}
