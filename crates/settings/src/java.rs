//! Chooses the JDK and the JVM's options from the flags and the file.

use std::path::Path;

use deployment::InputError;
use loader::{Jdk, JvmOptions, Library};

use crate::{Overrides, Settings};

const DEFAULT_RELEASE: u16 = 17;

impl Settings {
    /// The JDK that the flags choose, or else the file, or else the default.
    pub fn choose_jdk(&self, overrides: &Overrides, library: &Library) -> Result<Jdk, InputError> {
        match (&overrides.jdk, overrides.java, &self.jdk, &self.java) {
            (Some(home), ..) => Ok(Jdk::open(home, library)?),
            (_, Some(release), ..) => built_in(release, InputError::new),
            (_, _, Some(home), _) => {
                Jdk::open(&self.resolve(&**home), library).map_err(|error| self.error(home, error.to_string()))
            }
            (.., Some(release)) => built_in(**release, |message| self.error(release, message)),
            _ => built_in(DEFAULT_RELEASE, InputError::new),
        }
    }

    /// Whether the flags or the file say which JDK runs.
    pub fn chooses_jdk(&self, overrides: &Overrides) -> bool {
        overrides.jdk.is_some() || overrides.java.is_some() || self.jdk.is_some() || self.java.is_some()
    }

    /// Adds the file's options to `options`, and then those of the flags.
    pub fn apply_jvm_options(&self, overrides: &Overrides, options: &mut JvmOptions) -> Result<(), InputError> {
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
