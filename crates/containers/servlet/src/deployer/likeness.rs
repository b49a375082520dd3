//! Tells when two webapps, or one before and after a what-if, are the same to a scan.

use std::path::Path;

use deployment::{Application, Deployment};
use loader::{Digest, LoaderId, Location, Source, SourceKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Webapp;
use crate::ScanConfig;

/// For each webapp, what stands for the files of its document root. They are read only where another webapp has files
/// of the same names.
pub(super) fn of_roots<C: Send + Sync>(webapps: &[Webapp<C>]) -> Vec<Digest> {
    let listings: Vec<_> = webapps.par_iter().map(|it| it.root.as_ref().map(listing)).collect();
    let mut copies = FxHashMap::<_, usize>::default();
    listings.iter().for_each(|listing| *copies.entry(listing).or_default() += 1);
    let digest = |(webapp, listing): (&Webapp<C>, &Option<Digest>)| match &webapp.root {
        // One inside an EAR is nobody's copy.
        Some(root) if copies[listing] > 1 && root.location().inner.is_none() => {
            let files = root.entries().filter(|path| !is_library(path));
            Digest::of((listing, files.map(|path| root.fingerprint(path)).collect::<Vec<_>>()))
        }
        _ => Digest::of(&webapp.location),
    };
    webapps.par_iter().zip(&listings).map(digest).collect()
}

fn listing(root: &Source) -> Digest {
    Digest::of((root.kind() == SourceKind::Jar, root.entries().collect::<Vec<_>>()))
}

/// These count as the loader has them, which a what-if changes.
fn is_library(path: &str) -> bool {
    path.starts_with("WEB-INF/lib/") && path.ends_with(".jar")
}

/// The webapp's files and all that its loader sees, but not where it is. `root` is from [`of_roots`].
pub(super) fn of_setting(deployment: &Deployment, application: &Application, root: Digest) -> Digest {
    let world = &deployment.world;
    let jdk = (world.jdk().version(), world.jdk().home(), format!("{:?}", world.options()));
    let platform = (&deployment.platform.name, &deployment.platform.version);
    let sources = |sources| of_sources(sources, &application.location);
    let loader = |id| {
        let loader = world.loader(id);
        let rules = (id > LoaderId::SYSTEM).then(|| format!("{:?}", loader.policy));
        (rules, &loader.java_class, loader.verifies, loader.enforces_sealing, sources(loader.sources()))
    };
    let loaders: Vec<_> = world.lineage(application.loader).map(loader).collect();
    Digest::of((jdk, platform, root, loaders))
}

/// All that a scan of `config` reads. `setting` is from [`of_setting`].
pub(super) fn of_scan(application: &Application, setting: Digest, config: &ScanConfig) -> Digest {
    // Every field is named, so that a new one cannot be forgotten here.
    let ScanConfig {
        name: _,
        loader: _,
        roots,
        classes,
        jars,
        provided,
        container_loader,
        default_descriptors,
        orders_absolutely,
        scans_class_path,
        fails_if_servlet_fails,
        privileged,
        properties,
        has_other_parameters,
        rules,
        namespace,
        pluggability_filter,
        tld_filter,
        initializer_filter,
        frameworks,
        program,
        server_info,
    } = config;
    let switches = [orders_absolutely, scans_class_path, fails_if_servlet_fails, privileged, has_other_parameters];
    let rules = format!("{:?}", (rules, namespace, initializer_filter, frameworks, program));
    let trees = [roots, classes, jars, provided].map(|it| of_sources(it, &application.location));
    let settings = (container_loader, default_descriptors, properties, server_info, pluggability_filter, tld_filter);
    Digest::of((setting, trees, switches, rules, settings))
}

/// A jar goes by its contents. A folder below `root` is covered by the root's digest, and any other by its place.
fn of_sources<'a>(sources: &'a [Source], root: &Location) -> Digest {
    let identity = |source: &'a Source| -> (bool, &'a Path, Option<&'a str>, Option<u64>) {
        let Location { path, inner } = source.location();
        let below = path.strip_prefix(&root.path).ok();
        let is_library = source.kind() == SourceKind::Jar && source.has_code() && source.location() != root;
        (below.is_some(), below.unwrap_or(path), inner.as_deref(), is_library.then(|| source.content_id()))
    };
    Digest::of(sources.iter().filter(|source| !source.is_jdk()).map(identity).collect::<Vec<_>>())
}
