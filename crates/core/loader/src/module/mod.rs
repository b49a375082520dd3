//! Named modules: who defines them, what they read, and what they export (JVMS 5.3.6).

mod boot;
mod descriptor;
mod finder;
mod layer;
mod loader_map;
mod policy;
mod resolve;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use self::boot::{BootLayer, Grant, GrantKind, JAVA_8_PACKAGES, ModuleOptions};
pub(crate) use self::descriptor::Observable;
use self::descriptor::{Descriptor, Directive, Kind};
pub use self::layer::LayerPlan;
use self::resolve::Resolved;
use crate::{Cause, Exception, Failure, LoaderId, Name, Source};

/// A named module of one [`Modules`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct ModuleId(u32);

impl ModuleId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A layer of one [`Modules`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct LayerId(usize);

impl LayerId {
    /// The layer that the JVM starts with.
    pub const BOOT: Self = Self(0);
}

/// The module that a class is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModuleRef {
    Named(ModuleId),
    Unnamed(LoaderId),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Grantee {
    Everyone,
    AllUnnamed,
    Module(ModuleId),
}

type Grants = FxHashMap<&'static str, Vec<Grantee>>;

/// A named module.
#[derive(Clone, Debug)]
pub struct Module {
    /// Dotted, as it is declared.
    pub name: Name,
    pub version: Option<String>,
    pub loader: LoaderId,
    pub layer: LayerId,
    /// Without its patches.
    pub source: Source,
    descriptor: Arc<Descriptor>,
    reads: BTreeSet<ModuleId>,
    reads_unnamed: bool,
    exports: Grants,
    opens: Grants,
}

impl Module {
    /// Whether this is a jar without a `module-info.class`.
    fn is_automatic(&self) -> bool {
        self.descriptor.kind == Kind::Automatic
    }

    /// The class that `java -m` runs if it is given none.
    pub fn main_class(&self) -> Option<Name> {
        self.descriptor.main_class
    }

    /// Its packages, sorted.
    pub fn packages(&self) -> &[Name] {
        &self.descriptor.packages
    }

    fn providers(&self, service: Name) -> impl Iterator<Item = Name> {
        let provides = self.descriptor.provides.iter().filter(move |(provided, _)| *provided == service);
        provides.flat_map(|(_, providers)| providers).copied()
    }
}

#[derive(Clone, Debug)]
struct Layer {
    parent: Option<LayerId>,
    modules: Range<u32>,
}

/// The named modules of every layer. Packages are in internal form.
#[derive(Clone, Default, Debug)]
pub struct Modules {
    all: Vec<Module>,
    layers: Vec<Layer>,
    by_package: FxHashMap<(LoaderId, &'static str), ModuleId>,
    /// The modules of the JDK and of the module path that are not in the boot layer.
    unresolved: Vec<Arc<Descriptor>>,
    log: Vec<String>,
}

impl Modules {
    /// The module of this id, which must come from these modules.
    pub fn get(&self, id: ModuleId) -> &Module {
        &self.all[id.index()]
    }

    /// Every module, by layer and then by name.
    pub fn iter(&self) -> impl Iterator<Item = (ModuleId, &Module)> {
        (0..).map(ModuleId).zip(&self.all)
    }

    /// The module of this name in the boot layer.
    pub fn named(&self, name: &str) -> Option<ModuleId> {
        self.find_from(LayerId::BOOT, Name::new(name))
    }

    /// The module of the classes that `loader` defines in `package`.
    pub fn of(&self, loader: LoaderId, package: &str) -> ModuleRef {
        self.by_package.get(&(loader, package)).map_or(ModuleRef::Unnamed(loader), |&id| ModuleRef::Named(id))
    }

    /// Whether `reader` reads `read`.
    pub fn reads(&self, reader: ModuleRef, read: ModuleRef) -> bool {
        let ModuleRef::Named(id) = reader else { return true };
        match read {
            ModuleRef::Named(other) => other == id || self.get(id).reads.contains(&other),
            ModuleRef::Unnamed(_) => self.get(id).reads_unnamed,
        }
    }

    /// Whether `module` exports, or opens, `package` to `to`.
    pub fn exports(&self, module: ModuleRef, package: &str, to: ModuleRef) -> bool {
        let ModuleRef::Named(id) = module else { return true };
        is_granted(&self.get(id).exports, package, to) || self.opens(module, package, to)
    }

    /// Whether `module` opens `package` to `to` for deep reflection.
    pub fn opens(&self, module: ModuleRef, package: &str, to: ModuleRef) -> bool {
        let ModuleRef::Named(id) = module else { return true };
        module == to || self.get(id).descriptor.kind != Kind::Normal || is_granted(&self.get(id).opens, package, to)
    }

    /// Whether `module` may look up `service`: it is unnamed or automatic, or declares that it uses it.
    pub fn uses(&self, module: ModuleRef, service: Name) -> bool {
        let ModuleRef::Named(id) = module else { return true };
        self.get(id).is_automatic() || self.get(id).descriptor.uses.contains(&service)
    }

    /// The providers that `ServiceLoader` finds in named modules when it comes to `loader`, each with its own loader:
    /// for a loader of a child layer, those of the whole layer. `ServiceLoader` leaves the order between modules
    /// unspecified; here it is by name.
    pub fn providers_at(&self, loader: LoaderId, service: Name) -> Vec<(LoaderId, Name)> {
        let layer = self.all.iter().find(|it| it.loader == loader && it.layer != LayerId::BOOT).map(|it| it.layer);
        let modules = self.all.iter().filter(|module| module.loader == loader || Some(module.layer) == layer);
        modules.flat_map(|module| module.providers(service).map(|provider| (module.loader, provider))).collect()
    }

    /// The module with this package that `--add-modules` could add to the boot layer.
    pub fn unresolved_with(&self, package: &str) -> Option<Name> {
        self.unresolved.iter().find(|module| module.packages.iter().any(|it| &**it == package)).map(|it| it.name)
    }

    /// The lines that `--show-module-resolution` prints, if it was given. The JVM's order varies between runs.
    pub fn resolution_log(&self) -> &[String] {
        &self.log
    }

    /// The modules of `layer` and of its ancestors, nearest first.
    fn visible_from(&self, layer: LayerId) -> impl Iterator<Item = ModuleId> {
        let layers = std::iter::successors(self.layers.get(layer.0), |layer| self.layers.get(layer.parent?.0));
        layers.flat_map(|layer| layer.modules.clone()).map(ModuleId)
    }

    fn find_from(&self, layer: LayerId, name: Name) -> Option<ModuleId> {
        self.visible_from(layer).find(|&id| self.get(id).name == name)
    }

    fn add_layer(&mut self, parent: Option<LayerId>, resolved: Vec<(Resolved, LoaderId)>) -> LayerId {
        let (layer, first) = (LayerId(self.layers.len()), self.all.len());
        for (Resolved { mut module, reads }, loader) in resolved {
            let (id, descriptor) = (ModuleId(self.all.len() as u32), module.descriptor);
            self.by_package.extend(descriptor.packages.iter().map(|package| ((loader, package.as_str()), id)));
            self.all.push(Module {
                name: descriptor.name,
                version: descriptor.version.clone(),
                loader,
                layer,
                source: module.sources.swap_remove(module.sources.len() - 1),
                reads,
                reads_unnamed: descriptor.kind == Kind::Automatic,
                exports: Grants::default(),
                opens: Grants::default(),
                descriptor,
            });
        }
        self.layers.push(Layer { parent, modules: first as u32..self.all.len() as u32 });
        for index in first..self.all.len() {
            let descriptor = &self.all[index].descriptor;
            let grants = (self.declared(&descriptor.exports, layer), self.declared(&descriptor.opens, layer));
            let module = &mut self.all[index];
            (module.exports, module.opens) = grants;
        }
        layer
    }

    /// A qualified directive reaches only modules of the same layer or its ancestors.
    fn declared(&self, directives: &[Directive], layer: LayerId) -> Grants {
        let grantees = |to: &[Name]| match to {
            [] => vec![Grantee::Everyone],
            _ => to.iter().filter_map(|&name| self.find_from(layer, name)).map(Grantee::Module).collect(),
        };
        directives.iter().map(|(package, to)| (package.as_str(), grantees(to))).collect()
    }
}

fn is_granted(grants: &Grants, package: &str, to: ModuleRef) -> bool {
    let own = match to {
        ModuleRef::Named(id) => Grantee::Module(id),
        ModuleRef::Unnamed(_) => Grantee::AllUnnamed,
    };
    grants.get(package).is_some_and(|grantees| grantees.iter().any(|&it| it == Grantee::Everyone || it == own))
}

/// Only the bootstrap and platform loaders may define `java.*`.
fn refuse_java_packages(module: &Observable, loader: &str) -> Result<(), Failure> {
    let Some(package) = module.descriptor.packages.iter().find(|it| it.split('/').next() == Some("java")) else {
        return Ok(());
    };
    let package = package.dotted();
    Err(layer_failure(format!(
        "Class loader (instance of): {loader} tried to define prohibited package name: {package}"
    )))
}

fn find_failure(message: String) -> Failure {
    Failure::new(Exception::named("java.lang.module.FindException"), message, Cause::Other)
}

fn layer_failure(message: String) -> Failure {
    Failure::new(Exception::named("java.lang.LayerInstantiationException"), message, Cause::Other)
}
