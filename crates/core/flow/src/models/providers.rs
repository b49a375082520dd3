//! The JDK's other look-ups of an implementation by name: JAXP and JNDI.

use loader::{Exception, Failure, LoaderId, name};

use crate::engine::{Call, Completion};
use crate::state::Value;
use crate::{Instance, Machine};

/// The factories of JAXP, and the error that each throws.
const XML_FACTORIES: [(&str, &str); 6] = [
    ("javax/xml/parsers/DocumentBuilderFactory", "javax/xml/parsers/FactoryConfigurationError"),
    ("javax/xml/parsers/SAXParserFactory", "javax/xml/parsers/FactoryConfigurationError"),
    ("javax/xml/transform/TransformerFactory", "javax/xml/transform/TransformerFactoryConfigurationError"),
    ("javax/xml/stream/XMLInputFactory", "javax/xml/stream/FactoryConfigurationError"),
    ("javax/xml/stream/XMLOutputFactory", "javax/xml/stream/FactoryConfigurationError"),
    ("javax/xml/stream/XMLEventFactory", "javax/xml/stream/FactoryConfigurationError"),
];
const CONTEXT_FACTORY: &str = "java.naming.factory.initial";

impl Machine {
    pub(super) fn provider_look_up(&mut self, call: &Call) -> Completion {
        if let Some(&(_, error)) = XML_FACTORIES.iter().find(|factory| factory.0 == call.owner)
            && matches!(call.name, "newInstance" | "newFactory")
        {
            return self.xml_factory(call, error);
        }
        match (call.owner, call.name) {
            ("javax/naming/InitialContext" | "javax/naming/directory/InitialDirContext", "<init>") => {
                self.initial_context(call)
            }
            ("javax/naming/InitialContext" | "javax/naming/Context", "lookup") => self.look_up_name(call),
            (owner, _) if owner.starts_with("java/security/") || owner.starts_with("javax/crypto/") => {
                self.security_method(call)
            }
            _ => self.opaque(call),
        }
    }

    fn xml_factory(&mut self, call: &Call, error: &str) -> Completion {
        let (factory, context) = (call.method.class, self.use_context_loader());
        let factory_name = self.vm.class(factory).name().dotted();
        let (named, loader) = match call.arguments[..] {
            [] => (self.property(Value::literal(&factory_name)), context),
            [name, loader] if !call.owner.contains("stream") => (name, if loader.is_null() { context } else { loader }),
            _ => return self.opaque(call),
        };
        let Some(loader) = loader.loader() else { return self.opaque(call) };
        if let Some(name) = named.text() {
            return self.named_xml_factory(factory, name, loader, error);
        }
        let services = self.find_services(factory, loader);
        let message = format!("Provider for class {factory_name} cannot be created");
        let provided = self.wrap_thrown(
            (error, Some(&message)),
            None,
            |machine, thrown| machine.extends(thrown, "java/util/ServiceConfigurationError"),
            |machine| machine.provide_first(&services),
        );
        Some(provided?.filter(|_| named.is_known()).unwrap_or(Value::SOMETHING))
    }

    fn named_xml_factory(&mut self, factory: loader::ClassId, name: &str, loader: LoaderId, error: &str) -> Completion {
        let missing = format!("Provider {name} not found");
        let is_missing = |machine: &Self, thrown| machine.extends(thrown, "java/lang/ClassNotFoundException");
        let class = self.wrap_thrown((error, Some(&missing)), None, is_missing, |machine| {
            machine.class_for_name(name, false, loader)
        })?;
        if !self.vm.is_subtype(class, factory) {
            let expected = self.vm.class(factory).name().dotted();
            let message = format!(
                "Provider {name} could not be instantiated: java.lang.ClassCastException: {name} cannot be cast to {expected}"
            );
            return self.fail(Failure::new(
                Exception::named(&error.replace('/', ".")),
                message,
                self.cast_cause(class, factory),
            ));
        }
        match self.vm.declared_method(class, name!("<init>"), name!("()V")) {
            Some(constructor) => self.construct(constructor, Vec::new()),
            None => Some(Value::SOMETHING),
        }
    }

    fn initial_context(&mut self, call: &Call) -> Completion {
        let (key, environment) = (Value::literal(CONTEXT_FACTORY), call.argument(1));
        let mut named = match environment.object().filter(|_| self.collection(environment).is_some()) {
            Some(map) => self.map_get(map, key, Value::Null),
            None if call.arguments.len() == 1 || environment.is_null() => Value::Null,
            None => Value::UNKNOWN,
        };
        if named.is_null() {
            named = self.property(key);
        }
        if let (Some(name), Some(loader)) = (named.text(), self.use_context_loader().loader()) {
            let message = format!("Cannot instantiate class: {name}");
            let is_exception = |machine: &Self, thrown| machine.extends(thrown, "java/lang/Exception");
            self.wrap_thrown(
                ("javax/naming/NoInitialContextException", Some(&message)),
                None,
                is_exception,
                |machine| {
                    // The JDK's own factories are found as services, whatever the loader.
                    if name.starts_with("com.sun.jndi.") {
                        Some(())
                    } else {
                        machine.class_for_name(name, true, loader).map(drop)
                    }
                },
            )?;
        }
        self.opaque(call)
    }

    /// Binds a JNDI name, such as `jdbc/shop`, in the environment of the application with this loader.
    pub fn bind(&mut self, loader: LoaderId, name: &str, instance: Instance) {
        self.heap.escape(instance.0);
        self.jdk.bindings.insert((loader, name.to_owned()), instance.0);
    }

    fn look_up_name(&mut self, call: &Call) -> Completion {
        let name = call
            .argument(1)
            .text()
            .map(|name| name.trim_start_matches("java:").trim_start_matches('/').trim_start_matches("comp/env/"));
        let bound = name.and_then(|name| self.jdk.bindings.get(&(self.tenant, name.to_owned())).copied());
        bound.or_else(|| self.opaque(call))
    }
}
