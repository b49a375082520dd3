//! Compiling and packing, in one JVM that lives as long as the test process.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use crate::files::{self, text};
use crate::peer::Peer;
use crate::{Jdk, cache, repository};

/// The JDK that compiles for every release up to its own.
const USUAL_JDK: u32 = 17;
const NEWEST_JDK: u32 = 25;

/// Runs a program that must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{command:?} failed:\n{printed}{}", String::from_utf8_lossy(&output.stderr));
    Ok(printed.into_owned())
}

/// The folder of the classes compiled from tests/java/probe, which run on every JDK.
pub fn probe_classes() -> Result<PathBuf> {
    let folder = repository().join("tests/java/probe");
    let sources: Vec<PathBuf> = files::list(&folder)?.iter().map(|name| folder.join(name)).collect();
    let texts = sources.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    cache::folder("probe", texts, |out| {
        let mut javac = Jdk::find(USUAL_JDK)?.tool("javac");
        run(javac.args(["-J-XX:TieredStopAtLevel=1", "--release", "8", "-d"]).arg(out).args(&sources)).map(drop)
    })
}

fn ask(jdk: u32, words: &[String]) -> Result<()> {
    static JVMS: Mutex<BTreeMap<u32, Peer>> = Mutex::new(BTreeMap::new());
    let mut jvms = JVMS.lock().unwrap_or_else(PoisonError::into_inner);
    let jvm = match jvms.entry(jdk) {
        Entry::Occupied(started) => started.into_mut(),
        Entry::Vacant(absent) => {
            absent.insert(Peer::start(Jdk::find(jdk)?.java().arg("-cp").arg(probe_classes()?).arg("probe.Toolbox"))?)
        }
    };
    jvm.ask(words)
}

/// Java sources, and how to compile them.
#[derive(Clone, Debug, Hash)]
pub struct Compilation {
    /// Each source's file name, such as `lib/User.java`, and text.
    pub sources: Vec<(String, String)>,
    /// Jars, and folders from the cache. It is the module path if there is a `module-info.java`.
    pub class_path: Vec<PathBuf>,
    /// The Java release to compile for.
    pub release: u32,
    /// More options for javac.
    pub options: Vec<String>,
}

impl Compilation {
    /// Compiles into a cached folder of classes.
    pub fn classes(&self) -> Result<PathBuf> {
        let jars = self.class_path.iter().filter(|path| path.is_file());
        let stamps = jars.map(|jar| cache::stamp(jar)).collect::<Result<Vec<_>>>()?;
        cache::folder(
            "classes/of",
            (self, stamps),
            |out| if self.sources.is_empty() { Ok(()) } else { self.javac(out) },
        )
    }

    fn javac(&self, out: &Path) -> Result<()> {
        let jdk = if self.release <= USUAL_JDK { USUAL_JDK } else { NEWEST_JDK };
        let modular = self.sources.iter().any(|(name, _)| name.ends_with("module-info.java"));
        let search: Vec<String> = self.class_path.iter().map(|path| text(path)).chain([text(out)]).collect();
        let mut words: Vec<String> =
            ["compile", "-proc:none", "-nowarn", "-encoding", "UTF-8"].map(String::from).into();
        words.extend(["-d".into(), text(out), if modular { "-p" } else { "-cp" }.into(), search.join(":")]);
        // Without --release, javac starts sooner and sees the JDK's internal packages.
        if self.release != jdk {
            words.extend(["--release".into(), self.release.to_string()]);
        }
        words.extend(self.options.iter().cloned());
        let scratch = tempfile::tempdir()?;
        for (name, source) in &self.sources {
            files::write(&scratch.path().join(name), source)?;
            words.push(text(&scratch.path().join(name)));
        }
        ask(jdk, &words)
    }
}

/// Packs a folder into a jar or WAR, whose bytes depend only on the names and contents of the files.
pub fn pack(folder: &Path, archive: &Path) -> Result<()> {
    files::make_room(archive)?;
    ask(USUAL_JDK, &["pack".into(), text(folder), text(archive)])
}

/// Unpacks the entries whose whole names match a Java regular expression.
pub fn unpack(archive: &Path, entries: &str, folder: &Path) -> Result<()> {
    ask(USUAL_JDK, &["unpack".into(), text(archive), entries.into(), text(folder)])
}

/// Signs a jar in place, with a throwaway key that is the same for each `signer`.
pub fn sign(jar: &Path, signer: &str) -> Result<()> {
    let jdk = Jdk::find(USUAL_JDK)?;
    let store =
        |folder: &Path| ["-keystore".into(), text(&folder.join("keys")), "-storepass".into(), "throwaway".into()];
    let keys = cache::folder("signer", signer, |folder| {
        let options = ["-genkeypair", "-keyalg", "RSA", "-validity", "36500", "-alias", signer, "-dname"];
        run(jdk.tool("keytool").args(options).arg(format!("CN={signer}")).args(store(folder))).map(drop)
    })?;
    run(jdk.tool("jarsigner").args(store(&keys)).arg(jar).arg(signer)).map(drop)
}
