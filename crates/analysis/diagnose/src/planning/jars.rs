//! What each jar is used for.

use std::collections::VecDeque;

use deployment::{Change, Container, InputError};
use loader::{LoaderId, Name, Source};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::harm::Proving;
use super::loads::{Loads, Reach, trace};
use super::mentions::{Mentions, Vocabulary, file_label};
use super::offers::offer_of;
use crate::survey::Survey;
use crate::words::{counted, dotted};
use crate::{Ground, Options, Phase, Progress, Seen};

/// How surely a jar is used. The surest is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Use {
    RunsAtStart,
    ReachedOnRequest,
    /// Nothing is seen to run it, but something names it or may look for it.
    OnlyNamed,
    NoSignOfUse,
}

impl Use {
    pub fn words(self) -> &'static str {
        match self {
            Self::RunsAtStart => "runs at start",
            Self::ReachedOnRequest => "reached on request",
            Self::OnlyNamed => "only named",
            Self::NoSignOfUse => "no sign of use",
        }
    }

    fn in_phase(phase: Phase) -> Self {
        if phase == Phase::Start { Self::RunsAtStart } else { Self::ReachedOnRequest }
    }
}

/// The user's jars of a deployment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JarUses {
    /// By loader, and then by file name.
    pub jars: Vec<JarUse>,
    /// The webapps whose start was not followed to its end, so that they may run more than is said.
    pub incomplete: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JarUse {
    pub jar: String,
    pub loader: String,
    /// Null for a jar that the webapps share.
    pub webapp: Option<String>,
    /// As much of its Maven coordinates as is known.
    pub group: Option<String>,
    pub artifact: String,
    pub version: Option<String>,
    #[serde(rename = "use")]
    pub usage: Use,
    /// Why, in words that follow "it".
    pub evidence: String,
    pub rests_on: Ground,
    pub classes: usize,
    pub bytes: u64,
}

type Jar<'a> = (LoaderId, &'a Source);

struct Verdict {
    usage: Use,
    evidence: String,
    rests_on: Ground,
}

/// Says of every jar that the user deploys what it is used for.
pub fn jar_uses(
    container: &dyn Container,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<JarUses, InputError> {
    let deployment = container.deploy(&[])?;
    let survey = Survey::new(&deployment);
    let (simulation, vocabulary) = rayon::join(|| trace(&deployment, &[], progress), || Vocabulary::of(&survey));
    let mut signs =
        Signs { survey: &survey, vocabulary: &vocabulary, found: FxHashMap::default(), unread: VecDeque::new() };
    signs.add_loads(&Loads::of(&simulation));
    options.seen.iter().for_each(|seen| signs.add_good_runs(seen));
    signs.add_mentions();
    signs.try_without_the_rest(Proving::new(container, &survey, &simulation, options, progress));

    let describe = |(loader, source): Jar| {
        let identity = options.catalogue.identify(source);
        let verdict = signs.found.get(&(loader, source));
        let unused = "is not loaded, nothing names its classes or files, and the webapps start without it";
        JarUse {
            jar: survey.path(source),
            loader: survey.loader_name(loader),
            webapp: survey.webapp_of(loader).map(str::to_owned),
            group: identity.group,
            artifact: identity.name,
            version: identity.version,
            usage: verdict.map_or(Use::NoSignOfUse, |it| it.usage),
            evidence: verdict.map_or(unused, |it| &it.evidence).to_owned(),
            rests_on: verdict.map_or(Ground::Model, |it| it.rests_on),
            classes: source.class_names().len(),
            bytes: source.archive_size().unwrap_or(0),
        }
    };
    let is_incomplete = |index: usize| {
        let fails = |it: &crate::simulation::Incident| {
            it.application == Some(index) && it.depends_on.is_none() && it.entry.phase == deployment::Phase::Startup
        };
        let has_problem = deployment.applications[index].problems.iter().any(crate::problems::is_error);
        has_problem || simulation.cut_short.contains(&index) || simulation.incidents.iter().any(fails)
    };
    let incomplete = deployment.applications.iter().enumerate().filter(|(index, _)| is_incomplete(*index));
    Ok(JarUses {
        jars: signs.jars().into_iter().map(describe).collect(),
        incomplete: incomplete.map(|(_, application)| application.path.clone()).collect(),
    })
}

/// The signs of use that have been found so far.
struct Signs<'a> {
    survey: &'a Survey<'a>,
    vocabulary: &'a Vocabulary,
    found: FxHashMap<Jar<'a>, Verdict>,
    /// Those of `found` whose mentions have not been followed yet.
    unread: VecDeque<Jar<'a>>,
}

impl<'a> Signs<'a> {
    fn jars(&self) -> Vec<Jar<'a>> {
        let survey = self.survey;
        let all = survey.world.loaders().flat_map(|(id, _)| survey.user_sources(id).map(move |source| (id, source)));
        let mut jars: Vec<_> = all.filter(|(_, source)| survey.is_movable(source)).collect();
        jars.sort_by_key(|(loader, source)| (*loader, source.location()));
        jars
    }

    fn note(&mut self, jar: Jar<'a>, usage: Use, evidence: impl FnOnce() -> String) {
        if !self.survey.is_platform(jar.1) && !self.found.contains_key(&jar) {
            self.found.insert(jar, Verdict { usage, evidence: evidence(), rests_on: Ground::Model });
            self.unread.push_back(jar);
        }
    }

    fn add_loads(&mut self, loads: &Loads<'a>) {
        let survey = self.survey;
        for (loader, source) in self.jars() {
            let Some(first) = loads.from(loader, source).iter().min_by_key(|reach| reach.rank()) else { continue };
            let usage = if first.is_guarded() { Use::OnlyNamed } else { Use::in_phase(first.phase()) };
            self.note((loader, source), usage, || load_in_words(survey, first));
        }
    }

    /// What a good run loaded counts for more than what the model does.
    fn add_good_runs(&mut self, seen: &Seen) {
        let survey = self.survey;
        let mut loaded = FxHashMap::<Jar, (Phase, Name, usize)>::default();
        let mut covered = Vec::new();
        for (webapp, classes) in seen.classes_by_run() {
            let application = survey.deployment.applications.iter().find(|it| Some(&*it.path) == webapp);
            let viewer =
                application.map(|it| it.loader).or(survey.deployment.shared_loader).unwrap_or(LoaderId::SYSTEM);
            covered.extend(application.map(|it| it.loader));
            for (class, phase) in classes {
                let Some(found) = survey.world.locate(viewer, class) else { continue };
                let Some(source) = survey.user_sources(found.loader).find(|it| **it == found.source) else { continue };
                let (earliest, example, count) = loaded.entry((found.loader, source)).or_insert((phase, class, 0));
                *count += 1;
                if phase < *earliest {
                    (*earliest, *example) = (phase, class);
                }
            }
        }
        for jar in self.jars() {
            let (usage, evidence) = match (loaded.get(&jar), self.found.get(&jar)) {
                (Some(&(phase, example, count)), _) => {
                    let classes = counted(count, "class");
                    (Use::in_phase(phase), format!("gave {classes} to a good run, such as {}", example.dotted()))
                }
                // A good run has started for sure, but it need not have had every request.
                (None, Some(model)) if model.usage == Use::RunsAtStart && covered.contains(&jar.0) => (
                    Use::OnlyNamed,
                    format!("gave no class to a good run, although by the model it {}", model.evidence),
                ),
                (None, _) => continue,
            };
            if self.found.insert(jar, Verdict { usage, evidence, rests_on: Ground::Evidence }).is_none() {
                self.unread.push_back(jar);
            }
        }
    }

    /// Follows names from what the applications bring themselves, and from each jar that has a sign of use.
    fn add_mentions(&mut self) {
        let survey = self.survey;
        self.add_mentions_of_server();
        for (index, application) in survey.deployment.applications.iter().enumerate() {
            let Some(root) = survey.document_root(index) else { continue };
            let is_loaded = |path: &str| path.contains("-INF/classes/") || path.ends_with(".class");
            let mentions = self.vocabulary.mentions_in(&root, |path| !is_loaded(path));
            self.follow(application.loader, &mentions, None, true);
        }
        for (loader, _) in survey.world.loaders() {
            for source in survey.user_sources(loader) {
                if !survey.is_movable(source) {
                    self.note((loader, source), Use::OnlyNamed, String::new);
                } else if loader <= LoaderId::SYSTEM && survey.deployment.application_with_loader(loader).is_none() {
                    self.note((loader, source), Use::OnlyNamed, || "is on the JVM's own class path".to_owned());
                }
            }
        }
        loop {
            self.add_offers();
            if self.unread.is_empty() {
                return;
            }
            while let Some((loader, source)) = self.unread.pop_front() {
                let name = survey.is_movable(source).then(|| survey.short_name(source));
                self.follow(loader, self.vocabulary.mentioned_by(source), name.as_deref(), name.is_none());
            }
        }
    }

    fn add_mentions_of_server(&mut self) {
        let survey = self.survey;
        let shared = survey.deployment.shared_loader.unwrap_or(LoaderId::SYSTEM);
        let options = survey.world.options().arguments().join(" ");
        self.follow(shared, &self.vocabulary.mentions_in_text(&options, "an option of the JVM"), None, false);
        if let Some(configuration) = survey.server_configuration() {
            self.follow(shared, &self.vocabulary.mentions_in(&configuration, |_| true), Some("conf/"), false);
        }
    }

    /// `by` is the jar that has the mentions. The application's own files also name the packages that are scanned.
    fn follow(&mut self, loader: LoaderId, mentions: &Mentions, by: Option<&str>, counts_packages: bool) {
        let survey = self.survey;
        let named = |what: String, file: Name| {
            let jar = by.map(|jar| format!(" of {jar}")).unwrap_or_default();
            format!("has {what}, which {}{jar} names", file_label(file))
        };
        // Shared code finds a webapp's classes through the context loader, and any copy may win on another disk.
        let is_related = |other: LoaderId| {
            survey.world.lineage(loader).any(|it| it == other) || survey.world.lineage(other).any(|it| it == loader)
        };
        let may_be_asked =
            |other| is_related(other) || survey.deployment.applications.iter().any(|it| it.likeness.is_none());
        for (holder, _) in survey.world.loaders().filter(|&(other, _)| may_be_asked(other)) {
            let open: Vec<_> =
                survey.user_sources(holder).filter(|it| !self.found.contains_key(&(holder, it))).collect();
            for source in open {
                let class = || mentions.classes.iter().find(|(class, _)| source.has_class(**class));
                let file = || mentions.files.iter().find(|(path, _)| source.has_entry(path));
                let has_package = |package: &str| {
                    let is_below =
                        |own: &Name| own.strip_prefix(package).is_some_and(|it| it.is_empty() || it.starts_with('/'));
                    counts_packages && source.packages().iter().any(is_below)
                };
                let package = || mentions.packages.iter().find(|(package, _)| has_package(package));
                let evidence = (class().map(|(class, by)| named(class.dotted(), *by)))
                    .or_else(|| file().map(|(path, by)| named(path.to_string(), *by)))
                    .or_else(|| package().map(|(it, by)| named(format!("classes below {}", dotted(it)), *by)));
                if let Some(evidence) = evidence {
                    self.note((holder, source), Use::OnlyNamed, || evidence);
                }
            }
        }
    }

    fn add_offers(&mut self) {
        let survey = self.survey;
        for jar @ (loader, source) in self.jars() {
            if self.found.contains_key(&jar) {
                continue;
            }
            // Nobody asks for a service whose own jar is not in use.
            let is_sought = |service| {
                let Some(home) = survey.world.locate(loader, service) else { return true };
                survey.is_platform(&home.source) || self.found.contains_key(&(home.loader, &home.source))
            };
            if let Some(offer) = offer_of(source, is_sought) {
                self.note(jar, Use::OnlyNamed, || offer.words);
            } else if let Some(package) = self.package_of_application(jar) {
                self.note(jar, Use::OnlyNamed, || format!("has classes below {package}, where a scan may find them"));
            }
        }
    }

    /// The first two parts of a package that the jar has in common with its application's own code.
    fn package_of_application(&self, (loader, source): Jar) -> Option<String> {
        let start = |package: &Name| package.split('/').take(2).collect::<Vec<_>>().join(".");
        let own_code = &self.survey.application_of(loader)?.own_code;
        let own: Vec<_> = own_code.iter().flat_map(Source::packages).map(start).collect();
        source.packages().iter().map(start).find(|package| own.contains(package))
    }

    /// The last guard: whatever fails without the jars that are left has a use for one of them.
    fn try_without_the_rest(&mut self, mut proving: Proving) {
        let removal = |(_, source): &Jar| Change::Remove(source.location().clone());
        let mut unused: Vec<_> = self.jars().into_iter().filter(|jar| !self.found.contains_key(jar)).collect();
        let mut pending = vec![std::mem::take(&mut unused)];
        while let Some(mut group) = pending.pop() {
            let changes: Vec<_> = unused.iter().chain(&group).map(removal).collect();
            match (proving.harm_of(&changes).first(), &group[..]) {
                (None, _) | (_, []) => unused.extend(group),
                (Some(harm), &[jar]) => {
                    self.note(jar, Use::OnlyNamed, || format!("is missed: without it, {}", harm.title))
                }
                (Some(_), _) => pending.extend([group.split_off(group.len() / 2), group]),
            }
        }
    }
}

fn load_in_words(survey: &Survey, reach: &Reach) -> String {
    let route = survey.route(Some(&reach.by.entry), &[]);
    let entry = route.entry.map(|entry| format!(" to the {entry}")).unwrap_or_default();
    let verb = if reach.is_guarded() { "may, under some condition, give" } else { "gives" };
    format!("{verb} {}{entry}", reach.load.class.name.dotted())
}
