//! Measures wholoads on a folder of jars, beside the tools that it is compared with. See docs/performance.md.

mod corpus;
mod measure;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use corpus::{Corpus, Jar, bytes_in, classes_in};
use measure::{Cost, Table};
use wholoads_tests::{Jdk, Tomcat, files, sample, toolbox, wholoads};

/// Measures wholoads on a folder of jars, and prints Markdown tables
#[derive(Parser)]
#[group(skip)]
struct Args {
    /// The folder of jars
    #[arg(required_unless_present_any = ["webapps", "copied"])]
    jars: Option<PathBuf>,
    /// What to measure [default: everything]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// How the names of the jars start that `own-classes` unpacks into WEB-INF/classes
    #[arg(long, default_value = "spark-")]
    own: String,
    /// Report the fastest of this many runs; `jvm` and `jdeps` run once
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    #[command(flatten)]
    server: server::Args,
    /// How `inflate` runs in a process of its own
    #[arg(long, hide = true)]
    only_inflate: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Inflate,
    Link,
    Check,
    OwnClasses,
    OneClass,
    Webapps,
    Classes,
    Sample,
    Jdeps,
    Jvm,
}

const RATIOS: [(&str, &str, &str); 10] = [
    ("bare JVM to `which --link`", "jvm", "link"),
    ("bare JVM to `check`", "jvm", "check"),
    ("bare JVM to `check` with own classes", "jvm", "own"),
    ("jdeps to `check`", "jdeps", "check"),
    ("`check` to inflating", "check", "inflate"),
    ("`which` for one class to inflating", "one", "inflate"),
    ("twenty webapps to one", "twenty", "check"),
    ("twenty webapps to two", "twenty", "two"),
    ("all classes to a tenth", "check", "tenth"),
    ("`check` of the sample to Tomcat's start", "sample", "tomcat"),
];

/// wholoads ends with 1 if it finds errors.
const ANSWERED: &[i32] = &[0, 1];

struct Benchmark<'a> {
    args: &'a Args,
    corpus: &'a Corpus,
    jdk: Jdk,
    table: Table,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let Some(jars) = &args.jars else { return args.server.run(args.runs) };
    if args.only_inflate {
        println!("{}", corpus::inflate_all(jars)?);
        return Ok(());
    }
    let (corpus, jdk) = (Corpus::copy_of(jars)?, Jdk::find(17)?);
    let cores = std::thread::available_parallelism()?;
    let megabytes = bytes_in(&corpus.jars) / 1_000_000;
    println!("{} jars, {} classes of {megabytes} MB, {cores} cores.\n", corpus.jars.len(), corpus.names().len());
    let mut benchmark = Benchmark { args: &args, corpus: &corpus, jdk, table: Table::start() };
    let is_asked = |part| args.parts.is_empty() || args.parts.contains(&part);
    let is_needed = |&&part: &&Part| {
        is_asked(part) || (part == Part::Check && [Part::Webapps, Part::Classes].into_iter().any(is_asked))
    };
    Part::value_variants().iter().filter(is_needed).try_for_each(|&part| benchmark.run(part))?;
    benchmark.table.compare(&RATIOS);
    Ok(())
}

impl Benchmark<'_> {
    fn run(&mut self, part: Part) -> Result<()> {
        let corpus = self.corpus;
        let all: Vec<_> = corpus.jars.iter().collect();
        match part {
            Part::Inflate => {
                let mut inflate = Command::new(std::env::current_exe()?);
                self.repeat(
                    "inflate",
                    "inflating every class",
                    inflate.arg("--only-inflate").args(&self.args.jars),
                    &[0],
                )
            }
            Part::Link => {
                let mut which = self.on("which", &corpus.base(1, &all, &[])?)?;
                which.args(["--link", "--names-from"]).arg(corpus.names_file()?);
                self.repeat("link", "`which --link` of every class", &which, ANSWERED)
            }
            Part::Check => self.check("check", "`check`", 1, &all, &[]),
            Part::OwnClasses => {
                let (own, rest): (Vec<_>, Vec<_>) = all.iter().partition(|jar| jar.name.starts_with(&self.args.own));
                ensure!(!own.is_empty(), "no jar's name starts with `{}`: choose others with --own", self.args.own);
                let label = format!("`check` with {} classes in `WEB-INF/classes`", classes_in(own.iter().copied()));
                self.check("own", &label, 1, &rest, &own)
            }
            Part::OneClass => {
                let names = corpus.names();
                let mut which = self.on("which", &corpus.base(1, &all, &[])?)?;
                which.arg(names.iter().nth(names.len() / 2).context("the jars hold no classes")?);
                self.repeat("one", "`which` for one class", &which, ANSWERED)
            }
            Part::Webapps => {
                self.check("two", "`check` of two webapps with the same jars", 2, &all, &[])?;
                self.check("twenty", "`check` of twenty webapps with the same jars", 20, &all, &[])
            }
            Part::Classes => {
                let tenth = corpus.tenth();
                let (classes, megabytes) = (classes_in(tenth.clone()), bytes_in(tenth.clone()) / 1_000_000);
                let label = format!("`check` of {} jars with {classes} classes of {megabytes} MB", tenth.len());
                self.check("tenth", &label, 1, &tenth, &[])
            }
            Part::Sample => self.sample(),
            Part::Jdeps => {
                // jdeps refuses to start if a module needs one that is missing.
                let plain: Vec<_> = all.iter().filter(|jar| !jar.is_module).map(|jar| &jar.path).collect();
                let mut jdeps = self.jdk.tool("jdeps");
                jdeps.args(["--multi-release", "17", "-summary"]).args(&plain);
                let label = format!("jdeps on the {} jars that are no modules", plain.len());
                self.table.add("jdeps", &label, Cost::of(&jdeps, &[0])?);
                Ok(())
            }
            Part::Jvm => {
                let class_path = all.iter().map(|jar| jar.path.clone()).chain([toolbox::probe_classes()?]);
                let mut java = self.jdk.tool("java");
                java.args(["-Xmx4g", "-cp"]).arg(std::env::join_paths(class_path)?);
                java.arg("probe.LinkAll").arg(corpus.names_file()?);
                self.table.add("jvm", "a bare JVM links every class", Cost::of(&java, &[0])?);
                Ok(())
            }
        }
    }

    fn sample(&mut self) -> Result<()> {
        let copy = sample::copy()?;
        let mut check = wholoads()?;
        self.repeat("sample", "`check` of the sample", check.arg("check").arg(copy.path()), ANSWERED)?;
        toolbox::probe_classes()?;
        let start = Cost::best_of(self.args.runs, || {
            let (copy, start) = (sample::copy()?, Instant::now());
            let _running = sample::boot(copy.path())?;
            Ok(Cost { seconds: start.elapsed().as_secs_f64(), usage: None })
        })?;
        self.table.add("tomcat", "a real Tomcat starts the sample", start);
        Ok(())
    }

    fn check(&mut self, key: &'static str, label: &str, webapps: usize, jars: &[&Jar], own: &[&Jar]) -> Result<()> {
        let check = self.on("check", &self.corpus.base(webapps, jars, own)?)?;
        self.repeat(key, label, &check, ANSWERED)
    }

    /// A command of wholoads, on the real Tomcat and JDK.
    fn on(&self, command: &str, base: &Path) -> Result<Command> {
        let (mut product, home) = (wholoads()?, files::text(&Tomcat::Ten.home()?));
        product.arg(command).arg(base).args(["--format", "json", "--home", &home, "--jdk"]).arg(&self.jdk.home);
        Ok(product)
    }

    fn repeat(&mut self, key: &'static str, label: &str, command: &Command, statuses: &[i32]) -> Result<()> {
        self.table.add(key, label, Cost::best_of(self.args.runs, || Cost::of(command, statuses))?);
        Ok(())
    }
}
