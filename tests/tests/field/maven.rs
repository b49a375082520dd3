//! Building the applications, and fetching the other versions of their jars.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use wholoads_tests::{Jdk, cache, files, toolbox};

use crate::app::{self, App};

/// Such as `org.yaml:snakeyaml:2.2`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Coordinates {
    group: String,
    pub(crate) artifact: String,
    version: String,
}

impl Coordinates {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let [group, artifact, version] = text.split(':').collect::<Vec<_>>()[..] else {
            bail!("`{text}` is not GROUP:ARTIFACT:VERSION");
        };
        Ok(Self { group: group.into(), artifact: artifact.into(), version: version.into() })
    }

    fn artifact_item(&self) -> String {
        let Self { group, artifact, version } = self;
        format!(
            "<artifactItem><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
             <version>{version}</version></artifactItem>"
        )
    }
}

/// `antlr4-runtime` for `antlr4-runtime-4.13.2.jar`.
pub(crate) fn artifact_of(jar: &str) -> &str {
    let starts_version = |&dash: &usize| jar[dash + 1..].starts_with(|next: char| next.is_ascii_digit());
    let end = jar.match_indices('-').map(|(dash, _)| dash).find(starts_version);
    &jar[..end.unwrap_or(jar.len())]
}

/// The application as an exploded webapp in the cache. Each of `properties` is `KEY=VALUE`.
pub(crate) fn build(app: &App, java: u32, properties: &[String]) -> Result<PathBuf> {
    let jdk = Jdk::find(java)?;
    let parent = fs::read(app::suite().join("pom.xml"))?;
    let pom = fs::read(app.folder.join("pom.xml"))?;
    let recipe = (&parent, &pom, app::texts(&app.folder.join("src"))?, properties, jdk.stamp()?);
    let folder = cache::folder(&format!("field/{}", app.name), recipe, |out| {
        // Maven writes beside the sources, so it gets a copy of them.
        let scratch = cache::scratch()?;
        let project = scratch.path().join(&app.name);
        files::write(&scratch.path().join("pom.xml"), &parent)?;
        files::write(&project.join("pom.xml"), &pom)?;
        files::copy(&app.folder.join("src"), &project.join("src"))?;
        run(&jdk, &project, properties.iter().map(|property| format!("-D{property}")))?;
        Ok(fs::rename(project.join("target/app"), out.join("app"))?)
    })?;
    Ok(folder.join("app"))
}

/// A jar that some table names. Maven is slow to start, so one run of it fetches them all.
pub(crate) fn fetch(jar: &Coordinates) -> Result<PathBuf> {
    let trials = App::all()?.iter().flat_map(|app| &app.trials);
    let wanted: BTreeSet<&Coordinates> = trials.flat_map(|trial| trial.change.added_jars()).collect();
    let items: String = wanted.into_iter().map(Coordinates::artifact_item).collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion>\
         <groupId>wholoads.field</groupId><artifactId>jars</artifactId><version>1</version>\
         <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>\
         <configuration><artifactItems>{items}</artifactItems></configuration></plugin></plugins></build></project>"
    );
    let folder = cache::folder("field/jars", &pom, |out| {
        files::write(&out.join("pom.xml"), &pom)?;
        run(&Jdk::find(17)?, out, ["dependency:copy".into()])
    })?;
    Ok(folder.join(format!("target/dependency/{}-{}.jar", jar.artifact, jar.version)))
}

fn run(jdk: &Jdk, project: &Path, arguments: impl IntoIterator<Item = String>) -> Result<()> {
    // Two runs of Maven 3.8 that download the same file can corrupt its local repository.
    let _lock = cache::lock(&cache::root()?.join("maven"))?;
    let mut maven = Command::new("mvn");
    maven.env("JAVA_HOME", &jdk.home).env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    maven.current_dir(project).args(["--batch-mode", "--no-transfer-progress"]).args(arguments);
    toolbox::run(&mut maven).map(drop)
}
