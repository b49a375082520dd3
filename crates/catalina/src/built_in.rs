//! The indexes of Tomcat's jars that are compiled in.

use deployment::InputError;
use settings::TomcatVersion;

use crate::installation::OwnJars;

/// The full version and the jars of the index of this line, if there is one.
pub(crate) fn index(_version: TomcatVersion) -> Result<Option<(String, OwnJars)>, InputError> {
    Ok(None)
}
