//! Runs the tests of a wholoads.toml over its matrix, and renders the results.

mod diff;
mod json;
mod junit;
mod seen;
mod text;

use std::path::{Path, PathBuf};

use deployment::{Deployment, InputError, Place};
use expect::{Runner, Searched, Target, TestResult, Verdict};
use loader::{Library, Location, Vm};
use settings::{Combination, Settings};

pub(crate) use self::diff::print_diff;
pub(crate) use self::json::JsonReport;
use crate::open::{DeploymentFlags, Opened};
use crate::report::{Basis, ProblemReport};
use crate::which::{Answer, Answerer};

/// The results of all tests, in each combination of the matrix.
pub(crate) struct TestRun {
    suites: Vec<Suite>,
}

/// The results in one combination.
struct Suite {
    /// Empty if there is no matrix.
    combination: String,
    basis: Basis,
    root: PathBuf,
    problems: Vec<ProblemReport>,
    results: Vec<TestResult>,
}

impl Suite {
    fn new(combination: String, opened: &Opened, deployment: &Deployment, results: Vec<TestResult>) -> Self {
        let problems = ProblemReport::all(deployment, |_| true);
        Self { combination, basis: opened.basis(deployment), root: deployment.root.clone(), problems, results }
    }
}

impl TestRun {
    /// The run of one test.
    pub(crate) fn single(opened: &Opened, deployment: &Deployment, result: TestResult) -> Self {
        Self { suites: vec![Suite::new(String::new(), opened, deployment, vec![result])] }
    }

    /// Runs the tests whose names hold one of `filters`, or all. That there are none is an error.
    pub(crate) fn of(
        path: &Path,
        flags: &DeploymentFlags,
        filters: &[String],
        library: &Library,
    ) -> Result<Self, InputError> {
        let settings = crate::open::settings_for(path)?;
        let mut suites = Vec::<Suite>::new();
        for combination in settings.matrix.combinations() {
            let (flags, combination) = flags.within(&combination);
            // A flag such as `--java 17` makes combinations equal that differ only in their Java.
            if suites.iter().any(|suite| suite.combination == combination.to_string()) {
                continue;
            }
            let opened =
                flags.open_in(path, library).map_err(|error| place_in_matrix(&settings, &combination, error))?;
            let deployment = opened.loaders_to_judge()?;
            let runner = Runner { container: &opened, settings: &opened.settings, filters };
            let mut results = runner.run()?;
            if runner.selects(seen::NAME) {
                results.extend(seen::run(&opened)?);
            }
            suites.push(Suite::new(combination.to_string(), &opened, &deployment, results));
        }
        let run = Self { suites };
        if run.results().any(|result| result.verdict != Verdict::Skipped) {
            return Ok(run);
        }
        let (message, help) = match (run.results().next(), filters) {
            _ if run.suites.is_empty() => ("the matrix excludes every combination", "shorten `exclude`"),
            (Some(_), _) => ("every test is skipped", "no `when` fits this Java, container and delegation"),
            (None, []) => ("there are no tests", "state an [[expect]] or a [[scenario]] in conf/wholoads.toml"),
            (None, _) => ("no test has such a name", "--filter takes a part of a name as `wholoads test` prints it"),
        };
        let place = Place::new(Location::new(settings.file().unwrap_or(path)), None);
        Err(InputError::new(message).at(place).with_help(help))
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = &TestResult> {
        self.suites.iter().flat_map(|suite| &suite.results)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.results().any(|result| result.verdict.is_failure())
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.results().filter(|result| result.verdict == verdict).count()
    }
}

/// Points an error that has no place of its own at the value of the matrix that it speaks of.
fn place_in_matrix(settings: &Settings, combination: &Combination, error: InputError) -> InputError {
    let speaks_of = |value: String| error.place.is_none() && error.message.contains(&value);
    let placed = match (&combination.java, &combination.tomcat) {
        (Some(java), _) if speaks_of(format!("Java {}", java.0)) => settings.error(java, &error.message),
        (_, Some(tomcat)) if speaks_of(format!("Tomcat {}", **tomcat)) => settings.error(tomcat, &error.message),
        _ => return error,
    };
    placed.with_help(error.help.unwrap_or_else(|| "a matrix runs on the built-in indexes".to_owned()))
}

/// Hands `show` the answer that `which` gives for the same search.
pub(crate) fn with_answer<T>(searched: &Searched, show: impl FnOnce(&Answer) -> T) -> T {
    let answerer = Answerer::new(&searched.deployment, true);
    match &searched.target {
        Target::Resource(path) => show(&answerer.resource(path, path, searched.asked)),
        Target::Class(name) => {
            let mut vm = Vm::new(searched.deployment.world.clone());
            let outcome = vm.load(searched.asked, *name);
            show(&answerer.class(&name.dotted(), *name, searched.asked, &vm, &outcome))
        }
    }
}
