//! What becomes of each use, in a real JVM and in the emulated one.

use std::fs;

use anyhow::{Result, bail, ensure};
use flow::{Machine, Mode};
use loader::{Exception, JvmOptions, Library, LoaderId, Lookup, Name, ParentFirst, Policy, Source, Steps, Vm, World};
use wholoads_tests::observation::wording;
use wholoads_tests::toolbox::Compilation;
use wholoads_tests::{Jdk, cache, files, repository};

use super::case::{Case, Class, Delegation};
use super::class_file;

const STACK_MAPS_MAJOR: u16 = 50;

#[derive(PartialEq, Debug)]
pub(crate) struct Outcome {
    /// The initialisers and methods that ran, in order.
    pub(crate) ran: String,
    /// The classes that were defined, in order, each with its loader.
    pub(crate) defined: String,
    /// The exception with its message, or nothing.
    pub(crate) thrown: String,
}

impl Outcome {
    fn new(ran: &str, defined: &str, thrown: &str) -> Self {
        let thrown = if thrown.is_empty() { String::new() } else { wording(Some(thrown)) };
        Self { ran: ran.into(), defined: defined.into(), thrown }
    }
}

fn files_of(jar: &[Class], loader: usize, position: usize) -> impl Iterator<Item = (&str, Vec<u8>)> {
    jar.iter().map(move |class| (class.path.as_str(), class_file::write(class, &format!("{loader}.{position}"))))
}

/// What Cases.java reads.
#[derive(Default)]
struct Input(Vec<u8>);

impl Input {
    fn number(&mut self, number: usize) {
        self.0.extend((number as u32).to_be_bytes());
    }

    fn class_name(&mut self, name: &str) {
        self.0.extend((name.len() as u16).to_be_bytes());
        self.0.extend(name.replace('/', ".").bytes());
    }

    fn case(&mut self, case: &Case) {
        self.number(case.loaders.len());
        for (number, loader) in case.loaders.iter().enumerate() {
            self.number(loader.parent.unwrap_or(usize::MAX));
            self.number(loader.delegation as usize);
            self.number(loader.jars.iter().map(Vec::len).sum());
            for (name, bytes) in loader.jars.iter().enumerate().flat_map(|(at, jar)| files_of(jar, number, at)) {
                self.class_name(name);
                self.number(bytes.len());
                self.0.extend(bytes);
            }
        }
        self.number(case.uses.len());
        for (loader, name) in &case.uses {
            self.number(*loader);
            self.class_name(name);
        }
    }
}

/// The outcomes of each case, or `None` for one that crashes the JVM. The rest then go to another JVM.
pub(crate) fn real(jdk: &Jdk, cases: &[Case]) -> Result<Vec<Option<Vec<Outcome>>>> {
    let mut answers = Vec::new();
    while answers.len() < cases.len() {
        let rest = &cases[answers.len()..];
        let (outcomes, crashed) = in_one_jvm(jdk, rest)?;
        let mut outcomes = outcomes.into_iter();
        for case in rest {
            let own: Vec<_> = outcomes.by_ref().take(case.uses.len()).collect();
            if own.len() < case.uses.len() {
                ensure!(crashed, "the JVM stopped in this case:\n{case}");
                answers.push(None);
                break;
            }
            answers.push(Some(own));
        }
    }
    Ok(answers)
}

/// The outcome of each use, and whether the JVM has crashed while it built a virtual table.
fn in_one_jvm(jdk: &Jdk, cases: &[Case]) -> Result<(Vec<Outcome>, bool)> {
    let mut input = Input::default();
    input.number(cases.len());
    cases.iter().for_each(|case| input.case(case));
    let scratch = cache::scratch()?;
    files::write(&scratch.path().join("cases"), input.0)?;
    let source = fs::read_to_string(repository().join("tests/java/exactness/Cases.java"))?;
    let sources = [("exactness/Cases.java".to_owned(), source)].into_iter().collect();
    let driver = Compilation { sources, class_path: Vec::new(), release: 8, options: Vec::new() }.classes()?;
    let mut java = jdk.java();
    java.current_dir(&scratch).arg("-cp").arg(driver).args(["-Xmx256m", "exactness.Cases", "cases"]);
    let outcome = |line: &str| match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
        [ran, defined, thrown] => Ok(Outcome::new(ran, defined, thrown)),
        _ => bail!("the JVM printed {line:?}"),
    };
    let output = java.output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let (lines, crash) = printed.split_once("#\n# A fatal error").unwrap_or((&printed, ""));
    let crashed = crash.contains("klassVtable::");
    ensure!(output.status.success() || crashed, "{crash}{}", String::from_utf8_lossy(&output.stderr));
    Ok((lines.lines().map(outcome).collect::<Result<_>>()?, crashed))
}

#[derive(Debug)]
struct Webapp {
    parent: LoaderId,
    delegates: bool,
}

impl Policy for Webapp {
    fn describe(&self) -> String {
        "webapp".into()
    }

    fn class_steps(&self, _class: &str, steps: &mut Steps) {
        let parent = Lookup::AskThroughJvm(self.parent);
        let [first, second] = if self.delegates { [parent, Lookup::Own] } else { [Lookup::Own, parent] };
        steps.then(first, "first").then(second, "second");
    }
}

pub(crate) struct Emulator(World);

impl Emulator {
    pub(crate) fn new(jdk: &Jdk) -> Result<Self> {
        let library = Library::new();
        Ok(Self(World::launch(&loader::Jdk::open(&jdk.home, &library)?, &JvmOptions::default(), Vec::new(), &library)?))
    }

    /// One for each use, up to the first that meets an accepted difference.
    pub(crate) fn outcomes(&self, case: &Case) -> Vec<Outcome> {
        let (mut world, mut ids) = (self.0.clone(), Vec::new());
        for (number, loader) in case.loaders.iter().enumerate() {
            let source = |(position, jar): (usize, &Vec<Class>)| {
                let files = files_of(jar, number, position).map(|(name, bytes)| (format!("{name}.class"), bytes));
                Source::in_memory(&format!("{number}.{position}"), files.collect())
            };
            let sources = loader.jars.iter().enumerate().map(source).collect();
            let (name, parent) = (number.to_string(), loader.parent.map_or(LoaderId::SYSTEM, |parent| ids[parent]));
            let delegates = loader.delegation == Delegation::DelegatingWebapp;
            let mut emulated = match loader.delegation {
                Delegation::ParentFirst => loader::Loader::new(name, parent, ParentFirst(parent), sources),
                _ => loader::Loader::new(name, parent, Webapp { parent, delegates }, sources),
            };
            emulated.java_class = "exactness.Cases".into();
            ids.push(world.add_loader(emulated));
        }
        let mut machine = Machine::new(Vm::new(world), Mode::Exact);
        let outcome = |(loader, name): &(usize, String)| {
            let outcome = initialise(&mut machine, ids[*loader], Name::new(name));
            (!hides_superclass_from_older_verifier(machine.vm())).then_some(outcome)
        };
        case.uses.iter().map_while(outcome).collect()
    }
}

/// Whether the loader of an old class means another class by the name of one of its superclasses. The older verifier
/// loads that namesake if the code mentions it, and wholoads only where the verdict depends on it.
fn hides_superclass_from_older_verifier(vm: &Vm) -> bool {
    let is_old = |class: &loader::Class| class.source.is_some() && class.summary.version.major < STACK_MAPS_MAJOR;
    vm.classes().filter(|&id| is_old(vm.class(id))).any(|id| {
        vm.lineage(id).skip(2).map(|above| vm.class(above)).any(|above| {
            vm.world().locate(vm.class(id).loader, above.name()).is_some_and(|found| found.loader != above.loader)
        })
    })
}

fn initialise(machine: &mut Machine, loader: LoaderId, name: Name) -> Outcome {
    let (printed, classes) = (machine.standard_output().len(), machine.vm().classes().len());
    match machine.vm_mut().load(loader, name) {
        Ok(class) => _ = machine.initialise(class),
        Err(failure) => machine.raise(failure),
    }
    let thrown = match (machine.take_escapes().pop(), machine.halted()) {
        (_, Some((reason, _))) => format!("halted: {reason}"),
        (None, _) => String::new(),
        (Some(escape), _) => match escape.caused_by.filter(|_| escape.failure.exception == Exception::INITIALISER) {
            Some(cause) => format!("initialiser: {cause}"),
            None => escape.failure.to_string(),
        },
    };
    let vm = machine.vm();
    let own = vm.classes().skip(classes).map(|id| vm.class(id));
    let own = own.filter(|class| class.source.as_ref().is_some_and(|source| !source.is_jdk()));
    let defined: Vec<_> =
        own.map(|class| format!("{}:{}", vm.world().loader(class.loader).name, class.name().dotted())).collect();
    Outcome::new(&machine.standard_output()[printed..], &defined.join(" "), &thrown)
}
