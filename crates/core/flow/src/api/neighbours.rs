//! For following each application of a JVM on a machine of its own.

use loader::{ClassId, LoaderId};

use crate::models::{drivers, system};
use crate::{Footprint, JvmState, Machine};

impl Machine {
    /// Goes on as if other applications had left `state` behind.
    pub fn inherit(&mut self, state: &JvmState) {
        self.jdk.properties.inherit(state);
        self.jdk.drivers.inherit(state);
    }

    /// What the application with this loader has left behind for the others.
    pub fn state_left_by(&mut self, application: LoaderId) -> JvmState {
        let mut state = JvmState::default();
        system::leave(self, &mut state);
        drivers::leave(self, application, &mut state);
        state
    }

    /// Forgets what has been asked of the JVM and done to it so far, as when that was the container.
    pub fn begin_footprint(&mut self) {
        self.jdk.footprint = Footprint::default();
        self.jdk.properties.forget_assignments();
        self.reports.classes_before_footprint = self.vm.classes().len();
    }

    /// What the application with this loader has asked of the JVM and done to it, since the last call.
    pub fn take_footprint(&mut self, application: LoaderId) -> Footprint {
        let mut footprint = std::mem::take(&mut self.jdk.footprint);
        let vm = &self.vm;
        let defined = vm.classes().skip(self.reports.classes_before_footprint);
        let used = defined.chain(vm.initiated_by(application)).chain(self.histories.classes_followed_by(application));
        let is_shared = |&class: &ClassId| vm.class(class).loader != application;
        for source in used.filter(is_shared).filter_map(|class| vm.class(class).source.as_ref()) {
            if !self.method_area.is_platform(source) && !footprint.shared_code.contains(source.location()) {
                footprint.shared_code.insert(source.location().clone());
            }
        }
        let has_own_copy = |name| vm.world().locate(application, name).is_some_and(|copy| copy.loader == application);
        footprint.constrains_parents = vm.constrained_names(application).any(has_own_copy);
        footprint
    }
}
