//! Security providers: one list for the whole JVM, whose members load their implementations by name.

use loader::{Cause, Exception, Failure, Name, name};

use super::{Call, Facility, classes, opaque, reflection};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::engine::{Wrapper, Wraps};
use crate::state::{Hidden, ObjectId, Value};
use crate::{DoubtKind, Machine};

/// The JDK's own providers are named so.
const JDK_PROVIDER_PREFIXES: [&str; 5] = ["SUN", "Sun", "XMLDSig", "Jdk", "Apple"];

#[derive(Clone, Default, Debug)]
pub(super) struct Providers {
    /// What the program has added, or `None` for a provider whose name is not known.
    added: Vec<Option<(Name, Value)>>,
    /// What each provider has put under a key such as `Cipher.AES`: the name of a class.
    implementations: Vec<(ObjectId, &'static str, &'static str)>,
}

impl Providers {
    /// The provider of this name, or null, if that is known.
    fn named(&self, name: &str) -> Option<Value> {
        if let Some(&(_, provider)) = self.added.iter().flatten().find(|provider| &*provider.0 == name) {
            return Some(provider);
        }
        let may_be_there =
            self.added.contains(&None) || JDK_PROVIDER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        if may_be_there { None } else { Some(Value::Null) }
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.added.retain(|provider| provider.is_none_or(|(own, _)| &*own != name));
    }

    /// The name of the class that `provider` has put last under `key`.
    fn implementation(&self, provider: ObjectId, key: &str) -> Option<&'static str> {
        let entry = self.implementations.iter().rfind(|entry| entry.0 == provider && entry.1.eq_ignore_ascii_case(key));
        entry.map(|&(_, _, class)| class)
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call) -> Completion {
    let first = call.argument(0);
    let second = call.argument(1);
    match (call.owner, call.name) {
        ("java/security/Provider", "<init>") => {
            machine.heap.set_hidden(first.object().or_undecodable()?, Hidden::Name, second)
        }
        ("java/security/Provider", "put") => {
            let entry = || Some((first.object()?, second.text()?, call.argument(2).text()?));
            machine.jdk.security.implementations.extend(entry());
        }
        ("java/security/Security", "addProvider" | "insertProviderAt") => {
            let name = first.object().and_then(|id| machine.heap.hidden(id, Hidden::Name).text());
            machine.jdk.footprint.written.insert(Facility::SecurityProviders);
            machine.jdk.security.added.push(name.map(|name| (Name::new(name), first)));
        }
        ("java/security/Security", "getProvider") => {
            let provider = first.text().and_then(|name| look_up(machine, name));
            return Ok(
                provider.map_or(Value::tainted(Some(DoubtKind::Probe)), |provider| machine.heap.as_read(provider))
            );
        }
        (_, "getInstance") if call.arguments.len() == 2 && call.descriptor.starts_with("(Ljava/lang/String;") => {
            find_engine(machine, call)?;
            return opaque::call(machine, call);
        }
        _ => return opaque::call(machine, call),
    }
    VOID
}

fn look_up(machine: &mut Machine, name: &str) -> Option<Value> {
    machine.jdk.footprint.read.insert(Facility::SecurityProviders);
    machine.jdk.security.named(name)
}

/// `getInstance` of an engine class, with an algorithm and a provider or its name.
fn find_engine(machine: &mut Machine, call: &Call) -> Completion<()> {
    let named = call.argument(1);
    match named.text().map_or(Some(named), |name| look_up(machine, name)) {
        Some(Value::Object(provider)) => load_implementation(machine, call, provider),
        Some(Value::Null) if let Some(name) = named.text() => {
            let first_word = if call.owner == "javax/crypto/Cipher" { "No" } else { "no" };
            let message = format!("{first_word} such provider: {name}");
            let failure =
                Failure::new(Exception::named("java.security.NoSuchProviderException"), message, Cause::Other);
            // The JDK's `java.security` file can add providers too, and it is not read.
            if machine.jdk.properties.is_open || machine.jdk.loads_unknown_classes.contains(&machine.application) {
                machine.may_fail(DoubtKind::Setting, failure);
                return Ok(());
            }
            machine.fail(failure)
        }
        _ => Ok(()),
    }
}

fn load_implementation(machine: &mut Machine, call: &Call, provider: ObjectId) -> Completion<()> {
    let engine = call.owner.rsplit('/').next().unwrap_or(call.owner);
    let key = format!("{engine}.{}", call.argument(0).text().unwrap_or_default());
    let Some(class) = machine.jdk.security.implementation(provider, &key) else {
        return Ok(());
    };
    let loader = machine.vm.class(machine.heap.object(provider).class).loader;
    let name = machine.heap.hidden(provider, Hidden::Name).text().unwrap_or_default();
    let message = format!("class configured for {engine} (provider: {name}) cannot be found.");
    let wrapper =
        Wrapper::new("java/security/NoSuchAlgorithmException", Wraps::InstancesOf("java/lang/ClassNotFoundException"));
    let class = machine
        .wrap_thrown(wrapper.with_message(&message), |machine| classes::for_name(machine, class, false, loader))?;
    let constructor = machine.vm.declared_method(class, name!("<init>"), name!("()V"));
    constructor.map_or(Ok(()), |constructor| reflection::construct(machine, constructor, Vec::new()).map(drop))
}
