//! Keeps a webapp's first scan for the what-ifs that change only other webapps.

use std::sync::OnceLock;

use deployment::Application;
use loader::{JvmOptions, Source, World};
use servlet::{Scan, WebApp};

#[derive(Default, Debug)]
pub(crate) struct FirstScan(OnceLock<(Surroundings, Scan)>);

/// All that a scan reads and a change can alter. No webapp of a Tomcat can reach another's loader.
#[derive(PartialEq, Debug)]
struct Surroundings {
    options: JvmOptions,
    delegate: Option<bool>,
    /// Of the server's loaders, and of the webapp's own.
    sources: Vec<Vec<Source>>,
}

impl FirstScan {
    /// The scan of `described`, which is how `application` is set up in `world`.
    pub(super) fn or_new(&self, world: &World, application: &Application, described: &WebApp) -> Scan {
        let seen = world.loaders().filter(|(id, it)| *id == application.loader || !it.name.starts_with("webapp:"));
        let surroundings = Surroundings {
            options: world.options().clone(),
            delegate: application.delegate,
            sources: seen.map(|(_, loader)| loader.sources().to_vec()).collect(),
        };
        match self.0.get() {
            Some((first, scan)) if *first == surroundings => scan.clone(),
            Some(_) => servlet::scan(world, described),
            // The scan runs outside the cell: a worker that waited there could take up another what-if, and deadlock.
            None => {
                let scan = servlet::scan(world, described);
                _ = self.0.set((surroundings, scan.clone()));
                scan
            }
        }
    }
}
