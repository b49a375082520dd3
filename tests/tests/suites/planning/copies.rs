//! Copies of a webapp share their work, and each still gets findings and fixes of its own.

use anyhow::Result;
use wholoads_tests::product::Answer;
use wholoads_tests::wholoads;

use super::{build, rows, run};

/// Each webapp has two versions of a library, calls what is not public in the one that wins, and leaks a thread.
fn broken_alike(webapps: &[&str]) -> String {
    let all = webapps.join(",");
    format!(
        "--- java open\npackage lib; public class Clock {{ public void tick() {{}} }}\n\
         --- java closed against nothing at {all}\npackage lib; public class Clock {{ void tick() {{}} }}\n\
         --- java spare against nothing at /donor\npackage lib; public class Clock {{ public void tick() {{}} }}\n\
         --- main {all}\nnew lib.Clock().tick();\n"
    )
}

#[test]
fn every_copy_has_the_findings_that_it_has_alone_and_in_its_own_words() -> Result<()> {
    let sections = broken_alike(&["/a", "/ab", "/c", "/d"])
        + "--- pack webapps/c webapps/c.war\n--- pack webapps/d webapps/d.war\n";
    let base = build("alike", &sections)?;
    let answer = run("check", &base, &[])?;
    let errors = answer.errors()?;
    assert_eq!(errors.len(), 4, "{:#}", answer.json);
    for error in &errors {
        let webapp = error["webapp"].as_str().unwrap_or_default();
        let file = if webapp.len() == 2 && webapp > "/b" {
            format!("webapps{webapp}.war!/")
        } else {
            format!("webapps{webapp}/")
        };
        for path in [
            &error["route"]["entry"]["place"]["file"],
            &error["route"]["frames"][0]["source"],
            &error["sides"][0]["source"],
        ] {
            assert!(path.as_str().is_some_and(|path| path.starts_with(&file)), "{path} is not in {file}");
        }
        assert_eq!(error["route"]["frames"][0]["loader"], format!("webapp:{webapp}"));
    }
    // The message of an IllegalAccessError has the loader's identity hash.
    let mut on_one_machine = wholoads()?;
    on_one_machine.env("WHOLOADS_ONE_MACHINE", "1").current_dir(&base).args(["check", ".", "--format", "json"]);
    assert_eq!(answer.json, Answer::of(&mut on_one_machine)?.json);
    Ok(())
}

#[test]
fn each_of_thirty_webapps_that_are_broken_alike_gets_its_fix() -> Result<()> {
    let webapps: Vec<_> = (1..=30).map(|number| format!("/w{number:02}")).collect();
    let base = build("thirty", &broken_alike(&webapps.iter().map(String::as_str).collect::<Vec<_>>()))?;
    let answer = run("check", &base, &[])?;
    let first_edits = |error: &&serde_json::Value| rows(&error["fixes"][0]["edits"], &["action", "jar"]);
    let expected = |webapp: &String| {
        vec![
            "copy webapps/donor/WEB-INF/lib/spare.jar".to_owned(),
            format!("remove webapps{webapp}/WEB-INF/lib/closed.jar"),
        ]
    };
    assert_eq!(
        answer.errors()?.iter().map(first_edits).collect::<Vec<_>>(),
        webapps.iter().map(expected).collect::<Vec<_>>()
    );
    Ok(())
}

#[test]
fn a_copy_that_differs_in_one_file_is_no_copy() -> Result<()> {
    let descriptor =
        |class| format!("<web-app><listener><listener-class>app.{class}</listener-class></listener></web-app>");
    let sections = format!(
        "--- main /a,/b\n--- file webapps/a/WEB-INF/web.xml\n{}\n--- file webapps/b/WEB-INF/web.xml\n{}\n",
        descriptor("Start"),
        descriptor("Stark")
    );
    let answer = run("check", &build("nearly-alike", &sections)?, &[])?;
    assert_eq!(rows(&answer.json["verdicts"], &["webapp", "outcome"]), ["/a starts", "/b fails-to-start"]);
    Ok(())
}

#[test]
fn a_property_that_a_later_webapp_sets_reaches_the_requests_of_an_earlier_one() -> Result<()> {
    let sections = r#"--- java servlet at /a:classes
package app;
@jakarta.servlet.annotation.WebServlet("/") public class Page extends jakarta.servlet.http.HttpServlet {
  protected void doGet(jakarta.servlet.http.HttpServletRequest in, jakarta.servlet.http.HttpServletResponse out) {
    javax.xml.parsers.SAXParserFactory.newInstance();
  }
}
--- main /b
System.setProperty("javax.xml.parsers.SAXParserFactory", "only.in.b.Factory");
"#;
    let answer = run("check", &build("late-property", sections)?, &[])?;
    assert_eq!(rows(&answer.json["verdicts"], &["webapp", "outcome"]), ["/a fails-on-some-requests", "/b starts"]);
    Ok(())
}
