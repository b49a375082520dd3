//! The words of verification errors, and how releases of Java differ in them.

use std::fmt::Display;

use super::{Rejection, Subject, Type};
use crate::{Cause, ClassId, Failure, Vm};

/// The releases that word something otherwise than Java 17: from, up to, the words of 17, and theirs.
const REWORDINGS: &[(u16, u16, &str, &str)] = &[
    (0, 8, "array of bytes or Booleans", "array of bytes"),
    (0, 8, "padding byte in lookupswitch", "padding byte in lookswitch"),
    (0, 8, "protected data in putfield", "protected data in getfield"),
    (0, 8, "Class name is empty or contains illegal character", "Class name contains illegal character '.'"),
    (0, 11, "Method does not expect a return value", "Method expects a return value"),
    (21, u16::MAX, "find unitialized object", "find uninitialized object"),
    (25, u16::MAX, "reference is in an indirect superinterface", "to invoke is not in a direct superinterface"),
];

/// A message of the format checks or the verifiers, as Java `release` words it.
pub(crate) fn in_words_of(release: u16, message: &str) -> String {
    let applicable = REWORDINGS.iter().filter(|&&(from, to, ..)| (from..=to).contains(&release));
    applicable.fold(message.to_owned(), |message, (.., ours, theirs)| message.replacen(ours, theirs, 1))
}

/// HotSpot goes on to dump the frames and the code.
pub(super) fn with_details(message: impl Display, location: impl Display, reason: impl Display) -> String {
    format!("{message}\nException Details:\n  Location:\n    {location}\n  Reason:\n    {reason}")
}

impl Rejection {
    pub(super) fn into_failure(self, vm: &Vm, class: ClassId) -> Failure {
        let mut message = in_words_of(vm.world().jdk().release(), &self.message);
        let rejected = vm.class(class);
        if let Some(method) = self.in_method.and_then(|method| rejected.summary.methods.get(method)) {
            message = format!("{message} in method {}", vm.quoted_method(class, method.name, method.descriptor));
        }
        let culprit = self.culprit.and_then(|name| vm.find_loaded_class(rejected.loader, name)).map(|id| vm.origin(id));
        Failure::new(self.exception, message, Cause::Unverifiable { class: vm.origin(class), culprit })
    }
}

impl Subject<'_, '_> {
    pub(super) fn describe(&mut self, slot: Type) -> String {
        let word = match slot {
            Type::TOP => "top",
            Type::INT => "integer",
            Type::FLOAT => "float",
            Type::LONG => "long",
            Type::DOUBLE => "double",
            Type::LONG_2 => "long_2nd",
            Type::DOUBLE_2 => "double_2nd",
            Type::NULL => "null",
            Type::UNINITIALISED_THIS => "uninitializedThis",
            _ if !slot.is_named() => return format!("uninitialized {}", slot.offset()),
            _ => {
                let (brackets, element) = ("[".repeat(slot.dimensions()), slot.element_name());
                let is_array_of_class = slot.is_array() && slot.has_element_class();
                return if is_array_of_class {
                    format!("'{brackets}L{element};'")
                } else {
                    format!("'{brackets}{element}'")
                };
            }
        };
        word.to_owned()
    }
}
