//! How a `[[loader]]` delegates.

use deployment::Packages;
use loader::{LoaderId, Lookup, Policy, Steps};

/// The lists of packages that a loader treats apart.
#[derive(Clone, Debug)]
pub(crate) struct Filters {
    pub(crate) parent_first: Packages,
    pub(crate) child_first: Packages,
    pub(crate) shown: Option<Packages>,
    pub(crate) hidden: Packages,
}

#[derive(Debug)]
pub(crate) struct FilteringPolicy {
    pub(crate) parent: LoaderId,
    pub(crate) delegate: bool,
    pub(crate) filters: Filters,
    pub(crate) imports: Vec<(Packages, LoaderId)>,
}

impl FilteringPolicy {
    /// Who stands for the parent, and why it is asked before the own sources or after them.
    fn above(&self, name: &str) -> (Lookup, [&'static str; 2]) {
        let Filters { shown, hidden, .. } = &self.filters;
        let is_visible = shown.as_ref().is_none_or(|shown| shown.contains(name)) && !hidden.contains(name);
        if is_visible || self.parent == LoaderId::BOOTSTRAP {
            (Lookup::Ask(self.parent), ["parent first", "parent last"])
        } else {
            (Lookup::Ask(LoaderId::PLATFORM), ["only the JDK, since the parent's package is hidden"; 2])
        }
    }
}

impl Policy for FilteringPolicy {
    fn describe(&self) -> String {
        let Filters { parent_first, child_first, shown, hidden } = &self.filters;
        let is_plain = [parent_first, child_first, hidden].iter().all(|it| it.is_empty()) && shown.is_none();
        let order = if self.delegate { "parent-first" } else { "child-first" };
        if is_plain && self.imports.is_empty() { order.to_owned() } else { format!("{order}, filtered by package") }
    }

    fn class_steps(&self, name: &str, steps: &mut Steps) {
        let (above, [first, last]) = self.above(name);
        let Filters { parent_first, child_first, .. } = &self.filters;
        if name.starts_with("java/") {
            steps.then(above, "only the JDK may define java.*").then(Lookup::Own, "own sources");
        } else if let Some((_, exporter)) = self.imports.iter().find(|(packages, _)| packages.contains(name)) {
            steps.then(Lookup::Ask(*exporter), "the package is imported");
        } else if !child_first.contains(name) && (self.delegate || parent_first.contains(name)) {
            steps.then(above, first).then(Lookup::Own, "own sources");
        } else {
            steps.then(Lookup::Own, "own sources first").then(above, last);
        }
    }
}
