//! Finds a method among those of one class.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Member;
use crate::Name;

/// Up to this many methods, a scan beats a table.
const SCANNED: usize = 12;

/// A hash table with linear probing, or nothing for a few methods. A slot holds one more than a method's position.
#[derive(Clone, Default, Debug)]
pub(crate) struct MethodIndex(Box<[u16]>);

impl MethodIndex {
    pub(crate) fn of(methods: &[Member]) -> Self {
        if methods.len() <= SCANNED {
            return Self::default();
        }
        let mut slots = vec![0; (2 * methods.len()).next_power_of_two()];
        for (method, number) in methods.iter().zip(1..=u16::MAX) {
            let free = probes(slots.len(), method.name, method.descriptor).find(|&at| slots[at] == 0);
            slots[free.expect("half of the slots are free")] = number;
        }
        Self(slots.into())
    }

    /// The position of the first such method among the `methods` that this was made of.
    #[inline]
    pub(crate) fn find(&self, methods: &[Member], name: Name, descriptor: Name) -> Option<u16> {
        let matches = |method: &Member| (method.name == name) & (method.descriptor == descriptor);
        if self.0.is_empty() {
            return methods.iter().position(matches).map(|position| position as u16);
        }
        let mut positions = probes(self.0.len(), name, descriptor).map_while(|at| self.0[at].checked_sub(1));
        positions.find(|&position| matches(&methods[usize::from(position)]))
    }
}

#[inline]
fn probes(slots: usize, name: Name, descriptor: Name) -> impl Iterator<Item = usize> {
    let start = FxBuildHasher.hash_one((name, descriptor)) as u32 as usize;
    (0..slots).map(move |step| start.wrapping_add(step) & (slots - 1))
}

#[test]
fn every_method_is_found_in_a_class_of_any_size() {
    let (descriptor, access) = (Name::new("()V"), super::Access::default());
    for count in [1, SCANNED as u16, SCANNED as u16 + 1, u16::MAX] {
        let method = |number| Member { name: Name::new(&format!("m{number}")), descriptor, access };
        let methods: Vec<_> = (0..count).map(method).collect();
        let index = MethodIndex::of(&methods);
        assert!(methods.iter().map(|method| index.find(&methods, method.name, descriptor)).eq((0..count).map(Some)));
        assert_eq!(index.find(&methods, methods[0].name, Name::new("()I")), None);
    }
}
