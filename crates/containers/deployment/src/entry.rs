//! Entry points: the classes that a container or framework loads by name, and what it does with them.

use loader::{LoaderId, Member, Name};

use crate::{Parameters, Place, Recipe};

/// One class that something outside the application's code loads by name.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it is to people: `listener`, `servlet`, `Spring bean`.
    pub role: String,
    pub class: Name,
    /// The loaders that are asked for the class, until one has it.
    pub loaders: Vec<LoaderId>,
    /// Where the class is named.
    pub declared_at: Option<Place>,
    /// Where the class is named in a library: the part of the application that makes the library do so.
    pub starter: Option<Starter>,
    pub phase: Phase,
    pub action: Action,
    /// The class must be a subtype of this one, as this loader sees it, or the container's cast fails.
    pub must_extend: Option<(Name, LoaderId)>,
    pub on_failure: OnFailure,
    /// All must hold for the entry to run.
    pub guards: Vec<Guard>,
    /// The classes, as far as they load, that each call is handed as its first argument, as an initializer is.
    pub handed: Option<Vec<Name>>,
    /// What its code reads through the container, beside the application's own parameters.
    pub parameters: Vec<Parameters>,
    /// The JNDI names under which applications find the instance: each with the application's loader.
    pub bound_as: Vec<(LoaderId, String)>,
}

impl Entry {
    /// An entry at start-up whose failure stops the application.
    pub fn new(role: impl Into<String>, class: Name, loader: LoaderId, action: Action) -> Self {
        Self {
            role: role.into(),
            class,
            loaders: vec![loader],
            declared_at: None,
            starter: None,
            phase: Phase::Startup,
            action,
            must_extend: None,
            on_failure: OnFailure::Fatal,
            guards: Vec::new(),
            handed: None,
            parameters: Vec::new(),
            bound_as: Vec::new(),
        }
    }
}

/// An entry point that the application itself declares, and that starts a framework.
#[derive(Clone, Debug)]
pub struct Starter {
    pub role: String,
    pub class: Name,
    pub declared_at: Option<Place>,
}

/// When an entry runs. Every application starts before the first request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Phase {
    Startup,
    Request,
    Shutdown,
}

/// What is done with an entry's class, once it has loaded.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Action {
    /// Nothing more.
    Load,
    /// `getDeclaredFields` and `getDeclaredMethods` on the class and its superclasses, which links them and loads every
    /// type in their signatures.
    Introspect,
    /// Runs its static initialiser.
    Initialise,
    /// Constructs an instance, unless an earlier entry of the same role and class did, and makes these calls on it.
    /// A first call of `<init>` chooses the constructor, which is otherwise the one without parameters.
    Use(Vec<Call>),
    /// Initialises the class and makes these static calls.
    CallStatic(Vec<Call>),
    /// Makes, wires or calls an object with arguments from the configuration.
    /// [`Entry::bound_as`] then names what its last call gives.
    Manage(Recipe),
}

/// A call with unknown arguments. It is skipped if the class has no such method, and made for each overload if
/// `descriptor` is `None`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Call {
    pub name: Name,
    pub descriptor: Option<Name>,
    /// The interface, as the loader of [`Entry::must_extend`] sees it, through which the container calls. The call is
    /// skipped if the class does not implement it.
    pub through: Option<Name>,
}

impl Call {
    pub fn new(name: &str, descriptor: Option<&str>) -> Self {
        Self { name: Name::new(name), descriptor: descriptor.map(Name::new), through: None }
    }

    pub fn of(method: &Member) -> Self {
        Self { name: method.name, descriptor: Some(method.descriptor), through: None }
    }

    pub fn through(self, interface: Name) -> Self {
        Self { through: Some(interface), ..self }
    }
}

/// What the caller does when an entry throws.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OnFailure {
    /// The application does not start.
    Fatal,
    /// This entry does not work, and the others go on.
    Logged,
    /// The failure is expected, and swallowed.
    Ignored,
}

/// A condition on an entry that cannot be known from files, in words that complete "only if".
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Guard(pub String);

/// A method whose call adds entry points, such as `ServletContext.addListener`, or one that starts a framework.
#[derive(Clone, Debug)]
pub struct Registration {
    /// The class or interface that the call names.
    pub owner: Name,
    pub method: Name,
    /// Which argument, not counting the receiver, is the instance, its class, or its class's name. That is then the
    /// class of each entry.
    pub argument: Option<usize>,
    pub entries: Vec<Entry>,
    /// Whether the entries stand for what the call itself goes on to do, so that a failure in them has the call's route.
    pub continues_the_call: bool,
    /// Whether only a call on a sure path counts.
    pub needs_sure_call: bool,
}

impl Registration {
    /// A method of the container's API.
    pub fn new(owner: Name, method: Name, argument: usize, entries: Vec<Entry>) -> Self {
        Self { owner, method, argument: Some(argument), entries, continues_the_call: false, needs_sure_call: false }
    }

    /// A method of a framework.
    pub fn in_code(owner: Name, method: Name, argument: Option<usize>, entries: Vec<Entry>) -> Self {
        Self { owner, method, argument, entries, continues_the_call: true, needs_sure_call: false }
    }
}
