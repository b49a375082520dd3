//! What is tried after a conflict, and in which order. That decides which of several solutions Felix finds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::search::Trial;
use super::{Conflict, ConflictKind, Need};

/// One provider for each requirement.
#[derive(Clone, Default)]
pub(super) struct Choice {
    /// For each requirement, how many of its candidates are passed over.
    passed_over: BTreeMap<Need, usize>,
    /// The positions of those that were given up for a conflict. Felix takes two choices with the same for one.
    given_up: BTreeSet<(Need, usize)>,
}

impl Choice {
    pub(super) fn passed_over(&self, need: Need) -> usize {
        self.passed_over.get(&need).copied().unwrap_or(0)
    }

    pub(super) fn skip(&mut self, need: Need) {
        *self.passed_over.entry(need).or_default() += 1;
    }

    pub(super) fn give_up(&mut self, need: Need) {
        self.given_up.insert((need, self.passed_over(need)));
        self.skip(need);
    }
}

/// The choices still to try, the most urgent kind first.
#[derive(Default)]
pub(super) struct Agenda {
    /// They change what a provider uses.
    uses: VecDeque<Choice>,
    /// They change an import.
    imports: VecDeque<Choice>,
    /// They change whether a bundle keeps an export that it also imports.
    substitutions: VecDeque<Choice>,
    tried: FxHashSet<BTreeSet<(Need, usize)>>,
}

impl Agenda {
    pub(super) fn next_after(&mut self, trial: Trial) -> Option<Choice> {
        if trial.release.has_separate_resolver {
            self.tried.insert(trial.choice.given_up.clone());
        }
        let queues = [&mut self.uses, &mut self.imports, &mut self.substitutions];
        let mut waiting = queues.into_iter().flat_map(|queue| std::iter::from_fn(|| queue.pop_front()));
        waiting.find(|choice| !self.tried.contains(&choice.given_up))
    }

    pub(super) fn add_substitutions(&mut self, choices: Vec<Choice>) {
        put_first(&mut self.substitutions, choices);
    }

    /// `path` has the requirements that lead from the bundle of the conflict back to the one that is being resolved.
    pub(super) fn add_ways_around(&mut self, conflict: &Conflict, path: &[Need], trial: Trial) {
        let (uses, mut imports) = match conflict.kind {
            ConflictKind::Fragment => {
                let needs = [&conflict.others[0], &conflict.own].map(|exposure| exposure.chain[0].need);
                (Vec::new(), needs.into_iter().filter_map(|need| trial.advanced(need)).collect())
            }
            _ => self.ways_around_uses(conflict, trial),
        };
        if uses.is_empty() && imports.is_empty() {
            imports.extend(path.iter().find_map(|&need| trial.advanced(need)));
        }
        // Felix 4 searches breadth first, and the separate resolver depth first.
        if trial.release.has_separate_resolver {
            put_first(&mut self.uses, uses);
            put_first(&mut self.imports, imports);
        } else {
            self.uses.extend(uses);
            self.imports.extend(imports);
        }
    }

    /// The choices that change what providers use, and those that change the bundle's own import.
    fn ways_around_uses(&self, conflict: &Conflict, trial: Trial) -> (Vec<Choice>, Vec<Choice>) {
        let is_separate = trial.release.has_separate_resolver;
        let (mut changed, mut far, mut near) = (Vec::new(), trial.choice.clone(), trial.choice.clone());
        for exposure in &conflict.others {
            let outwards = || exposure.chain.iter().map(|wire| wire.need);
            change_first(outwards().rev(), trial, &mut far, &mut changed);
            if is_separate {
                change_first(outwards(), trial, &mut near, &mut changed);
            }
        }
        let is_planned =
            |need| !is_separate && self.imports.iter().any(|it| it.passed_over(need) != trial.choice.passed_over(need));
        let own = conflict.own.chain.first().map(|wire| wire.need);
        let own = own.filter(|&need| !changed.contains(&need) && trial.remaining(need).len() > 1 && !is_planned(need));
        let uses = match changed.is_empty() {
            true => Vec::new(),
            false => [far].into_iter().chain(is_separate.then_some(near)).collect(),
        };
        (uses, own.and_then(|need| trial.advanced(need)).into_iter().collect())
    }
}

/// The first of `needs` that has another candidate takes it, unless one before it has changed already.
fn change_first(needs: impl Iterator<Item = Need>, trial: Trial, choice: &mut Choice, changed: &mut Vec<Need>) {
    let mut unchanged = needs.take_while(|need| !changed.contains(need));
    if let Some(need) = unchanged.find(|&need| Trial { choice, ..trial }.can_advance(need)) {
        choice.give_up(need);
        changed.push(need);
    }
}

fn put_first(queue: &mut VecDeque<Choice>, choices: Vec<Choice>) {
    choices.into_iter().rev().for_each(|choice| queue.push_front(choice));
}
