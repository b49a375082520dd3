//! Calls on a receiver that is not known, which may be any instance that the program has made.

use classfile::MethodDescriptor;
use loader::{ClassId, LoaderId, Name, ResolvedMethod};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Completion;
use crate::state::{Doubted, Native, ObjectId, RegionId, Site, Value};
use crate::{DoubtKind, Machine};

#[derive(Clone, Default, Debug)]
pub(crate) struct Guesses {
    /// For each of the program's types, one stand-in for every class or lambda below it that has instances.
    instances: FxHashMap<(ClassId, LoaderId), Vec<ObjectId>>,
    noted: FxHashSet<(ClassId, Option<Site>, LoaderId)>,
    /// The classes whose instances have all been made behind a test for a class or member.
    optional: FxHashSet<(ClassId, LoaderId)>,
    /// The classes that a loader has, and that a cast has found to lack a supertype.
    pub(super) without_instances: FxHashSet<(LoaderId, Name)>,
    calls: Vec<GuessedCall>,
    call_indices: FxHashMap<(ResolvedMethod, LoaderId), usize>,
}

/// A method that has been called on an unknown receiver.
#[derive(Clone, Debug)]
struct GuessedCall {
    resolved: ResolvedMethod,
    tenant: LoaderId,
    /// How many of the instances it has been tried on.
    tried: usize,
    /// The calls that led to the first such call, outermost first; `None` if one of them recovers from errors.
    route: Option<Vec<Site>>,
}

impl Machine {
    pub(super) fn note_instance(&mut self, class: ClassId) {
        if !self.is_followed(class) || self.is_exact() {
            return;
        }
        let (key, is_first) = ((class, self.tenant), self.guesses.noted.insert((class, None, self.tenant)));
        if is_first {
            self.add_stand_in(class, Native::None);
        }
        if is_first || self.guesses.optional.remove(&key) {
            let is_probed = self.heap.regions.doubts(self.region, RegionId::ROOT).any(|it| it.kind == DoubtKind::Probe);
            self.guesses.optional.extend(is_probed.then_some(key));
        }
    }

    pub(super) fn note_lambda(&mut self, interface: ClassId, lambda: impl FnOnce() -> Native) {
        let site = self.stack.last().map(|top| top.site);
        if self.is_followed(interface) && !self.is_exact() && self.guesses.noted.insert((interface, site, self.tenant))
        {
            self.add_stand_in(interface, lambda());
        }
    }

    fn add_stand_in(&mut self, class: ClassId, native: Native) {
        let stand_in = self.stand_in(class, native);
        let supertypes: Vec<_> = self.vm.supertypes(class).collect();
        for supertype in supertypes {
            if self.is_followed(supertype) {
                self.guesses.instances.entry((supertype, self.tenant)).or_default().push(stand_in);
            }
        }
    }

    /// Some instance of the class, of which nothing else is known.
    pub(crate) fn stand_in(&mut self, class: ClassId, native: Native) -> ObjectId {
        let id = self.heap.allocate(class, native, RegionId::ROOT);
        let object = self.heap.object_mut(id);
        (object.blank, object.escaped) = (true, true);
        id
    }

    pub(super) fn guess(&mut self, resolved: ResolvedMethod, mut arguments: Vec<Value>) -> Completion {
        if !self.is_followed(resolved.named) {
            return self.call_method(resolved.method, arguments);
        }
        if self.halts_on("a method is called on an object that is not known") {
            return None;
        }
        self.note_handoff(resolved.method, &arguments);
        let (method, taint) = (self.vm.method(resolved.method).access, arguments[0].taint());
        let candidates = self.guesses.instances.get(&(resolved.named, self.tenant)).map_or(&[][..], Vec::as_slice);
        if method.is_final() || method.is_private() || self.vm.class(resolved.named).summary.access.is_final() {
            return self.call_method(resolved.method, arguments);
        }
        let selects_it =
            |&id: &ObjectId| self.vm.select_method(self.heap.object(id).class, resolved) == Ok(resolved.method);
        let is_class = !self.vm.class(resolved.named).is_interface();
        // On a sure path the object exists, even if no instance of its class was seen to be made.
        let exists = !candidates.is_empty() || !self.in_doubt();
        if is_class && !method.is_abstract() && exists && candidates.iter().all(selects_it) {
            self.guessed_call(resolved);
            return self.call_method(resolved.method, arguments);
        }
        let kind = taint.unwrap_or(DoubtKind::Branch);
        match *candidates {
            [] if !method.is_abstract() => {
                self.doubting(DoubtKind::Receiver, |machine| machine.call_method(resolved.method, arguments.clone()))
            }
            [only] => {
                arguments[0] = Value::Object(only);
                self.doubting(kind, |machine| machine.dispatch_on(resolved, arguments.clone()))
            }
            _ => None,
        }
        .into_iter()
        .for_each(|result| self.heap.escape(result));
        let index = self.guessed_call(resolved);
        self.try_new_instances(index, &arguments);
        let result = self.skip(resolved.method, &arguments)?;
        let is_setting = crate::models::reads_setting(&self.vm.method(resolved.method).name);
        Some(Value::tainted(result.taint().max(is_setting.then_some(DoubtKind::Setting))))
    }

    fn guessed_call(&mut self, resolved: ResolvedMethod) -> usize {
        let key = (resolved, self.tenant);
        if let Some(&index) = self.guesses.call_indices.get(&key) {
            return index;
        }
        let is_recovered =
            self.jdk_class("java/lang/NoClassDefFoundError").is_some_and(|error| self.is_recovered(error));
        let route = (!is_recovered).then(|| self.stack.iter().map(|entry| entry.site).collect());
        self.guesses.calls.push(GuessedCall { resolved, tenant: self.tenant, tried: 0, route });
        *self.guesses.call_indices.entry(key).or_insert(self.guesses.calls.len() - 1)
    }

    fn try_new_instances(&mut self, index: usize, arguments: &[Value]) -> bool {
        let GuessedCall { resolved, tenant, tried: tried_before, .. } = self.guesses.calls[index];
        let next = |guesses: &Guesses| {
            guesses.instances.get(&(resolved.named, tenant))?.get(guesses.calls[index].tried).copied()
        };
        while let Some(receiver) = next(&self.guesses) {
            self.guesses.calls[index].tried += 1;
            let mut arguments = arguments.to_vec();
            arguments[0] = Value::Object(receiver);
            let mark = self.raised.len();
            let result = self.doubting(DoubtKind::Receiver, |machine| machine.dispatch_on(resolved, arguments));
            result.into_iter().for_each(|result| self.heap.escape(result));
            // The test that guards the making of an object guards its methods too.
            if self.guesses.optional.contains(&(self.heap.object(receiver).class, tenant)) {
                for thrown in self.raised[mark..].iter_mut().filter(|thrown| thrown.failure.is_some()) {
                    thrown.doubts.push(Doubted { kind: DoubtKind::Probe, site: thrown.route.last().copied() });
                }
            }
        }
        self.guesses.calls[index].tried > tried_before
    }

    /// Tries each call on an unknown receiver on the instances that were made after it, until there are no new ones.
    pub fn revisit_unknown_receivers(&mut self) {
        let mut is_settled = false;
        while !is_settled && !self.is_exhausted() {
            is_settled = true;
            for index in 0..self.guesses.calls.len() {
                let call = &self.guesses.calls[index];
                let instances = self.guesses.instances.get(&(call.resolved.named, call.tenant)).map_or(0, Vec::len);
                if call.tenant != self.tenant || call.tried == instances {
                    continue;
                }
                let descriptor = self.vm.method(call.resolved.method).descriptor;
                let parameters =
                    MethodDescriptor::parse(&descriptor).map_or(0, |descriptor| descriptor.parameters().count());
                let (route, mark) = (call.route.clone(), self.raised.len());
                is_settled &= !self.try_new_instances(index, &vec![Value::UNKNOWN; parameters + 1]);
                let Some(route) = route else {
                    self.raised.truncate(mark);
                    continue;
                };
                for thrown in &mut self.raised[mark..] {
                    thrown.route.extend(route.iter().rev());
                    thrown.doubts.push(Doubted { kind: DoubtKind::Receiver, site: route.last().copied() });
                }
            }
        }
    }
}
