//! HotSpot's messages, word for word. This file has the phrases that they share.

mod classes;
mod constraints;
mod members;

pub(super) use members::Mismatch;

use super::arrays::primitive_keyword;
use super::{ClassId, Vm};
use crate::{LoaderId, ModuleRef, Name};

/// Each type in a field or method descriptor, the return type last.
pub(super) fn types_in(descriptor: &str) -> impl Iterator<Item = &str> {
    let mut rest = descriptor;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['(', ')']);
        let element = rest.trim_start_matches('[');
        let length = match element.chars().next()? {
            'L' => element.find(';')? + 1,
            letter => letter.len_utf8(),
        };
        let (first, others) = rest.split_at(rest.len() - element.len() + length);
        rest = others;
        Some(first)
    })
}

/// A field descriptor as Java source writes the type.
fn source_type(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match element.strip_prefix('L').and_then(|name| name.strip_suffix(';')) {
        Some(class) => class.replace('/', "."),
        None => element.bytes().next().and_then(primitive_keyword).unwrap_or(element).to_owned(),
    };
    name + &"[]".repeat(descriptor.len() - element.len())
}

/// `long size(java.lang.String, int[])`.
fn source_signature(name: &str, descriptor: Name) -> String {
    let mut types: Vec<_> = types_in(&descriptor).map(source_type).collect();
    let returned = types.pop().unwrap_or_default();
    format!("{returned} {name}({})", types.join(", "))
}

/// A stand-in for an identity hash, which differs in every real run.
fn identity_hash(loader: LoaderId, salt: u32) -> u32 {
    (loader.0 * 2 + salt).wrapping_mul(0x9E37_79B1) >> 2 | 0x1000_0000
}

/// Those of a loader and of its unnamed module, as messages write them.
pub(crate) fn identity_hashes(loader: LoaderId) -> [String; 2] {
    [0, 1].map(|salt| format!("{:x}", identity_hash(loader, salt)))
}

impl Vm {
    /// The loader as the JVM's messages name it: `'app'`, or its class and an identity hash.
    pub fn describe_loader(&self, id: LoaderId) -> String {
        let loader = self.world.loader(id);
        match (&loader.java_name, id) {
            (_, LoaderId::BOOTSTRAP) if self.dialect.terse => "<bootloader>".to_owned(),
            _ if self.dialect.terse => loader.java_class.replace('.', "/"),
            (_, LoaderId::BOOTSTRAP) => "'bootstrap'".to_owned(),
            (Some(name), LoaderId::PLATFORM | LoaderId::SYSTEM) => format!("'{name}'"),
            (Some(name), _) => format!("'{name}' @{:x}", identity_hash(id, 0)),
            (None, _) => format!("{} @{:x}", loader.java_class, identity_hash(id, 0)),
        }
    }

    /// `Object.toString` of the loader.
    pub fn loader_to_string(&self, id: LoaderId) -> String {
        format!("{}@{:x}", self.world.loader(id).java_class, identity_hash(id, 0))
    }

    /// `module java.base`, or `unnamed module @0x...` with `hash_prefix` before the digits.
    fn describe_module(&self, module: ModuleRef, hash_prefix: &str) -> String {
        match module {
            ModuleRef::Named(id) => format!("module {}", self.world.modules().get(id).name),
            ModuleRef::Unnamed(loader) => format!("unnamed module @{hash_prefix}{:x}", identity_hash(loader, 1)),
        }
    }

    /// `Module.toString` of the class's module.
    pub fn module_to_string(&self, class: ClassId) -> String {
        self.describe_module(self.class(class).module, "")
    }

    fn dotted(&self, id: ClassId) -> String {
        self.class(id).name().dotted()
    }

    fn loader_of(&self, id: ClassId) -> String {
        self.describe_loader(self.class(id).loader)
    }

    fn kind_of(&self, id: ClassId) -> &'static str {
        match self.class(id) {
            class if class.is_interface() => "interface",
            class if class.summary.access.is_abstract() => "abstract class",
            _ => "class",
        }
    }

    /// `in unnamed module of loader 'app'`.
    fn whereabouts(&self, id: ClassId) -> String {
        let module = match self.class(id).module {
            ModuleRef::Unnamed(_) => "unnamed module".to_owned(),
            ModuleRef::Named(module) => {
                let module = self.world.modules().get(module);
                let element = self.class(self.element_of(id));
                let in_jdk = element.source.as_ref().is_none_or(|source| source.is_jdk());
                match module.version.as_ref().filter(|_| !in_jdk) {
                    Some(version) => format!("module {}@{version}", module.name),
                    None => format!("module {}", module.name),
                }
            }
        };
        format!("in {module} of loader {}", self.loader_of(id))
    }

    fn placed(&self, id: ClassId) -> String {
        format!("{} is {}", self.dotted(id), self.whereabouts(id))
    }

    fn placed_with_parent(&self, id: ClassId) -> String {
        let loader = self.class(id).loader;
        match self.world.loader(loader).parent.filter(|_| loader > LoaderId::SYSTEM) {
            Some(parent) => format!("{}, parent loader {}", self.placed(id), self.describe_loader(parent)),
            None => self.placed(id),
        }
    }

    fn both_placed(&self, first: ClassId, second: ClassId) -> String {
        if self.class(first).module == self.class(second).module {
            format!("{} and {} are {}", self.dotted(first), self.dotted(second), self.whereabouts(second))
        } else {
            format!("{}; {}", self.placed(first), self.placed(second))
        }
    }

    /// `p.Lib.size(I)J`.
    fn terse_method(&self, class: ClassId, name: Name, descriptor: Name) -> String {
        format!("{}.{name}{descriptor}", self.dotted(class))
    }

    /// `'long p.Lib.size(int)'`, or the terse form.
    pub(crate) fn quoted_method(&self, class: ClassId, name: Name, descriptor: Name) -> String {
        if self.dialect.terse {
            return self.terse_method(class, name, descriptor);
        }
        format!("'{}'", source_signature(&format!("{}.{name}", self.dotted(class)), descriptor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_read_as_source() {
        let descriptor = Name::new("(Ljava/lang/String;[[IZ)[Lp/A;");
        assert_eq!(source_signature("size", descriptor), "p.A[] size(java.lang.String, int[][], boolean)");
    }
}
