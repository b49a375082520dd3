//! The calls into the JDK that make it keep an object, and those that make it let go.

use super::{HoldKind, Life, Store};
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, Native, Slot, Value};

const ADDING_PREFIXES: [&str; 7] = ["add", "put", "offer", "push", "set", "compareAndSet", "computeIfAbsent"];
const REMOVING_PREFIXES: [&str; 7] = ["remove", "clear", "poll", "pop", "take", "retainAll", "drainTo"];

impl Machine {
    /// Runs the model of a call, and notes what it means for the life of loaders.
    pub(in crate::models) fn retaining(
        &mut self,
        call: &Call,
        model: fn(&mut Self, &Call) -> Completion,
    ) -> Completion {
        if self.is_exact() {
            return model(self, call);
        }
        let result = self.minding_threads(call, model);
        if !self.is_at_exit() {
            self.note_registration(call, result);
            self.note_contents(call, result);
        }
        result
    }

    fn note_registration(&mut self, call: &Call, result: Completion) {
        let (first, second) = (call.argument(0), call.argument(1));
        match (call.owner, call.name) {
            ("java/sql/DriverManager", "registerDriver") if first.is_known() => {
                self.keep(HoldKind::Driver, first, None, vec![("driver", first)], Life::Lasting);
            }
            ("java/sql/DriverManager", "deregisterDriver") => self.let_go(HoldKind::Driver, first, None),
            ("java/lang/Runtime", "addShutdownHook") if second.is_known() => {
                self.keep(HoldKind::ShutdownHook, second, None, vec![("hook", second)], Life::Lasting);
            }
            ("java/lang/Runtime", "removeShutdownHook") => self.let_go(HoldKind::ShutdownHook, second, None),
            ("java/security/Security", "addProvider" | "insertProviderAt") => self.note_provider(first),
            ("java/security/Security", "removeProvider") => {
                self.let_go(HoldKind::SecurityProvider, first, None);
                self.jdk.security.added.retain(|it| it.is_none_or(|(name, _)| Some(name.as_str()) != first.text()));
            }
            ("java/lang/ThreadLocal" | "java/lang/InheritableThreadLocal", _) => self.note_thread_local(call, result),
            _ => {}
        }
    }

    /// Of two providers with one name, the first stays. One whose name is not known could be removed by any.
    fn note_provider(&mut self, provider: Value) {
        let name = provider.object().and_then(|id| self.hidden(id, Hidden::Name).text()).map(Value::literal);
        if let Some(name) = name.filter(|&it| self.jdk.retention.find(HoldKind::SecurityProvider, it, None).is_none()) {
            self.keep(HoldKind::SecurityProvider, name, None, vec![("provider", provider)], Life::Lasting);
        }
    }

    /// On a thread of the program's own, the value goes when the thread does.
    fn note_thread_local(&mut self, call: &Call, result: Completion) {
        let (variable, thread) = (call.argument(0), Some(self.jdk.retention.current_thread()));
        if self.jdk.retention.is_on_own_thread() || variable.object().is_none() {
            return;
        }
        let is_new = || self.jdk.retention.find(HoldKind::ThreadLocal, variable, thread).is_none();
        let value = match (call.name, result) {
            ("set", _) => call.argument(1),
            // Only a first value is new to this thread: the model has one value for all threads.
            ("initialValue", Some(value)) => value,
            ("get", Some(value)) if is_new() && self.computes_first_value(variable) => value,
            ("remove", _) => return self.let_go(HoldKind::ThreadLocal, variable, thread),
            _ => return,
        };
        self.keep(HoldKind::ThreadLocal, variable, thread, vec![("value", value)], Life::Lasting);
    }

    fn computes_first_value(&self, variable: Value) -> bool {
        variable.object().map(|id| self.heap.object(id)).is_some_and(|it| it.approximate || self.is_followed(it.class))
    }

    /// Notes what goes into and out of the JDK's collections and holders.
    fn note_contents(&mut self, call: &Call, result: Completion) {
        if !call.owner.starts_with("java/util/") || !self.jdk.retention.sharing.contains(&self.tenant) {
            return;
        }
        let Some(mut id) = call.argument(0).object() else { return };
        let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| call.name.starts_with(prefix));
        if starts_with_any(&ADDING_PREFIXES) && result.is_some() {
            self.note_store(Store::Object(id));
            let class = self.heap.object(id).class;
            let interfaces = self.vm.class(class).all_interfaces.iter().map(|&it| self.vm.class(it).name());
            let is_collection =
                interfaces.into_iter().any(|it| matches!(&*it, "java/util/Collection" | "java/util/Map"));
            if is_collection
                && self.collection(call.argument(0)).is_none()
                && !self.extends(class, "java/util/WeakHashMap")
            {
                self.jdk.retention.contents.entry(id).or_default().extend(&call.arguments[1..]);
            }
        } else if starts_with_any(&REMOVING_PREFIXES) {
            let names_key = call.name == "remove" && call.descriptor.starts_with("(Ljava/lang/Object;");
            let mut key = if names_key && self.collection(call.argument(0)).is_some() {
                call.argument(1)
            } else {
                Value::UNKNOWN
            };
            // An iterator or a view removes from what is behind it.
            loop {
                self.jdk.retention.removed.entry((id, self.tenant)).or_default().push(key);
                let is_view = matches!(self.heap.object(id).native, Native::Iterator(_) | Native::Collection(_));
                match self.heap.get(id, Slot::Hidden(Hidden::Content), self.region).and_then(Value::object) {
                    Some(behind) if is_view && behind < id => (id, key) = (behind, Value::UNKNOWN),
                    _ => break,
                }
            }
        }
    }
}
