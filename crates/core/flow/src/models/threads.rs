//! Threads, their context loaders, and code that the JDK runs on the program's behalf.

use loader::LoaderId;

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, Native, ObjectId, RegionId, Value};
use crate::{DoubtKind, Machine, ObservationKind};

impl Machine {
    pub(crate) fn context_loader(&mut self) -> Value {
        self.heap.read(self.jdk.context_loader, self.region)
    }

    pub(crate) fn set_context_loader(&mut self, loader: Value) {
        self.jdk.context_loader = self.heap.written(self.jdk.context_loader, RegionId::ROOT, loader, self.region);
    }

    /// The context loader, as code that looks something up asks for it.
    pub(super) fn use_context_loader(&mut self) -> Value {
        if self.jdk.in_common_pool {
            self.sight(ObservationKind::ContextLoaderInCommonPool);
        }
        self.context_loader()
    }

    /// `Thread`'s static methods, and `AccessController`.
    pub(super) fn thread_static(&mut self, call: &Call) -> Completion {
        match call.name {
            "currentThread" => {
                let thread =
                    self.jdk.current_thread.or_else(|| self.jdk_object("java/lang/Thread", Native::None).object());
                self.jdk.current_thread = thread;
                thread.map(Value::Object)
            }
            "doPrivileged" if call.descriptor.contains("ExceptionAction") => self.wrap_thrown(
                ("java/security/PrivilegedActionException", None),
                None,
                |machine, thrown| {
                    !machine.extends(thrown, "java/lang/RuntimeException")
                        && !machine.extends(thrown, "java/lang/Error")
                },
                |machine| machine.apply(call, 0, &[]),
            ),
            "doPrivileged" => self.apply(call, 0, &[]),
            _ => self.opaque(call),
        }
    }

    pub(super) fn thread_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let is_current = self.jdk.current_thread == Some(id);
        match call.name {
            "<init>" => {
                let task = self.callbacks(call).first().map_or(Value::Null, |callback| callback.1);
                let inherited = self.context_loader();
                self.set_hidden(id, Hidden::Task, task);
                self.set_hidden(id, Hidden::ContextLoader, inherited);
            }
            "getContextClassLoader" if is_current => return Some(self.use_context_loader()),
            "getContextClassLoader" => return Some(self.hidden(id, Hidden::ContextLoader)),
            "setContextClassLoader" if is_current => self.set_context_loader(call.argument(1)),
            "setContextClassLoader" => self.set_hidden(id, Hidden::ContextLoader, call.argument(1)),
            "run" => {
                if let task @ Value::Object(_) = self.hidden(id, Hidden::Task) {
                    self.call_virtual("java/lang/Runnable", "run", "()V", vec![task])?;
                }
            }
            "start" => return self.start_thread(call.argument(0)),
            "setDaemon" | "setName" | "setPriority" => {}
            _ => return self.opaque(call),
        }
        DONE
    }

    pub(super) fn start_thread(&mut self, thread: Value) -> Completion {
        if self.halts_on("the program starts a thread") {
            return None;
        }
        if let Some(id) = thread.object() {
            self.on_another_thread(false, |machine| {
                let loader = machine.hidden(id, Hidden::ContextLoader);
                machine.set_context_loader(loader);
                machine.call_virtual("java/lang/Runnable", "run", "()V", vec![thread])
            });
        }
        DONE
    }

    /// If the call hands its callback to another thread: whether that is one of the common pool.
    pub(super) fn runs_elsewhere(&self, call: &Call) -> Option<bool> {
        let is_asynchronous = call.owner.starts_with("java/util/concurrent/") && call.name.ends_with("Async");
        let is_submitted = (call.owner.starts_with("java/util/concurrent/") || call.owner == "java/util/Timer")
            && (matches!(call.name, "submit" | "execute") || call.name.starts_with("schedule"));
        (is_asynchronous || is_submitted).then(|| is_asynchronous && !call.descriptor.contains("/Executor;"))
    }

    /// Runs `work` on a thread of its own: no handler of the current one sees what it throws.
    pub(super) fn on_another_thread(&mut self, in_common_pool: bool, work: impl FnOnce(&mut Self) -> Completion) {
        let (mark, outer) = (self.raised.len(), (self.jdk.context_loader, self.jdk.in_common_pool));
        self.doubting(DoubtKind::Thread, |machine| {
            // In Java 8 a worker inherits the context loader of whoever made it.
            if in_common_pool && machine.vm.world().jdk().release() > 8 {
                machine.set_context_loader(Value::Loader(LoaderId::SYSTEM));
            }
            machine.jdk.in_common_pool = in_common_pool;
            work(machine)
        });
        (self.jdk.context_loader, self.jdk.in_common_pool) = outer;
        let route = self.route();
        for mut thrown in self.raised.split_off(mark).into_iter().filter(|thrown| thrown.failure.is_some()) {
            thrown.route.extend(route.iter().rev());
            self.detached.push(thrown);
        }
    }

    pub(super) fn common_pool_object(&mut self, call: &Call) -> Value {
        let class = call.descriptor.rsplit_once(")L").map_or("java/lang/Object", |parts| parts.1.trim_end_matches(';'));
        self.jdk_object(class, Native::CommonPool)
    }

    /// A method of the common pool or of a parallel stream.
    pub(super) fn common_pool_method(&mut self, call: &Call) -> Completion {
        for (method, callback) in self.callbacks(call) {
            self.on_another_thread(true, |machine| machine.run_callback(method, callback));
        }
        let stays_parallel = call.descriptor.ends_with("Stream;") && call.name != "sequential";
        Some(if stays_parallel { self.common_pool_object(call) } else { Value::UNKNOWN })
    }
}
