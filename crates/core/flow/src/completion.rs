//! How running some code can end (JVMS 2.6.4 and 2.6.5).

use crate::state::Value;

/// `Ok` if some path completes normally. Other paths may still have thrown: every exception, sure or not, waits in
/// [`Exceptions`](crate::state::Exceptions) for the handlers of the current instruction.
pub(crate) type Completion<T = Value> = Result<T, Abrupt>;

/// Why no path completes normally.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Abrupt {
    Threw,
    /// The whole run is over. [`Budget`](crate::state::Budget) has the reason.
    Halted,
    /// No path returns, and none was seen to throw, as after `System.exit` or in an endless loop.
    NeverReturns,
    /// The bytecode or a descriptor is malformed, or the JDK lacks something that a model relies on. The path is
    /// dropped, since nothing true can be said about it.
    Undecodable,
}

/// What a `void` method completes with.
pub(crate) const VOID: Completion = Ok(Value::UNKNOWN);

/// For what can be absent only if the input is not what a verified class and a whole JDK guarantee.
pub(crate) trait OrUndecodable<T> {
    fn or_undecodable(self) -> Completion<T>;
}

impl<T> OrUndecodable<T> for Option<T> {
    fn or_undecodable(self) -> Completion<T> {
        self.ok_or(Abrupt::Undecodable)
    }
}

impl<T, E> OrUndecodable<T> for Result<T, E> {
    fn or_undecodable(self) -> Completion<T> {
        self.map_err(|_| Abrupt::Undecodable)
    }
}
