//! The containers, and which of them a deployment runs on.

use std::path::Path;

use catalina::{Tomcat, javax_apis};
use deployment::{Container, InputError};
use loader::Library;
use servers::{jetty, weblogic};
use settings::{Overrides, Settings};
use standalone::custom::{Extended, PlainJvm};
use standalone::executable::{Executable, is_executable};

use super::select;

/// Opens a path whose settings have been read.
type Opener = fn(&Path, &Settings, &Overrides, &Library) -> Result<Box<dyn Container>, InputError>;

/// The values of `--container`, and of `container` in wholoads.toml.
const CONTAINERS: &[(&str, Opener)] = &[
    ("tomcat", |path, settings, overrides, library| {
        Ok(Box::new(Tomcat::with_settings(path, settings.clone(), overrides, library)?))
    }),
    ("jetty", |path, settings, overrides, library| jetty::open(path, settings, overrides, library, javax_apis)),
    ("weblogic", |path, settings, overrides, library| weblogic::open(path, settings, overrides, library, javax_apis)),
    ("osgi", |_, settings, overrides, library| {
        Ok(Box::new(standalone::osgi::Framework::open(settings, overrides, library)?))
    }),
    ("jvm", |_, settings, overrides, library| Ok(Box::new(PlainJvm::open(settings, overrides, library)?))),
    ("java-jar", |path, settings, overrides, library| {
        Ok(Box::new(Executable::open(path, settings, overrides, library)?))
    }),
];

pub(super) fn names() -> Vec<&'static str> {
    CONTAINERS.iter().map(|&(name, _)| name).collect()
}

/// Opens `path` on the container that `flag`, or else the file, names, with the file's own loaders and layers below it.
pub(super) fn open(
    flag: Option<&str>,
    path: &Path,
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
) -> Result<Box<dyn Container>, InputError> {
    let described = settings.container.as_ref().filter(|_| flag.is_none());
    let wanted = flag.or(described.map(|name| name.trim())).unwrap_or_else(|| implied(path, settings));
    let Some((_, opener)) = CONTAINERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)) else {
        let message = format!("unknown container `{wanted}`");
        let error = described.map_or(InputError::new(&message), |name| settings.error(name, message));
        return Err(error.with_help(select::choices(wanted, &names())));
    };
    Extended::around(opener(path, settings, overrides, library)?, settings, library)
}

/// The container where none is named.
fn implied(path: &Path, settings: &Settings) -> &'static str {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ear")) {
        "weblogic"
    } else if settings.executable.is_some() || is_executable(path) {
        "java-jar"
    } else if settings.osgi.is_some() {
        "osgi"
    } else if PlainJvm::is_implied_by(settings) {
        "jvm"
    } else {
        "tomcat"
    }
}
