//! Resolution and service binding, as the package `java.lang.module` specifies them.
//!
//! Where the JDK works in the order of a hash table, and so may report any of several faults, this works by name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::descriptor::{Descriptor, Kind};
use super::finder::Found;
use super::{ModuleId, Modules, Observable, find_failure};
use crate::{Cause, Exception, Failure, Name, Source, SourceKind};

/// From this release on, a service may come from a `requires static` module that is absent. It is so in 25, not in 21.
const OPTIONAL_SERVICES_SINCE: u16 = 24;

/// The modules of parent layers, nearest layer first.
pub(super) struct Parents<'a> {
    pub(super) modules: &'a Modules,
    pub(super) visible: Vec<ModuleId>,
}

impl Parents<'_> {
    fn find(&self, name: Name) -> Option<ModuleId> {
        self.visible.iter().copied().find(|&id| self.modules.get(id).name == name)
    }
}

/// A resolved module, and the modules that it reads.
pub(super) struct Resolved {
    pub(super) module: Observable,
    pub(super) reads: BTreeSet<ModuleId>,
}

pub(super) struct Resolver<'a> {
    observable: &'a Found,
    parents: &'a Parents<'a>,
    selected: BTreeMap<Name, &'a Observable>,
    /// What `--show-module-resolution` prints, if it is wanted.
    pub(super) log: Option<Vec<String>>,
}

fn resolution_failure(message: String) -> Failure {
    Failure::new(Exception::named("java.lang.module.ResolutionException"), message, Cause::Other)
}

impl<'a> Resolver<'a> {
    pub(super) fn new(observable: &'a Found, parents: &'a Parents<'a>) -> Self {
        Self { observable, parents, selected: BTreeMap::new(), log: None }
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = Name> {
        self.selected.keys().copied()
    }

    pub(super) fn resolve(&mut self, roots: &BTreeSet<Name>) -> Result<(), Failure> {
        let mut queue = VecDeque::new();
        for &root in roots {
            match self.observable.get(&root) {
                Some(module) => self.select(module, format_args!("root"), &mut queue),
                None if self.parents.find(root).is_some() => {}
                None => return Err(find_failure(format!("Module {root} not found"))),
            }
        }
        self.follow_requires(queue)
    }

    fn select(&mut self, module: &'a Observable, why: std::fmt::Arguments<'_>, queue: &mut VecDeque<&'a Observable>) {
        if let Some(log) = &mut self.log {
            log.push(format!("{why} {}", describe(module)));
        }
        if self.selected.insert(module.name(), module).is_none() {
            queue.push_back(module);
        }
    }

    fn follow_requires(&mut self, mut queue: VecDeque<&'a Observable>) -> Result<(), Failure> {
        while let Some(module) = queue.pop_front() {
            let name = module.name();
            if module.is_automatic() {
                for other in self.observable.values().filter(|other| other.is_automatic()) {
                    if !self.selected.contains_key(&other.name()) {
                        self.select(other, format_args!("{name} requires"), &mut queue);
                    }
                }
            }
            for required in module.descriptor.requires.iter().filter(|it| !it.is_static).map(|it| it.module) {
                match self.observable.get(&required) {
                    Some(base) if &*required == "java.base" => _ = self.selected.insert(required, base),
                    Some(other) => self.select(other, format_args!("{name} requires"), &mut queue),
                    None if self.parents.find(required).is_some() => {}
                    None => return Err(find_failure(format!("Module {required} not found, required by {name}"))),
                }
            }
        }
        Ok(())
    }

    /// Adds the providers of every service that is used, until that adds no more.
    pub(super) fn bind(&mut self, includes_incubating: bool) -> Result<(), Failure> {
        let mut providers = FxHashMap::<_, Vec<_>>::default();
        for module in self.observable.values().filter(|it| includes_incubating || !it.descriptor.is_incubating) {
            module
                .descriptor
                .provides
                .iter()
                .for_each(|(service, _)| providers.entry(*service).or_default().push(module));
        }
        let parents = self.parents;
        let mut users: Vec<&Descriptor> =
            parents.visible.iter().map(|&id| &*parents.modules.get(id).descriptor).collect();
        let mut done = BTreeSet::new();
        loop {
            users.extend(self.selected.values().filter(|it| done.insert(it.name())).map(|it| &*it.descriptor));
            if users.is_empty() {
                return Ok(());
            }
            let mut queue = VecDeque::new();
            for user in users.drain(..) {
                let mut bound = BTreeSet::from([user.name]);
                let candidates = user.uses.iter().filter_map(|service| providers.get(service)).flatten();
                for provider in candidates.filter(|provider| bound.insert(provider.name())) {
                    self.select(provider, format_args!("{} binds", user.name), &mut queue);
                }
            }
            self.follow_requires(queue)?;
        }
    }

    /// The modules by name, with their reads; they must get the next free ids, in this order.
    pub(super) fn finish(&self, release: u16) -> Result<Vec<Resolved>, Failure> {
        self.refuse_cycles()?;
        self.refuse_replaced_modules()?;
        let first = self.parents.modules.all.len();
        let modules: Vec<_> = self.selected.values().copied().collect();
        let ids = self.selected().zip((first as u32..).map(ModuleId)).collect();
        let graph = Graph { parents: self.parents, first, modules: &modules, ids, release };
        let resolve = |module: &&Observable| {
            let reads = graph.reads_of(&module.descriptor);
            graph.check_suppliers(&module.descriptor, &reads)?;
            Ok(Resolved { module: (*module).clone(), reads })
        };
        modules.iter().map(resolve).collect()
    }

    /// The JDK ties its modules together by hashes, which only its own files have. Its message also quotes the two.
    fn refuse_replaced_modules(&self) -> Result<(), Failure> {
        let is_jdk = |module: &Observable| module.sources.last().is_some_and(Source::is_jdk);
        for (name, module) in self.selected.iter().filter(|(_, module)| is_jdk(module)) {
            let mut tied = module.descriptor.hashed.iter().filter_map(|other| self.selected.get(other));
            if let Some(other) = tied.find(|other| !is_jdk(other)).map(|other| other.name()) {
                return Err(find_failure(format!("Hash of {other} differs to expected hash recorded in {name}")));
            }
        }
        Ok(())
    }

    fn refuse_cycles(&self) -> Result<(), Failure> {
        let mut cleared = BTreeSet::new();
        for (&root, module) in &self.selected {
            let mut path = vec![(root, module.descriptor.requires.iter())];
            while let Some((name, requires)) = path.last_mut() {
                let name = *name;
                let pending = requires.filter(|it| it.module != name && !cleared.contains(&it.module));
                let Some(next) = pending.filter_map(|it| self.selected.get(&it.module)).next() else {
                    cleared.insert(name);
                    path.pop();
                    continue;
                };
                if let Some(start) = path.iter().position(|(name, _)| *name == next.name()) {
                    let cycle: Vec<_> = path[start..].iter().map(|(name, _)| name.as_str()).collect();
                    return Err(resolution_failure(format!(
                        "Cycle detected: {} -> {}",
                        cycle.join(" -> "),
                        next.name()
                    )));
                }
                path.push((next.name(), next.descriptor.requires.iter()));
            }
        }
        Ok(())
    }
}

/// The new modules together with those of the parent layers.
struct Graph<'a> {
    parents: &'a Parents<'a>,
    first: usize,
    modules: &'a [&'a Observable],
    ids: FxHashMap<Name, ModuleId>,
    release: u16,
}

impl Graph<'_> {
    fn descriptor(&self, id: ModuleId) -> &Descriptor {
        match id.index().checked_sub(self.first) {
            Some(index) => &self.modules[index].descriptor,
            None => &self.parents.modules.get(id).descriptor,
        }
    }

    /// What `name` means to the module `from`, or to a new module.
    fn find(&self, name: Name, from: Option<ModuleId>) -> Option<ModuleId> {
        match from.filter(|from| from.index() < self.first) {
            Some(old) => self.parents.modules.find_from(self.parents.modules.get(old).layer, name),
            None => self.ids.get(&name).copied().or_else(|| self.parents.find(name)),
        }
    }

    fn reads_of(&self, module: &Descriptor) -> BTreeSet<ModuleId> {
        let everything = || self.ids.values().chain(&self.parents.visible).copied();
        let mut reads = BTreeSet::new();
        if module.kind == Kind::Automatic {
            reads.extend(everything());
        } else {
            let mut pending: Vec<_> = module.requires.iter().filter_map(|it| self.find(it.module, None)).collect();
            while let Some(id) = pending.pop() {
                let read = self.descriptor(id);
                if !reads.insert(id) {
                } else if read.kind == Kind::Automatic {
                    let known_to_it =
                        everything().filter(|other| id.index() >= self.first || other.index() < self.first);
                    reads.extend(known_to_it.filter(|&other| self.descriptor(other).kind == Kind::Automatic));
                } else {
                    let implied = read.requires.iter().filter(|it| it.is_transitive);
                    pending.extend(implied.filter_map(|it| self.find(it.module, Some(id))));
                }
            }
        }
        reads.remove(&self.ids[&module.name]);
        reads
    }

    /// A module must get each package from one place, and must see the services that it names.
    fn check_suppliers(&self, module: &Descriptor, reads: &BTreeSet<ModuleId>) -> Result<(), Failure> {
        let name = module.name;
        let mut suppliers: FxHashMap<_, _> = module.packages.iter().map(|package| (package.as_str(), name)).collect();
        let mut names = BTreeSet::from([name]);
        for read in reads.iter().map(|&id| self.descriptor(id)) {
            let other = read.name;
            if !names.insert(other) {
                let which = if other == name { "another module" } else { "more than one module" };
                return Err(resolution_failure(format!("Module {name} reads {which} named {other}")));
            }
            for package in read.exported_to(name) {
                let Some(earlier) = suppliers.insert(package.as_str(), other) else { continue };
                let package = package.dotted();
                return Err(resolution_failure(if earlier == name {
                    format!(
                        "Module {name} contains package {package}, module {other} exports package {package} to {name}"
                    )
                } else {
                    format!("Modules {other} and {earlier} export package {package} to module {name}")
                }));
            }
        }
        let used = module.uses.iter().map(|service| ("uses", service));
        let mut services = used.chain(module.provides.iter().map(|(service, _)| ("provides", service)));
        let unseen = services.find(|(_, service)| !suppliers.contains_key(service.package()));
        let Some((verb, service)) = unseen.filter(|_| module.kind != Kind::Automatic) else { return Ok(()) };
        let (package, service) = (service.package().replace('/', "."), service.dotted());
        if self.release < OPTIONAL_SERVICES_SINCE {
            Err(resolution_failure(format!("Module {name} does not read a module that exports {package}")))
        } else if self.lacks_optional_module(module, reads) {
            Ok(())
        } else {
            Err(resolution_failure(format!(
                "Module {name} {verb} {service} but does not read a module that exports {package} to {name}"
            )))
        }
    }

    fn lacks_optional_module(&self, module: &Descriptor, reads: &BTreeSet<ModuleId>) -> bool {
        let read = || reads.iter().map(|&id| self.descriptor(id));
        let implied = read().flat_map(|other| &other.requires).filter(|it| it.is_transitive);
        module.requires.iter().chain(implied).any(|it| it.is_static && read().all(|other| other.name != it.module))
    }
}

/// The name and URI of a module, as the JDK's trace gives them.
fn describe(module: &Observable) -> String {
    let place = module.sources.last().map(|source| {
        let path = source.location().relative_to("".as_ref()).replace(' ', "%20");
        match source.kind() {
            SourceKind::JdkModule => path,
            SourceKind::Folder => format!("file://{path}/"),
            SourceKind::Jar => format!("file://{path}"),
        }
    });
    format!("{} {}{}", module.name(), place.unwrap_or_default(), if module.is_automatic() { " automatic" } else { "" })
}
