//! JAXP's factories, whose implementation is named by a property or found as a service.

use loader::{Exception, Failure, LoaderId, name};

use super::{Call, classes, opaque, reflection, services, system, threads};
use crate::Machine;
use crate::completion::Completion;
use crate::engine::{Wrapper, Wraps};
use crate::state::Value;

/// The factories of JAXP, and the error that each throws.
const XML_FACTORIES: [(&str, &str); 6] = [
    ("javax/xml/parsers/DocumentBuilderFactory", "javax/xml/parsers/FactoryConfigurationError"),
    ("javax/xml/parsers/SAXParserFactory", "javax/xml/parsers/FactoryConfigurationError"),
    ("javax/xml/transform/TransformerFactory", "javax/xml/transform/TransformerFactoryConfigurationError"),
    ("javax/xml/stream/XMLInputFactory", "javax/xml/stream/FactoryConfigurationError"),
    ("javax/xml/stream/XMLOutputFactory", "javax/xml/stream/FactoryConfigurationError"),
    ("javax/xml/stream/XMLEventFactory", "javax/xml/stream/FactoryConfigurationError"),
];

/// The error that the factory throws, if `owner` is one.
pub(super) fn error_of(owner: &str) -> Option<&'static str> {
    XML_FACTORIES.iter().find(|factory| factory.0 == owner).map(|factory| factory.1)
}

pub(super) fn new_factory(machine: &mut Machine, call: &Call, error: &str) -> Completion {
    let factory = call.method.class;
    let context = threads::use_context_loader(machine);
    let factory_name = machine.vm.class(factory).name().dotted();
    let (named, loader) = match call.arguments[..] {
        [] => (system::property(machine, Value::literal(&factory_name)), context),
        [name, loader] if !call.owner.contains("stream") => (name, if loader.is_null() { context } else { loader }),
        _ => return opaque::call(machine, call),
    };
    let Some(loader) = loader.loader() else { return opaque::call(machine, call) };
    if let Some(name) = named.text() {
        return named_factory(machine, factory, name, loader, error);
    }
    let services = services::find(machine, factory, loader);
    let message = format!("Provider for class {factory_name} cannot be created");
    let wrapper = Wrapper::new(error, Wraps::InstancesOf("java/util/ServiceConfigurationError")).with_message(&message);
    let provided = machine.wrap_thrown(wrapper, |machine| services::provide_first(machine, &services));
    Ok(provided?.filter(|_| named.is_known()).unwrap_or(Value::SOMETHING))
}

fn named_factory(
    machine: &mut Machine,
    factory: loader::ClassId,
    name: &str,
    loader: LoaderId,
    error: &str,
) -> Completion {
    let missing = format!("Provider {name} not found");
    let wrapper = Wrapper::new(error, Wraps::InstancesOf("java/lang/ClassNotFoundException")).with_message(&missing);
    let class = machine.wrap_thrown(wrapper, |machine| classes::for_name(machine, name, false, loader))?;
    if !machine.vm.is_subtype(class, factory) {
        let expected = machine.vm.class(factory).name().dotted();
        let message = format!(
            "Provider {name} could not be instantiated: java.lang.ClassCastException: {name} cannot be cast to {expected}"
        );
        return machine.fail(Failure::new(
            Exception::named(&error.replace('/', ".")),
            message,
            machine.cast_cause(class, factory),
        ));
    }
    match machine.vm.declared_method(class, name!("<init>"), name!("()V")) {
        Some(constructor) => reflection::construct(machine, constructor, Vec::new()),
        None => Ok(Value::SOMETHING),
    }
}
