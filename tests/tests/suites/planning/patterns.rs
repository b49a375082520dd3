//! Hunting one class on a whole server: with `which`, with a ban, and with `diff`.

use std::path::PathBuf;

use anyhow::Result;
use wholoads_tests::wholoads;

use super::{build, rows, run, text_of};

const SERVER: &str = r#"--- java core at /a,/b
package log.lookup; public class JndiLookup {}
package log; public class Log { public static void start() { new log.lookup.JndiLookup(); } }
--- main /a
log.Log.start();
--- main /b,/c
--- file conf/wholoads.toml
[[expect]]
webapp = "*"
class = "*JndiLookup"
visible = false
"#;

fn server() -> Result<PathBuf> {
    build("hunt", SERVER)
}

#[test]
fn a_pattern_gives_each_copy_with_its_route() -> Result<()> {
    let answer = run("which", &server()?, &["*JndiLookup"])?;
    let copies = &answer.json["copies"];
    assert_eq!(
        rows(copies, &["class", "loader", "phase"]),
        ["log.lookup.JndiLookup webapp:/a start", "log.lookup.JndiLookup webapp:/b null"]
    );
    assert_eq!(rows(&copies[0]["route"]["frames"], &["class"]), ["app.Start", "app.Main", "log.Log"]);
    assert_eq!(answer.status, Some(0));
    assert!(
        text_of("which", &server()?, &["*JndiLookup"])?
            .contains("webapps/b/WEB-INF/lib/core.jar  not seen to be reached")
    );

    let nothing = run("which", &server()?, &["*NoSuchLookup"])?;
    assert_eq!((&nothing.json["unmatched"][0], nothing.status), (&"*NoSuchLookup".into(), Some(1)));
    Ok(())
}

#[test]
fn one_expectation_bans_a_class_from_every_webapp() -> Result<()> {
    let verdicts = |flags: &[&str]| -> Result<_> {
        let answer = run("test", &server()?, flags)?;
        Ok((rows(&answer.json["suites"][0]["tests"], &["verdict"]), answer.status))
    };
    assert_eq!(verdicts(&[])?, (["failed", "failed", "passed"].map(String::from).to_vec(), Some(1)));
    let without = ["--without", "a/WEB-INF/lib/core.jar", "--without", "b/WEB-INF/lib/core.jar"];
    assert_eq!(verdicts(&without)?, (vec!["passed".to_owned(); 3], Some(0)));
    Ok(())
}

#[test]
fn a_diff_starts_with_the_new_error_of_a_jar_that_kept_its_name() -> Result<()> {
    let thinned = build("hunt-thinned", &SERVER.replace("at /a,/b", "at /a,/b without log.lookup.JndiLookup"))?;
    let text = String::from_utf8(wholoads()?.arg("diff").arg(server()?).arg(thinned).output()?.stdout)?;
    let (error, change) = (text.find("error[missing-class]"), text.find("changed: "));
    assert!(error.is_some() && error < change && text[change.unwrap_or(0)..].contains("core.jar"), "{text}");
    Ok(())
}
