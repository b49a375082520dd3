//! Sealed packages to which a second jar adds classes.

use loader::Source;

use super::Site;
use super::shared_packages::{Sharing, sharings};
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "sealed-package",
    summary: "A manifest seals a package in which another jar of the loader has classes too.",
    explanation: "All classes of a sealed package must come from one jar. Once one has loaded, a class from the other \
        jar gets `SecurityException: sealing violation`. Tomcat's webapp loader does not enforce this, so there it is \
        a note: it would fail if the jars moved to `lib`.",
    example: "`lib` has two versions of `derby.jar`, and the second has a class that the first lacks.",
    fix: "Keep one of the jars.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let seals = |package: &str, source: &Source| source.manifest().is_some_and(|manifest| manifest.seals(package));
    let finding = |sharing: Sharing| {
        let [first, second] = [0, 1].map(|index| site.survey.short_name(&sharing.shares[index].copy.source));
        let title = format!("{first} and {second} share {}, which one of them seals", sharing.extent());
        let mut finding = sharing.note(site, &RULE, title);
        if site.survey.world.loader(site.loader).enforces_sealing {
            finding.warn_if("classes of that package load from both");
        }
        finding
    };
    let sealed = sharings(site, |package, a, (is_own, b)| is_own && (seals(package, a) || seals(package, b)), |_| true);
    sealed.into_iter().map(finding).collect()
}
