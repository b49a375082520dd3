//! Annotations (JVMS 4.7.16).

use std::borrow::Cow;

use crate::{Attributes, ClassFile, Constant, ConstantIndex, Error, FieldType, Reader, Result};

/// Deeper values are refused, so that no file can exhaust the stack.
const MAX_NESTING: usize = 64;

/// One annotation, without the defaults of its elements.
#[derive(Clone, PartialEq, Debug)]
pub struct Annotation<'a> {
    /// The annotation's class, with slashes.
    pub class: Cow<'a, str>,
    pub elements: Vec<(Cow<'a, str>, ElementValue<'a>)>,
}

/// The value of an annotation's element.
#[derive(Clone, PartialEq, Debug)]
pub enum ElementValue<'a> {
    Boolean(bool),
    /// A byte, char, short or int.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(Cow<'a, str>),
    Enum {
        class: Cow<'a, str>,
        constant: Cow<'a, str>,
    },
    /// A class literal: the name of a class, with slashes, or the descriptor of any other type.
    Class(Cow<'a, str>),
    Annotation(Annotation<'a>),
    Array(Vec<ElementValue<'a>>),
}

impl ElementValue<'_> {
    /// The items of an array, or else this value alone.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            single => std::slice::from_ref(single),
        }
    }
}

impl<'a> ClassFile<'a> {
    /// The run-time visible annotations among the `attributes` of this class, or of one of its members.
    pub fn annotations(&self, attributes: Attributes<'a>) -> Result<Vec<Annotation<'a>>> {
        self.decode_list(attributes, "RuntimeVisibleAnnotations", |reader| self.read_annotation(reader, 0))
    }

    /// The run-time visible annotations of each parameter of a method. A compiler may leave out synthetic parameters.
    pub fn parameter_annotations(&self, attributes: Attributes<'a>) -> Result<Vec<Vec<Annotation<'a>>>> {
        let Some(mut reader) = attributes.find(&self.pool, "RuntimeVisibleParameterAnnotations") else {
            return Ok(Vec::new());
        };
        (0..reader.u8()?).map(|_| reader.list(|reader| self.read_annotation(reader, 0))).collect()
    }

    /// The classes of the [`annotations`](Self::annotations). Their values, which may be long, are not decoded.
    pub fn annotation_classes(&self, attributes: Attributes<'a>) -> Result<Vec<Cow<'a, str>>> {
        self.decode_list(attributes, "RuntimeVisibleAnnotations", |reader| {
            let class = self.read_type(reader)?;
            skip_elements(reader, 0).map(|()| class)
        })
    }

    fn read_annotation(&self, reader: &mut Reader<'a>, depth: usize) -> Result<Annotation<'a>> {
        let class = self.read_type(reader)?;
        let elements = reader.list(|reader| Ok((self.read_text(reader)?, self.read_value(reader, depth)?)))?;
        Ok(Annotation { class, elements })
    }

    fn read_value(&self, reader: &mut Reader<'a>, depth: usize) -> Result<ElementValue<'a>> {
        if depth > MAX_NESTING {
            return Err(Error::Annotation);
        }
        Ok(match reader.u8()? {
            b's' => ElementValue::String(self.read_text(reader)?),
            b'e' => ElementValue::Enum { class: self.read_type(reader)?, constant: self.read_text(reader)? },
            b'c' => ElementValue::Class(self.read_type(reader)?),
            b'@' => ElementValue::Annotation(self.read_annotation(reader, depth + 1)?),
            b'[' => ElementValue::Array(reader.list(|reader| self.read_value(reader, depth + 1))?),
            tag => match (tag, self.pool.get(ConstantIndex(reader.u16()?))?) {
                (b'Z', Constant::Integer(value)) => ElementValue::Boolean(value != 0),
                (b'B' | b'C' | b'S' | b'I', Constant::Integer(value)) => ElementValue::Int(value),
                (b'J', Constant::Long(value)) => ElementValue::Long(value),
                (b'F', Constant::Float(value)) => ElementValue::Float(value),
                (b'D', Constant::Double(value)) => ElementValue::Double(value),
                _ => return Err(Error::Annotation),
            },
        })
    }

    fn read_type(&self, reader: &mut Reader<'a>) -> Result<Cow<'a, str>> {
        fn unwrapped(descriptor: &str) -> &str {
            FieldType::parse(descriptor).ok().and_then(FieldType::class_name).unwrap_or(descriptor)
        }
        Ok(match self.read_text(reader)? {
            Cow::Borrowed(descriptor) => unwrapped(descriptor).into(),
            Cow::Owned(descriptor) => unwrapped(&descriptor).to_owned().into(),
        })
    }
}

fn skip_elements(reader: &mut Reader, depth: usize) -> Result<()> {
    (0..reader.u16()?).try_for_each(|_| reader.u16().and_then(|_| skip_value(reader, depth)))
}

fn skip_value(reader: &mut Reader, depth: usize) -> Result<()> {
    match reader.u8()? {
        _ if depth > MAX_NESTING => Err(Error::Annotation),
        b'@' => reader.u16().and_then(|_| skip_elements(reader, depth + 1)),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        b'e' => reader.u32().map(drop),
        b's' | b'c' | b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => reader.u16().map(drop),
        _ => Err(Error::Annotation),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A class file with nothing but this `RuntimeVisibleAnnotations`. Its constants 2 and 3 are types, and 4 is an int.
    fn annotated(attribute: &[u8]) -> Vec<u8> {
        let text = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
        let pool = [text("RuntimeVisibleAnnotations"), text("Lp/A;"), text("Lp/B;"), vec![3, 0, 0, 0, 7]].concat();
        let header = [0, 1, 0, 1, 0, 0, 0, attribute.len() as u8];
        [&ClassFile::MAGIC.to_be_bytes()[..], &[0, 0, 0, 61, 0, 5], &pool, &[0; 12], &header, attribute].concat()
    }

    #[test]
    fn the_classes_are_found_behind_every_kind_of_value() {
        let nested = [b'@', 0, 3, 0, 1, 0, 1, b'I', 0, 4];
        let array = [&[b'[', 0, 4, b's', 0, 1, b'c', 0, 2, b'e', 0, 2, 0, 1][..], &nested].concat();
        let attribute = [&[0, 2, 0, 2, 0, 1, 0, 1][..], &array, &[0, 3, 0, 0]].concat();
        let bytes = annotated(&attribute);
        let file = ClassFile::parse(&bytes).unwrap();
        assert_eq!(file.annotation_classes(file.attributes).unwrap(), ["p/A", "p/B"]);
        assert_eq!(file.annotations(file.attributes).unwrap()[0].elements[0].1.items().len(), 4);

        let bytes = annotated(&attribute[..attribute.len() - 5]);
        let file = ClassFile::parse(&bytes).unwrap();
        assert_eq!(file.annotation_classes(file.attributes), Err(Error::Truncated));
    }
}
