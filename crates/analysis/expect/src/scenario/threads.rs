//! Steps that run at the same time, and the deadlocks between them.

use deployment::InputError;
use flow::{LockOrder, Waiter};
use settings::{Located, Step, StepAction};

use super::ScenarioRun;

/// Two threads that can wait for each other, in words.
pub(super) struct Deadlock {
    pub(super) words: String,
    pub(super) lines: Vec<String>,
}

/// Adjacent steps that initialise or call, each on a thread that it names, start together.
pub(super) fn grouped(mut steps: &[Located<Step>]) -> impl Iterator<Item = &[Located<Step>]> {
    std::iter::from_fn(move || {
        let mut threads = Vec::new();
        for step in steps {
            let runs_code = matches!(step.action(), Some((StepAction::Initialise | StepAction::Call, ..)));
            match step.thread.as_ref().map(|thread| thread.trim()) {
                Some(thread) if runs_code && !threads.contains(&thread) => threads.push(thread),
                _ => break,
            }
        }
        steps.split_off(..threads.len().max(1))
    })
}

impl ScenarioRun<'_> {
    /// For each of steps that start together, a deadlock with an earlier one that some timing brings about.
    pub(super) fn deadlocks(&mut self, steps: &[Located<Step>]) -> Result<Vec<Option<Deadlock>>, InputError> {
        if steps.len() == 1 {
            return Ok(vec![None]);
        }
        let mut deadlocks = Vec::new();
        let mut earlier_steps = Vec::new();
        for step in steps {
            let Some((action, _, word)) = step.action() else { continue };
            let prepared = self.prepare(step, action, word)?;
            let order = self.server.machine_mut().lock_order_of(|machine| prepared.run_for_effects(machine));
            deadlocks.push(earlier_steps.iter().find_map(|(other_thread, earlier): &(&str, LockOrder)| {
                let swapped = || order.deadlock_with(earlier).map(|[second, first]| [first, second]);
                let [first, second] = earlier.deadlock_with(&order).or_else(swapped)?;
                Some(describe([(other_thread, first), (prepared.thread, second)]))
            }));
            earlier_steps.push((prepared.thread, order));
        }
        Ok(deadlocks)
    }
}

fn describe(threads: [(&str, Waiter); 2]) -> Deadlock {
    let mut lines = Vec::new();
    for (thread, waiter) in &threads {
        let holds = waiter.holds.name.dotted();
        let needs = waiter.needs.name.dotted();
        let verb = if waiter.certain { "waits" } else { "may wait" };
        lines.push(format!("thread {thread} is initialising {holds}, and {verb} for {needs}"));
        lines.extend(waiter.route.iter().rev().map(|frame| format!("  at {frame}")));
    }
    let [(first, one), (second, other)] = &threads;
    let one = one.holds.name.dotted();
    let other = other.holds.name.dotted();
    Deadlock {
        words: format!("threads {first} and {second} can deadlock in the initialisers of {one} and {other}"),
        lines,
    }
}
