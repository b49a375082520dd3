//! A lock file is the same for real installations, for their indexes and for a snapshot.

use std::process::Command;

use anyhow::Result;
use wholoads_tests::{Jdk, Tomcat, repository, toolbox, wholoads};

fn on_the_sample(command: &str) -> Result<Command> {
    let mut wholoads = wholoads()?;
    wholoads.arg(command).arg(repository());
    Ok(wholoads)
}

#[test]
fn an_installation_its_index_and_its_snapshot_give_one_lock() -> Result<()> {
    for version in ["9", "10.1"] {
        let (jdk, home) = (Jdk::find(17)?.home, Tomcat::parse(version)?.home()?);
        let on_the_real = |command| -> Result<Command> {
            let mut command = on_the_sample(command)?;
            command.arg("--jdk").arg(&jdk).arg("--home").arg(&home);
            Ok(command)
        };
        let real = toolbox::run(&mut on_the_real("lock")?)?;
        assert!(real.contains(r#""model.*" = { loader = "common""#), "{real}");
        assert_eq!(toolbox::run(on_the_sample("lock")?.args(["--java", "17", "--tomcat", version]))?, real);

        let folder = tempfile::tempdir()?;
        let snapshot = folder.path().join("snapshot");
        toolbox::run(on_the_real("snapshot")?.arg("--out").arg(&snapshot))?;
        assert_eq!(toolbox::run(on_the_sample("lock")?.arg("--against").arg(&snapshot))?, real);
    }
    Ok(())
}
