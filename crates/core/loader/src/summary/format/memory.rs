//! Most names and descriptors have been found legal in an earlier class file, and are not scanned again.

use std::sync::atomic::Ordering::Relaxed;

use classfile::{ClassFile, Constant, Utf8Index};

use super::names::{Legal, PLAIN};
use super::pool::tag;
use super::{Checked, Checker, major};
use crate::Name;
use crate::scratch::{Scratch, scratch};
use crate::verify::Signature;

impl Checker<'_> {
    /// Interns the texts that a summary will hold, which is faster than one by one, and recalls what they are good for.
    pub(super) fn recall_names(&mut self, outline: Option<&ClassFile>) {
        let (wanted, trusted, count) = (self.wanted_texts(outline), self.shared_uses(), self.pool.count());
        self.names.resize(count, None);
        self.legal.resize(count, Legal::default());
        let (pool, names, legal) = (&self.pool, &mut self.names[..count], &self.legal[..count]);
        let text = |index| pool.utf8(Utf8Index(index)).map_or(&[][..], |text| text.0);
        Name::for_each(&wanted, text, |index, name| {
            names[usize::from(index)] = Some(name);
            name.prefetch_notes();
        });
        for &index in wanted.iter() {
            if let Some(notes) = names[usize::from(index)].map(Name::notes) {
                legal[usize::from(index)].0.set(notes.legal_uses.load(Relaxed) & trusted);
                Signature::prefetch(notes);
            }
        }
    }

    /// The texts that name classes and members, and their descriptors, each once.
    fn wanted_texts(&self, outline: Option<&ClassFile>) -> Scratch<u16> {
        let (mut wanted, mut count) = (scratch!(u16).filled(self.pool.count() + 1, 0), 0);
        let mut seen = scratch!(bool).filled(self.pool.count(), false);
        let (room, is_seen) = (&mut wanted[..], &mut seen[..]);
        let mut want = |Utf8Index(index)| {
            // Whether it has been seen is no branch, since that could not be predicted.
            if let Some(is_seen) = is_seen.get_mut(usize::from(index)).filter(|_| self.is_utf8(index)) {
                room[count] = index;
                count += usize::from(!std::mem::replace(is_seen, true));
            }
        };
        for (_, constant) in self.pool.with_tag(tag::CLASS) {
            if let Constant::Class(name) = constant {
                want(name);
            }
        }
        for (_, constant) in self.pool.with_tag(tag::NAME_AND_TYPE) {
            if let Constant::NameAndType { name, descriptor } = constant {
                want(name);
                want(descriptor);
            }
        }
        for members in outline.iter().flat_map(|file| [&file.fields, &file.methods]) {
            for member in members {
                want(member.name);
                want(member.descriptor);
            }
        }
        wanted.truncate(count);
        wanted
    }

    /// Records that the text at `index` is good for `usage`.
    #[inline]
    pub(super) fn learn(&self, index: u16, usage: u32) -> Checked {
        self.legal[usize::from(index)].0.update(|uses| uses | usage);
        if let Some(name) = self.names[usize::from(index)] {
            // If this overwrites what another thread has just noted, that is found out again.
            let noted = &name.notes().legal_uses;
            noted.store(noted.load(Relaxed) | usage & self.shared_uses(), Relaxed);
        }
        Ok(())
    }

    /// Older class files have other rules for names.
    fn shared_uses(&self) -> u32 {
        if self.major >= major::JAVA_5 { u32::MAX } else { PLAIN }
    }
}
