//! Methods of a container that look a key up in the application's own configuration, such as `getInitParameter`.

use deployment::Parameters;
use loader::LoaderId;
use rustc_hash::FxHashMap;

use super::{Call, system};
use crate::state::Value;
use crate::{DoubtKind, Machine};

/// What such methods give.
#[derive(Clone, Default, Debug)]
pub(crate) struct Getters {
    by_application: FxHashMap<LoaderId, Parameters>,
    /// Those of the entry point that is running, such as a servlet.
    of_entry: Vec<Parameters>,
}

impl Getters {
    /// The first stays, since the application may have changed it.
    pub(crate) fn set_for_application(&mut self, application: LoaderId, parameters: &Parameters) {
        self.by_application.entry(application).or_insert_with(|| parameters.clone());
    }

    pub(crate) fn set_for_entry(&mut self, parameters: &[Parameters]) {
        self.of_entry = parameters.to_vec();
    }

    fn declared_by(&mut self, owner: &str, application: LoaderId) -> Option<&mut Parameters> {
        let mut all = self.by_application.get_mut(&application).into_iter().chain(&mut self.of_entry);
        all.find(|parameters| parameters.getter.0.as_str() == owner)
    }
}

/// The result, if the call is one of a getter with a known key or of a constant. A call of its setter is only noted.
pub(super) fn look_up(machine: &mut Machine, call: &Call) -> Option<Value> {
    let parameters = machine.jdk.parameters.declared_by(call.owner, machine.application)?;
    if let Some((_, constant)) = parameters.constants.iter().find(|(method, _)| method.as_str() == call.name) {
        return Some(machine.heap.text(constant));
    }
    let getter = parameters.getter.1.as_str();
    if call.name.strip_prefix("set").is_some_and(|rest| getter.strip_prefix("get") == Some(rest)) {
        parameters.complete = false;
        // From then on it is a setting like any placeholder.
        parameters.values.extend(call.argument(1).text().map(|key| (key.to_owned(), format!("${{{key}}}"))));
    }
    let key = call.argument(1).text().filter(|_| getter == call.name)?;
    Some(match parameters.values.get(key) {
        Some(value) if value.contains("${") => Value::tainted(Some(DoubtKind::Setting)),
        Some(value) => machine.heap.text(value),
        None if parameters.complete => Value::Null,
        None => system::unset_setting(machine),
    })
}
