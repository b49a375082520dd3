//! Lambdas and method references, whose classes `LambdaMetafactory` makes.

use std::rc::Rc;

use classfile::{FieldType, Kind, MethodDescriptor};
use loader::{Cause, ClassId, Exception, Failure, MemberUse, MethodId, Name};

use super::Completion;
use crate::Machine;
use crate::state::{Lambda, Native, Value};

impl Machine {
    /// Checks and links the class for a lambda. `erased` is the type of the interface's method, and `precise` the type
    /// with which the lambda implements it.
    pub(super) fn spin_lambda_class(
        &mut self,
        interface: ClassId,
        lambda: &Lambda,
        erased: Name,
        precise: Name,
    ) -> Option<()> {
        let user = Some(self.vm.origin(lambda.host));
        let misfit = if self.vm.class(interface).is_interface() {
            self.misfit_parameter(lambda, precise)
        } else {
            Some(interface)
        };
        if let Some(misfit) = misfit {
            let stage = if self.vm.world().jdk().release() <= 8 { "call site" } else { "bootstrap method" };
            let cause = Cause::Incompatible { target: self.vm.origin(misfit), user };
            return self.fail(Failure::new(
                Exception::BOOTSTRAP_METHOD,
                format!("{stage} initialization exception"),
                cause,
            ));
        }
        if !self.is_followed(interface) {
            return Some(());
        }
        let linked = self.vm.link_lambda(self.stack.last()?.site.method, interface, lambda.method, erased);
        // The metafactory takes a class that it cannot define for a fault of its own.
        linked.map_or_else(
            |inner| {
                self.fail_because(
                    Failure::new(Exception::named("java.lang.InternalError"), inner.to_string(), inner.cause.clone()),
                    inner,
                )
            },
            Some,
        )
    }

    /// A class that the lambda is given, and that its target does not take.
    fn misfit_parameter(&mut self, lambda: &Lambda, precise: Name) -> Option<ClassId> {
        let target = self.vm.method(lambda.target.method);
        let given: Vec<_> = MethodDescriptor::parse(precise.as_str()).ok()?.parameters().collect();
        let taken: Vec<_> = MethodDescriptor::parse(target.descriptor.as_str()).ok()?.parameters().collect();
        let mut pairs = given.iter().rev().zip(taken.iter().rev());
        pairs.find_map(|(given, taken)| {
            let mut load = |one: &FieldType<'_>| self.vm.load_for(lambda.host, Name::new(one.class_name()?)).ok();
            let (given, taken) = (load(given)?, load(taken)?);
            (!self.vm.is_subtype(given, taken)).then_some(given)
        })
    }

    /// The interface has an abstract method that the lambda was not compiled for.
    pub(super) fn lambda_lacks(&mut self, lambda: &Lambda, called: MethodId) -> Completion {
        self.fail(self.vm.unimplemented_by_lambda(lambda.host, called))
    }

    pub(super) fn new_lambda(&mut self, interface: ClassId, lambda: Lambda) -> Completion {
        self.note_lambda(interface, || {
            Native::Lambda(Rc::new(Lambda { captured: vec![Value::UNKNOWN; lambda.captured.len()], ..lambda }))
        });
        let object = self.allocate(interface, Native::Lambda(Rc::new(lambda)));
        self.heap.object_mut(object.object()?).approximate = true;
        Some(object)
    }

    /// Runs a lambda that was called through an interface method with this descriptor.
    pub(super) fn call_lambda(&mut self, lambda: &Lambda, called_as: Name, given: &[Value]) -> Completion {
        let target = self.vm.method(lambda.target.method);
        let called_as = MethodDescriptor::parse(called_as.as_str()).ok()?;
        let declared = MethodDescriptor::parse(target.descriptor.as_str()).ok()?;
        let constructs = &*target.name == "<init>";
        let created = if constructs { Some(self.new_instance(lambda.target.named)?) } else { None };

        let mut arguments: Vec<_> = created.into_iter().chain(lambda.captured.iter().copied()).collect();
        let receivers = usize::from(lambda.usage != MemberUse::InvokeStatic);
        for (&value, from) in given.iter().zip(called_as.parameters()) {
            let to = arguments.len().checked_sub(receivers).and_then(|index| declared.parameters().nth(index));
            arguments.push(to.map_or(value, |to| adapt(value, from, to)));
        }
        if arguments.len() != receivers + declared.parameters().count() {
            return self.skip(lambda.target.method, &arguments);
        }
        let result = self.invoke(lambda.usage, lambda.target, arguments)?;
        Some(created.unwrap_or_else(|| {
            declared.result().zip(called_as.result()).map_or(result, |(from, to)| adapt(result, from, to))
        }))
    }
}

/// Boxes, unboxes or widens a value as a lambda's generated class does.
pub(crate) fn adapt(value: Value, from: FieldType<'_>, to: FieldType<'_>) -> Value {
    match (from.kind() == Kind::Reference, to.kind() == Kind::Reference) {
        (true, true) => value,
        (false, true) => value.boxed(from.as_str().as_bytes()[0]),
        (true, false) => super::arithmetic::convert(value.unboxed(), to.element()),
        (false, false) => super::arithmetic::convert(value, to.element()),
    }
}
