//! Which of this machine's webapps go on a snapshot's server, and under which names.

use std::path::{Path, PathBuf};

use deployment::files::name_of;
use servlet::deployer::plan::webapps_in;
use servlet::deployer::{ContextName, Planned};

use super::KnownWebapp;
use crate::discovery::{Placement, deployable_in};
use crate::server::Server;

/// The name and the host that the server gives `path`: those of the webapp that it has, if it has one like it.
pub(crate) fn name_and_host(server: &Server, name: ContextName, path: &Path) -> (ContextName, usize) {
    let known = server.known_webapps.iter();
    let by_name = known.clone().find(|known| known.base_name == name.base_name());
    let known = by_name.or_else(|| known.clone().find(|known| known.file_name == name_of(path)));
    known.map_or((name, 0), |known| (ContextName::new(&known.base_name), known.host))
}

/// The webapps under `root`: first those that the server has, in the order in which they start
/// there. A copy of the server's base gets what the server does with it; any other folder has all its webapps deployed.
pub(crate) fn webapps_under(root: &Path, is_base: bool, server: &Server) -> Vec<Planned<Placement>> {
    let hosts = &server.conf.hosts;
    let app_base_of = |host: usize| {
        let in_base = hosts[host].app_base.strip_prefix(&server.base).ok().filter(|_| is_base);
        root.join(in_base.unwrap_or(Path::new("webapps")))
    };
    let app_base = app_base_of(0);
    let place = |(name, path): (ContextName, PathBuf)| (name_and_host(server, name, &path), path);
    let present: Vec<_> = webapps_in(&app_base).into_iter().map(place).collect();

    let known = server.known_webapps.iter().filter_map(|known| {
        let placed = (ContextName::new(&known.base_name), known.host);
        let as_on_server = known.doc_base.as_ref().filter(|_| is_base).map(|path| root.join(path));
        let by_name = || present.iter().find(|(other, _)| *other == placed).map(|(_, path)| path.clone());
        let found = as_on_server.clone().filter(|path| path.exists()).or_else(by_name);
        let path = found.or(as_on_server.filter(|_| known.missing))?;
        Some(((placed, path), Some(known)))
    });
    // The snapshot has the problems that the server's own discovery met.
    let new = if is_base { deployable_in(&app_base, &hosts[0], &mut Vec::new()) } else { webapps_in(&app_base) };

    let mut found: Vec<Planned<Placement>> = Vec::new();
    for (((name, host), path), known) in known.chain(new.into_iter().map(|webapp| (place(webapp), None))) {
        if found.iter().any(|earlier| earlier.declaration.name == name && earlier.declaration.host == host) {
            continue;
        }
        let mut placement = Placement::on(hosts, host, name);
        if is_base {
            placement.unpacked = Some(app_base_of(host).join(placement.name.base_name()));
            placement.legacy = known.is_some_and(|known: &KnownWebapp| known.legacy);
        }
        found.push(placement.plan(path));
    }
    found
}
