//! Reads a log in one pass, and keeps one of each distinct trace.

#[cfg(test)]
mod tests;

use std::io::{self, Read};

use rustc_hash::FxHashMap;

use crate::context::{self, Event};
use crate::loads::Loads;
use crate::symptom::{Symptom, stable_words};
use crate::trace::{self, Link, MOST_CAUSES, Throwable, Trace};
use crate::{level, lines};

/// How many distinct traces are kept of those that look like class loading, and how many of the others.
const MOST_DISTINCT: usize = 500;
/// How many lines of other threads may come between two frames, and between a message and what belongs to it.
const STRAY_LINES: usize = 3;
const MESSAGE_LINES: usize = 400;
/// How many traces wait for the line that says which webapp has failed to start.
const MOST_WAITING: usize = 16;
/// How many frames tell two traces apart.
const TELLING_FRAMES: usize = 3;

/// All that matters in a log.
#[derive(Default)]
pub struct Log {
    /// In the order of their first lines.
    pub traces: Vec<Trace>,
    pub loads: Loads,
    pub lines: u64,
    pub java_release: Option<u16>,
    /// Traces that were not kept, and that have nothing to do with class loading.
    pub passed_over: u64,
    /// Traces that were not kept, though they look like class loading.
    pub left_out: u64,
}

impl Log {
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut reader = Reader::default();
        lines::for_each(lines::text_of(input)?, &mut |number, line| reader.take(number, line))?;
        reader.close_all();
        reader.release(None);
        reader.log.traces.sort_by_key(|trace| trace.line);
        Ok(reader.log)
    }
}

#[derive(Default)]
struct Reader {
    log: Log,
    /// The trace that is being read, then the suppressed ones within it, each with its indentation.
    open: Vec<(usize, Trace)>,
    /// Which of the innermost open trace's throwables the next frame belongs to.
    current: usize,
    /// How many lines ago the open trace last had one.
    strays: usize,
    /// The width of what precedes each line of the verifier's details, while they are read.
    details_margin: Option<usize>,
    /// Whether the open trace began in the middle of a sentence that only informs.
    is_remark: bool,
    /// The line before, unless that was a frame.
    previous: String,
    starting: Vec<String>,
    waiting: Vec<Trace>,
    known: FxHashMap<String, usize>,
    /// How many traces are kept: other ones, and ones that look like class loading.
    kept: [usize; 2],
}

impl Reader {
    fn take(&mut self, number: u64, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        self.log.lines = number;
        if let Some(frame) = trace::frame(line) {
            self.frame(number, frame);
            return self.previous.clear();
        }
        // The JVM logs class loads in the middle of a trace too.
        if self.log.loads.take(line) {
            return;
        }
        if let Some(count) = trace::omitted_frames(line) {
            self.omitted_frames(count);
            return self.previous.clear();
        }
        match trace::linked(line) {
            Some((link, indent, thrown)) if !self.open.is_empty() => self.link(number, link, indent, thrown),
            Some((.., thrown)) => self.begin(number, "", thrown),
            None => match trace::header(line) {
                Some((start, thrown)) => self.header(number, &line[..start], thrown),
                None => self.other(line),
            },
        }
        line.clone_into(&mut self.previous);
    }

    fn throwable(&mut self) -> Option<&mut Throwable> {
        self.open.last_mut()?.1.chain.get_mut(self.current)
    }

    fn frame(&mut self, number: u64, frame: &str) {
        if self.open.is_empty() || (self.strays > 0 && self.throwable().is_some_and(|thrown| thrown.has_frames())) {
            match trace::unusual_header(&self.previous) {
                Some(thrown) => self.begin(number.saturating_sub(1), "", thrown),
                None if self.strays > STRAY_LINES => self.close_all(),
                None => {}
            }
        }
        (self.strays, self.details_margin) = (0, None);
        self.throwable().into_iter().for_each(|thrown| thrown.add_frame(frame));
    }

    fn omitted_frames(&mut self, count: usize) {
        let Some(((_, trace), outer)) = self.open.split_last_mut() else { return };
        let (before, after) = trace.chain.split_at_mut(self.current);
        if let Some(enclosing) = before.last().or_else(|| outer.last()?.1.chain.last()) {
            after[0].add_frames_of(enclosing, count);
        }
    }

    fn header(&mut self, number: u64, prefix: &str, thrown: Throwable) {
        let is_in_message = self.strays <= STRAY_LINES && self.throwable().is_some_and(|above| !above.has_frames());
        let follows_bare_header = is_in_message && self.strays == 0;
        if follows_bare_header && self.previous.trim_end().ends_with(context::ROOT_CAUSE) {
            return self.link(number, Link::Cause, usize::MAX, thrown);
        }
        // The frames that follow are still those of the exception whose message this is.
        if is_in_message && [prefix, &self.previous].into_iter().any(trace::announces_cause) {
            self.strays = 0;
            return self.throwable().into_iter().for_each(|above| above.set_linked(&thrown, prefix));
        }
        // A record that quotes its own exception is not a second failure.
        let is_quoted = self.previous.contains(&thrown.to_string())
            && !self.previous.trim().starts_with(&thrown.class)
            && prefix.trim().is_empty();
        if follows_bare_header && is_quoted && self.open.len() == 1 && self.current == 0 {
            self.open.clear();
        }
        self.begin(number, prefix, thrown);
    }

    fn begin(&mut self, line: u64, prefix: &str, thrown: Throwable) {
        self.close_all();
        let named_webapp = context::webapp_named_in(prefix).or_else(|| context::webapp_named_in(&self.previous));
        let starting_webapp = self.starting.first().filter(|_| self.starting.len() == 1).cloned();
        let is_logged_as_error = level::is_error(prefix) || level::is_error(&self.previous);
        self.is_remark = level::is_remark(prefix);
        self.open.push((0, Trace { named_webapp, starting_webapp, is_logged_as_error, ..Trace::new(thrown, line) }));
    }

    fn link(&mut self, line: u64, link: Link, indent: usize, thrown: Throwable) {
        let has_ended = |depth: usize| depth > indent || (depth == indent && link == Link::Suppressed);
        while self.open.len() > 1 && self.open.last().is_some_and(|(depth, _)| has_ended(*depth)) {
            self.close();
        }
        let nesting = self.open.len();
        let Some((_, trace)) = self.open.last_mut() else { return };
        (self.strays, self.details_margin) = (0, None);
        // The root cause says most, so it is one in the middle that makes room.
        trace.chain.truncate(MOST_CAUSES);
        match link {
            Link::Suppressed if nesting < MOST_CAUSES => {
                let (named_webapp, starting_webapp) = (trace.named_webapp.clone(), trace.starting_webapp.clone());
                self.open.push((indent, Trace { named_webapp, starting_webapp, ..Trace::new(thrown, line) }));
                self.current = 0;
            }
            Link::Wrapper => {
                trace.chain.insert(0, thrown);
                self.current = 0;
            }
            _ => {
                self.current = trace.chain.len();
                trace.chain.push(thrown);
            }
        }
    }

    fn other(&mut self, line: &str) {
        if let Some(event) = context::event(line) {
            self.close_all();
            return match event {
                Event::Starts(webapp) => {
                    self.release(None);
                    self.starting.retain(|other| *other != webapp);
                    self.starting.truncate(MOST_WAITING);
                    self.starting.push(webapp);
                }
                Event::Started(webapp) => self.starting.retain(|other| *other != webapp),
                Event::FailedToStart(webapp) => self.release(Some(&webapp)),
            };
        }
        self.log.java_release = context::java_release(line).or(self.log.java_release);
        if self.strays == 0 && self.throwable().is_some_and(|thrown| !thrown.has_frames()) {
            self.details_margin = line.find("Exception Details:");
        }
        self.strays += 1;
        // The dump of frames and bytecode that follows the reason tells nothing about loaders.
        self.details_margin.take_if(|_| line.contains("Current Frame:") || line.contains("Bytecode:"));
        if let Some((margin, thrown)) = self.details_margin.zip(self.throwable()) {
            thrown.add_message_line(line.get(margin..).unwrap_or(line));
        }
        if self.strays > MESSAGE_LINES {
            self.close_all();
        }
    }

    fn close_all(&mut self) {
        while !self.open.is_empty() {
            self.close();
        }
        (self.current, self.strays, self.details_margin) = (0, 0, None);
    }

    fn close(&mut self) {
        let Some((_, mut trace)) = self.open.pop() else { return };
        // An exception's name alone is a word in some sentence.
        if matches!(&trace.chain[..], [only] if only.message.is_empty() && !only.has_frames()) {
            return;
        }
        if !trace.has_frames() && (self.is_remark || context::is_optional_part(&trace.chain[0].message)) {
            return;
        }
        let linked = trace.chain.last_mut().and_then(|last| last.linked.take());
        trace.chain.extend(linked.map(|linked| *linked));
        let may_quote = |thrown: &&Throwable| matches!(Symptom::of(thrown), None | Some(Symptom::Initialiser(None)));
        while let Some(quoted) = trace.chain.last().filter(may_quote).and_then(Throwable::quoted) {
            trace.chain.push(quoted);
            if trace.chain.len() > MOST_CAUSES {
                break;
            }
        }
        let in_messages = || trace.chain.iter().find_map(|thrown| context::webapp_named_in(&thrown.message));
        trace.named_webapp = in_messages().or(trace.named_webapp.take());
        let is_unplaced = trace.named_webapp.is_none() && trace.starting_webapp.is_none();
        if is_unplaced && trace.chain[0].frames.contains(context::STARTING) {
            if self.waiting.len() == MOST_WAITING {
                self.release(None);
            }
            self.waiting.push(trace);
        } else {
            self.keep(trace);
        }
    }

    fn release(&mut self, webapp: Option<&str>) {
        for trace in std::mem::take(&mut self.waiting) {
            self.keep(Trace { starting_webapp: webapp.map(str::to_owned), ..trace });
        }
    }

    fn keep(&mut self, trace: Trace) {
        let telling = trace.chain.iter().rfind(|thrown| Symptom::of(thrown).is_some_and(|it| it.is_telling()));
        let is_telling = telling.is_some();
        let root = telling.unwrap_or(&trace.chain[trace.chain.len() - 1]);
        let mut key = format!("{:?} {:?} {}", trace.named_webapp, trace.starting_webapp, stable_words(&root.message));
        for thrown in &trace.chain {
            let own = thrown.frames().filter(|frame| !context::is_platform(frame.class)).take(TELLING_FRAMES);
            key.extend([&*thrown.class].into_iter().chain(own.flat_map(|frame| [frame.class, frame.method])));
        }
        if let Some(&index) = self.known.get(&key) {
            let first = &mut self.log.traces[index];
            (first.count, first.last_line) = (first.count + 1, first.last_line.max(trace.line));
        } else if self.kept[usize::from(is_telling)] < MOST_DISTINCT {
            self.kept[usize::from(is_telling)] += 1;
            self.known.insert(key, self.log.traces.len());
            self.log.traces.push(trace);
        } else if is_telling {
            self.log.left_out += 1;
        } else {
            self.log.passed_over += 1;
        }
    }
}
