//! The real Jetty 12, as its own start.jar starts it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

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

/// Each release, with its environments.
const RELEASES: [(&str, &[&str]); 2] =
    [("12.0.38", &["ee8", "ee9", "ee10"]), ("12.1.11", &["ee8", "ee9", "ee10", "ee11"])];

/// A release of Jetty, and one of its environments.
#[derive(Clone, Copy, Debug)]
pub struct Server {
    release: &'static str,
    environment: &'static str,
}

impl fmt::Display for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{}", self.release, self.environment)
    }
}

/// The `JETTY_HOME` that a base's wholoads.toml names.
pub(crate) fn home_of(base: &Path) -> Result<PathBuf> {
    let toml: toml::Table = fs::read_to_string(base.join("conf/wholoads.toml"))?.parse()?;
    Ok(toml["jetty"]["home"].as_str().context("the home is not a text")?.into())
}

fn text_of(name: &str) -> Result<String> {
    Ok(fs::read_to_string(repository().join(format!("tests/models/{name}.fixture")))?)
}

/// Where a fixture runs. It is written for ee10. One that names ee8 too runs only as written, and where all that it
/// names exists.
pub fn servers(name: &str) -> Result<Vec<Server>> {
    let text = text_of(name)?;
    let has_what_it_names = |(_, environments): &(_, &[&str])| environments.contains(&"ee11") || !text.contains("ee11");
    let servers = RELEASES.into_iter().filter(has_what_it_names).flat_map(|(release, environments)| {
        environments.iter().map(move |environment| Server { release, environment })
    });
    Ok(servers.filter(|server| server.environment == "ee10" || !text.contains("ee8")).collect())
}

/// Reads a fixture, and rewrites it for a server.
pub fn fixture(name: &str, server: Server) -> Result<Fixture> {
    let Server { release, environment } = server;
    let home = central::distribution(&format!("org.eclipse.jetty:jetty-home:{release}"))?;
    let tomcat = if environment == "ee8" { Tomcat::Nine } else { Tomcat::Ten };
    let mut text = tomcat.translate(&text_of(name)?).replace("ee10", environment);
    if environment == "ee8" {
        text = text.replace("websocket-jakarta", "websocket-javax");
    }
    // The older environments got the new names in 12.1.
    if release.starts_with("12.0") && environment != "ee10" {
        text = text
            .replace("protectedClassMatcher", "systemClassMatcher")
            .replace("hiddenClassMatcher", "serverClassMatcher");
    }
    let toml = format!("container = 'jetty'\n[jetty]\nhome = '{}'", home.display());
    let text = text.replacen("\n--- ", &format!("\n--- file conf/wholoads.toml\n{toml}\n--- "), 1);
    Fixture::parse(&format!("models/{name}-{server}"), &format!("tomcat {}\n{text}", tomcat.version()))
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
        start.arg("-jar").arg(home_of(base)?.join("start.jar")).arg("--dry-run=path,args,envs").arg(publisher);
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
