//! How the loader of an application or of a web module delegates.

use loader::{LoaderId, Lookup, Policy, Steps};

use super::filter::Filter;

/// What `prefer-web-inf-classes` cannot replace, beside the JDK.
const SERVER_PACKAGES: [&str; 2] = ["javax/servlet/", "weblogic/"];

#[derive(Debug)]
pub(super) struct FilteringPolicy {
    pub(super) domain: LoaderId,
    /// For a module of an EAR, the application's loader and its filter.
    pub(super) application: Option<(LoaderId, Filter)>,
    pub(super) filter: Filter,
    pub(super) prefers_web_inf: bool,
}

impl FilteringPolicy {
    fn parent(&self) -> Lookup {
        Lookup::Ask(self.application.as_ref().map_or(self.domain, |&(loader, _)| loader))
    }
}

impl Policy for FilteringPolicy {
    fn describe(&self) -> String {
        let order = if self.prefers_web_inf { "child-first" } else { "parent-first" };
        if self.filter.is_empty() { order.to_owned() } else { format!("{order}, filtered by package") }
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        if self.filter.blocks_class(class) {
            steps.then(Lookup::Own, "own sources only, since prefer-application-packages lists the package");
        } else if self.prefers_web_inf && !SERVER_PACKAGES.iter().any(|package| class.starts_with(package)) {
            steps.then(Lookup::Probe(LoaderId::PLATFORM), "Java SE classes cannot be replaced");
            steps.then(Lookup::Own, "own sources first, since prefer-web-inf-classes is true");
            steps.then(self.parent(), "parent last");
        } else {
            steps.then(self.parent(), "parent first").then(Lookup::Own, "own sources");
        }
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        const BELOW_FILTER: &str = "with a filter, the application's resources come first";
        let filtered_application = self.application.as_ref().filter(|(_, filter)| !filter.is_empty());
        if self.filter.blocks_resource(path) {
            steps.then(Lookup::Own, "own sources only, since prefer-application-resources lists it");
        } else if self.prefers_web_inf || !self.filter.is_empty() {
            let reason = if self.prefers_web_inf { "own sources first" } else { BELOW_FILTER };
            steps.then(Lookup::Own, reason).then(self.parent(), "parent last");
        } else if let Some((application, filter)) = filtered_application {
            steps.then(Lookup::OwnOf(*application), BELOW_FILTER).then(Lookup::Own, "own sources");
            if !filter.blocks_resource(path) {
                steps.then(Lookup::Ask(self.domain), "the server last");
            }
        } else {
            steps.then(self.parent(), "parent first").then(Lookup::Own, "own sources");
        }
    }
}
