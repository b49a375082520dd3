//! Deriving a class from a class file (JVMS 5.3.5), with the checks in HotSpot's order.

use std::sync::Arc;

use super::class::is_virtual;
use super::depth::{DEEPEST_HIERARCHY, too_deep};
use super::loading::no_definition;
use super::{Class, ClassId, Vm};
use crate::{Cause, ClassSummary, ClassVersion, Exception, Failure, Malformed, ModuleRef, Name, Origin};

const OLDEST_MAJOR: u16 = 45;
const PREVIEW_MINOR: u16 = 0xFFFF;

impl Vm {
    pub(super) fn derive(
        &mut self,
        origin: Origin,
        parsed: Result<Arc<ClassSummary>, Arc<Malformed>>,
    ) -> Result<ClassId, Failure> {
        self.join_package(&origin)?;
        let key = (origin.loader, origin.name);
        if self.deriving.contains(&key) {
            let message = origin.name.as_str();
            return Err(Failure::new(Exception::CLASS_CIRCULARITY, message, Cause::Circular { class: origin }));
        }
        if self.deriving.len() > DEEPEST_HIERARCHY || self.too_deep.contains(&key) {
            return Err(self.overflow(origin));
        }
        self.deriving.push(key);
        let class = match parsed {
            Ok(summary) => self.load_supertypes(&origin, summary),
            Err(malformed) => Err(self.first_fault(&origin, &malformed)),
        };
        self.deriving.pop();

        // The checks and their messages need the class to have an id; it is withdrawn if one fails.
        let class = class?;
        let earlier = self.dictionary.get(&key).copied();
        let id = self.add_class(class);
        let checked = self.check_supertypes(id).and_then(|()| match earlier {
            Some(_) => Err(self.duplicate_definition(id)),
            None => self.check_constraints_on_load(origin.loader, id),
        });
        if checked.is_err() {
            self.classes.pop();
            self.linked.pop();
            match earlier {
                Some(earlier) => self.dictionary.insert(key, earlier),
                None => self.dictionary.remove(&key),
            };
        }
        checked?;
        self.record_definition(id);
        Ok(id)
    }

    /// The parser checks the version and the name, and loads the interfaces, on its way to a fault.
    fn first_fault(&mut self, origin: &Origin, malformed: &Malformed) -> Failure {
        let before = malformed.version.map_or(Ok(()), |version| self.check_version(origin, version));
        let before = before
            .and_then(|()| malformed.name.map_or(Ok(()), |name| self.check_name(origin, name)))
            .and_then(|()| self.load_interfaces(origin, &malformed.interfaces));
        before.err().unwrap_or_else(|| {
            let message = crate::verify::in_words_of(self.world.jdk().release(), &malformed.message);
            Failure::new(malformed.exception, message, Cause::Malformed { class: origin.clone() })
        })
    }

    fn load_supertypes(&mut self, origin: &Origin, summary: Arc<ClassSummary>) -> Result<Class, Failure> {
        self.check_version(origin, summary.version)?;
        self.check_name(origin, summary.name)?;
        let interfaces = self.load_interfaces(origin, &summary.interfaces)?;
        let superclass = summary.superclass.map(|name| self.load_supertype(origin, name)).transpose()?;
        if let Some(superclass) = superclass.filter(|&id| self.class(id).is_interface()) {
            return Err(self.superclass_is_interface(origin, superclass));
        }
        let supertypes = || superclass.iter().chain(&interfaces).map(|&id| self.class(id));
        let depth = 1 + supertypes().map(|supertype| supertype.depth).max().unwrap_or(0);
        if depth > DEEPEST_HIERARCHY {
            return Err(too_deep(origin.clone()));
        }
        let package = origin.name.package();
        let modules = self.world.modules();
        let module = modules.of(origin.loader, package);
        let is_exported = modules.exports(module, package, ModuleRef::Unnamed(origin.loader));
        Ok(Class {
            name: summary.name,
            access: summary.access,
            is_open_to_unnamed: summary.access.is_public() && is_exported,
            package,
            loader: origin.loader,
            source: origin.source.clone(),
            module,
            superclass,
            all_interfaces: self.transitive_interfaces(superclass, &interfaces),
            component: None,
            depth,
            has_defaults: declares_defaults(&summary) || supertypes().any(|supertype| supertype.has_defaults),
            interfaces,
            summary,
            lazy: Default::default(),
        })
    }

    fn load_supertype(&mut self, origin: &Origin, name: Name) -> Result<ClassId, Failure> {
        self.initiate_for_linker(origin.loader, name)?.ok_or_else(|| no_definition(origin.loader, name, origin.clone()))
    }

    fn load_interfaces(&mut self, origin: &Origin, names: &[Name]) -> Result<Box<[ClassId]>, Failure> {
        let load = |&name| match self.load_supertype(origin, name)? {
            id if self.class(id).is_interface() => Ok(id),
            id => Err(self.superinterface_is_class(origin, id)),
        };
        names.iter().map(load).collect()
    }

    fn transitive_interfaces(&self, superclass: Option<ClassId>, direct: &[ClassId]) -> Arc<[ClassId]> {
        let inherited = superclass.map(|id| self.class(id).all_interfaces.clone()).unwrap_or_default();
        if direct.is_empty() {
            return inherited;
        }
        let mut all = inherited.to_vec();
        for id in direct.iter().flat_map(|&id| self.class(id).all_interfaces.iter()).chain(direct) {
            if !all.contains(id) {
                all.push(*id);
            }
        }
        all.into()
    }

    fn check_name(&self, origin: &Origin, found: Name) -> Result<(), Failure> {
        if found == origin.name {
            return Ok(());
        }
        let (first, second) =
            if self.dialect.wrong_name_comes_first { (found, origin.name) } else { (origin.name, found) };
        let cause = Cause::WrongName { class: origin.clone(), found };
        Err(Failure::new(Exception::NO_CLASS_DEF_FOUND, format!("{first} (wrong name: {second})"), cause))
    }

    fn check_version(&self, origin: &Origin, ClassVersion { major, minor }: ClassVersion) -> Result<(), Failure> {
        let newest = ClassVersion::RELEASE_OFFSET + self.world.jdk().release();
        if minor == 0 && (OLDEST_MAJOR..=newest).contains(&major) {
            return Ok(());
        }
        let name = origin.name;
        let version = format!("(class file version {major}.{minor})");
        let message = if major > newest || (self.dialect.terse && (major < OLDEST_MAJOR || major == newest)) {
            format!(
                "{name} has been compiled by a more recent version of the Java Runtime {version}, \
                 this version of the Java Runtime only recognizes class file versions up to {newest}.0"
            )
        } else if major < OLDEST_MAJOR {
            format!("{name} {version} was compiled with an invalid major version")
        } else if major < self.dialect.first_strict_major.min(newest) {
            return Ok(());
        } else if minor != PREVIEW_MINOR {
            format!("{name} {version} was compiled with an invalid non-zero minor version")
        } else if major != newest {
            format!(
                "{name} {version} was compiled with preview features that are unsupported. This version of the Java \
                 Runtime only recognizes preview features for class file version {newest}.{PREVIEW_MINOR}"
            )
        } else if self.world.options().preview_enabled() {
            return Ok(());
        } else {
            format!("Preview features are not enabled for {name} {version}. Try running with '--enable-preview'")
        };
        let cause = Cause::Version { class: origin.clone(), major };
        Err(Failure::new(Exception::UNSUPPORTED_CLASS_VERSION, message, cause))
    }

    fn check_supertypes(&self, id: ClassId) -> Result<(), Failure> {
        let class = self.class(id);
        // The JDK is consistent, and is read without the attributes that these checks need.
        if class.source.as_ref().is_some_and(|source| source.is_jdk()) {
            return Ok(());
        }
        if let Some(superclass) = class.superclass.filter(|&id| self.class(id).access.is_final()) {
            return Err(self.final_superclass(id, superclass));
        }
        for &supertype in class.superclass.iter().chain(class.interfaces.iter().rev()) {
            self.check_permitted(id, supertype)?;
            self.class_access(id, supertype).map_err(|denial| self.supertype_denied(id, supertype, denial))?;
        }
        self.check_final_methods(id)
    }

    fn check_permitted(&self, id: ClassId, sealed_id: ClassId) -> Result<(), Failure> {
        let class = self.class(id);
        let sealed = self.class(sealed_id);
        let breach = match &sealed.summary.permitted {
            None => return Ok(()),
            Some(_) if class.module != sealed.module => SealBreach::Module,
            Some(_) if !class.access.is_public() && !class.shares_package_with(sealed) => SealBreach::Package,
            Some(permitted) if !permitted.contains(&class.name()) => SealBreach::NotListed,
            Some(_) => return Ok(()),
        };
        Err(self.sealed_supertype(id, sealed_id, breach))
    }

    fn check_final_methods(&self, id: ClassId) -> Result<(), Failure> {
        let class = self.class(id);
        for ancestor_id in self.lineage(id).skip(1) {
            let ancestor = self.class(ancestor_id);
            for &index in ancestor.final_methods() {
                let method = ancestor.summary.methods[usize::from(index)];
                let own = self.declared_method(id, method.name, method.descriptor);
                let visible = || {
                    method.access.is_public()
                        || (method.access.is_protected() && !class.is_interface())
                        || class.shares_package_with(ancestor)
                };
                if own.is_some_and(|own| is_virtual(&self.method(own))) && visible() {
                    return Err(self.final_overridden(id, ancestor_id, method));
                }
            }
        }
        Ok(())
    }
}

/// Why a class may not extend a sealed one.
#[derive(Clone, Copy)]
pub(super) enum SealBreach {
    Module,
    Package,
    NotListed,
}

/// Whether this is an interface with an instance method that has a body.
pub(super) fn declares_defaults(summary: &ClassSummary) -> bool {
    summary.access.is_interface()
        && summary.methods.iter().any(|method| !method.access.is_abstract() && !method.access.is_static())
}
