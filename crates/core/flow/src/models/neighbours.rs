//! What one application can do to the others in its JVM.
//!
//! Properties and drivers are plain data, so they can be handed from one machine to the next as a [`JvmState`]. Of all
//! else, a [`Footprint`] says only that it was touched.

use std::collections::{BTreeMap, BTreeSet};

use loader::{LoaderId, Location, Name, World};
use rustc_hash::FxHashSet;

use crate::state::Value;

/// What applications have left behind for the others.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct JvmState {
    /// No value refers to a heap.
    pub(crate) properties: BTreeMap<Name, Value>,
    pub(crate) has_unknown_properties: bool,
    /// The drivers that have registered, each defined by an application's own loader.
    pub(crate) drivers: BTreeSet<Name>,
    pub(crate) has_searched_for_drivers: bool,
}

impl JvmState {
    /// Takes in what a later application has left.
    pub fn extend(&mut self, later: &Self) {
        self.properties.extend(&later.properties);
        self.has_unknown_properties |= later.has_unknown_properties;
        self.drivers.extend(&later.drivers);
        self.has_searched_for_drivers |= later.has_searched_for_drivers;
    }

    /// Without the drivers whose names mean nothing to `loader`.
    pub fn seen_by(&self, world: &World, loader: LoaderId) -> Self {
        let mut seen = self.clone();
        seen.drivers.retain(|&driver| world.locate(loader, driver).is_some());
        seen
    }
}

/// State of the JDK that holds an application's objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Facility {
    SecurityProviders,
    OnceSetter(usize),
    File(&'static str),
    /// The drivers that a loader above the application defines.
    SharedDrivers,
    /// The drivers that other applications define, as a hint in a failure.
    ForeignDrivers,
}

/// What a stretch of one application's run has asked of the JVM, and done to it.
#[derive(Clone, Default, Debug)]
pub struct Footprint {
    pub(crate) properties_read: FxHashSet<Name>,
    pub(crate) asks_for_drivers: bool,
    pub(crate) read: FxHashSet<Facility>,
    pub(crate) written: FxHashSet<Facility>,
    /// The user's jars and folders above its own loader whose classes it has used. Their static fields are shared.
    pub(crate) shared_code: FxHashSet<Location>,
    /// Whether a constraint ties a loader above its own to a class of which it has a copy.
    pub(crate) constrains_parents: bool,
}

impl Footprint {
    /// Whether the run goes the same way from either state.
    pub fn cannot_tell(&self, first: &JvmState, second: &JvmState) -> bool {
        let same_drivers =
            first.drivers == second.drivers && first.has_searched_for_drivers == second.has_searched_for_drivers;
        first.has_unknown_properties == second.has_unknown_properties
            && (same_drivers || !self.asks_for_drivers)
            && self.properties_read.iter().all(|name| first.properties.get(name) == second.properties.get(name))
    }

    /// Whether the two applications may affect each other by more than a [`JvmState`].
    pub fn meets(&self, other: &Self) -> bool {
        self.constrains_parents
            || other.constrains_parents
            || !self.shared_code.is_disjoint(&other.shared_code)
            || !self.written.is_disjoint(&other.read)
            || !other.written.is_disjoint(&self.read)
    }

    /// Takes in another stretch of the same run.
    pub fn extend(&mut self, other: &Self) {
        self.properties_read.extend(&other.properties_read);
        self.asks_for_drivers |= other.asks_for_drivers;
        self.read.extend(&other.read);
        self.written.extend(&other.written);
        self.shared_code.extend(other.shared_code.iter().cloned());
        self.constrains_parents |= other.constrains_parents;
    }
}
