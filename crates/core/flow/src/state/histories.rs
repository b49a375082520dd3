//! How often each method has been followed, which decides whether it is followed again.
//!
//! On a path that is surely taken, every call is followed with its real arguments. In doubt, a method is followed a few
//! times, and then once with unknown arguments, which stands for all later calls. That bounds the work by the size of
//! the program.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use loader::{ClassId, LoaderId, MethodId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Likelihood, Taint, Thrown, Value};
use crate::completion::Completion;

const RUNS_WHEN_SURE: u32 = 2000;
const RUNS_IN_DOUBT: u32 = 3;
const RUNS_WHEN_GUARDED: u32 = 1;
/// Further runs in doubt, each for strings or classes that the method has not had before.
const RUNS_FOR_NEW_CONSTANTS: usize = 40;
const RUNS_FOR_NEW_CONSTANTS_WHEN_GUARDED: usize = 12;

/// By method and application.
#[derive(Clone, Default, Debug)]
pub(crate) struct CallHistories(FxHashMap<(MethodId, LoaderId), History>);

impl CallHistories {
    pub(crate) fn has_followed(&self, method: MethodId, application: LoaderId) -> bool {
        self.0.contains_key(&(method, application))
    }

    /// Each class once for each of its methods, in no order.
    pub(crate) fn classes_followed_by(&self, application: LoaderId) -> impl Iterator<Item = ClassId> {
        self.0.keys().filter(move |(_, follower)| *follower == application).map(|(method, _)| method.class)
    }

    pub(crate) fn of(&mut self, method: MethodId, application: LoaderId) -> &mut History {
        self.0.entry((method, application)).or_default()
    }
}

/// The earlier calls of one method for one application.
#[derive(Clone, Default, Debug)]
pub(crate) struct History {
    sure_runs: u32,
    doubtful_runs: u32,
    guarded_runs: u32,
    /// A hash of the strings and classes among the arguments of each further run.
    constants_seen: Vec<u64>,
    has_begun_summary: bool,
    summary: Option<Summary>,
}

/// What the run with unknown arguments did.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub(crate) completion: Completion<Taint>,
    pub(crate) thrown: Rc<[Thrown]>,
}

impl History {
    /// Counts a call, and says whether it is to be followed with its own arguments.
    pub(crate) fn admits(&mut self, arguments: &[Value], likelihood: Likelihood) -> bool {
        let (runs, most, most_constants) = match likelihood {
            Likelihood::Sure => (&mut self.sure_runs, RUNS_WHEN_SURE, RUNS_FOR_NEW_CONSTANTS),
            Likelihood::InDoubt => (&mut self.doubtful_runs, RUNS_IN_DOUBT, RUNS_FOR_NEW_CONSTANTS),
            Likelihood::Guarded => (&mut self.guarded_runs, RUNS_WHEN_GUARDED, RUNS_FOR_NEW_CONSTANTS_WHEN_GUARDED),
        };
        *runs = runs.saturating_add(1);
        if *runs <= most {
            return true;
        }
        // A helper such as `load(String name)` loads another class for each name.
        let mut constants =
            arguments.iter().filter(|value| matches!(value, Value::Text { .. } | Value::Class(_))).peekable();
        if constants.peek().is_none() || self.constants_seen.len() >= most_constants {
            return false;
        }
        let mut hasher = FxBuildHasher.build_hasher();
        constants.for_each(|constant| constant.hash(&mut hasher));
        let hash = hasher.finish();
        if self.constants_seen.contains(&hash) {
            return false;
        }
        self.constants_seen.push(hash);
        true
    }

    /// Says whether the caller is the first to ask, and so has to make the summary.
    pub(crate) fn begin_summary(&mut self) -> bool {
        !std::mem::replace(&mut self.has_begun_summary, true)
    }

    pub(crate) fn finish_summary(&mut self, summary: Summary) {
        debug_assert!(self.has_begun_summary && self.summary.is_none());
        self.summary = Some(summary);
    }

    /// `None` until it is finished, which is what a recursive call finds.
    pub(crate) fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guarded_call_is_followed_again_only_for_a_new_constant() {
        let mut history = History::default();
        let arguments = [Value::Int(1), Value::Int(2), Value::literal("a.A"), Value::literal("a.A")];
        let admitted = arguments.map(|argument| history.admits(&[argument], Likelihood::Guarded));
        assert_eq!(admitted, [true, false, true, false]);
        assert!(history.admits(&[Value::Int(2)], Likelihood::Sure));
    }
}
