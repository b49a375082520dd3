//! The instances that an unknown receiver may be, and the calls that have been tried on them.

use loader::{ClassId, LoaderId, Name, ResolvedMethod};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ObjectId, Site};

/// A method that an application has called on an unknown receiver.
#[derive(Clone, Debug)]
pub(crate) struct OpenCall {
    pub(crate) resolved: ResolvedMethod,
    pub(crate) application: LoaderId,
    /// The calls that led to the first such call, outermost first; `None` if one of them recovers from errors.
    pub(crate) route: Option<Vec<Site>>,
    /// How many of the candidates it has been tried on. They are only ever appended to.
    tried: usize,
}

/// Every `LoaderId` in a key is that of an application, unless it says otherwise.
#[derive(Clone, Default, Debug)]
pub(crate) struct Receivers {
    /// For each of the program's types, one stand-in for every class or lambda below it that has instances.
    candidates: FxHashMap<(ClassId, LoaderId), Vec<ObjectId>>,
    /// Classes, and interfaces with the site of a lambda.
    instantiated: FxHashSet<(ClassId, Option<Site>, LoaderId)>,
    /// The classes whose instances have all been made behind a test for a class or member.
    optional: FxHashSet<(ClassId, LoaderId)>,
    /// The classes that any loader has, and that a cast has found to lack a supertype.
    without_instances: FxHashSet<(LoaderId, Name)>,
    calls: Vec<OpenCall>,
    call_indices: FxHashMap<(ResolvedMethod, LoaderId), usize>,
}

impl Receivers {
    /// Notes an instance of a class, and says whether it is the first.
    pub(crate) fn note_instance(
        &mut self,
        class: ClassId,
        application: LoaderId,
        is_behind_test: impl FnOnce() -> bool,
    ) -> bool {
        let is_first = self.instantiated.insert((class, None, application));
        let was_optional = is_first || self.optional.remove(&(class, application));
        if was_optional && is_behind_test() {
            self.optional.insert((class, application));
        }
        is_first
    }

    /// Notes a lambda, and says whether it is the first from its site.
    pub(crate) fn note_lambda(&mut self, interface: ClassId, site: Option<Site>, application: LoaderId) -> bool {
        self.instantiated.insert((interface, site, application))
    }

    pub(crate) fn is_optional(&self, class: ClassId, application: LoaderId) -> bool {
        self.optional.contains(&(class, application))
    }

    pub(crate) fn add_candidate(&mut self, supertype: ClassId, application: LoaderId, stand_in: ObjectId) {
        self.candidates.entry((supertype, application)).or_default().push(stand_in);
    }

    pub(crate) fn candidates(&self, supertype: ClassId, application: LoaderId) -> &[ObjectId] {
        self.candidates.get(&(supertype, application)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn note_without_instances(&mut self, loader: LoaderId, class: Name) {
        self.without_instances.insert((loader, class));
    }

    /// Whether the class is known to have no instances. Its name is worked out only if some class is.
    pub(crate) fn has_no_instances(&self, loader: LoaderId, class: impl FnOnce() -> Option<Name>) -> bool {
        !self.without_instances.is_empty()
            && class().is_some_and(|name| self.without_instances.contains(&(loader, name)))
    }

    pub(crate) fn calls(&self) -> &[OpenCall] {
        &self.calls
    }

    /// The position of a call among [`calls`](Self::calls).
    pub(crate) fn find_call(&self, resolved: ResolvedMethod, application: LoaderId) -> Option<usize> {
        self.call_indices.get(&(resolved, application)).copied()
    }

    pub(crate) fn add_call(
        &mut self,
        resolved: ResolvedMethod,
        application: LoaderId,
        route: Option<Vec<Site>>,
    ) -> usize {
        let index = self.calls.len();
        self.calls.push(OpenCall { resolved, application, route, tried: 0 });
        let earlier = self.call_indices.insert((resolved, application), index);
        debug_assert_eq!(earlier, None);
        index
    }

    /// The first candidate that the call has not been tried on.
    pub(crate) fn untried(&self, index: usize) -> Option<ObjectId> {
        let call = &self.calls[index];
        self.candidates(call.resolved.named, call.application).get(call.tried).copied()
    }

    /// As [`untried`](Self::untried), which counts as tried from now on.
    pub(crate) fn take_untried(&mut self, index: usize) -> Option<ObjectId> {
        let candidate = self.untried(index)?;
        self.calls[index].tried += 1;
        Some(candidate)
    }
}
