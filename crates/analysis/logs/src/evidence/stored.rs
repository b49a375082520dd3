//! The file that `wholoads seen` writes. docs/seen.md describes it.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::recording::{MOST_CLASSES, is_class_name, past_limit};
use super::{Evidence, Order, SeenLoad, SeenSource};

const FORMAT: &str = "wholoads-seen";
const VERSION: u32 = 1;
const MOST_BYTES: u64 = 64 << 20;
/// Enough of a file to tell whether it is one of these.
pub(super) const TELLING_BYTES: u64 = 256;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u32,
    order: Order,
    sources: Vec<SeenSource>,
    /// Each is the index of a source, a package, and the classes that loaded from there in a row: `3 a.b C D$1`.
    start: Vec<String>,
    request: Vec<String>,
}

pub(super) fn is_start_of_file(start: &[u8]) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r#"^\W*"format"\s*:\s*"{FORMAT}""#)).expect("the pattern is valid"));
    START.is_match(start)
}

pub(super) fn write(evidence: &Evidence) -> String {
    let file = File {
        format: FORMAT.to_owned(),
        version: VERSION,
        order: evidence.order,
        sources: evidence.sources.clone(),
        start: rows_of(&evidence.at_start),
        request: rows_of(&evidence.after_start),
    };
    serde_json::to_string_pretty(&file).expect("strings and numbers can be written") + "\n"
}

/// A class's package and its simple name. A dot stands for the unnamed package.
fn split(load: &SeenLoad) -> (&str, &str) {
    load.class.rsplit_once('.').unwrap_or((".", &load.class))
}

fn rows_of(loads: &[SeenLoad]) -> Vec<String> {
    let rows = loads.chunk_by(|one, next| one.source == next.source && split(one).0 == split(next).0);
    let text = |row: &[SeenLoad]| {
        let names: Vec<_> = row.iter().map(|load| split(load).1).collect();
        format!("{} {} {}", row[0].source, split(&row[0]).0, names.join(" "))
    };
    rows.map(text).collect()
}

pub(super) fn read(text: impl Read) -> io::Result<Evidence> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let mut bytes = Vec::new();
    if text.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB, the limit", MOST_BYTES >> 20)));
    }
    // A newer format may have keys that this one lacks, so its version is read first.
    let Header { version } = serde_json::from_slice(&bytes)?;
    if version != VERSION {
        return Err(io::Error::other(format!("it has format version {version}, and this wholoads reads {VERSION}")));
    }
    let file: File = serde_json::from_slice(&bytes)?;
    let at_start = loads_of(&file.start, file.sources.len())?;
    let after_start = loads_of(&file.request, file.sources.len())?;
    Ok(Evidence { order: file.order, sources: file.sources, at_start, after_start, failed_webapps: Vec::new() })
}

fn loads_of(rows: &[String], sources: usize) -> io::Result<Vec<SeenLoad>> {
    let mut loads = Vec::new();
    for row in rows {
        let damaged = || io::Error::other(format!("the row \"{row:.80}\" is not a source, a package and classes"));
        let mut words = row.split_whitespace();
        let source = words.next().and_then(|index| index.parse().ok()).filter(|&index| index < sources);
        let (source, package) = source.zip(words.next()).ok_or_else(damaged)?;
        for name in words {
            let class = if package == "." { name.to_owned() } else { format!("{package}.{name}") };
            if !is_class_name(&class) {
                return Err(damaged());
            }
            if loads.len() == MOST_CLASSES {
                return Err(past_limit());
            }
            loads.push(SeenLoad { class: class.into(), source });
        }
    }
    Ok(loads)
}
