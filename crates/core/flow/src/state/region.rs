//! Regions: which paths of the program a piece of work belongs to.
//!
//! Every fork on an unknown value gives each side a child region, and paths that meet again return to their common
//! ancestor. Work in the root region happens on every run. What was written in a region is known only inside it.

use loader::MethodId;

use super::Taint;
use crate::DoubtKind;

/// An instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct Site {
    pub(crate) method: MethodId,
    pub(crate) pc: u32,
}

/// A reason to doubt that a path is taken, and the instruction that gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Doubted {
    pub(crate) kind: DoubtKind,
    pub(crate) site: Option<Site>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct RegionId(u32);

impl RegionId {
    pub(crate) const ROOT: Self = Self(0);
}

#[derive(Clone, Debug)]
struct Region {
    parent: RegionId,
    depth: u32,
    /// `None` where the other side is an exception that is not expected.
    doubt: Option<Doubted>,
    /// Every other path of the parent has ended in an exception, so this region now stands for it.
    absorbed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Regions(Vec<Region>);

impl Default for Regions {
    fn default() -> Self {
        Self(vec![Region { parent: RegionId::ROOT, depth: 0, doubt: None, absorbed: false }])
    }
}

impl Regions {
    fn get(&self, id: RegionId) -> &Region {
        &self.0[id.0 as usize]
    }

    pub(crate) fn fork(&mut self, parent: RegionId, doubt: Option<Doubted>) -> RegionId {
        let parent = self.resolve(parent);
        self.0.push(Region { parent, depth: self.get(parent).depth + 1, doubt, absorbed: false });
        RegionId(self.0.len() as u32 - 1)
    }

    /// The region that `id` stands for.
    pub(crate) fn resolve(&self, mut id: RegionId) -> RegionId {
        while self.get(id).absorbed {
            id = self.get(id).parent;
        }
        id
    }

    pub(crate) fn parent(&self, id: RegionId) -> RegionId {
        self.resolve(self.get(id).parent)
    }

    pub(crate) fn absorb(&mut self, id: RegionId) {
        self.0[id.0 as usize].absorbed = id != RegionId::ROOT;
    }

    /// Whether every path of `inner` is a path of `outer`.
    pub(crate) fn contains(&self, outer: RegionId, mut inner: RegionId) -> bool {
        let outer = self.resolve(outer);
        if outer == RegionId::ROOT {
            return true;
        }
        while self.get(inner).depth > self.get(outer).depth {
            inner = self.get(inner).parent;
        }
        inner == outer
    }

    pub(crate) fn common_ancestor(&self, mut first: RegionId, mut second: RegionId) -> RegionId {
        while first != second {
            if self.get(first).depth > self.get(second).depth {
                first = self.get(first).parent;
            } else {
                second = self.get(second).parent;
            }
        }
        self.resolve(first)
    }

    /// The doubts between `inner` and its ancestor `outer`, innermost first.
    pub(crate) fn doubts(&self, inner: RegionId, outer: RegionId) -> impl Iterator<Item = Doubted> {
        let floor = self.get(outer).depth;
        let chain = std::iter::successors(Some(self.get(inner)), |region| Some(self.get(region.parent)));
        chain
            .take_while(move |region| region.depth > floor)
            .filter(|region| !region.absorbed)
            .filter_map(|region| region.doubt)
    }

    pub(crate) fn strongest(&self, inner: RegionId, outer: RegionId) -> Option<Doubted> {
        self.doubts(inner, outer).max_by_key(|doubt| doubt.kind)
    }

    /// The taint of a value that depends on which of the two regions was taken.
    pub(crate) fn taint_between(&self, first: RegionId, second: RegionId) -> Taint {
        let ancestor = self.common_ancestor(first, second);
        let kinds = self.doubts(first, ancestor).chain(self.doubts(second, ancestor)).map(|doubt| doubt.kind);
        kinds.filter(|kind| matches!(kind, DoubtKind::Handler | DoubtKind::Setting | DoubtKind::Probe)).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BRANCH: Option<Doubted> = Some(Doubted { kind: DoubtKind::Branch, site: None });

    #[test]
    fn an_absorbed_region_stands_for_its_parent() {
        let mut regions = Regions::default();
        let [left, right] = [(); 2].map(|()| regions.fork(RegionId::ROOT, BRANCH));
        assert!(!regions.contains(left, right));
        assert_eq!(regions.strongest(left, RegionId::ROOT), BRANCH);
        regions.absorb(left);
        assert!(regions.contains(left, right));
        assert_eq!(regions.strongest(left, RegionId::ROOT), None);
    }
}
