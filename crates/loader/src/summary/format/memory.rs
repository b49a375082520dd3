//! Most names and descriptors have been found legal in an earlier class file, and are not scanned again.

use classfile::{ClassFile, Utf8Index};

use super::names::Legal;
use super::{Checker, major};
use crate::Name;

impl Checker<'_> {
    /// Interns the texts that a summary will hold, which is faster than one by one, and recalls what they are good for.
    pub(super) fn recall_names(&mut self, outline: Option<&ClassFile>) {
        let members = outline.iter().flat_map(|file| file.fields.iter().chain(&file.methods));
        let mut is_wanted = self.pool.linked_texts();
        for index in members.flat_map(|member| [member.name, member.descriptor]) {
            is_wanted.get_mut(usize::from(index.0)).into_iter().for_each(|it| *it = true);
        }
        // Without a branch, which could not be predicted.
        let (mut wanted, mut count) = (vec![Utf8Index(0); is_wanted.len()], 0);
        for (index, is_wanted) in is_wanted.into_iter().enumerate() {
            wanted[count] = Utf8Index(index as u16);
            count += usize::from(is_wanted);
        }
        wanted.truncate(count);
        wanted.retain(|index| self.is_utf8(index.0));

        let names = Name::all_from_modified_utf8(wanted.iter().map(|index| self.bytes(index.0)));
        self.names = wanted.iter().copied().zip(names).collect();
        self.legal = vec![Legal::default(); self.pool.count()];
        if self.has_modern_names() {
            for &(index, name) in &self.names {
                self.legal[usize::from(index.0)] = Legal(name.notes());
            }
        }
    }

    pub(super) fn remember_names(&self) {
        if self.has_modern_names() {
            self.names.iter().for_each(|&(index, name)| name.add_notes(self.legal[usize::from(index.0)].0));
        }
    }

    /// Older class files have other rules.
    fn has_modern_names(&self) -> bool {
        self.major >= major::JAVA_5
    }
}
