//! Turns the parser's complaints into messages for people.

use std::ops::Range;
use std::path::Path;

use deployment::{InputError, Place, did_you_mean};
use loader::Location;

const LONGEST_OPTION_NAME: usize = 256;

pub(crate) fn describe(error: &toml::de::Error, file: &Path, text: &str) -> InputError {
    let described = unknown_word(error.message()).unwrap_or_else(|| InputError::new(without_secrets(error.message())));
    let Some(span) = error.span() else { return described.at(Place::new(Location::new(file), None)) };
    let (described, span) = match odd_space_near(text, &span) {
        Some((name, at)) if text.parse::<toml::Table>().is_err() => {
            let error = InputError::new(format!("this is {name}, which TOML does not take for a space"));
            (error.with_help("type a plain space in its place; text that is copied from a page often has these"), at)
        }
        Some((name, _)) if described.help.is_none() => (described.with_help(format!("this has {name} in it")), span),
        _ => (described, span),
    };
    described.in_text(Location::new(file), &without_secrets(text), span)
}

/// `text` with stars over the values of `-D` options and the arguments of agents. Every offset stays as it is.
pub(crate) fn without_secrets(text: &str) -> String {
    let mut shown = text.as_bytes().to_vec();
    for (start, _) in ["-D", "-javaagent:", "-agentlib:"].into_iter().flat_map(|option| text.match_indices(option)) {
        let opening = text[..start].chars().next_back().unwrap_or(' ');
        // A name is short, and the search must not be quadratic on a long line.
        let name = text[start..].bytes().take(LONGEST_OPTION_NAME).take_while(|byte| !b" \n\"'".contains(byte));
        let equals = name.into_iter().position(|byte| byte == b'=');
        let Some(equals) = equals.filter(|_| !opening.is_alphanumeric() && shown[start] == b'-') else { continue };
        // A quote inside a password is a likely mistake, so only one before a comma or bracket ends the value.
        let value = &mut shown[start + equals + 1..];
        let ends_at =
            |at: &usize| matches!(value[*at..], [b'\r' | b'\n', ..] | [b'"' | b'\'', b',' | b']' | b'\r' | b'\n', ..]);
        let end = (0..value.len()).find(ends_at).unwrap_or(value.len());
        value[..end].fill(b'*');
    }
    String::from_utf8_lossy(&shown).into_owned()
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
