//! Results that are costly to work out, kept under a digest of all that they depend on.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3;

use crate::source::lock;

/// Past this many, the result that was wanted longest ago makes room.
const MOST_KEPT: usize = 512;

/// Equal for equal inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Digest(u128);

impl Digest {
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        inputs.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

/// What it holds changes how long an answer takes, and never the answer. Cheap to clone.
#[derive(Clone, Default)]
pub struct Memo(Arc<Mutex<Vec<Kept>>>);

struct Kept {
    key: (TypeId, Digest),
    result: Arc<dyn Any + Send + Sync>,
}

impl Memo {
    /// A result that was kept under `digest`, and that `fits`.
    pub fn find<T: Any + Send + Sync>(&self, digest: Digest, fits: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let mut kept = lock(&self.0);
        let key = (TypeId::of::<T>(), digest);
        let position = kept.iter().position(|it| it.key == key && it.result.downcast_ref().is_some_and(&fits))?;
        kept[position..].rotate_left(1);
        kept.last()?.result.clone().downcast().ok()
    }

    pub fn keep<T: Any + Send + Sync>(&self, digest: Digest, result: T) -> Arc<T> {
        let result = Arc::new(result);
        let mut kept = lock(&self.0);
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push(Kept { key: (TypeId::of::<T>(), digest), result: result.clone() });
        result
    }

    pub(crate) fn clear(&self) {
        lock(&self.0).clear();
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_wanted_again_outlasts_what_is_not() {
        let memo = Memo::default();
        for number in 0..=MOST_KEPT {
            memo.keep(Digest::of(number), number);
            assert_eq!(memo.find(Digest::of(0_usize), |_: &usize| true), Some(Arc::new(0)));
        }
        assert_eq!(memo.find(Digest::of(1_usize), |_: &usize| true), None);
        assert_eq!(memo.find(Digest::of(2_usize), |&number: &usize| number == 3), None);
        assert_eq!(memo.find(Digest::of(2_usize), |_: &u8| true), None);
    }
}
