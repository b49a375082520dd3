//! Which changes to the setup account for a move of classes.

use super::causes::{Cause, CauseKind};
use super::{CONTAINER, JDK, Lock, Provenance};

/// Where the loader `asked` got some classes from, and gets them from now. `None` is not visible.
pub(super) struct Moved<'a> {
    pub(super) sides: [&'a Lock; 2],
    pub(super) asked: &'a str,
    pub(super) before: Option<&'a Provenance>,
    pub(super) after: Option<&'a Provenance>,
}

impl Moved<'_> {
    /// The summaries of the changes that surely account for the move, or else of those that may.
    pub(super) fn why(&self, changes: &[Cause]) -> Vec<String> {
        let mut causes: Vec<_> = changes.iter().filter(|cause| self.follows_from(cause)).collect();
        if causes.is_empty() {
            causes = changes.iter().filter(|cause| self.may_follow_from(cause)).collect();
        }
        if causes.is_empty() {
            return vec![self.with_the_same_setup()];
        }
        causes.into_iter().map(|cause| cause.summary.clone()).collect()
    }

    fn follows_from(&self, cause: &Cause) -> bool {
        match cause.kind {
            CauseKind::SourceAdded | CauseKind::SourceRemoved | CauseKind::SourceUpgraded => {
                let has = |place: Option<&Provenance>, source: &Option<String>| {
                    let (Some(place), Some(source)) = (place, source) else { return false };
                    cause.loader.as_ref() == Some(&place.loader) && place.sources.contains(source)
                };
                has(self.before, &cause.before) || has(self.after, &cause.after)
            }
            CauseKind::LoaderAdded | CauseKind::LoaderRemoved => {
                self.places().any(|place| cause.loader.as_ref() == Some(&place.loader))
            }
            CauseKind::Delegate => self.follows_the_flip(cause) && !self.involves(JDK),
            CauseKind::Java => self.involves(JDK),
            CauseKind::Container => self.involves(CONTAINER),
            CauseKind::Parent | CauseKind::Policy | CauseKind::Rejected => false,
        }
    }

    fn may_follow_from(&self, cause: &Cause) -> bool {
        match cause.kind {
            CauseKind::Parent | CauseKind::Policy => {
                let mut on_the_way = self.sides.iter().flat_map(|side| side.lineage(self.asked));
                let keeps_its_loader = self.before.map(|it| &it.loader) == self.after.map(|it| &it.loader);
                !keeps_its_loader && on_the_way.any(|(name, _)| cause.loader.as_ref() == Some(name))
            }
            CauseKind::Delegate => self.follows_the_flip(cause),
            // Containers differ in the packages that they keep for the parent.
            CauseKind::Container => self.before.zip(self.after).is_some_and(|(old, new)| old.loader != new.loader),
            _ => false,
        }
    }

    /// Delegating takes classes from the loader, and ceasing to gives them to it.
    fn follows_the_flip(&self, cause: &Cause) -> bool {
        let (Some(before), Some(after)) = (self.before, self.after) else { return false };
        let own = if cause.after.as_deref() == Some("true") { before } else { after };
        before.loader != after.loader && cause.loader.as_ref() == Some(&own.loader)
    }

    fn involves(&self, source: &str) -> bool {
        self.places().flat_map(|place| &place.sources).any(|name| name == source)
    }

    fn places(&self) -> impl Iterator<Item = &Provenance> {
        self.before.into_iter().chain(self.after)
    }

    fn with_the_same_setup(&self) -> String {
        let names = |place: &Provenance| place.sources.join(" or ");
        match (self.before, self.after) {
            (Some(before), Some(after)) if before.loader == after.loader => {
                format!("the order of the sources of {}, or what they hold, changed", after.loader)
            }
            (Some(before), Some(after)) => format!("the contents of {} or {} changed", names(before), names(after)),
            (Some(only), None) | (None, Some(only)) => format!("the contents of {} changed", names(only)),
            (None, None) => String::new(),
        }
    }
}
