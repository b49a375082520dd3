//! Field and method descriptors (JVMS 4.3).

use crate::{Element, Error, Kind, Result};

/// The type of a field, a parameter or a result: one well-formed field descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FieldType<'a>(&'a str);

impl<'a> FieldType<'a> {
    /// Reads a descriptor such as `I` or `[Ljava/lang/String;`.
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        match Self::split_first(descriptor) {
            Some((whole, "")) => Ok(whole),
            _ => Err(Error::Descriptor),
        }
    }

    #[inline]
    fn split_first(text: &'a str) -> Option<(Self, &'a str)> {
        let dimensions = text.bytes().position(|byte| byte != b'[')?;
        let length = match text.as_bytes()[dimensions] {
            b'L' => text.find(';')? + 1,
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => dimensions + 1,
            _ => return None,
        };
        let (first, rest) = text.split_at_checked(length)?;
        Some((Self(first), rest))
    }

    /// The descriptor.
    #[inline]
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// What an array of this type would hold.
    #[inline]
    pub fn element(self) -> Element {
        Element::of_letter(self.0.as_bytes()[0]).unwrap_or(Element::Reference)
    }

    /// What a value of this type is on the operand stack.
    #[inline]
    pub fn kind(self) -> Kind {
        self.element().kind()
    }

    /// The name that a `Class` constant gives the type, `java/lang/String` or `[I`; `None` for a primitive.
    #[inline]
    pub fn class_name(self) -> Option<&'a str> {
        if self.0.starts_with('[') { Some(self.0) } else { self.element_class() }
    }

    /// The class that is left when all array dimensions are dropped; `None` for a primitive.
    #[inline]
    pub fn element_class(self) -> Option<&'a str> {
        self.0[self.dimensions()..].strip_prefix('L')?.strip_suffix(';')
    }

    /// The number of array dimensions.
    #[inline]
    pub fn dimensions(self) -> usize {
        self.0.bytes().take_while(|&byte| byte == b'[').count()
    }

    /// The type with one array dimension less; `None` if it is no array.
    #[inline]
    pub fn component(self) -> Option<Self> {
        self.0.strip_prefix('[').map(Self)
    }
}

/// A well-formed method descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MethodDescriptor<'a> {
    parameters: &'a str,
    result: Option<FieldType<'a>>,
}

impl<'a> MethodDescriptor<'a> {
    /// Reads a descriptor such as `(ILjava/lang/String;)V`.
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        let inside = descriptor.strip_prefix('(').ok_or(Error::Descriptor)?;
        let mut rest = inside;
        while let Some((_, after)) = FieldType::split_first(rest) {
            rest = after;
        }
        let result = match rest.strip_prefix(')').ok_or(Error::Descriptor)? {
            "V" => None,
            result => Some(FieldType::parse(result)?),
        };
        Ok(Self { parameters: &inside[..inside.len() - rest.len()], result })
    }

    /// The types of the parameters, without the receiver.
    #[inline]
    pub fn parameters(&self) -> impl Iterator<Item = FieldType<'a>> + use<'a> {
        let mut rest = self.parameters;
        std::iter::from_fn(move || {
            let first;
            (first, rest) = FieldType::split_first(rest)?;
            Some(first)
        })
    }

    /// The type of the result; `None` for `void`.
    #[inline]
    pub fn result(&self) -> Option<FieldType<'a>> {
        self.result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_name_may_hold_a_parenthesis() {
        let descriptor = MethodDescriptor::parse("(JLa)b;[[I)[Lc/D;").unwrap();
        let names: Vec<_> = descriptor.parameters().map(FieldType::class_name).collect();
        assert_eq!(names, [None, Some("a)b"), Some("[[I")]);
        assert_eq!(descriptor.result().and_then(FieldType::element_class), Some("c/D"));
    }

    #[test]
    fn malformed_descriptors_are_refused() {
        for descriptor in ["", "(", "()", "(V)V", "(La)V", "()VV", "([)V", "(é)V", "I"] {
            assert_eq!(MethodDescriptor::parse(descriptor), Err(Error::Descriptor), "{descriptor}");
        }
    }
}
