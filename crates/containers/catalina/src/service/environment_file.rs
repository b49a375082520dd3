//! A file that a unit names with `EnvironmentFile=`. It looks like a script, but has no commands and expands nothing.

use std::collections::BTreeMap;

pub(super) fn variables(text: &str) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (line, next_lines) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = match line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            Some((name, _)) => {
                let (value, after) = value_at(&rest[name.len() + 1..]);
                // So `export NAME=value` sets nothing.
                if !name.trim_end().contains(char::is_whitespace) {
                    variables.insert(name.trim_end().to_owned(), value);
                }
                after
            }
            None => next_lines,
        }
        .trim_start();
    }
    variables
}

/// The value that `text` starts with, and the lines after it.
fn value_at(text: &str) -> (String, &str) {
    let mut value = String::new();
    let mut quote = None;
    // Once a value has gone on without a quote, later ones are plain text.
    let mut is_bare = false;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\n', None) => break,
            (' ' | '\t', None) if !is_bare => {}
            ('"' | '\'', None) if !is_bare => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            ('\\', None | Some('"')) => match characters.next() {
                Some('\n') | None => {}
                Some(other) if quote.is_some() && !"\"\\`$".contains(other) => value.extend(['\\', other]),
                Some(other) => value.push(other),
            },
            _ => {
                is_bare |= quote.is_none();
                value.push(character);
            }
        }
    }
    let value = if is_bare { value.trim_end().to_owned() } else { value };
    (value, characters.as_str())
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_not_shell_words() {
        let text = "# A=no\nA=-Da -Db=\"c\" \nB = \"x \\\"y\\\"\n z\"\nexport C=no\n\nD='$A'\nE=one \\\ntwo";
        let pairs = [("A", "-Da -Db=\"c\""), ("B", "x \"y\"\n z"), ("D", "$A"), ("E", "one two")];
        assert_eq!(super::variables(text), pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into());
    }
}
