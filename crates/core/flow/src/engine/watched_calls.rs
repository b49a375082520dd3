//! Methods through which a program hands something to its container or framework, or starts a framework.

use loader::{MethodId, Name};

use super::handlers;
use crate::state::Value;
use crate::{Instance, Machine, WatchedCall};

/// Notes what a call hands over, and says whether its method is watched.
pub(crate) fn note(machine: &mut Machine, method: MethodId, arguments: &[Value]) -> bool {
    let owner = machine.vm.class(method.class).name();
    let declared = machine.vm.method(method);
    let Some(watches) = machine.reports.watches(machine.application, owner, declared.name) else { return false };
    let receivers = usize::from(!declared.access.is_static());
    for watch in watches {
        let Some(argument) = watch.argument else {
            report(machine, watch.position, None, None);
            continue;
        };
        let (class, instance) = match arguments.get(argument + receivers).copied() {
            Some(Value::Text { text, .. }) => (Name::from_dotted(&text), None),
            Some(Value::Class(class)) => (machine.vm.class(class).name(), None),
            // The container's own methods take instances. A framework's overloads that do mean something else.
            Some(handed @ Value::Object(id)) if !machine.is_followed(method.class) => {
                (machine.vm.class(machine.heap.object(id).class).name(), Some(Instance(handed)))
            }
            _ => continue,
        };
        report(machine, watch.position, Some(class), instance);
    }
    true
}

fn report(machine: &mut Machine, watch: usize, class: Option<Name>, instance: Option<Instance>) {
    let doubts = machine.all_doubts();
    if machine.reports.has_watched_call(watch, class, doubts.iter().map(|doubt| doubt.kind).max()) {
        return;
    }
    let catches_errors = handlers::is_recovered(machine, "java/lang/NoClassDefFoundError");
    let catches_exceptions = handlers::is_recovered(machine, "java/lang/IllegalStateException");
    let route = machine.method_area.frames(&machine.vm, &machine.stack.route());
    // Hurrying makes a path rough, not doubtful.
    let certain = doubts.is_empty();
    let doubts = machine.method_area.placed_doubts(&machine.vm, &doubts, &route);
    let call = WatchedCall { watch, class, instance, certain, route, doubts, catches_errors, catches_exceptions };
    machine.reports.add_watched_call(call);
}
