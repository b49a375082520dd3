//! What chose a class that no code names: a service file, or a system property.

use flow::ObservationKind;
use loader::{Cause, LoaderId, Name};

use crate::Finding;
use crate::failure::parties;
use crate::incidents::Fault;
use crate::simulation::Simulation;
use crate::survey::Survey;

const SERVICES: &str = "META-INF/services";

/// Adds a sentence to each error whose class was chosen so. `findings` go with `faults`.
pub(crate) fn add_details(survey: &Survey, simulation: &Simulation, faults: &[Fault], findings: &mut [Finding]) {
    for (fault, finding) in faults.iter().zip(findings).filter(|(fault, _)| fault.is_error()) {
        let Some(application) = fault.application() else { continue };
        let loader = survey.deployment.applications[application].loader;
        let cause = &fault.root().cause;
        let class = match cause {
            Cause::MissingClass { name, user: None, .. } => Some(*name),
            // The finding is at the service file already.
            Cause::Provider { .. } => None,
            Cause::MissingClass { name, .. } if fault.root().exception == loader::Exception::CLASS_NOT_FOUND => {
                Some(*name)
            }
            Cause::MissingClass { user, .. } => user.as_ref().map(|user| user.name),
            _ => parties(cause).0.map(|target| target.name),
        };
        let sentence = |class| set_property(survey, simulation, class).or_else(|| service_file(survey, loader, class));
        finding.details.extend(class.and_then(sentence));
    }
}

fn set_property(survey: &Survey, simulation: &Simulation, class: Name) -> Option<String> {
    let class = class.dotted();
    let by_code = simulation.observations.iter().find_map(|(setter, observation)| {
        let ObservationKind::PropertySet { name, value } = &observation.kind else { return None };
        let route = survey.route(None, Some(&observation.route).filter(|_| *value == class)?);
        let (webapp, call) = (survey.webapp(Some(*setter))?, route.frames.last()?);
        Some(format!("{webapp} chooses {class} for the whole JVM: it sets the system property {name} in {call}."))
    });
    by_code.or_else(|| {
        let (name, _) = survey.world.options().properties().find(|&(_, value)| value == class)?;
        Some(format!("The JVM's option -D{name} chooses {class}."))
    })
}

fn service_file(survey: &Survey, loader: LoaderId, class: Name) -> Option<String> {
    let class = class.dotted();
    let names_class = |line: &str| line.split('#').next().is_some_and(|name| name.trim() == class);
    survey.world.lineage(loader).flat_map(|id| survey.user_sources(id)).find_map(|source| {
        let paths = source.list(SERVICES).into_iter().map(|service| format!("{SERVICES}/{service}"));
        let mut texts = paths.filter_map(|path| Some((source.read(&path).ok()??, path)));
        let (_, path) = texts.find(|(bytes, _)| String::from_utf8_lossy(bytes).lines().any(names_class))?;
        let file = source.location_of(&path).relative_to(&survey.deployment.root);
        Some(format!("The service file {file} names {class}."))
    })
}
