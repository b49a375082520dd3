//! The constant pool (JVMS 4.4), in HotSpot's three passes: each constant, its indexes, and what they lead to.

use classfile::{Constant, ConstantIndex, ConstantPool, HandleKind, MemberKind, NameAndTypeIndex, Utf8Index};

use super::{Checked, Checker, Fault, major};

impl Checker<'_> {
    /// Returns the tag of the first constant that only a module may have: the access flags decide how it is refused.
    pub(super) fn read_constants(&mut self) -> Checked<Option<u8>> {
        let mut reader = self.reader;
        let count = self.reader.u16()?;
        ensure!(self, count >= 1, "Illegal constant pool size {count}");
        let mut module_constant = None;
        let allow_overlong = self.major < major::JAVA_1_4;
        self.pool = ConstantPool::read_with(
            &mut reader,
            |index, tag| match tag {
                1 | 3 | 4 | 7..=12 => Ok(()),
                _ => self.rare_tag(tag, index.0, count, &mut module_constant),
            },
            |text| {
                ensure!(self, is_modified_utf8(text.0, allow_overlong), "Illegal UTF8 string in constant pool");
                Ok(())
            },
        )?;
        self.reader = reader;
        Ok(module_constant)
    }

    pub(super) fn check_constants(&mut self) -> Checked {
        // One pass does the work of the last two, unless there is a fault and their order matters.
        for index in self.pool.referring() {
            let Ok(constant) = self.pool.get(index) else { continue };
            if let Err(fault) = self.constant_indexes(index, constant).and_then(|()| self.constant_contents(constant)) {
                self.pool.iter().try_for_each(|(index, constant)| self.constant_indexes(index, constant))?;
                return Err(fault);
            }
        }
        Ok(())
    }

    fn rare_tag(&self, tag: u8, index: u16, count: u16, module_constant: &mut Option<u8>) -> Checked {
        match tag {
            5 | 6 => {
                ensure!(self, index + 1 < count, "Invalid constant pool entry {index}");
            }
            15..=18 => {
                let since = if tag == 17 { major::JAVA_11 } else { major::JAVA_7 };
                ensure!(self, self.major >= since, "Class file version does not support constant tag {tag}");
            }
            19 | 20 if self.major >= major::JAVA_9 => _ = module_constant.get_or_insert(tag),
            _ => return Err(self.fault(format_args!("Unknown constant tag {tag}"))),
        }
        Ok(())
    }

    #[inline(always)]
    fn constant_indexes(&self, index: ConstantIndex, constant: Constant) -> Checked {
        let valid = |is_valid: bool, index: u16| match is_valid {
            true => Ok(()),
            false => Err(self.fault(format_args!("Invalid constant pool index {index}"))),
        };
        let utf8 = |index: Utf8Index| valid(self.is_utf8(index.0), index.0);
        let pair = |index: NameAndTypeIndex| valid(self.pool.name_and_type(index).is_ok(), index.0);
        match constant {
            Constant::Class(text) | Constant::String(text) | Constant::MethodType(text) => utf8(text),
            Constant::Member { class, name_and_type, .. } => {
                valid(self.is_class(class.0), class.0).and_then(|()| pair(name_and_type))
            }
            Constant::NameAndType { name, descriptor } => utf8(name).and_then(|()| utf8(descriptor)),
            Constant::MethodHandle { kind, member } => {
                valid((1..self.pool.count()).contains(&member.0.into()), member.0)?;
                self.handle_target(index, kind, member.0)
            }
            Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
                pair(name_and_type)
            }
            _ => Ok(()),
        }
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

    #[inline(always)]
    fn constant_contents(&mut self, constant: Constant) -> Checked {
        match constant {
            Constant::Class(name) => self.legal_class_name(name.0),
            Constant::NameAndType { name, descriptor } => self.name_and_type(name.0, descriptor.0),
            Constant::Member { kind, name_and_type, .. } => {
                let is_method = kind != MemberKind::Field;
                let name = self.described_as(name_and_type, is_method, if is_method { "Method" } else { "Field" })?;
                let text = self.bytes(name);
                let is_callable = kind != MemberKind::Method || !text.starts_with(b"<") || text == b"<init>";
                ensure!(self, is_callable, "Bad method name at constant pool index {name}");
                Ok(())
            }
            Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                self.bootstrap_methods = self.bootstrap_methods.max(u32::from(bootstrap) + 1);
                let is_call = matches!(constant, Constant::InvokeDynamic { .. });
                self.described_as(name_and_type, is_call, if is_call { "Method" } else { "CONSTANT_Dynamic" }).map(drop)
            }
            Constant::MethodHandle { kind, member } => self.handle_name(kind, member.0),
            // HotSpot's message needs a name, and uses this one.
            Constant::MethodType(descriptor) => self.legal_method_descriptor(b"type", descriptor.0).map(drop),
            _ => Ok(()),
        }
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
    if is_plain(bytes) {
        return true;
    }
    let mut rest = bytes;
    loop {
        rest = match *rest {
            [] => return true,
            _ if rest.first_chunk::<8>().is_some_and(|word| is_plain(word)) => &rest[8..],
            [0x01..=0x7f, ..] => &rest[1..],
            [0xc0, 0x80, ..] | [0xc2..=0xdf, 0x80..=0xbf, ..] => &rest[2..],
            [0xc0..=0xc1, 0x80..=0xbf, ..] if allow_overlong => &rest[2..],
            [0xe0, 0x80..=0x9f, ..] if !allow_overlong => return false,
            [0xe0..=0xef, 0x80..=0xbf, 0x80..=0xbf, ..] => &rest[3..],
            _ => return false,
        };
    }
}

/// Whether every byte is between 1 and 127. Most texts are short, and this looks at eight bytes at a time.
#[inline]
fn is_plain(bytes: &[u8]) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    let flaws = |word: &[u8; 8]| {
        let word = u64::from_ne_bytes(*word);
        (word | word.wrapping_sub(ONES)) & (ONES << 7)
    };
    match bytes.last_chunk() {
        Some(last) => bytes.as_chunks().0.iter().fold(flaws(last), |all, word| all | flaws(word)) == 0,
        None => bytes.iter().all(|byte| (1..0x80).contains(byte)),
    }
}
