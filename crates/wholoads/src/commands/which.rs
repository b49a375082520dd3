//! `wholoads which`

use std::path::{Path, PathBuf};

use deployment::files::read_to_limit;
use deployment::{Container, Deployment, InputError};
use diagnose::CopyReach;
use loader::{Exception, LoaderId, Name, Vm, World};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::value::to_raw_value;

use super::{Run, Status, TextOrJson};
use crate::open::{DeploymentFlags, Opened, PATH_HELP, loader_named};
use crate::output::{Output, Progress};
use crate::report::{Basis, ProblemReport};
use crate::runtime::until_exit;
use crate::which::{self, Answer, Answerer, Outcome};

/// How many names are parsed ahead of those that are being loaded, and how many answers are made together.
const BATCH: usize = 4096;

/// Say who loads a class or resource, from which jar, by which steps, and which copies lose
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP)]
    path: Option<PathBuf>,
    /// Classes, written a.b.C, a/b/C.class or a.b.Outer.Inner, or patterns such as '*JndiLookup'
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Read more names from a file, one on each line; - is standard input
    #[arg(long, value_name = "FILE")]
    names_from: Option<PathBuf>,
    /// The names are resources, such as META-INF/services/java.sql.Driver
    #[arg(short, long)]
    resource: bool,
    /// Ask this webapp, or any loader by its name [default: every webapp]
    #[arg(short, long, visible_alias = "loader", value_name = "WEBAPP")]
    webapp: Vec<String>,
    /// Also verify and link each class, in the order given, without initialising it
    #[arg(long, conflicts_with = "resource")]
    link: bool,
    /// Say whether and by which route each copy is reached [default: for patterns]
    #[arg(long, conflicts_with = "resource")]
    reach: bool,
    /// Show the steps of each search with --names-from too
    #[arg(long)]
    steps: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    flags: DeploymentFlags,
}

/// The output of `wholoads which --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "WhichReport")]
pub(super) struct Report<'a> {
    #[serde(flatten)]
    basis: Basis,
    problems: Vec<ProblemReport>,
    /// For each name in the order given, one entry for each loader that was asked.
    #[schemars(with = "Vec<Answer<'a>>")]
    results: Answers<'a>,
    /// With a pattern or `--reach`: every copy of each class, and how it is reached.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    copies: Vec<CopyReach>,
    /// The patterns that match nothing.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    unmatched: Vec<&'a str>,
}

/// Answers that are made batch by batch as they are written, since there may be hundreds of thousands.
struct Answers<'a> {
    count: usize,
    make: &'a (dyn Fn(usize) -> Answer<'a> + Sync),
}

impl Serialize for Answers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.count))?;
        for start in (0..self.count).step_by(BATCH) {
            let batch = (start..self.count.min(start + BATCH)).into_par_iter();
            for answer in batch.map(|index| to_raw_value(&(self.make)(index))).collect::<Vec<_>>() {
                list.serialize_element(&answer.map_err(S::Error::custom)?)?;
            }
        }
        list.end()
    }
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let listed = self.names_from.as_deref().map(read_list).transpose()?.unwrap_or_default();
        let (path, typed) = self.path_and_names(&listed)?;
        let opened = self.flags.open(path, out.progress())?;
        let deployment = &*until_exit(opened.deploy_loaders(&[])?);
        let (world, asked) = (&deployment.world, self.asked_loaders(deployment)?);
        let (patterns, mut names): (Vec<_>, Vec<_>) = typed.into_iter().partition(|name| which::is_pattern(name));
        let matches = patterns.iter().map(|pattern| which::matches_of(world, pattern, self.resource));
        let matches: Vec<_> = matches.collect::<Result<_, _>>()?;
        let unmatched: Vec<_> =
            patterns.iter().zip(&matches).filter(|(_, all)| all.is_empty()).map(|(it, _)| *it).collect();
        let (literals, is_all_matched) = (names.len(), unmatched.is_empty());
        names.extend(matches.iter().flatten().map(String::as_str));
        let answerer = Answerer::new(deployment, self.shows_steps());
        let question = |index: usize| (names[index / asked.len()], asked[index % asked.len()]);
        let count = names.len() * asked.len();
        let (basis, problems) = (opened.basis(deployment), ProblemReport::all(deployment, |id| asked.contains(&id)));

        if self.resource {
            let make = |index| {
                let (typed, loader) = question(index);
                answerer.resource(typed, &which::resource_named(typed), loader)
            };
            let results = Answers { count, make: &make };
            self.print(Report { basis, problems, results, copies: Vec::new(), unmatched }, count, out);
            let is_found = |path: String| asked.iter().any(|&loader| world.locate_resource(loader, &path).is_some());
            let is_all_found = names[..literals].iter().map(|typed| which::resource_named(typed)).all(is_found);
            return Ok(Status::failed_if(!(is_all_found && is_all_matched)));
        }

        let vm = until_exit(Vm::new(world.clone()));
        let loaded = self.load_all(vm, &names, &asked, out.progress());
        let make = |index: usize| {
            let ((typed, loader), (name, outcome)) = (question(index), &loaded[index]);
            answerer.class(typed, *name, loader, vm, outcome)
        };
        let traced = loaded.iter().step_by(asked.len()).skip(if self.reach { 0 } else { literals });
        let copies = reach_of(opened, &traced.map(|(name, _)| *name).collect::<Vec<_>>(), out.progress())?;
        let report = Report { basis, problems, results: Answers { count, make: &make }, copies, unmatched };
        self.print(report, literals * asked.len(), out);
        Ok(Status::failed_if(!is_all_matched || loaded.chunks(asked.len()).take(literals).any(has_failed)))
    }

    fn prints_json(&self) -> bool {
        self.format == TextOrJson::Json
    }
}

impl Args {
    fn shows_steps(&self) -> bool {
        self.steps || self.names_from.is_none()
    }

    /// PATH may be left out, so an only argument that is not on disk is a name.
    fn path_and_names<'a>(&'a self, listed: &'a str) -> Result<(&'a Path, Vec<&'a str>), InputError> {
        let is_alone = self.names.is_empty() && self.names_from.is_none();
        let (path, first) = match self.path.as_deref() {
            Some(path) if is_alone && !path.exists() => (Path::new("."), path.to_str()),
            Some(path) if !path.exists() => {
                let help = "the deployment comes before the names, as in `wholoads which . a.B c.D`";
                return Err(super::file_error(path, "there is no such file or folder").with_help(help));
            }
            path => (path.unwrap_or(Path::new(".")), None),
        };
        let lines = listed.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let names: Vec<_> = first.into_iter().chain(self.names.iter().map(String::as_str)).chain(lines).collect();
        if names.is_empty() && self.names_from.is_none() {
            return Err(InputError::new("no class or resource is named")
                .with_help("name one after the path, as in `wholoads which . org.slf4j.Logger`"));
        }
        Ok((path, names))
    }

    fn asked_loaders(&self, deployment: &Deployment) -> Result<Vec<LoaderId>, InputError> {
        match (&self.webapp[..], &deployment.applications[..]) {
            ([], []) => Ok(vec![deployment.shared_loader.unwrap_or(LoaderId::SYSTEM)]),
            ([], applications) => Ok(applications.iter().map(|application| application.loader).collect()),
            (named, _) => named.iter().map(|name| loader_named(deployment, name)).collect(),
        }
    }

    /// Loads each name through each loader, in order, while the other cores parse ahead.
    fn load_all(&self, vm: &mut Vm, names: &[&str], asked: &[LoaderId], progress: &Progress) -> Vec<(Name, Outcome)> {
        progress.stage(if self.link { "linking classes" } else { "loading classes" }, names.len());
        let world = vm.world().clone();
        let mut loaded = Vec::with_capacity(names.len() * asked.len());
        let mut load = |batch: &[Name]| {
            for (&name, &loader) in batch.iter().flat_map(|name| asked.iter().map(move |loader| (name, loader))) {
                let outcome = vm.load(loader, name);
                let link = |id| if self.link { vm.link(id).map(|()| id) } else { Ok(id) };
                loaded.push((name, outcome.and_then(link)));
            }
            progress.advance(batch.len());
        };
        let mut parsed = Vec::new();
        for batch in names.chunks(BATCH) {
            parsed = rayon::join(|| load(&parsed), || parse(&world, asked, batch)).1;
        }
        load(&parsed);
        loaded
    }

    /// Text has the first `answers`. The copies say all of those for a pattern.
    fn print(&self, report: Report, answers: usize, out: &mut Output) {
        if self.prints_json() {
            return out.json(&report);
        }
        report.basis.print(out);
        report.problems.iter().for_each(|problem| problem.print(out));
        let print = if self.shows_steps() { which::print_full } else { which::print_brief };
        (0..answers).map(report.results.make).for_each(|answer| print(&answer, out));
        which::print_copies(&report.copies, out);
        report.unmatched.iter().for_each(|pattern| out.line(format!("Nothing matches {pattern}.")));
    }
}

fn reach_of(opened: &Opened, classes: &[Name], progress: &Progress) -> Result<Vec<CopyReach>, InputError> {
    if classes.is_empty() {
        return Ok(Vec::new());
    }
    Ok(diagnose::reach_of(&opened.deploy(&[])?, classes, &progress.listener()))
}

/// A name fails if no loader has it, or if one has it and cannot load or link it.
fn has_failed(outcomes: &[(Name, Outcome)]) -> bool {
    let mut failures = outcomes.iter().map(|(_, outcome)| outcome.as_ref().err());
    failures.clone().all(|failure| failure.is_some())
        || failures.any(|failure| failure.is_some_and(|failure| failure.exception != Exception::CLASS_NOT_FOUND))
}

/// The classes that `names` mean, with the files that the loaders will find for them parsed on all cores.
fn parse(world: &World, asked: &[LoaderId], names: &[&str]) -> Vec<Name> {
    let parse_one = |typed: &&str| {
        let literal = Name::from_dotted(typed);
        let mut copies = world.loaders().flat_map(|(_, loader)| loader.sources_with_class(literal));
        if let (Some(only), None) = (copies.next(), copies.next()) {
            _ = only.class(literal);
            return literal;
        }
        let name = which::class_named(world, typed);
        asked.iter().filter_map(|&id| world.locate(id, name)).for_each(|copy| _ = copy.source.class(name));
        name
    };
    names.par_iter().with_max_len(16).map(parse_one).collect()
}

/// The text of a list of names, which an editor or PowerShell may have saved with a byte order mark.
fn read_list(file: &Path) -> Result<String, InputError> {
    const MAX_BYTES: u64 = 64 << 20;
    let read = match file.to_str() {
        Some("-") => read_to_limit(std::io::stdin(), MAX_BYTES),
        _ => std::fs::File::open(file).and_then(|file| read_to_limit(file, MAX_BYTES)),
    };
    let error = |problem: String| super::file_error(file, problem);
    let bytes = read.map_err(|problem| error(format!("cannot be read: {problem}")))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.replace('\r', "\n")),
        _ => Err(error("the text is not UTF-8".to_owned())),
    }
}
