//! Holds `check` against a snapshot to what it finds on the server itself.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Difference, describe, field, settle};
use crate::observation::Observation;
use crate::product::Answer;
use crate::{Jdk, wholoads};

/// Nearly every fixture runs on it first, and Debian's build has what `jlink` needs.
const TRIMMED_JDK: u32 = 17;

/// Fails unless `check` has the same findings, of every severity, against a snapshot as on the server itself.
pub fn snapshot(real: &Observation) -> Result<()> {
    let on = |jdk: &Jdk| findings(real, &["--home".as_ref(), real.home.as_ref(), "--jdk".as_ref(), jdk.home.as_ref()]);
    let mut jdk = Jdk::find(real.platform.jdk)?;
    let on_server = on(&jdk)?;
    // Indexing the JDK takes most of a snapshot's time, so modules that change no finding are left out.
    if jdk.version == TRIMMED_JDK && on(&jdk.trimmed()?)? == on_server {
        jdk = jdk.trimmed()?;
    }

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("snapshot");
    let mut take = wholoads()?;
    take.arg("snapshot").arg(&real.base).arg("--out").arg(&file).arg("--home").arg(&real.home);
    let taken = take.arg("--jdk").arg(&jdk.home).output()?;
    ensure!(file.exists(), "{}", String::from_utf8_lossy(&taken.stderr));

    let against = findings(real, &["--against".as_ref(), file.as_ref()])?;
    let mut differences = Vec::new();
    if against != on_server {
        let lost: Vec<_> = on_server.difference(&against).collect();
        let gained: Vec<_> = against.difference(&on_server).collect();
        differences
            .push(Difference { topic: "snapshot".into(), detail: format!("loses {lost:?} and gains {gained:?}") });
    }
    settle(real, &["snapshot"], differences)
}

/// What `check` finds in the fixture's base, on the server that `flags` name.
fn findings(real: &Observation, flags: &[&OsStr]) -> Result<BTreeSet<String>> {
    let mut check = wholoads()?;
    check.arg("check").arg(&real.base).args(["--format", "json", "--no-fixes"]).args(flags);
    let line = |finding: &Value| {
        let [webapp, severity, rule] = ["webapp", "severity", "rule"].map(|key| field(finding, key));
        format!("{webapp} {severity} {rule} {}", describe(finding))
    };
    Ok(Answer::of(&mut check)?.list("findings")?.iter().map(line).collect())
}
