//! `Class` and `ClassLoader`: loading by name, and what a class says of itself.

use loader::{Cause, ClassId, Exception, Failure, LoaderId, ModuleRef, Name};

use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::Value;

impl Machine {
    /// The loader of the class whose code is running.
    pub(super) fn caller_loader(&self) -> LoaderId {
        self.caller().map_or(self.tenant, |caller| self.vm.class(caller).loader)
    }

    /// `Class.forName`.
    pub(super) fn class_for_name(&mut self, name: &str, initialises: bool, loader: LoaderId) -> Option<ClassId> {
        let class = self.load_by_name(name, loader, loader::Vm::load)?;
        if initialises {
            self.initialise_for(class, crate::Trigger::ByName)?;
        }
        Some(class)
    }

    fn load_by_name(
        &mut self,
        name: &str,
        loader: LoaderId,
        load: fn(&mut loader::Vm, LoaderId, Name) -> Result<ClassId, Failure>,
    ) -> Option<ClassId> {
        let internal = Name::from_dotted(name);
        let cause =
            Cause::MissingClass { name: internal, loader, user: self.caller().map(|caller| self.vm.origin(caller)) };
        let loaded = if name.contains('/') { None } else { Some(self.by_name(|vm| load(vm, loader, internal))) };
        match loaded {
            Some(Ok(class)) => Some(class),
            Some(Err(failure)) if failure.exception != Exception::CLASS_NOT_FOUND || internal.is_array() => {
                self.fail(failure)
            }
            Some(Err(refusal)) if self.vm.refusal_of_class(loader, internal).is_some() => self.fail(refusal),
            // The JVM's own search, which serves the bootstrap loader, words the name with slashes.
            _ if loader == LoaderId::BOOTSTRAP => {
                self.fail(Failure::new(Exception::CLASS_NOT_FOUND, internal.as_str(), cause))
            }
            _ => self.fail(Failure::new(Exception::CLASS_NOT_FOUND, name, cause)),
        }
    }

    /// The loader that a value stands for. Frameworks pass the context loader around in ways that are not followed,
    /// whereas a loader that the program makes is an object here. So one that is not known is the context loader.
    pub(super) fn presumed_loader(&mut self, value: Value) -> Option<LoaderId> {
        let alternatives = self.heap.alternatives(value);
        let mut loaders = alternatives.iter().filter(|one| !one.is_null());
        match (loaders.next(), loaders.next()) {
            _ if value.is_known() || self.is_exact() => value.loader(),
            (Some(Value::Unknown { .. }), None) => self.context_loader().loader().or(Some(self.tenant)),
            (Some(only), None) => only.loader(),
            _ => None,
        }
    }

    pub(super) fn loading_static(&mut self, call: &Call) -> Completion {
        let (name, count) = (call.argument(0).text(), call.arguments.len());
        if call.owner.ends_with("Loader") && !self.vm.method(call.method).access.is_static() {
            return match self.presumed_loader(call.argument(0)).filter(|_| call.argument(1).text().is_some()) {
                Some(loader) => self.loader_method(call, loader),
                None => self.opaque(call),
            };
        }
        match (call.name, name, call.argument(1).int(), self.presumed_loader(call.argument(2))) {
            ("forName", Some(name), ..) if count == 1 => {
                self.class_for_name(name, true, self.caller_loader()).map(Value::Class)
            }
            ("forName", Some(name), Some(initialises), Some(loader)) => {
                self.class_for_name(name, initialises != 0, loader).map(Value::Class)
            }
            ("getSystemClassLoader", ..) => Some(Value::Loader(LoaderId::SYSTEM)),
            ("getPlatformClassLoader", ..) => Some(Value::Loader(LoaderId::PLATFORM)),
            ("getSystemResource" | "getSystemResources" | "getSystemResourceAsStream", Some(path), ..) => {
                Some(self.find_resource(&call.name.replace("System", ""), LoaderId::SYSTEM, path))
            }
            _ => self.opaque(call),
        }
    }

    pub(super) fn loader_method(&mut self, call: &Call, id: LoaderId) -> Completion {
        let loader = self.vm.world().loader(id);
        Some(match (call.name, call.argument(1).text()) {
            ("loadClass", Some(name)) => Value::Class(self.load_by_name(name, id, loader::Vm::load_class)?),
            ("getParent", _) => loader.parent.map_or(Value::Null, Value::of_loader),
            ("getName", _) => loader.java_name.as_deref().map_or(Value::Null, Value::literal),
            ("getResource" | "getResources" | "getResourceAsStream", Some(path)) => {
                if let Some(refusal) = self.vm.refusal_of_resource(id, path) {
                    return self.fail(refusal);
                }
                self.find_resource(call.name, id, path)
            }
            ("close", _) => Value::UNKNOWN,
            ("equals", _) => Value::perhaps(self.same(call.argument(0), call.argument(1)), call.taint()),
            ("toString", _) if self.is_exact() => self.text(&self.vm.loader_to_string(id)),
            _ => return self.opaque(call),
        })
    }

    pub(super) fn class_method(&mut self, call: &Call, id: ClassId) -> Completion {
        let class = self.vm.class(id);
        let (name, access, other) = (class.name(), class.summary.access, call.argument(1));
        // Nested classes take their simple names and modifiers from an attribute that is not kept.
        let is_plain = !name.contains('$') && class.component.is_none();
        Some(match call.name {
            "isEnum" => {
                Value::boolean(access.is_enum() && class.summary.superclass == Some(loader::name!("java/lang/Enum")))
            }
            "getName" => Value::literal(&name.dotted()),
            "getTypeName" | "getCanonicalName" if is_plain => self.text(&name.dotted()),
            "getSimpleName" if class.component.is_none() && !name.ends_with('$') => {
                let last = name.as_str().rsplit(['/', '$']).next()?;
                self.text(last.trim_start_matches(|character: char| !is_plain && character.is_ascii_digit()))
            }
            "getPackageName" if class.component.is_none() && !class.is_primitive() => {
                self.text(&name.package().replace('/', "."))
            }
            "toString" => {
                let kind = if class.is_primitive() {
                    ""
                } else if class.is_interface() {
                    "interface "
                } else {
                    "class "
                };
                self.text(&format!("{kind}{}", name.dotted()))
            }
            "getModule" => self.module_object(id),
            "getClassLoader" => Value::of_loader(class.loader),
            "getSuperclass" => class.superclass.filter(|_| !class.is_interface()).map_or(Value::Null, Value::Class),
            "getComponentType" | "componentType" => class.component.map_or(Value::Null, Value::Class),
            "getInterfaces" => {
                self.array_of("[Ljava/lang/Class;", class.interfaces.clone().into_iter().map(Value::Class))
            }
            "getModifiers" if is_plain => Value::Int(i32::from(access.bits() & !SUPER_FLAG)),
            "isInterface" => Value::boolean(class.is_interface()),
            "isArray" => Value::boolean(class.component.is_some()),
            "isPrimitive" => Value::boolean(class.is_primitive()),
            "desiredAssertionStatus" => Value::boolean(false),
            "equals" => Value::perhaps(self.same(call.argument(0), other), call.taint()),
            "isInstance" | "isAssignableFrom" => {
                let (actual, fits) = match call.name {
                    "isInstance" => (self.class_of(other).map(|class| class.0), self.is_instance(other, id)),
                    _ => (other.class(), other.class().map(|sub| self.vm.is_subtype(sub, id))),
                };
                actual.filter(|_| fits == Some(false)).into_iter().for_each(|actual| self.suspect_type(actual, id));
                Value::perhaps(fits, call.taint())
            }
            "cast" => self.cast(other, id, &|machine, actual| {
                let message = format!("Cannot cast {} to {}", machine.vm.class(actual).name().dotted(), name.dotted());
                Failure::new(Exception::CLASS_CAST, message, machine.cast_cause(actual, id))
            })?,
            "asSubclass" => self.as_subclass(id, other)?,
            "getResource" | "getResourceAsStream" => match other.text() {
                Some(path) => self.class_resource(call.name, id, path),
                None => return self.opaque(call),
            },
            _ => return self.reflect_on_class(call, id),
        })
    }

    fn as_subclass(&mut self, id: ClassId, expected: Value) -> Completion {
        let Some(expected) = expected.class().filter(|&expected| !self.vm.is_subtype(id, expected)) else {
            return Some(Value::Class(id));
        };
        let message = self.string_of(Value::Class(id), "")?.text()?;
        if self.has_namesake(id, expected) {
            return self.fail(Failure::new(Exception::CLASS_CAST, message, self.cast_cause(id, expected)));
        }
        self.throw_new("java/lang/ClassCastException", Some(message))
    }

    fn class_resource(&mut self, method: &str, id: ClassId, path: &str) -> Value {
        let class = self.vm.class(id);
        if matches!(class.module, ModuleRef::Named(_)) {
            return Value::UNKNOWN;
        }
        let path = match (path.strip_prefix('/'), class.name().package()) {
            (Some(absolute), _) => absolute.to_owned(),
            (None, "") => path.to_owned(),
            (None, package) => format!("{package}/{path}"),
        };
        let loader = if class.loader == LoaderId::BOOTSTRAP { LoaderId::SYSTEM } else { class.loader };
        self.find_resource(method, loader, &path)
    }
}

const SUPER_FLAG: u16 = 0x20;
