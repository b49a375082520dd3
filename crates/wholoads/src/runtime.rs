//! The threads that do the work, and the one that watches them for progress and Ctrl-C.

use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use tokio::sync::oneshot;
use tracing_subscriber::EnvFilter;

use crate::commands::Status;
use crate::output::Progress;

/// Loading and linking recurse as deep as a class hierarchy goes. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;
/// Work that ends sooner than this shows no progress.
const QUIET_START: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(100);
/// What shells report for a command that SIGINT ended.
const INTERRUPTED: u8 = 130;
/// Rust's own status after a panic.
const PANICKED: u8 = 101;

pub(crate) fn start_tracing(verbosity: u8) {
    let level = ["off", "info", "debug", "trace"][usize::from(verbosity.min(3))];
    let filter = EnvFilter::try_from_env("WHOLOADS_LOG").unwrap_or_else(|_| EnvFilter::new(level));
    let timer = tracing_subscriber::fmt::time::uptime();
    tracing_subscriber::fmt().with_env_filter(filter).with_timer(timer).with_writer(anstream::stderr).init();
}

/// Runs `work` on a thread of its own, where `tokio::runtime::Handle::current` is available, until it ends or the
/// user interrupts it.
pub(crate) fn supervise(work: impl FnOnce(Progress) -> Status + Send + 'static) -> ExitCode {
    try_supervise(work).unwrap_or_else(|error| {
        anstream::eprintln!("error: cannot start the threads: {error}");
        Status::BadInput.into()
    })
}

fn try_supervise(work: impl FnOnce(Progress) -> Status + Send + 'static) -> io::Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().map_err(io::Error::other)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let progress = Progress::new();
    let handle = runtime.handle().clone();
    let (sender, done) = oneshot::channel();
    let reported = progress.clone();
    thread::Builder::new().name("work".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let _in_runtime = handle.enter();
        _ = sender.send(work(reported));
    })?;
    let code = runtime.block_on(async {
        tokio::select! {
            // The sender is dropped only by a panic, which has printed its message.
            status = done => status.map_or(ExitCode::from(PANICKED), ExitCode::from),
            Ok(()) = tokio::signal::ctrl_c() => ExitCode::from(INTERRUPTED),
            never = keep_drawing(&progress) => never,
        }
    });
    progress.clear();
    image::remove_all_unpacked();
    runtime.shutdown_background();
    Ok(code)
}

async fn keep_drawing(progress: &Progress) -> ExitCode {
    tokio::time::sleep(QUIET_START).await;
    loop {
        progress.draw();
        tokio::time::sleep(REDRAW).await;
    }
}

/// Keeps `value` until the process ends, since freeing the summaries of a large deployment one by one is slow.
pub(crate) fn until_exit<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
