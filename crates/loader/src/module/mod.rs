//! Named modules: who defines them, what they read, and what they export.
#![allow(unused, clippy::all)]

use crate::{LoaderId, Name};

/// A named module of one [`Modules`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ModuleId(u32);

/// The module that a class is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModuleRef {
    Named(ModuleId),
    Unnamed(LoaderId),
}

/// A named module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// Dotted, as it is declared.
    pub name: Name,
    pub version: Option<String>,
    pub loader: LoaderId,
}

/// The named modules of every layer. Packages are in internal form.
#[derive(Clone, Default, Debug)]
pub struct Modules {}

impl Modules {
    pub fn get(&self, id: ModuleId) -> &Module {
        todo!()
    }
    /// The module of the classes that `loader` defines in `package`.
    pub fn of(&self, loader: LoaderId, package: &str) -> ModuleRef {
        todo!()
    }
    pub fn reads(&self, reader: ModuleRef, read: ModuleRef) -> bool {
        todo!()
    }
    /// Whether `module` exports, or opens, `package` to `to`.
    pub fn exports(&self, module: ModuleRef, package: &str, to: ModuleRef) -> bool {
        todo!()
    }
    /// Whether `module` opens `package` to `to` for deep reflection.
    pub fn opens(&self, module: ModuleRef, package: &str, to: ModuleRef) -> bool {
        todo!()
    }
    /// Whether `module` may look up `service`: it is unnamed or automatic, or declares that it uses it.
    pub fn uses(&self, module: ModuleRef, service: Name) -> bool {
        todo!()
    }
    /// The classes that the named modules of `loader` provide for `service`, in the order of `ServiceLoader`.
    pub fn providers(&self, loader: LoaderId, service: Name) -> Vec<Name> {
        todo!()
    }
}
