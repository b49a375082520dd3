//! Styled text in which nothing that came from a file can act on the terminal.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::Style;

pub(crate) mod style {
    use anstyle::{AnsiColor, Style};

    pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
    pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
    pub(crate) const NOTE: Style = AnsiColor::Cyan.on_default().bold();
    pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
    pub(crate) const STRONG: Style = Style::new().bold();
    pub(crate) const FAINT: Style = Style::new().dimmed();
}

/// One line of text. All that is put in is [`escape`]d.
#[derive(Clone, Default, Debug)]
pub(crate) struct Text(String);

impl Text {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn styled(style: Style, text: impl Display) -> Self {
        let mut styled = Self::new();
        let text = text.to_string();
        if !text.is_empty() {
            _ = write!(styled.0, "{style}{}{style:#}", escape(&text));
        }
        styled
    }

    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.push_str(&more.into().0);
        self
    }

    /// With spaces added until it is `width` columns wide.
    pub(crate) fn padded(mut self, width: usize) -> Self {
        self.0.extend(std::iter::repeat_n(' ', width.saturating_sub(self.width())));
        self
    }

    pub(crate) fn width(&self) -> usize {
        textwrap::core::display_width(&self.0)
    }

    pub(super) fn as_ansi(&self) -> &str {
        &self.0
    }
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(text: T) -> Self {
        Self(escape(text.as_ref()).into_owned())
    }
}

/// `text` with control characters, and those that reorder a line, written as Rust writes them: `\n`, `\u{1b}`.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// `1 error`, `2 errors`, `3 classes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_files_cannot_act_on_the_terminal() {
        let text = Text::from("a\u{1b}[2J\r\n\u{202e}é.jar");
        assert_eq!(text.as_ansi(), r"a\u{1b}[2J\r\n\u{202e}é.jar");
    }

    #[test]
    fn styles_take_no_columns() {
        assert_eq!(Text::styled(style::ERROR, "error").padded(7).then("x").width(), 8);
    }
}
