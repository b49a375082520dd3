//! `System`: properties, native libraries and the end of the program.

use loader::{Name, World};
use rustc_hash::FxHashMap;

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Cell, Native, RegionId, Value};
use crate::{DoubtKind, Machine, ObservationKind};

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

pub(super) fn initial_properties(world: &World) -> FxHashMap<Name, Cell> {
    let release = world.jdk().release();
    let specification = if release <= 8 { format!("1.{release}") } else { release.to_string() };
    let standard = [
        ("java.version", world.jdk().version()),
        ("java.specification.version", &specification),
        ("java.vm.specification.version", &specification),
        ("java.class.version", &format!("{}.0", release + loader::ClassVersion::RELEASE_OFFSET)),
    ];
    let all = world.options().properties().chain(standard);
    all.map(|(name, value)| (Name::new(name), Cell::new(Value::Text { text: Name::new(value), literal: false })))
        .collect()
}

impl Machine {
    /// Sets a system property, as a container does before any application runs.
    pub fn set_property(&mut self, name: &str, value: &str) {
        let value = self.text(value);
        self.jdk.properties.insert(Name::new(name), Cell::new(value));
    }

    /// Says that the JVM may have been given properties beside those that are known.
    pub fn expect_other_properties(&mut self) {
        self.jdk.properties_open = true;
    }

    /// The status that an exact run has given to `System.exit`.
    pub fn exit_status(&self) -> Option<i32> {
        self.jdk.exit_status
    }

    pub(super) fn property(&mut self, name: Value) -> Value {
        let setting = Value::tainted(Some(DoubtKind::Setting));
        let Some(name) = name.text() else { return setting };
        match self.jdk.properties.get(&Name::new(name)) {
            Some(&cell) => match self.heap.read(cell, self.region) {
                value if value.is_known() => value,
                withheld @ Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true } => withheld,
                _ => setting,
            },
            None if ALWAYS_SET.iter().any(|prefix| name.starts_with(prefix)) || ALSO_SET.contains(&name) => {
                Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true }
            }
            None if self.jdk.properties_open => self.unset_setting(),
            None => Value::Null,
        }
    }

    pub(super) fn system_method(&mut self, call: &Call) -> Completion {
        let (first, last) = (call.argument(0), call.arguments.last().copied().unwrap_or(Value::UNKNOWN));
        match call.name {
            "getProperty" => match self.property(first) {
                Value::Null | Value::Unset if call.arguments.len() == 2 => Some(last),
                value => Some(value),
            },
            "getenv" if first.is_known() && !self.is_exact() => Some(self.unset_setting()),
            "setProperty" | "clearProperty" => {
                let previous = self.property(first);
                if let Value::Text { text: name, .. } = first {
                    let cell = self.jdk.properties.get(&name).copied().unwrap_or(Cell::new(previous));
                    let value = if call.name == "setProperty" { last } else { Value::Null };
                    let cell = self.heap.written(cell, RegionId::ROOT, value, self.region);
                    self.jdk.properties.insert(name, cell);
                } else {
                    self.jdk.properties_open = true;
                }
                Some(previous)
            }
            "getSecurityManager" if self.vm.world().options().property("java.security.manager").is_none() => {
                Some(Value::Null)
            }
            "lineSeparator" if self.is_exact() => Some(Value::literal("\n")),
            "loadLibrary" | "load" => {
                self.sight(ObservationKind::NativeLibrary(last.text().map(str::to_owned)));
                self.probe("java/lang/UnsatisfiedLinkError")
            }
            "addShutdownHook" if !self.is_exact() => self.start_thread(last),
            "version" => Some(self.jdk_object("java/lang/Runtime$Version", Native::RuntimeVersion)),
            "arraycopy" => self.array_copy(call),
            "exit" | "halt" => {
                if self.halts_on("the program exits with a status that is not known") {
                    self.jdk.exit_status = last.int();
                }
                None
            }
            _ => self.opaque(call),
        }
    }

    fn array_copy(&mut self, call: &Call) -> Completion {
        let [from, to, count] =
            [1, 3, 4].map(|index| call.argument(index).int().and_then(|number| usize::try_from(number).ok()));
        let copied = self.elements(call.argument(0)).and_then(|all| Some(all.get(from?..from? + count?)?.to_vec()));
        let (Some(copied), Some(to)) = (copied, to) else { return self.opaque(call) };
        for (index, value) in (to..).zip(copied) {
            self.array_store(call.argument(2), Value::Int(index as i32), value)?;
        }
        DONE
    }
}
