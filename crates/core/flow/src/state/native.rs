//! What models of JDK classes keep in an object.

use std::rc::Rc;
use std::sync::Arc;

use deployment::XmlElement;
use loader::{ClassId, FieldId, Found, LoaderId, MemberUse, MethodId, Name, ResolvedMethod};

use super::{Caught, Cell, Value};
use crate::DoubtKind;
use crate::models::{Services, Stream};
use crate::strategy::Strategy;

#[derive(Clone, Default, Debug)]
pub(crate) enum Native {
    #[default]
    None,
    /// `None` if the length is unknown, or too great to track each element.
    Array(Option<Vec<Cell>>),
    Lambda(Rc<Lambda>),
    /// A dynamic proxy, with its invocation handler.
    Proxy(Value),
    /// A `StringBuilder`, with its text while that is known.
    Builder(Option<String>),
    Collection(Collection),
    /// Over a snapshot of the elements.
    Iterator(Rc<Collection>),
    MapEntry(Value, Value),
    Stream(Rc<Stream>),
    /// A `Collector` that keeps the elements.
    Collector(Shape),
    /// An object of a framework's interface, with the results of some of its methods.
    Stub(Rc<[(Name, Value)]>),
    /// A `ResourceBundle`, with its keys and messages.
    Bundle(Rc<[(Value, Value)]>),
    Element(Arc<XmlElement>),
    /// The `NodeList` of an element.
    Children(Arc<XmlElement>),
    Optional(Value),
    /// A throwable that a handler has caught, with where it came from.
    Caught(Rc<Caught>),
    Method(MethodId),
    Field(FieldId),
    /// A URL of, or a stream over, a loader's resource.
    Resource(Found, Name),
    /// A `ServiceLoader`, or its iterator.
    Services(Rc<Services>),
    /// A `File`, `Path`, `URI` or `URL` for this path.
    Path(Name),
    /// A `URLClassLoader` that the program has constructed.
    Loader(LoaderId),
    /// The module of this class.
    Module(ClassId),
    /// What `Runtime.version` gives.
    RuntimeVersion,
    /// `System.out`, or with `true`, `System.err`.
    Console(bool),
    /// The common `ForkJoinPool`, or a parallel stream, which runs there.
    CommonPool,
}

#[derive(Debug)]
pub(crate) struct Lambda {
    /// The name of the interface's abstract method.
    pub(crate) method: Name,
    /// The class that has the call site.
    pub(crate) host: ClassId,
    pub(crate) usage: MemberUse,
    pub(crate) target: ResolvedMethod,
    pub(crate) captured: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Shape {
    List,
    Set,
    Map,
}

/// A list, set or map.
#[derive(Clone, Debug)]
pub(crate) struct Collection {
    pub(crate) shape: Shape,
    /// Elements, or keys, with the value of each key. Unless `exact`, each is only perhaps there.
    pub(crate) entries: Vec<(Value, Value)>,
    /// Whether these are the entries on every path.
    pub(crate) exact: bool,
    /// Whether there may be entries beside these.
    pub(crate) open: bool,
    /// Whether an entry was added behind a setting, a test for a class or a handler, and not just a branch.
    pub(crate) guarded: bool,
    /// Whether it is sorted in another order than the natural one.
    pub(crate) has_comparator: bool,
    /// Whether iteration follows the order of `entries`, as it does not in a hash table.
    pub(crate) ordered: bool,
}

impl Collection {
    pub(crate) fn of(shape: Shape, elements: impl IntoIterator<Item = Value>) -> Self {
        let entries = elements.into_iter().map(|element| (element, Value::Null)).collect();
        Self { shape, entries, exact: true, open: false, guarded: false, has_comparator: false, ordered: true }
    }

    pub(crate) fn unknown(shape: Shape) -> Self {
        Self { exact: false, open: true, ..Self::of(shape, []) }
    }

    /// Whether iterating over `entries` gives an order that is good enough.
    pub(crate) fn has_usable_order(&self, strategy: Strategy) -> bool {
        self.ordered || strategy.ignores_hash_order
    }

    /// Why an entry may not be there, unless the collection is exact.
    pub(crate) fn doubt(&self) -> DoubtKind {
        if self.guarded { DoubtKind::Setting } else { DoubtKind::Branch }
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Value> {
        self.entries.iter().map(|entry| entry.0)
    }

    /// The elements, and then an unknown value if there may be more.
    pub(crate) fn possible_elements(&self) -> impl Iterator<Item = Value> {
        self.elements().chain(std::iter::repeat_n(Value::UNKNOWN, usize::from(self.open)))
    }

    /// From now on, any entry may be gone, and any other may be there.
    pub(crate) fn lose_track(&mut self) {
        self.exact = false;
        self.open = true;
    }
}
