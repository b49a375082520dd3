//! How a webapp's loader delegates: `WebAppClassLoader`.

use loader::{LoaderId, Lookup, Policy, Steps};

use super::patterns::Patterns;

#[derive(Debug)]
pub(super) struct WebappPolicy {
    pub(super) parent_loader_priority: bool,
    pub(super) system: Patterns,
    pub(super) server: Patterns,
}

impl Policy for WebappPolicy {
    fn describe(&self) -> String {
        let order = if self.parent_loader_priority { "parent-first" } else { "child-first" };
        format!("{order}, with system and server classes")
    }

    fn class_steps(&self, name: &str, steps: &mut Steps) {
        let parent = Lookup::Ask(LoaderId::SYSTEM);
        if self.server.contains(name) {
            steps.then(Lookup::Own, "own sources only, since Jetty hides its server classes");
        } else if self.system.contains(name) {
            steps.then(parent, "parent first for system classes").then(Lookup::OwnAsLastResort, "own sources");
        } else if self.parent_loader_priority {
            steps.then(parent, "parent first, since parentLoaderPriority is true").then(Lookup::Own, "own sources");
        } else {
            steps.then(Lookup::Own, "own sources first").then(parent, "parent last");
        }
    }
}
