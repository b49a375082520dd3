//! Dynamic proxies.

use classfile::MethodDescriptor;
use loader::{Cause, Exception, Failure, MethodId};

use super::{Call, jdk_object, opaque};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable};
use crate::state::{Native, Value};

/// `Proxy.newProxyInstance`, whose loader must see each interface as the caller does.
pub(super) fn new_proxy(machine: &mut Machine, call: &Call) -> Completion {
    let interfaces = machine
        .heap
        .elements(call.argument(1))
        .and_then(|all| all.into_iter().map(Value::class).collect::<Option<Vec<_>>>());
    let (Some(loader), Some(interfaces)) = (call.argument(0).loader(), interfaces) else {
        return opaque::call(machine, call);
    };
    for &interface in &interfaces {
        let name = machine.vm.class(interface).name();
        let cause = match machine.vm.load(loader, name) {
            Ok(seen) if seen == interface => continue,
            Ok(seen) => Cause::Cast { actual: machine.vm.origin(seen), expected: machine.vm.origin(interface) },
            Err(failure) => failure.cause.clone(),
        };
        let message = match machine.vm.world().jdk().release() {
            ..=8 => format!("interface {} is not visible from class loader", name.dotted()),
            9..=16 => format!("{} referenced from a method is not visible from class loader", name.dotted()),
            _ => format!(
                "{} referenced from a method is not visible from class loader: {}",
                name.dotted(),
                machine.vm.describe_loader(loader)
            ),
        };
        return machine.fail(Failure::new(Exception::named("java.lang.IllegalArgumentException"), message, cause));
    }
    let &[interface] = &interfaces[..] else { return opaque::call(machine, call) };
    Ok(machine.heap.new_object_below(interface, Native::Proxy(call.argument(2))))
}

pub(crate) fn invoke(machine: &mut Machine, handler: Value, method: MethodId, arguments: &[Value]) -> Completion {
    const INVOKE: &str = "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
    let declared = machine.vm.method(method);
    if declared.access.is_final() {
        return super::call(machine, method, arguments.to_vec());
    }
    let descriptor = MethodDescriptor::parse(declared.descriptor.as_str()).or_undecodable()?;
    let boxed =
        arguments[1..].iter().zip(descriptor.parameters()).map(|(&value, kind)| match kind.as_str().as_bytes() {
            &[letter] => value.boxed(letter),
            _ => value,
        });
    let array = if arguments.len() > 1 { machine.array_of("[Ljava/lang/Object;", boxed) } else { Value::Null };
    let reflected = jdk_object(machine, "java/lang/reflect/Method", Native::Method(method));
    let result = machine.call_virtual(
        "java/lang/reflect/InvocationHandler",
        "invoke",
        INVOKE,
        vec![handler, arguments[0], reflected, array],
    )?;
    Ok(if descriptor.result().is_some_and(|result| result.as_str().len() == 1) { result.unboxed() } else { result })
}
