//! The constant pool (JVMS 4.4), in HotSpot's three passes: each constant, its indexes, and what they lead to.

use classfile::{Constant, ConstantIndex, ConstantPool, HandleKind, MemberKind, NameAndTypeIndex, Utf8Index};

use super::letters::{is_modified_utf8, is_plain};
use super::names::PLAIN;
use super::{Checked, Checker, Fault, major, out_of_line};
use crate::scratch::scratch;

/// JVMS table 4.4-B.
pub(super) mod tag {
    pub(crate) const UTF8: u8 = 1;
    pub(crate) const CLASS: u8 = 7;
    pub(crate) const STRING: u8 = 8;
    pub(crate) const FIELD: u8 = 9;
    pub(crate) const METHOD: u8 = 10;
    pub(crate) const INTERFACE_METHOD: u8 = 11;
    pub(crate) const NAME_AND_TYPE: u8 = 12;
    pub(crate) const METHOD_HANDLE: u8 = 15;
    pub(crate) const METHOD_TYPE: u8 = 16;
    pub(crate) const DYNAMIC: u8 = 17;
    pub(crate) const INVOKE_DYNAMIC: u8 = 18;
    pub(crate) const MODULE: u8 = 19;
    pub(crate) const PACKAGE: u8 = 20;
}

impl<'a> Checker<'a> {
    /// Returns the tag of the first constant that only a module may have: the access flags decide how it is refused.
    /// The texts are left to [`check_texts`](Self::check_texts), unless one of them comes before another fault.
    pub(super) fn read_constants(&mut self) -> Checked<Option<u8>> {
        let count = { self.reader }.u16()?;
        ensure!(self, count >= 1, "Illegal constant pool size {count}");
        let mut reader = self.reader;
        if let Ok(pool) = ConstantPool::read(&mut reader) {
            let rare =
                [tag::METHOD_HANDLE, tag::METHOD_TYPE, tag::DYNAMIC, tag::INVOKE_DYNAMIC, tag::MODULE, tag::PACKAGE];
            let is_allowed = |tag| self.major >= first_major_with(tag) && tag < tag::MODULE;
            if pool.count() == count.into()
                && rare.into_iter().all(|tag| is_allowed(tag) || pool.with_tag(tag).next().is_none())
            {
                (self.pool, self.reader) = (pool, reader);
                return Ok(None);
            }
        }
        self.read_constants_in_order(count)
    }

    #[cold]
    fn read_constants_in_order(&mut self, count: u16) -> Checked<Option<u8>> {
        let (mut reader, mut module_constant) = (self.reader, None);
        self.pool = ConstantPool::read_with(
            &mut reader,
            |index, tag| self.check_tag(tag, index.0, count, &mut module_constant),
            |text| self.check_text(text.0),
        )?;
        self.reader = reader;
        Ok(module_constant)
    }

    /// JVMS 4.4.7, for the texts that no earlier class file has had.
    pub(super) fn check_texts(&self) -> Checked {
        // Without a branch, which could not be predicted.
        let (mut unknown, mut count) = (scratch!(u16).filled(self.pool.count(), 0), 0);
        for (ConstantIndex(index), _) in self.pool.with_tag(tag::UTF8) {
            unknown[count] = index;
            count += usize::from(!self.is_known(index, PLAIN));
        }
        for &index in &unknown[..count] {
            let text = self.bytes(index);
            if is_plain(text) { self.learn(index, PLAIN) } else { self.check_text(text) }?;
        }
        Ok(())
    }

    fn check_text(&self, text: &[u8]) -> Checked {
        ensure!(self, is_modified_utf8(text, self.major < major::JAVA_1_4), "Illegal UTF8 string in constant pool");
        Ok(())
    }

    pub(super) fn check_constants(&self) -> Checked {
        // Taking the constants kind by kind is faster. Their order only decides which fault is told.
        self.check_by_kind().or_else(|_| self.check_in_order())
    }

    fn check_by_kind(&self) -> Checked {
        self.check_kind::<{ tag::CLASS }>()?;
        self.check_kind::<{ tag::STRING }>()?;
        self.check_kind::<{ tag::NAME_AND_TYPE }>()?;
        self.check_kind::<{ tag::FIELD }>()?;
        self.check_kind::<{ tag::METHOD }>()?;
        self.check_kind::<{ tag::INTERFACE_METHOD }>()?;
        self.check_kind::<{ tag::METHOD_HANDLE }>()?;
        self.check_kind::<{ tag::METHOD_TYPE }>()?;
        self.check_kind::<{ tag::DYNAMIC }>()?;
        self.check_kind::<{ tag::INVOKE_DYNAMIC }>()
    }

    #[inline(always)]
    fn check_kind<const TAG: u8>(&self) -> Checked {
        for (index, constant) in self.pool.with_tag(TAG) {
            self.constant_indexes(index, constant)?;
            self.constant_contents(constant)?;
        }
        Ok(())
    }

    #[cold]
    fn check_in_order(&self) -> Checked {
        self.pool.iter().try_for_each(|(index, constant)| self.constant_indexes(index, constant))?;
        self.pool.iter().try_for_each(|(_, constant)| self.constant_contents(constant))
    }

    fn check_tag(&self, tag: u8, index: u16, count: u16, module_constant: &mut Option<u8>) -> Checked {
        let is_supported = self.major >= first_major_with(tag);
        match tag {
            1 | 3 | 4 | 7..=12 => {}
            5 | 6 => {
                ensure!(self, index + 1 < count, "Invalid constant pool entry {index}");
            }
            15..=18 => {
                ensure!(self, is_supported, "Class file version does not support constant tag {tag}");
            }
            19 | 20 if is_supported => _ = module_constant.get_or_insert(tag),
            _ => return Err(self.fault(format_args!("Unknown constant tag {tag}"))),
        }
        Ok(())
    }

    #[inline(always)]
    fn constant_indexes(&self, index: ConstantIndex, constant: Constant) -> Checked {
        let valid = |is_valid: bool, index: u16| match is_valid {
            true => Ok(()),
            false => Err(out_of_line(move || self.fault(format_args!("Invalid constant pool index {index}")))),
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
    fn constant_contents(&self, constant: Constant) -> Checked {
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
                self.bootstrap_methods.update(|count| count.max(u32::from(bootstrap) + 1));
                let is_call = matches!(constant, Constant::InvokeDynamic { .. });
                self.described_as(name_and_type, is_call, if is_call { "Method" } else { "CONSTANT_Dynamic" }).map(drop)
            }
            Constant::MethodHandle { kind, member } => self.handle_name(kind, member.0),
            // HotSpot's message needs a name, and uses this one.
            Constant::MethodType(descriptor) => self.legal_method_descriptor(b"type", descriptor.0).map(drop),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn name_and_type(&self, name: u16, descriptor: u16) -> Checked {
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
    #[inline(always)]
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

fn first_major_with(tag: u8) -> u16 {
    match tag {
        tag::DYNAMIC => major::JAVA_11,
        tag::MODULE | tag::PACKAGE => major::JAVA_9,
        tag::METHOD_HANDLE.. => major::JAVA_7,
        _ => 0,
    }
}
