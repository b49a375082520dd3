//! Jars whose classes lose to the JDK's or the container's.

use std::collections::BTreeMap;

use super::{Overlap, Site};
use crate::words::counted;
use crate::{Finding, Rule};

pub(crate) const RULE: Rule = Rule {
    id: "dead-jar",
    summary: "The JDK or the container has a jar's classes, and its copies win.",
    explanation: "A webapp cannot replace the JDK's classes, nor the servlet API and Tomcat's own. Its copies are \
        never loaded, so upgrading them changes nothing. If only a part of the jar loses, the rest runs against \
        another version than its own.",
    example: "`WEB-INF/lib` has `jakarta.servlet-api.jar` or `xml-apis.jar`.",
    fix: "Remove the jar, or give it the scope `provided`.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    let mut by_jar = BTreeMap::<_, Vec<&Overlap>>::new();
    for &overlap in &site.overlaps {
        if survey.is_platform(&overlap.winner.source) && !survey.is_platform(&overlap.loser) {
            by_jar.entry(overlap.loser.location()).or_default().push(overlap);
        }
    }
    let finding = |overlaps: Vec<&Overlap>| {
        let widest = overlaps.iter().max_by_key(|overlap| overlap.classes.len())?;
        let dead: usize = overlaps.iter().map(|overlap| overlap.classes.len()).sum();
        let all = widest.loser.class_names().iter().filter(|class| !class.ends_with("/package-info")).count();
        let (jar, owner) = (survey.short_name(&widest.loser), survey.short_name(&widest.winner.source));
        let title = match dead >= all {
            true => format!("{jar} is never used: {owner} has all its classes"),
            false => format!("{owner} overrides {dead} of the {} in {jar}", counted(all, "class")),
        };
        let finding = widest.illustrate(survey, site.note(&RULE, site.subject([&widest.loser]), title));
        Some(Finding { count: dead, ..finding })
    };
    by_jar.into_values().filter_map(finding).collect()
}
