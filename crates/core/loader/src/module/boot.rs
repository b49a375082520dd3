//! The boot layer, as the launcher's options shape it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::descriptor::Descriptor;
use super::finder::{Finder, Found};
use super::policy::{BuiltIn, PackageMap};
use super::resolve::{Parents, Resolved, Resolver};
use super::{Grantee, LayerId, ModuleId, Modules, Observable, layer_failure, loader_map};
use crate::{Failure, JvmOptions, Library, Loader, LoaderId, Name};

/// The launcher's options on modules.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub(crate) struct ModuleOptions {
    pub(crate) directory: PathBuf,
    pub(crate) path: Vec<PathBuf>,
    pub(crate) upgrade_path: Vec<PathBuf>,
    pub(crate) main: Option<String>,
    pub(crate) added: Vec<String>,
    pub(crate) limit: Vec<String>,
    pub(crate) patches: BTreeMap<String, Vec<PathBuf>>,
    pub(crate) grants: Vec<Grant>,
    pub(crate) permits_illegal_access: Option<bool>,
    pub(crate) shows_resolution: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum GrantKind {
    Reads,
    Exports,
    Opens,
}

/// One `--add-reads`, `--add-exports` or `--add-opens`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Grant {
    pub(crate) kind: GrantKind,
    pub(crate) module: String,
    /// Dotted; empty for a read.
    pub(crate) package: String,
    pub(crate) targets: Vec<String>,
}

/// The file of `java.base` that lists the packages which `--illegal-access` opens.
pub(crate) const JAVA_8_PACKAGES: &str = "jdk/internal/module/jdk8_packages.dat";

/// The resolved modules of a JVM that is starting.
pub(crate) struct BootLayer<'a> {
    options: &'a ModuleOptions,
    release: u16,
    resolved: Vec<(Resolved, LoaderId)>,
    unresolved: Vec<Arc<Descriptor>>,
    log: Vec<String>,
}

impl<'a> BootLayer<'a> {
    pub(crate) fn resolve(
        system: &[Observable],
        jvm: &'a JvmOptions,
        release: u16,
        library: &Library,
    ) -> Result<Self, Failure> {
        let options = &jvm.modules;
        let finder = Finder { library, release, directory: &options.directory };
        let upgrades = finder.scan(&options.upgrade_path)?;
        let mut system: Found = system.iter().map(|module| (module.name(), module.clone())).collect();
        system.extend(upgrades.clone());
        let application = finder.scan(&options.path)?;
        let mut observable = application.clone();
        observable.extend(system.clone());
        for (name, entries) in &options.patches {
            let open = |path: &PathBuf| if path.is_dir() { library.folder(path, true) } else { library.archive(path) };
            if let Some(module) = observable.get_mut(&Name::new(name)) {
                module.patch(entries.iter().flat_map(open).map(|patch| patch.for_release(release)).collect());
            }
        }

        let mut unresolved: Vec<_> = observable.values().map(|module| module.descriptor.clone()).collect();

        let no_modules = Modules::default();
        let parents = Parents { modules: &no_modules, visible: Vec::new() };
        let mut roots = named_roots(jvm);
        if !options.limit.is_empty() {
            let mut resolver = Resolver::new(&observable, &parents);
            resolver.resolve(&options.limit.iter().map(|name| Name::new(name)).collect())?;
            let kept: BTreeSet<_> = resolver.selected().chain(roots.iter().copied()).collect();
            observable.retain(|name, _| kept.contains(name));
        }
        let is_added = |token| options.added.iter().any(|added| added == token);
        let wants_default = options.main.is_none() || is_added("ALL-DEFAULT");
        let is_root = |module: &&Observable| match system.contains_key(&module.name()) {
            true if is_added("ALL-SYSTEM") && (release > 16 || module.descriptor.is_root_by_default) => true,
            true if wants_default && is_default_root(module, release) => true,
            _ => is_added("ALL-MODULE-PATH") && application.contains_key(&module.name()),
        };
        roots.extend(observable.values().filter(is_root).map(Observable::name));

        let mut resolver = Resolver::new(&observable, &parents);
        resolver.log = options.shows_resolution.then(Vec::new);
        resolver.resolve(&roots)?;
        resolver.bind(false)?;
        let assign = |resolved: Resolved| {
            let name = resolved.module.name();
            match loader_map::loader_of(&name, release) {
                LoaderId::BOOTSTRAP if upgrades.contains_key(&name) => Err((name, "upgrade")),
                LoaderId::BOOTSTRAP if !system.contains_key(&name) => Err((name, "application")),
                loader => Ok((resolved, loader)),
            }
        };
        let resolved = resolver.finish(release)?.into_iter().map(assign).collect::<Result<Vec<_>, _>>();
        let resolved = resolved.map_err(|(name, path)| {
            let message = format!("{name}: cannot be loaded from {path} module path");
            Failure::new(crate::Exception::named("java.lang.RuntimeException"), message, crate::Cause::Other)
        })?;
        check_packages(&resolved)?;
        unresolved.retain(|module| resolved.iter().all(|(it, _)| it.module.name() != module.name));
        Ok(Self { options, release, resolved, unresolved, log: resolver.log.unwrap_or_default() })
    }

    /// Puts the modules in front of the class paths of the three `loaders`, and gives those their policies.
    pub(crate) fn define(self, loaders: Vec<Loader>) -> (Vec<Loader>, Modules) {
        let mut modules = Modules { unresolved: self.unresolved, log: self.log, ..Modules::default() };
        let (mut sources, mut packages) = (vec![Vec::new(); loaders.len()], PackageMap::default());
        for (resolved, loader) in &self.resolved {
            packages.add(&resolved.module, *loader, &mut sources[loader.index()]);
        }
        modules.add_layer(None, self.resolved);
        if self.release <= 16 && self.options.permits_illegal_access.unwrap_or(self.release < 16) {
            modules.open_java_8_packages();
        }
        self.options.grants.iter().for_each(|grant| modules.grant(grant));
        for patched in self.options.patches.keys() {
            modules.known_or_warn(patched, "--patch-module");
        }

        let packages = Arc::new(packages);
        let complete = |(id, (loader, mut sources)): (u32, (Loader, Vec<_>))| {
            let class_path = sources.len()..sources.len() + loader.sources().len();
            sources.extend_from_slice(loader.sources());
            let mut loader = loader.with_sources(sources);
            let policy = BuiltIn { id: LoaderId(id), parent: loader.parent, packages: packages.clone(), class_path };
            loader.policy = Arc::new(policy);
            loader
        };
        ((0..).zip(loaders.into_iter().zip(sources)).map(complete).collect(), modules)
    }
}

fn named_roots(jvm: &JvmOptions) -> BTreeSet<Name> {
    let added = jvm.modules.added.iter().map(String::as_str);
    let added = added.filter(|name| !["ALL-DEFAULT", "ALL-SYSTEM", "ALL-MODULE-PATH"].contains(name));
    let for_agents = jvm.agents().first().map(|_| "java.instrument");
    added.chain(jvm.main_module().map(|(module, _)| module)).chain(for_agents).map(Name::new).collect()
}

/// JEP 261: the modules that export an API. Before Java 11, `java.se` stood for all `java.*` modules.
fn is_default_root(module: &Observable, release: u16) -> bool {
    let descriptor = &module.descriptor;
    if release < 11 && descriptor.name.starts_with("java.") {
        return &*descriptor.name == "java.se";
    }
    descriptor.is_root_by_default && descriptor.exports.iter().any(|(_, to)| to.is_empty())
}

fn check_packages(resolved: &[(Resolved, LoaderId)]) -> Result<(), Failure> {
    let mut owners = rustc_hash::FxHashMap::default();
    for (Resolved { module, .. }, loader) in resolved {
        for package in &module.descriptor.packages {
            if let Some(other) = owners.insert(package, module.name()) {
                let (package, name) = (package.dotted(), module.name());
                return Err(layer_failure(format!("Package {package} in both module {name} and module {other}")));
            }
        }
        if *loader == LoaderId::SYSTEM {
            super::refuse_java_packages(module, "'app'")?;
        }
    }
    Ok(())
}

impl Modules {
    fn open_java_8_packages(&mut self) {
        let base = self.named("java.base").map(|id| &self.get(id).source);
        let list = base.and_then(|base| base.read(JAVA_8_PACKAGES).ok()?).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let packages: BTreeSet<_> = list.lines().map(|line| line.replace('.', "/")).collect();
        for module in self.all.iter_mut().filter(|module| module.source.is_jdk()) {
            for package in module.descriptor.packages.iter().filter(|package| packages.contains(package.as_str())) {
                module.opens.entry(package.as_str()).or_default().push(Grantee::AllUnnamed);
            }
        }
    }

    fn known_or_warn(&self, name: &str, option: &str) -> Option<ModuleId> {
        let id = self.find_from(LayerId::BOOT, Name::new(name));
        if id.is_none() {
            tracing::warn!("Unknown module: {name} specified to {option}");
        }
        id
    }

    fn grant(&mut self, grant: &Grant) {
        let option = match grant.kind {
            GrantKind::Reads => "--add-reads",
            GrantKind::Exports => "--add-exports",
            GrantKind::Opens => "--add-opens",
        };
        let Some(id) = self.known_or_warn(&grant.module, option) else { return };
        let package = Name::from_dotted(&grant.package).as_str();
        if grant.kind != GrantKind::Reads && !self.get(id).descriptor.contains(package) {
            tracing::warn!("package {} not in {}", grant.package, grant.module);
            return;
        }
        for target in &grant.targets {
            let grantee = match target.as_str() {
                "ALL-UNNAMED" => Some(Grantee::AllUnnamed),
                name => self.known_or_warn(name, option).map(Grantee::Module),
            };
            let module = &mut self.all[id.index()];
            match (grant.kind, grantee) {
                (_, None) => {}
                (GrantKind::Reads, Some(Grantee::Module(other))) => _ = module.reads.insert(other),
                (GrantKind::Reads, Some(_)) => module.reads_unnamed = true,
                (GrantKind::Exports, Some(grantee)) => module.exports.entry(package).or_default().push(grantee),
                (GrantKind::Opens, Some(grantee)) => module.opens.entry(package).or_default().push(grantee),
            }
        }
    }
}
