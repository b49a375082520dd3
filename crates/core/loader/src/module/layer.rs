//! Layers of modules above the boot layer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::finder::Finder;
use super::policy::{OfLayer, PackageMap};
use super::resolve::{Parents, Resolver};
use super::{LayerId, Module, layer_failure, refuse_java_packages};
use crate::{Failure, Library, Loader, LoaderId, Name, World};

/// What to make a child layer from. Set its fields, then give it to [`World::add_layer`].
#[derive(Clone, Debug)]
pub struct LayerPlan {
    /// The name of the layer's loader; with a loader for each module, they are called `name/module`.
    pub name: String,
    pub module_path: Vec<PathBuf>,
    /// The modules to resolve; if there are none, all on the module path.
    pub roots: Vec<String>,
    pub parent: LayerId,
    pub parent_loader: LoaderId,
    /// As `defineModulesWithManyLoaders`, and not `defineModulesWithOneLoader`.
    pub loader_per_module: bool,
    /// As `Configuration.resolveAndBind`, and not `resolve`.
    pub binds_services: bool,
}

impl LayerPlan {
    /// A child of the boot layer with every module of `module_path`, in one loader under the system loader.
    pub fn new(name: impl Into<String>, module_path: Vec<PathBuf>) -> Self {
        Self {
            name: name.into(),
            module_path,
            roots: Vec::new(),
            parent: LayerId::BOOT,
            parent_loader: LoaderId::SYSTEM,
            loader_per_module: false,
            binds_services: false,
        }
    }
}

impl World {
    /// Resolves and defines a child layer, and adds its loaders. On a failure the world is unchanged.
    pub fn add_layer(&mut self, plan: &LayerPlan, library: &Library) -> Result<LayerId, Failure> {
        if self.modules.layers.is_empty() {
            let missing = "java/lang/ModuleLayer";
            return Err(Failure::new(crate::Exception::NO_CLASS_DEF_FOUND, missing, crate::Cause::Other));
        }
        let finder = Finder { library, release: self.jdk.release(), directory: Path::new("") };
        let observable = finder.scan(&plan.module_path)?;
        let parents = Parents { modules: &self.modules, visible: self.modules.visible_from(plan.parent).collect() };
        let mut resolver = Resolver::new(&observable, &parents);
        resolver.resolve(&match &plan.roots[..] {
            [] => observable.keys().copied().collect(),
            roots => roots.iter().map(|root| Name::new(root)).collect(),
        })?;
        if plan.binds_services {
            resolver.bind(true)?;
        }
        let resolved = resolver.finish(self.jdk.release())?;

        let group_size = if plan.loader_per_module { 1 } else { resolved.len().max(1) };
        let mut policies = Vec::new();
        for (index, group) in resolved.chunks(group_size).enumerate() {
            let id = self.loader_id_after(index);
            let (mut local, mut sources, mut packages) = (PackageMap::default(), Vec::new(), FxHashSet::default());
            for module in group.iter().map(|resolved| &resolved.module) {
                if let Some(package) = module.descriptor.packages.iter().find(|&package| !packages.insert(package)) {
                    return Err(layer_failure(format!("Package {} in more than one module", package.dotted())));
                }
                refuse_java_packages(module, LOADER_CLASS)?;
                local.add(module, id, &mut sources);
            }
            let name = match plan.loader_per_module {
                true => format!("{}/{}", plan.name, group[0].module.name()),
                false => plan.name.clone(),
            };
            policies.push((
                name,
                OfLayer { id, parent: plan.parent_loader, local, remote: FxHashMap::default() },
                sources,
            ));
        }

        let mut modules = (*self.modules).clone();
        let placed = resolved.into_iter().enumerate().map(|(index, it)| (it, self.loader_id_after(index / group_size)));
        let layer = modules.add_layer(Some(plan.parent), placed.collect());
        for (_, policy, _) in &mut policies {
            let id = policy.id;
            for module in modules.all.iter().filter(|module| module.loader == id) {
                module.reads.iter().try_for_each(|&read| policy.import(module, modules.get(read)))?;
            }
        }
        self.modules = Arc::new(modules);
        for (name, policy, sources) in policies {
            let own = self.modules.all.iter().find(|module| module.loader == policy.id && plan.loader_per_module);
            let java_name = own.map(|module| format!("Loader-{}", module.name));
            let mut loader = Loader::new(name, plan.parent_loader, policy, sources);
            (loader.java_class, loader.verifies) = (LOADER_CLASS.to_owned(), self.options.verifies());
            (loader.java_name, loader.enforces_sealing) = (java_name, false);
            self.add_loader(loader);
        }
        Ok(layer)
    }
}

const LOADER_CLASS: &str = "jdk.internal.loader.Loader";

impl OfLayer {
    fn import(&mut self, reader: &Module, read: &Module) -> Result<(), Failure> {
        for package in read.descriptor.exported_to(reader.name).filter(|_| read.loader != self.id) {
            if self.remote.insert(package.as_str(), read.loader).is_some_and(|earlier| earlier != read.loader) {
                let package = package.dotted();
                return Err(layer_failure(format!("Package {package} cannot be imported from multiple loaders")));
            }
        }
        Ok(())
    }
}
