//! A real Tomcat that is running, and what can be asked of it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::files::text;
use crate::jdk::{QUICK_START, without_java_environment};
use crate::peer::Peer;
use crate::{Jdk, Tomcat, cache, toolbox};

/// What catalina.sh does with setenv.sh. It cannot be used itself, since its main class is fixed.
const LAUNCH: &str = r#"
if [ -r "$CATALINA_BASE/bin/setenv.sh" ]; then . "$CATALINA_BASE/bin/setenv.sh"; fi
juli=$CATALINA_BASE/bin/tomcat-juli.jar
[ -r "$juli" ] || juli=$CATALINA_HOME/bin/tomcat-juli.jar
CLASSPATH=${CLASSPATH:+$CLASSPATH:}$CATALINA_HOME/bin/bootstrap.jar:$juli:$PROBE
eval exec '"$@"' "$JAVA_OPTS" "$CATALINA_OPTS" -cp '"$CLASSPATH"' probe.TomcatProbe
"#;

/// The packages that catalina.sh opens.
fn opened_packages(tomcat: Tomcat) -> Vec<&'static str> {
    let mut opened = vec![
        "java.base/java.lang",
        "java.base/java.io",
        "java.base/java.util",
        "java.base/java.util.concurrent",
        "java.rmi/sun.rmi.transport",
    ];
    if tomcat != Tomcat::Eight {
        opened.push("java.base/java.lang.reflect");
    }
    if tomcat == Tomcat::Nine {
        opened.push("java.base/java.lang.invoke");
    }
    opened
}

/// A Java exception.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thrown {
    /// Its class name.
    pub exception: String,
    /// Its message.
    pub message: Option<String>,
}

/// What has become of a webapp.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Webapp {
    /// Whether Tomcat started it.
    pub started: bool,
    /// The first exception that it logged or threw, followed by its causes.
    pub failure: Vec<Thrown>,
}

impl Webapp {
    /// Whether it started and has thrown nothing.
    pub fn works(&self) -> bool {
        self.started && self.failure.is_empty()
    }
}

/// What came of loading a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Loaded {
    /// The class was defined.
    Class {
        /// `bootstrap`, `platform`, `system`, `common`, `server`, `shared` or `webapp:/a`.
        loader: String,
        /// The URL of the jar or class file, unless the JDK holds it.
        source: Option<String>,
    },
    /// The JVM threw.
    Refused(Thrown),
}

/// An HTTP response.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    /// Its status code.
    pub status: u16,
    /// Its body.
    pub body: String,
}

/// A real Tomcat, which ends when this is dropped. Webapps go by context name, with `/` for ROOT.
pub struct RunningTomcat {
    peer: Peer,
    scratch: TempDir,
}

impl RunningTomcat {
    /// Starts Tomcat on `base` through its own `Bootstrap`, and waits until it has deployed every webapp.
    pub fn boot(tomcat: Tomcat, jdk: &Jdk, base: &Path) -> Result<Self> {
        Self::boot_with(tomcat, jdk, base, &QUICK_START)
    }

    /// The same with the JVM's default compilers and collector, for a fair timing.
    pub fn boot_as_in_production(tomcat: Tomcat, jdk: &Jdk, base: &Path) -> Result<Self> {
        Self::boot_with(tomcat, jdk, base, &[])
    }

    pub fn process_id(&self) -> u32 {
        self.peer.process_id()
    }

    fn boot_with(tomcat: Tomcat, jdk: &Jdk, base: &Path, options: &[&str]) -> Result<Self> {
        let (home, scratch) = (tomcat.home()?, cache::scratch()?);
        let mut command = Command::new("sh");
        without_java_environment(&mut command);
        command.env("CATALINA_HOME", &home).env("CATALINA_BASE", base).env("PROBE", toolbox::probe_classes()?);
        command.args(["-c", LAUNCH, "sh"]).arg(jdk.home.join("bin/java")).args(options);
        if jdk.version > 8 {
            command.args(opened_packages(tomcat).iter().map(|package| format!("--add-opens={package}=ALL-UNNAMED")));
        }
        for (property, folder) in
            [("catalina.home", &*home), ("catalina.base", base), ("java.io.tmpdir", scratch.path())]
        {
            command.arg(format!("-D{property}={}", folder.display()));
        }
        command.current_dir(base).stderr(File::create(scratch.path().join("log"))?);
        let mut running = Self { peer: Peer::start(&mut command)?, scratch };
        running.ask::<()>(&["boot"])?;
        Ok(running)
    }

    /// Sends a request of tests/java/probe/TomcatProbe.java.
    pub fn ask<T: DeserializeOwned>(&mut self, words: &[&str]) -> Result<T> {
        self.peer.ask(words).with_context(|| format!("Tomcat's log:\n{}", self.log().unwrap_or_default()))
    }

    /// Everything that Tomcat and the webapps have logged or printed, then what the JVM has printed.
    pub fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.scratch.path().join("log"))?).into_owned() + &self.peer.printed)
    }

    /// What the `jcmd` of `jdk` prints for a command to this JVM.
    pub fn jcmd(&self, jdk: &Jdk, words: &[&str]) -> Result<String> {
        let mut command = Command::new(jdk.home.join("bin/jcmd"));
        without_java_environment(&mut command);
        toolbox::run(command.arg(self.peer.process_id().to_string()).args(words))
    }

    /// Every webapp that Tomcat deployed or tried to.
    pub fn webapps(&mut self) -> Result<BTreeMap<String, Webapp>> {
        self.ask(&["webapps"])
    }

    /// Gives each servlet of a started webapp one empty GET, with no socket and no filters.
    pub fn call_servlets(&mut self, webapp: &str) -> Result<()> {
        self.ask(&["call-servlets", webapp])
    }

    /// Sends a real GET. The first one opens a connector on a free loopback port.
    pub fn get(&mut self, path: &str) -> Result<Response> {
        self.ask(&["get", path])
    }

    /// Loads a class through a webapp's loader, and perhaps links it, without initialising it.
    pub fn load(&mut self, webapp: &str, class: &str, link: bool) -> Result<Loaded> {
        self.ask(&[if link { "link" } else { "load" }, webapp, class])
    }

    /// The URLs that the webapp's `getResources` gives.
    pub fn resources(&mut self, webapp: &str, name: &str) -> Result<Vec<String>> {
        self.ask(&["resources", webapp, name])
    }

    /// Stops a webapp and starts it with a new loader.
    pub fn reload(&mut self, webapp: &str) -> Result<()> {
        self.ask(&["reload", webapp])
    }

    /// Undeploys every webapp, and deploys those in another folder.
    pub fn replace_webapps(&mut self, folder: &Path) -> Result<()> {
        self.ask(&["replace-webapps", &text(folder)])
    }
}
