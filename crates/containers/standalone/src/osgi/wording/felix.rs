//! The messages of Felix's `BundleException`, as release 4.6 words them.

use crate::osgi::hash_order;
use crate::osgi::resolver::{BundleId, Catalogue, Conflict, ConflictKind, Exposure, Need, Obstacle, Offer};

/// As `Bundle.toString` writes it.
pub(crate) fn felix_name(catalogue: &Catalogue, id: BundleId) -> String {
    catalogue.bundles[id].symbolic_name.as_ref().map_or(format!("[{id}]"), |name| format!("{name} [{id}]"))
}

fn revision(catalogue: &Catalogue, id: BundleId) -> String {
    format!("{} [{id}.0]", catalogue.bundles[id].symbolic_name.as_deref().unwrap_or("null"))
}

pub(super) fn message(catalogue: &Catalogue, id: BundleId, obstacle: &Obstacle) -> String {
    let unresolved = |id, why: &str| format!("Unresolved constraint in bundle {}: {why}", felix_name(catalogue, id));
    match obstacle {
        Obstacle::Singleton(_) => unresolved(id, "Singleton conflict."),
        Obstacle::Missing(chain) => unresolved(id, &missing(catalogue, chain)),
        Obstacle::Conflict(conflict) if conflict.kind == ConflictKind::Fragment => {
            unresolved(conflict.bundle, &violation(catalogue, conflict))
        }
        Obstacle::Conflict(conflict) => violation(catalogue, conflict),
    }
}

fn missing(catalogue: &Catalogue, chain: &[Need]) -> String {
    let sentence = |&need: &Need| {
        let (id, requirement) = (need.declarer, catalogue.requirement(need));
        format!(
            "Unable to resolve {id}.0: missing requirement [{id}.0] {}; {}",
            requirement.namespace, requirement.filter
        )
    };
    chain.iter().map(sentence).collect::<Vec<_>>().join(" [caused by: ") + &"]".repeat(chain.len().saturating_sub(1))
}

fn violation(catalogue: &Catalogue, conflict: &Conflict) -> String {
    let (package, own, other) = (&conflict.package, &conflict.own, &conflict.others[0]);
    let [bundle, first, second] =
        [conflict.bundle, own.export.bundle, other.export.bundle].map(|id| revision(catalogue, id));
    let reason = match conflict.kind {
        ConflictKind::Export => format!(
            "it exports package '{package}' and is also exposed to it from bundle revision {second} via the following \
             dependency chain:\n\n{}",
            chain(catalogue, other, package)
        ),
        _ => format!(
            "it is exposed to package '{package}' from bundle revisions {first} and {second} via two dependency \
             chains.\n\nChain 1:\n{}\n\nChain 2:\n{}",
            chain(catalogue, own, package),
            chain(catalogue, other, package)
        ),
    };
    format!("Uses constraint violation. Unable to resolve bundle revision {bundle} because {reason}")
}

fn chain(catalogue: &Catalogue, exposure: &Exposure, package: &str) -> String {
    let mut text = String::new();
    for (position, wire) in exposure.chain.iter().enumerate() {
        let capability = catalogue.capability(wire.offer);
        let (wants, gives) = if capability.package().is_some() { ("import", "export") } else { ("require", "provide") };
        let (bundle, filter) = (revision(catalogue, wire.need.bundle), &catalogue.requirement(wire.need).filter);
        let named = format!("{}={}", capability.namespace, capability.names().next().unwrap_or_default());
        let given = match (exposure.chain.get(position + 1), capability.package()) {
            (Some(next), Some(_)) => {
                format!("{named}; uses:={}", catalogue.capability(next.offer).package().unwrap_or("null"))
            }
            (Some(_), None) => in_full(catalogue, wire.offer),
            (None, Some(own)) if own != package => {
                format!("{named}; uses:={package}\n    export: osgi.wiring.package={package}")
            }
            (None, _) => named,
        };
        text += &format!("  {bundle}\n    {wants}: {filter}\n     |\n    {gives}: {given}\n");
    }
    format!("{text}  {}", revision(catalogue, exposure.export.bundle))
}

fn in_full(catalogue: &Catalogue, offer: Offer) -> String {
    let capability = catalogue.capability(offer);
    let mut attributes: Vec<_> = capability.attributes.iter().collect();
    hash_order::sort(&mut attributes, |(name, _)| name);
    let attributes: Vec<_> = attributes.iter().map(|(name, value)| format!("{name}={value}")).collect();
    format!("[{}.0] {}; {{{}}}", offer.bundle, capability.namespace, attributes.join(", "))
}
