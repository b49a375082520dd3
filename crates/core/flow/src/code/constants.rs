//! The constant pool of a class that is followed.

use classfile::{
    ClassIndex, Constant, ConstantIndex, ConstantPool, Error, HandleKind, MemberIndex, MemberKind, Result, Utf8Index,
};
use loader::{MemberRef, MemberUse, Name};

use crate::state::Value;

/// A constant that instructions use, with its names interned.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Unusable,
    Value(Value),
    Class(Name),
    Member(MemberRef),
    MethodType(Name),
    Handle(MemberUse, MemberRef),
    /// A call site or a dynamic constant.
    Dynamic {
        bootstrap: u16,
        name: Name,
        descriptor: Name,
    },
}

/// A pool in which the texts that classes and members refer to are interned, each once.
pub(crate) struct Constants<'a> {
    pool: &'a ConstantPool<'a>,
    names: Vec<Option<Name>>,
}

impl<'a> Constants<'a> {
    pub(crate) fn of(pool: &'a ConstantPool<'a>) -> Self {
        let linked = (0..=u16::MAX).zip(pool.linked_texts()).filter(|&(_, is_linked)| is_linked);
        let texts: Vec<_> = linked.filter_map(|(index, _)| Some((index, pool.utf8(Utf8Index(index)).ok()?))).collect();
        let mut names = vec![None; pool.count()];
        Name::for_each(&texts, |(_, text)| text.0, |(index, _), name| names[usize::from(index)] = Some(name));
        Self { pool, names }
    }

    pub(crate) fn entry(&self, constant: Constant<'_>) -> Result<Entry> {
        Ok(match constant {
            Constant::Class(name) => Entry::Class(self.name(name)?),
            Constant::MethodType(descriptor) => Entry::MethodType(self.name(descriptor)?),
            Constant::Member { kind, class, name_and_type } => {
                let (name, descriptor) = self.pool.name_and_type(name_and_type)?;
                let make = if kind == MemberKind::InterfaceMethod { MemberRef::of_interface } else { MemberRef::new };
                Entry::Member(make(self.class(class)?, self.name(name)?, self.name(descriptor)?))
            }
            Constant::MethodHandle { kind, member: MemberIndex(index) } => {
                let target =
                    Some(self.pool.get(ConstantIndex(index))?).filter(|it| matches!(it, Constant::Member { .. }));
                match (HandleKind::from_byte(kind), target.map(|target| self.entry(target)).transpose()?) {
                    (Some(kind), Some(Entry::Member(member))) => Entry::Handle(kind.into(), member),
                    _ => return Err(Error::Constant(index)),
                }
            }
            Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                let (name, descriptor) = self.pool.name_and_type(name_and_type)?;
                Entry::Dynamic { bootstrap, name: self.name(name)?, descriptor: self.name(descriptor)? }
            }
            other => self.value(other)?.map_or(Entry::Unusable, Entry::Value),
        })
    }

    pub(crate) fn value(&self, constant: Constant<'_>) -> Result<Option<Value>> {
        Ok(Some(match constant {
            Constant::Integer(value) => Value::Int(value),
            Constant::Long(value) => Value::Long(value),
            Constant::Float(value) => Value::Float(value.to_bits()),
            Constant::Double(value) => Value::Double(value.to_bits()),
            Constant::String(text) => Value::literal(&self.pool.text(text)?),
            _ => return Ok(None),
        }))
    }

    pub(crate) fn class(&self, index: ClassIndex) -> Result<Name> {
        self.name(self.pool.class_name_index(index)?)
    }

    fn name(&self, index: Utf8Index) -> Result<Name> {
        match self.names.get(usize::from(index.0)) {
            Some(&Some(name)) => Ok(name),
            _ => Ok(Name::new(&self.pool.text(index)?)),
        }
    }
}
