//! Calls of a method that has been selected: whether its code is followed, summarised or passed over.

use std::rc::Rc;

use classfile::MethodDescriptor;
use loader::{MemberUse, MethodId, Name, ResolvedMethod, SourceKind, name};

use super::{activation, dispatch, watched_calls};
use crate::code::{Body, ClassCode};
use crate::completion::{Completion, OrUndecodable};
use crate::state::{Doubted, MayThrow, Summary, Thrown, Value};
use crate::{DoubtKind, Machine, models};

// Each call of the program is a call here too, so these also bound the native stack.
const DEEPEST_WHEN_BOUNDED: usize = 160;
/// How deep calls are followed that could hold an error, and that lead to a method for the first time.
const DEEPEST_FOR_NEW_CODE: usize = 1000;
const DEEPEST_WHEN_UNBOUNDED: usize = 1500;

impl Machine {
    /// An invoke instruction, after resolution.
    pub(crate) fn invoke(&mut self, usage: MemberUse, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
        match usage {
            MemberUse::InvokeStatic => self.initialise_class(resolved.method.class)?,
            MemberUse::InvokeSpecial => self.dereference(*arguments.first().or_undecodable()?)?,
            _ => return dispatch::call(self, resolved, arguments),
        }
        self.call_method(resolved.method, arguments)
    }

    /// Calls an instance method by its signature, as the JDK does when it calls back.
    pub(crate) fn call_virtual(
        &mut self,
        owner: &str,
        name: &str,
        descriptor: &str,
        arguments: Vec<Value>,
    ) -> Completion {
        let owner = self.jdk_class(owner).or_undecodable()?;
        let method = self.vm.lookup_method(owner, Name::new(name), Name::new(descriptor)).or_undecodable()?;
        self.invoke(MemberUse::InvokeVirtual, ResolvedMethod::new(method), arguments)
    }

    /// Runs exactly this method.
    pub(crate) fn call_method(&mut self, method: MethodId, arguments: Vec<Value>) -> Completion {
        let Some(code) = self.code(method.class) else { return models::call(self, method, arguments) };
        watched_calls::note(self, method, &arguments);
        let Some(Some(body)) = code.bodies.get(usize::from(method.index)) else {
            // Whether a native method's library has been loaded is not known.
            if self.vm.method(method).access.is_native() && self.strategy.forks {
                self.probe("java/lang/UnsatisfiedLinkError")?;
            }
            return Ok(skip(self, method, &arguments));
        };
        if self.strategy.bounds_repetition {
            return call_bounded(self, method, &code, body, &arguments);
        }
        if self.stack.depth() >= DEEPEST_WHEN_UNBOUNDED {
            return Err(self.halt("calls nest deeper than wholoads follows"));
        }
        activation::run(self, method, &code, body, &arguments)
    }

    /// Some object for each parameter, after the receiver.
    pub(crate) fn unknown_arguments(&self, receiver: Option<Value>, method: MethodId) -> Vec<Value> {
        let descriptor = self.vm.method(method).descriptor;
        let parameters = MethodDescriptor::parse(&descriptor).map_or(0, |descriptor| descriptor.parameters().count());
        receiver.into_iter().chain(std::iter::repeat_n(Value::SOMETHING, parameters)).collect()
    }
}

/// Follows the call if the method's history admits it, and otherwise uses the method's summary.
fn call_bounded(
    machine: &mut Machine,
    method: MethodId,
    code: &ClassCode,
    body: &Rc<Body>,
    arguments: &[Value],
) -> Completion {
    if is_too_deep(machine, method) || machine.budget.is_exhausted() {
        return Ok(skip(machine, method, arguments));
    }
    let likelihood = machine.likelihood();
    let history = machine.histories.of(method, machine.application);
    if history.admits(arguments, likelihood) || body.is_trivial() {
        return activation::run(machine, method, code, body, arguments);
    }
    if history.begin_summary() {
        let summary = summarise(machine, method, code, body, arguments.len());
        machine.histories.of(method, machine.application).finish_summary(summary);
    }
    let unknown = lose_arguments(machine, method, arguments);
    let Some(summary) = machine.histories.of(method, machine.application).summary() else { return Ok(unknown) };
    for thrown in summary.thrown.iter() {
        // Each handler gets its own object for a failure, since the object remembers how it was caught.
        let object = thrown.object.filter(|_| thrown.failure.is_none());
        machine.exceptions.raise(Thrown { object, ..thrown.clone() });
    }
    let taint = summary.completion?.max(unknown.taint());
    Ok(if returns_only_null(machine, method) { Value::Unset } else { Value::tainted(taint) })
}

/// Runs the method with `count` unknown arguments.
fn summarise(machine: &mut Machine, method: MethodId, code: &ClassCode, body: &Rc<Body>, count: usize) -> Summary {
    let mut unknown = vec![Value::UNKNOWN; count];
    if !machine.vm.method(method).access.is_static()
        && let Some(receiver) = unknown.first_mut()
    {
        *receiver = Value::SOMETHING;
    }
    let mark = machine.exceptions.mark();
    let outer = machine.heap.enter_fork(Some(Doubted { kind: DoubtKind::Branch, site: None }));
    let completion = activation::run(machine, method, code, body, &unknown).map(Value::taint);
    machine.heap.region = outer;
    // What else it threw may have depended on the state at the time, and so may its failure to return.
    let thrown: Rc<[_]> = machine.exceptions.take_since(mark).into_iter().filter(Thrown::bears_on_loading).collect();
    let never_returns = body.is_doomed(0) || thrown.iter().any(|thrown| thrown.doubts.is_empty());
    let completion = if completion.is_err() && !never_returns { Ok(None) } else { completion };
    Summary { completion, thrown }
}

/// Whether a call is passed over for its depth. To pass over one that could hold an error ends the run as the step
/// limit does, so that nobody takes it for complete.
fn is_too_deep(machine: &mut Machine, method: MethodId) -> bool {
    if machine.stack.depth() < DEEPEST_WHEN_BOUNDED {
        return false;
    }
    let is_own = machine.vm.class(method.class).source.as_ref().is_some_and(|it| it.kind() == SourceKind::Folder);
    if machine.histories.has_followed(method, machine.application) || (machine.in_doubt() && !is_own) {
        return true;
    }
    if machine.stack.depth() >= DEEPEST_FOR_NEW_CODE {
        machine.budget.exhaust();
    }
    machine.budget.is_exhausted()
}

/// Whether the type of the method's result is known to have no instances.
fn returns_only_null(machine: &Machine, method: MethodId) -> bool {
    let descriptor = machine.vm.method(method).descriptor;
    let result = || MethodDescriptor::parse(descriptor.as_str()).ok()?.result()?.class_name().map(Name::new);
    machine.receivers.has_no_instances(machine.vm.class(method.class).loader, result)
}

/// Passes over a call of the program's own code, and gives its unknown result.
pub(super) fn skip(machine: &mut Machine, method: MethodId, arguments: &[Value]) -> Value {
    machine.exceptions.note_may_throw(MayThrow::Anything);
    lose_arguments(machine, method, arguments)
}

/// Gives up tracking the arguments of a call that is not followed with them.
fn lose_arguments(machine: &mut Machine, method: MethodId, arguments: &[Value]) -> Value {
    machine.exceptions.note_may_throw(MayThrow::Ordinary);
    if let Some(&Value::Object(constructed)) = arguments.first()
        && machine.vm.method(method).name == name!("<init>")
    {
        machine.heap.object_mut(constructed).blank = true;
    }
    machine.heap.escape_all(arguments.iter().copied());
    Value::tainted(arguments.iter().filter_map(|argument| argument.taint()).max())
}
