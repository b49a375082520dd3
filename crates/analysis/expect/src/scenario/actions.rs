//! The steps in which a thread does something with a class.

use deployment::InputError;
use flow::Machine;
use loader::{ClassId, LoaderId, MethodId, Name, Vm, name};
use settings::{Located, Step, StepAction};

use super::ScenarioRun;
use super::outcome::Outcome;

const DEFAULT_THREAD: &str = "main";

/// A step whose names are resolved.
pub(super) struct ClassAction<'a> {
    action: StepAction,
    pub(super) thread: &'a str,
    loader: LoaderId,
    /// A class, or a driver's URL.
    subject: &'a str,
    method: &'a str,
    cast_to: (LoaderId, &'a str),
}

/// Why a step gives no classes.
enum Stop {
    Thrown,
    NoSuchMethod,
    UnknownDriver,
}

impl ClassAction<'_> {
    /// Does it for its effects alone.
    pub(super) fn run_for_effects(&self, machine: &mut Machine) {
        drop(self.run(machine));
    }

    fn run(&self, machine: &mut Machine) -> Result<Vec<ClassId>, Stop> {
        machine.on_thread(self.thread, self.loader, |machine| self.perform(machine))
    }

    fn perform(&self, machine: &mut Machine) -> Result<Vec<ClassId>, Stop> {
        if self.action == StepAction::Driver {
            let accepting = machine.look_up_driver(self.subject).ok_or(Stop::Thrown)?;
            let driver = accepting.ok_or(Stop::UnknownDriver)?;
            return Ok(vec![driver]);
        }
        let class = load(machine, self.loader, self.subject)?;
        let completes = match self.action {
            StepAction::Link => machine.vm_mut().link(class).map_err(|failure| machine.raise(failure)).is_ok(),
            StepAction::Initialise => machine.initialise(class),
            StepAction::Service => return machine.look_up_service(class).ok_or(Stop::Thrown),
            StepAction::Call => {
                let method = static_method(machine.vm(), class, self.method).ok_or(Stop::NoSuchMethod)?;
                machine.call(None, method)
            }
            StepAction::Cast => {
                let expected = load(machine, self.cast_to.0, self.cast_to.1)?;
                let fits = machine.vm().is_subtype(class, expected);
                if !fits {
                    machine.raise(machine.vm().cast_failure(class, expected));
                }
                fits
            }
            _ => true,
        };
        if completes { Ok(vec![class]) } else { Err(Stop::Thrown) }
    }
}

/// The static method of this name without parameters, which may be inherited.
fn static_method(vm: &Vm, class: ClassId, name: &str) -> Option<MethodId> {
    let mut methods = vm.lineage(class).flat_map(|id| vm.declared_methods(id));
    methods.find(|&id| {
        let method = vm.method(id);
        let is_callable = method.access.is_static() && method.name != name!("<clinit>");
        is_callable && &*method.name == name && method.descriptor.starts_with("()")
    })
}

fn load(machine: &mut Machine, loader: LoaderId, class: &str) -> Result<ClassId, Stop> {
    machine.vm_mut().load(loader, Name::from_dotted(class)).map_err(|failure| {
        machine.raise(failure);
        Stop::Thrown
    })
}

fn thread_of(step: &Step) -> &str {
    step.thread.as_ref().map_or(DEFAULT_THREAD, |thread| thread.trim())
}

impl ScenarioRun<'_> {
    pub(super) fn set_context_loader(&mut self, step: &Step, word: &Located<String>) -> Result<Outcome, InputError> {
        let loader = self.existing(word)?;
        self.server.machine_mut().give_context_loader(thread_of(step), loader);
        Ok(Outcome::new("set"))
    }

    pub(super) fn prepare<'s>(
        &self,
        step: &'s Step,
        action: StepAction,
        word: &'s Located<String>,
    ) -> Result<ClassAction<'s>, InputError> {
        let (subject, method) = if action == StepAction::Call {
            let mistake = || self.settings.error(word, "`call` takes a class and a method, such as `app.Cache.warm`");
            word.trim().trim_end_matches("()").rsplit_once(['.', '#']).ok_or_else(mistake)?
        } else {
            (word.trim(), "")
        };
        let loader = self.acting(step, word)?;
        let other = step.to_in.as_ref().map_or(Ok(loader), |word| self.existing(word))?;
        let cast_to = (other, step.to.as_ref().map_or(subject, |class| class.trim()));
        Ok(ClassAction { action, thread: thread_of(step), loader, subject, method, cast_to })
    }

    pub(super) fn run_on_thread(
        &mut self,
        step: &Step,
        action: StepAction,
        word: &Located<String>,
    ) -> Result<Outcome, InputError> {
        let prepared = self.prepare(step, action, word)?;
        let machine = self.server.machine_mut();
        let name = Name::from_dotted(prepared.subject);
        let located = machine.vm().world().locate(prepared.loader, name);
        let earlier = located.and_then(|found| machine.vm().find_loaded_class(found.loader, name));
        let was_initialised = earlier.is_some_and(|class| machine.has_initialised(class));
        let result = prepared.run(machine);
        let escapes = machine.take_escapes();

        let mut outcome = Outcome::new("");
        outcome.is_unsure = machine.is_exhausted();
        match result {
            Ok(classes) => {
                outcome.classes = classes.iter().map(|&class| self.server.machine().vm().origin(class)).collect();
                outcome.words = self.words(&prepared, &outcome);
                if let (StepAction::Initialise, &[class]) = (action, &classes[..]) {
                    outcome.lines.extend(self.note_initialiser(class, prepared.thread, was_initialised));
                }
            }
            Err(Stop::Thrown) => match escapes.into_iter().min_by_key(|escape| escape.doubts.len()) {
                Some(escape) => outcome.throw(escape),
                None => outcome.fail("never returns, for a reason other than class loading".to_owned(), Vec::new()),
            },
            Err(Stop::UnknownDriver) => {
                outcome.words = "whether a driver accepts the URL is not known".to_owned();
                outcome.is_unsure = true;
            }
            Err(Stop::NoSuchMethod) => {
                let message =
                    format!("{} has no static method `{}` without parameters", prepared.subject, prepared.method);
                return Err(self.settings.error(word, message));
            }
        }
        Ok(outcome)
    }

    fn note_initialiser(&mut self, class: ClassId, thread: &str, was_initialised: bool) -> Option<String> {
        if !was_initialised {
            self.initialisers.insert(class, thread.to_owned());
            return None;
        }
        let by = self.initialisers.get(&class).map(|thread| format!(" on thread {thread}")).unwrap_or_default();
        Some(format!("its initialiser has run{by}, and does not run again"))
    }

    fn words(&self, prepared: &ClassAction, outcome: &Outcome) -> String {
        let described = outcome.classes.iter().map(|class| {
            let source = class.source.as_ref().filter(|source| !source.is_jdk());
            let from = source.map(|it| format!(", from {}", it.location().relative_to(&self.on_disk.root)));
            let is_found = matches!(prepared.action, StepAction::Service | StepAction::Driver);
            let name = if is_found { format!("{} ", class.name.dotted()) } else { String::new() };
            format!("{name}defined by {}{}", self.label(class.loader), from.unwrap_or_default())
        });
        match prepared.action {
            StepAction::Cast => "the cast succeeds".to_owned(),
            _ if outcome.classes.is_empty() => "no providers".to_owned(),
            _ => described.collect::<Vec<_>>().join("; "),
        }
    }
}
