//! JNDI: the factory of the initial context, and the names that the container has bound.

use loader::LoaderId;
use rustc_hash::FxHashMap;

use super::{Call, classes, maps, opaque, system, threads};
use crate::Machine;
use crate::completion::Completion;
use crate::engine::{Wrapper, Wraps};
use crate::state::Value;

const CONTEXT_FACTORY: &str = "java.naming.factory.initial";

/// By application, and name below `java:comp/env`.
#[derive(Clone, Default, Debug)]
pub(crate) struct Bindings(FxHashMap<(LoaderId, String), Value>);

impl Bindings {
    pub(crate) fn bind(&mut self, application: LoaderId, name: &str, object: Value) {
        self.0.insert((application, name.to_owned()), object);
    }

    fn get(&self, application: LoaderId, name: &str) -> Option<Value> {
        let name = name.trim_start_matches("java:").trim_start_matches('/').trim_start_matches("comp/env/");
        self.0.get(&(application, name.to_owned())).copied()
    }
}

pub(super) fn new_initial_context(machine: &mut Machine, call: &Call) -> Completion {
    let key = Value::literal(CONTEXT_FACTORY);
    let environment = call.argument(1);
    let mut named = match environment.object().filter(|_| machine.heap.collection(environment).is_some()) {
        Some(map) => maps::get(machine, map, key, Value::Null),
        None if call.arguments.len() == 1 || environment.is_null() => Value::Null,
        None => Value::UNKNOWN,
    };
    if named.is_null() {
        named = system::property(machine, key);
    }
    // The JDK's own factories are found as services, whatever the loader.
    if let Some(loader) = threads::use_context_loader(machine).loader()
        && let Some(name) = named.text().filter(|name| !name.starts_with("com.sun.jndi."))
    {
        let message = format!("Cannot instantiate class: {name}");
        let wrapper = Wrapper::new("javax/naming/NoInitialContextException", Wraps::InstancesOf("java/lang/Exception"));
        machine
            .wrap_thrown(wrapper.with_message(&message), |machine| classes::for_name(machine, name, true, loader))?;
    }
    opaque::call(machine, call)
}

pub(super) fn look_up(machine: &mut Machine, call: &Call) -> Completion {
    match call.argument(1).text().and_then(|name| machine.jdk.naming.get(machine.application, name)) {
        Some(bound) => Ok(bound),
        None => opaque::call(machine, call),
    }
}
