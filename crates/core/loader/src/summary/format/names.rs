//! Names (JVMS 4.2) and descriptors (JVMS 4.3).

use std::cell::Cell;

use super::letters::{is_binary_name, is_identifier, is_unqualified};
use super::{Checked, Checker, Fault, major, text};

const MAX_DIMENSIONS: usize = 255;

/// What one `Utf8` constant has been found good for, so that no text is scanned twice.
#[derive(Clone, Default)]
pub(super) struct Legal(pub(super) Cell<u32>);

const CLASS_NAME: u32 = 1 << 16;
pub(super) const FIELD_NAME: u32 = 2 << 16;
const METHOD_NAME: u32 = 4 << 16;
pub(super) const FIELD_DESCRIPTOR: u32 = 8 << 16;
/// The low half then has the slots that the parameters take up.
const METHOD_DESCRIPTOR: u32 = 16 << 16;
/// It is ASCII, and so good as a text in a class file of any version.
pub(super) const PLAIN: u32 = 32 << 16;

impl Checker<'_> {
    #[inline(always)]
    pub(super) fn is_known(&self, index: u16, usage: u32) -> bool {
        self.legal.get(usize::from(index)).is_some_and(|legal| legal.0.get() & usage != 0)
    }

    #[inline(always)]
    pub(super) fn legal_class_name(&self, index: u16) -> Checked {
        if self.is_known(index, CLASS_NAME) { Ok(()) } else { self.scan_class_name(index) }
    }

    #[inline(always)]
    pub(super) fn legal_field_name(&self, index: u16) -> Checked {
        if self.is_known(index, FIELD_NAME) { Ok(()) } else { self.scan_field_name(index) }
    }

    #[inline(always)]
    pub(super) fn legal_method_name(&self, index: u16) -> Checked {
        if self.is_known(index, METHOD_NAME) { Ok(()) } else { self.scan_method_name(index) }
    }

    #[inline(always)]
    pub(super) fn legal_field_descriptor(&self, name: u16, index: u16) -> Checked {
        if self.is_known(index, FIELD_DESCRIPTOR) { Ok(()) } else { self.scan_field_descriptor(name, index) }
    }

    /// Returns the number of slots that the parameters take up.
    #[inline(always)]
    pub(super) fn legal_method_descriptor(&self, name: &[u8], index: u16) -> Checked<u16> {
        let suits_name = match name {
            b"<clinit>" if self.major >= major::JAVA_7 => self.bytes(index) == b"()V",
            [b'<', ..] => self.bytes(index).ends_with(b")V"),
            _ => true,
        };
        if !suits_name {
            return Err(self.illegal_descriptor("Method", name, index));
        }
        if !self.is_known(index, METHOD_DESCRIPTOR) {
            self.scan_method_descriptor(name, index)?;
        }
        Ok(self.legal[usize::from(index)].0.get() as u16)
    }

    #[inline(never)]
    fn scan_class_name(&self, index: u16) -> Checked {
        let name = self.bytes(index);
        let is_legal = match name {
            [b'[', ..] => self.skip_field_type(name)?.is_some_and(<[u8]>::is_empty),
            _ if self.major < major::JAVA_5 => is_identifier(name, true),
            _ => is_binary_name(name),
        };
        ensure!(self, is_legal, "Illegal class name \"{}\"", text(name));
        self.learn(index, CLASS_NAME)
    }

    #[inline(never)]
    fn scan_field_name(&self, index: u16) -> Checked {
        let name = self.bytes(index);
        if !self.is_unqualified(name, false) {
            return Err(self.illegal_name("field", name));
        }
        self.learn(index, FIELD_NAME)
    }

    #[inline(never)]
    fn scan_method_name(&self, index: u16) -> Checked {
        let name = self.bytes(index);
        if !matches!(name, b"<init>" | b"<clinit>") && !self.is_unqualified(name, true) {
            return Err(self.illegal_name("method", name));
        }
        self.learn(index, METHOD_NAME)
    }

    #[inline(never)]
    fn scan_field_descriptor(&self, name: u16, index: u16) -> Checked {
        if !self.skip_field_type(self.bytes(index))?.is_some_and(<[u8]>::is_empty) {
            return Err(self.illegal_descriptor("Field", self.bytes(name), index));
        }
        self.learn(index, FIELD_DESCRIPTOR)
    }

    #[inline(never)]
    fn scan_method_descriptor(&self, name: &[u8], index: u16) -> Checked {
        let slots = self.parameter_slots(self.bytes(index))?;
        let slots = slots.ok_or_else(|| self.illegal_descriptor("Method", name, index))?;
        self.learn(index, METHOD_DESCRIPTOR | u32::from(slots))
    }

    fn parameter_slots(&self, descriptor: &[u8]) -> Checked<Option<u16>> {
        let [b'(', parameters @ ..] = descriptor else { return Ok(None) };
        let (mut rest, mut slots) = (parameters, 0_u16);
        while let Some(after) = self.skip_field_type(rest)? {
            slots = slots.saturating_add(if matches!(rest, [b'J' | b'D', ..]) { 2 } else { 1 });
            rest = after;
        }
        let is_legal = match rest {
            b")V" => true,
            [b')', result @ ..] => self.skip_field_type(result)?.is_some_and(<[u8]>::is_empty),
            _ => false,
        };
        Ok(is_legal.then_some(slots))
    }

    /// What follows the field type that `descriptor` starts with, if it does.
    fn skip_field_type<'d>(&self, descriptor: &'d [u8]) -> Checked<Option<&'d [u8]>> {
        let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
        ensure!(self, dimensions <= MAX_DIMENSIONS, "Array type descriptor has more than 255 dimensions");
        match &descriptor[dimensions..] {
            [b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z', rest @ ..] => Ok(Some(rest)),
            [b'L', rest @ ..] => {
                let Some(end) = memchr::memchr(b';', rest) else { return Ok(None) };
                if self.major < major::JAVA_5 {
                    return Ok(is_identifier(&rest[..end], true).then(|| &rest[end + 1..]));
                }
                let is_legal = is_binary_name(&rest[..end]);
                ensure!(self, is_legal, "Class name is empty or contains illegal character in descriptor");
                Ok(Some(&rest[end + 1..]))
            }
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn is_unqualified(&self, name: &[u8], of_method: bool) -> bool {
        if self.major < major::JAVA_5 { is_identifier(name, false) } else { is_unqualified(name, of_method) }
    }

    #[cold]
    fn illegal_name(&self, what: &str, name: &[u8]) -> Fault {
        Fault::new(format_args!("Illegal {what} name \"{}\" in class {}", text(name), self.requested))
    }

    #[cold]
    pub(super) fn illegal_descriptor(&self, what: &str, name: &[u8], descriptor: u16) -> Fault {
        let (name, class, descriptor) = (text(name), self.requested, text(self.bytes(descriptor)));
        Fault::new(format_args!("{what} \"{name}\" in class {class} has illegal signature \"{descriptor}\""))
    }
}
