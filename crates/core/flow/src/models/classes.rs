//! `Class` and `ClassLoader`: loading by name, and what a class says of itself.

use loader::{Cause, ClassId, Exception, Failure, LoaderId, ModuleRef, Name};

use super::{Call, modules, opaque, reflection, resources, text_output, threads};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable};
use crate::engine::failed_tests;
use crate::state::Value;

/// `Class.forName`.
pub(super) fn for_name(machine: &mut Machine, name: &str, initialises: bool, loader: LoaderId) -> Completion<ClassId> {
    let class = load_by_name(machine, name, loader, loader::Vm::load)?;
    if initialises {
        machine.initialise_for(class, crate::Trigger::ByName)?;
    }
    Ok(class)
}

fn load_by_name(
    machine: &mut Machine,
    name: &str,
    loader: LoaderId,
    load: fn(&mut loader::Vm, LoaderId, Name) -> Result<ClassId, Failure>,
) -> Completion<ClassId> {
    let internal = Name::from_dotted(name);
    let cause = Cause::MissingClass {
        name: internal,
        loader,
        user: machine.stack.caller().map(|caller| machine.vm.origin(caller)),
    };
    let loaded = if name.contains('/') { None } else { Some(machine.by_name(|vm| load(vm, loader, internal))) };
    match loaded {
        Some(Ok(class)) => Ok(class),
        Some(Err(failure)) if failure.exception != Exception::CLASS_NOT_FOUND || internal.is_array() => {
            machine.fail(failure)
        }
        Some(Err(refusal)) if machine.vm.refusal_of_class(loader, internal).is_some() => machine.fail(refusal),
        // The JVM's own search, which serves the bootstrap loader, words the name with slashes.
        _ if loader == LoaderId::BOOTSTRAP => {
            machine.fail(Failure::new(Exception::CLASS_NOT_FOUND, internal.as_str(), cause))
        }
        _ => machine.fail(Failure::new(Exception::CLASS_NOT_FOUND, name, cause)),
    }
}

/// The loader that a value stands for. Frameworks pass the context loader around in ways that are not followed,
/// whereas a loader that the program makes is an object here. So one that is not known is the context loader.
pub(super) fn presumed_loader(machine: &mut Machine, value: Value) -> Option<LoaderId> {
    let alternatives = machine.heap.alternatives(value);
    let mut loaders = alternatives.iter().filter(|one| !one.is_null());
    match (loaders.next(), loaders.next()) {
        _ if value.is_known() || !machine.strategy.presumes_defaults => value.loader(),
        (Some(Value::Unknown { .. }), None) => threads::context_loader(machine).loader().or(Some(machine.application)),
        (Some(only), None) => only.loader(),
        _ => None,
    }
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let name = call.argument(0).text();
    let count = call.arguments.len();
    if call.owner.ends_with("Loader") && !call.is_static {
        return match presumed_loader(machine, call.argument(0)).filter(|_| call.argument(1).text().is_some()) {
            Some(loader) => loader_method(machine, call, loader),
            None => opaque::call(machine, call),
        };
    }
    match (call.name, name, call.argument(1).int(), presumed_loader(machine, call.argument(2))) {
        ("forName", Some(name), ..) if count == 1 => {
            for_name(machine, name, true, machine.caller_loader()).map(Value::Class)
        }
        ("forName", Some(name), Some(initialises), Some(loader)) => {
            for_name(machine, name, initialises != 0, loader).map(Value::Class)
        }
        ("getSystemClassLoader", ..) => Ok(Value::Loader(LoaderId::SYSTEM)),
        ("getPlatformClassLoader", ..) => Ok(Value::Loader(LoaderId::PLATFORM)),
        ("getSystemResource" | "getSystemResources" | "getSystemResourceAsStream", Some(path), ..) => {
            Ok(resources::find(machine, &call.name.replace("System", ""), LoaderId::SYSTEM, path))
        }
        _ => opaque::call(machine, call),
    }
}

pub(super) fn loader_method(machine: &mut Machine, call: &Call, id: LoaderId) -> Completion {
    let loader = machine.vm.world().loader(id);
    Ok(match (call.name, call.argument(1).text()) {
        ("loadClass", Some(name)) => Value::Class(load_by_name(machine, name, id, loader::Vm::load_class)?),
        ("getParent", _) => loader.parent.map_or(Value::Null, Value::of_loader),
        ("getName", _) => loader.java_name.as_deref().map_or(Value::Null, Value::literal),
        ("getResource" | "getResources" | "getResourceAsStream", Some(path)) => {
            if let Some(refusal) = machine.vm.refusal_of_resource(id, path) {
                return machine.fail(refusal);
            }
            resources::find(machine, call.name, id, path)
        }
        ("close", _) => Value::UNKNOWN,
        ("equals", _) => Value::perhaps(machine.heap.same(call.argument(0), call.argument(1)), call.taint()),
        ("toString", _) if machine.strategy.computes_output => machine.heap.text(&machine.vm.loader_to_string(id)),
        _ => return opaque::call(machine, call),
    })
}

pub(super) fn class_method(machine: &mut Machine, call: &Call, id: ClassId) -> Completion {
    let class = machine.vm.class(id);
    let name = class.name();
    let access = class.summary.access;
    let other = call.argument(1);
    // Nested classes take their simple names and modifiers from an attribute that is not kept.
    let is_plain = !name.contains('$') && class.component.is_none();
    Ok(match call.name {
        "isEnum" => {
            Value::boolean(access.is_enum() && class.summary.superclass == Some(loader::name!("java/lang/Enum")))
        }
        "getName" => Value::literal(&name.dotted()),
        "getTypeName" | "getCanonicalName" if is_plain => machine.heap.text(&name.dotted()),
        "getSimpleName" if class.component.is_none() && !name.ends_with('$') => {
            let last = name.as_str().rsplit(['/', '$']).next().unwrap_or_default();
            machine.heap.text(last.trim_start_matches(|character: char| !is_plain && character.is_ascii_digit()))
        }
        "getPackageName" if class.component.is_none() && !class.is_primitive() => {
            machine.heap.text(&name.package().replace('/', "."))
        }
        "toString" => {
            let kind = if class.is_primitive() {
                ""
            } else if class.is_interface() {
                "interface "
            } else {
                "class "
            };
            machine.heap.text(&format!("{kind}{}", name.dotted()))
        }
        "getModule" => modules::module_object(machine, id),
        "getClassLoader" => Value::of_loader(class.loader),
        "getSuperclass" => class.superclass.filter(|_| !class.is_interface()).map_or(Value::Null, Value::Class),
        "getComponentType" | "componentType" => class.component.map_or(Value::Null, Value::Class),
        "getInterfaces" => {
            machine.array_of("[Ljava/lang/Class;", class.interfaces.clone().into_iter().map(Value::Class))
        }
        "getModifiers" if is_plain => Value::Int(i32::from(access.bits() & !SUPER_FLAG)),
        "isInterface" => Value::boolean(class.is_interface()),
        "isArray" => Value::boolean(class.component.is_some()),
        "isPrimitive" => Value::boolean(class.is_primitive()),
        "desiredAssertionStatus" => Value::boolean(false),
        "equals" => Value::perhaps(machine.heap.same(call.argument(0), other), call.taint()),
        "isInstance" | "isAssignableFrom" => {
            let (actual, fits) = match call.name {
                "isInstance" => (machine.class_of(other).map(|class| class.0), machine.is_instance(other, id)),
                _ => (other.class(), other.class().map(|sub| machine.vm.is_subtype(sub, id))),
            };
            if let Some(actual) = actual
                && fits == Some(false)
            {
                failed_tests::note_wrong_type(machine, actual, id);
            }
            Value::perhaps(fits, call.taint())
        }
        "cast" => machine.cast(other, id, &|machine, actual| {
            let message = format!("Cannot cast {} to {}", machine.vm.class(actual).name().dotted(), name.dotted());
            Failure::new(Exception::CLASS_CAST, message, machine.cast_cause(actual, id))
        })?,
        "asSubclass" => as_subclass(machine, id, other)?,
        "getResource" | "getResourceAsStream" => match other.text() {
            Some(path) => class_resource(machine, call.name, id, path),
            None => return opaque::call(machine, call),
        },
        _ => return reflection::class_method(machine, call, id),
    })
}

fn as_subclass(machine: &mut Machine, id: ClassId, expected: Value) -> Completion {
    let Some(expected) = expected.class().filter(|&expected| !machine.vm.is_subtype(id, expected)) else {
        return Ok(Value::Class(id));
    };
    let message = text_output::string_of(machine, Value::Class(id), "")?.text().or_undecodable()?;
    if machine.has_namesake(id, expected) {
        return machine.fail(Failure::new(Exception::CLASS_CAST, message, machine.cast_cause(id, expected)));
    }
    machine.throw_new("java/lang/ClassCastException", Some(message))
}

fn class_resource(machine: &mut Machine, method: &str, id: ClassId, path: &str) -> Value {
    let class = machine.vm.class(id);
    if matches!(class.module, ModuleRef::Named(_)) {
        return Value::UNKNOWN;
    }
    let path = match (path.strip_prefix('/'), class.name().package()) {
        (Some(absolute), _) => absolute.to_owned(),
        (None, "") => path.to_owned(),
        (None, package) => format!("{package}/{path}"),
    };
    let loader = if class.loader == LoaderId::BOOTSTRAP { LoaderId::SYSTEM } else { class.loader };
    resources::find(machine, method, loader, &path)
}

const SUPER_FLAG: u16 = 0x20;
