//! Setters that work once for a JVM, so that the second application to call one fails.

use loader::{Cause, Exception, Failure, LoaderId};

use super::{Call, Facility};
use crate::completion::{Completion, VOID};
use crate::{DoubtKind, Machine};

const DEFINED: &str = "factory already defined";

/// The class, the method, and what a second call throws.
const SETTERS: [(&str, &str, &str, &str); 9] = [
    ("java/net/URL", "setURLStreamHandlerFactory", "java.lang.Error", DEFINED),
    ("java/net/URLConnection", "setContentHandlerFactory", "java.lang.Error", DEFINED),
    ("java/net/Socket", "setSocketImplFactory", "java.net.SocketException", DEFINED),
    ("java/net/ServerSocket", "setSocketFactory", "java.net.SocketException", DEFINED),
    ("java/net/DatagramSocket", "setDatagramSocketImplFactory", "java.net.SocketException", DEFINED),
    ("java/rmi/server/RMISocketFactory", "setSocketFactory", "java.net.SocketException", DEFINED),
    (
        "javax/naming/spi/NamingManager",
        "setInitialContextFactoryBuilder",
        "java.lang.IllegalStateException",
        "InitialContextFactoryBuilder already set",
    ),
    (
        "javax/naming/spi/NamingManager",
        "setObjectFactoryBuilder",
        "java.lang.IllegalStateException",
        "ObjectFactoryBuilder already set",
    ),
    (
        "java/io/ObjectInputFilter$Config",
        "setSerialFilter",
        "java.lang.IllegalStateException",
        "Serial filter can only be set once",
    ),
];

pub(super) fn position(owner: &str, method: &str) -> Option<usize> {
    SETTERS.iter().position(|setter| setter.1 == method && setter.0 == owner)
}

#[derive(Clone, Copy, Debug)]
struct FirstCall {
    /// `None` for the container.
    application: Option<LoaderId>,
    is_certain: bool,
}

/// The setters that have been called, by their position in [`SETTERS`].
#[derive(Clone, Default, Debug)]
pub(crate) struct Setters([Option<FirstCall>; SETTERS.len()]);

impl Setters {
    pub(crate) fn note_call_by_container(&mut self, owner: &str, method: &str) {
        if let Some(setter) = position(owner, method) {
            self.0[setter] = Some(FirstCall { application: None, is_certain: true });
        }
    }
}

pub(super) fn call(machine: &mut Machine, call: &Call, setter: usize) -> Completion {
    let (.., exception, message) = SETTERS[setter];
    let failure = Failure::new(Exception::named(exception), message, Cause::Other);
    let this_call = FirstCall { application: Some(machine.application), is_certain: machine.is_certain() };
    machine.jdk.footprint.read.insert(Facility::OnceSetter(setter));
    match machine.jdk.once_setters.0[setter] {
        _ if call.argument(0).is_null() => {}
        Some(first) if first.is_certain => return machine.fail(failure),
        // The first call may not have been made, and then may be this very one, followed again.
        Some(first) if first.application != this_call.application => machine.may_fail(DoubtKind::Receiver, failure),
        _ => {
            machine.jdk.footprint.written.insert(Facility::OnceSetter(setter));
            machine.jdk.once_setters.0[setter] = Some(this_call);
        }
    }
    machine.heap.escape(call.argument(0));
    VOID
}
