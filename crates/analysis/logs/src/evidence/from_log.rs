//! Evidence from the lines of `-verbose:class` and `-Xlog:class+load`, alone or among the container's own.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::recording::{Recorder, bounded};
use super::{OWN_CLASSES, Order, SeenSource};
use crate::context::{self, Event};
use crate::loads::Definition;
use crate::pattern;

/// Classes that Tomcat loads for its first request. They end the start in a log that has only classes, and in
/// one where an application has silenced Tomcat.
const FIRST_REQUEST: &[&str] = &["org.apache.coyote.http11.Http11Processor", "org.apache.coyote.ajp.AjpProcessor"];
/// What reports call the application in an executable jar.
const EXECUTABLE: &str = "app";
/// How many webapps can be starting at once.
const MOST_STARTING: usize = 256;

#[derive(Default)]
pub(super) struct Reader {
    has_started: bool,
    /// The webapps that are being deployed into the running server.
    starting: Vec<String>,
}

impl Reader {
    pub(super) fn take(&mut self, line: &str, recorder: &mut Recorder) {
        if let Some(definition) = Definition::in_line(line) {
            return self.define(&definition, recorder);
        }
        self.has_started |= context::is_end_of_start(line);
        match context::event(line) {
            Some(Event::Starts(webapp)) if self.has_started && self.starting.len() < MOST_STARTING => {
                recorder.forget(&webapp);
                self.starting.push(webapp);
            }
            Some(Event::Started(webapp)) => self.starting.retain(|other| *other != webapp),
            Some(Event::FailedToStart(webapp)) => recorder.note_failure(webapp),
            _ => {}
        }
    }

    fn define(&mut self, definition: &Definition, recorder: &mut Recorder) {
        if definition.class == "java.lang.Object" {
            *self = Self::default();
            recorder.begin_run(Order::Whole);
        }
        self.has_started |= FIRST_REQUEST.contains(&definition.class);
        if let Some(source) = source_of(definition) {
            let is_starting = matches!(&source, SeenSource::Webapp { webapp, .. } if self.starting.contains(webapp));
            recorder.add(definition.class, source, !self.has_started || is_starting);
        }
    }
}

/// `None` for a class that was generated.
fn source_of(definition: &Definition) -> Option<SeenSource> {
    let source = definition.source;
    if definition.is_from_file() {
        return source_at(&percent_decode_str(source).decode_utf8_lossy());
    }
    // An application's own archive of class data hides the jars. The JDK's has no suffix.
    if source.starts_with("shared objects file (top)") {
        return Some(SeenSource::Loader { number: 0 });
    }
    // Java 8 gives a path, and no URL, for what the bootstrap loader reads.
    let is_jdk = source.starts_with("jrt:") || source.starts_with("shared objects file") || source.ends_with(".jar");
    is_jdk.then_some(SeenSource::Jdk)
}

fn source_at(url: &str) -> Option<SeenSource> {
    // The code source of a packed WAR's own classes is the WAR. `*/` and `!/` lead into an archive.
    static IN_WEBAPP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([^/\\]+?)[!*]?(?:[/\\]WEB-INF[/\\]|(?<packed>\.war)[!*]?/?$)"));
    // Spring Boot's loader writes `app.jar!/BOOT-INF` or `app.war/!WEB-INF`, and has only one application.
    static UNDER_LAUNCHER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[/\\!]BOOT-INF[/\\]|/!WEB-INF/"));
    let path = url.trim_end_matches(['/', '\\', '!', '*']);
    let name = bounded(path.rsplit(['/', '\\', ':']).next()?)?;
    let is_jar = [".jar", ".zip"].iter().any(|suffix| name.to_ascii_lowercase().ends_with(suffix));
    let jar = if is_jar { name } else { OWN_CLASSES };
    if UNDER_LAUNCHER.is_match(url) {
        return Some(SeenSource::Webapp { webapp: EXECUTABLE.to_owned(), jar: jar.to_owned() });
    }
    if let Some(found) = IN_WEBAPP.captures(url) {
        let webapp = context::context_path(bounded(&found[1])?);
        return Some(SeenSource::Webapp { webapp, jar: jar.to_owned() });
    }
    if path.contains("/jre/lib/ext/") {
        return Some(SeenSource::Jdk);
    }
    Some(SeenSource::Server { jar: if is_jar { name.to_owned() } else { format!("{name}/") } })
}
