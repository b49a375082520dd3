//! The life of each class in an exact run: what happened to it, in which order, and why.

use loader::{ClassId, Milestone, Name};

use crate::models::text_output;
use crate::{Event, EventKind, Machine, Trigger};

/// Turns what the JVM has just done into events, if they are recorded. `trigger` is why it was asked.
#[inline]
pub(crate) fn note_milestones(machine: &mut Machine, trigger: Trigger) {
    machine.note_loads();
    if let Some(log) = &machine.reports.event_log {
        read_journal(machine, trigger, log.resolves_eagerly);
    }
}

fn read_journal(machine: &mut Machine, trigger: Trigger, resolves_eagerly: bool) {
    for milestone in machine.vm.take_journal() {
        let (kind, class, trigger) = match milestone {
            Milestone::Loaded(class) => (EventKind::Load, class, trigger),
            Milestone::LoadedAsSupertype(class, subtype) => (EventKind::Load, class, Trigger::SupertypeOf(subtype)),
            Milestone::LoadedToVerify(class, verified) => {
                (EventKind::Load, class, Trigger::Verifying(machine.vm.class(verified).name()))
            }
            Milestone::Verified(class) => (EventKind::Verify, class, Trigger::Use),
            Milestone::Prepared(class) => (EventKind::Prepare(prepared_values(machine, class)), class, Trigger::Use),
        };
        note(machine, kind, class, trigger);
        if resolves_eagerly && matches!(milestone, Milestone::Prepared(_)) {
            resolve_eagerly(machine, class);
        }
    }
}

pub(super) fn note(machine: &mut Machine, kind: EventKind, class: ClassId, trigger: Trigger) {
    let Some(log) = &mut machine.reports.event_log else { return };
    let at = machine.stack.site().map(|site| machine.method_area.frame(&machine.vm, site));
    let printed = machine.jdk.console.printed().len();
    log.events.push(Event { kind, class: machine.vm.origin(class), trigger, at, printed });
}

fn resolve_eagerly(machine: &mut Machine, class: ClassId) {
    let summary = machine.vm.class(class).summary.clone();
    let references = &summary.references;
    let owners = references.members.iter().map(|member| &member.1.class);
    for &name in references.instantiated.iter().chain(&references.classes).chain(owners) {
        _ = machine.vm.resolve_class(class, name);
    }
    note_milestones(machine, Trigger::EagerResolution(summary.name));
}

fn prepared_values(machine: &mut Machine, class: ClassId) -> Vec<(Name, String)> {
    let statics: Vec<_> =
        machine.vm.declared_fields(class).filter(|&id| machine.vm.field(id).access.is_static()).collect();
    let shown = |id| {
        let field = machine.vm.field(id);
        let value = machine.get_static(id);
        let text = text_output::string_of(machine, value, &field.descriptor);
        let text = text.ok().and_then(|text| text.text()).unwrap_or("?");
        let is_quoted = value.text().is_some() || &*field.descriptor == "C";
        (field.name, if is_quoted { format!("{text:?}") } else { text.to_owned() })
    };
    statics.into_iter().map(shown).collect()
}
