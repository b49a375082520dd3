//! Moves entry points and problems to another application with the same contents.

use loader::{Relocate, Relocation};

use crate::{Entry, Guard, Place, Problem, Registration};

impl Relocate for Place {
    fn relocate(&mut self, by: &Relocation) {
        self.file.relocate(by);
    }
}

impl Relocate for Entry {
    fn relocate(&mut self, by: &Relocation) {
        self.loaders.relocate(by);
        self.declared_at.relocate(by);
        self.starter.iter_mut().for_each(|starter| starter.declared_at.relocate(by));
        self.must_extend.iter_mut().for_each(|(_, loader)| loader.relocate(by));
        self.guards.iter_mut().for_each(|Guard(words)| words.relocate(by));
        self.bound_as.iter_mut().for_each(|(loader, _)| loader.relocate(by));
    }
}

impl Relocate for Registration {
    fn relocate(&mut self, by: &Relocation) {
        self.entries.relocate(by);
    }
}

impl Relocate for Problem {
    fn relocate(&mut self, by: &Relocation) {
        self.summary.relocate(by);
        self.place.relocate(by);
        self.failure.relocate(by);
        self.details.relocate(by);
    }
}
