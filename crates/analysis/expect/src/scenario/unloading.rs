//! The step that collects garbage: which stopped loaders are unloaded, and what holds the others.

use std::fmt;

use deployment::InputError;
use flow::Hold;
use loader::LoaderId;
use settings::{Located, StepResult};

use super::loaders::State;
use super::outcome::Outcome;
use super::{EVERYTHING, ScenarioRun};

/// The most chains that are shown for one loader.
const MOST_CHAINS: usize = 5;

impl ScenarioRun<'_> {
    pub(super) fn collect(&mut self, word: &Located<String>) -> Result<Outcome, InputError> {
        let (root, only) = if word.trim() == EVERYTHING { (LoaderId::BOOTSTRAP, None) } else { self.named(word)? };
        let mut stopped = Vec::new();
        for original in self.with_descendants(root) {
            for &generation in self.loaders.generations(original) {
                if generation.state.has_stopped() && only.is_none_or(|only| only == generation) {
                    stopped.push((original, generation.id));
                }
            }
        }
        if stopped.is_empty() {
            let error = self.settings.error(word, format!("{} names no loader that has stopped", word.trim()));
            return Err(error.with_help("add a `redeploy` or `undeploy` step before this one"));
        }
        let mut outcome = Outcome::new("unloaded");
        outcome.result = Some(StepResult::Unloaded);
        let mut retained = Size::default();
        for (original, id) in stopped {
            let (holds, doubtful) = self.server.holds_on(id);
            let size = self.size(id);
            if holds.is_empty() {
                self.loaders.set(original, id, State::Unloaded);
                outcome.lines.push(format!("{} is unloaded, with {size}", self.label(id)));
                outcome.lines.extend(chains("it may be held by", &doubtful));
            } else {
                outcome.lines.push(format!("{} is held, and strands {size}", self.label(id)));
                outcome.lines.extend(chains("held by", &holds));
                outcome.chains.extend(holds.iter().map(|hold| hold.chain.join(" -> ")));
                retained.classes += size.classes;
                retained.bytes += size.bytes;
                outcome.result = Some(StepResult::Held);
                outcome.words = format!("held, stranding {retained}");
            }
        }
        outcome.is_unsure = self.cut_short;
        Ok(outcome)
    }

    fn size(&self, loader: LoaderId) -> Size {
        let vm = self.server.machine().vm();
        let defined = vm.classes().map(|id| vm.class(id)).filter(|class| class.loader == loader);
        let files = defined.filter_map(|class| class.source.as_ref()?.class_bytes(class.name()));
        let lengths: Vec<_> = files.map(|bytes| bytes.len()).collect();
        Size { classes: lengths.len(), bytes: lengths.iter().sum() }
    }
}

/// How many classes a loader has defined, and the bytes of their class files.
#[derive(Default)]
struct Size {
    classes: usize,
    bytes: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.classes == 1 { "class" } else { "classes" };
        write!(f, "{} {noun} ({} bytes)", self.classes, self.bytes)
    }
}

fn chains(heading: &str, holds: &[Hold]) -> Vec<String> {
    let mut lines = Vec::new();
    for hold in holds.iter().take(MOST_CHAINS) {
        let since = hold.route.last().map(|frame| format!(", since {frame}")).unwrap_or_default();
        lines.push(format!("  {heading} {}{since}", hold.chain[0]));
        lines.extend(hold.chain[1..].iter().map(|link| format!("    -> {link}")));
    }
    if holds.len() > MOST_CHAINS {
        lines.push(format!("  and by {} more", holds.len() - MOST_CHAINS));
    }
    lines
}
