//! Hazards that have not failed yet. Each has one file, with its rule. None is an error by itself.

mod common_pool;
mod dead_jar;
mod duplicate_class;
mod duplicate_resource;
mod jar_order;
mod logging;
mod namespace;
mod native_library;
mod overlap;
mod sealed_package;
mod shared_packages;
mod signed_package;
mod split_package;

pub(crate) use dead_jar::RULE as DEAD_JAR;
use flow::Observation;
use loader::{LoaderId, Source};
pub(crate) use namespace::wrong_namespace;
pub(crate) use overlap::{Overlap, overlaps};
use rayon::prelude::*;

use crate::simulation::Simulation;
use crate::survey::Survey;
use crate::{Finding, Rule, Severity};

type Search = fn(&Site) -> Vec<Finding>;

const HAZARDS: &[(&Rule, Search)] = &[
    (&namespace::RULE, namespace::find),
    (&jar_order::RULE, jar_order::find),
    (&duplicate_class::RULE, duplicate_class::find),
    (&duplicate_resource::RULE, duplicate_resource::find),
    (&dead_jar::RULE, dead_jar::find),
    (&split_package::RULE, split_package::find),
    (&sealed_package::RULE, sealed_package::find),
    (&signed_package::RULE, signed_package::find),
    (&logging::RULE, logging::find),
    (&native_library::RULE, native_library::find),
    (&common_pool::RULE, common_pool::find),
];

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    HAZARDS.iter().map(|&(rule, _)| rule)
}

/// One loader, as the place where hazards are looked for.
struct Site<'a> {
    survey: &'a Survey<'a>,
    simulation: &'a Simulation,
    loader: LoaderId,
    /// Those in which a source of this loader takes part, as this loader sees them.
    overlaps: Vec<&'a Overlap>,
}

impl<'a> Site<'a> {
    fn note(&self, rule: &Rule, subject: String, title: String) -> Finding {
        let finding = Finding::new(rule, Severity::Note, self.survey.webapp_of(self.loader), subject, title);
        Finding { phase: crate::Phase::Start, ..finding }
    }

    /// What identifies a set of jars, in whichever order the disk lists them.
    fn subject<'s>(&self, sources: impl IntoIterator<Item = &'s Source>) -> String {
        let mut libraries: Vec<_> = sources.into_iter().map(|source| self.survey.library(source)).collect();
        libraries.sort();
        libraries.dedup();
        libraries.join(" + ")
    }

    /// What the application that runs in this loader was seen to do.
    fn observations(&self) -> impl Iterator<Item = &'a Observation> {
        let applications = &self.survey.deployment.applications;
        let own = self.simulation.observations.iter().filter(|(index, _)| applications[*index].loader == self.loader);
        own.map(|(_, observation)| observation)
    }
}

pub(crate) fn find(survey: &Survey, simulation: &Simulation, overlaps: &[Overlap]) -> Vec<Finding> {
    let site = |(loader, _)| Site {
        survey,
        simulation,
        loader,
        overlaps: overlaps.iter().filter(|it| it.viewer == loader).collect(),
    };
    let sites: Vec<_> = survey.world.loaders().map(site).collect();
    let searches: Vec<_> =
        sites.iter().flat_map(|site| HAZARDS.iter().map(move |(_, search)| (site, search))).collect();
    searches.par_iter().flat_map_iter(|(site, search)| search(site)).collect()
}
