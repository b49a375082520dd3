//! Models of the JDK calls that bear on class loading, and of the plumbing through which class names travel.
//!
//! A model is a function from a [`Call`] to its completion, in the module for its part of the JDK. To add one, write
//! the function and name it in `routing`. A model that does not know a method, or its arguments, falls back on
//! [`opaque::call`].

pub(crate) mod bootstraps;
mod classes;
pub(crate) mod collections;
pub(crate) mod dom;
pub(crate) mod drivers;
mod holders;
mod iterators;
mod maps;
mod messages;
mod modules;
mod naming;
mod neighbours;
pub(crate) mod objects;
mod once;
pub(crate) mod opaque;
mod parameters;
pub(crate) mod proxies;
mod readers;
pub(crate) mod reflection;
mod resources;
pub(crate) mod retention;
mod routing;
mod security;
mod serialisation;
pub(crate) mod services;
mod set_accessible;
mod sorting;
pub(crate) mod streams;
mod strings;
pub(crate) mod system;
pub(crate) mod text_output;
pub(crate) mod threads;
mod throwables;
pub(crate) mod url_loaders;
mod xml_factories;

use std::path::PathBuf;
use std::rc::Rc;

use loader::{ClassId, FieldId, Library, LoaderId, MethodId, ModuleRef, World};
use rustc_hash::{FxHashMap, FxHashSet};

use neighbours::Facility;
pub use neighbours::{Footprint, JvmState};
pub use retention::{Hold, HoldKind};
pub(crate) use services::Services;
pub use services::listed_names;
pub(crate) use streams::Stream;

use crate::completion::Completion;
use crate::state::{Native, ObjectId, Observed, Taint, Value};
use crate::{Machine, ObservationKind};

/// A call of a method whose code is not followed.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    method: MethodId,
    owner: &'static str,
    name: &'static str,
    descriptor: &'static str,
    is_static: bool,
    /// One for each parameter, after the receiver if there is one.
    arguments: Vec<Value>,
}

impl Call {
    fn new(machine: &Machine, method: MethodId, arguments: Vec<Value>) -> Self {
        let declared = machine.vm.method(method);
        Self {
            method,
            owner: machine.vm.class(method.class).name().as_str(),
            name: declared.name.as_str(),
            descriptor: declared.descriptor.as_str(),
            is_static: declared.access.is_static(),
            arguments,
        }
    }

    fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or(Value::UNKNOWN)
    }

    fn taint(&self) -> Taint {
        self.arguments.iter().filter_map(|argument| argument.taint()).max()
    }
}

/// The JDK's own global state. Each part belongs to the model of its name.
#[derive(Clone, Debug)]
pub(crate) struct JdkState {
    pub(crate) properties: system::Properties,
    threads: threads::Threads,
    pub(crate) drivers: drivers::Registry,
    security: security::Providers,
    pub(crate) naming: naming::Bindings,
    pub(crate) parameters: parameters::Getters,
    pub(crate) once_setters: once::Setters,
    pub(crate) retention: retention::Retention,
    pub(crate) console: text_output::Console,
    pub(crate) exit_status: Option<i32>,
    pub(crate) footprint: Footprint,
    /// Where the loaders that the program makes find their files, if they may.
    pub(crate) url_loader_files: Option<(Library, PathBuf)>,
    /// The stream that has written each file.
    written_files: FxHashMap<&'static str, ObjectId>,
    /// The applications that have loaded a class by a name that we do not know, which may have done anything.
    loads_unknown_classes: FxHashSet<LoaderId>,
    caches: Caches,
}

/// What is made once, since the JDK gives the same object each time or since it is costly.
#[derive(Clone, Default, Debug)]
struct Caches {
    constants: FxHashMap<FieldId, Value>,
    modules: FxHashMap<ModuleRef, Value>,
    /// By loader and name.
    bundles: FxHashMap<(LoaderId, &'static str), Value>,
    /// The lines of the resource that each reader reads.
    lines: FxHashMap<ObjectId, Rc<[Value]>>,
    /// The groups of members, all or only the public ones, whose types reflection has loaded.
    reflected: FxHashSet<(ClassId, reflection::Members, bool)>,
}

impl JdkState {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            properties: system::Properties::new(world),
            threads: threads::Threads::default(),
            drivers: drivers::Registry::default(),
            security: security::Providers::default(),
            naming: naming::Bindings::default(),
            parameters: parameters::Getters::default(),
            once_setters: once::Setters::default(),
            retention: retention::Retention::default(),
            console: text_output::Console::default(),
            exit_status: None,
            footprint: Footprint::default(),
            url_loader_files: None,
            written_files: FxHashMap::default(),
            loads_unknown_classes: FxHashSet::default(),
            caches: Caches::default(),
        }
    }
}

/// Calls a method of the JDK or the container.
pub(crate) fn call(machine: &mut Machine, method: MethodId, arguments: Vec<Value>) -> Completion {
    let call = Call::new(machine, method, arguments);
    if machine.strategy.diagnoses { retention::run_model(machine, &call) } else { routing::run_model(machine, &call) }
}

/// An object of some class of the JDK that is, or extends, `class`.
pub(crate) fn jdk_object(machine: &mut Machine, class: &str, native: Native) -> Value {
    machine.jdk_class(class).map_or(Value::SOMETHING, |class| machine.heap.new_object_below(class, native))
}

/// Reports the current call as one that may matter later.
fn observe(machine: &mut Machine, kind: ObservationKind) {
    let certain = machine.is_certain();
    if !machine.reports.has_observed(&kind, machine.stack.site(), certain) {
        let context_loader = threads::context_loader(machine).loader();
        machine.reports.add_observation(Observed { kind, route: machine.stack.route(), context_loader, certain });
    }
}
