//! Everything that is written to the terminal goes through here.

mod error;
mod progress;
mod text;

use std::io::{self, BufWriter, Stdout, Write};

use anstream::AutoStream;
use serde::Serialize;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

pub(crate) use self::progress::Progress;
pub(crate) use self::text::{Text, counted, escape, style};

/// The width of text that goes to a file or a pipe, and the most that is used of a terminal.
const WIDEST: usize = 120;
const NARROWEST: usize = 40;
const BUFFER_BYTES: usize = 64 << 10;

/// Buffered standard output. A failed write is kept for [`finish`](Self::finish), so that a command whose reader
/// has gone still ends with the status of its result.
pub(crate) struct Output {
    text: BufWriter<AutoStream<Stdout>>,
    width: usize,
    progress: Progress,
    written: io::Result<()>,
    /// Takes the lines in place of standard output.
    captured: Option<String>,
}

impl Output {
    pub(crate) fn new(progress: Progress) -> Self {
        let columns = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        Self {
            text: BufWriter::with_capacity(BUFFER_BYTES, anstream::stdout()),
            width: columns.unwrap_or(WIDEST).clamp(NARROWEST, WIDEST),
            progress,
            written: Ok(()),
            captured: None,
        }
    }

    /// The lines that `print` writes, without colour, and wrapped alike on every terminal.
    pub(crate) fn capture(print: impl FnOnce(&mut Self)) -> String {
        let mut out = Self { width: WIDEST, captured: Some(String::new()), ..Self::new(Progress::new()) };
        print(&mut out);
        anstream::adapter::strip_str(&out.captured.unwrap_or_default()).to_string()
    }

    /// The progress line on standard error, which goes away when a result is written.
    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }

    /// One line, however long.
    pub(crate) fn line(&mut self, text: impl Into<Text>) {
        self.write_line(text.into().as_ansi());
    }

    /// `text` after `label`, wrapped at spaces, with later lines indented to where the text starts.
    pub(crate) fn wrapped(&mut self, label: impl Into<Text>, text: impl Into<Text>) {
        self.wrap(label.into(), text.into(), WordSeparator::AsciiSpace);
    }

    /// As [`wrapped`](Self::wrapped), for items that commas separate, each of which stays on one line.
    pub(crate) fn listed(&mut self, label: impl Into<Text>, items: &[String]) {
        let at_commas = WordSeparator::Custom(|line| Box::new(line.split_inclusive(", ").map(Word::from)));
        self.wrap(label.into(), items.join(", ").into(), at_commas);
    }

    fn wrap(&mut self, label: Text, text: Text, separator: WordSeparator) {
        // textwrap leaves out the indent of an empty line, and with it the label.
        if text.as_ansi().is_empty() {
            return self.line(label);
        }
        let indent = " ".repeat(label.width().min(self.width / 4));
        let options = Options::new(self.width).initial_indent(label.as_ansi()).subsequent_indent(&indent);
        // Paths and class names stay whole, so that they can be copied.
        let options = options.break_words(false).word_separator(separator);
        for line in textwrap::wrap(text.as_ansi(), options.word_splitter(WordSplitter::NoHyphenation)) {
            self.write_line(&line);
        }
    }

    /// Indented rows whose cells line up. The last cell of each row wraps.
    pub(crate) fn table<const COLUMNS: usize>(&mut self, indent: usize, rows: Vec<[Text; COLUMNS]>) {
        let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..COLUMNS - 1).map(width_of).collect();
        for row in &rows {
            let mut label = Text::new().padded(indent);
            // A column that is empty in every row takes no space.
            for (cell, width) in row.iter().zip(&widths).filter(|&(_, &width)| width > 0) {
                label = label.then(cell.clone().padded(width + 2));
            }
            self.wrapped(label, row[COLUMNS - 1].clone());
        }
    }

    /// One JSON value on one line, written as it is serialised.
    pub(crate) fn json(&mut self, value: &impl Serialize) {
        self.document(|writer| {
            serde_json::to_writer(&mut *writer, value)?;
            writeln!(writer)
        });
    }

    /// Bytes for another program, which `write` escapes by the rules of their format.
    pub(crate) fn document(&mut self, write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) {
        self.attempt(|text| {
            text.flush()?;
            let mut writer = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
            write(&mut writer)?;
            writer.flush()
        });
    }

    /// Flushes, for a command that goes on running, and says whether anyone still reads.
    pub(crate) fn has_reader(&mut self) -> bool {
        self.attempt(Write::flush);
        self.written.is_ok()
    }

    /// Flushes, and gives the first failed write, unless the reader only stopped listening.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.attempt(Write::flush);
        match std::mem::replace(&mut self.written, Ok(())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }

    fn write_line(&mut self, line: &str) {
        match &mut self.captured {
            Some(captured) => captured.extend([line.trim_end(), "\n"]),
            None => self.attempt(|text| writeln!(text, "{}", line.trim_end())),
        }
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<AutoStream<Stdout>>) -> io::Result<()>) {
        if self.written.is_ok() {
            self.progress.clear();
            self.written = write(&mut self.text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_whose_last_cell_is_empty_keeps_its_others() {
        let rows = vec![["/shop", "a.jar", ""].map(Text::from), ["common", "b.jar", "1.0"].map(Text::from)];
        assert_eq!(Output::capture(|out| out.table(2, rows)), "  /shop   a.jar\n  common  b.jar  1.0\n");
    }
}
