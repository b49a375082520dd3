//! Places in users' files, and input that cannot be used.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use loader::{Location, ReadError, image_root};

/// A file, and a line in it.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Place {
    pub file: Location,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl Place {
    pub fn new(file: Location, line: Option<u32>) -> Self {
        Self { file, line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Input that leaves nothing to analyse.
#[derive(Clone, Debug)]
pub struct InputError {
    pub message: String,
    pub place: Option<Box<Place>>,
    /// The text of the file and the bytes in it that are at fault, to show the line. The text is empty if it
    /// may hold secrets.
    pub excerpt: Option<Box<(String, Range<usize>)>>,
    pub help: Option<String>,
}

impl InputError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: image_root::shown_in(&message.into()), place: None, excerpt: None, help: None }
    }

    /// An error about a file as a whole.
    pub fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self::new(message).at(Place::new(Location::new(file), None))
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }

    /// Points at `span` of `text`, the contents of `file`.
    pub fn in_text(self, file: Location, text: &str, span: Range<usize>) -> Self {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() as u32;
        Self { excerpt: Some(Box::new((text.to_owned(), span))), ..self.at(Place::new(file, Some(line))) }
    }

    /// Keeps the line's number and forgets its text, which may hold a password.
    pub fn without_text(self) -> Self {
        Self { excerpt: self.excerpt.map(|_| Box::default()), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for InputError {}

impl From<ReadError> for InputError {
    fn from(error: ReadError) -> Self {
        Self::new(error.problem).at(Place::new(error.location, None))
    }
}

/// The help for a misspelt word, if one of `candidates` is close to it.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let word = plain(word);
    let distances = candidates.into_iter().map(|known| (strsim::damerau_levenshtein(&word, &plain(known)), known));
    let (distance, closest) = distances.min()?;
    (distance <= word.len().div_ceil(3)).then(|| format!("did you mean `{closest}`?"))
}
