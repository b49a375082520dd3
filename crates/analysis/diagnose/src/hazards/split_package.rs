//! Packages that are split between a loader and its parent.

use super::Site;
use super::shared_packages::{Sharing, sharings};
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "split-package",
    summary: "Some classes of a package come from one loader, and some from another.",
    explanation: "To the JVM the halves are two packages, so a package-private access from one to the other throws \
        `IllegalAccessError`. It often means that an older copy of a library hides a part of a newer one.",
    example: "`WEB-INF/classes` patches one class of a library that is in `lib`.",
    fix: "Put all jars that share the package into one loader.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let finding = |sharing: Sharing| {
        let [first, second] = [0, 1].map(|index| site.survey.label(sharing.shares[index].copy.loader));
        sharing.note(site, &RULE, format!("{first} and {second} each hold a part of {}", sharing.extent()))
    };
    let across_loaders = sharings(site, |_, _, (is_own, _)| !is_own, |[a, b]| a.copy.loader != b.copy.loader);
    across_loaders.into_iter().map(finding).collect()
}
