//! The classes that one good run of a JVM loaded, from its log, from `jcmd`, or from a file that keeps either.

mod from_log;
mod jcmd;
mod recording;
mod stored;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::lines;
use recording::Recorder;

/// Which classes one run loaded, and from where. It holds names of classes, jars and webapps, and nothing else.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
pub struct Evidence {
    pub order: Order,
    pub sources: Vec<SeenSource>,
    /// What loaded while the server or a webapp started. `jcmd` does not say when, so all of its classes are here.
    pub at_start: Vec<SeenLoad>,
    pub after_start: Vec<SeenLoad>,
    /// The webapps that failed to start. Their classes are left out, since their run was not good.
    pub failed_webapps: Vec<String>,
}

/// How much the order of the loads says.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// It is the order of events, as in a log.
    #[default]
    Whole,
    /// It is the order of events within each source, as `VM.classloaders` has it.
    WithinSource,
    None,
}

/// Where classes came from.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum SeenSource {
    Jdk,
    /// A jar outside any webapp, or a class folder, which ends in a slash.
    Server {
        jar: String,
    },
    /// A jar of a webapp, or [`OWN_CLASSES`]. The webapp's path is what the name of its folder or WAR suggests.
    Webapp {
        webapp: String,
        jar: String,
    },
    /// A class loader of which nothing else is known.
    Loader {
        number: u32,
    },
}

/// What stands in the place of a jar's name for a webapp's own classes.
pub const OWN_CLASSES: &str = "WEB-INF/classes";

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct SeenLoad {
    /// With dots.
    pub class: Box<str>,
    /// An index into the sources.
    pub source: usize,
}

impl Evidence {
    /// Reads any of the kinds of evidence, plain or gzipped. Of a log with several runs, it takes the last.
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut text = lines::text_of(input)?;
        let mut start = Vec::new();
        text.by_ref().take(stored::TELLING_BYTES).read_to_end(&mut start)?;
        let text = start.as_slice().chain(text);
        if stored::is_start_of_file(&start) {
            return stored::read(text);
        }
        let mut recorder = Recorder::default();
        let mut log = from_log::Reader::default();
        let mut listing = jcmd::Reader::default();
        lines::for_each(text, &mut |_, line| {
            if !listing.take(line, &mut recorder) {
                log.take(line, &mut recorder);
            }
        })?;
        recorder.finish()
    }

    /// Whether a file that starts so was written by [`to_stored`](Self::to_stored).
    pub fn is_stored(start: &[u8]) -> bool {
        stored::is_start_of_file(start)
    }

    /// The compact, versioned file.
    pub fn to_stored(&self) -> String {
        stored::write(self)
    }

    /// Every load, the earliest first.
    pub fn loads(&self) -> impl Iterator<Item = &SeenLoad> {
        self.at_start.iter().chain(&self.after_start)
    }
}
