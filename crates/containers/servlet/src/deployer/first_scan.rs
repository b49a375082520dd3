//! Keeps a webapp's first scan for the what-ifs that change only other webapps.

use std::sync::OnceLock;

use deployment::Application;
use loader::{JvmOptions, Source, World};

use super::webapp::LOADER_PREFIX;
use crate::{Scan, ScanConfig};

#[derive(Default, Debug)]
pub(super) struct FirstScan(OnceLock<(Inputs, Scan)>);

/// All that a scan reads and a change can alter. No webapp can reach another's loader.
#[derive(PartialEq, Debug)]
struct Inputs {
    options: JvmOptions,
    delegate: Option<bool>,
    orders_absolutely: bool,
    skipped: [Vec<String>; 2],
    /// Of the server's loaders, and of the webapp's own.
    sources: Vec<Vec<Source>>,
}

impl FirstScan {
    /// The scan of `config`, which is how `application` is set up in `world`.
    pub(super) fn reuse_or_scan(&self, world: &World, application: &Application, config: &ScanConfig) -> Scan {
        let seen = world.loaders().filter(|(id, it)| *id == application.loader || !it.name.starts_with(LOADER_PREFIX));
        let inputs = Inputs {
            options: world.options().clone(),
            delegate: application.delegate,
            orders_absolutely: config.orders_absolutely,
            skipped: [config.pluggability_filter.skip.clone(), config.tld_filter.skip.clone()],
            sources: seen.map(|(_, loader)| loader.sources().to_vec()).collect(),
        };
        match self.0.get() {
            Some((first, scan)) if *first == inputs => scan.clone(),
            Some(_) => crate::scan(world, config),
            // The scan runs outside the cell: a worker that waited there could take up another what-if, and deadlock.
            None => {
                let scan = crate::scan(world, config);
                _ = self.0.set((inputs, scan.clone()));
                scan
            }
        }
    }
}
