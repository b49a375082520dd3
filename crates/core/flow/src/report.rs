//! What following bytecode finds, as data that needs no machine to read.

use std::fmt;

use loader::{Failure, LoaderId, Name, Origin};

use crate::Instance;

/// A place in a method.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Frame {
    pub class: Origin,
    pub method: Name,
    pub file: Option<Name>,
    pub line: Option<u32>,
}

/// As a stack trace writes it, with a space before the parenthesis.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class.name.dotted(), self.method)?;
        match (self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}

/// Why it is not sure that some code runs, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum DoubtKind {
    /// It lies behind a branch on a value that is not known.
    Branch,
    /// The JDK is handed it as a callback, and may not call it.
    Callback,
    /// It is a method of one of the classes that an unknown receiver could have.
    Receiver,
    /// It runs only after an exception.
    Handler,
    /// It runs on another thread, whose failure its starter may never see.
    Thread,
    /// It lies behind a branch on a system property, an environment variable or another setting.
    Setting,
    /// It lies behind a test for the presence of a class or member, whose result is not known.
    Probe,
}

/// A reason why a route may not be taken.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub at: Frame,
}

/// A failure that code can reach.
#[derive(Clone, Debug)]
pub struct Escape {
    pub failure: Failure,
    /// The calls that lead to it, outermost first. Empty if no code of the program ran.
    pub route: Vec<Frame>,
    /// The strongest of `doubts`; `None` if every run gets there.
    pub doubt: Option<Doubt>,
    /// Every reason why the route may not be taken, outermost first.
    pub doubts: Vec<Doubt>,
    /// The failure that this one wraps, where code catches an error and throws another.
    pub caused_by: Option<Failure>,
}

impl Escape {
    /// A failure that is known to happen on this route.
    pub fn new(failure: Failure, route: Vec<Frame>) -> Self {
        Self { failure, route, doubt: None, doubts: Vec::new(), caused_by: None }
    }
}

/// A call into the JDK that is harmless now, and that may matter later.
#[derive(Clone, Debug)]
pub struct Observation {
    pub kind: ObservationKind,
    /// The calls that lead to it, outermost first.
    pub route: Vec<Frame>,
    pub context_loader: Option<LoaderId>,
    /// Whether every run gets there.
    pub certain: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum ObservationKind {
    /// `System.loadLibrary` or `System.load`, with the name if it is known.
    NativeLibrary(Option<String>),
    /// Code that runs in the common pool, where the context loader is the system loader, asks for it.
    ContextLoaderInCommonPool,
    /// A class is loaded by a name that is not known.
    UnknownClassName,
    /// `System.setProperty`, with a value that may name a class.
    PropertySet { name: String, value: String },
}

/// A call of a watched method.
#[derive(Clone, Debug)]
pub struct WatchedCall {
    /// The position of the method among those given to [`Machine::watch`](crate::Machine::watch).
    pub watch: usize,
    /// What was handed over; `None` if the registration takes no argument.
    pub class: Option<Name>,
    /// Set if an object was handed over, and not only its class or the name of that.
    pub instance: Option<Instance>,
    /// Whether every run gets there.
    pub certain: bool,
    /// The calls that lead there, and the reasons why they may not be made, both outermost first.
    pub route: Vec<Frame>,
    pub doubts: Vec<Doubt>,
    /// Whether a handler on the route carries on after an error, and after an exception.
    pub catches_errors: bool,
    pub catches_exceptions: bool,
}

/// One step in the life of a class.
#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub class: Origin,
    pub trigger: Trigger,
    /// The instruction that was running; `None` if the launcher was.
    pub at: Option<Frame>,
    /// How many bytes the program had printed before.
    pub printed: usize,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum EventKind {
    Load,
    Verify,
    /// With each static field and the value that it starts with.
    Prepare(Vec<(Name, String)>),
    Initialise,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Trigger {
    /// The launcher, or code such as `Class.forName`, asked for the class by name.
    ByName,
    /// An instruction, or reflection, uses the class.
    Use,
    SupertypeOf(Name),
    /// The verifier needed the class to check this one.
    Verifying(Name),
    /// This class refers to it, and its references are resolved as soon as it links.
    EagerResolution(Name),
}
