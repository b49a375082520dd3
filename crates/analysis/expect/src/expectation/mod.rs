//! Holds an `[[expect]]` against a deployment.

mod claim;
mod operation;
mod orders;
mod pattern;
mod subject;

use std::sync::OnceLock;

use deployment::{Container, Deployment, InputError, ProblemKind};
use loader::{LoaderId, Source};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use settings::{Combination, Expectation, Located, Settings, did_you_mean};

use self::claim::{Claim, Judgement};
use self::orders::Orders;
use self::subject::Subject;
use crate::{Mismatch, Runner, Searched, Target, TestResult, Verdict, Winner};

const PIN_THE_ORDER: &str = "Where the order of jars on a disk decides, remove one, or pin it with `jar_order`.";

/// Runs the expectations of the file.
pub(crate) fn run(runner: &Runner) -> Result<Vec<TestResult>, InputError> {
    let examiner = Examiner::new(runner.container, runner.settings)?;
    let results = runner.settings.expectations.iter().map(|it| examiner.examine_if(it, &|name| runner.selects(name)));
    results.filter_map(Result::transpose).collect()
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

    /// Judges an expectation that need not be in the file.
    pub fn examine(&self, stated: &Located<Expectation>) -> Result<TestResult, InputError> {
        stated.mistake(self.settings, stated).map_or(Ok(()), Err)?;
        self.examine_if(stated, &|_| true).map(|result| result.expect("every name is selected"))
    }

    fn examine_if(
        &self,
        stated: &Located<Expectation>,
        selects: &dyn Fn(&str) -> bool,
    ) -> Result<Option<TestResult>, InputError> {
        let (world, asked) = (&self.deployment.world, self.asked(stated)?);
        let (mut subject, claims) = (Subject::of(self, stated)?, Claim::all(self, stated, asked)?);
        let expected: Vec<_> = claims.iter().map(|claim| claim.describe(world)).collect();
        let expected = format!("{} {}", subject.text, expected.join(", and "));
        let who = world.loader(asked).name.trim_start_matches("webapp:");
        let name =
            stated.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or_else(|| format!("{who}: {expected}"));
        if !selects(&name) {
            return Ok(None);
        }
        let mut result = TestResult::new(name, Verdict::Failed, expected, "");
        result.place = self.settings.place(stated);
        let involved: Vec<_> = [asked].into_iter().chain(claims.iter().filter_map(Claim::other_loader)).collect();
        let matched = subject.targets.len();
        if stated.visible.is_none() {
            subject.keep_visible(world, &involved);
        }
        if !stated.when.covers(&self.combination(asked)) {
            (result.verdict, result.actual) = (Verdict::Skipped, format!("only with {}", stated.when));
        } else if let Some(refusal) = self.refusal(&involved) {
            result.actual = refusal;
        } else if matched == 0 {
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
        let judge = |target| combined(claims.iter().map(|claim| claim.judge(self, involved[0], target)).collect());
        let judged: Vec<(&Target, Judgement)> = subject.targets.par_iter().map(|it| (it, judge(it))).collect();
        let missed: Vec<_> = judged.iter().filter(|(_, (verdict, _))| verdict.is_failure()).collect();
        let worst = missed.iter().copied().min_by_key(|(_, (verdict, _))| *verdict != Verdict::Failed);
        let (shown, (verdict, actual)) = worst.unwrap_or(&judged[0]);
        result.verdict = *verdict;
        result.actual = match (subject.is_pattern, missed.len()) {
            (false, _) => format!("{} {actual}", subject.text),
            (true, 0) => format!("true of {0} of {0} matches", judged.len()),
            (true, count) if *verdict == Verdict::Undecided => {
                format!("unsure for {count} of {} matches", judged.len())
            }
            (true, count) => format!("not true of {count} of {} matches", judged.len()),
        };
        if subject.is_pattern {
            let mut positions = FxHashMap::default();
            for (target, (_, actual)) in &missed {
                let position = *positions.entry(actual).or_insert_with(|| {
                    result.mismatches.push(Mismatch { actual: actual.clone(), names: Vec::new() });
                    result.mismatches.len() - 1
                });
                result.mismatches[position].names.push(target.to_string());
            }
        }
        if worst.is_some() {
            let search = |&loader: &LoaderId| Searched::new(&self.deployment, loader, (*shown).clone());
            result.searches = involved.iter().map(search).collect();
        }
        let is_up_to_the_disk = |claim: &Claim| matches!(claim, Claim::From { .. }) || !self.orders().is_empty();
        if *verdict == Verdict::Undecided && claims.iter().any(is_up_to_the_disk) {
            result.details.push(PIN_THE_ORDER.to_owned());
        }
    }

    fn asked(&self, stated: &Located<Expectation>) -> Result<LoaderId, InputError> {
        match (&stated.webapp, &self.deployment.applications[..]) {
            (Some(name), _) => self.loader(name, None),
            (None, [only]) => Ok(only.loader),
            (None, []) => Ok(self.deployment.shared_loader.unwrap_or(LoaderId::SYSTEM)),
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
        let (platform, mut actual) = (&self.deployment.platform, Combination::default());
        let application = self.deployment.application_with_loader(asked);
        actual.java = Some(settings::JavaRelease(self.deployment.world.jdk().release()).into());
        let tomcat = platform.version.parse::<settings::TomcatVersion>().ok();
        actual.tomcat = tomcat.filter(|_| platform.name == "Tomcat").map(Located::from);
        actual.delegate = application.and_then(|it| it.delegate).map(|delegate| settings::Flag(delegate).into());
        actual
    }

    /// Why the container never gets as far as asking one of these loaders.
    fn refusal(&self, loaders: &[LoaderId]) -> Option<String> {
        let applications = self.deployment.applications.iter().filter(|it| loaders.contains(&it.loader));
        let server = ("the server", &self.deployment.problems);
        [server].into_iter().chain(applications.map(|it| (&*it.path, &it.problems))).find_map(|(who, problems)| {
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

/// The worst verdict, with the words of the claims that have it.
fn combined(judgements: Vec<Judgement>) -> Judgement {
    let has = |verdict: &Verdict| judgements.iter().any(|judgement| judgement.0 == *verdict);
    let verdict = [Verdict::Failed, Verdict::Undecided].into_iter().find(has).unwrap_or(Verdict::Passed);
    let words: Vec<_> = judgements.iter().filter(|it| it.0 == verdict).map(|it| &*it.1).collect();
    let says_more =
        |at: usize, other: usize| words[other].starts_with(words[at]) && (words[other], at) > (words[at], other);
    let needed = (0..words.len()).filter(|&at| !(0..words.len()).any(|other| says_more(at, other)));
    (verdict, needed.map(|at| words[at]).collect::<Vec<_>>().join(", and "))
}
