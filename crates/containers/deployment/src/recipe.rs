//! What a framework does with an object that it manages, such as a bean, with the arguments that files show.

use std::sync::Arc;

use loader::Name;

use crate::Call;

/// Names one managed object of an application, so that others can be given it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ObjectKey(pub u32);

/// Some steps on one object.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Recipe {
    /// `None` for an object that nothing refers to.
    pub object: Option<ObjectKey>,
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Step {
    /// Lists the fields and methods of the object's class by reflection.
    Introspect,
    /// Makes the object. Without a descriptor, the constructor is the one without parameters, or else the only one.
    Construct { descriptor: Option<Name>, arguments: Vec<Argument> },
    /// Sets a field by reflection.
    Assign { field: Name, value: Argument },
    /// Any setter may have been called, with values that no file shows.
    Configure,
    /// Only settings fill the object's collections, so any item that is not known depends on one.
    Bind,
    /// Calls a method of the object, or a static one of its class, and keeps the result as `gives`.
    Call { call: Call, arguments: Vec<Argument>, gives: Option<ObjectKey> },
}

impl Step {
    /// A call with unknown arguments, whose result is dropped.
    pub fn call(call: Call) -> Self {
        Self::Call { call, arguments: Vec::new(), gives: None }
    }
}

/// A value for a parameter or field, which is converted to its type. A missing one is [`Argument::Unknown`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Argument {
    /// Some object, or any primitive.
    Unknown,
    /// It comes from the environment.
    Setting,
    Null,
    Text(String),
    Object(ObjectKey),
    /// The elements of a list, set or array. With `open`, there may be others.
    Several {
        items: Vec<Argument>,
        open: bool,
    },
    /// Keys and values of a map or of `Properties`.
    Pairs(Vec<(String, Argument)>),
    /// An object of the wanted interface, whose methods of these names without parameters give these results.
    Stub(Vec<(Name, Argument)>),
    /// A DOM element.
    Element(Arc<XmlElement>),
}

/// An XML element as a namespace-aware DOM shows it.
#[derive(PartialEq, Eq, Debug)]
pub struct XmlElement {
    pub namespace: String,
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Arc<XmlElement>>,
}
