//! What `ClassLoader` and `URLClassLoader` check before the JVM sees a class: signatures, and prohibited, sealed and
//! signed packages.

use rustc_hash::FxHashMap;

use super::Vm;
use crate::{Cause, Exception, Failure, LoaderId, ModuleRef, Origin};

/// What the first class of each run-time package has settled.
#[derive(Clone, Default, Debug)]
pub(super) struct Packages(FxHashMap<(LoaderId, &'static str), Package>);

#[derive(Clone, Debug)]
struct Package {
    first: Origin,
    sealed: bool,
    signers: Option<u64>,
}

impl Vm {
    pub(super) fn join_package(&mut self, class: &Origin) -> Result<(), Failure> {
        if matches!(class.loader, LoaderId::BOOTSTRAP) || class.source.as_ref().is_some_and(|source| source.is_jdk()) {
            return Ok(());
        }
        let checked = class.source.as_ref().filter(|_| self.world.loader(class.loader).checks_signatures);
        if let Some(message) = checked.and_then(|source| source.signature_mismatch_of(class.name)) {
            return Err(Failure::new(Exception::SECURITY, message, Cause::Malformed { class: class.clone() }));
        }
        let is_prohibited = class.name.starts_with("java/");
        if self.order_free && !is_prohibited {
            return Ok(());
        }
        let package = class.name.package();
        let refusal = |message, other: Option<&Package>| {
            let cause = Cause::Package { class: class.clone(), other: other.map(|other| other.first.clone()) };
            Err(Failure::new(Exception::SECURITY, message, cause))
        };
        let dotted = || package.replace('/', ".");
        if is_prohibited {
            return refusal(format!("Prohibited package name: {}", dotted()), None);
        }
        let enforces_sealing = self.world.loader(class.loader).enforces_sealing
            && !package.is_empty()
            && matches!(self.world.modules().of(class.loader, package), ModuleRef::Unnamed(_));
        let source = class.source.as_ref();
        let sealed = enforces_sealing && source.and_then(|source| source.manifest()).is_some_and(|m| m.seals(package));
        let signers = source.and_then(|source| source.signers(class.name));
        let settled = self.packages.0.entry((class.loader, package));
        let settled = settled.or_insert_with(|| Package { first: class.clone(), sealed, signers });

        let message = if settled.sealed && source.is_some() && settled.first.source != class.source {
            format!("sealing violation: package {} is sealed", dotted())
        } else if sealed && !settled.sealed {
            let built_in = class.loader == LoaderId::SYSTEM && !self.dialect.terse;
            let state = if built_in { "defined" } else { "loaded" };
            format!("sealing violation: can't seal package {}: already {state}", dotted())
        } else if signers != settled.signers {
            let name = class.name.dotted();
            format!(
                "class \"{name}\"'s signer information does not match signer information of other classes in the same package"
            )
        } else {
            return Ok(());
        };
        refusal(message, Some(settled))
    }
}
