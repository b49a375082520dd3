//! The sample in conf/ and webapps/.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use tempfile::TempDir;
use wholoads_tests::observation::wording;
use wholoads_tests::product::{self, Answer};
use wholoads_tests::running::Loaded;
use wholoads_tests::{Jdk, RunningTomcat, Tomcat, files, repository, tomcat, toolbox};

fn copy_of_sample() -> Result<TempDir> {
    let copy = tempfile::tempdir()?;
    for folder in ["conf", "webapps"] {
        files::copy(&repository().join(folder), &copy.path().join(folder))?;
    }
    Ok(copy)
}

/// Boots a real Tomcat that is configured as the sample's wholoads.toml says.
fn boot(sample: &Path) -> Result<RunningTomcat> {
    #[derive(Deserialize)]
    struct Description {
        java: u32,
        tomcat: Server,
        webapp: Vec<Webapp>,
    }
    #[derive(Deserialize)]
    struct Server {
        version: String,
        common: Vec<String>,
    }
    #[derive(Deserialize)]
    struct Webapp {
        path: String,
        #[serde(default)]
        delegate: bool,
    }

    let description: Description = toml::from_str(&fs::read_to_string(sample.join("conf/wholoads.toml"))?)?;
    tomcat::create_base(sample)?;
    let common: String = description.tomcat.common.iter().map(|entry| format!("${{catalina.base}}/{entry},")).collect();
    let properties = sample.join("conf/catalina.properties");
    let text = fs::read_to_string(&properties)?.replace("common.loader=", &format!("common.loader={common}"));
    files::write(&properties, text)?;
    for Webapp { path, delegate } in description.webapp {
        let descriptor = format!(r#"<Context><Loader delegate="{delegate}"/></Context>"#);
        files::write(&sample.join(format!("conf/Catalina/localhost{path}.xml")), descriptor)?;
    }
    RunningTomcat::boot(Tomcat::parse(&description.tomcat.version)?, &Jdk::find(description.java)?, sample)
}

#[test]
fn in_a_real_tomcat_only_the_shop_fails() -> Result<()> {
    let sample = copy_of_sample()?;
    let mut real = boot(sample.path())?;
    let webapps = real.webapps()?;
    let working: Vec<&String> = webapps.iter().filter(|(_, webapp)| webapp.works()).map(|(name, _)| name).collect();
    assert_eq!(working, ["/admin", "/blog"]);
    assert!(wording(webapps["/shop"].failure[0].message.as_deref()).starts_with("loader constraint violation"));
    for (webapp, class, expected) in
        [("/blog", "greeting.Greeting", "webapp:/blog"), ("/admin", "model.User", "common")]
    {
        let loaded = real.load(webapp, class, false)?;
        assert!(matches!(&loaded, Loaded::Class { loader, .. } if loader == expected), "{class}: {loaded:?}");
    }
    Ok(())
}

#[test]
fn a_copy_is_diagnosed_with_nothing_but_the_binary() -> Result<()> {
    let sample = copy_of_sample()?;
    let mut check = Command::new(product::binary()?);
    let answer = Answer::of(check.env_clear().current_dir(sample.path()).args(["check", "--format", "json"]))?;
    let real = &boot(sample.path())?.webapps()?["/shop"].failure[0];

    assert_eq!(answer.status, Some(1));
    let [error] = answer.errors()?[..] else { panic!("not exactly one error: {:#}", answer.json) };
    assert_eq!(error["webapp"], "/shop");
    assert_eq!(error["exception"], real.exception);
    assert_eq!(wording(error["message"].as_str()), wording(real.message.as_deref()));
    Ok(())
}

#[test]
fn the_committed_jars_and_classes_are_built_from_the_sources() -> Result<()> {
    let sample = copy_of_sample()?;
    let built = |root: &Path| -> Result<Vec<String>> {
        Ok(files::list(root)?.into_iter().filter(|name| name.ends_with(".jar") || name.ends_with(".class")).collect())
    };
    let committed = built(sample.path())?;
    committed.iter().try_for_each(|name| fs::remove_file(sample.path().join(name)))?;

    let mut script = Command::new(repository().join("tests/build-sample"));
    toolbox::run(script.env("JAVA_HOME", Jdk::find(17)?.home).arg(sample.path()))?;

    assert_eq!(built(sample.path())?, committed);
    for name in committed {
        let same = fs::read(sample.path().join(&name))? == fs::read(repository().join(&name))?;
        assert!(same, "{name} is stale: run tests/build-sample");
    }
    Ok(())
}
