//! What a real Jetty, real custom loaders and real module layers do with a fixture under tests/models.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::files::{self, text};
use crate::fixture::Claim;
use crate::jetty12::{self, Launch};
use crate::observation::{Answers, Observation, Questions, place};
use crate::peer::Peer;
use crate::running::Loaded;
use crate::toolbox::{self, Compilation};
use crate::{Fixture, Jdk, Platform, cache, debian_jar, repository};

const JETTY_JARS: [&str; 10] =
    ["deploy", "http", "io", "security", "server", "servlet", "util", "util-ajax", "webapp", "xml"];

/// The name of every fixture under tests/models.
pub fn names() -> Result<Vec<String>> {
    let files = files::list(&repository().join("tests/models"))?;
    Ok(files.iter().filter_map(|file| file.strip_suffix(".fixture")).map(String::from).collect())
}

/// Reads a fixture under tests/models. Its code is compiled against Tomcat 9's API, which is Jetty's too.
pub fn fixture(name: &str) -> Result<Fixture> {
    let mut text = fs::read_to_string(repository().join(format!("tests/models/{name}.fixture")))?;
    if !text.contains("--- file conf/wholoads.toml") {
        text.push_str("--- file conf/wholoads.toml\ncontainer = \"jetty\"\n");
    }
    Fixture::parse(&format!("models/{name}"), &format!("tomcat 9\n{text}"))
}

/// A `JETTY_HOME` of the jars that Debian's library package has.
pub fn jetty_home() -> Result<PathBuf> {
    let recipe = (cache::stamp(&debian_jar("jetty9-webapp.jar")?)?, JETTY_JARS);
    cache::folder("jetty9", recipe, |home| {
        fs::create_dir(home.join("lib"))?;
        for name in JETTY_JARS {
            symlink(debian_jar(&format!("jetty9-{name}.jar"))?, home.join(format!("lib/jetty-{name}.jar")))?;
        }
        Ok(symlink(debian_jar("servlet-api.jar")?, home.join("lib/servlet-api.jar"))?)
    })
}

/// Makes what the fixture's wholoads.toml describes in a real JVM, unless the cache has the answers, and checks its claims.
pub fn observe(fixture: &Fixture, platform: Platform) -> Result<Observation> {
    let (claims, deployment) = (fixture.claims(platform)?, fixture.build(platform.tomcat)?);
    let mut questions = Questions::new(&deployment, &claims);
    let is_jetty_12 = fixture.name.contains(jetty12::GROUP);
    let home = if is_jetty_12 { jetty12::home_of(&deployment.base)? } else { jetty_home()? };
    let (jdk, base, probe) = (Jdk::find(platform.jdk)?, deployment.base, probe_classes()?);
    let described: Table = fs::read_to_string(base.join("conf/wholoads.toml"))?.parse()?;
    let asks_every_package = claims.contains(&Claim::EveryPackage);
    let harness = (&probe, include_str!("models.rs"), include_str!("jetty12.rs"));
    let recipe = (&base, questions.clone(), asks_every_package, jdk.stamp()?, &home, harness);
    let folder = cache::folder(&format!("real/{}-jdk{}", fixture.name, platform.jdk), recipe, |folder| {
        let scratch = cache::scratch()?;
        let mut java = jdk.java();
        java.args(described.get("jvm_options").map(words).unwrap_or_default());
        java.arg(format!("-Djetty.base={}", base.display())).arg(format!("-Djava.io.tmpdir={}", text(scratch.path())));
        let launch = if is_jetty_12 { Some(Launch::of(&base, &jdk, scratch.path())?) } else { None };
        let class_path = match &launch {
            Some(launch) => launch.class_path.clone(),
            None => class_path(&described, &base, &home)?,
        };
        let class_path: Vec<_> = class_path.iter().chain(&probe).map(|it| text(it)).collect();
        java.arg("-cp").arg(class_path.join(":")).arg("probe.ModelProbe");
        let mut peer = Peer::start(java.current_dir(&base).stderr(File::create(folder.join("log"))?))?;
        let made = match &launch {
            Some(launch) => peer.ask(&[&["jetty12".to_owned()], &launch.arguments[..]].concat()),
            None => make(&mut peer, &described),
        };
        made.with_context(|| format!("see {}", text(&folder.join("log"))))?;
        if let Some(launch) = launch.filter(|_| asks_every_package) {
            questions.classes.extend(launch.class_of_each_package()?);
        }
        let answers = ask(&mut peer, &questions, &base, claims.contains(&Claim::Link))?;
        files::write(&folder.join("answers.json"), serde_json::to_vec_pretty(&answers)?)
    })?;
    let answers = serde_json::from_slice(&fs::read(folder.join("answers.json"))?)?;
    Observation { platform, home, has_container: is_jetty(&described), base, log: folder.join("log"), claims, answers }
        .checked()
}

fn probe_classes() -> Result<[PathBuf; 2]> {
    let (folder, shared) = (repository().join("tests/java/models"), toolbox::probe_classes()?);
    let read = |name: String| Ok((name.clone(), fs::read_to_string(folder.join(name))?));
    let sources = files::list(&folder)?.into_iter().map(read).collect::<Result<_>>()?;
    Ok([Compilation { sources, class_path: vec![shared.clone()], release: 11, options: Vec::new() }.classes()?, shared])
}

fn is_jetty(described: &Table) -> bool {
    described.get("container").and_then(Value::as_str) == Some("jetty")
}

fn class_path(described: &Table, base: &Path, home: &Path) -> Result<Vec<PathBuf>> {
    let listed = described.get("jvm").and_then(|jvm| jvm.get("system")).map(words).unwrap_or_default();
    let mut paths: Vec<_> = listed.iter().map(|path| base.join(path)).collect();
    for folder in [base.join("lib/ext"), home.join("lib")].iter().filter(|it| is_jetty(described) && it.is_dir()) {
        paths.extend(files::list(folder)?.iter().map(|jar| folder.join(jar)));
    }
    Ok(paths)
}

/// The container, then the layers, then the loaders, each kind in the order of the file.
fn make(peer: &mut Peer, described: &Table) -> Result<()> {
    let empty = Value::Table(Table::new());
    let jetty = is_jetty(described).then(|| ("jetty", described.get("jetty").unwrap_or(&empty)));
    let jvm = described.get("jvm").filter(|jvm| jvm.get("entries").is_some()).map(|jvm| ("jvm", jvm));
    let all = |kind| described.get(kind).and_then(Value::as_array).into_iter().flatten().map(move |it| (kind, it));
    for (kind, section) in jetty.into_iter().chain(jvm).chain(all("layer")).chain(all("loader")) {
        let keys = section.as_table().into_iter().flatten();
        let keys = keys.map(|(key, value)| format!("{key} {}", words(value).join(" ")));
        peer.ask::<()>(&[kind.to_owned()].into_iter().chain(keys).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// An import is written `PACKAGE=LOADER`.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Table(import) => {
            words(&import["packages"]).iter().map(|it| format!("{it}={}", words(&import["from"]).concat())).collect()
        }
        other => vec![other.to_string()],
    }
}

fn ask(peer: &mut Peer, questions: &Questions, base: &Path, link: bool) -> Result<Answers> {
    let mut answers = Answers { webapps: peer.ask(&["applications"])?, ..Answers::default() };
    for (name, _) in answers.webapps.iter().filter(|(_, application)| application.started) {
        let (mut classes, mut resources) = (BTreeMap::new(), BTreeMap::new());
        for class in &questions.classes {
            let mut loaded = peer.ask(&[if link { "link" } else { "load" }, name, class])?;
            if let Loaded::Class { source: Some(url), .. } = &mut loaded {
                *url = place(base, url, "");
            }
            classes.insert(class.clone(), loaded);
        }
        for path in &questions.resources {
            let urls: Vec<String> = peer.ask(&["resources", name, path])?;
            resources.insert(path.clone(), urls.iter().map(|url| place(base, url, path)).collect());
        }
        answers.classes.insert(name.clone(), classes);
        answers.resources.insert(name.clone(), resources);
    }
    Ok(answers)
}
