//! The life of each class in an exact run: what happened to it, in which order, and why.

use loader::{ClassId, Milestone, Name, Origin};

use crate::{Frame, Machine};

/// One step in the life of a class.
#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub class: Origin,
    pub trigger: Trigger,
    /// The instruction that was running; `None` if the launcher was.
    pub at: Option<Frame>,
    /// How many bytes the program had printed before.
    pub printed: usize,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum EventKind {
    Load,
    Verify,
    /// With each static field and the value that it starts with.
    Prepare(Vec<(Name, String)>),
    Initialise,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Trigger {
    /// The launcher, or code such as `Class.forName`, asked for the class by name.
    ByName,
    /// An instruction, or reflection, uses the class.
    Use,
    SupertypeOf(Name),
    /// The verifier needed the class to check this one.
    Verifying(Name),
    /// This class refers to it, and its references are resolved as soon as it links.
    EagerResolution(Name),
}

#[derive(Clone, Debug)]
pub(crate) struct Events {
    recorded: Vec<Event>,
    resolves_eagerly: bool,
}

impl Machine {
    /// Starts to record events. With `resolves_eagerly`, linking a class also loads all that it refers to, which
    /// JVMS 5.4 allows and HotSpot does not do; an error is still thrown only where the reference is used.
    pub fn record_events(&mut self, resolves_eagerly: bool) {
        self.vm.keep_journal();
        self.events = Some(Events { recorded: Vec::new(), resolves_eagerly });
    }

    /// The events since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.note_milestones(Trigger::Use);
        self.events.as_mut().map(|events| std::mem::take(&mut events.recorded)).unwrap_or_default()
    }

    /// Runs `load`, which asks for a class by its name.
    pub fn by_name<T>(&mut self, load: impl FnOnce(&mut loader::Vm) -> T) -> T {
        self.note_milestones(Trigger::Use);
        let result = load(&mut self.vm);
        self.note_milestones(Trigger::ByName);
        result
    }

    /// Turns what the JVM has just done into events. `trigger` is why it was asked.
    pub(crate) fn note_milestones(&mut self, trigger: Trigger) {
        let Some(resolves_eagerly) = self.events.as_ref().map(|events| events.resolves_eagerly) else { return };
        for milestone in self.vm.take_journal() {
            let (kind, class, trigger) = match milestone {
                Milestone::Loaded(class) => (EventKind::Load, class, trigger),
                Milestone::LoadedAsSupertype(class, subtype) => (EventKind::Load, class, Trigger::SupertypeOf(subtype)),
                Milestone::LoadedToVerify(class, verified) => {
                    (EventKind::Load, class, Trigger::Verifying(self.vm.class(verified).name()))
                }
                Milestone::Verified(class) => (EventKind::Verify, class, Trigger::Use),
                Milestone::Prepared(class) => (EventKind::Prepare(self.prepared_values(class)), class, Trigger::Use),
            };
            self.note_event(kind, class, trigger);
            if resolves_eagerly && matches!(milestone, Milestone::Prepared(_)) {
                self.resolve_eagerly(class);
            }
        }
    }

    pub(crate) fn note_event(&mut self, kind: EventKind, class: ClassId, trigger: Trigger) {
        if self.events.is_some() {
            let at = self.stack.last().map(|top| self.frame(top.site));
            let event =
                Event { kind, class: self.vm.origin(class), trigger, at, printed: self.standard_output().len() };
            self.events.iter_mut().for_each(|events| events.recorded.push(event.clone()));
        }
    }

    fn resolve_eagerly(&mut self, class: ClassId) {
        let summary = self.vm.class(class).summary.clone();
        let references = &summary.references;
        let owners = references.members.iter().map(|member| &member.1.class);
        for &name in references.instantiated.iter().chain(&references.classes).chain(owners) {
            _ = self.vm.resolve_class(class, name);
        }
        self.note_milestones(Trigger::EagerResolution(summary.name));
    }

    fn prepared_values(&mut self, class: ClassId) -> Vec<(Name, String)> {
        let statics: Vec<_> =
            self.vm.declared_fields(class).filter(|&id| self.vm.field(id).access.is_static()).collect();
        let shown = |id| {
            let (field, value) = (self.vm.field(id), self.get_static(id));
            let text = self.string_of(value, &field.descriptor).and_then(|text| text.text()).unwrap_or("?");
            let is_quoted = value.text().is_some() || &*field.descriptor == "C";
            (field.name, if is_quoted { format!("{text:?}") } else { text.to_owned() })
        };
        statics.into_iter().map(shown).collect()
    }
}
