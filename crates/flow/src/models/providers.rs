//! The JDK's other look-ups of an implementation by name: JAXP, JNDI and security providers.

use loader::{Cause, Exception, Failure, LoaderId, Name, name};

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, Value};
use crate::{DoubtKind, Machine};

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
/// The JDK's own security providers are named so.
const JDK_PROVIDER_PREFIXES: [&str; 5] = ["SUN", "Sun", "XMLDSig", "Jdk", "Apple"];

impl Machine {
    pub(super) fn provider_look_up(&mut self, call: &Call) -> Completion {
        let is_static = self.vm.method(call.method).access.is_static();
        if let Some(&(_, error)) = XML_FACTORIES.iter().find(|factory| factory.0 == call.owner)
            && matches!(call.name, "newInstance" | "newFactory")
        {
            return self.xml_factory(call, error);
        }
        match (call.owner, call.name) {
            ("javax/naming/InitialContext" | "javax/naming/directory/InitialDirContext", "<init>") => {
                self.initial_context(call)
            }
            ("java/security/Provider", "<init>") => {
                self.set_hidden(call.argument(0).object()?, Hidden::Name, call.argument(1));
                DONE
            }
            ("java/security/Security", "addProvider" | "insertProviderAt" | "getProvider") => {
                self.security_method(call)
            }
            (owner, "getInstance")
                if is_static
                    && (owner.starts_with("java/security/") || owner.starts_with("javax/crypto/"))
                    && call.descriptor.starts_with("(Ljava/lang/String;Ljava/lang/String;)") =>
            {
                self.engine_of_provider(call)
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

    fn security_provider(&self, name: &str) -> Option<Value> {
        let providers = &self.jdk.security_providers;
        let added = providers.iter().flatten().find(|provider| &*provider.0 == name).map(|provider| provider.1);
        let may_be_there =
            providers.contains(&None) || JDK_PROVIDER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        added.or((!may_be_there).then_some(Value::Null))
    }

    fn security_method(&mut self, call: &Call) -> Completion {
        let first = call.argument(0);
        if call.name == "getProvider" {
            let provider = first.text().and_then(|name| self.security_provider(name));
            return Some(provider.map_or(Value::tainted(Some(DoubtKind::Probe)), |provider| self.as_read(provider)));
        }
        let name = first.object().and_then(|id| self.hidden(id, Hidden::Name).text());
        self.jdk.security_providers.push(name.map(|name| (Name::new(name), first)));
        Some(Value::UNKNOWN)
    }

    fn engine_of_provider(&mut self, call: &Call) -> Completion {
        let Some(name) = call.argument(1).text().filter(|name| self.security_provider(name) == Some(Value::Null))
        else {
            return self.opaque(call);
        };
        let first_word = if call.owner == "javax/crypto/Cipher" { "No" } else { "no" };
        let failure = Failure::new(
            Exception::named("java.security.NoSuchProviderException"),
            format!("{first_word} such provider: {name}"),
            Cause::Other,
        );
        // The JDK's `java.security` file can add providers too, and it is not read.
        if self.jdk.properties_open || self.jdk.blind_loaders.contains(&self.tenant) {
            self.doubting(DoubtKind::Setting, |machine| machine.fail::<()>(failure));
            return self.opaque(call);
        }
        self.fail(failure)
    }
}
