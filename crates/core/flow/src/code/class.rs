//! The code of a class that is followed, read again from its source and owned.

use std::cell::OnceCell;
use std::rc::Rc;

use classfile::{ClassFile, Instruction};
use loader::Name;

use super::constants::{Constants, Entry};
use crate::state::Value;

#[derive(Debug)]
pub(crate) struct ClassCode {
    pool: Vec<Entry>,
    /// In the order of the class's methods; `None` for one without code.
    pub(crate) bodies: Vec<Option<Rc<Body>>>,
    /// Each bootstrap method's handle, then its arguments.
    pub(crate) bootstraps: Vec<Vec<u16>>,
    pub(crate) fields: Vec<FieldFacts>,
    /// The types in the `throws` clause of each method.
    pub(crate) declared_exceptions: Vec<Vec<Name>>,
}

#[derive(Debug)]
pub(crate) struct FieldFacts {
    pub(crate) constant: Option<Value>,
    /// Containers and frameworks fill in annotated fields by reflection.
    pub(crate) annotated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Handler {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) target: u32,
    /// `None` for `finally`.
    pub(crate) catches: Option<Name>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub(crate) bytes: Box<[u8]>,
    pub(crate) max_locals: usize,
    pub(crate) max_stack: usize,
    pub(crate) handlers: Box<[Handler]>,
    outline: OnceCell<Outline>,
}

/// Facts about a method's control flow.
#[derive(Debug)]
struct Outline {
    loop_heads: Vec<u32>,
    /// By offset: whether some path from the instruction returns.
    can_return: Vec<bool>,
    makes_calls: bool,
}

impl ClassCode {
    pub(crate) fn read(bytes: &[u8]) -> classfile::Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let constants = Constants::of(&file.pool);
        let mut pool = vec![Entry::Unusable; file.pool.count()];
        for (index, constant) in file.pool.iter() {
            pool[usize::from(index.0)] = constants.entry(constant)?;
        }
        let body = |method| -> classfile::Result<_> {
            let Some(code) = file.code(method)? else { return Ok(None) };
            let handlers = code.handlers().map(|handler| {
                let catches = handler.catches.map(|class| constants.class(class)).transpose()?;
                Ok(Handler { start: handler.start, end: handler.end, target: handler.target, catches })
            });
            let handlers = handlers.collect::<classfile::Result<_>>()?;

            Ok(Some(Rc::new(Body {
                bytes: code.bytes.into(),
                max_locals: code.max_locals.into(),
                max_stack: code.max_stack.into(),
                handlers,
                outline: OnceCell::new(),
            })))
        };
        let field = |field| -> classfile::Result<_> {
            let constant = file.constant_value(field)?.map(|constant| constants.value(constant)).transpose()?.flatten();
            Ok(FieldFacts {
                constant,
                annotated: field.attributes.find(&file.pool, "RuntimeVisibleAnnotations").is_some(),
            })
        };
        let exceptions = |method| Ok(file.exceptions(method)?.iter().map(|class| Name::new(class)).collect());
        let bootstraps = file.bootstrap_methods()?.into_iter().map(|bootstrap| {
            std::iter::once(bootstrap.method.0).chain(bootstrap.arguments.iter().map(|argument| argument.0)).collect()
        });
        Ok(Self {
            bodies: file.methods.iter().map(body).collect::<classfile::Result<_>>()?,
            fields: file.fields.iter().map(field).collect::<classfile::Result<_>>()?,
            declared_exceptions: file.methods.iter().map(exceptions).collect::<classfile::Result<_>>()?,
            bootstraps: bootstraps.collect(),
            pool,
        })
    }

    pub(crate) fn entry(&self, index: u16) -> &Entry {
        self.pool.get(usize::from(index)).unwrap_or(&Entry::Unusable)
    }
}

impl Body {
    /// The handlers that cover the instruction, in the order in which they are tried.
    pub(crate) fn handlers_at(&self, pc: u32) -> impl Iterator<Item = Handler> {
        self.handlers.iter().copied().filter(move |handler| (handler.start..handler.end).contains(&pc))
    }

    pub(crate) fn loop_heads(&self) -> &[u32] {
        &self.outline().loop_heads
    }

    /// Whether every path from the instruction ends in a throw, as after a failed argument check.
    pub(crate) fn is_doomed(&self, pc: u32) -> bool {
        self.outline().can_return.get(pc as usize) != Some(&true)
    }

    /// Whether running the method costs about as much as looking up what it did before.
    pub(crate) fn is_trivial(&self) -> bool {
        self.bytes.len() <= 40 && !self.outline().makes_calls && self.loop_heads().is_empty()
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self))
    }
}

impl Outline {
    fn of(body: &Body) -> Self {
        // Each jump as its target and then its source, so that sorting groups those into one instruction.
        let mut edges = Vec::new();
        let mut returning = Vec::new();
        let mut pc = 0;
        let mut makes_calls = false;
        // By offset, the instruction that leads to it without a jump.
        let mut before = vec![None; body.bytes.len() + 1];
        while let Ok((instruction, next)) = Instruction::decode(&body.bytes, pc) {
            use Instruction as I;
            makes_calls |= matches!(
                instruction,
                I::InvokeVirtual(_)
                    | I::InvokeSpecial(_)
                    | I::InvokeStatic(_)
                    | I::InvokeInterface(_)
                    | I::InvokeDynamic(_)
            );
            match instruction {
                I::Return(_) | I::Ret(_) => returning.push(pc),
                I::Throw => edges.extend(body.handlers_at(pc).map(|handler| (handler.target, pc))),
                I::Goto(target) => edges.push((target, pc)),
                I::Switch(switch) => {
                    edges.extend(switch.cases().map(|case| case.1).chain([switch.default_target()]).map(|to| (to, pc)))
                }
                I::If(_, target)
                | I::IfCompare(_, target)
                | I::IfSame(target)
                | I::IfNotSame(target)
                | I::IfNull(target)
                | I::IfNotNull(target)
                | I::Jsr(target) => {
                    edges.push((target, pc));
                    before[next as usize] = Some(pc);
                }
                _ => before[next as usize] = Some(pc),
            }
            pc = next;
        }
        edges.sort_unstable();
        let jumps_back = edges.iter().filter(|(to, from)| to <= from).map(|edge| edge.0);
        let catches_back =
            body.handlers.iter().filter(|handler| handler.target < handler.end).map(|handler| handler.target);
        let mut loop_heads: Vec<_> = jumps_back.chain(catches_back).collect();
        loop_heads.sort_unstable();
        loop_heads.dedup();

        // Walks backwards from each return.
        let mut can_return = vec![false; body.bytes.len()];
        while let Some(pc) = returning.pop() {
            if !std::mem::replace(&mut can_return[pc as usize], true) {
                let into = edges[edges.partition_point(|edge| edge.0 < pc)..].iter().take_while(|edge| edge.0 == pc);
                returning.extend(into.map(|edge| edge.1).chain(before[pc as usize]));
            }
        }
        Self { loop_heads, can_return, makes_calls }
    }
}
