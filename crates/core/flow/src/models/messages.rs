//! Resource bundles and `MessageFormat`, with which libraries word their exceptions.

use std::rc::Rc;

use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Native, Value};

impl Machine {
    /// `ResourceBundle.getBundle`, for the properties file that every locale falls back on.
    pub(super) fn find_bundle(&mut self, call: &Call) -> Completion {
        let Some(name) = call.argument(0).text() else { return self.opaque(call) };
        let key = (self.caller_loader(), name);
        if let Some(&bundle) = self.jdk.bundles.get(&key) {
            return Some(bundle);
        }
        let file = self.find_resource("getResourceAsStream", key.0, &format!("{}.properties", name.replace('.', "/")));
        let Some(messages) = self.read_properties(file) else { return self.opaque(call) };
        let bundle = self.jdk_object("java/util/ResourceBundle", Native::Bundle(Rc::from(messages)));
        Some(*self.jdk.bundles.entry(key).or_insert(bundle))
    }

    pub(super) fn bundle_method(&mut self, call: &Call, messages: &[(Value, Value)]) -> Completion {
        let key = call.argument(1).text().filter(|_| call.name == "getString");
        let message = messages.iter().find(|message| key.is_some() && message.0.text() == key);
        message.map(|message| message.1).or_else(|| self.opaque(call))
    }

    /// The static `MessageFormat.format`, for a pattern without quotes whose arguments are known texts.
    pub(super) fn format_message(&mut self, call: &Call) -> Completion {
        let Some(mut text) = call.argument(0).text().filter(|it| !it.contains('\'')).map(str::to_owned) else {
            return self.opaque(call);
        };
        for (index, argument) in self.elements(call.argument(1)).unwrap_or_default().into_iter().enumerate() {
            if let Some(argument) = argument.text() {
                text = text.replace(&format!("{{{index}}}"), argument);
            }
        }
        if text.contains('{') { self.opaque(call) } else { Some(self.text(&text)) }
    }
}
