//! Fields (JVMS 4.5) and methods (JVMS 4.6).

use classfile::{Constant, ConstantIndex};

use super::attributes::{Attribute, Place};
use super::code::Variables;
use super::flag::*;
use super::{Checked, Checker, Fault, first_repeated, major, text};
use crate::Name;
use crate::scratch::scratch;

const MAX_ARGUMENT_SLOTS: u16 = 255;

/// The indexes of the name and the descriptor of a member.
type Key = [u16; 2];

impl Checker<'_> {
    pub(super) fn fields(&mut self) -> Checked {
        self.members("field", Self::field)
    }

    pub(super) fn methods(&mut self) -> Checked {
        let mut variables = Variables::new();
        self.members("method", |checker| checker.method(&mut variables))
    }

    fn members(&mut self, what: &str, mut member: impl FnMut(&mut Self) -> Checked<Key>) -> Checked {
        let count = self.reader.u16()?;
        let mut keys = scratch!(Key);
        for _ in 0..count {
            keys.push(member(self)?);
        }
        // Numbers compare faster. But texts that Rust cannot hold may share one, and in a cut file some have none.
        let interned = |index: u16| self.names[usize::from(index)];
        let mut names = scratch!((Name, Name));
        names.extend(keys.iter().map_while(|&[name, descriptor]| interned(name).zip(interned(descriptor))));
        if names.len() == keys.len() && first_repeated(&names).is_none() {
            return Ok(());
        }
        let texts: Vec<_> = keys.iter().map(|key| key.map(|index| self.bytes(index))).collect();
        let Some(&[name, descriptor]) = first_repeated(&texts) else { return Ok(()) };
        let (name, descriptor) = (text(name), text(descriptor).replace('/', "."));
        Err(self.fault(format_args!("Duplicate {what} name \"{name}\" with signature \"{descriptor}\"")))
    }

    fn field(&mut self) -> Checked<Key> {
        let [flags, name, descriptor, attribute_count] = self.words()?;
        let flags = flags & OF_FIELD;
        if !self.are_field_modifiers(flags) {
            return Err(Fault::new(format_args!("Illegal field modifiers in class {}: 0x{flags:X}", self.requested)));
        }
        ensure!(self, self.is_utf8(name), "Invalid constant pool index {name} for field name");
        self.legal_field_name(name)?;
        ensure!(self, self.is_utf8(descriptor), "Invalid constant pool index {descriptor} for field signature");
        self.legal_field_descriptor(name, descriptor)?;
        self.attributes(Place::Field, attribute_count, |checker, attribute, length, seen| {
            if attribute != Attribute::ConstantValue || flags & STATIC == 0 {
                return checker.skip(length);
            }
            ensure!(checker, !seen.contains(attribute), "Duplicate ConstantValue attribute");
            ensure!(checker, length == 2, "Invalid ConstantValue field attribute length {length}");
            checker.constant_value(descriptor)
        })?;
        Ok([name, descriptor])
    }

    fn are_field_modifiers(&self, flags: u16) -> bool {
        if self.access.is_interface() {
            let ignored = if self.major >= major::JAVA_5 { SYNTHETIC } else { SYNTHETIC | ENUM };
            return flags & !ignored == PUBLIC | STATIC | FINAL;
        }
        (flags & VISIBILITY).count_ones() <= 1 && flags & (FINAL | VOLATILE) != FINAL | VOLATILE
    }

    /// JVMS 4.7.2.
    fn constant_value(&mut self, descriptor: u16) -> Checked {
        let index = self.reader.u16()?;
        let is_in_pool = (1..self.pool.count()).contains(&index.into());
        ensure!(self, is_in_pool, "Bad initial value index {index} in ConstantValue attribute");
        match (self.bytes(descriptor), self.pool.get(ConstantIndex(index))) {
            (b"J", Ok(Constant::Long(_)))
            | (b"F", Ok(Constant::Float(_)))
            | (b"D", Ok(Constant::Double(_)))
            | (b"B" | b"C" | b"S" | b"Z" | b"I", Ok(Constant::Integer(_)))
            | (b"Ljava/lang/String;", Ok(Constant::String(_))) => Ok(()),
            ([b'L', ..], _) => Err(self.fault(format_args!("Bad string initial value"))),
            ([b'[', ..], _) => Err(self.fault(format_args!("Unable to set initial value {index}"))),
            _ => Err(self.fault(format_args!("Inconsistent constant value type"))),
        }
    }

    fn method(&mut self, variables: &mut Variables) -> Checked<Key> {
        let [flags, name_index, descriptor, attribute_count] = self.words()?;
        ensure!(self, self.is_utf8(name_index), "Illegal constant pool index {name_index} for method name");
        self.legal_method_name(name_index)?;
        ensure!(self, self.is_utf8(descriptor), "Illegal constant pool index {descriptor} for method signature");
        let name = self.bytes(name_index);
        let flags = self.method_modifiers(flags, name)?;
        let arguments = self.legal_method_descriptor(name, descriptor)?.saturating_add((flags & STATIC == 0).into());
        ensure!(self, arguments <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");

        let needs_code = flags & (NATIVE | ABSTRACT) == 0;
        variables.clear();
        let seen =
            self.attributes(Place::Method, attribute_count, |checker, attribute, length, _| match attribute {
                Attribute::Code => {
                    ensure!(checker, needs_code, "Code attribute in native or abstract methods");
                    checker.code(length, arguments, variables)
                }
                Attribute::Exceptions => checker.exceptions(length),
                Attribute::MethodParameters => {
                    let entries = 4 * u32::from(checker.reader.u8()?);
                    if length != 1 + entries {
                        let message =
                            format!("Invalid MethodParameters method attribute length {length} in class file");
                        return Err(Fault::new(message));
                    }
                    checker.skip(entries)
                }
                _ => checker.skip(length),
            })?;
        let has_code = seen.contains(Attribute::Code);
        ensure!(self, has_code || !needs_code, "Absent Code attribute in method that is not native or abstract");
        self.distinct_variables(variables)?;
        Ok([name_index, descriptor])
    }

    /// Returns the flags that count: those of a static initialiser do not.
    fn method_modifiers(&self, flags: u16, name: &[u8]) -> Checked<u16> {
        let class = self.requested;
        if name == b"<clinit>" {
            ensure!(self, self.major < major::JAVA_7 || flags & STATIC != 0, "Method <clinit> is not static");
            return Ok(STATIC);
        }
        if !self.are_method_modifiers(flags, name == b"<init>") {
            let name = text(name);
            return Err(Fault::new(format_args!("Method {name} in class {class} has illegal modifiers: 0x{flags:X}")));
        }
        if name == b"<init>" && self.access.is_interface() {
            return Err(Fault::new(format_args!("Interface cannot have a method named <init>, class file {class}")));
        }
        Ok(flags)
    }

    fn are_method_modifiers(&self, flags: u16, is_constructor: bool) -> bool {
        let since = |major, flags| if self.major >= major { flags } else { 0 };
        let strict = STRICT & !since(major::JAVA_17, STRICT);
        let not_with_abstract = FINAL | NATIVE | PRIVATE | STATIC | since(major::JAVA_5, SYNCHRONIZED | strict);
        let has = |any| flags & any != 0;
        let is_consistent = !has(ABSTRACT) || !has(not_with_abstract);
        let has_one_visibility = (flags & VISIBILITY).count_ones() <= 1;
        match self.access.is_interface() {
            true if self.major >= major::JAVA_8 => {
                has(PUBLIC) != has(PRIVATE) && !has(NATIVE | PROTECTED | FINAL | SYNCHRONIZED) && is_consistent
            }
            true if self.major >= major::JAVA_5 => has(PUBLIC) && has(ABSTRACT) && has_one_visibility && is_consistent,
            true => has(PUBLIC) && has(ABSTRACT) && !has(STATIC | FINAL | NATIVE),
            false if is_constructor => {
                has_one_visibility
                    && !has(STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | since(major::JAVA_5, BRIDGE))
            }
            false => has_one_visibility && is_consistent,
        }
    }

    /// JVMS 4.7.5.
    fn exceptions(&mut self, length: u32) -> Checked {
        let count = self.reader.u16()?;
        for [class] in self.table(count)? {
            ensure!(self, self.is_class(class), "Exception name has bad type at constant pool {class}");
        }
        ensure!(self, length == 2 + 2 * u32::from(count), "Exceptions attribute has wrong length");
        Ok(())
    }
}
