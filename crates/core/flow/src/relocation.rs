//! Moves what a run has found to another application with the same contents.

use loader::{Relocate, Relocation};

use crate::{Doubt, Escape, Frame, Hold, Load, Observation};

impl Relocate for Frame {
    fn relocate(&mut self, by: &Relocation) {
        self.class.relocate(by);
    }
}

impl Relocate for Doubt {
    fn relocate(&mut self, by: &Relocation) {
        self.at.relocate(by);
    }
}

impl Relocate for Escape {
    fn relocate(&mut self, by: &Relocation) {
        self.failure.relocate(by);
        self.route.relocate(by);
        self.doubt.relocate(by);
        self.doubts.relocate(by);
        self.caused_by.relocate(by);
    }
}

impl Relocate for Observation {
    fn relocate(&mut self, by: &Relocation) {
        self.route.relocate(by);
        self.context_loader.relocate(by);
    }
}

impl Relocate for Hold {
    fn relocate(&mut self, by: &Relocation) {
        self.chain.relocate(by);
        self.route.relocate(by);
    }
}

impl Relocate for Load {
    fn relocate(&mut self, by: &Relocation) {
        self.class.relocate(by);
        self.route.relocate(by);
    }
}
