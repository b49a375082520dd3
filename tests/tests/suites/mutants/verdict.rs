//! What becomes of a class file, in a real JVM and in the emulated one.

use anyhow::{Result, bail, ensure};
use loader::{Failure, JvmOptions, Library, Loader, LoaderId, Name, ParentFirst, Source, Vm, World};
use wholoads_tests::observation::wording;
use wholoads_tests::{Jdk, cache, files, toolbox};

use super::mutation::Mutant;
use super::originals::{self, File};

/// Where a class fails, if it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Stage {
    Load,
    Link,
    Linked,
}

#[derive(PartialEq, Debug)]
pub(crate) struct Verdict {
    pub(crate) stage: Stage,
    pub(crate) exception: String,
    pub(crate) message: String,
    /// If the class links, the classes that its loader has defined by then.
    defined: String,
}

impl Verdict {
    fn new(stage: Stage, exception: &str, message: &str, defined: &str) -> Self {
        let message = wording(Some(&message.replace(|letter: char| !letter.is_ascii_graphic(), " ")));
        Self { stage, exception: exception.into(), message, defined: defined.into() }
    }

    fn of(stage: Stage, failure: &Failure) -> Self {
        Self::new(stage, failure.exception.as_str(), failure.message.as_deref().unwrap_or("null"), "")
    }
}

/// Asks one JVM about all the mutants.
pub(crate) fn real(jdk: &Jdk, originals: &[File], mutants: &[Mutant]) -> Result<Vec<Verdict>> {
    let mut input = Vec::new();
    for list in [originals.iter().collect::<Vec<_>>(), mutants.iter().map(|mutant| &mutant.file).collect()] {
        input.extend((list.len() as u32).to_be_bytes());
        for file in list {
            for part in [file.name.replace('/', ".").as_bytes(), &file.bytes] {
                input.extend((part.len() as u32).to_be_bytes());
                input.extend(part);
            }
        }
    }
    let scratch = cache::scratch()?;
    files::write(&scratch.path().join("mutants"), input)?;
    let mut java = jdk.java();
    java.current_dir(&scratch).arg("-cp").arg(originals::compile(&["Verdicts.java"], 8)?);
    let printed = toolbox::run(java.args(["-Xmx256m", "mutants.Verdicts", "mutants"]))?;
    let verdict = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        ["load", exception, message, _] => Ok(Verdict::new(Stage::Load, exception, message, "")),
        ["link", exception, message, _] => Ok(Verdict::new(Stage::Link, exception, message, "")),
        ["linked", _, _, defined] => Ok(Verdict::new(Stage::Linked, "", "", defined)),
        _ => bail!("the JVM printed {line:?}"),
    };
    let verdicts = printed.lines().map(verdict).collect::<Result<Vec<_>>>()?;
    ensure!(verdicts.len() == mutants.len(), "{} verdicts for {} mutants", verdicts.len(), mutants.len());
    Ok(verdicts)
}

pub(crate) struct Emulator(World);

impl Emulator {
    pub(crate) fn new(jdk: &Jdk) -> Result<Self> {
        let library = Library::new();
        Ok(Self(World::launch(&loader::Jdk::open(&jdk.home, &library)?, &JvmOptions::default(), Vec::new(), &library)?))
    }

    pub(crate) fn verdict(&self, originals: &[File], subject: &File) -> Verdict {
        let files = originals.iter().filter(|file| file.name != subject.name).chain([subject]);
        let source = Source::in_memory(
            "mutant",
            files.map(|file| (format!("{}.class", file.name), file.bytes.clone())).collect(),
        );
        let mut loader = Loader::new("mutant", LoaderId::PLATFORM, ParentFirst(LoaderId::PLATFORM), vec![source]);
        loader.java_class = "mutants.Verdicts".into();
        let mut world = self.0.clone();
        let loader = world.add_loader(loader);
        let mut vm = Vm::new(world);
        let class = match vm.load(loader, Name::new(&subject.name)) {
            Ok(class) => class,
            Err(failure) => return Verdict::of(Stage::Load, &failure),
        };
        if let Err(failure) = vm.link(class) {
            return Verdict::of(Stage::Link, &failure);
        }
        let own =
            vm.classes().map(|id| vm.class(id)).filter(|class| class.loader == loader && class.component.is_none());
        let mut defined: Vec<_> = own.map(|class| class.name().dotted()).collect();
        defined.sort();
        Verdict::new(Stage::Linked, "", "", &defined.join(" "))
    }
}
