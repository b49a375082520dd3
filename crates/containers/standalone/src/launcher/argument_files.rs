//! The words of an `@argfile`.

/// Splits at blanks outside quotes. `#` starts a comment, and inside quotes a backslash escapes or continues the line.
pub(crate) fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\n' | '\r', _) | (' ' | '\t' | '\x0c', None) => {
                quote = None;
                words.extend(word.take());
            }
            ('#', None) => {
                word = None;
                while characters.next_if(|next| !matches!(next, '\n' | '\r')).is_some() {}
            }
            ('"' | '\'', None) => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (_, Some(open)) if character == open => quote = None,
            ('\\', Some(_)) => match characters.next() {
                Some('\n' | '\r') => while characters.next_if(|next| next.is_ascii_whitespace()).is_some() {},
                escaped => word.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

fn unescape(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\x0c',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn quotes_comments_and_continuations() {
        let text = "# flags\r\n-cp \"my lib:\\\r\n   b.jar\" '' -Da=c:\\d # why\n\"e\\\\f\"";
        assert_eq!(words(text), ["-cp", "my lib:b.jar", "", "-Da=c:\\d", "e\\f"]);
    }
}
