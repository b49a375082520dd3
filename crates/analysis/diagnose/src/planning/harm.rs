//! Tries a plan, and says what fails with it that does not fail without it.

use deployment::{Change, Container, Deployment, Problem};
use loader::Source;

use crate::failure::parties;
use crate::fixes::unthrown;
use crate::incidents::{Fault, faults};
use crate::simulation::Simulation;
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Options, Progress, problems};

/// A failure that a plan brings about.
pub(super) struct Harm {
    pub(super) title: String,
    /// The jars that take part in it, the likeliest culprit first.
    pub(super) suspects: Vec<Source>,
}

pub(super) struct Proving<'a> {
    deployment: &'a Deployment,
    before: Vec<Fault>,
    trials: Trials<'a>,
}

impl<'a> Proving<'a> {
    pub(super) fn new(
        container: &'a dyn Container,
        survey: &Survey<'a>,
        simulation: &Simulation,
        options: &'a Options,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let mut before = faults(survey, &simulation.incidents);
        before.extend(unthrown::faults(survey, &before));
        let trials = Trials::new(container, &[], &options.catalogue, simulation, progress);
        Self { deployment: survey.deployment, before, trials }
    }

    /// The new errors and warnings after `changes`.
    pub(super) fn harm_of(&mut self, changes: &[Change]) -> Vec<Harm> {
        if changes.is_empty() {
            return Vec::new();
        }
        self.trials.renew();
        self.trials.run("trying the plan", [&changes.to_vec()]);
        let Some(outcome) = self.trials.outcome(changes) else {
            return vec![Harm { title: "the container refuses the change".to_owned(), suspects: Vec::new() }];
        };
        let after = Survey::new(&outcome.deployment);
        let was_there =
            |new: &Fault| self.before.iter().any(|old| old.is_same(new) && old.is_error() >= new.is_error());
        let thrown = outcome.all_faults().filter(|fault| !was_there(fault)).map(|fault| {
            let (target, user) = parties(&fault.root().cause);
            let callers = fault.incident.escape.route.iter().rev().map(|frame| &frame.class);
            let suspects = user.into_iter().chain(target).chain(callers).filter_map(|class| class.source.clone());
            Harm { title: fault.finding(&after).title_with_webapp(), suspects: suspects.collect() }
        });
        let known: Vec<_> = errors_in_files(self.deployment).map(|(path, it)| (path, &it.summary)).collect();
        let refused = errors_in_files(&outcome.deployment).filter(|(path, it)| !known.contains(&(path, &it.summary)));
        let refused = refused.map(|(path, it)| Harm { title: format!("{path}: {}", it.summary), suspects: Vec::new() });
        thrown.chain(refused).collect()
    }
}

fn errors_in_files(deployment: &Deployment) -> impl Iterator<Item = (&str, &Problem)> {
    let of_webapps = deployment.applications.iter().map(|it| (it.path.as_str(), &it.problems));
    let all = of_webapps.chain([("the server", &deployment.problems)]);
    all.flat_map(|(path, all)| all.iter().filter(|it| problems::is_error(it)).map(move |it| (path, it)))
}
