use super::{ClassSummary, Depth, Malformed};
use crate::Name;

impl ClassSummary {
    /// Summarises `bytes`, which a loader found under the name `requested`.
    pub(crate) fn read(_bytes: &[u8], _requested: Name, _depth: Depth) -> Result<Self, Malformed> {
        todo!()
    }
}
