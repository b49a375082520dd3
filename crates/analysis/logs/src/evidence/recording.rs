//! Collects the loads of one run, each once, within a bound on memory.

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evidence, Order, SeenLoad, SeenSource};

/// A server with thirty Spring Boot webapps has loaded about half as many.
pub(super) const MOST_CLASSES: usize = 600_000;
const MOST_SOURCES: usize = 50_000;
const LONGEST_NAME: usize = 500;

/// Classes that are made at run time, which no deployment has.
const GENERATED: &[&str] = &["$$", "$Proxy", "org.apache.jsp.", ".reflect.Generated"];
/// Parts of the JDK that no application names.
const JDK_INTERNALS: &[&str] = &["$", "jdk.internal.", "java.lang.invoke."];

#[derive(Default)]
pub(super) struct Recorder {
    run: Run,
    /// The run before, which counts if the last one gets no further than the JDK's classes.
    earlier: Option<Run>,
}

#[derive(Default)]
struct Run {
    evidence: Evidence,
    sources: FxHashMap<SeenSource, usize>,
    known: FxHashSet<SeenLoad>,
    is_past_limit: bool,
}

impl Run {
    fn has_more_than_jdk(&self) -> bool {
        self.evidence.sources.iter().any(|source| *source != SeenSource::Jdk)
    }
}

impl Recorder {
    pub(super) fn begin_run(&mut self, order: Order) {
        let ended = std::mem::take(&mut self.run);
        if ended.has_more_than_jdk() {
            self.earlier = Some(ended);
        }
        self.run.evidence.order = order;
    }

    pub(super) fn add(&mut self, class: &str, source: SeenSource, is_at_start: bool) {
        let is_unnamed = source == SeenSource::Jdk && JDK_INTERNALS.iter().any(|part| class.contains(part));
        if is_unnamed || !is_class_name(class) || GENERATED.iter().any(|part| class.contains(part)) {
            return;
        }
        let run = &mut self.run;
        if run.known.len() >= MOST_CLASSES || run.sources.len() >= MOST_SOURCES {
            run.is_past_limit = true;
            return;
        }
        let source = *run.sources.entry(source).or_insert_with_key(|source| {
            run.evidence.sources.push(source.clone());
            run.evidence.sources.len() - 1
        });
        let load = SeenLoad { class: class.into(), source };
        if run.known.insert(load.clone()) {
            let loads = if is_at_start { &mut run.evidence.at_start } else { &mut run.evidence.after_start };
            loads.push(load);
        }
    }

    /// Forgets the classes of a webapp, as when another version of it is deployed.
    pub(super) fn forget(&mut self, path: &str) {
        let Run { evidence, known, .. } = &mut self.run;
        let is_of_it = |source: &SeenSource| matches!(source, SeenSource::Webapp { webapp, .. } if webapp == path);
        evidence.failed_webapps.retain(|failed| failed != path);
        if evidence.sources.iter().any(is_of_it) {
            let stays = |load: &SeenLoad| !is_of_it(&evidence.sources[load.source]);
            evidence.at_start.retain(stays);
            evidence.after_start.retain(stays);
            known.retain(stays);
        }
    }

    pub(super) fn note_failure(&mut self, path: String) {
        let failed = &mut self.run.evidence.failed_webapps;
        if failed.len() < MOST_SOURCES && path.len() <= LONGEST_NAME && !failed.contains(&path) {
            failed.push(path);
        }
    }

    pub(super) fn finish(mut self) -> io::Result<Evidence> {
        self.begin_run(Order::Whole);
        let Some(run) = self.earlier else {
            return Err(io::Error::other("it lists no classes of a server or an application"));
        };
        if run.is_past_limit {
            return Err(past_limit());
        }
        Ok(without_failed_webapps(run.evidence))
    }
}

pub(super) fn past_limit() -> io::Error {
    io::Error::other(format!("one run has more than {MOST_CLASSES} classes or {MOST_SOURCES} jars, the limit"))
}

/// Also leaves out the sources that have no loads left.
fn without_failed_webapps(whole: Evidence) -> Evidence {
    let mut sources = Vec::new();
    let mut renumbered = FxHashMap::default();
    let mut keep = |mut load: SeenLoad| {
        let source = &whole.sources[load.source];
        if matches!(source, SeenSource::Webapp { webapp, .. } if whole.failed_webapps.contains(webapp)) {
            return None;
        }
        load.source = *renumbered.entry(load.source).or_insert_with(|| {
            sources.push(source.clone());
            sources.len() - 1
        });
        Some(load)
    };
    let at_start = whole.at_start.into_iter().filter_map(&mut keep).collect();
    let after_start = whole.after_start.into_iter().filter_map(&mut keep).collect();
    Evidence { order: whole.order, sources, at_start, after_start, failed_webapps: whole.failed_webapps }
}

/// Arrays and hidden classes have other names, and so has whatever else a log may hold.
pub(super) fn is_class_name(text: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "$_-".contains(c));
    text.len() <= LONGEST_NAME && text.split('.').all(is_part)
}

/// The name of a jar, folder or webapp, unless it is too long to be one.
pub(super) fn bounded(name: &str) -> Option<&str> {
    (name.len() <= LONGEST_NAME).then_some(name)
}
