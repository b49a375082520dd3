//! Holds an `[[expect]]` against a deployment.

mod claim;
mod judgement;
mod operation;
mod orders;
mod pattern;
mod subject;

use std::sync::OnceLock;

use deployment::{Container, Deployment, InputError, ProblemKind};
use loader::{LoaderId, Source};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use settings::{Combination, Expectation, Flag, JavaRelease, Located, Settings, TomcatVersion, did_you_mean};

use self::claim::Claim;
use self::judgement::Judgement;
use self::orders::Orders;
use self::subject::Subject;
use crate::{Mismatch, Runner, Searched, Target, TestResult, Verdict, Winner};

const PIN_THE_ORDER: &str = "Where the order of jars on a disk decides, remove one, or pin it with `jar_order`.";

/// Runs the expectations of the file.
pub(crate) fn run(runner: &Runner) -> Result<Vec<TestResult>, InputError> {
    let examiner = Examiner::new(runner.container, runner.settings)?;
    let results = runner.settings.expectations.iter().map(|it| examiner.examine_all(it, &|name| runner.selects(name)));
    Ok(results.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// Judges expectations about one deployment.
pub struct Examiner<'a> {
    container: &'a dyn Container,
    settings: &'a Settings,
    deployment: Deployment,
    orders: OnceLock<Orders>,
}

impl<'a> Examiner<'a> {
    /// Mistakes are shown at their lines in `settings`.
    pub fn new(container: &'a dyn Container, settings: &'a Settings) -> Result<Self, InputError> {
        Ok(Self { container, settings, deployment: container.deploy_loaders(&[])?, orders: OnceLock::new() })
    }

    /// Judges an expectation that need not be in the file. Of several webapps, the first that fails stands for all.
    pub fn examine(&self, stated: &Located<Expectation>) -> Result<TestResult, InputError> {
        if let Some(mistake) = stated.mistake(self.settings, stated) {
            return Err(mistake);
        }
        let mut results = self.examine_all(stated, &|_| true)?;
        let first_failure = results.iter().position(|result| result.verdict.is_failure());
        Ok(results.swap_remove(first_failure.unwrap_or(0)))
    }

    /// One result for each loader that is asked, if its name is selected.
    fn examine_all(
        &self,
        stated: &Located<Expectation>,
        selects: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<TestResult>, InputError> {
        let results = self.asked(stated)?.into_iter().map(|asked| self.examine_if(stated, asked, selects));
        results.filter_map(Result::transpose).collect()
    }

    fn examine_if(
        &self,
        stated: &Located<Expectation>,
        asked: LoaderId,
        selects: &dyn Fn(&str) -> bool,
    ) -> Result<Option<TestResult>, InputError> {
        let world = &self.deployment.world;
        let mut subject = Subject::of(self, stated)?;
        let claims = Claim::all(self, stated, asked)?;
        let expected: Vec<_> = claims.iter().map(|claim| claim.describe(world)).collect();
        let expected = format!("{} {}", subject.text, expected.join(", and "));
        let who = world.loader(asked).name.trim_start_matches("webapp:");
        let name = match &stated.name {
            Some(name) if !name.trim().is_empty() && stated.is_for_every_webapp() => format!("{who}: {name}"),
            Some(name) if !name.trim().is_empty() => name.clone(),
            _ => format!("{who}: {expected}"),
        };
        if !selects(&name) {
            return Ok(None);
        }
        let mut result = TestResult::new(name, Verdict::Failed, expected, String::new());
        result.place = self.settings.place(stated);
        let involved: Vec<_> = [asked].into_iter().chain(claims.iter().filter_map(Claim::other_loader)).collect();
        let matched = subject.targets.len();
        // `visible` is about the very names that this would leave out.
        if stated.visible.is_none() {
            subject.keep_visible(world, &involved);
        }
        if !stated.when.covers(&self.combination(asked)) {
            result.verdict = Verdict::Skipped;
            result.actual = format!("only with {}", stated.when);
        } else if let Some(refusal) = self.refusal(&involved) {
            result.actual = refusal;
        } else if matched == 0 {
            // A ban is there for what may come. Elsewhere a pattern that matches nothing is most likely mistyped.
            if stated.is_for_every_webapp() && matches!(claims[..], [Claim::Visible(false)]) {
                result.verdict = Verdict::Passed;
            }
            result.actual = format!("{} matches nothing in any loader", subject.text);
        } else if subject.targets.is_empty() {
            result.actual = format!("{} matches nothing that {who} can see, and {matched} elsewhere", subject.text);
        } else {
            self.judge_all(&subject, &claims, &involved, &mut result);
        }
        Ok(Some(result))
    }

    /// `involved` starts with the loader that is asked.
    fn judge_all(&self, subject: &Subject, claims: &[Claim], involved: &[LoaderId], result: &mut TestResult) {
        if claims.iter().any(|claim| matches!(claim, Claim::Operation(_))) {
            // Worked out here, since a worker that waits for it inside the loop could end up waiting for itself.
            self.orders();
        }
        let judge = |target| {
            let judgements: Vec<_> = claims.iter().map(|claim| claim.judge(self, involved[0], target)).collect();
            Judgement::worst_of(&judgements)
        };
        let judged: Vec<_> = subject.targets.par_iter().map(|target| (target, judge(target))).collect();
        let missed: Vec<_> = judged.iter().filter(|(_, judgement)| judgement.verdict.is_failure()).collect();
        // One name stands for all: the first that fails, or else the first that is undecided, or else the first.
        let failed = missed.iter().find(|(_, judgement)| judgement.verdict == Verdict::Failed);
        let (shown, Judgement { verdict, actual }) = failed.or(missed.first()).copied().unwrap_or(&judged[0]);
        result.verdict = *verdict;
        if subject.is_pattern {
            let total = judged.len();
            result.actual = match verdict {
                Verdict::Failed => format!("not true of {} of {total} matches", missed.len()),
                Verdict::Undecided => format!("unsure for {} of {total} matches", missed.len()),
                Verdict::Passed | Verdict::Skipped => format!("true of {total} of {total} matches"),
            };
            result.mismatches = mismatches(&missed);
        } else {
            result.actual = format!("{} {actual}", subject.text);
        }
        if verdict.is_failure() {
            let search = |&asked| Searched { deployment: self.deployment.clone(), asked, target: (*shown).clone() };
            result.searches = involved.iter().map(search).collect();
        }
        let is_up_to_the_disk = |claim: &Claim| matches!(claim, Claim::From { .. }) || !self.orders().is_empty();
        if *verdict == Verdict::Undecided && claims.iter().any(is_up_to_the_disk) {
            result.details.push(PIN_THE_ORDER.to_owned());
        }
    }

    fn asked(&self, stated: &Located<Expectation>) -> Result<Vec<LoaderId>, InputError> {
        let shared = self.deployment.shared_loader.unwrap_or(LoaderId::SYSTEM);
        match (&stated.webapp, &self.deployment.applications[..]) {
            (Some(name), _) if !stated.is_for_every_webapp() => Ok(vec![self.loader(name, None)?]),
            (_, []) => Ok(vec![shared]),
            (Some(_), all) | (None, all @ [_]) => Ok(all.iter().map(|application| application.loader).collect()),
            (None, _) => Err(self.settings.error(stated, "this expectation needs a `webapp`, as there are several")),
        }
    }

    fn loader(&self, name: &Located<String>, asked: Option<LoaderId>) -> Result<LoaderId, InputError> {
        self.loader_in(name, name.trim(), asked)
    }

    /// The loader that `name`, a part of `value`, stands for. `webapp` stands for the one that is asked.
    fn loader_in(&self, value: &Located<String>, name: &str, asked: Option<LoaderId>) -> Result<LoaderId, InputError> {
        let own = asked.filter(|_| name.eq_ignore_ascii_case("webapp"));
        self.deployment.loader_named(name).or(own).ok_or_else(|| {
            let known = self.deployment.loader_names();
            let help = did_you_mean(name, known.iter().copied()).unwrap_or(format!("there are: {}", known.join(", ")));
            self.settings.error(value, format!("there is no webapp or loader `{name}`")).with_help(help)
        })
    }

    /// What `when` is held against.
    fn combination(&self, asked: LoaderId) -> Combination {
        let platform = &self.deployment.platform;
        let tomcat = if platform.name == "Tomcat" { platform.version.parse::<TomcatVersion>().ok() } else { None };
        let delegate = self.deployment.application_with_loader(asked).and_then(|it| it.delegate);
        Combination {
            java: Some(JavaRelease(self.deployment.world.jdk().release()).into()),
            tomcat: tomcat.map(Located::from),
            delegate: delegate.map(|delegate| Flag(delegate).into()),
        }
    }

    /// Why the container never gets as far as asking one of these loaders.
    fn refusal(&self, loaders: &[LoaderId]) -> Option<String> {
        let applications = self.deployment.applications.iter().filter(|it| loaders.contains(&it.loader));
        let server = ("the server", &self.deployment.problems);
        let mut owners = [server].into_iter().chain(applications.map(|it| (&*it.path, &it.problems)));
        owners.find_map(|(who, problems)| {
            let fatal = problems.iter().find(|problem| problem.kind == ProblemKind::Fatal)?;
            Some(format!("{who} does not start: {}", fatal.summary))
        })
    }

    fn orders(&self) -> &Orders {
        self.orders.get_or_init(|| Orders::of(self.container, &self.deployment))
    }

    fn path_of(&self, source: &Source) -> String {
        source.location().relative_to(&self.deployment.root)
    }

    /// Words that follow the name of a class.
    fn origin(&self, winner: Option<&Winner>) -> String {
        let Some(winner) = winner else { return "is not visible".to_owned() };
        let paths: Vec<_> = winner.sources.iter().map(|source| self.path_of(source)).collect();
        let among = if paths.len() > 1 { "one of these: " } else { "" };
        format!("comes from {}, {among}{}", self.deployment.world.loader(winner.loader).name, paths.join(", "))
    }
}

/// Groups the names by what happens to them, in the order in which each outcome first occurs.
fn mismatches(missed: &[&(&Target, Judgement)]) -> Vec<Mismatch> {
    let mut mismatches = Vec::new();
    let mut positions = FxHashMap::default();
    for (target, Judgement { actual, .. }) in missed {
        let position = *positions.entry(actual).or_insert(mismatches.len());
        if position == mismatches.len() {
            mismatches.push(Mismatch { actual: actual.clone(), names: Vec::new() });
        }
        mismatches[position].names.push(target.to_string());
    }
    mismatches
}
