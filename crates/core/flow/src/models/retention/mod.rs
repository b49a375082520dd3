//! What keeps a loader from being unloaded (JLS 12.7): the JVM's own roots, and the chains from them to the loader.

mod calls;
mod chains;
mod threads;

use deployment::Phase;
use loader::{FieldId, LoaderId, MemberUse, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::state::{ObjectId, Site, Value};
use crate::{Frame, Machine};

/// The kind of root at which a [`Hold`] begins.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum HoldKind {
    Driver,
    Thread,
    Timer,
    Executor,
    ThreadLocal,
    ShutdownHook,
    SecurityProvider,
    /// A static field of a class whose loader lives on.
    Static,
    /// The context loader of a thread that [`Machine::on_thread`] names.
    ContextLoader,
    /// Another loader, which lives on and has been given one of its classes.
    Loader,
}

/// A chain of strong references to a loader.
#[derive(Clone, Debug)]
pub struct Hold {
    pub kind: HoldKind,
    /// The class or field that the root is known by.
    pub subject: String,
    /// The references in words, from the root to the loader.
    pub chain: Vec<String>,
    /// The calls that made it, outermost first.
    pub route: Vec<Frame>,
    /// Whether every run makes it.
    pub certain: bool,
    /// Whether the root refers to the loader, or to one of its objects, with nothing in between.
    pub direct: bool,
    /// What the container's thread was doing.
    pub phase: Phase,
    root: Option<usize>,
}

/// Where a reference was made.
#[derive(Clone, Debug)]
struct Made {
    route: Vec<Site>,
    certain: bool,
}

/// Something that the JVM itself keeps.
#[derive(Clone, Debug)]
struct Root {
    kind: HoldKind,
    /// What the call that releases it names: the driver, thread, variable, or a provider's name.
    key: Value,
    /// The thread that it belongs to, if it is a thread's state.
    thread: Option<Name>,
    /// What it refers to, each with a few words on how.
    keeps: Vec<(&'static str, Value)>,
    life: Life,
    tenant: LoaderId,
    phase: Phase,
    made: Made,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Life {
    /// It holds nothing so far: a thread that ends by itself, or a pool with no thread yet.
    Idle,
    /// An idle timer's thread ends once the timer is garbage.
    WhileReferenced,
    Lasting,
    Released,
}

/// Where the program stores a reference.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Store {
    Field(FieldId),
    Object(ObjectId),
}

#[derive(Clone, Debug)]
pub(crate) struct Retention {
    roots: Vec<Root>,
    phase: Phase,
    thread: Option<Name>,
    /// The program's own threads that are being followed, outermost first.
    running: Vec<threads::Running>,
    /// The flags and queues that each thread looks at, through which it can be told to end.
    signals: FxHashMap<Store, Vec<usize>>,
    /// The applications that have used a static field of another loader. No other can have left anything there.
    sharing: FxHashSet<LoaderId>,
    stored: FxHashMap<(Store, LoaderId), Made>,
    /// What was put into collections that have no model.
    contents: FxHashMap<ObjectId, Vec<Value>>,
    /// The keys that an application has removed from a collection; unknown if it may have removed anything.
    removed: FxHashMap<(ObjectId, LoaderId), Vec<Value>>,
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            phase: Phase::Startup,
            thread: None,
            running: Vec::new(),
            signals: FxHashMap::default(),
            sharing: FxHashSet::default(),
            stored: FxHashMap::default(),
            contents: FxHashMap::default(),
            removed: FxHashMap::default(),
        }
    }
}

impl Retention {
    /// Whether the code runs on a thread that the program has started.
    pub(crate) fn is_on_own_thread(&self) -> bool {
        !self.running.is_empty()
    }

    fn current_thread(&self) -> Name {
        self.thread.unwrap_or_else(|| Name::new(if self.phase == Phase::Request { "request" } else { "main" }))
    }

    /// The root of this kind and key that has not been released.
    fn find(&self, kind: HoldKind, key: Value, thread: Option<Name>) -> Option<usize> {
        self.roots
            .iter()
            .rposition(|it| (it.kind, it.key, it.thread) == (kind, key, thread) && it.life != Life::Released)
    }
}

impl Machine {
    /// Says why the code that follows runs.
    pub fn set_phase(&mut self, phase: Phase) {
        self.jdk.retention.phase = phase;
    }

    /// Runs `work` for the application of `loader`, on a thread that lives on. Its context loader is the one that it
    /// was left with, or else `loader` for the time being.
    pub fn on_thread<T>(&mut self, thread: &str, loader: LoaderId, work: impl FnOnce(&mut Self) -> T) -> T {
        let name = Some(Name::new(thread));
        self.enter(loader);
        if let Some(root) = self.jdk.retention.find(HoldKind::ContextLoader, Value::Null, name) {
            self.set_context_loader(self.jdk.retention.roots[root].keeps[0].1);
        }
        let before = self.context_loader();
        self.set_phase(Phase::Startup);
        self.jdk.retention.thread = name;
        let result = work(self);
        self.jdk.retention.thread = None;
        if let Some(after) = Some(self.context_loader()).filter(|&after| after != before).and_then(Value::loader) {
            self.give_context_loader(thread, after);
        }
        result
    }

    /// Sets the context loader of a thread that lives on.
    pub fn give_context_loader(&mut self, thread: &str, loader: LoaderId) {
        let keeps = vec![("context loader", Value::of_loader(loader))];
        self.keep(HoldKind::ContextLoader, Value::Null, Some(Name::new(thread)), keeps, Life::Lasting);
    }

    /// Lets go of the root of `hold`, as a container does for what an application has left behind.
    pub fn release(&mut self, hold: &Hold) {
        let Some(root) = hold.root.map(|index| &mut self.jdk.retention.roots[index]) else { return };
        root.life = Life::Released;
        let key = root.key;
        self.jdk.drivers.drivers.retain(|&driver| driver != key);
    }

    /// Notes a use of a field, which may tell a thread to end, or leave a reference in another loader's class.
    pub(crate) fn note_field_use(&mut self, field: FieldId, usage: MemberUse) {
        let is_write = matches!(usage, MemberUse::PutField | MemberUse::PutStatic);
        let retention = &self.jdk.retention;
        if (retention.is_on_own_thread() || (is_write && !retention.signals.is_empty()))
            && matches!(&*self.vm.field(field).descriptor, "Z" | "Ljava/lang/Thread;")
        {
            self.note_signal(Store::Field(field), is_write);
        }
        if usage != MemberUse::GetField
            && self.vm.class(field.class).loader != self.tenant
            && self.is_followed(field.class)
        {
            self.jdk.retention.sharing.insert(self.tenant);
            if is_write {
                self.note_store(Store::Field(field));
            }
        }
    }

    fn note_store(&mut self, store: Store) {
        let known = self.jdk.retention.stored.get(&(store, self.tenant));
        if known.is_none_or(|known| !known.certain && self.is_certain()) {
            let made = self.made();
            self.jdk.retention.stored.insert((store, self.tenant), made);
        }
    }

    fn made(&self) -> Made {
        Made { route: self.route(), certain: self.is_certain() }
    }

    /// Adds a root, in place of one with the same key.
    fn keep(
        &mut self,
        kind: HoldKind,
        key: Value,
        thread: Option<Name>,
        keeps: Vec<(&'static str, Value)>,
        life: Life,
    ) -> usize {
        let (tenant, phase, made) = (self.tenant, self.jdk.retention.phase, self.made());
        let (root, retention) = (Root { kind, key, thread, keeps, life, tenant, phase, made }, &mut self.jdk.retention);
        let index = retention.find(kind, key, thread).unwrap_or(retention.roots.len());
        retention.roots.splice(index..retention.roots.len().min(index + 1), [root]);
        index
    }

    /// Releases the roots that `key` may be. Code that cleans up is given the benefit of every doubt.
    fn let_go(&mut self, kind: HoldKind, key: Value, thread: Option<Name>) {
        let keys = self.heap.alternatives(key);
        let is_any = self.jdk.retention.phase == Phase::Shutdown && keys.iter().any(|key| !key.is_known());
        for index in 0..self.jdk.retention.roots.len() {
            let root = &self.jdk.retention.roots[index];
            let is_named = || keys.iter().any(|&key| self.equal(key, root.key) == Some(true));
            if (root.kind, root.thread) == (kind, thread) && ((is_any && root.tenant == self.tenant) || is_named()) {
                self.jdk.retention.roots[index].life = Life::Released;
            }
        }
    }
}
