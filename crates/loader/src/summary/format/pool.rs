//! The constant pool (JVMS 4.4), in HotSpot's three passes: each constant, its indexes, and what they lead to.

use classfile::{Constant, ConstantIndex, ConstantPool, HandleKind, MemberKind, NameAndTypeIndex, Reader, Utf8Index};

use super::names::Legal;
use super::{Checked, Checker, Fault, major};

impl<'a> Checker<'a> {
    /// Returns the tag of the first constant that only a module may have: the access flags decide how it is refused.
    pub(super) fn constant_pool(&mut self) -> Checked<Option<u8>> {
        let mut reader = self.reader;
        let count = self.reader.u16()?;
        ensure!(self, count >= 1, "Illegal constant pool size {count}");
        let mut module_constant = None;
        self.pool = ConstantPool::read_with(&mut reader, |reader, index| {
            self.constant(reader, index.0 == count - 1, index, &mut module_constant)
        })?;
        self.reader = reader;
        if module_constant.is_none() {
            self.legal = vec![Legal::default(); self.pool.count()];
            self.constant_indexes()?;
            self.constant_contents()?;
        }
        Ok(module_constant)
    }

    #[inline(always)]
    fn constant(
        &self,
        reader: &mut Reader<'a>,
        is_last: bool,
        index: ConstantIndex,
        module_constant: &mut Option<u8>,
    ) -> Checked<Constant<'a>> {
        let tag = { *reader }.u8()?;
        let supported_from = |since| match self.major >= since {
            true => Ok(()),
            false => Err(self.fault(format_args!("Class file version does not support constant tag {tag}"))),
        };
        match tag {
            1 | 3 | 4 | 7..=12 => {}
            5 | 6 => {
                ensure!(self, !is_last, "Invalid constant pool entry {}", index.0);
            }
            15 | 16 | 18 => supported_from(major::JAVA_7)?,
            17 => supported_from(major::JAVA_11)?,
            19 | 20 if self.major >= major::JAVA_9 => _ = module_constant.get_or_insert(tag),
            _ => return Err(self.fault(format_args!("Unknown constant tag {tag}"))),
        }
        let constant = Constant::read(reader)?;
        if let Constant::Utf8(text) = constant {
            ensure!(
                self,
                is_modified_utf8(text.0, self.major < major::JAVA_1_4),
                "Illegal UTF8 string in constant pool"
            );
        }
        Ok(constant)
    }

    fn constant_indexes(&mut self) -> Checked {
        let valid = |is_valid: bool, index: u16| match is_valid {
            true => Ok(()),
            false => Err(self.fault(format_args!("Invalid constant pool index {index}"))),
        };
        let utf8 = |index: Utf8Index| valid(self.is_utf8(index.0), index.0);
        let pair = |index: NameAndTypeIndex| valid(self.pool.name_and_type(index).is_ok(), index.0);
        let mut bootstrap_methods = 0;
        for (index, constant) in self.pool.iter() {
            match constant {
                Constant::Class(text) | Constant::String(text) | Constant::MethodType(text) => utf8(text)?,
                Constant::Member { class, name_and_type, .. } => {
                    valid(self.is_class(class.0), class.0)?;
                    pair(name_and_type)?;
                }
                Constant::NameAndType { name, descriptor } => {
                    utf8(name)?;
                    utf8(descriptor)?;
                }
                Constant::MethodHandle { kind, member } => {
                    valid((1..self.pool.count()).contains(&member.0.into()), member.0)?;
                    self.handle_target(index, kind, member.0)?;
                }
                Constant::Dynamic { bootstrap, name_and_type }
                | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                    pair(name_and_type)?;
                    bootstrap_methods = bootstrap_methods.max(u32::from(bootstrap) + 1);
                }
                _ => {}
            }
        }
        self.bootstrap_methods = bootstrap_methods;
        Ok(())
    }

    /// JVMS 4.4.8.
    fn handle_target(&self, handle: ConstantIndex, kind: u8, member: u16) -> Checked {
        use HandleKind::*;
        let is = |wanted| matches!(self.pool.get(ConstantIndex(member)), Ok(Constant::Member { kind, .. }) if kind == wanted);
        let (fits, wanted) = match HandleKind::from_byte(kind) {
            Some(GetField | GetStatic | PutField | PutStatic) => (is(MemberKind::Field), "a field"),
            Some(InvokeVirtual | NewInvokeSpecial) => (is(MemberKind::Method), "a method"),
            Some(InvokeStatic | InvokeSpecial) => {
                (is(MemberKind::Method) || (self.major >= major::JAVA_8 && is(MemberKind::InterfaceMethod)), "a method")
            }
            Some(InvokeInterface) => (is(MemberKind::InterfaceMethod), "an interface method"),
            None => return Err(self.fault(format_args!("Bad method handle kind at constant pool index {}", handle.0))),
        };
        if !fits {
            let class = self.requested;
            return Err(Fault::new(format_args!(
                "Invalid constant pool index {member} in class file {class} (not {wanted})"
            )));
        }
        Ok(())
    }

    fn constant_contents(&mut self) -> Checked {
        for index in 1..self.pool.count() {
            match self.pool.get(ConstantIndex(index as u16)) {
                Ok(Constant::Class(name)) => self.legal_class_name(name.0)?,
                Ok(Constant::NameAndType { name, descriptor }) => self.name_and_type(name.0, descriptor.0)?,
                Ok(Constant::Member { kind, name_and_type, .. }) => {
                    let is_method = kind != MemberKind::Field;
                    let name =
                        self.described_as(name_and_type, is_method, if is_method { "Method" } else { "Field" })?;
                    let text = self.bytes(name);
                    let is_callable = kind != MemberKind::Method || !text.starts_with(b"<") || text == b"<init>";
                    ensure!(self, is_callable, "Bad method name at constant pool index {name}");
                }
                Ok(Constant::Dynamic { name_and_type, .. }) => {
                    _ = self.described_as(name_and_type, false, "CONSTANT_Dynamic")?
                }
                Ok(Constant::InvokeDynamic { name_and_type, .. }) => {
                    _ = self.described_as(name_and_type, true, "Method")?
                }
                Ok(Constant::MethodHandle { kind, member }) => self.handle_name(kind, member.0)?,
                // HotSpot's message needs a name, and uses this one.
                Ok(Constant::MethodType(descriptor)) => _ = self.legal_method_descriptor(b"type", descriptor.0)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn name_and_type(&mut self, name: u16, descriptor: u16) -> Checked {
        if let Some(index) = [descriptor, name].into_iter().find(|&index| self.bytes(index).is_empty()) {
            let class = self.requested;
            return Err(Fault::new(format_args!(
                "Illegal zero length constant pool entry at {index} in class {class}"
            )));
        }
        if self.bytes(descriptor).starts_with(b"(") {
            self.legal_method_name(name)?;
            self.legal_method_descriptor(self.bytes(name), descriptor).map(drop)
        } else {
            self.legal_field_name(name)?;
            self.legal_field_descriptor(name, descriptor)
        }
    }

    /// Checks that the descriptor is, or is not, a method's. Returns the index of the name.
    fn described_as(&self, index: NameAndTypeIndex, is_method: bool, what: &str) -> Checked<u16> {
        let (name, descriptor) = self.pool.name_and_type(index)?;
        if self.bytes(descriptor.0).starts_with(b"(") != is_method {
            return Err(self.illegal_descriptor(what, self.bytes(name.0), descriptor.0));
        }
        Ok(name.0)
    }

    fn handle_name(&self, kind: u8, member: u16) -> Checked {
        let Constant::Member { name_and_type, .. } = self.pool.get(ConstantIndex(member))? else { return Ok(()) };
        let (Utf8Index(name), _) = self.pool.name_and_type(name_and_type)?;
        let is_constructor = self.bytes(name) == b"<init>";
        match HandleKind::from_byte(kind) {
            Some(HandleKind::NewInvokeSpecial) => {
                ensure!(self, is_constructor, "Bad constructor name at constant pool index {name}");
            }
            Some(HandleKind::InvokeVirtual | HandleKind::InvokeStatic | HandleKind::InvokeSpecial) => {
                ensure!(self, !is_constructor, "Bad method name at constant pool index {name}");
            }
            _ => {}
        }
        Ok(())
    }
}

/// JVMS 4.4.7. Unlike a decoder, the JVM accepts half a surrogate pair.
#[inline]
fn is_modified_utf8(bytes: &[u8], allow_overlong: bool) -> bool {
    if bytes.is_ascii() {
        return !bytes.contains(&0);
    }
    let mut rest = bytes;
    loop {
        rest = match *rest {
            [] => return true,
            [0x01..=0x7f, ..] => &rest[1..],
            [0xc0, 0x80, ..] | [0xc2..=0xdf, 0x80..=0xbf, ..] => &rest[2..],
            [0xc0..=0xc1, 0x80..=0xbf, ..] if allow_overlong => &rest[2..],
            [0xe0, 0x80..=0x9f, ..] if !allow_overlong => return false,
            [0xe0..=0xef, 0x80..=0xbf, 0x80..=0xbf, ..] => &rest[3..],
            _ => return false,
        };
    }
}
