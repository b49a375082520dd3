//! A line on standard error that says what is taking time. It is drawn only on a terminal.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Workers say what they do, and the runtime draws it now and then. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Progress(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    stage: Option<&'static str>,
    done: usize,
    total: usize,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    /// Starts a stage of `total` steps, or of an unknown number if that is zero.
    pub(crate) fn stage(&self, what: &'static str, total: usize) {
        self.set(what, 0, total);
    }

    /// Says how far a stage is, and starts it if it is new.
    pub(crate) fn set(&self, what: &'static str, done: usize, total: usize) {
        let mut state = self.state();
        if state.stage != Some(what) {
            tracing::info!("{what}");
        }
        state.stage = Some(what);
        state.done = done;
        state.total = total;
    }

    /// What a diagnosis tells how far it is.
    pub(crate) fn listener(&self) -> impl Fn(diagnose::Progress) + Sync {
        |now| self.set(now.stage, now.done, now.total)
    }

    pub(crate) fn advance(&self, steps: usize) {
        self.state().done += steps;
    }

    pub(crate) fn draw(&self) {
        let state = &mut *self.state();
        let Some(stage) = state.stage else { return };
        let bar = state.bar.get_or_insert_with(|| ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()));
        let template = if state.total == 0 { "{spinner} {msg}" } else { "{spinner} {msg} {bar:30} {percent}%" };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        bar.set_message(stage);
        bar.update(|shown| {
            shown.set_len(state.total as u64);
            shown.set_pos(state.done as u64);
        });
        bar.tick();
    }

    /// Takes the line away until the next stage.
    pub(crate) fn clear(&self) {
        let mut state = self.state();
        state.stage = None;
        if let Some(bar) = state.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
