//! Packages of which a loader gets some classes from one source and some from another.

use std::collections::BTreeMap;

use loader::{Found, Name, Source};

use super::Site;
use crate::words::{counted, dotted};
use crate::{Finding, Rule, SideRole};

/// A source from which the site's loader really gets `class`.
pub(super) struct Share {
    pub(super) copy: Found,
    pub(super) class: Name,
}

/// The packages that two sources share.
pub(super) struct Sharing {
    pub(super) shares: [Share; 2],
    pub(super) packages: Vec<&'static str>,
}

impl Sharing {
    /// `package a.b`, or `3 packages`.
    pub(super) fn extent(&self) -> String {
        match self.packages[..] {
            [only] => format!("package {}", dotted(only)),
            _ => counted(self.packages.len(), "package"),
        }
    }

    pub(super) fn note(&self, site: &Site, rule: &Rule, title: String) -> Finding {
        let mut finding = site.note(rule, site.subject(self.shares.iter().map(|share| &share.copy.source)), title);
        let side = |it: &Share| site.survey.side(it.copy.loader, SideRole::Has, &it.copy.source, Some(it.class));
        finding.sides = self.shares.iter().map(side).collect();
        let examples = self.packages.iter().filter(|_| self.packages.len() > 1).map(|package| dotted(package));
        finding.standing_for(self.packages.len(), examples)
    }
}

/// The pairs of a source of the site's loader and another in sight, for which `may_clash` and then `clashes` hold.
/// The first test is a cheap one that spares the search for classes that win.
pub(super) fn sharings(
    site: &Site,
    may_clash: impl Fn(&str, &Source, (bool, &Source)) -> bool,
    clashes: impl Fn(&[Share; 2]) -> bool,
) -> Vec<Sharing> {
    let survey = site.survey;
    let mut by_pair = BTreeMap::<_, Sharing>::new();
    if survey.user_sources(site.loader).next().is_none() {
        return Vec::new();
    }
    let share = |package: &str, source: &Source| {
        let mut classes = source.class_names().iter().filter(|class| class.package() == package);
        classes.find_map(|&class| {
            let copy = survey.world.locate(site.loader, class).filter(|copy| copy.source == *source)?;
            Some(Share { copy, class })
        })
    };
    for (&package, own) in survey.packages(site.loader).iter().filter(|(package, _)| !package.is_empty()) {
        let in_sight = survey.world.lineage(site.loader).flat_map(|id| {
            survey.packages(id).get(package).into_iter().flatten().map(move |source| (id == site.loader, source))
        });
        for (is_own, other) in in_sight.filter(|(_, source)| !survey.is_platform(source)) {
            let earlier = own.iter().filter(|source| !is_own || source.location() < other.location());
            for source in earlier.filter(|source| !survey.is_platform(source)) {
                let shares = may_clash(package, source, (is_own, other))
                    .then(|| Some([share(package, source)?, share(package, other)?]));
                if let Some(shares) = shares.flatten().filter(&clashes) {
                    let new = || Sharing { shares, packages: Vec::new() };
                    by_pair.entry([source.location(), other.location()]).or_insert_with(new).packages.push(package);
                }
            }
        }
    }
    by_pair.into_values().collect()
}
