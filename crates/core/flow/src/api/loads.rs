//! Which classes a run loads, and by which calls.

use loader::{ClassId, Name, Origin};
use rustc_hash::FxHashSet;

use crate::state::Site;
use crate::{DoubtKind, Frame, Machine};

/// The first use of a class.
#[derive(Clone, Debug)]
pub struct Load {
    pub class: Origin,
    /// Whether it lies behind a setting, a handler or a test for an optional class.
    pub is_guarded: bool,
    /// The calls that lead to it, outermost first, if they were asked for.
    pub route: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub(crate) struct LoadLog {
    with_routes: FxHashSet<Name>,
    /// How many of the JVM's classes have been looked at.
    noted: usize,
    loads: Vec<(ClassId, bool, Vec<Site>)>,
}

impl Machine {
    /// Starts to record the loads of the program's classes, and for those of these names the routes too.
    pub fn record_loads(&mut self, with_routes: impl IntoIterator<Item = Name>) {
        let with_routes = with_routes.into_iter().collect();
        self.reports.load_log = Some(LoadLog { with_routes, noted: self.vm.classes().len(), loads: Vec::new() });
    }

    /// The loads since the last call.
    pub fn take_loads(&mut self) -> Vec<Load> {
        self.note_loads();
        let loads = self.reports.load_log.as_mut().map(|log| std::mem::take(&mut log.loads)).unwrap_or_default();
        let load = |(class, is_guarded, route): (_, _, Vec<_>)| Load {
            class: self.vm.origin(class),
            is_guarded,
            route: self.method_area.frames(&self.vm, &route),
        };
        loads.into_iter().map(load).collect()
    }

    #[inline]
    pub(crate) fn note_loads(&mut self) {
        if self.reports.load_log.as_ref().is_some_and(|log| log.noted < self.vm.classes().len()) {
            self.note_new_loads();
        }
    }

    fn note_new_loads(&mut self) {
        let is_guarded = self.all_doubts().iter().any(|doubt| doubt.kind > DoubtKind::Receiver);
        let Some(log) = &mut self.reports.load_log else { return };
        for id in self.vm.classes().skip(log.noted) {
            let class = self.vm.class(id);
            let has_route = log.with_routes.contains(&class.name());
            if has_route || class.source.as_ref().is_some_and(|source| !self.method_area.is_platform(source)) {
                log.loads.push((id, is_guarded, if has_route { self.stack.route() } else { Vec::new() }));
            }
        }
        log.noted = self.vm.classes().len();
    }
}
