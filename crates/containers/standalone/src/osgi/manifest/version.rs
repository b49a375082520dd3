//! Versions (Core 3.2.5).

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Version {
    /// Major, minor and micro.
    pub(crate) numbers: [u32; 3],
    qualifier: String,
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a version such as 1.2.3 or 1.2.3.beta-1");
        let mut version = Self::default();
        if text.trim().is_empty() {
            return Ok(version);
        }
        let mut parts = text.trim().splitn(4, '.');
        for (number, part) in version.numbers.iter_mut().zip(&mut parts) {
            *number = part.parse::<i32>().ok().and_then(|it| it.try_into().ok()).ok_or_else(invalid)?;
        }
        if let Some(qualifier) = parts.next() {
            let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            if qualifier.is_empty() || !qualifier.bytes().all(is_legal) {
                return Err(invalid());
            }
            qualifier.clone_into(&mut version.qualifier);
        }
        Ok(version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, micro] = self.numbers;
        write!(f, "{major}.{minor}.{micro}")?;
        if self.qualifier.is_empty() { Ok(()) } else { write!(f, ".{}", self.qualifier) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_as_numbers_and_qualifiers_as_text() {
        let ascending = ["", "1", "1.0.0.B", "1.0.0.a", "1.9", " 1.10 "].map(|it| it.parse::<Version>().unwrap());
        assert!(ascending.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn maven_versions_are_refused() {
        for text in ["1.0-SNAPSHOT", "1.", "1.0.0.", "1.0.0.a.b", "-1", "v1", "2147483648"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
