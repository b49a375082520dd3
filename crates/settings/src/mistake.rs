//! Turns the parser's complaints into messages for people.

use std::ops::Range;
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
    let Some(span) = error.span() else { return described.at(Place::new(Location::new(file), None)) };
    let (described, span) = match odd_space_near(text, &span) {
        Some((name, at)) if text.parse::<toml::Table>().is_err() => {
            let error = InputError::new(format!("this is {name}, which TOML does not take for a space"));
            (error.with_help("type a plain space in its place; text that is copied from a page often has these"), at)
        }
        Some((name, _)) if described.help.is_none() => (described.with_help(format!("this has {name} in it")), span),
        _ => (described, span),
    };
    described.in_text(Location::new(file), text, span)
}

/// The name and the place of a character that looks like a space, or like nothing, in `span` or right before it.
fn odd_space_near(text: &str, span: &Range<usize>) -> Option<(String, Range<usize>)> {
    let characters = text.char_indices().map(|(at, character)| (character, at..at + character.len_utf8()));
    characters.filter(|(_, at)| span.start <= at.end && at.start <= span.end).find_map(|(character, at)| {
        let kind = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
            '\u{200b}' | '\u{2060}' => "a zero-width space",
            _ if character.is_whitespace() && !character.is_ascii() => "a Unicode space",
            _ => return None,
        };
        Some((format!("{kind} (U+{:04X})", u32::from(character)), at))
    })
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
