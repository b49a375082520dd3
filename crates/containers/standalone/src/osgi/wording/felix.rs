//! The messages of Felix's `BundleException`.

use crate::osgi::hash_order;
use crate::osgi::release::Release;
use crate::osgi::resolver::{BundleId, Catalogue, Conflict, ConflictKind, Exposure, Need, Obstacle, Offer};

/// As `Bundle.toString` writes it.
pub(crate) fn felix_name(catalogue: &Catalogue, id: BundleId) -> String {
    catalogue.bundles[id].symbolic_name.as_ref().map_or(format!("[{id}]"), |name| format!("{name} [{id}]"))
}

pub(super) struct Wording<'a> {
    pub(super) catalogue: &'a Catalogue,
    pub(super) release: &'a Release,
}

impl Wording<'_> {
    pub(super) fn message(&self, id: BundleId, obstacle: &Obstacle) -> String {
        let (why, unresolved) = match obstacle {
            Obstacle::Singleton(_) => ("Singleton conflict.".to_owned(), None),
            Obstacle::Missing(chain) => (self.missing(chain), chain.first().copied()),
            Obstacle::Stranded(need) => (self.missing(&[*need]), Some(*need)),
            Obstacle::Conflict(conflict) => {
                (self.violation(conflict), conflict.others[0].chain.first().map(|it| it.need))
            }
        };
        if self.release.has_separate_resolver {
            let unresolved = unresolved.map(|need| self.requirement(need)).unwrap_or_default();
            return format!("{why} Unresolved requirements: [{unresolved}]");
        }
        let bundle = match obstacle {
            Obstacle::Conflict(conflict) if conflict.kind != ConflictKind::Fragment => return why,
            Obstacle::Conflict(conflict) => conflict.bundle,
            _ => id,
        };
        format!("Unresolved constraint in bundle {}: {why}", felix_name(self.catalogue, bundle))
    }

    /// As `BundleRevision.toString` writes it.
    fn revision(&self, id: BundleId) -> String {
        if self.release.has_separate_resolver {
            format!("{}(R {id}.0)", felix_name(self.catalogue, id))
        } else {
            format!("{id}.0")
        }
    }

    fn named_revision(&self, id: BundleId) -> String {
        format!("{} [{}]", self.catalogue.bundles[id].symbolic_name.as_deref().unwrap_or("null"), self.revision(id))
    }

    fn requirement(&self, need: Need) -> String {
        let requirement = self.catalogue.requirement(need);
        format!("[{}] {}; {}", self.revision(need.declarer), requirement.namespace, requirement.filter)
    }

    fn missing(&self, chain: &[Need]) -> String {
        let sentence = |&need: &Need| {
            format!(
                "Unable to resolve {}: missing requirement {}",
                self.revision(need.declarer),
                self.requirement(need)
            )
        };
        chain.iter().map(sentence).collect::<Vec<_>>().join(" [caused by: ")
            + &"]".repeat(chain.len().saturating_sub(1))
    }

    fn violation(&self, conflict: &Conflict) -> String {
        let (package, own, other) = (&conflict.package, &conflict.own, &conflict.others[0]);
        let [bundle, first, second] =
            [conflict.bundle, own.export.bundle, other.export.bundle].map(|id| self.named_revision(id));
        let noun = if self.release.has_separate_resolver { "resource" } else { "bundle revision" };
        let reason = match conflict.kind {
            ConflictKind::Export => format!(
                "it exports package '{package}' and is also exposed to it from {noun} {second} via the following \
                 dependency chain:\n\n{}",
                self.chain(other, package)
            ),
            _ => format!(
                "it is exposed to package '{package}' from {noun}s {first} and {second} via two dependency \
                 chains.\n\nChain 1:\n{}\n\nChain 2:\n{}",
                self.chain(own, package),
                self.chain(other, package)
            ),
        };
        format!("Uses constraint violation. Unable to resolve {noun} {bundle} because {reason}")
    }

    fn chain(&self, exposure: &Exposure, package: &str) -> String {
        let catalogue = self.catalogue;
        let mut text = String::new();
        for (position, wire) in exposure.chain.iter().enumerate() {
            let capability = catalogue.capability(wire.offer);
            let (wants, gives) =
                if capability.package().is_some() { ("import", "export") } else { ("require", "provide") };
            let next = exposure.chain.get(position + 1);
            let sign = if next.is_none() && self.release.has_separate_resolver { ": " } else { "=" };
            let named = format!("{}{sign}{}", capability.namespace, capability.names().next().unwrap_or_default());
            let given = match (next, capability.package()) {
                (Some(next), Some(_)) => {
                    format!("{named}; uses:={}", catalogue.capability(next.offer).package().unwrap_or("null"))
                }
                (Some(_), None) => self.in_full(wire.offer),
                (None, Some(own)) if own != package => {
                    format!("{named}; uses:={package}\n    export: osgi.wiring.package={package}")
                }
                (None, _) => named,
            };
            let (bundle, filter) = (self.named_revision(wire.need.bundle), &catalogue.requirement(wire.need).filter);
            text += &format!("  {bundle}\n    {wants}: {filter}\n     |\n    {gives}: {given}\n");
        }
        format!("{text}  {}", self.named_revision(exposure.export.bundle))
    }

    fn in_full(&self, offer: Offer) -> String {
        let capability = self.catalogue.capability(offer);
        let mut attributes: Vec<_> = capability.attributes.iter().collect();
        hash_order::sort(&mut attributes, |(name, _)| name);
        let attributes: Vec<_> = attributes.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("[{}] {}; {{{}}}", self.revision(offer.bundle), capability.namespace, attributes.join(", "))
    }
}
