//! Calls: finding the code to run, and deciding whether to run it again.
//!
//! On a path that is surely taken, every call is followed with its real arguments. In doubt, a method is followed a few
//! times, and then once with unknown arguments, which stands for all later calls. That bounds the work by the size of
//! the program.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use classfile::MethodDescriptor;
use loader::{ClassId, MemberUse, MethodId, Name, ResolvedMethod, SourceKind, name};
use rustc_hash::FxBuildHasher;

use super::{Completion, MayThrow, Thrown};
use crate::state::{Native, Taint, Value};
use crate::{DoubtKind, Machine};

const RUNS_WHEN_SURE: u32 = 2000;
const RUNS_IN_DOUBT: u32 = 3;
const RUNS_WHEN_GUARDED: u32 = 1;
/// Further runs in doubt, each for strings or classes that the method has not had before.
const RUNS_FOR_NEW_CONSTANTS: usize = 40;
const RUNS_FOR_NEW_CONSTANTS_WHEN_GUARDED: usize = 12;
const DEEPEST_WHEN_MERGING: usize = 160;
/// How deep calls are followed that could hold an error, and that lead to a method for the first time.
const DEEPEST_FOR_NEW_CODE: usize = 1000;
const DEEPEST_WHEN_EXACT: usize = 1500;

/// A call of a method whose code is not followed.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) method: MethodId,
    pub(crate) owner: &'static str,
    pub(crate) name: &'static str,
    pub(crate) descriptor: &'static str,
    /// One for each parameter, after the receiver if there is one.
    pub(crate) arguments: Vec<Value>,
}

impl Call {
    pub(crate) fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or(Value::UNKNOWN)
    }

    pub(crate) fn taint(&self) -> Taint {
        self.arguments.iter().filter_map(|argument| argument.taint()).max()
    }
}

/// The earlier calls of one method under one context loader.
#[derive(Clone, Default, Debug)]
pub(crate) struct History {
    sure_runs: u32,
    doubtful_runs: u32,
    guarded_runs: u32,
    constants_seen: Vec<u64>,
    general: General,
}

/// The run with unknown arguments.
#[derive(Clone, Default, Debug)]
enum General {
    #[default]
    NotRun,
    Running,
    Done {
        returns: Option<Taint>,
        thrown: Rc<[Thrown]>,
    },
}

impl History {
    /// Counts a call, and says whether it is to be followed with its own arguments.
    fn admits(&mut self, arguments: &[Value], in_doubt: bool, is_guarded: bool) -> bool {
        let (runs, most, most_constants) = match (in_doubt, is_guarded) {
            (false, _) => (&mut self.sure_runs, RUNS_WHEN_SURE, RUNS_FOR_NEW_CONSTANTS),
            (true, false) => (&mut self.doubtful_runs, RUNS_IN_DOUBT, RUNS_FOR_NEW_CONSTANTS),
            (true, true) => (&mut self.guarded_runs, RUNS_WHEN_GUARDED, RUNS_FOR_NEW_CONSTANTS_WHEN_GUARDED),
        };
        *runs = runs.saturating_add(1);
        if *runs <= most {
            return true;
        }
        let mut constants =
            arguments.iter().filter(|value| matches!(value, Value::Text { .. } | Value::Class(_))).peekable();
        if constants.peek().is_none() || self.constants_seen.len() >= most_constants {
            return false;
        }
        let mut hasher = FxBuildHasher.build_hasher();
        constants.for_each(|constant| constant.hash(&mut hasher));
        let is_new = !self.constants_seen.contains(&hasher.finish());
        self.constants_seen.extend(is_new.then(|| hasher.finish()));
        is_new
    }
}

impl Machine {
    /// An invoke instruction, after resolution.
    pub(crate) fn invoke(&mut self, usage: MemberUse, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
        match usage {
            MemberUse::InvokeStatic => self.initialise_class(resolved.method.class)?,
            MemberUse::InvokeSpecial => self.dereference(*arguments.first()?)?,
            _ => return self.dispatch(resolved, arguments),
        }
        self.call_method(resolved.method, arguments)
    }

    fn dispatch(&mut self, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
        let receiver = *arguments.first()?;
        self.dereference(receiver)?;
        let mut alternatives = self.heap.alternatives(receiver);
        alternatives.retain(|one| !one.is_null());
        let on = |machine: &mut Self, one: Value| {
            let mut arguments = arguments.clone();
            arguments[0] = one;
            machine.dispatch_on(resolved, arguments)
        };
        match alternatives[..] {
            [] => on(self, Value::UNKNOWN),
            [only] if only == receiver => self.dispatch_on(resolved, arguments),
            [only] => match self.doubt_of_existence(only) {
                // Where the object is not made, the path that is still open does not get here.
                Some(kind) => self.doubting(kind, |machine| on(machine, only)),
                None => on(self, only),
            },
            _ => {
                let kind = receiver.taint().unwrap_or(DoubtKind::Branch);
                let results = alternatives.iter().filter_map(|&one| self.doubting(kind, |machine| on(machine, one)));
                let results: Vec<_> = results.collect();
                (!results.is_empty()).then(|| self.any_of(results, receiver.taint()))
            }
        }
    }

    /// Why the object may not have been made on the current path, if so.
    pub(crate) fn doubt_of_existence(&self, value: Value) -> Option<DoubtKind> {
        let (regions, born) = (&self.heap.regions, self.heap.object(value.object()?).born);
        let doubts = regions.doubts(born, regions.common_ancestor(born, self.region));
        doubts.filter(|doubt| doubt.site.is_some()).map(|doubt| doubt.kind).max()
    }

    pub(super) fn dispatch_on(&mut self, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
        let receiver = arguments[0];
        let Value::Object(id) = receiver else {
            return if receiver.is_known() {
                self.call_method(resolved.method, arguments)
            } else {
                self.guess(resolved, arguments)
            };
        };
        let (object, declared) = (self.heap.object(id), self.vm.method(resolved.method));
        let class = object.class;
        if declared.access.is_private() && object.approximate {
            return self.call_method(resolved.method, arguments);
        }
        if let Native::Proxy(handler) = object.native {
            return self.call_proxy(handler, resolved.method, &arguments);
        }
        if let Native::Stub(results) = &object.native {
            let known = results.iter().find(|result| result.0 == declared.name && arguments.len() == 1);
            let default = self.vm.instance_method(class, declared.name, declared.descriptor);
            return match known {
                Some(&(_, result)) => Some(result),
                None => self.call_method(default.unwrap_or(resolved.method), arguments),
            };
        }
        if let Native::Lambda(lambda) = &object.native {
            let (lambda, default) =
                (lambda.clone(), self.vm.instance_method(class, declared.name, declared.descriptor));
            return match default.filter(|&default| !self.vm.method(default).access.is_abstract()) {
                Some(default) => self.call_method(default, arguments),
                None if lambda.method == declared.name => {
                    self.call_lambda(&lambda, declared.descriptor, &arguments[1..])
                }
                None if self.in_doubt() => self.skip(resolved.method, &arguments),
                None => self.lambda_lacks(&lambda, resolved.method),
            };
        }
        let is_sure_array = self.is_exact() && self.vm.class(class).component.is_some();
        if !self.is_followed(class) && !is_sure_array {
            return self.call_method(self.vm.select_method(class, resolved).unwrap_or(resolved.method), arguments);
        }
        if self.in_doubt() && !self.vm.is_subtype(class, resolved.named) && !self.has_namesake(class, resolved.named) {
            // Merging has brought an object to a call that it never reaches.
            return self.skip(resolved.method, &arguments);
        }
        let selected = self.vm.select_method(class, resolved);
        let selected = self.succeed(selected)?;
        self.call_method(selected, arguments)
    }

    /// Calls an instance method by its signature, as the JDK does when it calls back.
    pub(crate) fn call_virtual(
        &mut self,
        owner: &str,
        name: &str,
        descriptor: &str,
        arguments: Vec<Value>,
    ) -> Completion {
        let owner = self.jdk_class(owner)?;
        let method = self.vm.lookup_method(owner, Name::new(name), Name::new(descriptor))?;
        self.invoke(MemberUse::InvokeVirtual, ResolvedMethod::new(method), arguments)
    }

    /// Runs exactly this method.
    pub(crate) fn call_method(&mut self, method: MethodId, arguments: Vec<Value>) -> Completion {
        let Some(code) = self.code(method.class) else { return self.call_unfollowed(method, arguments) };
        self.note_handoff(method, &arguments);
        let Some(body) = code.bodies.get(usize::from(method.index)).cloned().flatten() else {
            if self.vm.method(method).access.is_native() && !self.is_exact() {
                self.probe("java/lang/UnsatisfiedLinkError");
            }
            return self.skip(method, &arguments);
        };
        if self.is_exact() {
            if self.stack.len() >= DEEPEST_WHEN_EXACT {
                self.halts_on("calls nest deeper than wholoads follows");
                return None;
            }
            let slots = self.first_locals(method, &body, &arguments)?;
            return self.run(method, code, body, slots);
        }
        if self.is_too_deep_for(method) || self.is_exhausted() {
            return self.skip(method, &arguments);
        }
        let (key, in_doubt) = ((method, self.tenant), self.in_doubt());
        let is_guarded = in_doubt && self.is_guarded();
        let history = self.histories.entry(key).or_default();
        if history.admits(&arguments, in_doubt, is_guarded) || body.is_trivial() {
            let slots = self.first_locals(method, &body, &arguments)?;
            return self.run(method, code, body, slots);
        }
        if matches!(history.general, General::NotRun) {
            history.general = General::Running;
            let mut unknown = vec![Value::UNKNOWN; arguments.len()];
            if !self.vm.method(method).access.is_static() {
                unknown[0] = Value::SOMETHING;
            }
            let (slots, outer, mark) = (self.first_locals(method, &body, &unknown)?, self.region, self.raised.len());
            let doubt = crate::state::Doubted { kind: DoubtKind::Branch, site: None };
            self.region = self.heap.regions.fork(outer, Some(doubt));
            let returns = self.run(method, code, body.clone(), slots).map(Value::taint);
            self.region = outer;
            // What else it threw may have depended on the state at the time.
            let lasting =
                |thrown: &Thrown| thrown.failure.is_some() || thrown.strongest_doubt() == Some(DoubtKind::Probe);
            let thrown: Rc<[_]> = self.raised.drain(mark..).filter(lasting).collect();
            let never_returns = body.is_doomed(0) || thrown.iter().any(|thrown| thrown.doubts.is_empty());
            let returns = returns.or((!never_returns).then_some(None));
            self.histories.entry(key).or_default().general = General::Done { returns, thrown };
        }
        let skipped = self.lose_arguments(method, &arguments);
        let General::Done { returns, thrown } = &self.histories.get(&key)?.general else { return Some(skipped) };
        self.raised.extend(
            thrown
                .iter()
                .map(|thrown| Thrown { object: thrown.object.filter(|_| thrown.failure.is_none()), ..thrown.clone() }),
        );
        let result = returns.map(|taint| Value::tainted(taint.max(skipped.taint())))?;
        Some(if self.returns_only_null(method) { Value::Unset } else { result })
    }

    /// Whether a call is passed over for its depth. To pass over one that could hold an error ends the run as the
    /// step limit does, so that nobody takes it for complete.
    fn is_too_deep_for(&mut self, method: MethodId) -> bool {
        if self.stack.len() < DEEPEST_WHEN_MERGING {
            return false;
        }
        let is_own = self.vm.class(method.class).source.as_ref().is_some_and(|it| it.kind() == SourceKind::Folder);
        if self.histories.contains_key(&(method, self.tenant)) || (self.in_doubt() && !is_own) {
            return true;
        }
        if self.stack.len() >= DEEPEST_FOR_NEW_CODE {
            self.step_limit = self.steps;
        }
        self.is_exhausted()
    }

    /// Whether the type of the method's result is known to have no instances.
    fn returns_only_null(&self, method: MethodId) -> bool {
        let (loader, descriptor) = (self.vm.class(method.class).loader, self.vm.method(method).descriptor);
        let classes = &self.guesses.without_instances;
        let result = || MethodDescriptor::parse(descriptor.as_str()).ok()?.result()?.class_name();
        !classes.is_empty() && result().is_some_and(|name| classes.contains(&(loader, Name::new(name))))
    }

    /// Passes over a call of the program's own code.
    pub(super) fn skip(&mut self, method: MethodId, arguments: &[Value]) -> Completion {
        self.may_throw = MayThrow::Anything;
        Some(self.lose_arguments(method, arguments))
    }

    fn lose_arguments(&mut self, method: MethodId, arguments: &[Value]) -> Value {
        self.may_throw = self.may_throw.max(MayThrow::Ordinary);
        if let Some(constructed) = arguments
            .first()
            .and_then(|first| first.object())
            .filter(|_| self.vm.method(method).name == name!("<init>"))
        {
            self.heap.object_mut(constructed).blank = true;
        }
        arguments.iter().for_each(|&argument| self.heap.escape(argument));
        Value::tainted(arguments.iter().filter_map(|argument| argument.taint()).max())
    }

    /// The class whose code makes the current call.
    pub(crate) fn caller(&self) -> Option<ClassId> {
        self.stack.last().map(|top| top.site.method.class)
    }
}
