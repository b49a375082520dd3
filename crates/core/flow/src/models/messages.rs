//! Resource bundles and `MessageFormat`, with which libraries word their exceptions.

use std::rc::Rc;

use super::{Call, jdk_object, opaque, resources};
use crate::Machine;
use crate::completion::Completion;
use crate::state::{Native, Value};

/// `ResourceBundle.getBundle`, for the properties file that every locale falls back on.
pub(super) fn find_bundle(machine: &mut Machine, call: &Call) -> Completion {
    let Some(name) = call.argument(0).text() else { return opaque::call(machine, call) };
    let key = (machine.caller_loader(), name);
    if let Some(&bundle) = machine.jdk.caches.bundles.get(&key) {
        return Ok(bundle);
    }
    let file =
        resources::find(machine, "getResourceAsStream", key.0, &format!("{}.properties", name.replace('.', "/")));
    let Some(messages) = resources::read_properties(machine, file) else { return opaque::call(machine, call) };
    let bundle = jdk_object(machine, "java/util/ResourceBundle", Native::Bundle(Rc::from(messages)));
    Ok(*machine.jdk.caches.bundles.entry(key).or_insert(bundle))
}

pub(super) fn bundle_method(machine: &mut Machine, call: &Call, messages: &[(Value, Value)]) -> Completion {
    let key = call.argument(1).text().filter(|_| call.name == "getString");
    let message = messages.iter().find(|message| key.is_some() && message.0.text() == key);
    match message {
        Some(&(_, message)) => Ok(message),
        None => opaque::call(machine, call),
    }
}

/// The static `MessageFormat.format`, for a pattern without quotes whose arguments are known texts.
pub(super) fn format_message(machine: &mut Machine, call: &Call) -> Completion {
    let Some(mut text) = call.argument(0).text().filter(|it| !it.contains('\'')).map(str::to_owned) else {
        return opaque::call(machine, call);
    };
    for (index, argument) in machine.heap.elements(call.argument(1)).unwrap_or_default().into_iter().enumerate() {
        if let Some(argument) = argument.text() {
            text = text.replace(&format!("{{{index}}}"), argument);
        }
    }
    if text.contains('{') { opaque::call(machine, call) } else { Ok(machine.heap.text(&text)) }
}
