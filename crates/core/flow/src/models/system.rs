//! `System`: properties, native libraries and the end of the program.

use loader::{Name, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, jdk_object, observe, opaque, threads};
use crate::completion::{Abrupt, Completion, VOID};
use crate::state::{Cell, Heap, Native, Value};
use crate::{DoubtKind, JvmState, Machine, ObservationKind};

const ANY_SETTING: Value = Value::Unknown { taint: Some(DoubtKind::Setting), non_null: false };

/// Properties that every JVM sets, to values that depend on the machine.
const ALWAYS_SET: [&str; 9] =
    ["os.", "user.", "file.", "path.", "line.", "java.vm.", "java.vendor", "java.runtime.", "native."];
const ALSO_SET: [&str; 8] = [
    "java.home",
    "java.io.tmpdir",
    "java.class.path",
    "java.library.path",
    "java.specification.name",
    "java.specification.vendor",
    "sun.arch.data.model",
    "sun.java.command",
];

/// The system properties.
#[derive(Clone, Debug)]
pub(crate) struct Properties {
    values: FxHashMap<Name, Cell>,
    /// Whether properties may be set that we have not seen.
    pub(crate) is_open: bool,
    /// The names that code has assigned; `None` stands for those that are not known.
    assigned: FxHashSet<Option<Name>>,
}

impl Properties {
    pub(super) fn new(world: &World) -> Self {
        let release = world.jdk().release();
        let specification = if release <= 8 { format!("1.{release}") } else { release.to_string() };
        let standard = [
            ("java.version", world.jdk().version()),
            ("java.specification.version", &specification),
            ("java.vm.specification.version", &specification),
            ("java.class.version", &format!("{}.0", release + loader::ClassVersion::RELEASE_OFFSET)),
        ];

        let mut properties = Self { values: FxHashMap::default(), is_open: false, assigned: FxHashSet::default() };
        for (name, value) in world.options().properties().chain(standard) {
            properties.define(name, Value::Text { text: Name::new(value), literal: false });
        }
        properties
    }

    /// Sets a property on every path.
    pub(crate) fn define(&mut self, name: &str, value: Value) {
        self.values.insert(Name::new(name), Cell::new(value));
    }

    pub(crate) fn inherit(&mut self, state: &JvmState) {
        self.values.extend(state.properties.iter().map(|(&name, &value)| (name, Cell::new(value))));
        self.is_open |= state.has_unknown_properties;
    }

    pub(crate) fn forget_assignments(&mut self) {
        self.assigned.clear();
    }

    /// Sets a property on the current path. On the others it stays `previous`.
    fn assign(&mut self, name: Value, previous: Value, value: Value, heap: &mut Heap) {
        let Value::Text { text: name, .. } = name else {
            self.assigned.extend((!self.is_open).then_some(None));
            self.is_open = true;
            return;
        };
        self.assigned.insert(Some(name));
        let cell = self.values.entry(name).or_insert(Cell::new(previous));
        *cell = heap.written_globally(*cell, value);
    }

    /// The value on the current path; `None` if nothing was seen to set it.
    fn get(&self, name: &str, heap: &mut Heap) -> Option<Value> {
        const SET: Value = Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true };
        match self.values.get(&Name::new(name)).map(|&cell| heap.read(cell)) {
            Some(value) if value.is_known() || value == SET => Some(value),
            Some(_) => Some(ANY_SETTING),
            None if ALWAYS_SET.iter().any(|prefix| name.starts_with(prefix)) || ALSO_SET.contains(&name) => Some(SET),
            None => None,
        }
    }
}

/// Writes the properties that code has assigned into `state`.
pub(crate) fn leave(machine: &mut Machine, state: &mut JvmState) {
    let properties = &machine.jdk.properties;
    state.has_unknown_properties = properties.assigned.contains(&None);
    for &name in properties.assigned.iter().flatten() {
        let value = match properties.get(&name, &mut machine.heap) {
            Some(value @ (Value::Text { .. } | Value::Null | Value::Unset | Value::Unknown { .. })) => value,
            _ => ANY_SETTING,
        };
        state.properties.insert(name, value);
    }
}

/// `System.getProperty`.
pub(super) fn property(machine: &mut Machine, name: Value) -> Value {
    let Value::Text { text: name, .. } = name else { return ANY_SETTING };
    machine.jdk.footprint.properties_read.insert(name);
    match machine.jdk.properties.get(&name, &mut machine.heap) {
        Some(value) => value,
        None if machine.jdk.properties.is_open => unset_setting(machine),
        None => Value::Null,
    }
}

/// A setting that no file shows. A library gets none, as on a plain server: it has hundreds that nobody sets, and each
/// would cast doubt on all that follows. The application's own settings are there to be set.
pub(super) fn unset_setting(machine: &mut Machine) -> Value {
    if machine.strategy.presumes_defaults && machine.is_in_library() {
        machine.stack.note_presumption();
        return Value::Unset;
    }
    ANY_SETTING
}

pub(super) fn method(machine: &mut Machine, call: &Call) -> Completion {
    let first = call.argument(0);
    let last = call.arguments.last().copied().unwrap_or(Value::UNKNOWN);
    match call.name {
        "getProperty" => match property(machine, first) {
            Value::Null | Value::Unset if call.arguments.len() == 2 => Ok(last),
            value => Ok(value),
        },
        "getenv" if first.is_known() && machine.strategy.presumes_defaults => Ok(unset_setting(machine)),
        "setProperty" | "clearProperty" => {
            let previous = property(machine, first);
            let value = if call.name == "setProperty" { last } else { Value::Null };
            if let Some((name, value)) = first.text().zip(value.text()).filter(|(_, value)| value.contains('.')) {
                observe(machine, ObservationKind::PropertySet { name: name.to_owned(), value: value.to_owned() });
            }
            machine.jdk.properties.assign(first, previous, value, &mut machine.heap);
            Ok(previous)
        }
        "getSecurityManager" if machine.vm.world().options().property("java.security.manager").is_none() => {
            Ok(Value::Null)
        }
        "lineSeparator" if machine.strategy.computes_output => Ok(Value::literal("\n")),
        "loadLibrary" | "load" => {
            observe(machine, ObservationKind::NativeLibrary(last.text().map(str::to_owned)));
            machine.probe("java/lang/UnsatisfiedLinkError")
        }
        "addShutdownHook" if machine.strategy.uses_approximate_models => threads::start(machine, last),
        "version" => Ok(jdk_object(machine, "java/lang/Runtime$Version", Native::RuntimeVersion)),
        "arraycopy" => array_copy(machine, call),
        // Of several paths, only this one ends.
        "exit" | "halt" if machine.strategy.forks => Err(Abrupt::NeverReturns),
        "exit" | "halt" => {
            machine.jdk.exit_status = last.int();
            // The reason is shown only if there is no status.
            Err(machine.halt("the program exits with a status that is not known"))
        }
        _ => opaque::call(machine, call),
    }
}

fn array_copy(machine: &mut Machine, call: &Call) -> Completion {
    let [from, to, count] =
        [1, 3, 4].map(|index| call.argument(index).int().and_then(|number| usize::try_from(number).ok()));
    let copied = machine.heap.elements(call.argument(0)).and_then(|all| Some(all.get(from?..from? + count?)?.to_vec()));
    let (Some(copied), Some(to)) = (copied, to) else { return opaque::call(machine, call) };
    for (index, value) in (to..).zip(copied) {
        machine.array_store(call.argument(2), Value::Int(index as i32), value)?;
    }
    VOID
}
