//! The calls into the JDK that make it keep an object, and those that make it let go.

use super::{HoldKind, Life, Store, add_root, note_store, release_roots, thread_life};
use crate::Machine;
use crate::completion::Completion;
use crate::models::Call;
use crate::state::{Hidden, Native, Slot, Value};

const ADDING_PREFIXES: [&str; 7] = ["add", "put", "offer", "push", "set", "compareAndSet", "computeIfAbsent"];
const REMOVING_PREFIXES: [&str; 7] = ["remove", "clear", "poll", "pop", "take", "retainAll", "drainTo"];

/// Runs the model of a call, and notes what it means for the life of loaders.
pub(in crate::models) fn run_model(machine: &mut Machine, call: &Call) -> Completion {
    let result = thread_life::run_model(machine, call);
    if !machine.jdk.retention.is_at_exit() {
        note_registration(machine, call, result);
        note_contents(machine, call, result);
    }
    result
}

fn note_registration(machine: &mut Machine, call: &Call, result: Completion) {
    let first = call.argument(0);
    let second = call.argument(1);
    match (call.owner, call.name) {
        ("java/sql/DriverManager", "registerDriver") if first.is_known() => {
            add_root(machine, HoldKind::Driver, first, None, vec![("driver", first)], Life::Lasting);
        }
        ("java/sql/DriverManager", "deregisterDriver") => release_roots(machine, HoldKind::Driver, first, None),
        ("java/lang/Runtime", "addShutdownHook") if second.is_known() => {
            add_root(machine, HoldKind::ShutdownHook, second, None, vec![("hook", second)], Life::Lasting);
        }
        ("java/lang/Runtime", "removeShutdownHook") => release_roots(machine, HoldKind::ShutdownHook, second, None),
        ("java/security/Security", "addProvider" | "insertProviderAt") => note_provider(machine, first),
        ("java/security/Security", "removeProvider") => {
            release_roots(machine, HoldKind::SecurityProvider, first, None);
            if let Some(name) = first.text() {
                machine.jdk.security.remove(name);
            }
        }
        ("java/lang/ThreadLocal" | "java/lang/InheritableThreadLocal", _) => note_thread_local(machine, call, result),
        _ => {}
    }
}

/// Of two providers with one name, the first stays. One whose name is not known could be removed by any.
fn note_provider(machine: &mut Machine, provider: Value) {
    let name = provider.object().and_then(|id| machine.heap.hidden(id, Hidden::Name).text()).map(Value::literal);
    if let Some(name) = name.filter(|&it| machine.jdk.retention.find(HoldKind::SecurityProvider, it, None).is_none()) {
        add_root(machine, HoldKind::SecurityProvider, name, None, vec![("provider", provider)], Life::Lasting);
    }
}

/// On a thread of the program's own, the value goes when the thread does.
fn note_thread_local(machine: &mut Machine, call: &Call, result: Completion) {
    let variable = call.argument(0);
    let thread = Some(machine.jdk.retention.current_thread());
    if machine.jdk.retention.is_on_own_thread() || variable.object().is_none() {
        return;
    }
    let is_new = || machine.jdk.retention.find(HoldKind::ThreadLocal, variable, thread).is_none();
    let value = match (call.name, result) {
        ("set", _) => call.argument(1),
        // Only a first value is new to this thread: the model has one value for all threads.
        ("initialValue", Ok(value)) => value,
        ("get", Ok(value)) if is_new() && computes_first_value(machine, variable) => value,
        ("remove", _) => return release_roots(machine, HoldKind::ThreadLocal, variable, thread),
        _ => return,
    };
    add_root(machine, HoldKind::ThreadLocal, variable, thread, vec![("value", value)], Life::Lasting);
}

fn computes_first_value(machine: &Machine, variable: Value) -> bool {
    variable
        .object()
        .map(|id| machine.heap.object(id))
        .is_some_and(|it| it.approximate || machine.is_followed(it.class))
}

/// Notes what goes into and out of the JDK's collections and holders.
fn note_contents(machine: &mut Machine, call: &Call, result: Completion) {
    if !call.owner.starts_with("java/util/") || !machine.jdk.retention.sharing.contains(&machine.application) {
        return;
    }
    let Some(mut id) = call.argument(0).object() else { return };
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| call.name.starts_with(prefix));
    if starts_with_any(&ADDING_PREFIXES) && result.is_ok() {
        note_store(machine, Store::Object(id));
        let class = machine.heap.object(id).class;
        let interfaces = machine.vm.class(class).all_interfaces.iter().map(|&it| machine.vm.class(it).name());
        let is_collection = interfaces.into_iter().any(|it| matches!(&*it, "java/util/Collection" | "java/util/Map"));
        if is_collection
            && machine.heap.collection(call.argument(0)).is_none()
            && !machine.extends(class, "java/util/WeakHashMap")
        {
            machine.jdk.retention.contents.entry(id).or_default().extend(&call.arguments[1..]);
        }
    } else if starts_with_any(&REMOVING_PREFIXES) {
        let names_key = call.name == "remove" && call.descriptor.starts_with("(Ljava/lang/Object;");
        let mut key = if names_key && machine.heap.collection(call.argument(0)).is_some() {
            call.argument(1)
        } else {
            Value::UNKNOWN
        };
        // An iterator or a view removes from what is behind it.
        loop {
            machine.jdk.retention.removed.entry((id, machine.application)).or_default().push(key);
            let is_view = matches!(machine.heap.object(id).native, Native::Iterator(_) | Native::Collection(_));
            match machine.heap.get(id, Slot::Hidden(Hidden::Content)).and_then(Value::object) {
                Some(behind) if is_view && behind < id => (id, key) = (behind, Value::UNKNOWN),
                _ => break,
            }
        }
    }
}
