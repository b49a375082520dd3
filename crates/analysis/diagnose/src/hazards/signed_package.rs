//! Packages whose classes have different signers.

use loader::Source;

use super::Site;
use super::shared_packages::{Share, Sharing, sharings};
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "signed-package",
    summary: "Two jars of one loader share a package, and are not signed alike.",
    explanation: "The first class of a package settles who must have signed the others. A class with other signers, or \
        with none, then gets `SecurityException: signer information does not match`.",
    example: "A signed Bouncy Castle jar is next to a jar that has some of its classes shaded in.",
    fix: "Take the package from one jar, or from jars of one release.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let is_signed = |jar: &Source| jar.class_names().first().is_some_and(|&class| jar.signers(class).is_some());
    let signers = |share: &Share| share.copy.source.signers(share.class);
    let finding = |sharing: Sharing| {
        let [first, second] = [0, 1].map(|index| site.survey.short_name(&sharing.shares[index].copy.source));
        let title = format!("{first} and {second} share {}, and are not signed alike", sharing.extent());
        let mut finding = sharing.note(site, &RULE, title);
        finding.warn_if("classes of that package load from both");
        finding
    };
    let mixed =
        sharings(site, |_, a, (is_own, b)| is_own && (is_signed(a) || is_signed(b)), |[a, b]| signers(a) != signers(b));
    mixed.into_iter().map(finding).collect()
}
