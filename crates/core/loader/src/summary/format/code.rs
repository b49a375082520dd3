//! The `Code` attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14).

use rustc_hash::FxHashSet;

use super::attributes::{Attribute, Place};
use super::names::{FIELD_DESCRIPTOR, FIELD_NAME};
use super::{Checked, Checker, Fault, first_repeated, major, text};
use crate::scratch::{Scratch, scratch};

/// What makes an entry of a local variable table distinct: its slot, start and length, above the index of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash)]
struct Variable(u64);

/// The entries of one method's `LocalVariableTable`s and `LocalVariableTypeTable`s.
pub(super) struct Variables {
    declared: Scratch<Variable>,
    generic: Scratch<Variable>,
}

impl Variables {
    pub(super) fn new() -> Self {
        Self { declared: scratch!(Variable), generic: scratch!(Variable) }
    }

    pub(super) fn clear(&mut self) {
        self.declared.clear();
        self.generic.clear();
    }
}

impl Checker<'_> {
    pub(super) fn code(&mut self, length: u32, arguments: u16, variables: &mut Variables) -> Checked {
        let before = self.reader.rest().len();
        let ([_, max_locals], code_length) = (self.words()?, self.reader.u32()?);
        ensure!(self, arguments <= max_locals, "Arguments can't fit into locals");
        ensure!(self, (1..=0xffff).contains(&code_length), "Invalid method Code length {code_length}");
        self.skip(code_length)?;
        let code_length = code_length as u16;

        let handler_count = self.reader.u16()?;
        for [start, end, target, class] in self.table(handler_count)? {
            ensure!(self, start < end && end <= code_length, "Illegal exception table range");
            ensure!(self, target < code_length, "Illegal exception table handler");
            ensure!(self, class == 0 || self.is_class(class), "Catch type in exception table has bad constant type");
        }

        let attribute_count = self.reader.u16()?;
        self.attributes(Place::Code, attribute_count, |checker, attribute, length, _| match attribute {
            Attribute::LineNumberTable => checker.line_numbers(length, code_length),
            Attribute::LocalVariableTable | Attribute::LocalVariableTypeTable => {
                checker.local_variables(attribute, length, code_length, max_locals, variables)
            }
            _ => checker.skip(length),
        })?;
        ensure!(self, before - self.reader.rest().len() == length as usize, "Code segment has wrong length");
        Ok(())
    }

    fn line_numbers(&mut self, length: u32, code_length: u16) -> Checked {
        let count = self.reader.u16()?;
        ensure!(self, length == 2 + 4 * u32::from(count), "LineNumberTable attribute has wrong length");
        let are_inside = self.table(count)?.all(|[start, _]| start < code_length);
        ensure!(self, are_inside, "Invalid pc in LineNumberTable");
        Ok(())
    }

    #[inline(never)]
    fn local_variables(
        &mut self,
        table: Attribute,
        table_length: u32,
        code_length: u16,
        max_locals: u16,
        variables: &mut Variables,
    ) -> Checked {
        let count = self.reader.u16()?;
        ensure!(self, table_length == 2 + 10 * u32::from(count), "{table:?} has wrong length");
        let is_generic = table == Attribute::LocalVariableTypeTable;
        let list: &mut Vec<_> = if is_generic { &mut variables.generic } else { &mut variables.declared };
        for [start, length, name, descriptor, slot] in self.table(count)? {
            ensure!(self, start < code_length, "Invalid start_pc {start} in {table:?}");
            ensure!(self, length <= code_length - start, "Invalid length {length} in {table:?}");
            if !(self.is_known(name, FIELD_NAME) && self.is_known(descriptor, FIELD_DESCRIPTOR)) {
                self.variable_texts(table, name, descriptor)?;
            }
            let is_wide = !is_generic && matches!(self.bytes(descriptor), b"J" | b"D");
            ensure!(self, slot.saturating_add(is_wide.into()) < max_locals, "Invalid index {slot} in {table:?}");
            list.push(Variable([slot, start, length, name].iter().fold(0, |all, &word| all << 16 | u64::from(word))));
        }
        Ok(())
    }

    #[inline(never)]
    fn variable_texts(&self, table: Attribute, name: u16, descriptor: u16) -> Checked {
        ensure!(self, self.is_utf8(name), "Name index {name} in {table:?} has bad constant type");
        ensure!(self, self.is_utf8(descriptor), "Signature index {descriptor} in {table:?} has bad constant type");
        self.legal_field_name(name)?;
        if table == Attribute::LocalVariableTable { self.legal_field_descriptor(name, descriptor) } else { Ok(()) }
    }

    pub(super) fn distinct_variables(&self, Variables { declared, generic }: &Variables) -> Checked {
        // Most methods list their variables by rising slot.
        let is_rising = || generic.is_empty() && declared.is_sorted_by(|one, next| one < next);
        if declared.is_empty() || self.major < major::JAVA_5 || is_rising() {
            return Ok(());
        }
        let name = |variable: &Variable| text(self.bytes(variable.0 as u16));
        let distinct = |variables: &[Variable], table: Attribute| match first_repeated(variables) {
            Some(twice) => Err(self.fault(format_args!("Duplicated {table:?} attribute entry for '{}'", name(twice)))),
            None => Ok(()),
        };
        distinct(declared, Attribute::LocalVariableTable)?;
        let stray = if generic.len() <= 16 {
            generic.iter().find(|variable| !declared.contains(variable))
        } else {
            let declared: FxHashSet<_> = declared.iter().collect();
            generic.iter().find(|variable| !declared.contains(variable))
        };
        if let Some(stray) = stray {
            let (name, class) = (name(stray), self.requested);
            return Err(Fault::new(format_args!(
                "LVTT entry for '{name}' in class file {class} does not match any LVT entry"
            )));
        }
        distinct(generic, Attribute::LocalVariableTypeTable)
    }
}
