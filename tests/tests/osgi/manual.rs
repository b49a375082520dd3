//! What the real Felix 4 cannot confirm: the manual's example, the built-in API, and what only people read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wholoads_tests::{cache, files, repository, wholoads};

use crate::case::Case;

type Test = fn() -> Result<()>;

pub(crate) const TESTS: [(&str, Test); 6] = [
    ("manual::example", example),
    ("manual::built-in-api", built_in_api),
    ("manual::near-misses", near_misses),
    ("manual::components", components),
    ("manual::what-if", what_if),
    ("manual::search-limit", search_limit),
];

/// A copy of a case with no framework jar.
fn without_framework(name: &str, text: &str) -> Result<TempDir> {
    let folder = cache::scratch()?;
    files::copy(&Case::build(name, text)?.built.base.join("bundles"), &folder.path().join("bundles"))?;
    files::write(&folder.path().join("wholoads.toml"), "container = 'osgi'\n[osgi]\nbundles = ['bundles']\n")?;
    Ok(folder)
}

fn fixture(name: &str) -> Result<TempDir> {
    without_framework(name, &fs::read_to_string(repository().join(format!("tests/bundles/{name}.fixture")))?)
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs a command line, which must print each of `passages`.
fn prints(folder: &Path, line: &str, passages: &[&str]) -> Result<()> {
    let output = wholoads()?.current_dir(folder).args(line.split_whitespace()).output()?;
    let printed = String::from_utf8(output.stdout)? + &String::from_utf8(output.stderr)?;
    for passage in passages {
        ensure!(words(&printed).contains(&words(passage)), "`{line}` does not print\n{passage}\nbut\n{printed}");
    }
    Ok(())
}

fn example() -> Result<()> {
    let (folder, page) = (fixture("shop")?, fs::read_to_string(repository().join("docs/other-containers.md"))?);
    let (_, page) = page.split_once("## OSGi").context("the page has no section on OSGi")?;
    let blocks = |language| page.split("```").filter_map(move |block: &str| block.strip_prefix(language));
    files::write(&folder.path().join("wholoads.toml"), blocks("toml\n").next().context("the page has no TOML")?)?;
    ensure!(blocks("console\n").count() > 0, "the page has no command");
    for block in blocks("console\n") {
        let (line, output) =
            block.strip_prefix("$ wholoads ").and_then(|it| it.split_once('\n')).context("no command")?;
        prints(folder.path(), line, &output.split("...\n").collect::<Vec<_>>())?;
    }
    Ok(())
}

fn built_in_api() -> Result<()> {
    let text = "#
--- bundle app
Import-Package: org.osgi.framework;version=\"[1.10,2)\",org.osgi.util.tracker,java.sql,javax.sql
@start new org.osgi.util.tracker.ServiceTracker<>(context, javax.sql.DataSource.class, null).open(); java.sql.Date.valueOf(context.getProperty(\"a\"));";
    let folder = without_framework("built-in-api", text)?;
    for java in ["17", "25"] {
        let output = wholoads()?.arg("check").arg(folder.path()).args(["--java", java, "--format", "json"]).output()?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        ensure!(report["findings"] == serde_json::json!([]), "{report}");
    }
    Ok(())
}

fn near_misses() -> Result<()> {
    let passages = [
        "old does not resolve: it needs package lib, version [1,2)",
        "lib has it, but with version 2.0.0.",
        "It also lacks package absent.",
        "lib has classes in that package, but does not export it.",
        "The cause is that old needs package lib, version [1,2).",
    ];
    prints(fixture("unresolved")?.path(), "check --all", &passages)
}

fn components() -> Result<()> {
    let text = "#
--- java gone
package gone; public class Gone {}
--- bundle runtime
Provide-Capability: osgi.extender;osgi.extender=osgi.component;version:Version=1.5
--- bundle app
Service-Component: OSGI-INF/*.xml
package app; public class Part { void begin() { new gone.Gone(); } }
@file OSGI-INF/part.xml
<scr:component xmlns:scr='http://www.osgi.org/xmlns/scr/v1.3.0' activate='begin'><implementation class='app.Part'/></scr:component>";
    let folder = without_framework("components", text)?;
    prints(folder.path(), "check", &["NoClassDefFoundError: gone/Gone", "component app.Part"])?;
    prints(folder.path(), "check --without 01-runtime.jar", &["only if a declarative services runtime is installed"])
}

fn what_if() -> Result<()> {
    let folder = fixture("side-by-side")?;
    prints(folder.path(), "which . lib.Clock -w any", &["loaded by bundle:lib@2.0.0"])?;
    prints(folder.path(), "which . lib.Clock -w any --without 01-lib@2.jar", &["loaded by bundle:lib@1.0.0"])?;
    fs::rename(folder.path().join("bundles/01-lib@2.jar"), folder.path().join("new.jar"))?;
    prints(folder.path(), "which . lib.Clock -w young --with new.jar", &["loaded by bundle:lib@2.0.0 from new.jar"])
}

/// Every provider at every level leads to the same conflict, so only the limit ends the search.
fn search_limit() -> Result<()> {
    let folder = cache::scratch()?;
    let bundle = |name: &str, headers: String| {
        let manifest = format!("Bundle-ManifestVersion: 2\nBundle-SymbolicName: {name}\n{headers}\n");
        files::write(&folder.path().join(format!("bundles/{name}/META-INF/MANIFEST.MF")), manifest)
    };
    bundle("app", "Import-Package: a,x".to_owned())?;
    for copy in 0..80 {
        bundle(&format!("x{copy}"), format!("Export-Package: x;version={copy}"))?;
        bundle(&format!("z{copy}"), "Export-Package: a;uses:=x,x;hidden=yes;mandatory:=hidden".to_owned())?;
    }
    files::write(&folder.path().join("wholoads.toml"), "container = 'osgi'\n[osgi]\nbundles = ['bundles']\n")?;
    prints(folder.path(), "check", &["error[not-checked]: whether app resolves is not known"])
}
