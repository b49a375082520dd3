//! Undoes what Docker, JSON encoders and syslog do to the lines that the JVM wrote.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::lines::LONGEST_LINE;
use crate::pattern;
use crate::{json, trace};

/// Docker cuts a longer line into records of this many bytes.
const DOCKER_PIECE: usize = 16 << 10;

/// Takes a line, with the number of the line of the file on which its record starts.
pub(crate) type Take<'a> = dyn FnMut(u64, &str) + 'a;

#[derive(Default)]
pub(crate) struct Carrier {
    /// The lines so far of a JSON object that has a line for each field, as Log4j 2 writes it by default.
    spread: Vec<(u64, String)>,
    spread_bytes: usize,
    /// The start of a line that Docker has cut.
    piece: String,
    /// For the lines in Docker's records, which may be JSON themselves.
    inner: Option<Box<Self>>,
}

impl Carrier {
    pub(crate) fn line(&mut self, number: u64, line: &str, take: &mut Take) {
        if let Some((_, opening)) = self.spread.first() {
            let is_inside = indentation(line) > indentation(opening) || line.trim().is_empty();
            let closes = !is_inside && line.trim_start().starts_with('}');
            if (is_inside || closes) && self.spread_bytes < LONGEST_LINE {
                self.keep(number, line);
                if closes {
                    self.end_spread(take);
                }
                return;
            }
            self.end_spread(take);
        }
        if line.trim_end().trim_start_matches([' ', '\t', ',', '[']) == "{" {
            self.keep(number, line);
        } else if !self.records_in(number, line, take) {
            unescape(line, &mut |text| take(number, text));
        }
    }

    pub(crate) fn finish(&mut self, take: &mut Take) {
        self.end_spread(take);
        self.inner.iter_mut().for_each(|inner| inner.finish(take));
    }

    fn keep(&mut self, number: u64, line: &str) {
        self.spread_bytes += line.len() + 1;
        self.spread.push((number, line.to_owned()));
    }

    fn end_spread(&mut self, take: &mut Take) {
        let lines = std::mem::take(&mut self.spread);
        self.spread_bytes = 0;
        let whole: String = lines.iter().map(|(_, line)| line.as_str()).collect();
        let (records, used) = json::leading_records(whole.as_bytes());
        match lines.first().filter(|_| used == whole.len()) {
            Some(&(number, _)) => records.iter().for_each(|record| self.record(number, record, take)),
            None => lines.iter().for_each(|(number, line)| unescape(line, &mut |text| take(*number, text))),
        }
    }

    /// Says whether the line is JSON, after whatever a runtime or syslog has put before it.
    fn records_in(&mut self, number: u64, line: &str, take: &mut Take) -> bool {
        static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\{\s*""#));
        if !line.trim_end_matches([' ', '\t', ',', ']']).ends_with('}') {
            return false;
        }
        let Some(start) = OPENING.find(line).map(|opening| opening.start()) else { return false };
        let (records, used) = json::leading_records(&line.as_bytes()[start..]);
        // An exception's message may end in JSON.
        let is_json = start + used == line.len() && trace::header(&line[..start]).is_none();
        records.iter().filter(|_| is_json).for_each(|record| self.record(number, record, take));
        is_json
    }

    pub(crate) fn record(&mut self, number: u64, record: &Map<String, Value>, take: &mut Take) {
        let Some(Value::String(logged)) = record.get("log") else {
            return json::text_of(record).lines().for_each(|line| take(number, &plain(line)));
        };
        self.piece.push_str(logged);
        if logged.ends_with('\n') || logged.len() < DOCKER_PIECE || self.piece.len() >= LONGEST_LINE {
            let inner = self.inner.get_or_insert_default();
            std::mem::take(&mut self.piece).lines().for_each(|line| inner.line(number, line, take));
        }
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Splits a line in which a trace has its line breaks spelt out.
fn unescape(line: &str, take: &mut dyn FnMut(&str)) {
    static ESCAPED_BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"#012|\\n\\t"));
    if memchr::memchr2(b'#', b'\\', line.as_bytes()).is_some() && ESCAPED_BREAK.is_match(line) {
        let text = line.replace("#012", "\n").replace("\\r\\n", "\n").replace("\\n", "\n").replace("\\t", "\t");
        text.lines().for_each(|line| take(&plain(line)));
    } else {
        take(&plain(line));
    }
}

/// Without colours, syslog's spelling of a tab, and the zeros that rotation by `copytruncate` leaves.
fn plain(line: &str) -> Cow<'_, str> {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\x1b|#033)\[[0-9;]*[A-Za-z]|#015|\x00+"));
    match memchr::memchr3(0x1b, b'#', 0, line.as_bytes()) {
        Some(_) => NOISE.replace_all(line, "").replace("#011", "\t").into(),
        None => line.into(),
    }
}
