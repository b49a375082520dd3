//! The real Jetty 12, as its own start.jar starts it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{Fixture, Jdk, Tomcat, central, files, repository, toolbox};

/// The folder of tests/models whose fixtures run here.
pub const GROUP: &str = "jetty12/";

/// Hands the server to the probe, which has no other way to it.
const PUBLISH_SERVER: &str = r#"<!DOCTYPE Configure PUBLIC "-//Jetty//Configure//EN" "https://jetty.org/configure_10_0.dtd">
<Configure id="Server" class="org.eclipse.jetty.server.Server">
  <Call class="java.lang.System" name="getProperties">
    <Call name="put"><Arg>probe.server</Arg><Arg><Ref refid="Server"/></Arg></Call>
  </Call>
</Configure>"#;

/// `JETTY_HOME`.
pub fn home() -> Result<PathBuf> {
    central::distribution("org.eclipse.jetty:jetty-home:12.1.11")
}

fn text_of(name: &str) -> Result<String> {
    Ok(fs::read_to_string(repository().join(format!("tests/models/{name}.fixture")))?)
}

/// The environments in which a fixture runs. It is written for ee10, and one that names ee8 too runs only as written.
pub fn environments(name: &str) -> Result<&'static [&'static str]> {
    Ok(if text_of(name)?.contains("ee8") { &["ee10"] } else { &["ee8", "ee9", "ee10", "ee11"] })
}

/// Reads a fixture, and rewrites it for an environment.
pub fn fixture(name: &str, environment: &str) -> Result<Fixture> {
    let tomcat = if environment == "ee8" { Tomcat::Nine } else { Tomcat::Ten };
    let mut text = tomcat.translate(&text_of(name)?).replace("ee10", environment);
    if environment == "ee8" {
        text = text.replace("websocket-jakarta", "websocket-javax");
    }
    let toml = format!("container = 'jetty'\n[jetty]\nhome = '{}'", home()?.display());
    let text = text.replacen("\n--- ", &format!("\n--- file conf/wholoads.toml\n{toml}\n--- "), 1);
    Fixture::parse(&format!("models/{name}-{environment}"), &format!("tomcat {}\n{text}", tomcat.version()))
}

/// What start.jar would pass to `java`.
pub(crate) struct Launch {
    pub(crate) class_path: Vec<PathBuf>,
    /// For `XmlConfiguration.main`. They hold the class path of each environment.
    pub(crate) arguments: Vec<String>,
}

impl Launch {
    pub(crate) fn of(base: &Path, jdk: &Jdk, scratch: &Path) -> Result<Self> {
        let publisher = scratch.join("publish-server.xml");
        files::write(&publisher, PUBLISH_SERVER)?;
        let mut start = jdk.java();
        start.current_dir(base).arg(format!("-Djava.io.tmpdir={}", scratch.display()));
        start.arg("-jar").arg(home()?.join("start.jar")).arg("--dry-run=path,args,envs").arg(publisher);
        let printed = toolbox::run(&mut start)?;
        let words = shlex::split(&printed).with_context(|| format!("start.jar printed {printed}"))?;
        let [_option, class_path, arguments @ ..] = &words[..] else { anyhow::bail!("start.jar printed {printed}") };
        Ok(Self { class_path: std::env::split_paths(class_path).collect(), arguments: arguments.to_vec() })
    }

    /// One class of each package in the server and in its environments.
    pub(crate) fn class_of_each_package(&self) -> Result<Vec<String>> {
        let of_environments = self.arguments.iter().filter(|word| word.ends_with(".jar")).map(PathBuf::from);
        let mut by_package = BTreeMap::new();
        for jar in self.class_path.iter().cloned().chain(of_environments).filter(|path| path.is_file()) {
            for entry in files::list(&jar)?.iter().filter(|entry| !entry.contains(['-', '$'])) {
                if let Some((package, class)) = entry.strip_suffix(".class").and_then(|it| it.rsplit_once('/')) {
                    by_package.entry(package.replace('/', ".")).or_insert(class.to_owned());
                }
            }
        }
        Ok(by_package.iter().map(|(package, class)| format!("{package}.{class}")).collect())
    }
}
