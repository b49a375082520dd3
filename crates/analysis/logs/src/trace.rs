//! A stack trace as it was logged, and the lines that it is made of.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::context;
use crate::pattern;

/// HotSpot records no more frames than this unless it is told to.
const MOST_FRAMES: usize = 1024;
const LONGEST_FRAME: usize = 1024;
const LONGEST_MESSAGE: usize = 8192;
pub(crate) const MOST_CAUSES: usize = 64;

/// An exception and its causes.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Outermost first, and never empty.
    pub chain: Vec<Throwable>,
    pub line: u64,
    pub last_line: u64,
    pub count: u64,
    /// The webapp that the log record names.
    pub named_webapp: Option<String>,
    /// The webapp that was starting at the time.
    pub starting_webapp: Option<String>,
    /// Whether its record has the level of an error, where code that prints a trace and goes on gives it none.
    pub is_logged_as_error: bool,
}

impl Trace {
    pub(crate) fn new(thrown: Throwable, line: u64) -> Self {
        Self { chain: vec![thrown], line, last_line: line, count: 1, ..Self::default() }
    }

    pub fn has_frames(&self) -> bool {
        self.chain.iter().any(Throwable::has_frames)
    }

    /// Whether it was thrown while the container started a webapp.
    pub fn is_from_start(&self) -> bool {
        self.chain.iter().any(|thrown| thrown.frames.contains(context::STARTING))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Throwable {
    pub class: String,
    /// Empty where it is null.
    pub message: String,
    /// A frame a line, innermost first. Few traces are ever looked at, so frames are taken apart only then.
    pub(crate) frames: String,
    depth: usize,
    /// The cause that a later line of the message names, as JAXB's "with linked exception" does.
    pub(crate) linked: Option<Box<Self>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LoggedFrame<'a> {
    pub class: &'a str,
    pub method: &'a str,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    /// The jar's file name, which Logback and Log4j add.
    pub jar: Option<&'a str>,
}

impl Throwable {
    pub fn new(class: &str, message: &str) -> Self {
        let message = message[..message.floor_char_boundary(LONGEST_MESSAGE)].trim();
        Self { class: class.to_owned(), message: message.to_owned(), ..Self::default() }
    }

    pub fn has_frames(&self) -> bool {
        self.depth > 0
    }

    pub fn frames(&self) -> impl Iterator<Item = LoggedFrame<'_>> {
        self.frames.lines().filter_map(LoggedFrame::parse)
    }

    pub(crate) fn add_frame(&mut self, frame: &str) {
        if self.depth < MOST_FRAMES && frame.len() <= LONGEST_FRAME {
            self.depth += 1;
            self.frames.extend([frame, "\n"]);
        }
    }

    pub(crate) fn add_message_line(&mut self, line: &str) {
        if self.message.len() + line.len() < LONGEST_MESSAGE {
            self.message.extend(["\n", line.trim_end()]);
        }
    }

    /// `prefix` is what the line has before `cause`. Of several, the last is the deepest.
    pub(crate) fn set_linked(&mut self, cause: &Self, prefix: &str) {
        let message = if prefix.ends_with('[') { cause.message.trim_end_matches(']') } else { &cause.message };
        self.linked = Some(Box::new(Self::new(&cause.class, message)));
    }

    /// `... 12 more` stands for the last frames of the enclosing trace.
    pub(crate) fn add_frames_of(&mut self, enclosing: &Self, count: usize) {
        enclosing.frames.lines().skip(enclosing.depth.saturating_sub(count)).for_each(|frame| self.add_frame(frame));
    }

    /// The exception that the message quotes, as after `nested exception is`. It has no frames of its own.
    pub(crate) fn quoted(&self) -> Option<Self> {
        let (start, quoted) = header(&self.message)?;
        let message = quoted.message.split(" [in thread ").next().unwrap_or_default();
        let opened = |bracket| self.message[..start].matches(bracket).count();
        let unclosed = [('[', ']'), ('(', ')')].into_iter().find(|&(open, close)| opened(open) > opened(close));
        let message = unclosed.and_then(|(_, close)| message.strip_suffix(close)).unwrap_or(message);
        Some(Self::new(&quoted.class, message))
    }
}

impl fmt::Display for Throwable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.class)?;
        if self.message.is_empty() { Ok(()) } else { write!(f, ": {}", self.message) }
    }
}

impl<'a> LoggedFrame<'a> {
    /// `app//shop.Main.run(Main.java:12) ~[shop.jar:1.0]`
    fn parse(text: &'a str) -> Option<Self> {
        let (call, rest) = text.split_once('(')?;
        let (place, packaging) = rest.split_once(')')?;
        let (class, method) = call.trim_end().rsplit_once('.')?;
        // Before a slash is a loader or module, and after one may be the address of a hidden class.
        let class = class.rsplit('/').find(|part| !part.starts_with(|c: char| c.is_ascii_digit()))?;
        let (file, line) = place.split_once(':').map_or((None, None), |(file, line)| (Some(file), line.parse().ok()));
        let jar = packaging.split(['[', ':', '!']).find(|part| part.ends_with(".jar"));
        Some(Self { class, method, file, line, jar })
    }
}

/// The frame on a line, whatever comes before its `at`.
pub(crate) fn frame(line: &str) -> Option<&str> {
    let starts = memchr::memmem::find_iter(line.as_bytes(), b"at");
    starts.filter(|&at| !line[..at].ends_with(char::is_alphanumeric)).find_map(|at| {
        let frame = line[at + 2..].strip_prefix(char::is_whitespace)?.trim();
        let (call, rest) = frame.split_once('(')?;
        let after = rest.split_once(')')?.1.trim_start();
        let is_call = call.contains('.') && !call.trim_end().contains(' ');
        (is_call && (after.is_empty() || after.starts_with(['~', '[']))).then_some(frame)
    })
}

/// The count in `... 12 more`.
pub(crate) fn omitted_frames(line: &str) -> Option<usize> {
    let line = line.trim_end();
    let rest = line.strip_suffix("more").or_else(|| line.strip_suffix("common frames omitted"))?;
    rest.rsplit_once("...").or_else(|| rest.rsplit_once('…'))?.1.trim().parse().ok()
}

/// How an exception belongs to the one above it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Cause,
    Suppressed,
    /// Logback can print the root cause first.
    Wrapper,
}

/// A line such as `Caused by: ...`, with the width of the space before it.
pub(crate) fn linked(line: &str) -> Option<(Link, usize, Throwable)> {
    static LINKED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(Caused\sby|Suppressed|Wrapped\sby):\s+([\w$]+(?:\.[\w$]+)+|[A-Z][\w$]*)(?:[:;]|\s*$)")
    });
    let found = LINKED.is_match(line).then(|| LINKED.captures(line))??;
    let link = match &found[1] {
        "Suppressed" => Link::Suppressed,
        word if word.starts_with('C') => Link::Cause,
        _ => Link::Wrapper,
    };
    let whole = found.get(0)?;
    let indent = line[..whole.start()].chars().rev().take_while(|c| c.is_whitespace()).count();
    Some((link, indent, Throwable::new(&found[2], &line[whole.end()..])))
}

/// Whether the text ends in words with which a message goes on to its cause: `with linked exception:` (JAXB),
/// `nested exception is:` (JavaMail, RMI), `Internal Exception:` (EclipseLink).
pub(crate) fn announces_cause(text: &str) -> bool {
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(?:linked|nested|internal|embedded|wrapped|original|underlying|chained|target|root)",
            r"[ -]?(?:exception|throwable|cause)(?: is| was)?\s*:?\s*\[?$",
        ))
    });
    ANNOUNCEMENT.is_match(text) && !text.contains(context::ROOT_CAUSE)
}

/// The first exception that a text has in the form of `Throwable.toString`, and where it starts.
pub(crate) fn header(text: &str) -> Option<(usize, Throwable)> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:Exception|Error|Throwable)(?:[:;]|\]?\s*$)"));
    MENTION.find_iter(text).find_map(|suffix| {
        let end = suffix.start() + suffix.as_str().find(|c: char| !c.is_alphabetic()).unwrap_or(suffix.len());
        let before = text[..end].trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '.' | '$' | '_'));
        let class = text[before.len()..end].trim_start_matches('.');
        let message = &text[suffix.end()..];
        let message = message.trim_end().strip_suffix(context::ROOT_CAUSE).unwrap_or(message);
        is_class_name(class).then(|| (end - class.len(), Throwable::new(class, message)))
    })
}

/// A line above frames that starts with a class of any name.
pub(crate) fn unusual_header(line: &str) -> Option<Throwable> {
    let (class, message) = line.split_once(':').unwrap_or((line, ""));
    is_class_name(class.trim()).then(|| Throwable::new(class.trim(), message))
}

fn is_class_name(text: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(char::is_alphabetic) && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '$' | '_'))
    };
    text.contains('.') && text.split('.').all(is_identifier)
}
