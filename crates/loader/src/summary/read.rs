//! From bytes to a summary.

use std::borrow::Cow;

use classfile::ClassFile;

use super::{Access, ClassSummary, ClassVersion, Depth, Malformed, Member, References};
use crate::verify::Obligations;
use crate::{Exception, Name};

impl ClassSummary {
    /// Summarises `bytes`, which a loader found under the name `requested`.
    pub(crate) fn read(bytes: &[u8], _requested: Name, _depth: Depth) -> Result<Self, Malformed> {
        ClassFile::parse(bytes).and_then(|file| Self::outline(&file)).map_err(|error| Malformed {
            version: None,
            name: None,
            interfaces: Box::default(),
            exception: Exception::CLASS_FORMAT,
            message: error.to_string(),
        })
    }

    fn outline(file: &ClassFile) -> classfile::Result<Self> {
        let name = |text: Cow<str>| Name::new(&text);
        let names = |texts: Vec<Cow<str>>| texts.into_iter().map(name).collect();
        let member = |member: &classfile::Member| {
            let (text, descriptor) = (file.pool.text(member.name)?, file.pool.text(member.descriptor)?);
            Ok(Member { name: name(text), descriptor: name(descriptor), access: Access(member.access) })
        };
        let annotations = file.annotations(file.attributes).unwrap_or_default();
        Ok(Self {
            version: ClassVersion { major: file.major_version, minor: file.minor_version },
            access: Access(file.access),
            name: name(file.name()?),
            superclass: file.superclass()?.map(name),
            interfaces: file
                .interfaces
                .iter()
                .map(|&index| file.pool.class(index).map(name))
                .collect::<Result<_, _>>()?,
            fields: file.fields.iter().map(member).collect::<classfile::Result<_>>()?,
            methods: file.methods.iter().map(member).collect::<classfile::Result<_>>()?,
            nest_host: file.nest_host()?.map(name),
            nest_members: names(file.nest_members()?),
            permitted: file.permitted_subclasses()?.map(names),
            annotations: annotations.into_iter().map(|annotation| name(annotation.class)).collect(),
            references: References::default(),
            obligations: Obligations::default(),
        })
    }
}
