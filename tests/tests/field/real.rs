//! What the real Tomcat makes of a trial.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use wholoads_tests::running::Thrown;
use wholoads_tests::{Jdk, RunningTomcat, cache, files, repository, tomcat, toolbox};

use crate::app::{self, App};
use crate::change::Change;
use crate::table::{Outcome, Trial};

/// Every application's page has this word.
const SERVED: &str = "teapot";
const LONGEST_CAUSE: usize = 200;
/// Spring tries to download a schema whose jar is gone. With this, Java 9 and later resolve no name but localhost.
const OFFLINE: &str = "CATALINA_OPTS=-Djdk.net.hosts.file=conf/hosts\n";

/// The table is true of this trial.
pub(crate) fn confirm(app: &App, trial: &Trial) -> Result<()> {
    let (outcome, cause) = observe(app, &trial.change)?;
    let log = boot_once(app, &trial.change)?.join("log");
    let recorded = trial.outcome;
    ensure!(outcome == recorded, "the table says {recorded}, and Tomcat says {outcome} {cause}\nsee {}", log.display());
    Ok(())
}

/// The outcome and its root cause.
pub(crate) fn observe(app: &App, change: &Change) -> Result<(Outcome, String)> {
    Ok(serde_json::from_slice(&fs::read(boot_once(app, change)?.join("outcome"))?)?)
}

/// A folder in the cache with the `outcome` and the `log`.
fn boot_once(app: &App, change: &Change) -> Result<PathBuf> {
    let jdk = Jdk::find(change.java(app))?;
    let version = change.tomcat(app);
    let web_xml = fs::read(app::suite().join("web.xml"))?;
    let webapp = (change.built(app)?, change.to_string(), app::texts(&app.folder.join("overlays"))?, &app.page);
    let catalina = cache::stamp(&version.home()?.join("lib/catalina.jar"))?;
    let server = (jdk.stamp()?, catalina, app::texts(&repository().join("tests/base"))?, &web_xml);
    let observer = (toolbox::probe_classes()?, include_str!("real.rs"), include_str!("change.rs"));
    cache::folder("field/real", (webapp, server, observer), |out| {
        let base = cache::scratch()?;
        let webapp = base.path().join("webapps/app");
        tomcat::create_base(base.path())?;
        files::write(&base.path().join("conf/web.xml"), &web_xml)?;
        files::write(&base.path().join("conf/hosts"), "127.0.0.1 localhost\n")?;
        files::write(&base.path().join("bin/setenv.sh"), OFFLINE)?;
        change.lay_out(app, &webapp)?;
        let mut running = RunningTomcat::boot(version, &jdk, base.path())?;
        let (outcome, cause) = visit(&mut running, &app.page)?;
        files::write(&out.join("log"), running.log()?)?;
        files::write(&out.join("outcome"), serde_json::to_vec(&(outcome, tidy(&cause, &webapp)))?)
    })
}

fn visit(running: &mut RunningTomcat, page: &str) -> Result<(Outcome, String)> {
    let webapps = running.webapps()?;
    let webapp = webapps.get("/app");
    let at_start = running.log()?;
    // Tomcat leaves a context started when a servlet that loads on start-up throws.
    if !webapp.is_some_and(|it| it.started) || at_start.contains("threw load() exception") {
        // Spring Boot takes over java.util.logging, and the probe then sees no exception.
        let thrown = webapp.and_then(|it| it.failure.last());
        return Ok((Outcome::Fails, thrown.map_or_else(|| last_cause(&at_start), describe)));
    }
    let response = running.get(&format!("/app{page}"))?;
    Ok(match response.status {
        200 if response.body.contains(SERVED) => (Outcome::Works, String::new()),
        404 => (Outcome::ServesNothing, last_cause(&at_start)),
        status => {
            let cause = last_cause(running.log()?.get(at_start.len()..).unwrap_or_default());
            (Outcome::FailsOnRequest, if cause.is_empty() { format!("status {status}") } else { cause })
        }
    })
}

fn describe(thrown: &Thrown) -> String {
    match &thrown.message {
        Some(message) => format!("{}: {message}", thrown.exception),
        None => thrown.exception.clone(),
    }
}

/// Spring Boot's own account of a failed start, or else the last exception that is not a mere consequence.
fn last_cause(log: &str) -> String {
    static ANALYSIS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"APPLICATION FAILED TO START\s+\*+\s+Description:\s+(.+)").unwrap());
    static THROWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:Caused by: |\t?)((?:\w+\.)+[\w$]*(?:Exception|Error)\b.*)").unwrap());
    let is_consequence = |line: &str| line.contains("BeanFactory not init") || line.contains("LifecycleException");
    let thrown = THROWN.captures_iter(log).filter(|found| !is_consequence(&found[1]));
    ANALYSIS.captures(log).or_else(|| thrown.last()).map(|found| found[1].to_owned()).unwrap_or_default()
}

/// One short line, with no path of this machine.
fn tidy(cause: &str, webapp: &Path) -> String {
    let folder = format!("{}/", webapp.display());
    let relative = ["jar:file:", "file:", ""]
        .iter()
        .fold(cause.to_owned(), |text, scheme| text.replace(&format!("{scheme}{folder}"), ""));
    let line = relative.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().take(LONGEST_CAUSE).collect::<String>().trim_end().into()
}
