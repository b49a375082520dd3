//! From bytes to a summary.

use std::borrow::Cow;

use classfile::ClassFile;

use super::format::{self, flag};
use super::{
    Access, ClassSummary, ClassVersion, Depth, Malformed, Member, MethodIndex, References, Scan, Symbols, major,
};
use crate::scratch::scratch;
use crate::verify::Obligations;
use crate::{Exception, Name};

impl ClassSummary {
    /// Summarises `bytes`, which a loader found under the name `requested`.
    pub(crate) fn read(bytes: &[u8], requested: Name, depth: Depth) -> Result<Self, Malformed> {
        let (file, names) = match depth {
            Depth::Signatures => ClassFile::parse(bytes)
                .map(|file| (file, scratch!(Option<Name>)))
                .or_else(|_| format::check(bytes, requested))?,
            Depth::Code => format::check(bytes, requested)?,
        };
        Self::of(&file, Symbols::new(&file.pool, names), depth).map_err(|error| Malformed {
            version: Some(ClassVersion { major: file.major_version, minor: file.minor_version }),
            name: None,
            interfaces: Box::default(),
            exception: Exception::CLASS_FORMAT,
            message: format!("{error} in class file {requested}"),
        })
    }

    fn of<'a>(file: &'a ClassFile<'a>, mut symbols: Symbols<'a>, depth: Depth) -> classfile::Result<Self> {
        let since = |major| file.major_version >= major;
        let name = |text: Cow<str>| Name::new(&text);
        let names = |texts: Vec<Cow<str>>| texts.into_iter().map(name).collect();
        // The JVM defines a class whose annotations are malformed.
        let annotations = since(major::JAVA_5).then(|| file.annotation_classes(file.attributes).ok()).flatten();
        let methods = boxed(&file.methods, |method| Member::of(method, &mut symbols))?;
        let mut summary = Self {
            version: ClassVersion { major: file.major_version, minor: file.minor_version },
            access: Access(format::class_flags(file.access, file.major_version)),
            name: symbols.class_name(file.this_class)?,
            superclass: file.super_class.map(|index| symbols.class_name(index)).transpose()?,
            interfaces: boxed(&file.interfaces, |&index| symbols.class_name(index))?,
            fields: boxed(&file.fields, |field| Member::of(field, &mut symbols))?,
            method_index: MethodIndex::of(&methods),
            methods,
            nest_host: if since(major::JAVA_11) { file.nest_host()?.map(name) } else { None },
            nest_members: if since(major::JAVA_11) { names(file.nest_members()?) } else { Box::default() },
            permitted: if since(major::JAVA_17) { file.permitted_subclasses()?.map(names) } else { None },
            annotations: annotations.map(names).unwrap_or_default(),
            references: References::default(),
            obligations: Obligations::default(),
        };
        for method in summary.methods.iter_mut().filter(|method| method.name == Name::CLASS_INITIALISER) {
            method.access = Access(flag::STATIC);
        }
        if depth == Depth::Code {
            let scan;
            (scan, summary.references) = Scan::new(file, &mut symbols)?;
            summary.obligations = Obligations::of(file, &summary, &scan, symbols);
        }
        Ok(summary)
    }
}

impl Member {
    fn of(member: &classfile::Member, symbols: &mut Symbols) -> classfile::Result<Self> {
        let (name, descriptor) = (symbols.name(member.name)?, symbols.name(member.descriptor)?);
        Ok(Self { name, descriptor, access: Access(member.access) })
    }
}

/// Collects with one allocation of the right size, which collecting results does not.
fn boxed<T, U>(items: &[T], mut convert: impl FnMut(&T) -> classfile::Result<U>) -> classfile::Result<Box<[U]>> {
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(convert(item)?);
    }
    Ok(converted.into())
}
