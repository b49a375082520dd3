//! Security providers: one list for the whole JVM, whose members load their implementations by name.

use loader::{Cause, Exception, Failure, Name, name};

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, ObjectId, Value};
use crate::{DoubtKind, Machine};

/// The JDK's own providers are named so.
const JDK_PROVIDER_PREFIXES: [&str; 5] = ["SUN", "Sun", "XMLDSig", "Jdk", "Apple"];

#[derive(Clone, Default, Debug)]
pub(super) struct Providers {
    /// What the program has added, or `None` for a provider whose name is not known.
    pub(super) added: Vec<Option<(Name, Value)>>,
    /// What each provider has put under a key such as `Cipher.AES`: the name of a class.
    implementations: Vec<(ObjectId, &'static str, &'static str)>,
}

impl Machine {
    /// The provider of this name, or null, if that is known.
    fn security_provider(&self, name: &str) -> Option<Value> {
        let providers = &self.jdk.security.added;
        let added = providers.iter().flatten().find(|provider| &*provider.0 == name).map(|provider| provider.1);
        let may_be_there =
            providers.contains(&None) || JDK_PROVIDER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        added.or((!may_be_there).then_some(Value::Null))
    }

    pub(super) fn security_method(&mut self, call: &Call) -> Completion {
        let (first, second) = (call.argument(0), call.argument(1));
        match (call.owner, call.name) {
            ("java/security/Provider", "<init>") => self.set_hidden(first.object()?, Hidden::Name, second),
            ("java/security/Provider", "put") => {
                let entry = || Some((first.object()?, second.text()?, call.argument(2).text()?));
                self.jdk.security.implementations.extend(entry());
            }
            ("java/security/Security", "addProvider" | "insertProviderAt") => {
                let name = first.object().and_then(|id| self.hidden(id, Hidden::Name).text());
                self.jdk.security.added.push(name.map(|name| (Name::new(name), first)));
            }
            ("java/security/Security", "getProvider") => {
                let provider = first.text().and_then(|name| self.security_provider(name));
                return Some(
                    provider.map_or(Value::tainted(Some(DoubtKind::Probe)), |provider| self.as_read(provider)),
                );
            }
            (_, "getInstance") if call.arguments.len() == 2 && call.descriptor.starts_with("(Ljava/lang/String;") => {
                self.find_engine(call)?;
                return self.opaque(call);
            }
            _ => return self.opaque(call),
        }
        DONE
    }

    /// `getInstance` of an engine class, with an algorithm and a provider or its name.
    fn find_engine(&mut self, call: &Call) -> Option<()> {
        let named = call.argument(1);
        match named.text().map_or(Some(named), |name| self.security_provider(name)) {
            Some(Value::Object(provider)) => self.load_implementation(call, provider),
            Some(Value::Null) if named.text().is_some() => {
                let first_word = if call.owner == "javax/crypto/Cipher" { "No" } else { "no" };
                let message = format!("{first_word} such provider: {}", named.text()?);
                let failure =
                    Failure::new(Exception::named("java.security.NoSuchProviderException"), message, Cause::Other);
                // The JDK's `java.security` file can add providers too, and it is not read.
                if self.jdk.properties_open || self.jdk.blind_loaders.contains(&self.tenant) {
                    self.doubting(DoubtKind::Setting, |machine| machine.fail::<()>(failure));
                    return Some(());
                }
                self.fail(failure)
            }
            _ => Some(()),
        }
    }

    fn load_implementation(&mut self, call: &Call, provider: ObjectId) -> Option<()> {
        let engine = call.owner.rsplit('/').next()?;
        let key = format!("{engine}.{}", call.argument(0).text().unwrap_or_default());
        let mut entries = self.jdk.security.implementations.iter().rev();
        let Some(&(_, _, class)) = entries.find(|entry| entry.0 == provider && entry.1.eq_ignore_ascii_case(&key))
        else {
            return Some(());
        };
        let loader = self.vm.class(self.heap.object(provider).class).loader;
        let name = self.hidden(provider, Hidden::Name).text().unwrap_or_default();
        let message = format!("class configured for {engine} (provider: {name}) cannot be found.");
        let is_missing = |machine: &Self, thrown| machine.extends(thrown, "java/lang/ClassNotFoundException");
        let class = self.wrap_thrown(
            ("java/security/NoSuchAlgorithmException", Some(&message)),
            None,
            is_missing,
            |machine| machine.class_for_name(class, false, loader),
        )?;
        let constructor = self.vm.declared_method(class, name!("<init>"), name!("()V"));
        constructor.map_or(Some(()), |constructor| self.construct(constructor, Vec::new()).map(drop))
    }
}
