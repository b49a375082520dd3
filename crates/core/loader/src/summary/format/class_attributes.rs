//! The attributes of the class itself (JVMS 4.7).

use classfile::{Constant, ConstantIndex, NameAndTypeIndex, Reader};
use smallvec::SmallVec;

use super::attributes::{Attribute, Place};
use super::{Checked, Checker, Fault, first_repeated, flag, major};
use crate::scratch::scratch;

/// HotSpot looks into these after all others, in this order.
const CHECKED_LAST: [Attribute; 4] =
    [Attribute::InnerClasses, Attribute::NestMembers, Attribute::Record, Attribute::PermittedSubclasses];

impl<'a> Checker<'a> {
    pub(super) fn class_attributes(&mut self) -> Checked {
        let mut put_off = SmallVec::<[(Attribute, u32, Reader<'a>); 4]>::new();
        let count = self.reader.u16()?;
        let seen = self.attributes(Place::Class, count, |checker, attribute, length, seen| {
            match attribute {
                Attribute::SourceFile => return checker.source_file(),
                Attribute::EnclosingMethod => return checker.enclosing_method(length),
                Attribute::BootstrapMethods => return checker.bootstrap_methods(length),
                Attribute::NestHost => {
                    let is_alone = !seen.contains(Attribute::NestMembers);
                    ensure!(checker, is_alone, "Conflicting NestMembers and NestHost attributes");
                    return checker.nest_host(length);
                }
                Attribute::NestMembers => {
                    ensure!(
                        checker,
                        !seen.contains(Attribute::NestHost),
                        "Conflicting NestHost and NestMembers attributes"
                    );
                }
                Attribute::PermittedSubclasses if checker.access.is_final() => {
                    let class = checker.requested;
                    return Err(Fault::new(format_args!("PermittedSubclasses attribute in final class file {class}")));
                }
                _ => {}
            }
            put_off.push((attribute, length, checker.reader));
            checker.skip(length)
        })?;

        let end = self.reader;
        for wanted in CHECKED_LAST {
            let Some(&(attribute, length, start)) = put_off.iter().find(|entry| entry.0 == wanted) else { continue };
            self.reader = start;
            let count = self.reader.u16()?;
            match attribute {
                Attribute::InnerClasses => self.inner_classes(count)?,
                Attribute::NestMembers => self.class_list(count, "Nest member")?,
                Attribute::PermittedSubclasses => self.class_list(count, "Permitted subclass")?,
                _ => (0..count).try_for_each(|_| self.record_component())?,
            }
            let fits = start.rest().len() - self.reader.rest().len() == length as usize || self.major < major::JAVA_5;
            ensure!(self, fits || attribute != Attribute::Record, "Record attribute has wrong length");
            ensure!(self, fits, "Wrong {attribute:?} attribute length");
        }
        self.reader = end;
        let has_bootstrap_methods = seen.contains(Attribute::BootstrapMethods);
        ensure!(self, self.bootstrap_methods.get() == 0 || has_bootstrap_methods, "Missing BootstrapMethods attribute");
        Ok(())
    }

    fn source_file(&mut self) -> Checked {
        let name = self.reader.u16()?;
        ensure!(self, self.is_utf8(name), "Invalid SourceFile attribute at constant pool index {name}");
        Ok(())
    }

    fn enclosing_method(&mut self, length: u32) -> Checked {
        ensure!(self, length == 4, "Wrong EnclosingMethod attribute length {length}");
        let [class, method] = self.words()?;
        ensure!(self, class != 0, "Invalid class index in EnclosingMethod attribute");
        ensure!(self, self.is_class(class), "Invalid or out-of-bounds class index in EnclosingMethod attribute");
        let is_method = method == 0 || self.pool.name_and_type(NameAndTypeIndex(method)).is_ok();
        ensure!(self, is_method, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
        Ok(())
    }

    fn nest_host(&mut self, length: u32) -> Checked {
        ensure!(self, length == 2, "Wrong NestHost attribute length");
        self.class_list(1, "Nest-host")
    }

    fn class_list(&mut self, count: u16, what: &str) -> Checked {
        for [class] in self.table(count)? {
            ensure!(self, self.is_class(class), "{what} class_info_index {class} has bad constant type");
        }
        Ok(())
    }

    fn bootstrap_methods(&mut self, length: u32) -> Checked {
        ensure!(self, length >= 2, "Invalid BootstrapMethods attribute length {length}");
        { self.reader }.take(length as usize)?;
        let count = self.reader.u16()?;
        ensure!(self, self.bootstrap_methods.get() <= count.into(), "Short length on BootstrapMethods");
        let mut used = 2;
        for _ in 0..count {
            let [method, argument_count] = self.words()?;
            let is_handle = matches!(self.pool.get(ConstantIndex(method)), Ok(Constant::MethodHandle { .. }));
            ensure!(self, is_handle, "bootstrap_method_index {method} has bad constant type");
            used += 4 + 2 * u64::from(argument_count);
            let fits = used <= length.into();
            ensure!(self, fits, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
            for [argument] in self.table(argument_count)? {
                ensure!(self, self.is_loadable(argument), "argument_index {argument} has bad constant type");
            }
        }
        ensure!(self, used == length.into(), "Bad length on BootstrapMethods");
        Ok(())
    }

    /// JVMS 4.4, table C.
    fn is_loadable(&self, index: u16) -> bool {
        use Constant::*;
        self.pool.get(ConstantIndex(index)).is_ok_and(|constant| {
            !matches!(constant, Utf8(_) | Member { .. } | NameAndType { .. } | InvokeDynamic { .. })
        })
    }

    fn inner_classes(&mut self, count: u16) -> Checked {
        let mut entries = scratch!([u16; 4]);
        for [inner, outer, name, flags] in self.table(count)? {
            ensure!(self, self.is_class(inner), "inner_class_info_index {inner} has bad constant type");
            ensure!(self, outer == 0 || self.is_class(outer), "outer_class_info_index {outer} has bad constant type");
            ensure!(self, !self.is_array(outer), "Outer class is an array class");
            ensure!(self, name == 0 || self.is_utf8(name), "inner_name_index {name} has bad constant type");
            ensure!(self, inner != outer, "Class is both outer and inner class");
            let flags = self.class_modifiers(flags, flag::OF_CLASS | flag::VISIBILITY | flag::STATIC)?;
            entries.push([inner, outer, name, flags]);
        }
        // Two entries for one class make HotSpot drop the attribute, unless they are identical.
        let classes: SmallVec<[_; 32]> = entries.iter().map(|entry| entry[0]).collect();
        if let Some(&repeated) = first_repeated(&classes) {
            let mut same_class = entries.iter().filter(|entry| entry[0] == repeated);
            let is_tolerated = same_class.next() != same_class.next() || self.major < major::JAVA_5;
            ensure!(self, is_tolerated, "Duplicate entry in InnerClasses attribute");
        }
        Ok(())
    }

    fn record_component(&mut self) -> Checked {
        let [name, descriptor, attribute_count] = self.words()?;
        ensure!(self, self.is_utf8(name), "Invalid constant pool index {name} for name in Record attribute");
        self.legal_field_name(name)?;
        let is_text = self.is_utf8(descriptor);
        ensure!(self, is_text, "Invalid constant pool index {descriptor} for descriptor in Record attribute");
        self.legal_field_descriptor(name, descriptor)?;
        self.attributes(Place::Component, attribute_count, |checker, _, length, _| checker.skip(length)).map(drop)
    }
}
