//! Which threads, timers and pools outlive the code that starts them.

use classfile::Instruction;
use deployment::Phase;

use super::{HoldKind, Life, Running, Store, add_root, release_roots};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable};
use crate::models::{Call, jdk_object, routing, threads};
use crate::state::{Native, StackEntry, Value};

/// A thread that sleeps for this long at once is there to stay.
const LONG_SLEEP_MILLISECONDS: i64 = 3_600_000;
/// The pools whose idle threads do not time out.
const LASTING_POOLS: [&str; 4] =
    ["newFixedThreadPool", "newSingleThreadExecutor", "newScheduledThreadPool", "newSingleThreadScheduledExecutor"];

/// Runs the model of a call, and notes the threads that it starts, stops or keeps waiting.
pub(super) fn run_model(machine: &mut Machine, call: &Call) -> Completion {
    let receiver = call.argument(0);
    let running = match (call.owner, call.name) {
        _ if machine.jdk.retention.is_at_exit() => None,
        ("java/lang/Thread", "start") if receiver.object().is_some() => {
            let root = add_root(machine, HoldKind::Thread, receiver, None, vec![("thread", receiver)], Life::Idle);
            Some(Running::Thread { root, depth: machine.stack.depth() })
        }
        ("java/lang/Runtime", "addShutdownHook") => Some(Running::ShutdownHook),
        ("java/util/concurrent/Executors", name) if LASTING_POOLS.contains(&name) => {
            routing::run_model(machine, call)?;
            let pool = jdk_object(
                machine,
                call.descriptor.rsplit_once(")L").or_undecodable()?.1.trim_end_matches(';'),
                Native::None,
            );
            note_pool(machine, call, pool);
            return Ok(pool);
        }
        _ => {
            note_control(machine, call);
            note_waiting(machine, call);
            threads::thread_for_callbacks(call).map(|_| Running::Task)
        }
    };
    let depth = machine.jdk.retention.running.len();
    machine.jdk.retention.running.extend(running);
    let result = routing::run_model(machine, call);
    machine.jdk.retention.running.truncate(depth);
    result
}

fn note_control(machine: &mut Machine, call: &Call) {
    let receiver = call.argument(0);
    let first = call.argument(1);
    let is_pool = call.owner.starts_with("java/util/concurrent/") && call.owner.contains("Executor");
    match (call.owner, call.name) {
        ("java/lang/Thread", "interrupt" | "join" | "stop") => release_roots(machine, HoldKind::Thread, receiver, None),
        ("java/util/Timer", "<init>") if receiver.is_known() => {
            let keeps = vec![("context loader", threads::context_loader(machine))];
            add_root(machine, HoldKind::Timer, receiver, None, keeps, Life::WhileReferenced);
        }
        ("java/util/Timer", "cancel") => release_roots(machine, HoldKind::Timer, receiver, None),
        ("java/util/Timer", name) if name.starts_with("schedule") && call.arguments.len() == 4 => {
            if let Some(index) = machine.jdk.retention.find(HoldKind::Timer, receiver, None) {
                let root = &mut machine.jdk.retention.roots[index];
                root.life = Life::Lasting;
                root.keeps.push(("repeating task", first));
            }
        }
        ("java/util/TimerTask", "cancel") => machine.jdk.retention.cancel_task(receiver),
        _ if !is_pool => {}
        (owner, "<init>") if owner.ends_with("ThreadPoolExecutor") && first.int().is_some_and(|core| core > 0) => {
            note_pool(machine, call, receiver);
        }
        (_, "shutdown" | "shutdownNow" | "close" | "allowCoreThreadTimeOut") => {
            release_roots(machine, HoldKind::Executor, receiver, None);
        }
        (_, name) if ["execute", "submit", "schedule", "invoke", "prestart"].iter().any(|it| name.starts_with(it)) => {
            start_pool(machine, receiver);
        }
        _ => {}
    }
}

fn note_pool(machine: &mut Machine, call: &Call, pool: Value) {
    // A factory of the program's decides the context loader, and it is kept itself.
    let last = call.arguments.len().saturating_sub(1 + usize::from(call.descriptor.ends_with("Handler;)V")));
    let has_factory = call.descriptor.contains("/ThreadFactory;");
    let keeps = if has_factory { vec![("thread factory", call.argument(last))] } else { Vec::new() };
    if pool.is_known() {
        add_root(machine, HoldKind::Executor, pool, None, keeps, Life::Idle);
    }
}

/// A pool makes its thread for the first task, with the context loader of whoever submits that.
fn start_pool(machine: &mut Machine, pool: Value) {
    let Some(index) = machine.jdk.retention.find(HoldKind::Executor, pool, None) else { return };
    let root = &machine.jdk.retention.roots[index];
    if root.life == Life::Idle {
        let factory = root.keeps.first().copied();
        let keeps = vec![factory.unwrap_or_else(|| ("context loader of its thread", threads::context_loader(machine)))];
        add_root(machine, HoldKind::Executor, pool, None, keeps, Life::Lasting);
    }
}

fn note_waiting(machine: &mut Machine, call: &Call) {
    let is_concurrent = call.owner.starts_with("java/util/concurrent/");
    let is_monitor = call.owner == "java/lang/Object" && (call.name == "wait" || call.name.starts_with("notify"));
    if let Some(id) =
        call.argument(0).object().filter(|_| is_concurrent || is_monitor || call.owner.ends_with("Socket"))
    {
        machine.jdk.retention.note_signal(Store::Object(id), machine.jdk.retention.phase == Phase::Shutdown);
    }
    let Some(&Running::Thread { root, depth }) = machine.jdk.retention.running.last() else { return };
    let waits = match call.name {
        "sleep" | "wait" => true,
        "take" | "await" | "acquire" | "park" | "parkNanos" | "accept" => {
            is_concurrent || call.owner.ends_with("Socket")
        }
        "poll" => is_concurrent && call.arguments.len() > 1,
        name => name == "remove" && call.owner == "java/lang/ref/ReferenceQueue",
    };
    let is_long = matches!(call.argument(0), Value::Long(time) if time >= LONG_SLEEP_MILLISECONDS);
    if waits && (is_long || machine.stack.entries().iter().skip(depth).any(is_in_open_loop)) {
        let life = &mut machine.jdk.retention.roots[root].life;
        *life = if *life == Life::Idle { Life::Lasting } else { *life };
    }
}

/// Whether the instruction lies in a loop, other than one that counts its rounds.
fn is_in_open_loop(frame: &StackEntry) -> bool {
    let mut pc = frame.site.pc;
    let mut has_counted = false;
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
