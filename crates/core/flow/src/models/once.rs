//! Setters that work once for a JVM, so that the second application to call one fails.

use loader::{Cause, Exception, Failure};

use super::DONE;
use crate::engine::{Call, Completion};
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

impl Machine {
    /// Says that the container has called one of these setters, before any application.
    pub fn note_set_once(&mut self, owner: &str, method: &str) {
        self.jdk.set_once.extend(position(owner, method).map(|setter| (setter, (None, true))));
    }

    pub(super) fn set_once(&mut self, call: &Call, setter: usize) -> Completion {
        let (.., exception, message) = SETTERS[setter];
        let failure = Failure::new(Exception::named(exception), message, Cause::Other);
        let this_call = (Some(self.tenant), self.is_certain());
        match self.jdk.set_once.get(&setter).copied() {
            _ if call.argument(0).is_null() => {}
            Some((_, true)) => return self.fail(failure),
            // The first call may not have been made, and then may be this very one, followed again.
            Some((first, false)) if first != this_call.0 => {
                self.doubting(DoubtKind::Receiver, |machine| machine.fail::<()>(failure));
            }
            _ => _ = self.jdk.set_once.insert(setter, this_call),
        }
        self.heap.escape(call.argument(0));
        DONE
    }
}
