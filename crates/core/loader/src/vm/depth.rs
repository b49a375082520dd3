//! Hierarchies that are too deep to load.

use rustc_hash::FxHashSet;

use super::Vm;
use crate::{Cause, Exception, Failure, LoaderId, Name, Origin};

/// A real JVM runs out of stack on a hierarchy of about this depth; so would we, some way beyond it.
pub(super) const DEEPEST_HIERARCHY: usize = 400;

impl Vm {
    /// Notes every class that lies too far below the top of the hierarchy that `origin` overflows in. Otherwise each of
    /// them would be followed to the limit again.
    pub(super) fn overflow(&mut self, origin: Origin) -> Failure {
        let mut chain = self.deriving.clone();
        let mut seen: FxHashSet<_> = chain.iter().copied().collect();
        let mut next = Some((origin.loader, origin.name));
        while let Some(class) = next.filter(|&class| !self.too_deep.contains(&class) && seen.insert(class)) {
            chain.push(class);
            next = self.unloaded_supertype(class);
        }
        if !next.is_some_and(|class| self.too_deep.contains(&class)) {
            chain.truncate(chain.len().saturating_sub(DEEPEST_HIERARCHY));
        }
        self.too_deep.extend(chain);
        too_deep(origin)
    }

    fn unloaded_supertype(&self, (loader, name): (LoaderId, Name)) -> Option<(LoaderId, Name)> {
        let summary = self.world.locate(loader, name)?.source.class(name)?.ok()?;
        let mut supertypes = summary.superclass.iter().chain(&summary.interfaces);
        let &supertype = supertypes.find(|&&supertype| self.find_loaded_class(loader, supertype).is_none())?;
        Some((self.world.locate(loader, supertype)?.loader, supertype))
    }
}

pub(super) fn too_deep(class: Origin) -> Failure {
    Failure::without_message(Exception::STACK_OVERFLOW, Cause::Malformed { class })
}
