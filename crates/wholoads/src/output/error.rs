//! What goes to standard error: remarks, and bad input shown at its line.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use deployment::InputError;

use super::{Output, escape, style};
use crate::report::ErrorReport;

impl Output {
    /// A remark on standard error, which leaves standard output to the result.
    pub(crate) fn aside(&mut self, remark: impl AsRef<str>) {
        self.attempt(Write::flush);
        _ = writeln!(anstream::stderr(), "{0}note{0:#}: {1}", style::NOTE, escape(remark.as_ref()));
    }

    /// Reports `error` to people on standard error, or as JSON on standard output.
    pub(crate) fn input_error(&mut self, error: &InputError, as_json: bool) {
        if as_json {
            return self.json(&ErrorReport::new(error));
        }
        self.attempt(Write::flush);
        _ = writeln!(anstream::stderr(), "{}", rendered(error));
    }
}

fn rendered(error: &InputError) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let file = error.place.as_ref().map(|place| escape(&place.file.relative_to(&here)).into_owned());
    // The renderer needs a span that lies within the text, between characters.
    let excerpt = error.excerpt.as_deref().filter(|(text, span)| !text.is_empty() && text.get(span.clone()).is_some());
    let line = error.place.as_ref().and_then(|place| place.line).map(|line| format!(":{line}")).unwrap_or_default();
    let title = match (&file, excerpt) {
        (Some(file), None) => format!("{file}{line}: {}", error.message.trim_end()),
        _ => error.message.trim_end().to_owned(),
    };
    let snippet = excerpt.map(|(text, span)| {
        Snippet::source(text.as_str()).path(file.as_deref()).annotation(AnnotationKind::Primary.span(span.clone()))
    });
    let mut report = Renderer::styled().render(&[Level::ERROR.primary_title(escape(&title)).elements(snippet)]);
    if let Some(help) = &error.help {
        report += &format!("\n  {0}help{0:#}: {1}", style::NOTE, escape(help));
    }
    report
}
