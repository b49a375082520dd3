//! Which threads, timers and pools outlive the code that starts them.

use deployment::Phase;

use classfile::Instruction;

use super::{HoldKind, Life, Store};
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::machine::StackEntry;
use crate::state::{Native, Value};

/// A thread that sleeps for this long at once is there to stay.
const LONG_SLEEP_MILLISECONDS: i64 = 3_600_000;
/// The pools whose idle threads do not time out.
const LASTING_POOLS: [&str; 4] =
    ["newFixedThreadPool", "newSingleThreadExecutor", "newScheduledThreadPool", "newSingleThreadScheduledExecutor"];

/// Code that is being followed on a thread of the program's own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Running {
    /// With its root, and the depth of the stack at which it began.
    Thread(usize, usize),
    Task,
    ShutdownHook,
}

impl Machine {
    /// Whether the code runs only when the JVM ends, which is too late to clean up.
    pub(super) fn is_at_exit(&self) -> bool {
        self.jdk.retention.running.iter().any(|running| matches!(running, Running::ShutdownHook))
    }

    pub(super) fn minding_threads(&mut self, call: &Call, model: fn(&mut Self, &Call) -> Completion) -> Completion {
        let receiver = call.argument(0);
        let running = match (call.owner, call.name) {
            _ if self.is_at_exit() => None,
            ("java/lang/Thread", "start") if receiver.object().is_some() => {
                let root = self.keep(HoldKind::Thread, receiver, None, vec![("thread", receiver)], Life::Idle);
                Some(Running::Thread(root, self.stack.len()))
            }
            ("java/lang/Runtime", "addShutdownHook") => Some(Running::ShutdownHook),
            ("java/util/concurrent/Executors", name) if LASTING_POOLS.contains(&name) => {
                model(self, call)?;
                let pool = self.jdk_object(call.descriptor.rsplit_once(")L")?.1.trim_end_matches(';'), Native::None);
                self.note_pool(call, pool);
                return Some(pool);
            }
            _ => {
                self.note_control(call);
                self.note_waiting(call);
                self.runs_elsewhere(call).map(|_| Running::Task)
            }
        };
        let depth = self.jdk.retention.running.len();
        self.jdk.retention.running.extend(running);
        let result = model(self, call);
        self.jdk.retention.running.truncate(depth);
        result
    }

    fn note_control(&mut self, call: &Call) {
        let (receiver, first) = (call.argument(0), call.argument(1));
        let is_pool = call.owner.starts_with("java/util/concurrent/") && call.owner.contains("Executor");
        match (call.owner, call.name) {
            ("java/lang/Thread", "interrupt" | "join" | "stop") => self.let_go(HoldKind::Thread, receiver, None),
            ("java/util/Timer", "<init>") if receiver.is_known() => {
                let keeps = vec![("context loader", self.context_loader())];
                self.keep(HoldKind::Timer, receiver, None, keeps, Life::WhileReferenced);
            }
            ("java/util/Timer", "cancel") => self.let_go(HoldKind::Timer, receiver, None),
            ("java/util/Timer", name) if name.starts_with("schedule") && call.arguments.len() == 4 => {
                if let Some(index) = self.jdk.retention.find(HoldKind::Timer, receiver, None) {
                    let root = &mut self.jdk.retention.roots[index];
                    root.life = Life::Lasting;
                    root.keeps.push(("repeating task", first));
                }
            }
            ("java/util/TimerTask", "cancel") => self.cancel_task(receiver),
            _ if !is_pool => {}
            (owner, "<init>") if owner.ends_with("ThreadPoolExecutor") && first.int().is_some_and(|core| core > 0) => {
                self.note_pool(call, receiver);
            }
            (_, "shutdown" | "shutdownNow" | "close" | "allowCoreThreadTimeOut") => {
                self.let_go(HoldKind::Executor, receiver, None);
            }
            (_, name)
                if ["execute", "submit", "schedule", "invoke", "prestart"].iter().any(|it| name.starts_with(it)) =>
            {
                self.start_pool(receiver);
            }
            _ => {}
        }
    }

    fn cancel_task(&mut self, task: Value) {
        for timer in
            self.jdk.retention.roots.iter_mut().filter(|it| it.kind == HoldKind::Timer && it.life == Life::Lasting)
        {
            timer.keeps.retain(|kept| kept.1 != task);
            if timer.keeps.len() == 1 {
                timer.life = Life::WhileReferenced;
            }
        }
    }

    fn note_pool(&mut self, call: &Call, pool: Value) {
        // A factory of the program's decides the context loader, and it is kept itself.
        let last = call.arguments.len().saturating_sub(1 + usize::from(call.descriptor.ends_with("Handler;)V")));
        let factory = call.descriptor.contains("/ThreadFactory;").then(|| ("thread factory", call.argument(last)));
        if pool.is_known() {
            self.keep(HoldKind::Executor, pool, None, factory.into_iter().collect(), Life::Idle);
        }
    }

    /// A pool makes its thread for the first task, with the context loader of whoever submits that.
    fn start_pool(&mut self, pool: Value) {
        let Some(index) = self.jdk.retention.find(HoldKind::Executor, pool, None) else { return };
        let root = &self.jdk.retention.roots[index];
        if root.life == Life::Idle {
            let factory = root.keeps.first().copied();
            let keeps = vec![factory.unwrap_or_else(|| ("context loader of its thread", self.context_loader()))];
            self.keep(HoldKind::Executor, pool, None, keeps, Life::Lasting);
        }
    }

    fn note_waiting(&mut self, call: &Call) {
        let is_concurrent = call.owner.starts_with("java/util/concurrent/");
        let is_monitor = call.owner == "java/lang/Object" && (call.name == "wait" || call.name.starts_with("notify"));
        if let Some(id) =
            call.argument(0).object().filter(|_| is_concurrent || is_monitor || call.owner.ends_with("Socket"))
        {
            self.note_signal(Store::Object(id), self.jdk.retention.phase == Phase::Shutdown);
        }
        let Some(&Running::Thread(root, depth)) = self.jdk.retention.running.last() else { return };
        let waits = match call.name {
            "sleep" | "wait" => true,
            "take" | "await" | "acquire" | "park" | "parkNanos" | "accept" => {
                is_concurrent || call.owner.ends_with("Socket")
            }
            "poll" => is_concurrent && call.arguments.len() > 1,
            name => name == "remove" && call.owner == "java/lang/ref/ReferenceQueue",
        };
        let is_long = matches!(call.argument(0), Value::Long(time) if time >= LONG_SLEEP_MILLISECONDS);
        if waits && (is_long || self.stack.iter().skip(depth).any(is_in_open_loop)) {
            let life = &mut self.jdk.retention.roots[root].life;
            *life = if *life == Life::Idle { Life::Lasting } else { *life };
        }
    }

    /// A thread that looks at a flag or queue is taken to end once other code has `changed` it.
    pub(super) fn note_signal(&mut self, signal: Store, changed: bool) {
        let is_at_exit = self.is_at_exit();
        let retention = &mut self.jdk.retention;
        if let Some(&Running::Thread(root, _)) = retention.running.last() {
            let watchers = retention.signals.entry(signal).or_default();
            if !watchers.contains(&root) {
                watchers.push(root);
            }
        } else if changed && !is_at_exit {
            for root in retention.signals.remove(&signal).unwrap_or_default() {
                retention.roots[root].life = Life::Released;
            }
        }
    }
}

/// Whether the instruction lies in a loop, other than one that counts its rounds.
fn is_in_open_loop(frame: &StackEntry) -> bool {
    let (mut pc, mut has_counted) = (frame.site.pc, false);
    while let Ok((instruction, next)) = Instruction::decode(&frame.body.bytes, pc) {
        if let Instruction::Goto(target) | Instruction::If(_, target) = instruction
            && target <= frame.site.pc
            && !has_counted
        {
            return true;
        }
        (pc, has_counted) = (next, matches!(instruction, Instruction::Increment { .. }));
    }
    false
}
