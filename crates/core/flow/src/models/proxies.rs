//! Dynamic proxies.

use classfile::MethodDescriptor;
use loader::{Cause, Exception, Failure, MethodId};

use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Native, Value};

impl Machine {
    /// `Proxy.newProxyInstance`, whose loader must see each interface as the caller does.
    pub(super) fn new_proxy(&mut self, call: &Call) -> Completion {
        let interfaces = self
            .elements(call.argument(1))
            .and_then(|all| all.into_iter().map(Value::class).collect::<Option<Vec<_>>>());
        let (Some(loader), Some(interfaces)) = (call.argument(0).loader(), interfaces) else {
            return self.opaque(call);
        };
        for &interface in &interfaces {
            let name = self.vm.class(interface).name();
            let cause = match self.vm.load(loader, name) {
                Ok(seen) if seen == interface => continue,
                Ok(seen) => Cause::Cast { actual: self.vm.origin(seen), expected: self.vm.origin(interface) },
                Err(failure) => failure.cause.clone(),
            };
            let message = match self.vm.world().jdk().release() {
                ..=8 => format!("interface {} is not visible from class loader", name.dotted()),
                9..=16 => format!("{} referenced from a method is not visible from class loader", name.dotted()),
                _ => format!(
                    "{} referenced from a method is not visible from class loader: {}",
                    name.dotted(),
                    self.vm.describe_loader(loader)
                ),
            };
            return self.fail(Failure::new(Exception::named("java.lang.IllegalArgumentException"), message, cause));
        }
        let &[interface] = &interfaces[..] else { return self.opaque(call) };
        let proxy = self.allocate(interface, Native::Proxy(call.argument(2)));
        self.heap.object_mut(proxy.object()?).approximate = true;
        Some(proxy)
    }

    pub(crate) fn call_proxy(&mut self, handler: Value, method: MethodId, arguments: &[Value]) -> Completion {
        const INVOKE: &str = "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
        let declared = self.vm.method(method);
        if declared.access.is_final() {
            return self.call_unfollowed(method, arguments.to_vec());
        }
        let descriptor = MethodDescriptor::parse(declared.descriptor.as_str()).ok()?;
        let boxed =
            arguments[1..].iter().zip(descriptor.parameters()).map(|(&value, kind)| match kind.as_str().as_bytes() {
                &[letter] => value.boxed(letter),
                _ => value,
            });
        let array = if arguments.len() > 1 { self.array_of("[Ljava/lang/Object;", boxed) } else { Value::Null };
        let reflected = self.jdk_object("java/lang/reflect/Method", Native::Method(method));
        let result = self.call_virtual(
            "java/lang/reflect/InvocationHandler",
            "invoke",
            INVOKE,
            vec![handler, arguments[0], reflected, array],
        )?;
        Some(if descriptor.result().is_some_and(|result| result.as_str().len() == 1) {
            result.unboxed()
        } else {
            result
        })
    }
}
