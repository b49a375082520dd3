//! Where a jar goes when it is added to one of Tomcat's loaders, and what Tomcat makes of it there.

use std::cell::LazyCell;
use std::path::PathBuf;

use deployment::files::canonical;
use deployment::java::hash_map_bucket;
use deployment::problem::skipped_archive;
use deployment::what_if::drop_overwritten;
use deployment::{Change, JarFolder, Layout, Listing, ManifestClassPath, Problem};
use loader::{JvmOptions, Loader, Location, Reading, Source, SourceKind, image_root};

use crate::repositories;
use crate::resources::{self, JarOrder, ResourceSet};
use crate::server::Server;
use crate::standard_context::StandardContext;

const LIB: &str = "WEB-INF/lib";

pub(crate) fn web_inf_lib(context: &StandardContext, root: &Source, loader: &Loader) -> JarFolder {
    let main = &context.main;
    let has = |jars: &[(String, Result<Source, _>)], source: &Source| {
        jars.iter().any(|(_, jar)| jar.as_ref().is_ok_and(|jar| jar == source))
    };
    let (pinned, unpinned) = main.jars.split_at(main.pinned);
    let elements = context.xml.last("Resources").into_iter().flat_map(|it| it.children_named("PreResources"));
    let pre_resources: Vec<_> = elements.filter_map(|it| context.added_sets.get(&resources::key_of(it))).collect();
    let comes_before = |source: &Source| {
        let is_in = |set: &&ResourceSet| set.classes.as_ref() == Some(source) || has(&set.jars, source);
        main.classes.as_ref() == Some(source) || has(pinned, source) || pre_resources.iter().any(is_in)
    };
    let position = loader.sources().iter().take_while(|source| comes_before(source)).count();
    let listing = match main.order {
        JarOrder::Observed => Listing::Observed,
        JarOrder::Unknown => Listing::Unknown,
        // Tomcat lists a packed WAR from a `HashMap` of all its entries.
        JarOrder::Fixed => {
            let entries = root.entries().count();
            let bucket = move |name: &str, gained| {
                hash_map_bucket(&format!("{LIB}/{name}"), entries.saturating_add_signed(gained))
            };
            Listing::Ranked(Box::new(bucket))
        }
    };
    JarFolder::new(root.location_of(LIB), JarFolder::span(loader, |source| has(unpinned, source), position), listing)
}

/// Reports what Tomcat objects to in the jars that `changes` have added to a webapp's `loader`.
pub(crate) fn check_added_jars(loader: &Loader, changes: &[Change], release: u16, problems: &mut Vec<Problem>) {
    let added = Change::added_to(changes, loader).filter(|source| source.kind() == SourceKind::Jar);
    let jars = added.map(|jar| (jar.location().file_name().to_owned(), Ok(jar.clone()))).collect();
    resources::merge(&[&ResourceSet { jars, ..ResourceSet::default() }], &[], release, problems);
}

/// Common, Server or Shared after `changes`, without the added jars that a JVM with `options` refuses to open.
pub(crate) fn change_shared_loader(
    server: &Server,
    loader: &Loader,
    changes: &[Change],
    options: &JvmOptions,
    problems: &mut Vec<Problem>,
) -> Loader {
    let changed = rearrange(server, loader.clone(), changes);
    drop_overwritten(problems, changes, &changed);
    let refusal = |jar: &Source| jar.refusal(Reading::opening_with(options), server.jvm.release());
    let refusals: Vec<_> = Change::added_to(changes, &changed).filter_map(refusal).collect();
    if refusals.is_empty() {
        return changed;
    }
    let skips: Vec<_> = refusals.iter().map(|error| Change::Remove(error.location.clone())).collect();
    problems.extend(refusals.into_iter().map(skipped_archive));
    rearrange(server, loader.clone(), &[changes, &skips].concat())
}

/// A jar goes into the first folder that the loader's list has as `folder/*.jar`.
fn rearrange(server: &Server, loader: Loader, changes: &[Change]) -> Loader {
    let concerns_loader = |change: &Change| match change {
        Change::Add { loader: name, .. } => *name == loader.name,
        Change::Remove(location) | Change::SearchFirst(location) => {
            loader.sources().iter().any(|source| source.location() == location)
        }
        _ => false,
    };
    if !changes.iter().any(concerns_loader) {
        return loader;
    }
    let Some((base, items)) = list_of(server, &loader.name) else {
        return Layout::new(Some(folder_on_other_machine(server, &loader))).apply(changes, loader);
    };
    let paths_of = |items: &[String]| -> Vec<PathBuf> {
        items.iter().flat_map(|item| repositories::resolve(item, &base, None).unwrap_or_default()).collect()
    };
    let is_among = |paths: &[PathBuf], source: &Source| paths.contains(&source.location().path);
    let folder = items.iter().enumerate().find_map(|(at, item)| {
        let location = Location::new(canonical(&image_root::join(&base, item.strip_suffix("*.jar")?)));
        let (earlier, own) = (paths_of(&items[..at]), paths_of(&items[at..=at]));
        let position = loader.sources().iter().rposition(|it| is_among(&earlier, it)).map_or(0, |last| last + 1);
        let jars = JarFolder::span(&loader, |source| is_among(&own, source) && !is_among(&earlier, source), position);
        Some(JarFolder::new(location, jars, Listing::Observed))
    });
    let listed = LazyCell::new(|| paths_of(&items));
    let is_listed = |source: &Source| is_among(&listed, source) || server.jvm.provided.contains(source);
    let mut layout = Layout::new(folder);
    layout.manifests = Some(ManifestClassPath { release: server.jvm.release(), is_listed: &is_listed });
    layout.apply(changes, loader)
}

/// The items of the loader's list in the TOML or else in catalina.properties, and the folder that they start from.
/// `None` if the server is not on this disk, as for a snapshot or a WAR on its own.
fn list_of(server: &Server, loader: &str) -> Option<(PathBuf, Vec<String>)> {
    let described = match loader {
        "common" => &server.described.common,
        "server" => &server.described.server,
        _ => &server.described.shared,
    };
    let is_snapshot = server.jvm.options_known && server.stored_sets.is_some();
    if let Some(items) = described.as_ref().filter(|_| !is_snapshot) {
        let items = items.iter().map(|item| server.properties.expand_once(item));
        return Some((server.jvm.root.clone(), items.collect()));
    }
    let list = server.properties.own.get(&format!("{loader}.loader")).filter(|_| server.stored_sets.is_none())?;
    let list = server.properties.expand_once(list);
    Some((server.base.clone(), repositories::split(&list).ok()?.into_iter().map(str::to_owned).collect()))
}

/// The folder of the loader's first jar that is not Tomcat's, or else `lib`.
fn folder_on_other_machine(server: &Server, loader: &Loader) -> JarFolder {
    let is_users = |source: &&Source| source.kind() == SourceKind::Jar && !server.jvm.provided.contains(source);
    let first = loader.sources().iter().find(is_users).and_then(|jar| jar.location().path.parent());
    let folder = first.map_or_else(|| server.base.join("lib"), Into::into);
    let position = loader.sources().iter().take_while(|source| source.kind() != SourceKind::Jar).count();
    let jars = JarFolder::span(loader, |source| source.location().path.parent() == Some(&folder), position);
    JarFolder::new(Location::new(folder), jars, Listing::Observed)
}
