//! The variables of a script that is read and not run, and the lines whose effect on them is not known.

use std::collections::BTreeMap;

/// Stands for text that only running the script would give.
pub const UNKNOWN: char = '\u{fffc}';
pub const MAX_VALUE_BYTES: usize = 1 << 20;
/// Of all values together.
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// Options that do not bear on class loading, whatever their value.
const TUNING_OPTIONS: [&str; 5] = ["-Xm", "-Xss", "-XX:", "-Xlog", "-agentlib:jdwp"];

/// True, false, or not known.
pub type Truth = Option<bool>;

pub fn both(one: Truth, other: Truth) -> Truth {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

pub fn not(truth: Truth) -> Truth {
    truth.map(|it| !it)
}

#[derive(Clone, Default, Debug)]
pub struct Variables {
    pub values: BTreeMap<String, String>,
    /// Those that bear on class loading. What is not known of them is left out and reported.
    watched: &'static [&'static str],
    /// By line, so that a line is reported once. The script's own text is never quoted, since it may hold a password.
    pub doubts: BTreeMap<u32, String>,
    assigned_bytes: usize,
}

impl Variables {
    /// The `watched` variables are empty unless `values` has them.
    pub fn new(mut values: BTreeMap<String, String>, watched: &'static [&'static str]) -> Self {
        for name in watched {
            values.entry((*name).to_owned()).or_default();
        }
        Self { values, watched, ..Self::default() }
    }

    pub fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    /// Sets a variable in a line that `runs`, or may.
    pub fn assign(&mut self, name: &str, value: &str, runs: Truth, line: u32) {
        let matters = self.watched.contains(&name);
        if matters && runs.is_none() {
            return self.doubt(line, format!("whether this line sets {name} is not known: it is left out"));
        }
        self.assigned_bytes += value.len();
        let is_too_long = value.len() > MAX_VALUE_BYTES || self.assigned_bytes > MAX_TOTAL_BYTES;
        let value = if runs.is_none() || is_too_long { UNKNOWN.to_string() } else { value.to_owned() };
        if matters && unknown_parts(&value) > unknown_parts(self.get(name)) {
            self.doubt(line, format!("a part of {name} comes from a command or the environment: it is left out"));
        }
        self.values.insert(name.to_owned(), value);
    }

    pub fn doubt(&mut self, line: u32, doubt: impl Into<String>) {
        self.doubts.entry(line).or_insert_with(|| doubt.into());
    }

    /// Whether the script has made so much text that no more should be expanded.
    pub fn is_spent(&self) -> bool {
        self.assigned_bytes > MAX_TOTAL_BYTES
    }
}

/// Whether the option only tunes the JVM, so that its value need not be known.
pub fn is_tuning_option(option: &str) -> bool {
    TUNING_OPTIONS.iter().any(|start| option.starts_with(start))
}

fn unknown_parts(value: &str) -> usize {
    value.split_whitespace().filter(|word| !is_tuning_option(word)).map(|word| word.matches(UNKNOWN).count()).sum()
}
