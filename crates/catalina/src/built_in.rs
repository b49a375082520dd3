//! The indexes of Tomcat's jars that are compiled in.

use deployment::InputError;
use loader::Source;
use settings::TomcatVersion;

#[derive(Debug)]
pub(crate) struct BuiltIn {
    /// In full, such as `10.1.34`.
    pub(crate) version: String,
    /// The jars of bin/.
    pub(crate) system: Vec<Source>,
    /// The jars of lib/.
    pub(crate) common: Vec<Source>,
}

impl BuiltIn {
    pub(crate) fn of(_version: TomcatVersion) -> Result<Option<Self>, InputError> {
        Ok(None)
    }
}
