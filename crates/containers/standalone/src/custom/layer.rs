//! One `[[layer]]`.

use std::path::{Path, PathBuf};

use deployment::files::{canonical, list_in_disk_order};
use deployment::problem::fatal;
use deployment::{Application, Change, InputError};
use loader::{LayerId, LayerPlan, Library, Loader, LoaderId, Location, ModuleRef, ParentFirst, SourceKind};
use settings::{LayerSettings, Settings};

use crate::custom::entries::NamedEntry;
use crate::custom::extended::Builder;
use crate::custom::graph::section_of;

/// A described layer. It is resolved anew for each what-if.
#[derive(Debug)]
pub(crate) struct Layer {
    described: LayerSettings,
    module_path: Vec<PathBuf>,
    entries: Vec<NamedEntry>,
    library: Library,
}

impl Layer {
    pub(crate) fn read(described: &LayerSettings, settings: &Settings, library: &Library) -> Result<Self, InputError> {
        if let Some(absent) = described.module_path.iter().find(|path| !settings.resolve(&***path).exists()) {
            let help = format!("name a module or a folder of modules; paths start at {}", settings.root().display());
            return Err(settings.error(absent, format!("`{}` does not exist", absent.display())).with_help(help));
        }
        Ok(Self {
            module_path: described.module_path.iter().map(|path| settings.resolve(&**path)).collect(),
            entries: NamedEntry::read_all(settings, &described.entries, described.entry_type.as_ref())?,
            described: described.clone(),
            library: library.clone(),
        })
    }

    pub(crate) fn deploy(&self, builder: &mut Builder<'_>) -> Result<(), InputError> {
        let (described, name) = (&self.described, self.described.name.as_str());
        let mut plan = LayerPlan::new(name, self.module_path_after(builder.changes));
        plan.roots.clone_from(&described.roots);
        plan.parent = described.parent_layer.as_ref().map_or(Ok(LayerId::BOOT), |parent| builder.layer(parent))?;
        plan.parent_loader = described.parent.as_ref().map_or(Ok(LoaderId::SYSTEM), |parent| builder.loader(parent))?;
        (plan.loader_per_module, plan.binds_services) = (described.loader_per_module.0, described.bind_services.0);

        let (world, parent) = (&mut builder.deployment.world, plan.parent_loader);
        let location = Location::new(self.module_path.first().map_or(builder.settings.root(), PathBuf::as_path));
        let first = world.next_loader_id();
        let mut problems = Vec::new();
        match world.add_layer(&plan, &self.library) {
            Ok(layer) => _ = builder.layers.insert(name.to_owned(), layer),
            Err(failure) => {
                let place = builder.settings.place(&described.name);
                let mut problem = fatal(format!("the layer {name} cannot be made"), place);
                problem.failure = Some(failure);
                problems.push(problem);
                builder.unmade.insert(name.to_owned());
            }
        }
        // A layer with no modules still has an application, to which its findings belong.
        if world.next_loader_id() == first {
            world.add_loader(Loader::new(name, parent, ParentFirst(parent), Vec::new()));
        }

        let application = |(id, loader): (LoaderId, &Loader)| {
            let mut application = Application::new(&loader.name, id, location.clone());
            let folders = loader.sources().iter().filter(|source| source.kind() == SourceKind::Folder);
            application.own_code = folders.cloned().collect();
            application
        };
        let mut applications: Vec<_> = world.loaders().filter(|&(id, _)| id >= first).map(application).collect();
        for entry in self.entries.iter().filter(|_| builder.wants_entries && problems.is_empty()) {
            let has_package =
                |it: &Application| matches!(world.modules().of(it.loader, entry.class.package()), ModuleRef::Named(_));
            let holder = applications.iter().position(has_package).unwrap_or(0);
            entry.add_to(&mut applications[holder], parent, world);
        }
        applications[0].problems.append(&mut problems);
        builder.deployment.applications.append(&mut applications);
        Ok(())
    }

    fn module_path_after(&self, changes: &[Change]) -> Vec<PathBuf> {
        let mut path = self.module_path.clone();
        for change in changes {
            match change {
                Change::Remove(location) if location.inner.is_none() => {
                    path = path.into_iter().flat_map(|entry| without(entry, &location.path)).collect();
                }
                // A module path holds only files on disk.
                Change::Add { source, loader } if section_of(loader) == *self.described.name => {
                    path.extend(source.location().inner.is_none().then(|| source.location().path.clone()));
                }
                _ => {}
            }
        }
        path
    }
}

/// What stands for an entry of a module path once the module at `removed` is gone.
fn without(entry: PathBuf, removed: &Path) -> Vec<PathBuf> {
    let is_module =
        |path: &PathBuf| path.join("module-info.class").is_file() || path.extension().is_some_and(|it| it == "jar");
    let mut modules = vec![entry.clone()];
    if removed.parent() == Some(&entry) {
        modules = list_in_disk_order(&entry).iter().map(|name| entry.join(name)).filter(is_module).collect();
        modules.sort();
    }
    modules.retain(|module| module != removed && canonical(module) != removed);
    modules
}
