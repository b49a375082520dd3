//! Turns the parser's complaints into messages for people.

use std::path::Path;

use deployment::{InputError, Place};
use loader::Location;

/// The help for a misspelt word, if one of `candidates` is close to it.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let word = plain(word);
    let distances = candidates.into_iter().map(|known| (strsim::damerau_levenshtein(&word, &plain(known)), known));
    let (distance, closest) = distances.min()?;
    (distance <= word.len().div_ceil(3)).then(|| format!("did you mean `{closest}`?"))
}

pub(crate) fn describe(error: &toml::de::Error, file: &Path, text: &str) -> InputError {
    let described = unknown_word(error.message()).unwrap_or_else(|| InputError::new(error.message()));
    match error.span() {
        Some(span) => described.in_text(Location::new(file), text, span),
        None => described.at(Place::new(Location::new(file), None)),
    }
}

/// Serde names an unknown key and the known ones only in the text of its message.
fn unknown_word(message: &str) -> Option<InputError> {
    let (kind, rest) = [("key", "unknown field `"), ("value", "unknown variant `")]
        .into_iter()
        .find_map(|(kind, prefix)| Some((kind, message.strip_prefix(prefix)?)))?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let help = did_you_mean(word, known.iter().copied()).unwrap_or_else(|| format!("expected {expected}"));
    Some(InputError::new(format!("unknown {kind} `{word}`")).with_help(help))
}
