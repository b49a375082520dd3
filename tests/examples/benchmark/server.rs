//! Servers of many webapps.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use wholoads_tests::product::Answer;
use wholoads_tests::{Jdk, RunningTomcat, Tomcat, cache, files, tomcat, wholoads};

use crate::measure::{Cost, Table};

const MANY: usize = 30;

const RATIOS: [(&str, &str, &str); 4] = [
    ("thirty copies to one", "copies", "one"),
    ("thirty broken copies to thirty sound ones", "broken", "copies"),
    ("a what-if to the check of thirty different webapps", "what-if", "different"),
    ("`check` of the webapps to their real start", "check", "start"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of exploded webapps for Tomcat 10.1 and Java 17, which a real Tomcat will run
    #[arg(long, value_name = "DIR")]
    webapps: Option<PathBuf>,
    /// An exploded webapp to deploy thirty times, which is never run
    #[arg(long, value_name = "DIR", requires = "broken_without")]
    copied: Option<PathBuf>,
    /// The jar of its WEB-INF/lib without which it is broken
    #[arg(long, value_name = "JAR")]
    broken_without: Option<String>,
    /// The flags that say where it runs
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "--java 8 --tomcat 9")]
    copied_on: String,
}

impl Args {
    pub(crate) fn run(&self, runs: u8) -> Result<()> {
        let mut table = Table::start();
        if let Some((webapp, jar)) = self.copied.as_ref().zip(self.broken_without.as_ref()) {
            self.copies(webapp, jar, runs, &mut table)?;
        }
        if let Some(folder) = &self.webapps {
            let mut webapps = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            webapps.sort();
            against_real_start(&webapps, runs, &mut table)?;
            what_if(&webapps, runs, &mut table)?;
        }
        table.compare(&RATIOS);
        Ok(())
    }

    fn copies(&self, webapp: &Path, jar: &str, runs: u8, table: &mut Table) -> Result<()> {
        let check = |base: &TempDir| -> Result<Command> {
            let mut check = check(base.path())?;
            check.args(self.copied_on.split(' ')).arg("--repository").arg(webapp.join("WEB-INF/lib"));
            Ok(check)
        };
        let (one, many) = (server(&[webapp.to_owned()])?, server(&vec![webapp.to_owned(); MANY])?);
        table.add("one", "`check` of one webapp", Cost::best_of(runs, || Cost::of(&check(&one)?, &[0]))?);
        table.add("copies", "`check` of thirty copies", Cost::best_of(runs, || Cost::of(&check(&many)?, &[0]))?);
        (0..MANY).try_for_each(|number| fs::remove_file(place(many.path(), number).join("WEB-INF/lib").join(jar)))?;
        let answer = Answer::of(&mut check(&many)?)?;
        let errors = answer.errors()?;
        ensure!(errors.len() >= MANY && errors.iter().all(|it| it["fixes"][0].is_object()), "not every copy has a fix");
        let broken = Cost::best_of(runs, || Cost::of(&check(&many)?, &[1]))?;
        table.add("broken", "`check` of thirty copies that lack a jar, with a fix for each", broken);
        Ok(())
    }
}

fn place(base: &Path, number: usize) -> PathBuf {
    base.join(format!("webapps/app{number:02}"))
}

fn server(webapps: &[PathBuf]) -> Result<TempDir> {
    let base = cache::scratch()?;
    tomcat::create_base(base.path())?;
    webapps.iter().enumerate().try_for_each(|(number, webapp)| files::copy(webapp, &place(base.path(), number)))?;
    Ok(base)
}

fn check(base: &Path) -> Result<Command> {
    let mut check = wholoads()?;
    check.arg("check").arg(base).args(["--format", "json"]);
    Ok(check)
}

fn against_real_start(webapps: &[PathBuf], runs: u8, table: &mut Table) -> Result<()> {
    let base = server(webapps)?;
    let count = webapps.len();
    let cost = Cost::best_of(runs, || Cost::of(&check(base.path())?, &[0]))?;
    table.add("check", &format!("`check` of {count} different webapps"), cost);
    let start = Instant::now();
    let mut running = RunningTomcat::boot_as_in_production(Tomcat::Ten, &Jdk::find(17)?, base.path())?;
    let cost = Cost::of_process(running.process_id(), start, None)?;
    ensure!(running.webapps()?.values().all(|webapp| webapp.started), "a webapp fails:\n{}", running.log()?);
    table.add("start", "a real Tomcat starts them", cost);
    Ok(())
}

/// Each webapp in turn asks its parent first, so that it is scanned, followed and linked anew.
fn what_if(webapps: &[PathBuf], runs: u8, table: &mut Table) -> Result<()> {
    let base = server(&webapps.iter().cycle().take(MANY).cloned().collect::<Vec<_>>())?;
    // With a file of its own, none is a copy of another.
    (0..MANY).try_for_each(|number| files::write(&place(base.path(), number).join("build.txt"), number.to_string()))?;
    let cost = Cost::best_of(runs, || Cost::of(&check(base.path())?, &[0]))?;
    table.add("different", "`check` of thirty different webapps", cost);

    let mut serve = wholoads()?.arg("serve").arg(base.path()).args(["--port", "0"]).stdout(Stdio::piped()).spawn()?;
    let mut first_line = String::new();
    BufReader::new(serve.stdout.as_mut().context("there is no pipe")?).read_line(&mut first_line)?;
    let address = first_line.split('/').nth(2).context("`serve` names no address")?;
    let measure = || {
        post_view(address, &json!({}))?;
        let before = Cost::of_process(serve.id(), Instant::now(), None)?;
        let start = Instant::now();
        for number in 0..MANY {
            let webapp = format!("/app{number:02}");
            post_view(address, &json!({"edits": [{"action": "delegate", "webapp": webapp, "delegate": true}]}))?;
        }
        Ok(Cost::of_process(serve.id(), start, Some(before))?.divided_by(MANY))
    };
    let cost: Result<_> = measure();
    serve.kill()?;
    serve.wait()?;
    table.add("what-if", "a what-if on one of them in `serve`, on average", cost?);
    Ok(())
}

fn post_view(address: &str, trial: &serde_json::Value) -> Result<()> {
    let (mut stream, body) = (TcpStream::connect(address)?, trial.to_string());
    write!(stream, "POST /view HTTP/1.0\r\nHost: {address}\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer)?;
    ensure!(answer.starts_with(b"HTTP/1.0 200"), "{}", String::from_utf8_lossy(&answer));
    Ok(())
}
