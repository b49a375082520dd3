//! The Java that a server or an image is set up to run, where the user names none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::files::canonical;
use deployment::{InputError, Platform};
use loader::{Jdk, Library, image_root};

use crate::{JavaRelease, Overrides, Settings};

const WORDS_BEFORE_RELEASE: [&str; 10] =
    ["java", "jdk", "jre", "temurin", "zulu", "corretto", "semeru", "sapmachine", "liberica", "graalvm"];
const PLAUSIBLE_RELEASES: std::ops::RangeInclusive<u16> = 5..=63;

/// What an installation's files say of its Java.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct JavaClue {
    /// The JDK's folder, which may be on another machine.
    home: Option<PathBuf>,
    /// What its name or a variable says.
    release: Option<u16>,
    /// Such as `JAVA_HOME in bin/setenv.sh`.
    source: String,
}

impl JavaClue {
    pub fn of_home(home: PathBuf, source: impl Into<String>) -> Self {
        let release = release_in_name(&image_root::shown(&home).to_string_lossy());
        Self { home: Some(home), release, source: source.into() }
    }

    /// The JDK that has the `java` at `program`, which may be a link.
    pub fn of_program(program: &Path, source: impl Into<String>) -> Option<Self> {
        Some(Self::of_home(canonical(program).parent()?.parent()?.to_owned(), source))
    }

    /// The `java` that a shell in an image's `folder` finds, or else what the image's variables say.
    pub fn of_image(variables: &BTreeMap<String, String>, folder: &Path) -> Option<Self> {
        let search_path = variables.get("PATH").map_or("/usr/local/bin:/usr/bin:/bin", String::as_str);
        let mut programs = search_path.split(':').map(|entry| image_root::join(folder, format!("{entry}/java")));
        if let Some(program) = programs.find(|program| program.is_file()) {
            return Self::of_program(&program, "`java` on the image's PATH");
        }
        let home = variables.get("JAVA_HOME").map(|home| Self::of_home(image_root::join(folder, home), "JAVA_HOME"));
        // `jdk-21.0.5+11` in Temurin's images, and `21.0.5` or `8u432` in others.
        let release = variables.get("JAVA_VERSION").and_then(|version| release_in_name(&format!("java-{version}")));
        match (home, release) {
            (Some(home), _) if home.is_installed() || release.is_none() => Some(home),
            (_, release) => Some(Self { home: None, release: Some(release?), source: "JAVA_VERSION".to_owned() }),
        }
    }

    /// Whether its folder is there to be read.
    pub fn is_installed(&self) -> bool {
        self.home.as_deref().is_some_and(Path::is_dir)
    }
}

impl Settings {
    /// The JDK that the user chooses, or else that of `clue`, or else a built-in one of at least release `needed`.
    /// `platform` is told which it was.
    pub fn choose_installed_jdk(
        &self,
        overrides: &Overrides,
        clue: Option<&JavaClue>,
        needed: Option<u16>,
        platform: &mut Platform,
        library: &Library,
    ) -> Result<Jdk, InputError> {
        if self.chooses_jdk(overrides) {
            return self.choose_jdk(overrides, library);
        }
        let (least, reason) = match clue {
            None => (needed.unwrap_or(0).max(JavaRelease::DEFAULT.0), "nothing says which Java runs it".to_owned()),
            Some(JavaClue { home, release, source }) => {
                if let Some(jdk) = home.as_ref().and_then(|home| Jdk::open(home, library).ok()) {
                    platform.found.push(format!("Java {}, by {source}", jdk.release()));
                    return Ok(jdk);
                }
                if let Some(jdk) = release.and_then(Jdk::built_in) {
                    let release = jdk.release();
                    platform.found.push(format!("Java {release}, by the name in {source}; that JDK is not here"));
                    return Ok(jdk);
                }
                match release {
                    Some(release) => (*release, format!("{source} names Java {release}, which is not built in")),
                    None => (needed.unwrap_or(0).max(JavaRelease::DEFAULT.0), format!("{source} leads to no JDK here")),
                }
            }
        };
        let releases = Jdk::built_in_releases();
        let nearest = releases.iter().filter(|&&release| release >= least).min().or(releases.iter().max());
        let jdk = self.choose_jdk(&Overrides { java: nearest.copied(), ..Overrides::default() }, library)?;
        platform.assumed.push(format!("Java {}, since {reason}. Name it with --java or --jdk.", jdk.release()));
        Ok(jdk)
    }
}

/// The release in a path such as `/usr/lib/jvm/java-11-openjdk-amd64` or `C:\Java\jdk1.8.0_202`.
fn release_in_name(path: &str) -> Option<u16> {
    let path = path.to_ascii_lowercase();
    let after_words = WORDS_BEFORE_RELEASE.iter().flat_map(|word| path.match_indices(word));
    let releases = after_words.filter_map(|(start, word)| {
        let rest = path[start + word.len()..].trim_start_matches(['-', '_', '@', '/', '\\']);
        let number = rest.split(|it: char| !it.is_ascii_digit() && it != '.').next()?;
        let JavaRelease(release) = number.parse().ok()?;
        PLAUSIBLE_RELEASES.contains(&release).then_some((start, release))
    });
    // The folder's own name says more than those above it.
    releases.max().map(|(_, release)| release)
}

#[cfg(test)]
mod tests {
    use super::release_in_name;

    #[test]
    fn a_jdks_folder_names_its_release() {
        for (path, release) in [
            ("/usr/lib/jvm/java-11-openjdk-amd64", Some(11)),
            ("/usr/lib/jvm/java-1.8.0-openjdk-1.8.0.412.b08-2.el9.x86_64/jre", Some(8)),
            ("/usr/lib/jvm/temurin-21-jdk-amd64", Some(21)),
            (r"C:\Program Files\Java\jdk1.8.0_202", Some(8)),
            (r"C:\Program Files\Eclipse Adoptium\jdk-17.0.9.9-hotspot", Some(17)),
            ("/opt/zulu11.68.17-ca-jdk11.0.21-linux_x64", Some(11)),
            ("/home/a/.sdkman/candidates/java/21.0.2-tem", Some(21)),
            ("/opt/homebrew/opt/openjdk@17", Some(17)),
            ("java-8u432", Some(8)),
            ("/opt/jdk-64", None),
            ("/usr/lib/jvm/default-java", None),
            ("/opt/java/openjdk", None),
        ] {
            assert_eq!(release_in_name(path), release, "{path}");
        }
    }
}
