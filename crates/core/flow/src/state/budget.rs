//! How much more work a run may do. It is counted in steps, never in seconds, so results do not depend on the machine.

use super::{CallStack, Site};

/// Why, and where, a run has ended early.
#[derive(Clone, Debug)]
pub(crate) struct Halt {
    pub(crate) reason: &'static str,
    pub(crate) route: Vec<Site>,
}

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    /// One for each instruction, and more for work that grows with its input. It never goes down.
    steps: u64,
    /// From this step on, every path counts as guarded, which makes the work bounded.
    hurry_from: u64,
    limit: u64,
    halt: Option<Halt>,
}

impl Budget {
    pub(crate) fn unlimited() -> Self {
        Self { steps: 0, hurry_from: u64::MAX, limit: u64::MAX, halt: None }
    }

    /// Allows `steps` more steps, in place of what was left. After the first `unhurried`, the run is hurrying.
    pub(crate) fn allow(&mut self, unhurried: u64, steps: u64) {
        self.hurry_from = self.steps.saturating_add(unhurried);
        self.limit = self.steps.saturating_add(steps);
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn spend(&mut self, steps: u64) {
        self.steps += steps;
    }

    /// Gives up the steps that are left.
    pub(crate) fn exhaust(&mut self) {
        self.limit = self.steps;
    }

    pub(crate) fn is_hurrying(&self) -> bool {
        self.steps >= self.hurry_from
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.steps >= self.limit
    }

    /// Ends the run for good. The first reason is kept, since later ones only follow from it.
    pub(crate) fn halt(&mut self, reason: &'static str, stack: &CallStack) {
        self.halt.get_or_insert_with(|| Halt { reason, route: stack.route() });
    }

    pub(crate) fn has_halted(&self) -> bool {
        self.halt.is_some()
    }

    pub(crate) fn halted(&self) -> Option<&Halt> {
        self.halt.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_counts_from_the_steps_taken() {
        let mut budget = Budget::unlimited();
        budget.spend(100);
        budget.allow(2, 3);
        budget.spend(1);
        assert!(!budget.is_hurrying());
        budget.spend(1);
        assert!(budget.is_hurrying() && !budget.is_exhausted());
        budget.spend(1);
        assert!(budget.is_exhausted());
        budget.allow(u64::MAX, u64::MAX);
        assert!(!budget.is_hurrying() && !budget.is_exhausted());
    }
}
