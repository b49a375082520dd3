//! Entry points that code adds as it runs: through the container's API, or by starting a framework.

use std::collections::VecDeque;
use std::rc::Rc;

use deployment::{Entry, Guard, OnFailure, Phase, Registration, Starter};
use flow::{Doubt, DoubtKind, Escape, Frame, WatchedCall};
use loader::Name;
use rustc_hash::FxHashMap;

/// The call that an added entry continues.
#[derive(Default)]
pub(super) struct Caller {
    route: Vec<Frame>,
    doubts: Vec<Doubt>,
    catches_exceptions: bool,
}

impl Caller {
    fn joined(&self, call: &WatchedCall) -> Self {
        Self {
            route: [&self.route[..], &call.route].concat(),
            doubts: [&self.doubts[..], &call.doubts].concat(),
            catches_exceptions: self.catches_exceptions || call.catches_exceptions,
        }
    }

    pub(super) fn doubt(&self) -> Option<DoubtKind> {
        self.doubts.iter().map(|doubt| doubt.kind).max()
    }

    /// `escape` as it leaves the call, unless a handler on the way carries on.
    pub(super) fn extend(&self, mut escape: Escape) -> Option<Escape> {
        let is_error = escape.failure.exception.as_str().ends_with("Error");
        escape.route.splice(0..0, self.route.iter().cloned());
        escape.doubts.splice(0..0, self.doubts.iter().cloned());
        escape.doubt = escape.doubts.iter().max_by_key(|doubt| doubt.kind).cloned();
        (is_error || !self.catches_exceptions).then_some(escape)
    }
}

/// How surely and how early something has been added. Less is surer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Certainty {
    phase: Phase,
    is_guarded: bool,
    doubt: Option<DoubtKind>,
}

#[derive(Default)]
pub(super) struct Added {
    waiting: VecDeque<(Entry, Option<Rc<Caller>>)>,
    /// By registration and class.
    known: FxHashMap<(usize, Option<Name>), Certainty>,
}

impl Added {
    /// Queues what the code of `adder`, which itself continues `caller`, has added. Says whether there was anything new.
    pub(super) fn add(
        &mut self,
        call: &WatchedCall,
        registration: &Registration,
        adder: &Entry,
        caller: Option<&Caller>,
    ) -> bool {
        let outer = caller.unwrap_or(&Caller::default()).joined(call);
        let doubt = outer.doubt().filter(|_| registration.continues_the_call);
        // Behind a guard, a framework's whole start would give nothing but doubtful warnings.
        if registration.continues_the_call && (call.catches_errors || doubt > Some(DoubtKind::Receiver)) {
            return false;
        }
        if registration.needs_sure_call && !call.doubts.is_empty() {
            return false;
        }
        // The doubts of plain branches are all alike.
        let doubt = doubt.map(|kind| kind.max(DoubtKind::Callback));
        let certainty = Certainty { phase: adder.phase, is_guarded: !adder.guards.is_empty(), doubt };
        let known = self.known.get(&(call.watch, call.class));
        if known.is_some_and(|known| !registration.continues_the_call || *known <= certainty) {
            return false;
        }
        self.known.insert((call.watch, call.class), certainty);

        let caller = registration.continues_the_call.then(|| Rc::new(outer));
        for template in &registration.entries {
            let mut entry = template.clone();
            entry.class = call.class.unwrap_or(entry.class);
            entry.declared_at = entry.declared_at.or(adder.declared_at.clone());
            entry.guards.extend(adder.guards.iter().cloned());
            if caller.is_some() {
                let own =
                    || Starter { role: adder.role.clone(), class: adder.class, declared_at: adder.declared_at.clone() };
                entry.starter = adder.starter.clone().or_else(|| Some(own()));
                entry.phase = entry.phase.max(adder.phase);
                if adder.on_failure != OnFailure::Fatal {
                    entry.on_failure = adder.on_failure;
                }
            } else if !call.certain {
                entry.guards.push(Guard(format!("{} registers {}", adder.class.dotted(), entry.class.dotted())));
            }
            self.waiting.push_back((entry, caller.clone()));
        }
        true
    }

    /// The next entry that is due in `phase`.
    pub(super) fn next(&mut self, phase: Phase) -> Option<(Entry, Option<Rc<Caller>>)> {
        let position = self.waiting.iter().position(|(entry, _)| entry.phase <= phase)?;
        self.waiting.remove(position)
    }
}
