//! Finds out which webapp of the evidence is which webapp of the deployment.
//!
//! Paths come from another machine, and `jcmd` gives none, so the classes decide. A name only breaks a tie.

use std::collections::BTreeMap;

use artifacts::without_version;
use deployment::{Application, Deployment, InputError, Phase};
use loader::{LoaderId, Name};
use logs::{Evidence, OWN_CLASSES, SeenSource};

use super::{Load, Owner, Run, Seen, SeenFile};
use crate::words::listed;

/// A webapp or a loader of the evidence.
#[derive(Default)]
struct Candidate<'a> {
    path: Option<&'a str>,
    sources: Vec<usize>,
    classes: Vec<Name>,
    /// Those of the classes that came from `WEB-INF/classes`.
    own_classes: Vec<Name>,
}

impl Seen {
    /// Adds the `evidence` that was read from `file`. It is an error if it is not from a run of this deployment.
    pub fn add(&mut self, file: String, evidence: &Evidence, deployment: &Deployment) -> Result<(), InputError> {
        if let Some(failed) = evidence.failed_webapps.iter().find(|path| deployment.application_named(path).is_some()) {
            return Err(InputError::new(format!("{failed} failed to start in this run"))
                .with_help("--seen takes a run that worked; `wholoads explain --log` says why this one did not"));
        }
        let candidates = candidates(evidence);
        let matches: Vec<_> =
            deployment.applications.iter().filter_map(|it| Some((it, best(deployment, it, &candidates)?))).collect();
        let mut owners: Vec<_> = evidence.sources.iter().map(owner_outside_webapps).collect();
        for candidate in candidates.iter().filter(|it| it.path.is_none() && is_servers(deployment, it)) {
            candidate.sources.iter().for_each(|&source| owners[source] = Some(Owner::Server));
        }

        let first_run = self.runs.len();
        let mut covered: Vec<_> = owners.iter().map(Option::is_some).collect();
        for (application, candidate) in &matches {
            let mut owners = owners.clone();
            for &source in &candidate.sources {
                owners[source] = Some(Owner::Webapp);
                covered[source] = true;
            }
            self.runs.push(run(evidence, Some(application), &owners));
        }
        // In a JVM without a servlet container, no path tells the applications apart.
        if deployment.platform.servlet_namespace.is_none() && matches.is_empty() {
            self.runs.extend(Some(run(evidence, None, &owners)).filter(|run| has_users_class(deployment, run)));
        }
        if self.runs.len() == first_run {
            return Err(misfit(deployment, evidence, &candidates));
        }
        let webapps = matches.iter().map(|(application, _)| application.path.clone()).collect();
        let classes = evidence.loads().filter(|load| covered[load.source]).count();
        self.files.push(SeenFile { file, webapps, classes });
        Ok(())
    }
}

fn owner_outside_webapps(source: &SeenSource) -> Option<Owner> {
    match source {
        SeenSource::Jdk => Some(Owner::Jdk),
        SeenSource::Server { .. } => Some(Owner::Server),
        SeenSource::Webapp { .. } | SeenSource::Loader { .. } => None,
    }
}

fn candidates(evidence: &Evidence) -> Vec<Candidate<'_>> {
    let mut candidates = BTreeMap::<_, Candidate>::new();
    for load in evidence.loads() {
        let (path, number, is_own) = match &evidence.sources[load.source] {
            SeenSource::Webapp { webapp, jar } => (Some(webapp.as_str()), 0, jar == OWN_CLASSES),
            SeenSource::Loader { number } => (None, *number, false),
            SeenSource::Jdk | SeenSource::Server { .. } => continue,
        };
        let candidate = candidates.entry((path, number)).or_insert_with(|| Candidate { path, ..Candidate::default() });
        if !candidate.sources.contains(&load.source) {
            candidate.sources.push(load.source);
        }
        let class = Name::from_dotted(&load.class);
        candidate.classes.push(class);
        if is_own {
            candidate.own_classes.push(class);
        }
    }
    candidates.into_values().collect()
}

/// The candidate that is most like the application, if any is enough so.
fn best<'c>(deployment: &Deployment, application: &Application, all: &'c [Candidate]) -> Option<&'c Candidate<'c>> {
    let loader = deployment.world.loader(application.loader);
    let is_own = |class: &&Name| application.own_code.iter().any(|source| source.has_class(**class));
    let has_own_code = application.own_code.iter().any(|source| !source.class_names().is_empty());
    let likeness = |candidate: &Candidate| {
        let has_its_name = candidate.path.is_some_and(|path| is_same_name(path, &application.path));
        let own = candidate.classes.iter().filter(is_own).count();
        let present = candidate.classes.iter().filter(|&&it| loader.sources_with_class(it).next().is_some()).count();
        // Two webapps on one framework have most classes in common, so where there are own classes, those decide.
        let fits = match candidate.own_classes.len() {
            0 if candidate.path.is_some() => has_its_name || 2 * present >= candidate.classes.len(),
            0 if has_own_code => own > 0,
            0 => 2 * present >= candidate.classes.len() && !is_servers(deployment, candidate),
            all if has_its_name => own > 0 && 10 * own >= all,
            all => 2 * own >= all,
        };
        fits.then_some((has_its_name, own, present))
    };
    let fitting = all.iter().filter_map(|candidate| Some((likeness(candidate)?, candidate)));
    // A webapp that is deployed here under its own name is not this one as well.
    let is_taken = |candidate: &Candidate| {
        candidate.path.is_some_and(|path| deployment.applications.iter().any(|it| is_same_name(path, &it.path)))
    };
    let free = fitting.filter(|((has_its_name, ..), candidate)| *has_its_name || !is_taken(candidate));
    free.max_by_key(|(likeness, _)| *likeness).map(|(_, candidate)| candidate)
}

/// A build makes `shop-1.1.war`, and the server has had `shop.war`, `shop-1.0.war` or `shop##7.war`.
fn is_same_name(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|path| without_version(path.split("##").next().unwrap_or(path)));
    one == other
}

/// Whether a loader that `jcmd` lists is one of those above the webapps.
fn is_servers(deployment: &Deployment, candidate: &Candidate) -> bool {
    let shared = deployment.shared_loader.unwrap_or(LoaderId::SYSTEM);
    let present = candidate.classes.iter().filter(|&&class| deployment.world.locate(shared, class).is_some());
    2 * present.count() >= candidate.classes.len()
}

fn has_users_class(deployment: &Deployment, run: &Run) -> bool {
    let sources = deployment.world.loaders().flat_map(|(_, loader)| loader.sources());
    let mut users = sources.filter(|source| deployment.is_users(source));
    users.any(|source| run.loads.iter().any(|load| load.owner != Owner::Jdk && source.has_class(load.class)))
}

fn run(evidence: &Evidence, application: Option<&Application>, owners: &[Option<Owner>]) -> Run {
    let at_start = evidence.at_start.iter().map(|load| (load, Phase::Startup));
    let after_start = evidence.after_start.iter().map(|load| (load, Phase::Request));
    let loads = at_start.chain(after_start).filter_map(|(load, phase)| {
        let jar = match &evidence.sources[load.source] {
            SeenSource::Server { jar } | SeenSource::Webapp { jar, .. } => Some(Name::new(jar)),
            SeenSource::Jdk | SeenSource::Loader { .. } => None,
        };
        Some(Load {
            owner: owners[load.source]?,
            class: Name::from_dotted(&load.class),
            phase,
            jar,
            source: load.source,
        })
    });
    Run { webapp: application.map(|it| it.path.clone()), order: evidence.order, loads: loads.collect() }
}

fn misfit(deployment: &Deployment, evidence: &Evidence, candidates: &[Candidate]) -> InputError {
    let there: Vec<_> = candidates.iter().filter_map(|candidate| candidate.path).collect();
    let here = listed(deployment.applications.iter().map(|application| &application.path));
    let help = match &there[..] {
        [] if !evidence.failed_webapps.is_empty() => format!("{} failed to start", listed(&evidence.failed_webapps)),
        [] if candidates.is_empty() => "no webapp loaded a class in it".to_owned(),
        [] => format!("none of its class loaders has the classes of {here}"),
        _ => format!("it is a run of {}, whose classes are not those of {here}", listed(there)),
    };
    InputError::new("the evidence does not fit this deployment").with_help(help)
}
