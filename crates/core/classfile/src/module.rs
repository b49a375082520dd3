//! The attributes of `module-info.class` (JVMS 4.7.25 to 4.7.27).

use std::borrow::Cow;

use crate::{ClassFile, ConstantIndex, Reader, Result};

/// A module declaration. Modules are named with dots; packages and classes with slashes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ModuleInfo<'a> {
    pub name: Cow<'a, str>,
    pub is_open: bool,
    pub version: Option<Cow<'a, str>>,
    pub requires: Vec<Requires<'a>>,
    pub exports: Vec<PackageGrant<'a>>,
    pub opens: Vec<PackageGrant<'a>>,
    pub uses: Vec<Cow<'a, str>>,
    pub provides: Vec<Provides<'a>>,
}

/// A `requires` directive.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Requires<'a> {
    pub module: Cow<'a, str>,
    pub is_transitive: bool,
    pub is_static: bool,
}

/// An `exports` or `opens` directive.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PackageGrant<'a> {
    pub package: Cow<'a, str>,
    /// Empty if the package is granted to every module.
    pub to: Vec<Cow<'a, str>>,
}

/// A `provides` directive.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Provides<'a> {
    pub service: Cow<'a, str>,
    pub providers: Vec<Cow<'a, str>>,
}

impl<'a> ClassFile<'a> {
    /// The module that the file declares.
    pub fn module(&self) -> Result<Option<ModuleInfo<'a>>> {
        self.decode(self.attributes, "Module", |reader| {
            Ok(ModuleInfo {
                name: self.read_module(reader)?,
                is_open: reader.u16()? & 0x0020 != 0,
                version: self.read_optional_text(reader)?,
                requires: reader.list(|reader| {
                    let module = self.read_module(reader)?;
                    let flags = reader.u16()?;
                    let _version = reader.u16()?;
                    Ok(Requires { module, is_transitive: flags & 0x0020 != 0, is_static: flags & 0x0040 != 0 })
                })?,
                exports: reader.list(|reader| self.read_grant(reader))?,
                opens: reader.list(|reader| self.read_grant(reader))?,
                uses: reader.list(|reader| self.read_class(reader))?,
                provides: reader.list(|reader| {
                    let service = self.read_class(reader)?;
                    Ok(Provides { service, providers: reader.list(|reader| self.read_class(reader))? })
                })?,
            })
        })
    }

    /// Every package of the module, if the file lists them.
    pub fn module_packages(&self) -> Result<Option<Vec<Cow<'a, str>>>> {
        self.decode(self.attributes, "ModulePackages", |reader| reader.list(|reader| self.read_package(reader)))
    }

    /// The module's main class.
    pub fn module_main_class(&self) -> Result<Option<Cow<'a, str>>> {
        self.decode(self.attributes, "ModuleMainClass", |reader| self.read_class(reader))
    }

    fn read_grant(&self, reader: &mut Reader<'a>) -> Result<PackageGrant<'a>> {
        let package = self.read_package(reader)?;
        let _flags = reader.u16()?;
        Ok(PackageGrant { package, to: reader.list(|reader| self.read_module(reader))? })
    }

    fn read_module(&self, reader: &mut Reader<'a>) -> Result<Cow<'a, str>> {
        self.pool.module(ConstantIndex(reader.u16()?))
    }

    fn read_package(&self, reader: &mut Reader<'a>) -> Result<Cow<'a, str>> {
        self.pool.package(ConstantIndex(reader.u16()?))
    }
}
