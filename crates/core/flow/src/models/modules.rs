//! `Module`: what a program can ask about the module of a class.

use loader::{ClassId, ModuleRef};

use super::{Call, jdk_object, opaque};
use crate::Machine;
use crate::completion::Completion;
use crate::state::{Native, Value};

/// The one object for the module of `class`.
pub(super) fn module_object(machine: &mut Machine, class: ClassId) -> Value {
    let module = machine.vm.class(class).module;
    if let Some(&object) = machine.jdk.caches.modules.get(&module) {
        return object;
    }
    let object = jdk_object(machine, "java/lang/Module", Native::Module(class));
    *machine.jdk.caches.modules.entry(module).or_insert(object)
}

fn module_of(machine: &Machine, value: Value) -> Option<ModuleRef> {
    match machine.heap.object(value.object()?).native {
        Native::Module(class) => Some(machine.vm.class(class).module),
        _ => None,
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call, class: ClassId) -> Completion {
    let own = machine.vm.class(class).module;
    let modules = machine.vm.world().modules();
    let package = call.argument(1).text().map(|package| package.replace('.', "/"));
    Ok(match (call.name, own, package, call.arguments.last().and_then(|&last| module_of(machine, last))) {
        ("isNamed", ..) => Value::boolean(matches!(own, ModuleRef::Named(_))),
        ("getName", ModuleRef::Named(id), ..) => Value::literal(&modules.get(id).name),
        ("getName", ..) => Value::Null,
        ("getClassLoader", ..) => Value::of_loader(machine.vm.class(class).loader),
        ("toString", ..) => machine.heap.text(&machine.vm.module_to_string(class)),
        ("canRead", _, _, Some(other)) => Value::boolean(modules.reads(own, other)),
        ("isExported", _, Some(package), Some(other)) => Value::boolean(modules.exports(own, &package, other)),
        ("isOpen", _, Some(package), Some(other)) => Value::boolean(modules.opens(own, &package, other)),
        _ => return opaque::call(machine, call),
    })
}
