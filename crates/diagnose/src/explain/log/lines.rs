//! From the bytes of a log to the lines that the JVM wrote.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;
use serde_json::Value;

use crate::explain::pattern;

/// The rest of a longer line is passed over. A whole trace on one line, as in a JSON log, fits many times.
const LONGEST_LINE: usize = 1 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// Gives `take` each line with its number. The lines of a trace that was logged as one line share a number.
pub(super) fn for_each(input: impl Read, take: &mut dyn FnMut(u64, &str)) -> io::Result<()> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, decoded);
    let (mut line, mut number, mut after_return) = (Vec::new(), 0, false);
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            unwrap(&String::from_utf8_lossy(&line), &mut |text| take(number + 1, text));
            return Ok(());
        }
        let end = memchr::memchr2(b'\n', b'\r', buffer);
        let part = &buffer[..end.unwrap_or(buffer.len())];
        line.extend_from_slice(&part[..part.len().min(LONGEST_LINE - line.len())]);
        if number == 0 && line.starts_with(b"\x1f\x8b") {
            return Err(io::Error::other("it is compressed; pipe it through zcat"));
        }
        if let Some(end) = end {
            if !(after_return && line.is_empty() && buffer[end] == b'\n') {
                number += 1;
                unwrap(&String::from_utf8_lossy(&line), &mut |text| take(number, text));
            }
            after_return = buffer[end] == b'\r';
            line.clear();
        }
        let used = end.map_or(buffer.len(), |end| end + 1);
        reader.consume(used);
    }
}

/// Undoes what Docker, JSON encoders and syslog do to a record.
fn unwrap(line: &str, take: &mut dyn FnMut(&str)) {
    static ESCAPED_BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"#012|\\n\\t"));
    let record = line.ends_with('}').then(|| serde_json::from_str::<Value>(&line[line.find("{\"")?..]).ok()).flatten();
    if let Some(record) = record {
        let mut texts = Vec::new();
        strings_in(&record["log"], &mut texts);
        if texts.is_empty() {
            strings_in(&record, &mut texts);
        }
        // The short fields say where the record comes from, so they go before the trace.
        let (long, short): (Vec<_>, Vec<_>) = texts.into_iter().partition(|text| text.trim_end().contains('\n'));
        take(&plain(short.join(" ").trim_end()));
        long.iter().flat_map(|text| text.lines()).for_each(|line| take(&plain(line)));
    } else if memchr::memchr2(b'#', b'\\', line.as_bytes()).is_some() && ESCAPED_BREAK.is_match(line) {
        let text = line.replace("#012", "\n").replace("\\r\\n", "\n").replace("\\n", "\n").replace("\\t", "\t");
        text.lines().for_each(|line| take(&plain(line)));
    } else {
        take(&plain(line));
    }
}

fn strings_in<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Object(fields) => fields.values().for_each(|field| strings_in(field, texts)),
        _ => {}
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
