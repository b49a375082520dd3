//! How often a loop is followed: round by round while its test is decided, and then a few times with merged values.

use super::path::Path;
use crate::state::{Heap, Likelihood, Value};

/// How often a loop whose test is decided goes round before its values are merged.
const ROUNDS_WHEN_SURE: u32 = 300;
const ROUNDS_IN_DOUBT: u32 = 40;
const ROUNDS_WHEN_GUARDED: u32 = 8;
/// How often a loop goes round with merged values. On the last round, all that still changes is unknown.
const MERGED_ROUNDS: u32 = 3;

struct Loop {
    /// The path as it last began a round.
    head: Path,
    rounds: u32,
    merged_rounds: u32,
    /// Whether the first branch of the last round was decided.
    test_decided: bool,
}

/// What becomes of a path that jumps back.
pub(super) enum NextRound {
    /// It goes round as it is.
    Plain,
    /// It goes round with values that stand for all further rounds.
    Merged { test_decided: bool },
    /// Earlier rounds have covered it.
    NotNeeded,
}

/// The loops that one activation has entered.
#[derive(Default)]
pub(super) struct Loops {
    entered: Vec<Loop>,
    /// The loop whose round has begun and has not branched yet.
    untested: Option<usize>,
}

impl Loops {
    fn position(&self, pc: u32) -> Option<usize> {
        self.entered.iter().position(|entered| entered.head.pc == pc)
    }

    /// Notes a path that is at the head of a loop.
    pub(super) fn begin_round(&mut self, path: &Path) {
        let index = self.position(path.pc).unwrap_or_else(|| {
            self.entered.push(Loop { head: path.clone(), rounds: 0, merged_rounds: 0, test_decided: false });
            self.entered.len() - 1
        });
        let head = &mut self.entered[index].head;
        head.locals.clone_from(&path.locals);
        head.stack.clone_from(&path.stack);
        self.untested = Some(index);
    }

    pub(super) fn note_branch(&mut self, decided: bool) {
        if let Some(index) = self.untested.take() {
            self.entered[index].test_decided = decided;
        }
    }

    /// Notes a jump forwards. An inner loop that is entered anew gets a merged round again.
    pub(super) fn note_entry(&mut self, pc: u32) {
        if let Some(index) = self.position(pc) {
            let entered = &mut self.entered[index];
            entered.merged_rounds = entered.merged_rounds.min(MERGED_ROUNDS - 1);
        }
    }

    /// Decides on a path that has jumped back, and merges its values if it is time for that.
    pub(super) fn end_round(&mut self, path: &mut Path, likelihood: Likelihood, heap: &mut Heap) -> NextRound {
        let Some(index) = self.position(path.pc) else { return NextRound::Plain };
        let current = &mut self.entered[index];
        let most_rounds = match likelihood {
            Likelihood::Sure => ROUNDS_WHEN_SURE,
            Likelihood::InDoubt => ROUNDS_IN_DOUBT,
            Likelihood::Guarded => ROUNDS_WHEN_GUARDED,
        };
        current.rounds += 1;
        if current.test_decided && current.merged_rounds == 0 && current.rounds <= most_rounds {
            return NextRound::Plain;
        }
        current.merged_rounds += 1;
        let changed = path.join_values(&current.head, None, heap);
        // The first merged round runs even with the same locals, since it is what makes the heap's values merge.
        let is_stable = !changed && current.merged_rounds > 1 && !current.test_decided;
        if is_stable || current.merged_rounds > MERGED_ROUNDS {
            return NextRound::NotNeeded;
        }
        if current.merged_rounds == MERGED_ROUNDS {
            for (value, _) in path.locals.iter_mut().zip(&current.head.locals).filter(|(now, before)| now != before) {
                heap.escape(*value);
                *value = Value::tainted(value.taint());
            }
        }
        NextRound::Merged { test_decided: current.test_decided }
    }
}
