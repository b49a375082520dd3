//! Does again what a trace shows, to see whether this deployment fails in the same way.

use deployment::{Action, Entry};
use flow::{Escape, Frame};
use loader::{ClassSummary, Exception, Failure, LoaderId, Name, Vm};
use logs::{LoggedFrame, Symptom, Trace, context, possible_classes};
use memchr::memmem;

use super::account::application_at;
use super::matching::{is_same, name_the_same};
use super::mentions::{find_referrer, is_in_text, needs};
use super::probes::Probe;
use super::stack::Stack;
use crate::Ground;
use crate::failure::{Item, parties};
use crate::scan::examine;
use crate::simulation::{Incident, machine_for};
use crate::survey::Survey;

/// Instructions for following the method in which the trace ends.
const STEPS: u64 = 300_000;
/// How many of the innermost frames' classes are linked.
const FRAMES: usize = 3;

/// One exception of a trace, taken to be from one application.
#[derive(Clone, Copy)]
pub(super) struct Replay<'a> {
    pub(super) trace: &'a Trace,
    pub(super) position: usize,
    pub(super) application: Option<usize>,
}

impl Replay<'_> {
    pub(super) fn loader(&self, survey: &Survey) -> LoaderId {
        let application = self.application.and_then(|index| survey.deployment.applications.get(index));
        application.map(|it| it.loader).or(survey.deployment.shared_loader).unwrap_or(LoaderId::SYSTEM)
    }

    pub(super) fn stack(&self, survey: &Survey) -> Stack {
        Stack::of(survey, *self)
    }

    /// Whether the log itself says that the trace is from this application.
    pub(super) fn is_named(&self, survey: &Survey) -> bool {
        let path = self.trace.named_webapp.as_ref().or(self.trace.starting_webapp.as_ref());
        self.application.is_some() && path.and_then(|path| application_at(survey, path)) == self.application
    }

    /// Whether the trace's frames or its record tie it to this application.
    pub(super) fn is_tied(&self, survey: &Survey, stack: &Stack) -> bool {
        !stack.frames.is_empty() || self.is_named(survey)
    }

    /// Whether something here would ask for the class that the trace misses.
    pub(super) fn asks_for(&self, survey: &Survey, stack: &Stack, class: Name) -> bool {
        let around = &self.trace.chain[self.position.saturating_sub(1)..=self.position];
        let is_for_linker = around.iter().any(|thrown| thrown.class == Exception::NO_CLASS_DEF_FOUND.as_str());
        // Code that asks by name may have the name from anywhere, and a JSP's code is not known.
        let may_ask_for_any = stack.runs_page || !(is_for_linker || stack.is_for_declared_class);
        if may_ask_for_any && self.is_tied(survey, stack) {
            return true;
        }
        let application = self.application.map(|index| &survey.deployment.applications[index]);
        let mut entries = application.map_or(&survey.deployment.entries, |it| &it.entries).iter();
        let has_name = |frame: &Frame| {
            let bytes = frame.class.source.as_ref().and_then(|source| source.class_bytes(frame.class.name));
            bytes.is_some_and(|bytes| memmem::find(&bytes, class.dotted().as_bytes()).is_some())
        };
        let as_type = format!("L{class};");
        entries.any(|entry| entry.class == class)
            || stack.frames.iter().take(FRAMES).any(has_name)
            || find_referrer(survey, self.loader(survey), |summary| needs(summary, class, &as_type)).is_some()
            || self.own_code_has(survey, &class.dotted())
    }

    fn own_code_has(&self, survey: &Survey, text: &str) -> bool {
        self.application.is_some_and(|index| is_in_text(&survey.deployment.applications[index].own_code, text))
    }

    /// Whether a probe for the symptom says anything of this application. Some fail in every deployment.
    fn may_probe(&self, survey: &Survey, stack: &Stack, symptom: &Symptom) -> bool {
        match symptom {
            Symptom::MissingClass(class) => self.asks_for(survey, stack, Name::from_dotted(class)),
            _ if self.is_tied(survey, stack) => true,
            Symptom::NoDriver(scheme) => scheme.as_ref().is_some_and(|scheme| self.own_code_has(survey, scheme)),
            Symptom::MissingMethod { .. } | Symptom::Closed { .. } => false,
            _ => true,
        }
    }

    /// Whether `escape` is the logged exception.
    pub(super) fn shows(&self, escape: &Escape) -> bool {
        let thrown = &self.trace.chain[self.position];
        let is_in_trace = |class: Name| {
            let class = class.dotted();
            self.trace.chain.iter().flat_map(|it| it.frames()).any(|frame| frame.class == class)
        };
        // Exceptions without a message all look alike, but for where they are thrown.
        let is_placed = |failure: &Failure| {
            let site = parties(&failure.cause).0.or(escape.route.last().map(|frame| &frame.class));
            !thrown.message.is_empty()
                || escape.route.is_empty()
                || site.is_some_and(|it| is_in_trace(it.name))
                || escape.route.last().is_some_and(|frame| is_in_trace(frame.class.name))
        };
        // Each update of the JDK may word a message anew, but it is thrown on the same line of the caller.
        let is_reworded = |failure: &Failure| {
            let is_on_line = |site: &Frame| {
                let mut callers = thrown.frames().filter(|frame| !context::is_platform(frame.class));
                let is_site = |top: LoggedFrame| top.class == site.class.name.dotted() && top.line == site.line;
                site.line.is_some() && callers.next().is_some_and(is_site)
            };
            thrown.class == failure.exception.as_str()
                && Symptom::of(thrown).is_none()
                && name_the_same(&thrown.message, failure.message.as_deref().unwrap_or_default())
                && escape.route.last().is_some_and(is_on_line)
        };
        [&escape.failure].into_iter().chain(&escape.caused_by).any(|it| is_same(thrown, it) && is_placed(it))
            || is_reworded(&escape.failure)
    }

    /// The logged failure, if it happens here.
    pub(super) fn run(&self, survey: &Survey) -> Option<Incident> {
        let thrown = &self.trace.chain[self.position];
        let (symptom, stack, loader) = (Symptom::of(thrown)?, self.stack(survey), self.loader(survey));
        if stack.stranger.is_some() {
            return None;
        }
        let is_logged = |failure: Failure| {
            Some(Escape::new(failure, stack.frames.iter().rev().cloned().collect())).filter(|it| self.shows(it))
        };
        let mut probe = Probe::new(survey, loader, &stack, thrown);
        let escape = (self.link(survey, &stack, &symptom).into_iter().find_map(is_logged))
            .or_else(|| {
                let probed = probe.failures(&symptom).into_iter().find_map(is_logged);
                probed.filter(|_| self.may_probe(survey, &stack, &symptom))
            })
            .or_else(|| self.follow(survey, &stack, &symptom))?;
        Some(self.incident(survey, escape))
    }

    /// Resolves the references of the classes in the innermost frames, and of those that the message names.
    fn link(&self, survey: &Survey, stack: &Stack, symptom: &Symptom) -> Vec<Failure> {
        let loader = self.loader(survey);
        let running = stack.frames.iter().take(FRAMES).map(|frame| (frame.class.loader, frame.class.name));
        let mut classes: Vec<_> = running.collect();
        // A frame that a shared class has called back may be the webapp's copy after all.
        classes.extend(stack.frames.first().map(|frame| (loader, frame.class.name)));
        if *symptom == Symptom::Linkage {
            let named = possible_classes(&self.trace.chain[self.position].message);
            let viewers = stack.frames.first().map(|frame| frame.class.loader).into_iter().chain([loader]);
            classes.extend(viewers.flat_map(|viewer| named.iter().map(move |&class| (viewer, class))));
        }
        if let (Symptom::MissingMethod { class, name, descriptor }, []) = (symptom, &stack.frames[..]) {
            let wanted = (Name::from_dotted(class), Name::new(name), Name::new(descriptor));
            let calls = |summary: &ClassSummary| {
                summary.references.members.iter().any(|(_, it)| (it.class, it.name, it.descriptor) == wanted)
            };
            classes.extend(find_referrer(survey, loader, calls).map(|caller| (loader, caller)));
        }
        let (mut vm, mut failures) = (Vm::order_free(survey.world.clone()), Vec::new());
        for (viewer, class) in classes {
            if survey.world.locate(viewer, class).is_some_and(|found| !survey.is_platform(&found.source)) {
                examine(&mut vm, viewer, class, &mut |failure| failures.push(failure));
            }
        }
        failures
    }

    /// Follows the code of the innermost frames, or the initialiser that the message names.
    fn follow(&self, survey: &Survey, stack: &Stack, symptom: &Symptom) -> Option<Escape> {
        let loader = self.loader(survey);
        let mut machine = machine_for(survey.deployment, Vm::new(survey.world.clone()));
        // The code that ran before the trace may have set any.
        machine.expect_other_properties();
        machine.allow_steps(0, STEPS);
        if let Some(container) = survey.deployment.driver_manager_loader {
            machine.enter(container);
            machine.search_for_drivers();
        }
        machine.enter(loader);
        if let Symptom::Initialiser(Some(class)) = symptom {
            let viewer = stack.frames.first().map_or(loader, |frame| frame.class.loader);
            let class = machine.vm_mut().load(viewer, Name::from_dotted(class)).ok()?;
            machine.perhaps(true, |machine| machine.initialise(class));
            return machine.take_escapes().into_iter().min_by_key(|escape| escape.doubt.is_some());
        }
        (0..stack.frames.len().min(FRAMES)).find_map(|depth| {
            let frame = &stack.frames[depth];
            let class = machine.vm_mut().load(frame.class.loader, frame.class.name).ok()?;
            for method in machine.vm().declared_methods(class) {
                match machine.vm().method(method).name {
                    name if name != frame.method => false,
                    name if &*name == "<clinit>" => machine.perhaps(true, |machine| machine.initialise(class)),
                    _ => machine.perhaps(true, |machine| machine.call(None, method)),
                };
            }
            let mut escape = machine.take_escapes().into_iter().find(|escape| self.shows(escape))?;
            escape.route.splice(..0, stack.frames[depth + 1..].iter().rev().cloned());
            Some(escape)
        })
    }

    /// What else fails in the classes that the trace needs. A fix must not add to it.
    pub(super) fn surroundings(&self, survey: &Survey, needed: &[Name]) -> Vec<Failure> {
        let (loader, stack) = (self.loader(survey), self.stack(survey));
        let (mut vm, mut failures) = (Vm::order_free(survey.world.clone()), Vec::new());
        if let Some(top) = stack.frames.first() {
            examine(&mut vm, top.class.loader, top.class.name, &mut |failure| failures.push(failure));
        }
        for &class in needed {
            failures.extend(vm.load(loader, class).and_then(|id| vm.link(id)).err());
        }
        failures
    }

    fn incident(&self, survey: &Survey, escape: Escape) -> Incident {
        let entry = Entry::new("code in the trace", Name::new(""), self.loader(survey), Action::Load);
        Incident { application: self.application, entry, escape, depends_on: None, ground: Ground::Model }
    }
}

/// A replay that is run again after each change that is tried.
pub(super) struct Retrial<'a> {
    replay: Replay<'a>,
    needed: Vec<Name>,
    failed_before: Vec<Item>,
}

impl<'a> Retrial<'a> {
    pub(super) fn new(survey: &Survey, replay: Replay<'a>, incident: &Incident) -> Self {
        let failures = [&incident.escape.failure].into_iter().chain(&incident.escape.caused_by);
        let culprits = failures.flat_map(|it| [Item::of(it).class, parties(&it.cause).0.map(|class| class.name)]);
        let running = incident.escape.route.iter().map(|frame| frame.class.name);
        let needed: Vec<_> = culprits.flatten().chain(running).collect();
        let failed_before = replay.surroundings(survey, &needed).iter().map(Item::of).collect();
        Self { replay, needed, failed_before }
    }

    /// The failure if it persists, and those that the change has put in its place.
    pub(super) fn incidents(&self, survey: &Survey) -> Vec<Incident> {
        let mut failures = self.replay.surroundings(survey, &self.needed);
        failures.retain(|failure| !self.failed_before.contains(&Item::of(failure)));
        let route: Vec<_> = self.replay.stack(survey).frames.into_iter().rev().collect();
        let new = failures.into_iter().map(|failure| self.replay.incident(survey, Escape::new(failure, route.clone())));
        self.replay.run(survey).into_iter().chain(new).collect()
    }
}
