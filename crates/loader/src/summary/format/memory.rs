//! Most names and descriptors have been found legal in an earlier class file, and are not scanned again.

use classfile::ClassFile;

use super::names::Legal;
use super::{Checked, Checker, major};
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
        let (mut wanted, mut count) = (vec![0; is_wanted.len()], 0);
        for (index, is_wanted) in is_wanted.into_iter().enumerate() {
            wanted[count] = index as u16;
            count += usize::from(is_wanted);
        }
        wanted.truncate(count);
        wanted.retain(|&index| self.is_utf8(index));

        let (mut names, mut legal) = (vec![None; self.pool.count()], vec![Legal::default(); self.pool.count()]);
        let trusts_notes = self.has_modern_names();
        Name::all_from_modified_utf8(wanted.iter().map(|&index| self.bytes(index)), |position, name, notes| {
            let index = usize::from(wanted[position]);
            (names[index], legal[index]) = (Some(name), Legal(if trusts_notes { notes } else { 0 }));
        });
        (self.names, self.legal) = (names, legal);
    }

    /// Records that the text at `index` is good for `usage`.
    pub(super) fn learn(&mut self, index: u16, usage: u32) -> Checked {
        self.legal[usize::from(index)].0 |= usage;
        if let Some(name) = self.names[usize::from(index)].filter(|_| self.has_modern_names()) {
            name.add_notes(usage);
        }
        Ok(())
    }

    /// Older class files have other rules.
    fn has_modern_names(&self) -> bool {
        self.major >= major::JAVA_5
    }
}
