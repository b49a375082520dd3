//! A copy of the sample in which a test damages /blog, and the product under a cap on its memory.

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wholoads_tests::{cache, files, product, repository};
use zip::write::SimpleFileOptions;

pub(crate) const JAR: &str = "webapps/blog/WEB-INF/lib/greeting-2.0.0.jar";
pub(crate) const MAIN_CLASS: &str = "webapps/blog/WEB-INF/classes/blog/Main.class";
pub(crate) const WEB_XML: &str = "webapps/blog/WEB-INF/web.xml";

pub(crate) struct Server {
    folder: TempDir,
    /// Programs that the product is started through.
    pub(crate) launchers: Vec<&'static str>,
}

impl Server {
    pub(crate) fn new() -> Result<Self> {
        let folder = cache::scratch()?;
        for part in ["conf", "webapps"] {
            files::copy(&repository().join(part), &folder.path().join(part))?;
        }
        // The cap on processor time only turns a hang into a failure.
        Ok(Self { folder, launchers: vec!["prlimit", "--as=2147483648", "--cpu=120", "--core=0"] })
    }

    pub(crate) fn with(path: &str, contents: impl AsRef<[u8]>) -> Result<Self> {
        let server = Self::new()?;
        files::write(&server.path(path), contents)?;
        Ok(server)
    }

    /// With a fourth webapp.
    pub(crate) fn with_war(war: &[u8]) -> Result<Self> {
        let server = Self::with("webapps/extra.war", war)?;
        let mut settings = std::fs::File::options().append(true).open(server.path("conf/wholoads.toml"))?;
        settings.write_all(b"\n[[webapp]]\npath = '/extra'\nsource = 'webapps/extra.war'\n")?;
        Ok(server)
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub(crate) fn command(&self, line: &str) -> Result<Command> {
        let mut command = Command::new(self.launchers[0]);
        command.args(&self.launchers[1..]).arg(product::binary()?).args(line.split(' ')).current_dir(&self.folder);
        // Each thread's stack counts against the cap.
        command.env("RAYON_NUM_THREADS", "2").env("NO_COLOR", "1");
        Ok(command)
    }

    /// Runs `check`, which must say all of `words`, and still find the error that the sample has in /shop.
    pub(crate) fn reports(&self, words: &[&str]) -> Result<String> {
        let printed = says(&self.command("check --all")?.output()?, 1, words)?;
        ensure!(printed.contains("error[loader-constraint]: /shop"), "/shop is not reported:\n{printed}");
        Ok(printed)
    }

    /// Runs `check`, which must refuse the whole input with all of `words`.
    pub(crate) fn refuses(&self, words: &[&str]) -> Result<String> {
        says(&self.command("check --all")?.output()?, 2, words)
    }
}

/// All that was printed, on one line, if it has all of `words`.
pub(crate) fn says(output: &Output, status: i32, words: &[&str]) -> Result<String> {
    let printed = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    let line = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    let missing: Vec<_> = words.iter().filter(|words| !line.contains(**words)).collect();
    ensure!(output.status.code() == Some(status), "{}:\n{printed:.4000}", output.status);
    ensure!(missing.is_empty(), "{missing:?} is not in:\n{printed:.4000}");
    Ok(line)
}

pub(crate) fn jar<N: ToString, B: AsRef<[u8]>>(entries: impl IntoIterator<Item = (N, B)>) -> Result<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(contents.as_ref())?;
    }
    Ok(writer.finish()?.into_inner())
}
