//! Differing classes whose winner is up to the disk.

use super::{Overlap, Site};
use crate::survey::Survey;
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "jar-order",
    summary: "Two jars have different versions of a class, and the order of files on disk decides which wins.",
    explanation: "Tomcat searches the jars of a folder in the order in which the file system lists them. That order \
        differs between machines, and between two unpackings of one WAR. It is a warning when the jars are two versions of \
        one library, or when such a class is used and one of the jars is no released library. wholoads also runs the webapp in the other order, and \
        reports what then fails as a warning of its own.",
    example: "`WEB-INF/lib` has both `commons-io-2.4.jar` and `commons-io-2.16.jar`.",
    fix: "Exclude one of the jars from the build.",
};

pub(super) fn applies(survey: &Survey, overlap: &Overlap) -> bool {
    !overlap.differing.is_empty() && overlap.unordered(survey).is_some()
}

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    let finding = |overlap: &&Overlap| {
        let jars = [&overlap.winner.source, &overlap.loser];
        let mut names = jars.map(|jar| survey.short_name(jar));
        names.sort();
        let title = format!("the disk decides between {} and {} for {}", names[0], names[1], overlap.extent());
        let mut finding = site.note(&RULE, site.subject(jars), title);
        // Released libraries often ship the same API. If the other order makes a difference, its own trial says so.
        let are_released = jars.iter().all(|jar| deployment::is_published(jar));
        let differs_in_use = !are_released && overlap.differs_in_use(&site.simulation.loaded);
        if survey.library(jars[0]) == survey.library(jars[1]) || differs_in_use {
            finding.warn_if("the code relies on something in which the copies differ, and the other one wins");
        }
        overlap.illustrate(survey, finding)
    };
    site.overlaps.iter().filter(|overlap| applies(survey, overlap)).map(finding).collect()
}
