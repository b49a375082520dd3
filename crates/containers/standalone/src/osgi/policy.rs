//! How a bundle's loader delegates (Core 3.9.4).

use std::fmt;
use std::sync::Arc;

use loader::{LoaderId, Lookup, Name, Policy, Steps};
use rustc_hash::FxHashMap;

use crate::osgi::manifest::Capability;
use crate::osgi::resolver::{BundleId, Offer, Resolution, SYSTEM_BUNDLE};
use crate::osgi::wording::felix_name;

/// What all the loaders of a framework know.
pub(crate) struct FrameworkWiring {
    pub(crate) resolution: Resolution,
    /// By id; `None` for an attached fragment.
    loaders: Vec<Option<LoaderId>>,
    parent: LoaderId,
    boot_delegation: Vec<String>,
    /// By id and dotted package.
    routes: Vec<FxHashMap<String, Route>>,
}

enum Route {
    Imported(Offer),
    /// Each required bundle that has the package, with the export, which may be one that it re-exports.
    Required(Vec<(BundleId, Offer)>),
    Exported,
}

impl FrameworkWiring {
    pub(crate) fn new(
        resolution: Resolution,
        loaders: Vec<Option<LoaderId>>,
        parent: LoaderId,
        boot_delegation: &[String],
    ) -> Self {
        let routes_of = |id| {
            let space = resolution.space(id);
            let exported = space.exported.into_keys().map(|package| (package, Route::Exported));
            let required = space.required.into_iter().map(|(package, exports)| {
                let mut providers: Vec<_> = exports.iter().map(|(wire, offer)| (wire.offer.bundle, *offer)).collect();
                providers.dedup_by_key(|&mut (bundle, _)| bundle);
                (package, Route::Required(providers))
            });
            let imported =
                space.imported.into_iter().map(|(package, wires)| (package, Route::Imported(wires[0].offer)));
            // The later kind of route wins.
            exported.chain(required).chain(imported).map(|(package, route)| (package.to_owned(), route)).collect()
        };
        let routes = (0..loaders.len()).map(routes_of).collect();
        Self { resolution, loaders, parent, boot_delegation: boot_delegation.to_vec(), routes }
    }

    fn delegates_to_boot(&self, package: &str) -> bool {
        let matches = |pattern: &String| match pattern.strip_suffix('*') {
            Some(prefix) if prefix.is_empty() || prefix.ends_with('.') => package.starts_with(prefix),
            _ => pattern == package,
        };
        !package.is_empty() && self.boot_delegation.iter().any(matches)
    }

    fn export(&self, offer: Offer) -> &Capability {
        self.resolution.catalogue.capability(offer)
    }

    fn dynamic_import(&self, bundle: BundleId, package: &str) -> Option<Offer> {
        let is_unknown = !package.is_empty() && !self.routes[bundle].contains_key(package);
        is_unknown.then(|| self.resolution.dynamic_import(bundle, package)).flatten()
    }

    /// The export that has the last word on `package`, if that is not the bundle's own.
    fn last_resort(&self, bundle: BundleId, package: &str) -> Option<Offer> {
        match self.routes[bundle].get(package) {
            Some(&Route::Imported(offer)) => Some(offer),
            _ => self.dynamic_import(bundle, package),
        }
    }
}

pub(crate) struct BundlePolicy {
    pub(crate) framework: Arc<FrameworkWiring>,
    pub(crate) bundle: BundleId,
}

/// The dotted package of a class or resource, and the rest.
fn split(path: &str) -> (String, &str) {
    let (package, name) = path.rsplit_once('/').unwrap_or(("", path));
    (package.replace('/', "."), name)
}

impl BundlePolicy {
    fn steps(&self, package: &str, class: Option<&str>, steps: &mut Steps) {
        let framework = &*self.framework;
        if package.starts_with("java.") {
            steps.then(Lookup::Ask(framework.parent), "java.* comes only from the parent");
            return;
        } else if framework.delegates_to_boot(package) {
            steps.then(Lookup::Ask(framework.parent), "boot delegation");
        }
        let ask = |steps: &mut Steps, bundle: BundleId, export: Offer, reason| {
            let is_shown = class.is_none_or(|class| framework.export(export).shows(class));
            if let Some(loader) = framework.loaders[bundle].filter(|_| is_shown) {
                steps.then(Lookup::Ask(loader), reason);
            }
        };
        let reason = match framework.routes[self.bundle].get(package) {
            Some(&Route::Imported(offer)) if offer.bundle == SYSTEM_BUNDLE => {
                return ask(steps, offer.bundle, offer, "Import-Package is wired to the system bundle");
            }
            Some(&Route::Imported(offer)) => {
                return ask(steps, offer.bundle, offer, "Import-Package is wired there, so the search ends there");
            }
            Some(Route::Required(providers)) => {
                providers.iter().for_each(|&(bundle, offer)| ask(steps, bundle, offer, "Require-Bundle"));
                "Bundle-ClassPath, after the required bundles"
            }
            Some(Route::Exported) => "Bundle-ClassPath, since it exports the package",
            None => "Bundle-ClassPath, since no import of the package is wired",
        };
        steps.then(Lookup::Own, reason);
        if let Some(offer) = framework.dynamic_import(self.bundle, package) {
            ask(steps, offer.bundle, offer, "DynamicImport-Package");
        }
    }
}

impl Policy for BundlePolicy {
    fn describe(&self) -> String {
        let wires = self.framework.resolution.wirings[self.bundle].iter().flat_map(|wiring| &wiring.wires);
        let mut providers: Vec<_> = wires.map(|wire| wire.offer.bundle).filter(|&id| id != SYSTEM_BUNDLE).collect();
        providers.sort_unstable();
        providers.dedup();
        let providers: Vec<_> = providers.iter().map(|id| format!("[{id}]")).collect();
        let wired = if providers.is_empty() { "" } else { ", wired to " };
        format!("bundle [{}]{wired}{}", self.bundle, providers.join(" "))
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        let (package, name) = split(class);
        self.steps(&package, Some(name), steps);
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        self.steps(&split(path.trim_start_matches('/')).0, None, steps);
    }

    fn own_resource_path<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path.trim_start_matches('/'))
    }

    /// The last bundle that is asked names itself. The JDK's loaders, and an export's filter, give only the class.
    fn not_found_message(&self, class: Name) -> String {
        let (framework, (package, name)) = (&*self.framework, split(&class));
        let mut asked = vec![self.bundle];
        let mut last = self.bundle;
        while let Some(offer) = framework.last_resort(last, &package).filter(|it| !asked.contains(&it.bundle)) {
            last = if framework.export(offer).shows(name) { offer.bundle } else { SYSTEM_BUNDLE };
            asked.push(offer.bundle);
        }
        match last == SYSTEM_BUNDLE || package.starts_with("java.") {
            true => class.dotted(),
            false => format!("{} not found by {}", class.dotted(), felix_name(&framework.resolution.catalogue, last)),
        }
    }
}

impl fmt::Debug for BundlePolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BundlePolicy").field("bundle", &self.bundle).finish_non_exhaustive()
    }
}

/// A bundle that has no class loader, and why.
#[derive(Debug)]
pub(crate) struct LoadsNothing(pub(crate) String);

impl Policy for LoadsNothing {
    fn describe(&self) -> String {
        self.0.clone()
    }

    fn class_steps(&self, _class: &str, _steps: &mut Steps) {}
}
