//! Annotations and string constants, which a class's summary leaves out.

use classfile::{Attributes, ClassFile, Constant, ElementValue};
use loader::Name;

#[derive(Clone)]
pub(crate) struct Annotation {
    pub(crate) class: Name,
    /// An array is one pair for each of its items.
    values: Vec<(String, Value)>,
}

#[derive(Clone)]
enum Value {
    /// A string, or the name of an enum constant.
    Text(String),
    /// An integer, or a boolean as 0 or 1.
    Number(i32),
    Class(Name),
    Nested(Annotation),
}

impl Annotation {
    fn new(annotation: &classfile::Annotation<'_>) -> Self {
        let convert = |value: &ElementValue<'_>| match value {
            ElementValue::String(text) | ElementValue::Enum { constant: text, .. } => {
                Some(Value::Text(text.to_string()))
            }
            ElementValue::Boolean(flag) => Some(Value::Number((*flag).into())),
            ElementValue::Int(number) => Some(Value::Number(*number)),
            ElementValue::Class(class) => Some(Value::Class(Name::new(class))),
            ElementValue::Annotation(nested) => Some(Value::Nested(Self::new(nested))),
            _ => None,
        };
        let values = annotation
            .elements
            .iter()
            .flat_map(|(name, value)| value.items().iter().filter_map(convert).map(|value| (name.to_string(), value)));
        Self { class: Name::new(&annotation.class), values: values.collect() }
    }

    fn values<'a>(&'a self, element: &'a str) -> impl Iterator<Item = &'a Value> {
        self.values.iter().filter(move |(name, _)| name == element).map(|(_, value)| value)
    }

    pub(crate) fn texts<'a>(&'a self, element: &'a str) -> impl Iterator<Item = &'a str> {
        self.values(element).filter_map(|value| if let Value::Text(text) = value { Some(text.as_str()) } else { None })
    }

    pub(crate) fn classes<'a>(&'a self, element: &'a str) -> impl Iterator<Item = Name> {
        self.values(element).filter_map(|value| if let Value::Class(class) = value { Some(*class) } else { None })
    }

    pub(crate) fn nested<'a>(&'a self, element: &'a str) -> impl Iterator<Item = &'a Annotation> {
        self.values(element).filter_map(|value| if let Value::Nested(nested) = value { Some(nested) } else { None })
    }

    pub(crate) fn number(&self, element: &str) -> Option<i32> {
        self.values(element).find_map(|value| if let Value::Number(number) = value { Some(*number) } else { None })
    }
}

#[derive(Default)]
pub(crate) struct Details {
    pub(crate) annotations: Vec<Annotation>,
    /// The annotations of each method, in the order of the class file.
    pub(crate) methods: Vec<Vec<Annotation>>,
    pub(crate) strings: Vec<String>,
    /// The static classes that are declared directly in this one.
    pub(crate) member_classes: Vec<Name>,
}

impl Details {
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        const STATIC: u16 = 0x0008;
        let file = ClassFile::parse(bytes).ok()?;
        let name = file.name().ok()?;
        let read = |attributes: Attributes<'_>| -> Vec<_> {
            file.annotations(attributes).unwrap_or_default().iter().map(Annotation::new).collect()
        };
        let string = |(_, constant)| match constant {
            Constant::String(index) => file.pool.text(index).ok().map(String::from),
            _ => None,
        };
        let members = file.inner_classes().unwrap_or_default().into_iter();
        let members = members.filter(|class| class.outer.as_ref() == Some(&name) && class.access & STATIC != 0);
        Some(Self {
            annotations: read(file.attributes),
            methods: file.methods.iter().map(|method| read(method.attributes)).collect(),
            strings: file.pool.iter().filter_map(string).collect(),
            member_classes: members.map(|class| Name::new(&class.inner)).collect(),
        })
    }

    pub(crate) fn annotation(&self, class: Name) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| annotation.class == class)
    }
}
