//! From a command line to the end of `main`.

use std::collections::BTreeMap;

use deployment::{InputError, ProblemKind};
use flow::{Escape, Event, Frame, Machine, Mode};
use loader::{Failure, Jdk, Library, LoaderId, Name, Vm, World};

use crate::executable::Start;
use crate::launcher::CommandLine;
use crate::launcher::command_line::Main;

/// How far, and how, to follow the program.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most instructions to interpret.
    pub steps: u64,
    /// Whether linking a class also loads every class that it refers to.
    pub resolves_eagerly: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 20_000_000, resolves_eagerly: false }
    }
}

/// What a program did.
#[derive(Debug)]
pub struct Run {
    /// `None` if the JVM refuses to start.
    pub world: Option<World>,
    pub standard_output: String,
    pub events: Vec<Event>,
    pub ending: Ending,
}

#[derive(Debug)]
pub enum Ending {
    /// `main` returned, which is status 0, or the program called `System.exit`.
    Exited(i32),
    /// The JVM does not get as far as the main class.
    NotStarted(Failure),
    /// The launcher gives up with a message of its own, and no exception.
    Refused(String),
    Threw(Box<Escape>),
    /// What happens next cannot be known.
    Stopped {
        reason: &'static str,
        route: Vec<Frame>,
    },
}

/// Follows the program on `jdk`. Nothing is written, and only the class path and the module path are read.
pub fn run(command: &CommandLine, jdk: &Jdk, limits: Limits, library: &Library) -> Result<Run, InputError> {
    let launch = Start::of(command, &BTreeMap::new(), jdk.release(), library)?;
    let mut world = match World::launch(jdk, &launch.options, launch.class_path.sources.clone(), library) {
        Ok(world) => world,
        Err(failure) => {
            return Ok(Run {
                world: None,
                standard_output: String::new(),
                events: Vec::new(),
                ending: Ending::NotStarted(failure),
            });
        }
    };
    let launched = launch.launcher.as_ref().map(|launcher| world.add_loader(launcher.loader(&[])));
    let resolution: String = world.modules().resolution_log().iter().map(|line| format!("{line}\n")).collect();
    let mut machine = Machine::new(Vm::new(world), Mode::Exact);
    machine.record_events(limits.resolves_eagerly);
    machine.allow_steps(limits.steps, limits.steps);
    machine.allow_url_loaders(library.clone(), command.directory.clone());
    let ending = match launched {
        Some(loader) => start_under_boot(&mut machine, &launch, loader),
        None => match main_class(command, machine.vm().world(), library) {
            Ok(name) => start(&mut machine, name, LoaderId::SYSTEM, &command.arguments),
            Err(message) => Ending::Refused(message),
        },
    };
    let mut events = machine.take_events();
    events.iter_mut().for_each(|event| event.printed += resolution.len());
    let standard_output = resolution + machine.standard_output();
    Ok(Run { world: Some(machine.vm().world().clone()), standard_output, events, ending })
}

/// The launcher's own code is not followed: `loader` stands for what it does.
fn start_under_boot(machine: &mut Machine, launch: &Start, loader: LoaderId) -> Ending {
    let refusal = launch.problems.iter().find(|problem| problem.kind == ProblemKind::Fatal);
    match launch.main_class.filter(|_| refusal.is_none()) {
        Some(name) => {
            machine.enter(loader);
            start(machine, name, loader, &launch.arguments)
        }
        None => Ending::Refused(refusal.map(|problem| problem.summary.clone()).unwrap_or_default()),
    }
}

fn start(machine: &mut Machine, name: Name, loader: LoaderId, arguments: &[String]) -> Ending {
    let class = match machine.by_name(|vm| vm.load(loader, name)) {
        Ok(class) => class,
        Err(failure) => return Ending::NotStarted(failure),
    };
    if !machine.call_main(class, arguments) {
        return Ending::Refused(format!("Main method not found in class {}", name.dotted()));
    }
    match (machine.exit_status(), machine.halted(), machine.take_escapes().into_iter().next()) {
        (Some(status), ..) => Ending::Exited(status),
        (_, Some((reason, route)), _) => Ending::Stopped { reason, route },
        (.., Some(escape)) => Ending::Threw(Box::new(escape)),
        _ => Ending::Exited(0),
    }
}

fn main_class(command: &CommandLine, world: &World, library: &Library) -> Result<Name, String> {
    match (&command.main, command.options.main_module()) {
        (Main::Class(name), _) => Ok(Name::from_dotted(name)),
        (Main::Jar(path), _) => {
            let jar = library.archive(path).map_err(|error| error.to_string())?;
            let name = jar.manifest().and_then(|manifest| manifest.get("Main-Class"));
            name.map(|name| Name::from_dotted(name.trim()))
                .ok_or_else(|| format!("no main manifest attribute, in {}", jar.location().file_name()))
        }
        (Main::Module, main) => {
            let (name, class) = main.unwrap_or_default();
            let module = world.modules().named(name).map(|id| world.modules().get(id));
            let class = class.map(Name::from_dotted).or(module.and_then(|module| module.main_class()));
            let class = class.ok_or_else(|| {
                format!("module {name} does not have a ModuleMainClass attribute, use -m <module>/<main-class>")
            })?;
            let is_inside =
                module.is_some_and(|module| module.packages().iter().any(|package| **package == *class.package()));
            if is_inside && world.locate(LoaderId::SYSTEM, class).is_some() {
                Ok(class)
            } else {
                Err(format!("Could not find or load main class {} in module {name}", class.dotted()))
            }
        }
    }
}
