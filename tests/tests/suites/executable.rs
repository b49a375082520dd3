//! A jar with `Main-Class` and `Class-Path`, in a real JVM and in each command. Boot's jars are in the field suite.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, Tomcat, cache, files, toolbox, wholoads};

/// `app.jar` was compiled against a library that has since lost a method. `old.jar` still has it.
pub(crate) const PROGRAM: &str = r#"
tomcat 10.1
--- java old at old.jar release 8
package lib; public class Clock { public void tick() {} }
--- java new at lib/clock.jar release 8
package lib; public class Clock {}
--- java app at app.jar release 8
package demo; public class Main {
    public static void main(String[] arguments) throws Exception {
        java.time.Duration.class.getDeclaredField("seconds").setAccessible(true);
        new lib.Clock().tick();
    }
}
@file META-INF/MANIFEST.MF
Manifest-Version: 1.0
Main-Class: demo.Main
Class-Path: lib/gone.jar lib/clock.jar
Add-Opens: java.base/java.time
--- java newer at newer.jar release 21 against nothing
package demo; public class Main { public static void main(String[] arguments) {} }
@file META-INF/MANIFEST.MF
Manifest-Version: 1.0
Main-Class: demo.Main
--- java mainless at mainless.jar against nothing
package demo; public class Main { void main() {} }
@file META-INF/MANIFEST.MF
Manifest-Version: 1.0
Main-Class: demo.Main
"#;

pub(crate) fn built() -> Result<PathBuf> {
    Ok(Fixture::parse("executable/plain", PROGRAM)?.build(Tomcat::Ten)?.base)
}

fn ask(command: &str, path: &Path, arguments: &[&str]) -> Result<Answer> {
    Answer::of(wholoads()?.arg(command).arg(path).args(arguments).args(["--format", "json"]))
}

#[test]
fn check_and_explain_have_the_real_failure() -> Result<()> {
    let jar = built()?.join("app.jar");
    let real = Jdk::find(17)?.java().arg("-jar").arg(&jar).output()?;
    let answer = ask("check", &jar, &[])?;
    let [error] = answer.errors()?[..] else { panic!("{}", answer.json) };
    let thrown = format!("{}: {}", error["exception"].as_str().unwrap(), error["message"].as_str().unwrap());
    assert!(String::from_utf8_lossy(&real.stderr).contains(&thrown), "{thrown}");
    assert_eq!(answer.json["verdicts"][0]["outcome"], "fails-to-start");

    let folder = cache::scratch()?;
    files::write(&folder.path().join("log"), real.stderr)?;
    let explained = ask("explain", &jar, &["--log", &files::text(&folder.path().join("log"))])?.json.to_string();
    assert!(explained.contains("missing-member") && explained.contains("lib/clock.jar"), "{explained}");

    let old = files::text(&built()?.join("old.jar"));
    assert_eq!(ask("check", &jar, &["--without", "clock.jar", "--with", &old])?.status, Some(0));
    Ok(())
}

#[test]
fn the_main_class_chooses_the_java_that_is_assumed() -> Result<()> {
    let jar = built()?.join("newer.jar");
    let answer = ask("check", &jar, &[])?;
    assert_eq!(answer.status, Some(0), "{}", answer.json);
    assert!(answer.json["assumed"][0].as_str().unwrap().starts_with("Java 21,"), "{}", answer.json);

    let answer = ask("check", &jar, &["--java", "17"])?;
    assert_eq!(answer.errors()?[0]["exception"], "java.lang.UnsupportedClassVersionError");
    assert!(answer.json["assumed"].is_null());
    Ok(())
}

#[test]
fn an_instance_main_needs_java_25() -> Result<()> {
    let jar = built()?.join("mainless.jar");
    for release in [21, 25] {
        let starts = Jdk::find(release)?.java().arg("-jar").arg(&jar).output()?.status.success();
        assert_eq!(starts, release == 25);
        assert_eq!(ask("check", &jar, &["--java", &release.to_string()])?.errors()?.is_empty(), starts);
    }
    Ok(())
}

#[test]
fn a_library_is_refused() -> Result<()> {
    let answer = ask("check", &built()?.join("old.jar"), &[])?;
    assert_eq!(answer.status, Some(2));
    assert!(answer.json["error"]["message"].as_str().unwrap().contains("no Main-Class"), "{}", answer.json);
    Ok(())
}

#[test]
fn init_describes_it_for_lock_and_diff() -> Result<()> {
    let folder = cache::scratch()?;
    for name in ["app.jar", "lib"] {
        files::copy(&built()?.join(name), &folder.path().join(name))?;
    }
    let run = |arguments: &[&str]| toolbox::run(wholoads()?.current_dir(folder.path()).args(arguments));
    run(&["init", "app.jar", "--out", "wholoads.toml"])?;
    run(&["lock", "--out", "app.lock"])?;
    run(&["diff", "app.lock"])?;
    files::copy(&built()?.join("old.jar"), &folder.path().join("lib/gone.jar"))?;
    let complaint = run(&["diff", "app.lock"]).unwrap_err().to_string();
    assert!(complaint.contains("gone.jar"), "{complaint}");
    Ok(())
}
