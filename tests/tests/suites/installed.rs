//! A Tomcat as a system has installed it: its Java and options come from its service and its scripts.

use std::os::unix::fs::symlink;

use anyhow::Result;
use serde_json::Value;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, Tomcat, cache, files, wholoads};

/// It works on Java 8 and 11, and later only with an option.
const WEBAPP: &str = r#"
tomcat 10.1
jdk 11
--- main /shop
java.time.Duration.class.getDeclaredField("seconds").setAccessible(true);
"#;
const BASE: &str = "var/lib/tomcat10";
const UNIT: &str = "lib/systemd/system/tomcat10.service";
const OPENS: &str = "--add-opens=java.base/java.time=ALL-UNNAMED";

/// Checks the base in a copy of a server's file system, which has these files and a JDK 21 in /opt/java.
fn check(texts: &[(&str, &str)], flags: &[&str]) -> Result<(Value, String)> {
    let root = cache::scratch()?;
    let base = root.path().join(BASE);
    files::copy(&Fixture::parse("installed/reflects", WEBAPP)?.build(Tomcat::Ten)?.base, &base)?;
    files::write(&root.path().join("etc/hostname"), "")?;
    files::make_room(&root.path().join("opt/java"))?;
    symlink(Jdk::find(21)?.home, root.path().join("opt/java"))?;
    symlink(Tomcat::Ten.home()?, root.path().join("opt/tomcat"))?;
    texts.iter().try_for_each(|(path, text)| files::write(&root.path().join(path), text))?;
    let answer = Answer::of(wholoads()?.arg("check").arg(&base).args(flags).args(["--format", "json"]))?;
    let text = wholoads()?.arg("check").arg(&base).args(flags).output()?.stdout;
    Ok((answer.json, String::from_utf8(text)?))
}

#[track_caller]
fn assert_found(texts: &[(&str, &str)], found: &str, outcome: &str) -> Value {
    let (report, _) = check(texts, &[]).unwrap();
    assert!(report["found"].as_array().is_some_and(|all| all.contains(&found.into())), "{report}");
    assert_eq!(report["verdicts"][0]["outcome"], outcome, "{report}");
    assert!(report["assumed"].is_null(), "{report}");
    report
}

#[test]
fn setenv_names_the_java() {
    let script = "if [ -z \"$JAVA_HOME\" ]; then\n  export JAVA_HOME=/nowhere/java-11-openjdk-amd64\nfi\n";
    let found = "Java 11, by the name in JAVA_HOME in bin/setenv.sh; that JDK is not here";
    assert_found(&[(&format!("{BASE}/bin/setenv.sh"), script)], found, "starts");

    let batch = format!("set \"JRE_HOME=C:\\Program Files\\Java\\jdk-25\"\r\nset CATALINA_OPTS={OPENS}\r\n");
    let found = "Java 25, by the name in JRE_HOME in bin/setenv.bat; that JDK is not here";
    assert_found(&[(&format!("{BASE}/bin/setenv.bat"), &batch)], found, "starts");
}

#[test]
fn a_unit_gives_the_java_the_home_and_the_options() {
    let unit = format!(
        "[Service]\nEnvironment=\"CATALINA_BASE=/{BASE}\" \\\n  CATALINA_HOME=/opt/tomcat\n\
         Environment=JAVA_HOME=/nowhere/jdk-11\nEnvironmentFile=-/etc/tomcat.env\nExecStart=/opt/tomcat/bin/startup.sh\n"
    );
    let other = ("etc/systemd/system/other.service", "[Service]\nEnvironment=CATALINA_BASE=/srv JAVA_HOME=/jdk8\n");
    let drop_in = ("etc/systemd/system/tomcat10.service.d/java.conf", "[Service]\nEnvironment=JAVA_HOME=/opt/java\n");
    let found = format!("Java 21, by JAVA_HOME in /{}", drop_in.0);
    let report = assert_found(&[(UNIT, &unit), other, drop_in], &found, "fails-to-start");
    assert_eq!(report["container"]["home"], files::text(&Tomcat::Ten.home().unwrap()));

    let options = format!("JAVA_OPTS=-Da=b {OPENS}\n");
    assert_found(&[(UNIT, &unit), drop_in, ("etc/tomcat.env", &options)], &found, "starts");
}

#[test]
fn an_instance_of_a_template_has_its_own_base() {
    let template = "[Service]\nEnvironment=CATALINA_BASE=/var/lib/%i JAVA_HOME=/opt/java\n";
    let texts =
        [("etc/systemd/system/web@.service", template), ("etc/systemd/system/a.target.wants/web@tomcat10.service", "")];
    assert_found(&texts, "Java 21, by JAVA_HOME in /etc/systemd/system/web@.service", "fails-to-start");
}

#[test]
fn etc_default_is_read_with_debians_unit_or_with_none() {
    let unit = format!(
        "[Service]\nEnvironment=CATALINA_BASE=/{BASE}\nExecStart=/bin/sh /usr/libexec/tomcat10/tomcat-start.sh\n"
    );
    let defaults = format!("#JAVA_HOME=/jdk8\nJAVA_HOME=/opt/java\nJAVA_OPTS=\"$JAVA_OPTS {OPENS}\"\n");
    let found = "Java 21, by JAVA_HOME in /etc/default/tomcat10";
    assert_found(&[(UNIT, &unit), ("etc/default/tomcat10", &defaults)], found, "starts");
    assert_found(&[("etc/default/tomcat10", &defaults)], found, "starts");
}

#[test]
fn a_java_that_is_not_known_is_said_with_the_verdict() -> Result<()> {
    let of_another_base = ("etc/default/tomcat9", "JAVA_HOME=/opt/java\n");
    let (report, text) = check(&[of_another_base, (&format!("{BASE}/bin/setenv.sh"), "JAVA_HOME=$(find-java)")], &[])?;
    assert!(report["found"].is_null(), "{report}");
    assert!(text.contains("/shop: fails to start.\nassumed: Java 17, since nothing says"), "{text}");

    let (report, _) = check(&[("etc/default/tomcat10", "JAVA_HOME=/opt/java\n")], &["--java", "11"])?;
    assert!(report["assumed"].is_null() && report["verdicts"][0]["outcome"] == "starts", "{report}");
    Ok(())
}
