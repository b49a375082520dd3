//! The real Tomcats: Debian's 9 and 10.1, and Apache's 8.5 and 11.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::{cache, central, debian_jar, files, repository, toolbox};

/// A version of Tomcat that the tests can boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tomcat {
    /// Tomcat 10.1, with the `jakarta` namespace.
    Ten,
    /// Tomcat 9, with the `javax` namespace.
    Nine,
    /// Tomcat 11, with the `jakarta` namespace.
    Eleven,
    /// Tomcat 8.5, with the `javax` namespace.
    Eight,
}

/// Each jar of a Tomcat 9's lib/, and Debian's name for it.
const TOMCAT_9_JARS: [(&str, &str); 21] = [
    ("annotations-api", "annotations-api"),
    ("catalina", "catalina"),
    ("catalina-ant", "catalina-ant"),
    ("catalina-ha", "catalina-ha"),
    ("catalina-storeconfig", "storeconfig"),
    ("catalina-tribes", "tribes"),
    ("el-api", "el-api"),
    ("jasper", "jasper"),
    ("jasper-el", "jasper-el"),
    ("jaspic-api", "jaspic-api"),
    ("jsp-api", "jsp-api"),
    ("servlet-api", "servlet-api"),
    ("tomcat-api", "api"),
    ("tomcat-coyote", "coyote"),
    ("tomcat-dbcp", "dbcp"),
    ("tomcat-jdbc", "jdbc"),
    ("tomcat-jni", "jni"),
    ("tomcat-util", "util"),
    ("tomcat-util-scan", "util-scan"),
    ("tomcat-websocket", "websocket"),
    ("websocket-api", "websocket-api"),
];

const BOOTSTRAP_ENTRIES: &str = "org/apache/(catalina/(startup/(Bootstrap|CatalinaProperties|ClassLoaderFactory|\
    SafeForkJoin|Tool|catalina\\.properties)|security/SecurityClassLoad|webresources/war/\\w+\\.class)|\
    tomcat/util/buf/UriUtil).*";

impl Tomcat {
    /// Reads `8.5`, `9`, `10.1` or `11`.
    pub fn parse(version: &str) -> Result<Self> {
        match version {
            "10.1" => Ok(Self::Ten),
            "9" => Ok(Self::Nine),
            "11" => Ok(Self::Eleven),
            "8.5" => Ok(Self::Eight),
            _ => bail!("there is no Tomcat {version} to test with: use 8.5, 9, 10.1 or 11"),
        }
    }

    /// The version as `--tomcat` takes it.
    pub fn version(self) -> &'static str {
        match self {
            Self::Ten => "10.1",
            Self::Nine => "9",
            Self::Eleven => "11",
            Self::Eight => "8.5",
        }
    }

    /// The one of Debian's that has the same namespace. What a fixture says of that holds for this one too.
    pub fn counterpart(self) -> Self {
        match self {
            Self::Ten | Self::Eleven => Self::Ten,
            Self::Nine | Self::Eight => Self::Nine,
        }
    }

    /// Whether it starts on that JDK.
    pub fn runs_on(self, jdk: u32) -> bool {
        match self {
            Self::Eight | Self::Nine => true,
            Self::Ten => jdk >= 11,
            Self::Eleven => jdk >= 17,
        }
    }

    /// Rewrites text that names the `jakarta` packages into this version's namespace.
    pub fn translate(self, text: &str) -> String {
        match self {
            Self::Ten | Self::Eleven => text.into(),
            Self::Nine | Self::Eight => text.replace("jakarta.", "javax.").replace("jakarta/", "javax/"),
        }
    }

    /// `CATALINA_HOME`.
    pub fn home(self) -> Result<PathBuf> {
        match self {
            Self::Ten => {
                files::installed("/usr/share/tomcat10/bin/bootstrap.jar").map(|_| "/usr/share/tomcat10".into())
            }
            Self::Nine => {
                let recipe = (cache::stamp(&debian_jar("tomcat9-catalina.jar")?)?, TOMCAT_9_JARS, BOOTSTRAP_ENTRIES);
                cache::folder("tomcat9", recipe, assemble_tomcat_9)
            }
            Self::Eleven => central::distribution("org.apache.tomcat:tomcat:11.0.24"),
            Self::Eight => central::distribution("org.apache.tomcat:tomcat:8.5.100"),
        }
    }

    /// The jars to compile a webapp, a valve or a realm against.
    pub fn api(self) -> Result<Vec<PathBuf>> {
        // The fixtures rely on the default methods that listeners have had since Tomcat 9.
        let home = if self == Self::Eight { Self::Nine } else { self }.home()?;
        let mut jars = vec![home.join("bin/tomcat-juli.jar")];
        jars.extend(files::list(&home.join("lib"))?.iter().map(|jar| home.join("lib").join(jar)));
        Ok(jars)
    }
}

/// Debian has Tomcat 9's libraries and no installation of it.
fn assemble_tomcat_9(home: &Path) -> Result<()> {
    let classes = tempfile::tempdir()?;
    for jar in ["tomcat9-catalina.jar", "tomcat9-util.jar"] {
        toolbox::unpack(&debian_jar(jar)?, BOOTSTRAP_ENTRIES, classes.path())?;
    }
    toolbox::pack(classes.path(), &home.join("bin/bootstrap.jar"))?;
    symlink(debian_jar("tomcat9-juli.jar")?, home.join("bin/tomcat-juli.jar"))?;
    fs::create_dir(home.join("lib"))?;
    for (name, debian) in TOMCAT_9_JARS {
        symlink(debian_jar(&format!("tomcat9-{debian}.jar"))?, home.join(format!("lib/{name}.jar")))?;
    }
    Ok(())
}

/// The files that every base starts with. They make a Tomcat that opens no socket.
pub(crate) fn base_files() -> Result<Vec<(String, String)>> {
    let folder = repository().join("tests/base");
    files::list(&folder)?.into_iter().map(|name| Ok((name.clone(), fs::read_to_string(folder.join(name))?))).collect()
}

/// Makes `base` a `CATALINA_BASE` with no webapps.
pub fn create_base(base: &Path) -> Result<()> {
    for folder in ["lib", "temp", "webapps"] {
        fs::create_dir_all(base.join(folder))?;
    }
    base_files()?.iter().try_for_each(|(name, text)| files::write(&base.join(name), text))
}
