//! `wholoads upgrade`

use std::path::PathBuf;

use anyhow::{Context, Result};
use wholoads_tests::{Fixture, Jdk, RunningTomcat, Tomcat, cache, central, files, toolbox};

use super::{rows, run, text_of};

const ACTIVATION: &str = "com.sun.activation:jakarta.activation:1.2.2";
const MOVE: [&str; 4] = ["--to-java", "21", "--to-tomcat", "11"];

/// It works on Java 8 and Tomcat 9.
const WEBAPP: &str = r#"jdk 8
tomcat 9
--- java filters at /a
package filters; public abstract class Audit implements javax.servlet.Filter {}
--- java status at /a
package status; public class Old { void send(javax.servlet.http.HttpServletResponse out) { out.setStatus(200, "fine"); } }
--- java peeking at /a
package peeking; public class Peek { public static void poke() throws Exception {
  java.text.SimpleDateFormat.class.getDeclaredField("pattern").setAccessible(true); } }
--- java rights at /a
package rights; public class Access { Object make() { return new java.security.acl.NotOwnerException(); } }
--- java shaded-asm at /a
package shaded.asm; public interface Opcodes { int V1_7 = 51; int V1_8 = 52; }
package shaded.asm; public class ClassReader {}
--- java harmless at /a
package harmless; public class Maths { Object make() { return javax.xml.parsers.SAXParserFactory.newInstance(); } }
--- main /a
peeking.Peek.poke();
new shaded.asm.ClassReader();
System.out.println("started with " + new javax.activation.MimeType("text/plain"));
"#;

fn server() -> Result<PathBuf> {
    Ok(Fixture::parse("planning/upgrade", WEBAPP)?.build(Tomcat::Nine)?.base)
}

#[test]
fn the_list_looks_past_the_first_failure() -> Result<()> {
    let nothing = cache::scratch()?;
    let answer = run("upgrade", &server()?, &[&MOVE[..], &["--repository", &files::text(nothing.path())]].concat())?;
    let list = &answer.json["webapps"][0];
    let expected = [
        "old-namespace WEB-INF/classes uses javax.servlet start",
        "old-namespace filters.jar uses javax.servlet null",
        "old-namespace status.jar uses javax.servlet null",
        "left-the-jdk WEB-INF/classes uses javax.activation.MimeType start",
        "left-the-jdk rights.jar uses java.security.acl.NotOwnerException null",
        "left-the-container status.jar uses jakarta.servlet.http.HttpServletResponse.setStatus null",
        "closed-internal peeking.jar uses java.text start",
        "old-bytecode-library shaded-asm.jar reads class files up to Java 8, so neither Java 21's own nor those compiled for it start",
    ];
    assert_eq!(rows(&list["items"], &["kind", "name", "summary", "reached"]), expected);
    assert_eq!(rows(&list["items"][0]["own_classes"], &["class"]), ["app.Start"]);
    assert_eq!(
        rows(&list["items"][3]["cures"], &["title"]),
        [format!("add {ACTIVATION}"), "change the code".to_owned()]
    );
    assert_eq!((&list["outcome"], answer.status), (&"not-tried".into(), Some(1)));

    let markdown = text_of("upgrade", &server()?, &[&MOVE[..], &["--format", "markdown"]].concat())?;
    assert!(
        markdown.contains("| the old namespace | app.Start | uses javax.servlet | reached at start |"),
        "{markdown}"
    );
    Ok(())
}

#[test]
fn a_move_that_changes_nothing_has_no_work() -> Result<()> {
    let answer = run("upgrade", &server()?, &["--java", "8", "--tomcat", "9", "--to-tomcat", "9"])?;
    assert_eq!(rows(&answer.json["webapps"], &["items", "outcome"]), ["[] passes"]);
    assert_eq!((rows(&answer.json["steps"], &["title"]).len(), answer.status), (0, Some(0)));
    Ok(())
}

#[test]
fn the_webapp_starts_on_java_21_and_tomcat_11_once_the_list_is_done() -> Result<()> {
    let (repository, base) = (cache::scratch()?, cache::scratch()?);
    files::copy(&central::artifact(ACTIVATION)?, &repository.path().join("jakarta.activation-1.2.2.jar"))?;
    let answer = run("upgrade", &server()?, &[&MOVE[..], &["--repository", &files::text(repository.path())]].concat())?;
    assert_eq!(answer.json["outcome"], "passes", "{:#}", answer.json);

    files::copy(&server()?, base.path())?;
    let webapp = base.path().join("webapps/a");
    let mut done = Vec::new();
    for step in answer.list("steps")? {
        for edit in step["edits"].as_array().into_iter().flatten() {
            done.push(edit["action"].clone());
            if let Some(option) = edit["option"].as_str() {
                files::write(&base.path().join("bin/setenv.sh"), format!("CATALINA_OPTS={option}\n"))?;
            } else {
                let jar = PathBuf::from(edit["jar"].as_str().context("an edit names no jar")?);
                files::copy(&jar, &webapp.join("WEB-INF/lib").join(jar.file_name().unwrap_or_default()))?;
            }
        }
        if step["converts"] == true {
            done.push("convert".into());
            toolbox::pack(&webapp, &base.path().join("webapps-javaee/a.war"))?;
            std::fs::remove_dir_all(&webapp)?;
        }
    }
    assert_eq!(done, ["add", "jvm-option", "convert"]);
    let mut running = RunningTomcat::boot(Tomcat::Eleven, &Jdk::find(21)?, base.path())?;
    assert!(
        running.webapps()?["/a"].works() && running.log()?.contains("started with text/plain"),
        "{}",
        running.log()?
    );
    Ok(())
}
