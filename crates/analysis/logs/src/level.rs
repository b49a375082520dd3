//! How grave a record says that it is.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Information,
    Warning,
    Error,
}

/// The last level in the start of a record, and what follows it. Wrappers put a level of their own before each line.
fn level_in(text: &str) -> Option<(Level, &str)> {
    static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:(INFO(?:S|RMATION|RMACIÓN)?|CONFIG|FINE(?:R|ST)?|DEBUG|TRACE)|(WARN(?:ING)?)|SEVERE|ERROR|FATAL)\b",
        )
    });
    let found = LEVEL.captures_iter(text).last()?;
    let level = match (found.get(1), found.get(2)) {
        (Some(_), _) => Level::Information,
        (_, Some(_)) => Level::Warning,
        _ => Level::Error,
    };
    Some((level, &text[found.get(0)?.end()..]))
}

pub(crate) fn is_error(record: &str) -> bool {
    level_in(record).is_some_and(|(level, _)| level == Level::Error)
}

/// Whether an exception after `prefix` is only named in a sentence for information, as code does that has caught it:
/// `INFO Cluster RuleSet not found due to [`.
pub(crate) fn is_remark(prefix: &str) -> bool {
    static SENTENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{L}\s+\p{L}+[.,:]?\s*[\[('\x22]?$"));
    level_in(prefix).is_some_and(|(level, rest)| level == Level::Information && SENTENCE.is_match(rest))
}
