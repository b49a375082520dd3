//! `Module`: what a program can ask about the module of a class.

use loader::{ClassId, ModuleRef};

use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Native, Value};

impl Machine {
    /// The one object for the module of `class`.
    pub(super) fn module_object(&mut self, class: ClassId) -> Value {
        let module = self.vm.class(class).module;
        if let Some(&object) = self.jdk.modules.get(&module) {
            return object;
        }
        let object = self.jdk_object("java/lang/Module", Native::Module(class));
        *self.jdk.modules.entry(module).or_insert(object)
    }

    fn module_of(&self, value: Value) -> Option<ModuleRef> {
        match self.heap.object(value.object()?).native {
            Native::Module(class) => Some(self.vm.class(class).module),
            _ => None,
        }
    }

    pub(super) fn module_method(&mut self, call: &Call, class: ClassId) -> Completion {
        let (own, modules) = (self.vm.class(class).module, self.vm.world().modules());
        let package = call.argument(1).text().map(|package| package.replace('.', "/"));
        Some(match (call.name, own, package, call.arguments.last().and_then(|&last| self.module_of(last))) {
            ("isNamed", ..) => Value::boolean(matches!(own, ModuleRef::Named(_))),
            ("getName", ModuleRef::Named(id), ..) => Value::literal(&modules.get(id).name),
            ("getName", ..) => Value::Null,
            ("getClassLoader", ..) => Value::of_loader(self.vm.class(class).loader),
            ("toString", ..) => self.text(&self.vm.module_to_string(class)),
            ("canRead", _, _, Some(other)) => Value::boolean(modules.reads(own, other)),
            ("isExported", _, Some(package), Some(other)) => Value::boolean(modules.exports(own, &package, other)),
            ("isOpen", _, Some(package), Some(other)) => Value::boolean(modules.opens(own, &package, other)),
            _ => return self.opaque(call),
        })
    }
}
