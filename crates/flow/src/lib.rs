//! Follows Java bytecode with partly known values.

mod report;

pub use report::{Doubt, DoubtKind, Escape, Frame, Sighting, SightingKind};
