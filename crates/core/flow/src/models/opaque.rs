//! A call that no model knows: its result is unknown, and it may call back what it is given.

use classfile::MethodDescriptor;
use loader::{ClassId, MemberUse, MethodId, Name, ResolvedMethod};

use crate::engine::{Call, Completion, MayThrow};
use crate::state::{Native, Value};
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

impl Machine {
    pub(crate) fn opaque(&mut self, call: &Call) -> Completion {
        if let Some(exception) = probing_exception(call) {
            if exception.ends_with("ClassNotFoundException") {
                self.jdk.blind_loaders.insert(self.tenant);
                self.sight_unknown_name();
            }
            return self.probe(exception);
        }
        if !self.note_handoff(call.method, &call.arguments) {
            self.call_back(call)?;
        }
        let has_receiver = !self.vm.method(call.method).access.is_static();
        for (index, &argument) in call.arguments.iter().enumerate() {
            // An inherited method does not know the fields of the program's subclass.
            let is_own_subclass = argument.object().is_some_and(|id| self.is_followed(self.heap.object(id).class));
            if index > 0 || !has_receiver || !is_own_subclass {
                self.heap.escape(argument);
            }
        }
        self.may_throw = self.may_throw.max(MayThrow::Ordinary);
        if matches!(call.name, "parallelStream" | "parallel" | "commonPool") && !self.is_exact() {
            return Some(self.common_pool_object(call));
        }
        let is_look_up = call.owner.starts_with("java/util/") && matches!(call.name, "get" | "remove" | "containsKey");
        let is_setting = reads_setting(call.name) || (is_look_up && names_setting(call.argument(1)));
        let taint = call.taint().max(is_setting.then_some(DoubtKind::Setting));
        let non_null =
            matches!(call.name, "toString" | "valueOf" | "getName" | "iterator" | "newInstance" | "getInstance");
        Some(Value::Unknown { taint, non_null })
    }

    /// Notes that a class is loaded which is not followed, unless a guard stands in front of that.
    fn sight_unknown_name(&mut self) {
        if !self.is_exact() && self.all_doubts().iter().all(|doubt| doubt.kind <= DoubtKind::Callback) {
            self.sight(ObservationKind::UnknownClassName);
        }
    }

    fn call_back(&mut self, call: &Call) -> Option<()> {
        for (method, callback) in self.callbacks(call) {
            if self.halts_on("the JDK is given code to run, which no model covers") {
                return None;
            }
            if let Some(in_common_pool) = self.runs_elsewhere(call) {
                self.on_another_thread(in_common_pool, |machine| machine.run_callback(method, callback));
            } else {
                let is_kept = REGISTERING_PREFIXES.iter().any(|prefix| call.name.starts_with(prefix));
                let kind = if is_kept { DoubtKind::Receiver } else { DoubtKind::Callback };
                self.doubting(kind, |machine| machine.run_callback(method, callback));
            }
        }
        Some(())
    }

    /// The program's objects that are passed for a type with one abstract method, each with that method.
    pub(super) fn callbacks(&mut self, call: &Call) -> Vec<(MethodId, Value)> {
        let Ok(descriptor) = MethodDescriptor::parse(call.descriptor) else { return Vec::new() };
        let first = usize::from(!self.vm.method(call.method).access.is_static());
        let mut callbacks = Vec::new();
        for (&argument, parameter) in call.arguments.iter().skip(first).zip(descriptor.parameters()) {
            for one in self.heap.alternatives(argument) {
                let Some(object) = one.object().map(|id| self.heap.object(id)) else { continue };
                if matches!(object.native, Native::Lambda(_)) || self.is_followed(object.class) {
                    let declared = parameter
                        .class_name()
                        .and_then(|name| self.vm.load_for(call.method.class, Name::new(name)).ok());
                    callbacks.extend(
                        declared.and_then(|class| self.sole_abstract_method(class)).map(|method| (method, one)),
                    );
                }
            }
        }
        callbacks
    }

    fn sole_abstract_method(&self, class: ClassId) -> Option<MethodId> {
        let types = std::iter::once(class).chain(self.vm.class(class).all_interfaces.iter().copied());
        let mut methods = types.flat_map(|id| self.vm.declared_methods(id)).filter(|&id| {
            let method = self.vm.method(id);
            let inherited = self.vm.instance_method(class, method.name, method.descriptor);
            method.access.is_abstract()
                && &*method.name != "equals"
                && inherited.is_none_or(|id| self.vm.method(id).access.is_abstract())
        });
        let first = methods.next()?;
        methods.all(|other| self.vm.method(other).name == self.vm.method(first).name).then_some(first)
    }

    pub(super) fn run_callback(&mut self, method: MethodId, callback: Value) -> Completion {
        let result = self.invoke(
            MemberUse::InvokeVirtual,
            ResolvedMethod::new(method),
            self.unknown_arguments(Some(callback), method),
        )?;
        self.heap.escape(result);
        Some(result)
    }

    /// Calls the functional interface that is argument `index` of `call`, which has a receiver unless it is static.
    pub(super) fn apply(&mut self, call: &Call, index: usize, arguments: &[Value]) -> Completion {
        let first = usize::from(!self.vm.method(call.method).access.is_static());
        let parameter = MethodDescriptor::parse(call.descriptor).ok()?.parameters().nth(index - first)?;
        let interface = self.jdk_class(parameter.class_name()?)?;
        let method = self.sole_abstract_method(interface)?;
        let arguments = std::iter::once(call.argument(index)).chain(arguments.iter().copied()).collect();
        self.invoke(MemberUse::InvokeInterface, ResolvedMethod::new(method), arguments)
    }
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
