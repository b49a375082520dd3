//! Chooses the JDK and the JVM's options from the flags and the file.

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

use deployment::InputError;
use loader::{Jdk, JvmOptions, Library};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::value::version_number;
use crate::{Overrides, Settings};

/// A feature release of Java, such as 17.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct JavaRelease(pub u16);

impl JavaRelease {
    pub const DEFAULT: Self = Self(17);
}

/// Reads `17`, `17.0.9` and `1.8` as people write them.
impl FromStr for JavaRelease {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let feature = text.strip_prefix("1.").unwrap_or(text).split('.').next().unwrap_or_default();
        feature.parse().map(Self).map_err(|_| format!("expected a Java release such as 17, not `{text}`"))
    }
}

impl<'de> Deserialize<'de> for JavaRelease {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version_number(deserializer)
    }
}

impl JsonSchema for JavaRelease {
    fn schema_name() -> Cow<'static, str> {
        "JavaRelease".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number"], "examples": [17] })
    }
}

impl Settings {
    /// The JDK that the flags choose, or else the file, or else the default.
    pub fn choose_jdk(&self, overrides: &Overrides, library: &Library) -> Result<Jdk, InputError> {
        match (&overrides.jdk, overrides.java, &self.jdk, &self.java) {
            (Some(home), ..) => Ok(Jdk::open(home, library)?),
            (_, Some(release), ..) => built_in(release, InputError::new),
            (_, _, Some(home), _) => {
                Jdk::open(&self.resolve(&**home), library).map_err(|error| self.error(home, error.to_string()))
            }
            (.., Some(release)) => built_in(release.0, |message| self.error(release, message)),
            _ => built_in(JavaRelease::DEFAULT.0, InputError::new),
        }
    }

    /// Whether the flags or the file say which JDK runs.
    pub fn chooses_jdk(&self, overrides: &Overrides) -> bool {
        overrides.jdk.is_some() || overrides.java.is_some() || self.jdk.is_some() || self.java.is_some()
    }

    /// Adds the file's options to `options`, and then those of the flags.
    pub fn apply_jvm_options(&self, overrides: &Overrides, options: &mut JvmOptions) -> Result<(), InputError> {
        if let Some(image) = &overrides.image {
            options.apply(&image.jvm_options, &image.base).map_err(InputError::new)?;
        }
        if let Some(arguments) = &self.jvm_options {
            options.apply(arguments, self.root()).map_err(|message| self.error(arguments, message))?;
        }
        options.apply(&overrides.jvm_options, Path::new(".")).map_err(InputError::new)
    }
}

fn built_in(release: u16, error: impl FnOnce(String) -> InputError) -> Result<Jdk, InputError> {
    Jdk::built_in(release).ok_or_else(|| {
        let known: Vec<String> = Jdk::built_in_releases().iter().map(u16::to_string).collect();
        error(format!("there is no built-in index of Java {release}"))
            .with_help(format!("name a real JDK with --jdk, or choose one of: {}", known.join(", ")))
    })
}
