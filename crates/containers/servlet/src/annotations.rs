//! Annotations and string constants, which a class's summary leaves out.

use classfile::{Attributes, ClassFile, Constant, ElementValue, Utf8Index};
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

/// What the class file says of a field or parameter, beside its type.
#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub(crate) annotations: Vec<Annotation>,
    /// The class `E` of a type such as `List<E>`, unless that has type arguments of its own.
    pub(crate) type_argument: Option<Name>,
}

#[derive(Default)]
pub(crate) struct Details {
    pub(crate) annotations: Vec<Annotation>,
    /// The annotations of each method, in the order of the class file.
    pub(crate) methods: Vec<Vec<Annotation>>,
    /// The parameters of each method, where any of them has something to say.
    pub(crate) parameters: Vec<Vec<Slot>>,
    pub(crate) fields: Vec<Slot>,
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
        let type_arguments = |attributes: Attributes<'_>| {
            let index = attributes.find(&file.pool, "Signature").and_then(|mut reader| reader.u16().ok());
            let signature = index.and_then(|index| file.pool.text(Utf8Index(index)).ok());
            signature.map(|signature| type_arguments(&signature)).unwrap_or_default()
        };
        let parameters = |method: &classfile::Member<'_>| {
            let slot = |type_argument| Slot { annotations: Vec::new(), type_argument };
            let mut slots: Vec<_> = type_arguments(method.attributes).into_iter().map(slot).collect();
            let annotated = file.parameter_annotations(method.attributes).unwrap_or_default();
            slots.resize(slots.len().max(annotated.len()), Slot::default());
            for (slot, annotations) in slots.iter_mut().zip(&annotated) {
                slot.annotations = annotations.iter().map(Annotation::new).collect();
            }
            slots
        };
        let field = |field: &classfile::Member<'_>| Slot {
            annotations: read(field.attributes),
            type_argument: type_arguments(field.attributes).first().copied().flatten(),
        };
        let members = file.inner_classes().unwrap_or_default().into_iter();
        let members = members.filter(|class| class.outer.as_ref() == Some(&name) && class.access & STATIC != 0);
        Some(Self {
            annotations: read(file.attributes),
            methods: file.methods.iter().map(|method| read(method.attributes)).collect(),
            parameters: file.methods.iter().map(parameters).collect(),
            fields: file.fields.iter().map(field).collect(),
            strings: file.pool.iter().filter_map(string).collect(),
            member_classes: members.map(|class| Name::new(&class.inner)).collect(),
        })
    }

    pub(crate) fn annotation(&self, class: Name) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| annotation.class == class)
    }
}

/// For the type of a field, or each parameter of a method, its [`Slot::type_argument`] (JVMS 4.7.9.1).
fn type_arguments(signature: &str) -> Vec<Option<Name>> {
    let mut rest = signature.split_once('(').map_or(signature, |(_, parameters)| parameters);
    let mut found = Vec::new();
    while let Some(first) = rest.trim_start_matches('[').chars().next().filter(|&letter| letter != ')') {
        rest = rest.trim_start_matches('[');
        let mut depth = 0;
        let ends_type = |letter: char| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            !matches!(first, 'L' | 'T') || (letter == ';' && depth == 0)
        };
        let Some((one, later)) = rest.find(ends_type).and_then(|end| rest.split_at_checked(end + 1)) else { break };
        let argument = one.split_once('<').and_then(|(_, it)| it.trim_start_matches('+').strip_prefix('L'));
        found.push(argument.and_then(|it| it.strip_suffix(";>;")).filter(|it| !it.contains(['<', ';'])).map(Name::new));
        rest = later;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_class_counts_as_a_type_argument() {
        let signature = "<T:Lp/A;>(ILp/List<+Lp/B;>;[TT;Lp/List<Lp/C<TT;>;>;Lp/Map<Lp/A;Lp/B;>;Lp/Set<Lp/D;>;)V";
        let expected = [None, Some("p/B"), None, None, None, Some("p/D")];
        assert_eq!(type_arguments(signature), expected.map(|name| name.map(Name::new)));
    }
}
