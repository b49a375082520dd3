//! Classes that two sources have, where the winner is settled.

use super::{Overlap, Site, jar_order};
use crate::words::listed;
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-class",
    summary: "Two jars have classes of the same names.",
    explanation: "A loader takes the first copy that it finds, and the other is never used. That is harmless if the \
        bytes are the same and both are in one loader. Copies in two loaders are different classes, which fails as \
        soon as an object is passed between them. If the copies differ, code may run with a version that it was not \
        compiled against. It is a warning when a parent's differing copy is used in place of the webapp's own.",
    example: "`lib` has Guava 18, `WEB-INF/lib` has Guava 33, and `delegate` is true.",
    fix: "Keep one copy. Give a library that the server has the scope `provided`.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    let is_settled = |it: &&&Overlap| !survey.is_platform(&it.winner.source) && !jar_order::applies(survey, it);
    // Where many jars have the very same classes, as with a stub that a build tool adds, one finding stands for all.
    let mut alike: Vec<Vec<&Overlap>> = Vec::new();
    for &overlap in site.overlaps.iter().filter(is_settled) {
        match alike.iter_mut().find(|group| are_alike(group[0], overlap)) {
            Some(group) => group.push(overlap),
            None => alike.push(vec![overlap]),
        }
    }
    let finding = |group: Vec<&Overlap>| {
        let overlap = group[0];
        if group.len() > 1 {
            let title = format!("{} jars each have {}", group.len() + 1, overlap.extent());
            let mut finding = overlap.illustrate(survey, site.note(&RULE, overlap.classes[0].dotted(), title));
            finding
                .details
                .push(format!("The others are {}.", listed(group[1..].iter().map(|it| survey.short_name(&it.loser)))));
            return finding;
        }
        let name = |loader, source| match overlap.loader == overlap.winner.loader {
            true => survey.short_name(source),
            false => format!("{} of {}", survey.short_name(source), survey.label(loader)),
        };
        let (winner, loser) =
            (name(overlap.winner.loader, &overlap.winner.source), name(overlap.loader, &overlap.loser));
        let title = match overlap.unordered(survey) {
            Some(_) => format!("{winner} and {loser} both have {}", overlap.extent()),
            None if survey.is_platform(&overlap.loser) => format!("{winner} hides classes of {loser}"),
            None => format!("{winner} wins over {loser} for {}", overlap.extent()),
        };
        let mut finding = site.note(&RULE, site.subject([&overlap.winner.source, &overlap.loser]), title);
        if overlap.winner.loader != site.loader && overlap.differs_in_use(&site.simulation.loaded) {
            finding.warn_if(format!("the code relies on something in which {loser} differs"));
        }
        overlap.illustrate(survey, finding)
    };
    alike.into_iter().map(finding).collect()
}

fn are_alike(first: &Overlap, second: &Overlap) -> bool {
    (&first.winner, first.loader, &first.classes) == (&second.winner, second.loader, &second.classes)
        && first.differing.is_empty()
        && second.differing.is_empty()
}
