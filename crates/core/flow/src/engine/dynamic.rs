//! Constants that need resolving, and call sites (JVMS 5.4.3.5 and 5.4.3.6).

use classfile::MethodDescriptor;
use loader::{ClassId, Exception, Failure};

use super::{Completion, MayThrow};
use crate::Machine;
use crate::code::{ClassCode, Entry};
use crate::state::{Lambda, Value};

/// Dynamic constants may name each other in a circle.
const DEEPEST_CONSTANT: usize = 16;
/// The markers in a recipe of `StringConcatFactory`.
const ARGUMENT: char = '\u{1}';
const CONSTANT: char = '\u{2}';

impl Machine {
    /// `ldc`, and the static arguments of bootstrap methods.
    pub(super) fn constant(&mut self, from: ClassId, code: &ClassCode, index: u16, depth: usize) -> Completion {
        let resolved = match *code.entry(index) {
            Entry::Value(value) => Ok(value),
            Entry::Class(name) => self.vm.resolve_class(from, name).map(Value::Class),
            Entry::MethodType(descriptor) => self.vm.resolve_method_type(from, descriptor).map(|()| Value::SOMETHING),
            Entry::Handle(usage, reference) => {
                self.vm.resolve_method_handle(from, usage, &reference, index).map(|()| Value::SOMETHING)
            }
            Entry::Dynamic { .. } if depth < DEEPEST_CONSTANT && self.take_step() => {
                return self.resolve_bootstrap(from, code, index, depth + 1).map(|_| Value::UNKNOWN);
            }
            _ => Ok(Value::UNKNOWN),
        };
        self.succeed(resolved)
    }

    /// Resolves the bootstrap method, the type, and then the static arguments, which it gives.
    fn resolve_bootstrap(&mut self, from: ClassId, code: &ClassCode, index: u16, depth: usize) -> Option<Vec<Value>> {
        let Entry::Dynamic { bootstrap, descriptor, .. } = *code.entry(index) else { return None };
        let (&handle, arguments) = code.bootstraps.get(usize::from(bootstrap))?.split_first()?;
        // Java 8 wraps every failure to link a call site.
        let wraps = self.vm.world().jdk().release() < 9;
        let mark = self.raised.len();
        let resolved = (|| {
            self.constant(from, code, handle, depth)?;
            let typed = self.vm.resolve_method_type(from, descriptor);
            self.succeed(typed)?;
            arguments.iter().map(|&argument| self.constant(from, code, argument, depth)).collect()
        })();
        if let Some(inner) = self.raised.get(mark).and_then(|thrown| thrown.failure.clone()).filter(|_| wraps) {
            self.raised.truncate(mark);
            return self.fail_because(
                Failure::new(Exception::BOOTSTRAP_METHOD, inner.to_string(), inner.cause.clone()),
                inner,
            );
        }
        resolved
    }

    /// `invokedynamic`.
    pub(super) fn call_site(
        &mut self,
        from: ClassId,
        code: &ClassCode,
        index: u16,
        arguments: Vec<Value>,
    ) -> Completion {
        let Entry::Dynamic { bootstrap, name, descriptor } = *code.entry(index) else { return None };
        let is_first_use = !self.linked_sites.contains_key(&(from, index));
        let constants = match self.linked_sites.get(&(from, index)) {
            Some(constants) => constants.clone(),
            None => {
                let constants = self.resolve_bootstrap(from, code, index, 0)?.into();
                self.linked_sites.entry((from, index)).or_insert(constants).clone()
            }
        };
        let indices = code.bootstraps.get(usize::from(bootstrap))?;
        let Entry::Handle(_, factory) = code.entry(indices[0]) else { return None };
        let descriptor = MethodDescriptor::parse(descriptor.as_str()).ok()?;
        match (factory.class.as_str(), indices.get(2).map(|&index| code.entry(index))) {
            ("java/lang/invoke/LambdaMetafactory", Some(&Entry::Handle(usage, target))) => {
                let target = self.vm.resolve_method(from, usage, &target).ok()?;
                let interface = self.vm.resolve_type(from, descriptor.result()?.as_str()).ok()?;
                let lambda = Lambda { method: name, host: from, usage, target, captured: arguments };
                if is_first_use {
                    let method_type = |position: usize| match *code.entry(*indices.get(position)?) {
                        Entry::MethodType(descriptor) => Some(descriptor),
                        _ => None,
                    };
                    if self.spin_lambda_class(interface, &lambda, method_type(1)?, method_type(3)?).is_none() {
                        self.linked_sites.remove(&(from, index));
                        return None;
                    }
                }
                self.new_lambda(interface, lambda)
            }
            ("java/lang/invoke/StringConcatFactory", _) => self.concatenate(&constants, descriptor, &arguments),
            ("java/lang/runtime/ObjectMethods", _) => self.record_method(from, &name, &arguments),
            ("java/lang/runtime/SwitchBootstraps", _) if &*factory.name == "typeSwitch" => {
                Some(self.type_switch(&constants, *arguments.first()?, *arguments.get(1)?))
            }
            _ => {
                arguments.iter().for_each(|&argument| self.heap.escape(argument));
                self.may_throw = self.may_throw.max(MayThrow::Ordinary);
                Some(Value::UNKNOWN)
            }
        }
    }

    fn concatenate(
        &mut self,
        constants: &[Value],
        descriptor: MethodDescriptor<'_>,
        arguments: &[Value],
    ) -> Completion {
        let plain = ARGUMENT.to_string().repeat(arguments.len());
        let recipe = constants.first().and_then(|recipe| recipe.text()).unwrap_or(&plain);
        let mut arguments = arguments.iter().zip(descriptor.parameters());
        let mut constants = constants.iter().skip(1);
        let (mut whole, mut taint) = (Some(String::new()), None);
        for marker in recipe.chars() {
            let piece = match marker {
                ARGUMENT => arguments.next().and_then(|(&value, kind)| self.string_of(value, kind.as_str()))?,
                CONSTANT => *constants.next()?,
                other => {
                    whole.iter_mut().for_each(|whole| whole.push(other));
                    continue;
                }
            };
            whole = whole.zip(piece.text()).map(|(whole, piece)| whole + piece);
            taint = taint.max(piece.taint());
        }
        Some(whole.map_or(Value::Unknown { taint, non_null: true }, |whole| self.text(&whole)))
    }
}
