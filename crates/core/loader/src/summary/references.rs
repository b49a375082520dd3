//! The first pass over a class's code: where its instructions start, and what they refer to.

use std::sync::LazyLock;

use classfile::{
    BootstrapMethod, ClassFile, ClassIndex, Code, Constant, ConstantIndex, HandleKind, Instruction, MemberIndex,
    MemberKind, Utf8Index,
};

use super::repeats::drop_repeated;
use super::{MemberRef, MemberUse, References, Symbols};
use crate::Name;
use crate::scratch::{Scratch, scratch};
use crate::verify::{Signature, Type};

/// What is at one offset of the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Operand,
    Instruction,
    New,
}

/// One method with code.
pub(crate) struct Body<'a> {
    /// The position among the methods of the class.
    pub(crate) method: usize,
    pub(crate) code: Code<'a>,
    /// The offset of the first instruction that cannot be decoded.
    pub(crate) undecodable: Option<u32>,
    first_mark: usize,
}

/// What the verifier needs of the first pass.
pub(crate) struct Scan<'a> {
    pub(crate) bodies: Vec<Body<'a>>,
    marks: Scratch<Mark>,
    constants: Scratch<Used>,
    sites: Scratch<Site>,
}

/// The operand of a field or invoke instruction.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) index: MemberIndex,
    /// Where it is in [`References::members`].
    pub(crate) position: u32,
    pub(crate) kind: MemberKind,
    pub(crate) class: Type,
    pub(crate) name: Name,
    pub(crate) descriptor: Name,
    pub(crate) signature: Signature,
}

/// How one constant has been used.
#[derive(Clone, Copy, Default)]
struct Used {
    /// A bit for each [`MemberUse`].
    as_member: u8,
    as_operand: bool,
    by_new: bool,
    /// How many sites there are up to and including its own; zero if it has none.
    site: u16,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(file: &ClassFile<'a>, symbols: &mut Symbols<'a>) -> classfile::Result<(Self, References)> {
        let mut collector = Collector {
            symbols,
            bootstrap_methods: if file.major_version >= super::major::JAVA_7 {
                file.bootstrap_methods()?
            } else {
                Vec::new()
            },
            constants: scratch!(Used).filled(file.pool.count(), Used::default()),
            sites: scratch!(Site),
            pending: scratch!(ConstantIndex),
            classes: scratch!(Name),
            instantiated: scratch!(Name),
            members: scratch!((MemberUse, MemberRef)),
        };
        let (mut bodies, mut length) = (Vec::with_capacity(file.methods.len()), 0);
        for (method, member) in file.methods.iter().enumerate() {
            if let Some(code) = file.code(member)? {
                bodies.push(Body { method, code, undecodable: None, first_mark: length });
                length += code.bytes.len();
            }
        }
        let (mut marks, mut referring) = (scratch!(Mark).filled(length, Mark::Operand), scratch!(u32));
        referring.resize(bodies.iter().map(|body| body.code.bytes.len()).max().unwrap_or(0), 0);
        for body in &mut bodies {
            body.undecodable = collector.code(body.code.bytes, &mut marks[body.first_mark..], &mut referring);
        }
        let Collector { constants, sites, mut classes, instantiated, members, .. } = collector;
        drop_repeated(&mut classes);
        let references = References {
            classes: classes[..].into(),
            instantiated: instantiated[..].into(),
            members: members[..].into(),
        };
        Ok((Self { bodies, marks, constants, sites }, references))
    }

    /// One mark for each byte of the code.
    pub(crate) fn marks(&self, body: &Body) -> &[Mark] {
        &self.marks[body.first_mark..][..body.code.bytes.len()]
    }

    /// The operand of a field or invoke instruction, if it is a member.
    #[inline]
    pub(crate) fn site(&self, index: MemberIndex) -> Option<&Site> {
        self.sites.get(usize::from(self.constants.get(usize::from(index.0))?.site).wrapping_sub(1))
    }
}

/// What all instructions with one opcode have in common.
#[derive(Clone, Copy)]
struct Shape {
    /// Zero if it varies, or if there is no such instruction.
    length: u8,
    mark: Mark,
    /// The width of the index of a constant that follows the opcode, if one does.
    operand_bytes: u8,
    usage: Option<MemberUse>,
}

static SHAPES: LazyLock<[Shape; 256]> = LazyLock::new(|| std::array::from_fn(|opcode| Shape::of(opcode as u8)));

impl Shape {
    /// Asks the decoder. The switches and `wide`, whose lengths vary, do not decode from these five bytes.
    fn of(opcode: u8) -> Self {
        use Instruction::*;
        let example = [opcode, 0, 0, 0, 0];
        let (instruction, length) = Instruction::decode(&example, 0).unwrap_or((Nop, 0));
        let usage = match instruction {
            GetField(_) => Some(MemberUse::GetField),
            GetStatic(_) => Some(MemberUse::GetStatic),
            PutField(_) => Some(MemberUse::PutField),
            PutStatic(_) => Some(MemberUse::PutStatic),
            InvokeVirtual(_) => Some(MemberUse::InvokeVirtual),
            InvokeStatic(_) => Some(MemberUse::InvokeStatic),
            InvokeSpecial(_) => Some(MemberUse::InvokeSpecial),
            InvokeInterface(_) => Some(MemberUse::InvokeInterface),
            _ => None,
        };
        let operand_bytes = match instruction {
            PushConstant(_) | PushWideConstant(_) => length as u8 - 1,
            InvokeDynamic(_) | CheckCast(_) | InstanceOf(_) | New(_) | NewReferenceArray(_) | NewMultiArray { .. } => 2,
            _ => usage.map_or(0, |_| 2),
        };
        let mark = if matches!(instruction, New(_)) { Mark::New } else { Mark::Instruction };
        Self { length: length as u8, mark, operand_bytes, usage }
    }
}

#[cold]
fn end_of_instruction(code: &[u8], offset: usize) -> Option<usize> {
    Instruction::decode(code, offset as u32).ok().map(|(_, next)| next as usize)
}

/// Operands of the wrong kind are passed over: they are the verifier's to refuse.
struct Collector<'s, 'a> {
    symbols: &'s mut Symbols<'a>,
    bootstrap_methods: Vec<BootstrapMethod>,
    constants: Scratch<Used>,
    sites: Scratch<Site>,
    /// Dynamic constants nest to any depth, so they are followed without recursion.
    pending: Scratch<ConstantIndex>,
    classes: Scratch<Name>,
    instantiated: Scratch<Name>,
    members: Scratch<(MemberUse, MemberRef)>,
}

impl Collector<'_, '_> {
    /// `referring` is room for the offsets of the instructions that refer to a constant.
    #[inline(never)]
    fn code(&mut self, code: &[u8], marks: &mut [Mark], referring: &mut [u32]) -> Option<u32> {
        let shapes = &*SHAPES;
        let (marks, room) = (&mut marks[..code.len()], &mut referring[..code.len()]);
        let (mut offset, mut count) = (0, 0);
        // The next opcode is hard to predict, so this loop does not branch on it.
        while let Some(&opcode) = code.get(offset) {
            let shape = shapes[usize::from(opcode)];
            let next = match shape.length {
                0 => end_of_instruction(code, offset).unwrap_or(usize::MAX),
                length => offset + usize::from(length),
            };
            if next > code.len() {
                break;
            }
            (marks[offset], room[count]) = (shape.mark, offset as u32);
            (offset, count) = (next, count + usize::from(shape.operand_bytes > 0));
        }
        for &at in &referring[..count] {
            let instruction = &code[at as usize..];
            let shape = shapes[usize::from(instruction[0])];
            let index = match shape.operand_bytes {
                1 => instruction[1].into(),
                _ => u16::from_be_bytes([instruction[1], instruction[2]]),
            };
            match shape.usage {
                Some(usage) => self.member(usage, MemberIndex(index)),
                None if shape.mark == Mark::New => self.instantiate(ClassIndex(index)),
                None => self.operand(index),
            }
        }
        (offset < code.len()).then_some(offset as u32)
    }

    #[inline(always)]
    fn member(&mut self, usage: MemberUse, index: MemberIndex) {
        if self.constants.get(usize::from(index.0)).is_some_and(|used| used.as_member & 1 << usage as u8 == 0) {
            _ = self.list_member(usage, index);
        }
    }

    #[inline(always)]
    fn list_member(&mut self, usage: MemberUse, index: MemberIndex) -> Option<()> {
        let (kind, class, name_and_type) = self.symbols.pool.member_indexes(index).ok()?;
        let (name, descriptor) = self.symbols.pool.name_and_type(name_and_type).ok()?;
        let class = self.symbols.class_name(class).ok()?;
        let (name, descriptor) = (self.symbols.name(name).ok()?, self.symbols.name(descriptor).ok()?);
        let (used, position) = (&mut self.constants[usize::from(index.0)], self.members.len() as u32);
        used.as_member |= 1 << usage as u8;
        self.members
            .push((usage, MemberRef { class, name, descriptor, on_interface: kind == MemberKind::InterfaceMethod }));
        if used.site == 0 {
            let (class, signature) = (Symbols::class_named(class)?, Signature::of(descriptor));
            self.sites.push(Site { index, position, kind, class, name, descriptor, signature });
            used.site = self.sites.len() as u16;
        }
        Some(())
    }

    fn instantiate(&mut self, class: ClassIndex) {
        if self.constants.get_mut(usize::from(class.0)).is_some_and(|used| !std::mem::replace(&mut used.by_new, true)) {
            self.instantiated.extend(self.symbols.class_name(class));
        }
    }

    fn operand(&mut self, index: u16) {
        let mut next = Some(ConstantIndex(index));
        while let Some(index) = next {
            let used = self.constants.get_mut(usize::from(index.0));
            if used.is_some_and(|used| !std::mem::replace(&mut used.as_operand, true)) {
                _ = self.constant(index);
            }
            next = self.pending.pop();
        }
    }

    /// What resolving the constant resolves (JVMS 5.4.3.1, 5.4.3.5, 5.4.3.6).
    fn constant(&mut self, index: ConstantIndex) -> classfile::Result<()> {
        let pool = self.symbols.pool;
        match pool.get(index)? {
            Constant::Class(_) => {
                self.classes.extend(self.symbols.class(ClassIndex(index.0)).and_then(Type::element_class))
            }
            Constant::MethodType(descriptor) => self.descriptor(descriptor),
            Constant::MethodHandle { kind, member } => {
                let Constant::Member { name_and_type, .. } = pool.get(ConstantIndex(member.0))? else { return Ok(()) };
                HandleKind::from_byte(kind).into_iter().for_each(|kind| self.member(kind.into(), member));
                self.descriptor(pool.name_and_type(name_and_type)?.1);
            }
            Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                self.descriptor(pool.name_and_type(name_and_type)?.1);
                if let Some(bootstrap) = self.bootstrap_methods.get_mut(usize::from(bootstrap)) {
                    self.pending.extend(bootstrap.arguments.drain(..).rev());
                    self.pending.push(ConstantIndex(bootstrap.method.0));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn descriptor(&mut self, index: Utf8Index) {
        if std::mem::replace(&mut self.constants[usize::from(index.0)].as_operand, true) {
            return;
        }
        let signature = self.symbols.signature(index);
        self.classes.extend(signature.parameters().chain(signature.result()).filter_map(Type::element_class));
    }
}

impl From<HandleKind> for MemberUse {
    fn from(kind: HandleKind) -> Self {
        match kind {
            HandleKind::GetField => Self::GetField,
            HandleKind::GetStatic => Self::GetStatic,
            HandleKind::PutField => Self::PutField,
            HandleKind::PutStatic => Self::PutStatic,
            HandleKind::InvokeVirtual => Self::InvokeVirtual,
            HandleKind::InvokeStatic => Self::InvokeStatic,
            HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => Self::InvokeSpecial,
            HandleKind::InvokeInterface => Self::InvokeInterface,
        }
    }
}
