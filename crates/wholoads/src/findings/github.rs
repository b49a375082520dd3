//! Workflow commands, which GitHub Actions shows as annotations.

use deployment::Deployment;
use diagnose::Severity;

use super::{View, plain_details, text, with_forward_slashes};
use crate::output::Output;

pub(super) fn print(view: &View, deployment: &Deployment, out: &mut Output) {
    for finding in view.shown(Severity::Warning) {
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let mut properties = format!("title={}", property(&format!("wholoads {}", finding.rule)));
        if let Some((file, line)) = view.file_of(finding) {
            properties += &format!(",file={}", property(&with_forward_slashes(&file)));
            properties.extend(line.map(|line| format!(",line={line}")));
        }
        let message = format!("{}\n{}", finding.title_with_webapp(), plain_details(finding));
        out.line(format!("::{command} {properties}::{}", data(message.trim_end())));
    }
    // Unwrapped, so that no text from a file can start a line and pass for a command.
    out.line(view.basis.to_string());
    out.line(text::summary(view, deployment));
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_name_cannot_end_its_command() {
        assert_eq!(super::property("a,b::c%\n::error.jar"), "a%2Cb%3A%3Ac%25%0A%3A%3Aerror.jar");
    }
}
