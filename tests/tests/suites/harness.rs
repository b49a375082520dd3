//! The harness notices what it is there to notice.

use std::path::Path;

use anyhow::Result;
use wholoads_tests::fixture::{Claim, Outcome};
use wholoads_tests::observation::{Observation, place, wording};
use wholoads_tests::running::Loaded;
use wholoads_tests::{Fixture, Platform, Tomcat, compare};

const PLATFORM: Platform = Platform { tomcat: Tomcat::Ten, jdk: 17 };

const TRUE_CLAIMS: &str = "real /broken java.lang.NoClassDefFoundError: lib/Tool
real /fine ok
fix /broken copy webapps/fine/WEB-INF/lib/tool.jar
cause /broken missing-class webapps/fine/WEB-INF/lib/tool.jar";

const SECTIONS: &str = "
--- java tool at /fine
package lib; public class Tool {}
@file tool.txt
--- main /broken,/fine
new lib.Tool();";

fn observe(more_claims: &str) -> Result<Observation> {
    Observation::of(&Fixture::parse("harness", &format!("{TRUE_CLAIMS}\n{more_claims}{SECTIONS}"))?, PLATFORM)
}

fn complaint<T: std::fmt::Debug>(result: Result<T>) -> String {
    format!("{:#}", result.unwrap_err())
}

#[test]
fn an_untrue_claim_fails() {
    for claim in [
        "real /broken ok",
        "real /broken java.lang.VerifyError",
        "real /broken java.lang.NoClassDefFoundError: lib/Other",
        "real /fine fails",
        "real /absent ok",
        "loads /fine lib.Tool common",
        "resource /fine tool.txt",
        "logs nothing of the kind",
        "on jdk17: real /fine fails",
    ] {
        assert!(complaint(observe(claim)).starts_with("the fixture is wrong"), "{claim}");
    }
    assert!(complaint(observe("relal /fine ok")).contains("not a header line"));
}

#[test]
fn a_shared_tomcat_answers_as_a_fresh_one_does() -> Result<()> {
    let (shared, fresh) = (observe("")?, observe("alone")?);
    assert_ne!(shared.log, fresh.log);
    assert_eq!(serde_json::to_value(shared.answers)?, serde_json::to_value(fresh.answers)?);
    Ok(())
}

#[test]
fn a_wrong_loader_fails_unless_it_is_accepted() -> Result<()> {
    let mut real = observe("")?;
    compare::which(&real)?;
    let elsewhere = Loaded::Class { loader: "common".into(), source: None };
    real.answers.classes.entry("/fine".into()).or_default().insert("lib.Tool".into(), elsewhere);
    assert!(complaint(compare::which(&real)).starts_with("class /fine lib.Tool"));
    real.claims.push(Claim::Differs { topic: "class /fine lib.Tool".into() });
    compare::which(&real)?;
    real.claims.push(Claim::Differs { topic: "resource /fine tool.txt".into() });
    assert!(complaint(compare::which(&real)).contains("no longer true"));
    Ok(())
}

#[test]
fn a_wrong_message_a_false_alarm_and_a_missed_error_fail() -> Result<()> {
    let mut real = observe("")?;
    compare::check(&real)?;
    real.answers.webapps.get_mut("/broken").expect("it was deployed").failure[0].message = Some("lib/Tools".into());
    assert!(complaint(compare::check(&real)).starts_with("message /broken"));
    let swapped = [("/broken", Outcome::Works), ("/fine", Outcome::Fails)];
    real.claims = swapped.map(|(webapp, outcome)| Claim::Real { webapp: webapp.into(), outcome }).into();
    let both = complaint(compare::check(&real));
    assert!(both.contains("errors /broken: really works") && both.contains("errors /fine: really fails"), "{both}");
    Ok(())
}

#[test]
fn a_warning_fails_unless_it_is_stated_or_accepted() -> Result<()> {
    let check = |line: &str| {
        let sections = "--- java gone\npackage gone; public class Mailer {}\n\
            --- main /a\nif (System.getenv(\"MAIL_HOST\") != null) new gone.Mailer();";
        let fixture = Fixture::parse("harness-warning", &format!("real /a ok\n{line}\n{sections}"))?;
        compare::check(&Observation::of(&fixture, PLATFORM)?)
    };
    assert!(complaint(check("")).starts_with("warning /a missing-class"));
    assert!(complaint(check("finds * warning missing-class")).starts_with("warning /a missing-class"));
    check("finds /a warning missing-class")?;
    check("differs warning /a missing-class: nobody sets it")
}

#[test]
fn another_fix_and_an_unstated_one_fail() -> Result<()> {
    let mut real = observe("")?;
    real.claims.retain(|claim| !matches!(claim, Claim::Fix { .. }));
    assert!(complaint(compare::check(&real)).starts_with("fix /broken"));
    real.claims.push(Claim::Fix { webapp: "/broken".into(), edits: "none".into() });
    assert!(complaint(compare::check(&real)).starts_with("fix /broken"));
    assert!(complaint(compare::check(&observe("fix /fine delegate true")?)).starts_with("fix /fine"));
    Ok(())
}

#[test]
fn another_cause_and_an_unstated_one_fail() -> Result<()> {
    let mut real = observe("")?;
    compare::explain(&real)?;
    real.claims.retain(|claim| !matches!(claim, Claim::Cause { .. }));
    assert!(complaint(compare::explain(&real)).starts_with("cause /broken"));
    for cause in ["missing-class lib/tool.jar", "missing-class", "missing-member webapps/fine/WEB-INF/lib/tool.jar"] {
        let real = observe(&format!("cause /broken {cause}"))?;
        assert!(complaint(compare::explain(&real)).starts_with("cause /broken"), "{cause}");
    }
    Ok(())
}

#[test]
fn urls_and_messages_have_one_spelling() {
    for (url, expected) in [
        ("jar:file:/base/lib/a%20b.jar!/META-INF/versions/11/p/x.txt", "lib/a b.jar"),
        ("jar:war:file:/base/a.war*/WEB-INF/lib/b.jar!/p/x.txt", "a.war!/WEB-INF/lib/b.jar"),
        ("file:/elsewhere/classes/p/x.txt", "/elsewhere/classes"),
    ] {
        assert_eq!(place(Path::new("/base"), url, "p/x.txt"), expected);
    }
    assert_eq!(
        wording(Some("loader @1b2c3d4e\n  at m()V @12: areturn\n  Current Frame:\n bci")),
        "loader @id at m()V @12: areturn"
    );
}
