//! The `Extension-List` of a manifest, which Tomcat enforces up to version 9: `ExtensionValidator`.

use std::cmp::Ordering;

use deployment::problem::fatal;
use deployment::{Place, Problem};
use loader::{LoaderId, Manifest, Source, SourceKind, World};

/// The extensions that a webapp's manifests require, and that no jar provides.
pub(super) fn unmet(world: &World, root: Option<&Source>, loader: LoaderId, shared: LoaderId) -> Vec<Problem> {
    let jars = |id: LoaderId| world.loader(id).sources().iter().filter(|source| source.kind() == SourceKind::Jar);
    let own: Vec<&Source> = root.into_iter().chain(jars(loader)).collect();
    let parents = || std::iter::successors(Some(shared), |&id| world.loader(id).parent).flat_map(jars);
    let mut problems = Vec::new();
    for (source, manifest) in own.iter().filter_map(|source| Some((source, source.manifest()?))) {
        for alias in manifest.get("Extension-List").unwrap_or_default().split(' ') {
            let Some(name) = manifest.get(&format!("{alias}-Extension-Name")) else { continue };
            let offered = own.iter().copied().chain(parents()).filter_map(Source::manifest);
            let namesakes: Vec<_> = offered.filter(|it| it.get("Extension-Name") == Some(name)).collect();
            if namesakes.iter().any(|offer| satisfies(offer, manifest, alias)) {
                continue;
            }
            let lack = if namesakes.is_empty() { "no jar provides" } else { "no jar provides in that version" };
            let summary = format!("{} requires the extension {name}, which {lack}", source.location().file_name());
            problems.push(fatal(summary, Some(Place::new(source.location_of("META-INF/MANIFEST.MF"), None))));
        }
    }
    problems
}

fn satisfies(offer: &Manifest, requirer: &Manifest, alias: &str) -> bool {
    let holds = |attribute: &str, is_enough: fn(&str, &str) -> bool| {
        let required = requirer.get(&format!("{alias}-{attribute}"));
        required.is_none_or(|required| offer.get(attribute).is_some_and(|offered| is_enough(offered, required)))
    };
    holds("Specification-Version", is_at_least)
        && holds("Implementation-Vendor-Id", |offered, required| offered == required)
        && holds("Implementation-Version", is_at_least)
}

/// A part that is no number stops Tomcat too, if the comparison gets that far.
fn is_at_least(offered: &str, required: &str) -> bool {
    let part = |version: &str, index| version.split('.').nth(index).unwrap_or("0").parse::<i32>().ok();
    let parts = offered.split('.').count().max(required.split('.').count());
    let mut orders = (0..parts).map(|index| Some(part(offered, index)?.cmp(&part(required, index)?)));
    offered == required || orders.find(|&it| it != Some(Ordering::Equal)).is_none_or(|it| it == Some(Ordering::Greater))
}
