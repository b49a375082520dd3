//! A fix that adds artifacts or changes their versions, whose jars may not all be at hand.

use std::collections::VecDeque;

use artifacts::{Catalogue, Dependency, Family, Identity, Need};
use deployment::Change;
use loader::{LoaderId, Source};

use super::UntriedFix;
use super::build_lines::{ArtifactChange, build_lines};
use super::wording::artifact_title;
use crate::jars::Jars;
use crate::survey::Survey;

/// How many jars an artifact may bring along.
const MOST_DEPENDENCIES: usize = 40;

/// One artifact to put into a loader.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Step {
    pub(super) loader: LoaderId,
    /// The version that is there now.
    pub(super) replaced: Option<Source>,
    pub(super) artifact: Identity,
    /// `None` if it is not at hand.
    pub(super) jar: Option<Source>,
}

/// What some steps come to.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Plan {
    /// `None` if the jar of a step is not at hand.
    pub(super) changes: Option<Vec<Change>>,
    /// What to offer in its place, if any jar that it needs is not at hand.
    pub(super) untried: Option<UntriedFix>,
}

/// Turns steps into plans, in one application.
pub(super) struct Planner<'a> {
    pub(super) survey: &'a Survey<'a>,
    pub(super) catalogue: &'a Catalogue,
    pub(super) jars: Jars<'a>,
}

impl Planner<'_> {
    pub(super) fn plan(&self, steps: &[Step]) -> Plan {
        let with_dependencies = self.with_dependencies(steps);
        let absent: Vec<_> = with_dependencies.iter().filter(|step| step.jar.is_none()).collect();
        let is_at_hand = steps.iter().all(|step| step.jar.is_some());
        let wanted: Vec<_> = absent.iter().filter_map(|step| Some(step.artifact.artifact()?.to_string())).collect();
        Plan {
            untried: (!is_at_hand || !wanted.is_empty()).then(|| self.untried(steps, wanted)),
            changes: is_at_hand.then(|| self.changes(&with_dependencies)),
        }
    }

    fn changes(&self, steps: &[Step]) -> Vec<Change> {
        let mut changes = Vec::new();
        for Step { loader, replaced, jar, artifact } in steps {
            let Some(jar) = jar else { continue };
            changes.extend(replaced.iter().map(|old| Change::Remove(old.location().clone())));
            // Of two versions that are both deployed, one only has to go.
            if !self.jars.all.iter().any(|it| it.loader == *loader && it.identity == *artifact) {
                changes.push(Change::Add { source: jar.clone(), loader: self.survey.loader_name(*loader) });
            }
        }
        changes
    }

    fn untried(&self, steps: &[Step], wanted: Vec<String>) -> UntriedFix {
        let change = |step: &Step| ArtifactChange {
            loader: step.loader,
            old: step.replaced.as_ref().map(|old| self.catalogue.identify(old)),
            new: Some(step.artifact.clone()),
            stays_in_sight: false,
        };
        let changes: Vec<_> = steps.iter().map(change).collect();
        let title = artifact_title(self.survey, &changes);
        UntriedFix { title, wanted, in_build: build_lines(self.survey, self.catalogue, &changes) }
    }

    /// `steps`, and then the dependencies that a build would bring in with them.
    fn with_dependencies(&self, steps: &[Step]) -> Vec<Step> {
        let mut all = steps.to_vec();
        let mut open: VecDeque<_> = steps.iter().map(|step| (step.clone(), Vec::new())).collect();
        while let Some((step, excluded)) = open.pop_front().filter(|_| all.len() < steps.len() + MOST_DEPENDENCIES) {
            let declared =
                |jar: Option<Source>| jar.map(|jar| self.catalogue.dependencies_of(&jar)).unwrap_or_default();
            // What the old version declares and the webapp lacks was left out on purpose.
            let left_out = declared(step.replaced);
            for Dependency { identity, need, exclusions } in declared(step.jar) {
                let is_excluded = excluded.iter().any(|name| *name == identity.name || name == "*")
                    || left_out.iter().any(|old| old.identity.is_same_library(&identity));
                let is_there = self.jars.of_library(&identity).is_some()
                    || all.iter().any(|planned| planned.artifact.is_same_library(&identity));
                if need != Need::Required || is_excluded || is_there {
                    continue;
                }
                let next = self.dependency_step(step.loader, identity);
                if next.jar.as_ref().is_none_or(|jar| !self.has_classes_of(step.loader, jar)) {
                    all.push(next.clone());
                    open.push_back((next, [&excluded[..], &exclusions].concat()));
                }
            }
        }
        all
    }

    fn dependency_step(&self, loader: LoaderId, declared: Identity) -> Step {
        let of_family = Family::of(&declared).and_then(|family| self.jars.version_of(family));
        let artifact = of_family.map_or(declared.clone(), |version| declared.with_version(version));
        let jar = self.catalogue.at_hand(&artifact).into_iter().next();
        Step { loader, replaced: None, artifact, jar }
    }

    /// Whether most of the jar's classes are there already, as commons-logging's are in spring-jcl.
    pub(super) fn has_classes_of(&self, loader: LoaderId, jar: &Source) -> bool {
        let classes = jar.class_names();
        let present = classes.iter().filter(|&&class| self.survey.world.locate(loader, class).is_some());
        2 * present.count() > classes.len()
    }
}
