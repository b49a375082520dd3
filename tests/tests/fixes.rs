//! For each fixture with a failing webapp: the first fix that `check` offers makes it work in the real Tomcat.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use wholoads_tests::fixture::Outcome;
use wholoads_tests::observation::Observation;
use wholoads_tests::product::Answer;
use wholoads_tests::running::Webapp;
use wholoads_tests::{Fixture, Jdk, RunningTomcat, cache, compare, files, toolbox};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
enum Edit {
    Remove { jar: String },
    Copy { jar: String, loader: String },
    Delegate { webapp: String, delegate: bool },
    JvmOption { option: String },
}

/// The edits for one boot, and the webapps that they promise to cure.
type Remedy = (Vec<Edit>, Vec<String>);

fn main() -> Result<()> {
    let mut trials = Vec::new();
    for name in Fixture::names()? {
        let fixture = Fixture::named(&name)?;
        let fails =
            |claim| matches!(claim, wholoads_tests::fixture::Claim::Real { outcome, .. } if outcome != Outcome::Works);
        if fixture.claims(fixture.platforms()[0])?.into_iter().any(fails) {
            trials.push(Trial::test(name, move || cure(&fixture).map_err(|error| format!("{error:#}").into())));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn cure(fixture: &Fixture) -> Result<()> {
    let real = Observation::of(fixture, fixture.platforms()[0])?;
    let answer = Answer::of(&mut compare::on_real_installation("check", &real)?)?;
    let mut first_fixes = BTreeMap::new();
    for error in answer.errors()? {
        let first = error["fixes"].get(0).filter(|fix| fix["causes"].as_array().is_some_and(Vec::is_empty));
        let edits = first.map(|fix| Vec::<Edit>::deserialize(&fix["edits"])).transpose()?;
        first_fixes.entry(error["webapp"].as_str().unwrap_or_default()).or_insert_with(Vec::new).push(edits);
    }
    // Every fixture under fixes/ is there to be cured.
    let has_fixes = |fixes: &Vec<Option<_>>| fixes.iter().all(Option::is_some);
    let must_cure = fixture.name.starts_with("fixes/");
    ensure!(!must_cure || !first_fixes.is_empty() && first_fixes.values().all(has_fixes), "no fix: {first_fixes:?}");

    for (edits, cured) in remedies(first_fixes) {
        let webapps = boot_with(&real, &edits)?;
        let worked = real.answers.webapps.iter().filter(|(_, webapp)| webapp.works()).map(|(name, _)| name);
        for name in cured.iter().chain(worked) {
            ensure!(webapps.get(name).is_some_and(Webapp::works), "after {edits:?}, {name} is {:?}", webapps.get(name));
        }
    }
    Ok(())
}

/// Fixes that stay within their webapps share a boot, and each of the others has its own.
fn remedies(first_fixes: BTreeMap<&str, Vec<Option<Vec<Edit>>>>) -> Vec<Remedy> {
    let (mut local, mut global) = (Remedy::default(), BTreeMap::<Vec<Edit>, Vec<String>>::new());
    for (webapp, fixes) in first_fixes {
        let Some(mut fixes) = fixes.into_iter().collect::<Option<Vec<_>>>() else { continue };
        fixes.sort();
        fixes.dedup();
        let is_own = |jar: &str| jar.starts_with(&format!("webapps/{}/", base_name(webapp)));
        let is_local = |edit: &Edit| match edit {
            Edit::Remove { jar } => is_own(jar),
            Edit::Copy { jar, loader } => loader.starts_with("webapp:") && !jar.starts_with("webapps/"),
            Edit::Delegate { .. } => true,
            Edit::JvmOption { .. } => false,
        };
        if fixes.iter().flatten().all(is_local) {
            local.0.extend(fixes.concat());
            local.1.push(webapp.to_owned());
        } else {
            global.entry(fixes.concat()).or_default().push(webapp.to_owned());
        }
    }
    global.into_iter().chain(Some(local).filter(|(edits, _)| !edits.is_empty())).collect()
}

fn boot_with(real: &Observation, edits: &[Edit]) -> Result<BTreeMap<String, Webapp>> {
    let folder = cache::folder("fixed", (&real.log, edits, include_str!("fixes.rs")), |folder| {
        let base = folder.join("base");
        files::copy(&real.base, &base)?;
        edits.iter().try_for_each(|edit| apply(&base, edit))?;
        let mut running = RunningTomcat::boot(real.platform.tomcat, &Jdk::find(real.platform.jdk)?, &base)?;
        // The requests are those that showed the failure: the fixture's own, or else one for each servlet.
        let paths: Vec<_> = real.answers.responses.keys().collect();
        paths.iter().try_for_each(|path| running.get(path).map(drop))?;
        for (name, _) in running.webapps()?.iter().filter(|(_, webapp)| webapp.started && paths.is_empty()) {
            running.call_servlets(name)?;
        }
        files::write(&folder.join("webapps.json"), serde_json::to_vec(&running.webapps()?)?)?;
        files::write(&folder.join("tomcat.log"), running.log()?)
    })?;
    Ok(serde_json::from_slice(&fs::read(folder.join("webapps.json"))?)?)
}

fn apply(base: &Path, edit: &Edit) -> Result<()> {
    match edit {
        Edit::Remove { jar } => Ok(fs::remove_file(on_disk(base, jar)?)?),
        Edit::Copy { jar, loader } => {
            let folder = match loader.strip_prefix("webapp:") {
                Some(webapp) => exploded(base, &base_name(webapp))?.join("WEB-INF/lib"),
                None if loader == "common" => base.join("lib"),
                None => bail!("the folder of loader {loader} is not known"),
            };
            let jar = on_disk(base, jar)?;
            files::copy(&jar, &folder.join(jar.file_name().context("a jar has a name")?))
        }
        Edit::Delegate { webapp, delegate } => {
            let outside = base.join(format!("conf/Catalina/localhost/{}.xml", base_name(webapp)));
            let inside = exploded(base, &base_name(webapp))?.join("META-INF/context.xml");
            let descriptor = if outside.exists() { outside } else { inside };
            let text = fs::read_to_string(&descriptor).unwrap_or_else(|_| "<Context/>".to_owned());
            let open = match text.rsplit_once("</Context>").or(text.rsplit_once("/>")).context("no Context")? {
                (start, _) if text.contains("</Context>") => start.to_owned(),
                (start, _) => format!("{start}>"),
            };
            // The last Loader element replaces any before it.
            files::write(&descriptor, format!("{open}<Loader delegate=\"{delegate}\"/></Context>"))
        }
        Edit::JvmOption { option } => {
            let script = base.join("bin/setenv.sh");
            let before = fs::read_to_string(&script).unwrap_or_default();
            files::write(&script, format!("{before}\nCATALINA_OPTS=\"$CATALINA_OPTS {option}\"\n"))
        }
    }
}

fn base_name(webapp: &str) -> String {
    if webapp == "/" { "ROOT".to_owned() } else { webapp[1..].replace('/', "#") }
}

/// The file at a path of the report, which must be in the copy. A WAR around it is unpacked.
fn on_disk(base: &Path, path: &str) -> Result<PathBuf> {
    ensure!(Path::new(path).is_relative(), "{path} is outside the fixture");
    match path.strip_prefix("webapps/").and_then(|rest| rest.split_once(".war!/")) {
        Some((name, inner)) => Ok(exploded(base, name)?.join(inner)),
        None => Ok(base.join(path)),
    }
}

fn exploded(base: &Path, name: &str) -> Result<PathBuf> {
    let (folder, war) = (base.join("webapps").join(name), base.join(format!("webapps/{name}.war")));
    if war.exists() {
        toolbox::unpack(&war, ".*", &folder)?;
        fs::remove_file(war)?;
    }
    Ok(folder)
}
