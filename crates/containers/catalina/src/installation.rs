//! Tomcat's own jars: those of a real CATALINA_HOME, or a built-in index.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use deployment::files::{canonical, list_in_disk_order, place_of};
use deployment::java::read_properties;
use deployment::{InputError, Platform};
use loader::{Library, Source};
use regex::Regex;
use settings::{Overrides, Settings, TomcatVersion};

use crate::built_in;
use crate::version::Rules;

const SERVER_INFO: &str = "org/apache/catalina/util/ServerInfo.properties";

/// The names under which Apache and the Linux distributions ship Tomcat's jars.
static OWN_JAR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(
        tomcat\d*-(api|coyote(-ffm)?|dbcp|i18n-.+|jdbc|jni|juli|storeconfig|tribes|util(-scan)?|websocket)
        | (tomcat\d*-)?(
            (annotations|el|jaspic|jsp|servlet|websocket|websocket-client)(-[\d.]+)?-api
            | bootstrap | catalina(-(ant|ha|ssi|storeconfig|tribes))? | jasper(-el|-jdt)?
        )
        | commons-daemon | ecj(-[\d.]+)? | jakartaee-migration(-.+)?
    )\.jar$";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug)]
pub(crate) struct Installation {
    pub(crate) rules: &'static Rules,
    /// In full, such as `10.1.34`.
    version: String,
    jars: Jars,
}

#[derive(Debug)]
enum Jars {
    Home(PathBuf),
    BuiltIn(OwnJars),
}

#[derive(Clone, Debug)]
pub(crate) struct OwnJars {
    /// Those of bin/.
    pub(crate) system: Vec<Source>,
    /// Those of lib/.
    pub(crate) common: Vec<Source>,
}

impl Installation {
    /// What the flags choose, or else the TOML, or else the home that the server's service names, or else `base` if it
    /// is its own home, or else the default index.
    pub(crate) fn choose(
        base: Option<&Path>,
        home_of_service: Option<PathBuf>,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        let (home, version) = (&settings.tomcat.home, &settings.tomcat.version);
        let (home, version, blame) = match (&overrides.home, overrides.tomcat) {
            (None, None) => {
                let blame = home.as_ref().map(|it| settings.error(it, ""));
                let blame = blame.or_else(|| version.as_ref().map(|it| settings.error(it, "")));
                (home.as_deref().map(|it| settings.resolve(it)), version.as_deref().copied(), blame)
            }
            (home, version) => (home.clone(), version, None),
        };
        let own_home = home_of_service.as_deref().into_iter().chain(base).find(|folder| is_home(folder));
        let chosen = match (home, version, own_home) {
            (Some(home), ..) => Self::at(&home, version, library),
            (None, None, Some(base)) => Self::at(base, None, library),
            (None, version, _) => Self::built_in(version.unwrap_or_default()),
        };
        chosen.map_err(|error| match blame {
            Some(mut at_line) => {
                (at_line.message, at_line.help) = (error.message, error.help);
                at_line
            }
            None => error,
        })
    }

    fn built_in(version: TomcatVersion) -> Result<Self, InputError> {
        let jars = built_in::jars(version)?;
        let catalina = jars.common.iter().find(|jar| jar.has_entry(SERVER_INFO));
        let number = catalina.map(version_numbers).transpose()?.into_iter().flatten().next();
        Ok(Self {
            rules: Rules::of(version),
            version: number.unwrap_or(version.to_string()),
            jars: Jars::BuiltIn(jars),
        })
    }

    fn at(home: &Path, stated: Option<TomcatVersion>, library: &Library) -> Result<Self, InputError> {
        let refuse = |message: String| InputError::new(message).at(place_of(home));
        let catalina = catalina_jar(home).ok_or_else(|| {
            refuse(format!("{} is not a Tomcat installation: it has no lib/catalina.jar", home.display()))
                .with_help("name CATALINA_HOME, the folder that holds bin/ and lib/")
        })?;
        let numbers = version_numbers(&library.archive(&canonical(&catalina))?)?;
        let found = numbers.iter().find_map(|number| Some((number.parse::<TomcatVersion>().ok()?, number.as_str())));
        let first = numbers.first().map(String::as_str);
        let (line, number) = match (found, stated) {
            (Some((found, number)), Some(stated)) if found != stated => {
                return Err(refuse(format!("the installation is Tomcat {number}, and not {stated}")));
            }
            (Some(found), _) => found,
            (None, Some(stated)) => (stated, first.unwrap_or("unknown")),
            (None, None) => {
                let number = first.unwrap_or("of an unknown version");
                return Err(refuse(format!("this is Tomcat {number}, whose rules wholoads does not know"))
                    .with_help("give --home and also --tomcat 8.5, 9, 10.1 or 11 to apply that version's rules"));
            }
        };
        Ok(Self { rules: Rules::of(line), version: number.to_owned(), jars: Jars::Home(canonical(home)) })
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        match &self.jars {
            Jars::Home(home) => Some(home),
            Jars::BuiltIn(_) => None,
        }
    }

    /// With what their manifests name. `base` may have a tomcat-juli.jar of its own.
    pub(crate) fn own_jars(&self, base: Option<&Path>, release: u16, library: &Library) -> OwnJars {
        let home = match &self.jars {
            Jars::Home(home) => home,
            Jars::BuiltIn(jars) => return jars.clone(),
        };
        let juli = base.map(|base| base.join("bin/tomcat-juli.jar")).filter(|jar| jar.is_file());
        let boot = [home.join("bin/bootstrap.jar"), juli.unwrap_or(home.join("bin/tomcat-juli.jar"))];
        let open = |jars: &[PathBuf]| library.class_path(jars, release).0;
        OwnJars { system: open(&boot.map(|jar| canonical(&jar))), common: open(&own_jars_in(&home.join("lib"))) }
    }

    pub(crate) fn platform(&self) -> Platform {
        platform(&self.version, self.home().map(Path::to_owned))
    }
}

pub(crate) fn platform(version: &str, home: Option<PathBuf>) -> Platform {
    let mut platform = Platform::new("Tomcat", version);
    platform.home = home;
    platform
}

/// What catalina.jar says its version is. A hardened server blanks ServerInfo, and leaves the manifest.
fn version_numbers(catalina: &Source) -> Result<Vec<String>, InputError> {
    let info = read_properties(&catalina.read(SERVER_INFO)?.unwrap_or_default(), catalina.location())?;
    let in_info = info.iter().find(|(key, ..)| key == "server.number").map(|(_, number, _)| number.as_str());
    let in_manifest = catalina.manifest().and_then(|manifest| manifest.get("Implementation-Version"));
    let numbers = in_info.into_iter().chain(in_manifest).filter(|number| !number.is_empty());
    Ok(numbers.map(|number| number.split('.').take(3).collect::<Vec<_>>().join(".")).collect())
}

pub(crate) fn is_home(folder: &Path) -> bool {
    catalina_jar(folder).is_some()
}

fn catalina_jar(home: &Path) -> Option<PathBuf> {
    let names = list_in_disk_order(&home.join("lib"));
    let name = names.iter().filter(|name| name.ends_with("catalina.jar") && OWN_JAR.is_match(name)).min()?;
    Some(home.join("lib").join(name))
}

/// Tomcat's own jars in a folder of an installation, by their real paths.
pub(crate) fn own_jars_in(folder: &Path) -> Vec<PathBuf> {
    let mut names = list_in_disk_order(folder);
    names.sort();
    names.iter().filter(|name| OWN_JAR.is_match(name)).map(|name| canonical(&folder.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_tomcats_jars_from_the_users() {
        for own in ["catalina.jar", "tomcat9-util-scan.jar", "ecj-4.27.jar", "tomcat-servlet-4.0-api.jar"] {
            assert!(OWN_JAR.is_match(own), "{own}");
        }
        for users in ["api.jar", "jdbc.jar", "tomcat-redis-session.jar", "javax.servlet-api-4.0.1.jar"] {
            assert!(!OWN_JAR.is_match(users), "{users}");
        }
    }
}
