//! The artifacts to add, and the versions to change, that might cure an error.

use artifacts::{Catalogue, Dependency, Family, Hint, Identity, Mix, Need, driver_for, hint_for, version};
use loader::{Cause, ClassVersion, LoaderId, MemberRef, Name, Origin, Source};

use super::plan::{Plan, Planner, Step};
use crate::failure::parties;
use crate::incidents::Fault;
use crate::jars::{Jar, Jars};
use crate::survey::Survey;

/// How many plans of each kind are made where nothing says which is right.
const MOST_GUESSES: usize = 3;

/// The likeliest first.
#[derive(Default)]
pub(super) struct Proposals {
    /// What a pom, a family or the table asks for.
    pub(super) likely: Vec<Plan>,
    /// What is at hand, and worth a try if those fail.
    pub(super) guesses: Vec<Plan>,
}

pub(super) fn proposals(survey: &Survey, catalogue: &Catalogue, fault: &Fault) -> Proposals {
    let application = fault.application().map(|index| &survey.deployment.applications[index]);
    let viewer = application.map(|application| application.loader).or(survey.deployment.shared_loader);
    // The JVM's own loaders belong to the container's start-up scripts.
    let Some(viewer) = viewer.filter(|&viewer| viewer > LoaderId::SYSTEM) else { return Proposals::default() };
    let jars = Jars::seen_by(survey, viewer, |jar| catalogue.identify(jar));
    let planner = Planner { survey, catalogue, jars };

    let cause = &fault.root().cause;
    let (target, user) = parties(cause);
    let caller = fault.incident.escape.route.last().map(|frame| &frame.class);
    let jar_of = |origin: Option<&Origin>| planner.jars.with_source(origin?.source.as_ref()?);
    let user = jar_of(user).or(jar_of(caller));
    let target = match cause {
        Cause::MissingClass { name, .. } => planner.jars.home_of(*name),
        _ => jar_of(target),
    };

    let mut search = Search::new(&planner, viewer, user);
    match cause {
        Cause::MissingClass { name, loader, .. } => {
            // An old member of a family needs libraries that the others have dropped.
            search.align_families_of(target.into_iter().chain(user));
            search.supply(*name, if *loader > LoaderId::SYSTEM { *loader } else { viewer });
            target.into_iter().for_each(|target| search.take_declared_version(target));
        }
        Cause::Provider { provider, found: None, .. } => search.supply(*provider, viewer),
        Cause::NoDriver { url, candidate: None, .. } => search.add_driver(url),
        Cause::Version { class, .. } => target.into_iter().for_each(|jar| search.take_loadable(jar, class.name)),
        // These come of where the jars are, not of which they are.
        Cause::Constraint { .. } | Cause::Cast { .. } | Cause::Encapsulated { .. } | Cause::Unread { .. } => {
            return Proposals::default();
        }
        _ => {
            search.align_families_of(target.into_iter().chain(user));
            target.into_iter().for_each(|target| search.take_declared_version(target));
        }
    }
    search.guess_alignments();
    match (cause, target) {
        (Cause::MissingMember { member, owner, .. }, Some(target)) => {
            search.guess_with_member(target, owner.name, member)
        }
        (Cause::MissingClass { .. } | Cause::Version { .. }, _) | (_, None) => {}
        (_, Some(target)) => search.guess_neighbours(target),
    }
    user.into_iter().for_each(|user| search.guess_neighbours(user));
    if !matches!(cause, Cause::MissingClass { .. }) {
        search.guess_absent_dependencies();
    }
    search.found
}

struct Search<'a> {
    planner: &'a Planner<'a>,
    jars: &'a Jars<'a>,
    catalogue: &'a Catalogue,
    viewer: LoaderId,
    /// What the jar of the failing code declares.
    users_dependencies: Vec<Dependency>,
    /// What all the jars require.
    all_dependencies: Vec<Dependency>,
    found: Proposals,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Likely,
    Guess,
}

impl<'a> Search<'a> {
    fn new(planner: &'a Planner, viewer: LoaderId, user: Option<&Jar>) -> Self {
        let Planner { catalogue, jars, .. } = planner;
        let users_dependencies = user.map(|user| catalogue.dependencies_of(user.source)).unwrap_or_default();
        let all = jars.all.iter().flat_map(|jar| catalogue.dependencies_of(jar.source));
        let all_dependencies = all.filter(|dependency| dependency.need == Need::Required).collect();
        Self { planner, jars, catalogue, viewer, users_dependencies, all_dependencies, found: Proposals::default() }
    }

    fn propose(&mut self, standing: Standing, steps: &[Step]) {
        if steps.is_empty() || steps.iter().any(|step| step.loader <= LoaderId::SYSTEM) {
            return;
        }
        let plan = self.planner.plan(steps);
        if self.found.likely.contains(&plan) || self.found.guesses.contains(&plan) {
            return;
        }
        match standing {
            Standing::Likely => self.found.likely.push(plan),
            Standing::Guess => self.found.guesses.extend(Some(plan).filter(|plan| plan.changes.is_some())),
        }
    }

    /// What a pom says of the library, that of the failing code first.
    fn declared(&self, library: &Identity) -> Option<&Identity> {
        let all = self.users_dependencies.iter().chain(&self.all_dependencies).map(|it| &it.identity);
        let declared = all.filter(|it| it.is_same_library(library));
        declared.min_by_key(|it| it.version.is_none())
    }

    /// The step that gives `loader` the artifact, or failing that another patch of its version.
    fn step(&self, loader: LoaderId, replaced: Option<&Source>, artifact: Identity) -> Step {
        let line = |identity: &Identity| identity.version.as_deref().map(|it| version::line(it, 2));
        let closest = self.catalogue.at_hand(&artifact).into_iter().next();
        let jar = closest.filter(|jar| artifact.version.is_none() || line(&Identity::of(jar)) == line(&artifact));
        let version = jar.as_ref().map_or(artifact.version.clone(), |jar| self.catalogue.identify(jar).version);
        Step { loader, replaced: replaced.cloned(), artifact: Identity { version, ..artifact }, jar }
    }

    fn align_families_of(&mut self, involved: impl Iterator<Item = &'a Jar<'a>>) {
        for family in involved.filter_map(|jar| Family::of(&jar.identity)) {
            if let Some(mix) = family.mix_among(&self.jars.identities) {
                self.align(Standing::Likely, &mix);
            }
        }
    }

    /// The failure may show far from the odd jar, and the majority may be the stale part.
    fn guess_alignments(&mut self) {
        let jars = &self.jars.identities;
        for rank in 0..2 {
            for family in Family::all() {
                let version = family.versions_among(jars).get(rank).copied();
                if let Some(mix) = version.and_then(|version| family.mix_around(version, jars)) {
                    self.align(Standing::Guess, &mix);
                }
            }
        }
    }

    fn align(&mut self, standing: Standing, mix: &Mix) {
        let odd = self.jars.all.iter().filter(|jar| mix.odd.contains(&&jar.identity));
        let step = |jar: &Jar| {
            // A member may lag by a patch, and the others' poms say so.
            let declared = self.declared(&jar.identity).and_then(|declared| declared.version.as_deref());
            let version = declared.filter(|it| mix.family.are_in_step(it, mix.version)).unwrap_or(mix.version);
            self.step(jar.loader, Some(jar.source), mix.family.member(&jar.identity.name, version))
        };
        let mut steps: Vec<_> = odd.map(step).collect();
        // The closest patch at hand may be the very one that is deployed.
        for (step, jar) in steps.iter_mut().zip(&mix.odd).filter(|(step, jar)| step.artifact.version == jar.version) {
            step.artifact = jar.with_version(mix.version);
            step.jar = None;
        }
        self.propose(standing, &steps);
        steps.retain(|step| step.jar.is_some());
        self.propose(Standing::Guess, &steps);
    }

    /// Gives the jar another version, and the rest of its family with it.
    fn change_version(&mut self, standing: Standing, jar: &Jar, version: &str) {
        if jar.identity.version.as_deref() == Some(version) {
            return;
        }
        let family = Family::of(&jar.identity);
        match family.and_then(|family| family.mix_around(version, &self.jars.identities)) {
            Some(mix) => self.align(standing, &mix),
            None => {
                let step = self.step(jar.loader, Some(jar.source), jar.identity.with_version(version));
                if step.artifact != jar.identity {
                    self.propose(standing, &[step]);
                }
            }
        }
    }

    fn take_declared_version(&mut self, jar: &Jar) {
        if let Some(version) = self.declared(&jar.identity).and_then(|declared| declared.version.clone()) {
            self.change_version(Standing::Likely, jar, &version);
        }
    }

    /// The other versions at hand, the closest first.
    fn other_versions(&self, jar: &Jar) -> impl Iterator<Item = (String, Source)> {
        let all = self.catalogue.at_hand(&jar.identity).into_iter();
        let versions = all.filter_map(|other| Some((self.catalogue.identify(&other).version?, other)));
        versions.filter(|(version, _)| jar.identity.version.as_ref() != Some(version))
    }

    fn take_loadable(&mut self, jar: &Jar, class: Name) {
        let loadable = self.other_versions(jar).find(|(_, other)| self.can_load(other, class));
        if let Some((version, _)) = loadable {
            self.change_version(Standing::Likely, jar, &version);
        }
    }

    fn guess_with_member(&mut self, jar: &Jar, class: Name, member: &MemberRef) {
        let has_member = |other: &Source| {
            let summary = other.class(class).and_then(Result::ok);
            let mut members = summary.iter().flat_map(|it| it.methods.iter().chain(&it.fields));
            members.any(|it| it.name == member.name && it.descriptor == member.descriptor)
        };
        let fitting: Vec<_> = self.other_versions(jar).filter(|(_, other)| has_member(other)).take(2).collect();
        // The member may be inherited.
        if fitting.is_empty() {
            self.guess_neighbours(jar);
        }
        fitting.iter().for_each(|(version, _)| self.change_version(Standing::Guess, jar, version));
    }

    /// The next newer version at hand, and the next older one, past the patches of the deployed one.
    fn guess_neighbours(&mut self, jar: &Jar) {
        let Some(own) = jar.identity.version.as_deref() else { return };
        let versions = self.other_versions(jar).map(|(version, _)| version);
        let versions: Vec<_> = versions.filter(|it| version::line(it, 2) != version::line(own, 2)).collect();
        for is_newer in [true, false] {
            if let Some(version) = versions.iter().find(|it| version::compare(it, own).is_gt() == is_newer) {
                self.change_version(Standing::Guess, jar, version);
            }
        }
    }

    /// A framework that misses a part often says so in its own words, and names no class.
    fn guess_absent_dependencies(&mut self) {
        let absent = self.all_dependencies.iter().filter(|it| self.jars.of_library(&it.identity).is_none());
        let steps = absent.map(|dependency| self.step(self.viewer, None, dependency.identity.clone()));
        let is_new = |step: &Step| step.jar.as_ref().is_some_and(|it| !self.planner.has_classes_of(self.viewer, it));
        let steps: Vec<_> = steps.filter(is_new).take(MOST_GUESSES).collect();
        steps.into_iter().for_each(|step| self.propose(Standing::Guess, &[step]));
    }

    fn add_driver(&mut self, url: &str) {
        let Some(driver) = driver_for(url).map(Identity::from) else { return };
        self.propose(Standing::Likely, &[self.step(self.viewer, None, driver.clone())]);
        let any_version = Identity { version: None, ..driver };
        self.propose(Standing::Guess, &[self.step(self.viewer, None, any_version)]);
    }

    /// Gives `loader` a class that it misses.
    fn supply(&mut self, class: Name, loader: LoaderId) {
        let mut holders = self.catalogue.jars_with(class);
        holders.retain(|jar| self.can_load(jar, class));
        let mut holders: Vec<_> = holders.into_iter().map(|jar| (self.catalogue.identify(&jar), jar)).collect();

        for wish in self.wishes(class, &holders) {
            let steps: Vec<_> = wish.into_iter().map(|artifact| self.step(loader, None, artifact)).collect();
            if steps[0].jar.as_ref().is_none_or(|jar| jar.has_class(class)) {
                self.propose(Standing::Likely, &steps);
            }
        }

        // A jar that repeats many deployed classes is a bundle of several libraries.
        let is_bundle = |identity: &Identity, jar: &Source| {
            self.jars.of_library(identity).is_none() && self.planner.has_classes_of(loader, jar)
        };
        holders.sort_by(|(first, _), (second, _)| self.closeness(first, second));
        holders.sort_by_cached_key(|(it, jar)| (is_bundle(it, jar), self.declared(it).is_none()));
        for (artifact, jar) in holders.into_iter().take(MOST_GUESSES) {
            match (self.jars.of_library(&artifact), artifact.version.clone()) {
                (Some(deployed), Some(version)) => self.change_version(Standing::Guess, deployed, &version),
                (Some(_), None) => {}
                (None, _) => {
                    self.propose(Standing::Guess, &[Step { loader, replaced: None, artifact, jar: Some(jar) }])
                }
            }
        }
    }

    /// The artifacts that are said to have the class and are not deployed, each with those that go with it.
    fn wishes(&self, class: Name, holders: &[(Identity, Source)]) -> Vec<Vec<Identity>> {
        let is_held = |dependency: &&Dependency| holders.iter().any(|(it, _)| it.is_same_library(&dependency.identity));
        let mut declared: Vec<_> =
            self.users_dependencies.iter().chain(&self.all_dependencies).filter(is_held).collect();
        let package = class.package().replace('/', ".");
        declared.extend(Dependency::likely_with(&package, &self.users_dependencies).into_iter().take(1));
        let declared = declared.into_iter().map(|dependency| vec![self.in_family_version(&dependency.identity)]);

        let hinted = hint_for(class).into_iter().filter_map(|hint| match hint {
            Hint::Member { family, name } => Some(vec![family.member(name, self.jars.version_of(family)?)]),
            Hint::Artifacts(artifacts) => Some(artifacts.into_iter().map(Identity::from).collect()),
        });
        // An API from the table comes with what implements it, which a library's pom leaves to the application.
        let (with_others, alone): (Vec<Vec<_>>, _) = hinted.partition(|wish| wish.len() > 1);
        let mut wishes: Vec<_> = with_others.into_iter().chain(declared).chain(alone).collect();
        wishes.retain(|wish| self.jars.of_library(&wish[0]).is_none());
        wishes.iter_mut().for_each(|wish| wish.retain(|artifact| self.jars.of_library(artifact).is_none()));
        wishes.dedup_by(|later, earlier| later[0].is_same_library(&earlier[0]) && later[0].version.is_none());
        wishes.truncate(MOST_GUESSES);
        wishes
    }

    /// The artifact in the version of its deployed family, unless its own goes with that.
    fn in_family_version(&self, artifact: &Identity) -> Identity {
        for family in Family::all() {
            let Some(version) = self.jars.version_of(family) else { continue };
            let is_in_step = artifact.version.as_deref().is_some_and(|own| family.are_in_step(own, version));
            if Family::of(&artifact.with_version(version)) == Some(family) && !is_in_step {
                return family.member(&artifact.name, version);
            }
        }
        artifact.clone()
    }

    /// Orders the versions of one library by how well they fit the deployment, and different libraries by name.
    fn closeness(&self, first: &Identity, second: &Identity) -> std::cmp::Ordering {
        let of_family = || Family::of(first).and_then(|family| self.jars.version_of(family));
        let declared = || self.declared(first)?.version.as_deref();
        let deployed = || self.jars.of_library(first)?.identity.version.as_deref();
        first.name.cmp(&second.name).then_with(|| {
            let versions = [first, second].map(|identity| identity.version.as_deref().unwrap_or_default());
            match of_family().or_else(declared).or_else(deployed) {
                Some(wanted) => version::closeness(wanted, versions[0], versions[1]),
                None => version::compare(versions[1], versions[0]),
            }
        })
    }

    /// Whether the jar has the class in a version that this JVM takes.
    fn can_load(&self, jar: &Source, class: Name) -> bool {
        let newest = self.planner.survey.world.jdk().release() + ClassVersion::RELEASE_OFFSET;
        jar.class(class).and_then(Result::ok).is_some_and(|summary| summary.version.major <= newest)
    }
}
