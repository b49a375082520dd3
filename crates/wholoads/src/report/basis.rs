//! Which JDK and container a report is about.

use std::fmt;
use std::path::Path;

use deployment::Deployment;
use diagnose::MovedClasses;
use loader::image_root;
use schemars::JsonSchema;
use serde::Serialize;

use crate::output::{Output, Text, counted, style};

/// The version of the JSON reports. It rises when a field changes its meaning or goes, not when one is added.
pub(crate) const FORMAT_VERSION: u32 = 1;
/// How many groups of classes that a what-if moves are named in text.
const MOVES_SHOWN: usize = 8;

/// What a report's answers rest on.
#[derive(Serialize, JsonSchema, Clone, Debug)]
pub(crate) struct Basis {
    /// The version of this format. Fields may be added within a version.
    format_version: u32,
    /// The folder that relative paths start from.
    root: String,
    jdk: Component,
    container: Component,
    /// What was learnt from an image or a server's own files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    found: Vec<String>,
    /// What was taken from a project's build, or chosen for want of a setting.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assumed: Vec<String>,
    /// The changes that were tried on top of what is on disk.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    what_if: Vec<String>,
    /// What those changes do to classes. Only `check` works it out.
    #[serde(skip)]
    moved: Vec<MovedClasses>,
}

/// A JDK or a container.
#[derive(Serialize, JsonSchema, Clone, Debug)]
pub(crate) struct Component {
    name: String,
    version: String,
    /// The installation that was read; null for an index.
    home: Option<String>,
    /// What stands in for an installation, where that is not an index of the container itself.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    stand_in: Option<String>,
}

impl Component {
    pub(crate) fn new(name: &str, version: &str, home: Option<&Path>) -> Self {
        let home = home.map(|home| image_root::shown(home).display().to_string());
        Self { name: name.to_owned(), version: version.to_owned(), home, stand_in: None }
    }

    fn standing_in(self, stand_in: &Option<String>) -> Self {
        Self { stand_in: stand_in.clone(), ..self }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.name, self.version).trim_end())?;
        match (&self.home, &self.stand_in) {
            (Some(home), _) => write!(f, " (installed at {home})"),
            (None, Some(stand_in)) => write!(f, " ({stand_in})"),
            (None, None) if self.version.is_empty() => Ok(()),
            (None, None) => f.write_str(" (from an index)"),
        }
    }
}

impl Basis {
    pub(crate) fn new(deployment: &Deployment, what_if: Vec<String>) -> Self {
        let (jdk, platform) = (deployment.world.jdk(), &deployment.platform);
        Self {
            format_version: FORMAT_VERSION,
            root: image_root::shown(&deployment.root).display().to_string(),
            jdk: Component::new("Java", jdk.version(), jdk.home()),
            container: Component::new(&platform.name, &platform.version, platform.home.as_deref())
                .standing_in(&platform.stand_in),
            found: platform.found.clone(),
            assumed: platform.assumed.clone(),
            what_if,
            moved: Vec::new(),
        }
    }

    pub(crate) fn of_report(report: &diagnose::Report, what_if: Vec<String>, moved: Vec<MovedClasses>) -> Self {
        let component =
            |of: &diagnose::Basis| Component::new(&of.name, &of.version, of.home.as_deref()).standing_in(&of.stand_in);
        let (jdk, container) = (component(&report.jdk), component(&report.container));
        Self {
            format_version: FORMAT_VERSION,
            root: report.root.display().to_string(),
            jdk,
            container,
            found: report.found.clone(),
            assumed: report.assumed.clone(),
            what_if,
            moved,
        }
    }

    pub(crate) fn what_if(&self) -> &[String] {
        &self.what_if
    }

    pub(crate) fn moved(&self) -> &[MovedClasses] {
        &self.moved
    }

    /// The first lines of a text report.
    pub(crate) fn print(&self, out: &mut Output) {
        self.print_known(out);
        self.print_assumed(out);
    }

    /// For a report that gives these with its verdict.
    pub(crate) fn print_assumed(&self, out: &mut Output) {
        for sentence in &self.assumed {
            out.wrapped(Text::styled(style::WARNING, "assumed").then(": "), sentence);
        }
    }

    pub(crate) fn print_known(&self, out: &mut Output) {
        out.wrapped("", Text::styled(style::FAINT, format_args!("{} on {}", self.container, self.jdk)));
        for sentence in &self.found {
            out.wrapped(Text::styled(style::NOTE, "found").then(": "), sentence);
        }
        if !self.what_if.is_empty() {
            out.wrapped(Text::styled(style::NOTE, "what if").then(": "), self.what_if.join("; "));
        }
        let label = Text::styled(style::NOTE, "moved").then(": ");
        self.moved.iter().take(MOVES_SHOWN).for_each(|moved| out.wrapped(label.clone(), &moved.summary));
        if self.moved.len() > MOVES_SHOWN {
            let more = counted(self.moved.len() - MOVES_SHOWN, "more jar");
            out.wrapped(label, format!("classes of {more}, which --format json lists"));
        }
    }
}

/// On one line, for formats that have a place for a title or a comment.
impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.container, self.jdk)?;
        self.assumed.iter().try_for_each(|sentence| write!(f, "; assumed: {sentence}"))?;
        self.what_if.iter().try_for_each(|change| write!(f, "; {change}"))
    }
}
