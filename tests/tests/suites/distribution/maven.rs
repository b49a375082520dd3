//! The Maven plugin, in the real Maven.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use wholoads_tests::{cache, files, repository};

use super::project::{BuildTool, EXCLUDED, JAXB, OLD_JACKSON, SERVLET_API};
use super::release::{self, Ran, VERSION, as_user};

/// Maven with a local repository of the tests' own, which one test uses at a time.
struct Maven {
    local_repository: PathBuf,
    release_url: String,
    _lock: File,
}

impl Maven {
    fn new() -> Result<Self> {
        let release_url = release::repository_url()?;
        let local_repository = cache::folder("distribution/maven-repository", (), |_| Ok(()))?;
        let lock = cache::lock(&local_repository)?;
        // Maven never downloads a released version twice.
        let earlier_release = local_repository.join("wholoads");
        if earlier_release.exists() {
            fs::remove_dir_all(earlier_release)?;
        }
        Ok(Self { local_repository, release_url, _lock: lock })
    }

    fn in_folder(&self, folder: &Path) -> Result<Command> {
        let mut maven = as_user("mvn")?;
        maven.current_dir(folder).args(["--batch-mode", "--no-transfer-progress"]);
        maven.arg(format!("-Dmaven.repo.local={}", self.local_repository.display()));
        maven.arg(format!("-Dwholoads.version={VERSION}")).arg(format!("-Dwholoads.repository={}", self.release_url));
        Ok(maven)
    }
}

impl BuildTool for Maven {
    const FILE: &str = "pom.xml";
    const WAR: &str = "target/shop-1.war";
    const REPORTS: &str = "target/wholoads-reports";

    fn downloads(&self) -> &Path {
        &self.local_repository
    }

    fn verify(&self, folder: &Path) -> Result<Ran> {
        Ran::of(self.in_folder(folder)?.arg("verify"))
    }

    fn paste(&self, pom: &str, line: &str) -> Result<String> {
        let named = Regex::new("^<dependency><groupId>[^<]+</groupId>(<artifactId>[^<]+</artifactId>)")?;
        let artifact = &named.captures(line).with_context(|| format!("`{line}` is no dependency"))?[1];
        let old = format!(r"(?s)<dependency>\s*<groupId>[^<]+</groupId>\s*{}.*?</dependency>", regex::escape(artifact));
        Ok(Regex::new(&old)?.replace(pom, "").replacen("</dependencies>", &format!("{line}\n</dependencies>"), 1))
    }
}

/// One test, since several would only wait for the local repository, and keep the other cores idle.
#[test]
fn each_build_gets_its_verdict_and_fix() -> Result<()> {
    let maven = Maven::new()?;
    for project in [OLD_JACKSON, EXCLUDED, JAXB, SERVLET_API] {
        project.mend_with(&maven).context(project.name)?;
    }
    check_a_boot_jar(&maven).context("a Boot jar")?;
    run_the_invoker(&maven).context("the invoker's builds")
}

fn check_a_boot_jar(maven: &Maven) -> Result<()> {
    let scratch = cache::scratch()?;
    let folder = OLD_JACKSON.copy_to(scratch.path())?;
    let boot = "<plugin><groupId>org.springframework.boot</groupId><artifactId>spring-boot-maven-plugin</artifactId>\
                <configuration><mainClass>shop.Main</mainClass></configuration></plugin>";
    let pom = fs::read_to_string(folder.join("pom.xml"))?.replace("<packaging>war</packaging>", "");
    fs::write(folder.join("pom.xml"), pom.replace("<plugins>", &format!("<plugins>{boot}")))?;
    let main = "package shop; public class Main { public static void main(String[] all) { \
                org.springframework.boot.SpringApplication.run(ShopApplication.class, all); } }";
    fs::write(folder.join("src/main/java/shop/Main.java"), main)?;
    maven.verify(&folder)?.exits(1)?.says("fix: change jackson-core from 2.12.7").map(drop)
}

/// The invoker holds each build to the result in its invoker.properties. This adds the reasons.
fn run_the_invoker(maven: &Maven) -> Result<()> {
    let scratch = cache::scratch()?;
    for part in ["pom.xml", "src/it"] {
        files::copy(&repository().join("plugins/maven").join(part), &scratch.path().join(part))?;
    }
    let invoked = Ran::of(maven.in_folder(scratch.path())?.arg("invoker:run"))?;
    let project = scratch.path().join("target/it/modules");
    let log = fs::read_to_string(project.join("build.log")).with_context(|| invoked.output.clone())?;
    invoked.exits(0).context(log.clone())?.says("Passed: 1, Failed: 0")?;

    let parent = project.join("pom.xml");
    let managed = fs::read_to_string(&parent)?.lines().position(|line| line.contains("jackson-core<"));
    for expected in [
        "Skipped, since the project builds no application to deploy".to_owned(),
        "Java 11".to_owned(),
        format!("[ERROR] {}:{}: error[", parent.display(), managed.context("the pom manages no jackson-core")? + 1),
        "<dependencyManagement><dependencies><dependency><groupId>com.fasterxml.jackson.core".to_owned(),
        "wholoads exited with 2: error: invalid value '7'".to_owned(),
    ] {
        ensure!(log.contains(&expected), "`{expected}` is not in:\n{log}");
    }
    Ok(())
}
