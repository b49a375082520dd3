//! A call that no model knows: its result is unknown, and it may call back what it is given.

use classfile::MethodDescriptor;
use loader::{ClassId, MemberUse, MethodId, Name, ResolvedMethod};

use super::{Call, observe, threads};
use crate::completion::{Completion, OrUndecodable};
use crate::engine::watched_calls;
use crate::state::{MayThrow, Native, Value, setting_if};
use crate::{DoubtKind, Machine, ObservationKind};

/// Methods, of any class, that read configuration or the state of the machine.
const SETTING_READERS: [&str; 16] = [
    "canRead",
    "containsProperty",
    "getBoolean",
    "exists",
    "getInitParameter",
    "getInitParameterNames",
    "getProperties",
    "getProperty",
    "getResource",
    "getResourceAsStream",
    "getString",
    "getenv",
    "isDirectory",
    "isFile",
    "isLoggable",
    "lookup",
];
/// Methods that keep a callback for an event that may never come.
const REGISTERING_PREFIXES: [&str; 5] = ["<init>", "set", "add", "register", "new"];

pub(crate) fn call(machine: &mut Machine, call: &Call) -> Completion {
    if let Some(exception) = probing_exception(call) {
        if exception.ends_with("ClassNotFoundException") {
            machine.jdk.loads_unknown_classes.insert(machine.application);
            observe_unknown_name(machine);
        }
        return machine.probe(exception);
    }
    if !watched_calls::note(machine, call.method, &call.arguments) {
        call_back(machine, call)?;
    }
    for (index, &argument) in call.arguments.iter().enumerate() {
        // An inherited method does not know the fields of the program's subclass.
        let is_own_subclass = argument.object().is_some_and(|id| machine.is_followed(machine.heap.object(id).class));
        if index > 0 || call.is_static || !is_own_subclass {
            machine.heap.escape(argument);
        }
    }
    machine.exceptions.note_may_throw(MayThrow::Ordinary);
    if matches!(call.name, "parallelStream" | "parallel" | "commonPool") && machine.strategy.uses_approximate_models {
        return Ok(threads::common_pool_object(machine, call));
    }
    let is_look_up = call.owner.starts_with("java/util/") && matches!(call.name, "get" | "remove" | "containsKey");
    let is_setting = reads_setting(call.name) || (is_look_up && names_setting(call.argument(1)));
    let taint = call.taint().max(setting_if(is_setting));
    let non_null = matches!(call.name, "toString" | "valueOf" | "getName" | "iterator" | "newInstance" | "getInstance");
    Ok(Value::Unknown { taint, non_null })
}

/// Notes that a class is loaded which is not followed, unless a guard stands in front of that.
fn observe_unknown_name(machine: &mut Machine) {
    if machine.strategy.diagnoses && machine.all_doubts().iter().all(|doubt| doubt.kind <= DoubtKind::Callback) {
        observe(machine, ObservationKind::UnknownClassName);
    }
}

fn call_back(machine: &mut Machine, call: &Call) -> Completion<()> {
    for (method, callback) in callbacks(machine, call) {
        machine.require_forking("the JDK is given code to run, which no model covers")?;
        if let Some(thread) = threads::thread_for_callbacks(call) {
            threads::on_another_thread(machine, thread, |machine| run_callback(machine, method, callback));
        } else {
            let is_kept = REGISTERING_PREFIXES.iter().any(|prefix| call.name.starts_with(prefix));
            let kind = if is_kept { DoubtKind::Receiver } else { DoubtKind::Callback };
            // What a setting holds decides whether there is anything to call back for.
            let is_up_to_setting = !call.is_static && call.argument(0).taint() == Some(DoubtKind::Setting);
            let kind = if is_up_to_setting { DoubtKind::Setting } else { kind };
            _ = machine.with_doubt(kind, |machine| run_callback(machine, method, callback));
        }
    }
    Ok(())
}

/// The program's objects that are passed for a type with one abstract method, each with that method.
pub(super) fn callbacks(machine: &mut Machine, call: &Call) -> Vec<(MethodId, Value)> {
    let Ok(descriptor) = MethodDescriptor::parse(call.descriptor) else { return Vec::new() };
    let first = usize::from(!call.is_static);
    let mut callbacks = Vec::new();
    for (&argument, parameter) in call.arguments.iter().skip(first).zip(descriptor.parameters()) {
        for one in machine.heap.alternatives(argument) {
            let Some(object) = one.object().map(|id| machine.heap.object(id)) else { continue };
            if matches!(object.native, Native::Lambda(_)) || machine.is_followed(object.class) {
                let declared = parameter
                    .class_name()
                    .and_then(|name| machine.vm.load_for(call.method.class, Name::new(name)).ok());
                callbacks.extend(
                    declared.and_then(|class| sole_abstract_method(machine, class)).map(|method| (method, one)),
                );
            }
        }
    }
    callbacks
}

fn sole_abstract_method(machine: &Machine, class: ClassId) -> Option<MethodId> {
    let types = std::iter::once(class).chain(machine.vm.class(class).all_interfaces.iter().copied());
    let mut methods = types.flat_map(|id| machine.vm.declared_methods(id)).filter(|&id| {
        let method = machine.vm.method(id);
        let inherited = machine.vm.instance_method(class, method.name, method.descriptor);
        method.access.is_abstract()
            && &*method.name != "equals"
            && inherited.is_none_or(|id| machine.vm.method(id).access.is_abstract())
    });
    let first = methods.next()?;
    methods.all(|other| machine.vm.method(other).name == machine.vm.method(first).name).then_some(first)
}

pub(super) fn run_callback(machine: &mut Machine, method: MethodId, callback: Value) -> Completion {
    let result = machine.invoke(
        MemberUse::InvokeVirtual,
        ResolvedMethod::new(method),
        machine.unknown_arguments(Some(callback), method),
    )?;
    machine.heap.escape(result);
    Ok(result)
}

/// Calls the functional interface that is argument `index` of `call`, which has a receiver unless it is static.
pub(super) fn apply(machine: &mut Machine, call: &Call, index: usize, arguments: &[Value]) -> Completion {
    let first = usize::from(!call.is_static);
    let parameter =
        MethodDescriptor::parse(call.descriptor).or_undecodable()?.parameters().nth(index - first).or_undecodable()?;
    let interface = machine.jdk_class(parameter.class_name().or_undecodable()?).or_undecodable()?;
    let method = sole_abstract_method(machine, interface).or_undecodable()?;
    let arguments = std::iter::once(call.argument(index)).chain(arguments.iter().copied()).collect();
    machine.invoke(MemberUse::InvokeInterface, ResolvedMethod::new(method), arguments)
}

/// Whether a key is written as those of properties are, such as `hibernate.show_sql`.
pub(super) fn names_setting(key: Value) -> bool {
    key.text().is_some_and(|key| key.contains('.'))
}

pub(crate) fn reads_setting(method: &str) -> bool {
    SETTING_READERS.contains(&method) || (method.starts_with("is") && method.ends_with("Enabled"))
}

/// What a look-up by name throws when it finds nothing. This is reached only if the name, or the place, is unknown.
fn probing_exception(call: &Call) -> Option<&'static str> {
    Some(match (call.owner, call.name) {
        ("java/lang/Class", "forName") | (_, "loadClass") | ("java/lang/ClassLoader", "findSystemClass") => {
            "java/lang/ClassNotFoundException"
        }
        ("java/lang/Class", "getMethod" | "getDeclaredMethod" | "getConstructor" | "getDeclaredConstructor") => {
            "java/lang/NoSuchMethodException"
        }
        ("java/lang/Class", "getField" | "getDeclaredField") => "java/lang/NoSuchFieldException",
        ("java/lang/invoke/MethodHandles$Lookup", "findVirtual" | "findStatic" | "findConstructor") => {
            "java/lang/NoSuchMethodException"
        }
        _ => return None,
    })
}
