//! The sample in conf/ and webapps/.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use wholoads_tests::observation::wording;
use wholoads_tests::product::{self, Answer};
use wholoads_tests::running::Loaded;
use wholoads_tests::sample::{self, boot};
use wholoads_tests::{Jdk, files, repository, toolbox};

#[test]
fn in_a_real_tomcat_only_the_shop_fails() -> Result<()> {
    let sample = sample::copy()?;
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
    let sample = sample::copy()?;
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
    let sample = sample::copy()?;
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
