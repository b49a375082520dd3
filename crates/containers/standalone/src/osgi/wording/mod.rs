//! Says why a bundle is not installed or not resolved.

mod felix;

use deployment::{Problem, ProblemKind};
use loader::{Cause, Exception, Failure, Name};

use self::felix::Wording;
pub(crate) use self::felix::felix_name;
use crate::osgi::install::{Bundle, Installation, State};
use crate::osgi::manifest::{self, PACKAGE, Requirement};
use crate::osgi::release::Release;
use crate::osgi::resolver::{BundleId, Conflict, Exposure, Need, Obstacle, Offer, Resolution, TRIALS_PER_BUNDLE};

/// How many candidates, or further missing requirements, are named.
const MOST_LISTED: usize = 6;

pub(crate) struct Explainer<'a> {
    pub(crate) resolution: &'a Resolution,
    pub(crate) installation: &'a Installation,
    pub(crate) release: &'a Release,
}

impl Explainer<'_> {
    pub(crate) fn problems(&self, bundle: &Bundle) -> Vec<Problem> {
        let (name, archive) = (&bundle.name, &bundle.archive);
        let mut problems = match bundle.state {
            State::LeftOut => return Vec::new(),
            State::Refused(ref refusal) => {
                vec![throwing(fatal(format!("{name} cannot be installed: {}", refusal.reason)), &refusal.message)]
            }
            State::Installed(id) => self.of_installed(id).into_iter().collect(),
        };
        let text = archive.source.as_ref().and_then(|source| source.read(manifest::PATH).ok()?).unwrap_or_default();
        if text.last().is_some_and(|last| !b"\r\n".contains(last)) {
            let summary = "the manifest's last header is ignored, since no line break ends it";
            problems.push(Problem::new(ProblemKind::Skipped, summary, None));
        }
        problems.iter_mut().for_each(|problem| problem.place = Some(archive.place()));
        problems
    }

    fn of_installed(&self, id: BundleId) -> Option<Problem> {
        let (resolution, name) = (self.resolution, self.name(id));
        let declaration = &resolution.catalogue.bundles[id];
        if resolution.undecided.contains(&id) {
            let summary = format!(
                "whether {name} resolves is not known: the search for providers that satisfy every `uses` was cut short \
                 (at most {TRIALS_PER_BUNDLE} combinations), and it is shown with its first choices"
            );
            return Some(Problem::new(ProblemKind::Unchecked, summary, None));
        } else if resolution.is_started(id) || declaration.host.is_some() && resolution.is_resolved(id) {
            let is_plain = declaration.symbolic_name.is_none() && declaration.capabilities.is_empty();
            let summary = format!("{name} is not a bundle: it has no Bundle-SymbolicName, and exports nothing");
            return is_plain.then(|| Problem::new(ProblemKind::Skipped, summary, None));
        }
        let Some(obstacle) = &resolution.obstacles[id] else {
            return Some(self.unattached(id, declaration.host.as_ref()?));
        };
        let mut problem = match obstacle {
            Obstacle::Missing(chain) => self.missing(id, chain),
            Obstacle::Conflict(conflict) => self.conflict(id, conflict),
            Obstacle::Stranded(need) => self.stranded(id, *need),
            Obstacle::Singleton(winner) => {
                fatal(format!("{name} does not resolve: it is a singleton, and {} is chosen", self.name(*winner)))
            }
        };
        if resolution.is_resolved(id) {
            problem
                .details
                .push("It resolves later, for a bundle that needs it, but nothing starts it again.".to_owned());
        }
        // Nothing starts a fragment, so nothing is thrown for it.
        let message = declaration
            .host
            .is_none()
            .then(|| Wording { catalogue: &resolution.catalogue, release: self.release }.message(id, obstacle));
        Some(message.iter().fold(problem, |problem, message| throwing(problem, message)))
    }

    fn unattached(&self, id: BundleId, host: &Requirement) -> Problem {
        let (resolution, name) = (self.resolution, self.name(id));
        let bundles = &resolution.catalogue.bundles;
        let wirings = resolution.catalogue.hosts_of[id].iter().flat_map(|&host| &resolution.wirings[host]);
        let mut siblings = wirings.flat_map(|wiring| &wiring.fragments);
        if let Some(&winner) = siblings.find(|&&other| bundles[other].symbolic_name == bundles[id].symbolic_name) {
            let summary = format!("the fragment {name} is not attached, since {} is", self.name(winner));
            return Problem::new(ProblemKind::Skipped, summary, None);
        }
        let mut problem = fatal(format!("the fragment {name} does not attach: it needs {}", host.words));
        problem.details = self.near_misses(host);
        problem
    }

    fn missing(&self, id: BundleId, chain: &[Need]) -> Problem {
        let (catalogue, name) = (&self.resolution.catalogue, self.name(id));
        let Some((&first, rest)) = chain.split_first() else { return fatal(format!("{name} does not resolve")) };
        let mut problem = fatal(format!("{name} does not resolve: it needs {}", catalogue.requirement(first).words));
        problem.details = self.near_misses(catalogue.requirement(first));
        if let Some(&last) = rest.last() {
            let (name, words) = (self.name(last.declarer), &catalogue.requirement(last).words);
            problem.details.push(format!("The cause is that {name} needs {words}."));
        }
        let is_absent = |&need: &Need| need != first && catalogue.matches(need).is_empty();
        let others = catalogue.needs(id, id).filter(is_absent).map(|need| catalogue.requirement(need));
        let others = others.filter(|it| !it.is_optional).map(|it| format!("It also lacks {}.", it.words));
        problem.details.extend(capped(others.collect(), "It lacks"));
        problem
    }

    fn stranded(&self, id: BundleId, need: Need) -> Problem {
        let (catalogue, name) = (&self.resolution.catalogue, self.name(id));
        let victim = if need.bundle == id { "it" } else { self.name(need.bundle) };
        let mut problem =
            fatal(format!("{name} does not resolve: {victim} needs {}", catalogue.requirement(need).words));
        let sentence = |&(id, _): &(BundleId, usize)| {
            format!("{} has it, but does not resolve unless it imports it from another bundle instead.", self.name(id))
        };
        problem.details = capped(catalogue.matches(need).iter().map(sentence).collect(), "There are");
        problem
    }

    /// A sentence for each capability of the wanted name, and for each bundle that has the package but hides it.
    fn near_misses(&self, requirement: &Requirement) -> Vec<String> {
        let catalogue = &self.resolution.catalogue;
        let sentence = |(id, index)| {
            let offer = Offer { bundle: id, declarer: id, index };
            let (capability, name) = (catalogue.capability(offer), self.name(id));
            let failed = requirement.filter.conjuncts().iter().find(|test| !test.matches(&capability.attributes));
            let why = match (failed, requirement.unmentioned(capability)) {
                (Some(test), _) => match test.subject().map(|subject| (subject, capability.attribute(subject))) {
                    Some((subject, Some(value))) => format!("with {subject} {value}"),
                    Some((subject, None)) => format!("without the attribute {subject}"),
                    None => format!("not as {test}"),
                },
                (None, Some(attribute)) => format!("only for those that ask for its mandatory attribute {attribute}"),
                _ if self.resolution.is_substituted(offer) => "imports it from another bundle instead".to_owned(),
                _ if self.resolution.is_resolved(id) => "was resolved too late".to_owned(),
                _ => "does not resolve".to_owned(),
            };
            format!("{name} has it, but {why}.")
        };
        let mut sentences: Vec<_> = catalogue.near(requirement).map(sentence).collect();
        if let Some(package) = requirement.name().filter(|_| requirement.namespace == PACKAGE) {
            let (internal, exporters) = (Name::from_dotted(package), catalogue.near(requirement).collect::<Vec<_>>());
            for bundle in &self.installation.bundles {
                let why = match bundle.state {
                    _ if !bundle.archive.source.as_ref().is_some_and(|it| it.packages().contains(&internal)) => {
                        continue;
                    }
                    State::Installed(id) if exporters.iter().all(|&(exporter, _)| exporter != id) => {
                        "does not export it"
                    }
                    State::Refused(_) => "cannot be installed",
                    _ => continue,
                };
                sentences.push(format!("{} has classes in that package, but {why}.", bundle.name));
            }
        }
        if sentences.is_empty() {
            sentences.push("No bundle has it.".to_owned());
        }
        capped(sentences, "There are")
    }

    fn conflict(&self, id: BundleId, conflict: &Conflict) -> Problem {
        let (name, package) = (self.name(id), &conflict.package);
        let exposures = [&conflict.own, &conflict.others[0]];
        let [first, second] = exposures.map(|exposure| self.name(exposure.export.bundle));
        let victim = if conflict.bundle == id { "it" } else { self.name(conflict.bundle) };
        let mut problem = fatal(format!(
            "{name} does not resolve: {victim} would see package {package} from both {first} and {second}"
        ));
        problem.details = exposures.map(|exposure| self.chain(conflict.bundle, exposure)).into();
        problem
    }

    fn chain(&self, bundle: BundleId, exposure: &Exposure) -> String {
        let catalogue = &self.resolution.catalogue;
        let links = exposure.chain.iter().map(|wire| {
            format!("gets {} from {}", catalogue.requirement(wire.need).words, self.name(wire.offer.bundle))
        });
        let export = catalogue.capability(exposure.export);
        let version = export.rank().map(|version| format!(" {version}")).unwrap_or_default();
        let ends_there = exposure.chain.last().is_none_or(|wire| wire.offer.bundle == exposure.export.bundle);
        let verb = if ends_there { "exports" } else { "passes on" };
        let end = format!("{verb} {}{version}", export.package().unwrap_or_default());
        format!("{} {}.", self.name(bundle), links.chain([end]).collect::<Vec<_>>().join(", which "))
    }

    fn name(&self, id: BundleId) -> &str {
        let bundle = self.installation.bundle(id);
        bundle.map_or("the system bundle", |bundle| &bundle.name)
    }
}

fn capped(mut sentences: Vec<String>, start: &str) -> Vec<String> {
    if sentences.len() > MOST_LISTED {
        let rest = sentences.split_off(MOST_LISTED - 1);
        sentences.push(format!("{start} {} more.", rest.len()));
    }
    sentences
}

fn fatal(summary: String) -> Problem {
    Problem::new(ProblemKind::Fatal, summary, None)
}

fn throwing(mut problem: Problem, message: &str) -> Problem {
    problem.failure = Some(Failure::new(Exception::named("org.osgi.framework.BundleException"), message, Cause::Other));
    problem
}
