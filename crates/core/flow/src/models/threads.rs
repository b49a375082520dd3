//! Threads, their context loaders, and code that the JDK runs on the program's behalf.

use loader::LoaderId;

use super::{Call, jdk_object, observe, opaque};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::engine::{Wrapper, Wraps};
use crate::state::{Cell, Hidden, Native, ObjectId, Value};
use crate::{DoubtKind, Machine, ObservationKind};

/// The machine follows one thread at a time. This is the state of the one that is being followed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Threads {
    context_loader: Cell,
    in_common_pool: bool,
    /// What `Thread.currentThread` gives, on whichever thread.
    current: Option<ObjectId>,
}

impl Default for Threads {
    fn default() -> Self {
        Self { context_loader: Cell::new(Value::Loader(LoaderId::SYSTEM)), in_common_pool: false, current: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherThread {
    /// One that the program has started, or one of its own pools or timers.
    Own,
    CommonPool,
}

pub(super) fn context_loader(machine: &mut Machine) -> Value {
    machine.heap.read(machine.jdk.threads.context_loader)
}

pub(crate) fn set_context_loader(machine: &mut Machine, loader: Value) {
    machine.jdk.threads.context_loader = machine.heap.written_globally(machine.jdk.threads.context_loader, loader);
}

/// The context loader, as code that looks something up asks for it.
pub(super) fn use_context_loader(machine: &mut Machine) -> Value {
    if machine.jdk.threads.in_common_pool {
        observe(machine, ObservationKind::ContextLoaderInCommonPool);
    }
    context_loader(machine)
}

/// `Thread`'s static methods, and `AccessController`.
pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    match call.name {
        "currentThread" => {
            let thread =
                machine.jdk.threads.current.or_else(|| jdk_object(machine, "java/lang/Thread", Native::None).object());
            machine.jdk.threads.current = thread;
            thread.map(Value::Object).or_undecodable()
        }
        "doPrivileged" if call.descriptor.contains("ExceptionAction") => {
            let wrapper = Wrapper::new("java/security/PrivilegedActionException", Wraps::CheckedExceptions);
            machine.wrap_thrown(wrapper, |machine| opaque::apply(machine, call, 0, &[]))
        }
        "doPrivileged" => opaque::apply(machine, call, 0, &[]),
        _ => opaque::call(machine, call),
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let is_current = machine.jdk.threads.current == Some(id);
    match call.name {
        "<init>" => {
            let task = opaque::callbacks(machine, call).first().map_or(Value::Null, |callback| callback.1);
            let inherited = context_loader(machine);
            machine.heap.set_hidden(id, Hidden::Task, task);
            machine.heap.set_hidden(id, Hidden::ContextLoader, inherited);
        }
        "getContextClassLoader" if is_current => return Ok(use_context_loader(machine)),
        "getContextClassLoader" => return Ok(machine.heap.hidden(id, Hidden::ContextLoader)),
        "setContextClassLoader" if is_current => set_context_loader(machine, call.argument(1)),
        "setContextClassLoader" => machine.heap.set_hidden(id, Hidden::ContextLoader, call.argument(1)),
        "run" => {
            if let task @ Value::Object(_) = machine.heap.hidden(id, Hidden::Task) {
                machine.call_virtual("java/lang/Runnable", "run", "()V", vec![task])?;
            }
        }
        "start" => return start(machine, call.argument(0)),
        "setDaemon" | "setName" | "setPriority" => {}
        _ => return opaque::call(machine, call),
    }
    VOID
}

pub(super) fn start(machine: &mut Machine, thread: Value) -> Completion {
    machine.require_forking("the program starts a thread")?;
    if let Some(id) = thread.object() {
        on_another_thread(machine, OtherThread::Own, |machine| {
            let loader = machine.heap.hidden(id, Hidden::ContextLoader);
            set_context_loader(machine, loader);
            machine.call_virtual("java/lang/Runnable", "run", "()V", vec![thread])
        });
    }
    VOID
}

/// The thread that the call hands its callback to, if it does.
pub(super) fn thread_for_callbacks(call: &Call) -> Option<OtherThread> {
    let is_asynchronous = call.owner.starts_with("java/util/concurrent/") && call.name.ends_with("Async");
    let is_submitted = (call.owner.starts_with("java/util/concurrent/") || call.owner == "java/util/Timer")
        && (matches!(call.name, "submit" | "execute") || call.name.starts_with("schedule"));
    if is_asynchronous && !call.descriptor.contains("/Executor;") {
        Some(OtherThread::CommonPool)
    } else if is_asynchronous || is_submitted {
        Some(OtherThread::Own)
    } else {
        None
    }
}

/// Runs `work` on a thread of its own: no handler of the current one sees what it throws.
pub(super) fn on_another_thread(
    machine: &mut Machine,
    thread: OtherThread,
    work: impl FnOnce(&mut Machine) -> Completion,
) {
    let in_common_pool = thread == OtherThread::CommonPool;
    let mark = machine.exceptions.mark();
    let starter = machine.jdk.threads;
    _ = machine.with_doubt(DoubtKind::Thread, |machine| {
        // In Java 8 a worker inherits the context loader of whoever made it.
        if in_common_pool && machine.vm.world().jdk().release() > 8 {
            set_context_loader(machine, Value::Loader(LoaderId::SYSTEM));
        }
        machine.jdk.threads.in_common_pool = in_common_pool;
        work(machine)
    });
    machine.jdk.threads = Threads { current: machine.jdk.threads.current, ..starter };
    machine.exceptions.end_thread(mark, &machine.stack.route());
}

pub(super) fn common_pool_object(machine: &mut Machine, call: &Call) -> Value {
    let class = call.descriptor.rsplit_once(")L").map_or("java/lang/Object", |parts| parts.1.trim_end_matches(';'));
    jdk_object(machine, class, Native::CommonPool)
}

/// A method of the common pool or of a parallel stream.
pub(super) fn common_pool_method(machine: &mut Machine, call: &Call) -> Completion {
    for (method, callback) in opaque::callbacks(machine, call) {
        on_another_thread(machine, OtherThread::CommonPool, |machine| opaque::run_callback(machine, method, callback));
    }
    let stays_parallel = call.descriptor.ends_with("Stream;") && call.name != "sequential";
    Ok(if stays_parallel { common_pool_object(machine, call) } else { Value::UNKNOWN })
}
