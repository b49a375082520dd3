//! What an index file holds. Any change to these types needs a new [`VERSION`].
//!
//! A file is [`MAGIC`], the version (2 bytes), the CRC-32 of the rest (4), the size of the [`Table`] (4), the table,
//! and deflated blocks. Numbers are little-endian, and structures are in the postcard encoding. A block is a list of
//! *items*, which are numbered through the whole file; equal items are stored once.

use serde::{Deserialize, Serialize};

use crate::summary::MethodIndex;
use crate::verify::Obligations;
use crate::{Access, ClassSummary, ClassVersion, Member, Name, References};

pub(super) const MAGIC: &[u8] = b"wholoads index\n";
pub(super) const VERSION: u16 = 1;

#[derive(Serialize, Deserialize, Default)]
pub(super) struct Table {
    pub(super) blocks: Vec<Block>,
    pub(super) sources: Vec<SourceRecord>,
    pub(super) jdks: Vec<JdkRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Block {
    pub(super) first_item: u32,
    /// From the first block.
    pub(super) offset: u64,
    pub(super) compressed_size: u32,
    pub(super) size: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JdkRecord {
    pub(super) version: String,
    pub(super) sources: Vec<SourceRecord>,
}

#[derive(Serialize, Deserialize, Clone, Copy)]
pub(super) enum Kind {
    Folder,
    Jar,
    JdkModule,
}

#[derive(Serialize, Deserialize, Clone)]
pub(super) struct SourceRecord {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) is_jdk: bool,
    pub(super) has_code: bool,
    /// The block of its own that holds its list of [`Entry`].
    pub(super) listing: u32,
    /// Also an entry, but needed without the listing.
    pub(super) module_info: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    pub(super) path: &'a str,
    pub(super) contents: Contents<i64>,
    pub(super) fingerprint: Option<(u32, u64)>,
}

/// What is kept of an entry. A listing gives an item as the difference from the last, which compresses well.
#[derive(Serialize, Deserialize, Clone, Copy)]
pub(super) enum Contents<Item> {
    Nothing,
    Bytes(Item),
    Signatures(Item),
}

impl<Item> Contents<Item> {
    pub(super) fn map<Other>(self, change: impl FnOnce(Item) -> Other) -> Contents<Other> {
        match self {
            Self::Nothing => Contents::Nothing,
            Self::Bytes(item) => Contents::Bytes(change(item)),
            Self::Signatures(item) => Contents::Signatures(change(item)),
        }
    }
}

/// Fields or methods, in columns, which compress better than rows.
#[derive(Serialize, Deserialize)]
struct Members<'a> {
    #[serde(borrow)]
    names: Vec<&'a str>,
    descriptors: Vec<&'a str>,
    access: Vec<u16>,
}

impl Members<'_> {
    fn of(members: &[Member]) -> Self {
        Self {
            names: members.iter().map(|member| member.name.as_str()).collect(),
            descriptors: members.iter().map(|member| member.descriptor.as_str()).collect(),
            access: members.iter().map(|member| member.access.0).collect(),
        }
    }

    fn into_rows(self) -> Box<[Member]> {
        let rows = self.names.into_iter().map(Name::new).zip(self.descriptors.into_iter().map(Name::new));
        rows.zip(self.access)
            .map(|((name, descriptor), flags)| Member { name, descriptor, access: Access(flags) })
            .collect()
    }
}

/// A [`ClassSummary`] without code.
#[derive(Serialize, Deserialize)]
pub(super) struct ClassRecord<'a> {
    version: (u16, u16),
    access: u16,
    name: &'a str,
    superclass: Option<&'a str>,
    interfaces: Vec<&'a str>,
    fields: Members<'a>,
    methods: Members<'a>,
    nest_host: Option<&'a str>,
    nest_members: Vec<&'a str>,
    permitted: Option<Vec<&'a str>>,
    annotations: Vec<&'a str>,
}

impl ClassRecord<'_> {
    pub(super) fn of(class: &ClassSummary) -> Self {
        let texts = |names: &[Name]| names.iter().map(|name| name.as_str()).collect();
        Self {
            version: (class.version.major, class.version.minor),
            access: class.access.0,
            name: class.name.as_str(),
            superclass: class.superclass.map(Name::as_str),
            interfaces: texts(&class.interfaces),
            fields: Members::of(&class.fields),
            methods: Members::of(&class.methods),
            nest_host: class.nest_host.map(Name::as_str),
            nest_members: texts(&class.nest_members),
            permitted: class.permitted.as_deref().map(texts),
            annotations: texts(&class.annotations),
        }
    }

    pub(super) fn into_summary(self) -> ClassSummary {
        let names = |texts: Vec<&str>| texts.into_iter().map(Name::new).collect();
        let methods: Box<[_]> = self.methods.into_rows();
        ClassSummary {
            version: ClassVersion { major: self.version.0, minor: self.version.1 },
            access: Access(self.access),
            name: Name::new(self.name),
            superclass: self.superclass.map(Name::new),
            interfaces: names(self.interfaces),
            fields: self.fields.into_rows(),
            method_index: MethodIndex::of(&methods),
            methods,
            nest_host: self.nest_host.map(Name::new),
            nest_members: names(self.nest_members),
            permitted: self.permitted.map(names),
            annotations: names(self.annotations),
            references: References::default(),
            obligations: Obligations::default(),
        }
    }
}
