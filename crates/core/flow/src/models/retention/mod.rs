//! What keeps a loader from being unloaded (JLS 12.7): the JVM's own roots, and the chains from them to the loader.

mod calls;
mod chains;
mod thread_life;

use deployment::Phase;
use loader::{FieldId, LoaderId, MemberUse, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::models::{objects, threads};
use crate::state::{ObjectId, Site, Value};
use crate::{Frame, Machine};

pub(super) use calls::run_model;
pub(crate) use chains::holds_on;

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

impl Made {
    fn here(machine: &Machine) -> Self {
        Self { route: machine.stack.route(), certain: machine.is_certain() }
    }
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
    application: LoaderId,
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

/// Code that is being followed on a thread of the program's own.
#[derive(Clone, Copy, Debug)]
enum Running {
    /// With the position of its root, and the depth of the stack at which it began.
    Thread {
        root: usize,
        depth: usize,
    },
    Task,
    ShutdownHook,
}

/// Where the program stores a reference.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Store {
    Field(FieldId),
    Object(ObjectId),
}

#[derive(Clone, Debug)]
pub(crate) struct Retention {
    /// They are never removed, so a position names one for good.
    roots: Vec<Root>,
    phase: Phase,
    /// The thread that lives on and is running, if it has been named.
    thread: Option<Name>,
    /// The program's own threads that are being followed, outermost first.
    running: Vec<Running>,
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

    /// Whether the code runs only when the JVM ends, which is too late to clean up.
    fn is_at_exit(&self) -> bool {
        self.running.iter().any(|running| matches!(running, Running::ShutdownHook))
    }

    pub(crate) fn set_phase(&mut self, phase: Phase) {
        self.phase = phase;
    }

    /// Releases the root of `hold`, and gives its key.
    pub(crate) fn release(&mut self, hold: &Hold) -> Option<Value> {
        let root = &mut self.roots[hold.root?];
        root.life = Life::Released;
        Some(root.key)
    }

    /// Adds a root, in place of one with the same key, and gives its position.
    fn add(&mut self, root: Root) -> usize {
        if let Some(index) = self.find(root.kind, root.key, root.thread) {
            self.roots[index] = root;
            return index;
        }
        self.roots.push(root);
        self.roots.len() - 1
    }

    /// A thread that looks at a flag or queue is taken to end once other code has `changed` it.
    fn note_signal(&mut self, signal: Store, changed: bool) {
        if let Some(&Running::Thread { root, .. }) = self.running.last() {
            let watchers = self.signals.entry(signal).or_default();
            if !watchers.contains(&root) {
                watchers.push(root);
            }
        } else if changed && !self.is_at_exit() {
            for root in self.signals.remove(&signal).unwrap_or_default() {
                self.roots[root].life = Life::Released;
            }
        }
    }

    fn cancel_task(&mut self, task: Value) {
        for timer in self.roots.iter_mut().filter(|it| it.kind == HoldKind::Timer && it.life == Life::Lasting) {
            timer.keeps.retain(|kept| kept.1 != task);
            // Only its context loader is left.
            if timer.keeps.len() == 1 {
                timer.life = Life::WhileReferenced;
            }
        }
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

/// Runs `work` on a thread that lives on, and so keeps the context loader that `work` leaves it with.
pub(crate) fn on_named_thread<T>(machine: &mut Machine, thread: &str, work: impl FnOnce(&mut Machine) -> T) -> T {
    let name = Some(Name::new(thread));
    if let Some(root) = machine.jdk.retention.find(HoldKind::ContextLoader, Value::Null, name) {
        let (_, loader) = machine.jdk.retention.roots[root].keeps[0];
        threads::set_context_loader(machine, loader);
    }
    let before = threads::context_loader(machine);
    machine.jdk.retention.phase = Phase::Startup;
    machine.jdk.retention.thread = name;
    let result = work(machine);
    machine.jdk.retention.thread = None;
    let after = threads::context_loader(machine);
    if after != before
        && let Some(loader) = after.loader()
    {
        give_context_loader(machine, thread, loader);
    }
    result
}

/// Sets the context loader of a thread that lives on.
pub(crate) fn give_context_loader(machine: &mut Machine, thread: &str, loader: LoaderId) {
    let keeps = vec![("context loader", Value::of_loader(loader))];
    add_root(machine, HoldKind::ContextLoader, Value::Null, Some(Name::new(thread)), keeps, Life::Lasting);
}

/// Notes a use of a field, which may tell a thread to end, or leave a reference in another loader's class.
pub(crate) fn note_field_use(machine: &mut Machine, field: FieldId, usage: MemberUse) {
    let is_write = matches!(usage, MemberUse::PutField | MemberUse::PutStatic);
    let retention = &machine.jdk.retention;
    if (retention.is_on_own_thread() || (is_write && !retention.signals.is_empty()))
        && matches!(&*machine.vm.field(field).descriptor, "Z" | "Ljava/lang/Thread;")
    {
        machine.jdk.retention.note_signal(Store::Field(field), is_write);
    }
    if usage != MemberUse::GetField
        && machine.vm.class(field.class).loader != machine.application
        && machine.is_followed(field.class)
    {
        machine.jdk.retention.sharing.insert(machine.application);
        if is_write {
            note_store(machine, Store::Field(field));
        }
    }
}

fn note_store(machine: &mut Machine, store: Store) {
    let known = machine.jdk.retention.stored.get(&(store, machine.application));
    if known.is_none_or(|known| !known.certain && machine.is_certain()) {
        let made = Made::here(machine);
        machine.jdk.retention.stored.insert((store, machine.application), made);
    }
}

/// Adds a root, in place of one with the same key.
fn add_root(
    machine: &mut Machine,
    kind: HoldKind,
    key: Value,
    thread: Option<Name>,
    keeps: Vec<(&'static str, Value)>,
    life: Life,
) -> usize {
    let phase = machine.jdk.retention.phase;
    let root =
        Root { kind, key, thread, keeps, life, application: machine.application, phase, made: Made::here(machine) };
    machine.jdk.retention.add(root)
}

/// Releases the roots that `key` may be. Code that cleans up is given the benefit of every doubt.
fn release_roots(machine: &mut Machine, kind: HoldKind, key: Value, thread: Option<Name>) {
    let keys = machine.heap.alternatives(key);
    let is_any = machine.jdk.retention.phase == Phase::Shutdown && keys.iter().any(|key| !key.is_known());
    for index in 0..machine.jdk.retention.roots.len() {
        let root = &machine.jdk.retention.roots[index];
        let is_named = || keys.iter().any(|&key| objects::equal(machine, key, root.key) == Some(true));
        if (root.kind, root.thread) == (kind, thread)
            && ((is_any && root.application == machine.application) || is_named())
        {
            machine.jdk.retention.roots[index].life = Life::Released;
        }
    }
}
