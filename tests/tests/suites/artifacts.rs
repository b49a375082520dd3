//! Fixes that add an artifact or change a version, and what they say to write in a build.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Tomcat, cache, files, wholoads};

/// `client` needs `Clock.tick`, which only version 2.0 of `clock` has, and that version needs `gears`.
const LIBRARIES: &str = "\
--- java gears at repository/org/acme/gears/1.0/gears-1.0.jar
package acme.gears; public class Gear {}
--- java new at repository/org/acme/clock/2.0/clock-2.0.jar
package acme.clock; public class Clock { public void tick() { new acme.gears.Gear(); } }
--- java client at repository/org/acme/client/1.0/client-1.0.jar,webapps/a/WEB-INF/lib/client-1.0.jar
package acme.client; public class Client { public void run() { new acme.clock.Clock().tick(); } }
--- main /a
new acme.client.Client().run();
";
const OLD_CLOCK: &str = "\
--- java old against nothing at repository/org/acme/clock/1.0/clock-1.0.jar,webapps/a/WEB-INF/lib/clock-1.0.jar
package acme.clock; public class Clock {}
";

fn pom(name: &str, version: &str, needs: &str, its_version: &str) -> String {
    format!(
        "--- file repository/org/acme/{name}/{version}/{name}-{version}.pom\n\
         <project><groupId>org.acme</groupId><artifactId>{name}</artifactId><version>{version}</version>\
         <properties><wanted>{its_version}</wanted></properties><dependencies><dependency><groupId>${{project.groupId}}\
         </groupId><artifactId>{needs}</artifactId><version>${{wanted}}</version></dependency></dependencies></project>\n"
    )
}

fn build(name: &str, sections: &str) -> Result<PathBuf> {
    Ok(Fixture::parse(&format!("artifacts/{name}"), sections)?.build(Tomcat::Ten)?.base)
}

fn with_libraries(name: &str, more: &str) -> Result<PathBuf> {
    let poms = pom("client", "1.0", "clock", "2.0") + &pom("clock", "2.0", "gears", "1.0");
    build(name, &format!("{LIBRARIES}{poms}{more}"))
}

fn run(command: &str, base: &Path, flags: &[&str]) -> Result<Answer> {
    Answer::of(wholoads()?.current_dir(base).args([command, "--format", "json"]).args(flags))
}

fn only_error(base: &Path, flags: &[&str]) -> Result<Value> {
    let answer = run("check", base, flags)?;
    let [error] = answer.errors()?[..] else { panic!("{:#}", answer.json) };
    Ok(error.clone())
}

/// The first fix, for a build that has resolved `dependencies`.
fn fix_in_build(base: &Path, tool: &str, dependencies: Value) -> Result<Value> {
    let folder = cache::scratch()?;
    let file = folder.path().join("dependencies.json");
    files::write(&file, json!({"version": 1, "tool": tool, "dependencies": dependencies}).to_string())?;
    let error = only_error(base, &["--repository", "repository", "--dependencies", &file.to_string_lossy()])?;
    Ok(error["fixes"][0].clone())
}

fn dependency(name: &str, version: &str, rest: &str) -> String {
    format!(
        "<dependency><groupId>org.acme</groupId><artifactId>{name}</artifactId><version>{version}</version>{rest}</dependency>"
    )
}

#[test]
fn a_missing_artifact_is_added_with_what_it_needs() -> Result<()> {
    let base = with_libraries("missing", "")?;
    let fix = &only_error(&base, &["--repository", "repository"])?["fixes"][0];
    assert_eq!(fix["title"], "add org.acme:clock:2.0, which brings 1 more jar");
    let add = |name: &str, version: &str| {
        let jar = format!("repository/org/acme/{name}/{version}/{name}-{version}.jar");
        json!({"action": "add", "artifact": format!("org.acme:{name}:{version}"), "jar": jar, "loader": "webapp:/a"})
    };
    assert_eq!(fix["edits"], json!([add("clock", "2.0"), add("gears", "1.0")]));
    assert_eq!(fix["maven"], dependency("clock", "2.0", ""));
    assert_eq!(fix["gradle"], "implementation(\"org.acme:clock:2.0\")");
    Ok(())
}

#[test]
fn an_artifact_that_is_not_at_hand_is_offered_as_not_tried() -> Result<()> {
    let base = with_libraries("absent", "--- remove repository/org/acme/clock\n")?;
    let answer = run("check", &base, &["--repository", "repository"])?;
    let error = answer.errors()?[0];
    assert_eq!(error["fixes"], json!([]));
    assert_eq!(error["not_tried"][0]["title"], "add org.acme:clock:2.0");
    assert_eq!(error["not_tried"][0]["maven"], dependency("clock", "2.0", ""));
    assert_eq!(answer.json["wanted"], json!(["org.acme:clock:2.0"]));
    Ok(())
}

#[test]
fn the_local_repositories_are_the_default() -> Result<()> {
    let maven = with_libraries("maven-home", "--- move repository .m2/repository\n")?;
    let cached = |name: &str, version: &str| {
        let file = format!("{name}/{version}/{name}-{version}.jar");
        let hashed = format!("{name}/{version}/1f/{name}-{version}.jar");
        format!("--- copy repository/org/acme/{file} .gradle/caches/modules-2/files-2.1/org.acme/{hashed}\n")
    };
    let gradle = with_libraries("gradle-home", &(cached("clock", "2.0") + &cached("gears", "1.0")))?;
    for home in [maven, gradle] {
        let answer = Answer::of(wholoads()?.current_dir(&home).env("HOME", &home).args(["check", "--format", "json"]))?;
        assert_eq!(answer.errors()?[0]["fixes"][0]["edits"][0]["artifact"], "org.acme:clock:2.0");
    }
    Ok(())
}

#[test]
fn a_version_is_changed_where_the_build_states_it() -> Result<()> {
    let base = with_libraries("old", OLD_CLOCK)?;
    let direct = json!([{"artifact": "org.acme:clock:1.0"}]);
    let fix = fix_in_build(&base, "maven", direct.clone())?;
    assert_eq!(fix["title"], "change clock from 1.0 to 2.0, which brings 1 more jar");
    assert_eq!(fix["maven"], dependency("clock", "2.0", ""));
    assert_eq!(fix["gradle"], Value::Null);
    assert_eq!(fix["dependency"], "org.acme:clock");
    assert_eq!(fix_in_build(&base, "gradle", direct)?["gradle"], "implementation(\"org.acme:clock:2.0\")");

    let fix = fix_in_build(&base, "maven", json!([{"artifact": "org.acme:clock:1.0", "via": ["org.acme:legacy:3"]}]))?;
    let managed = dependency("clock", "2.0", "");
    assert_eq!(
        fix["maven"],
        format!("<dependencyManagement><dependencies>{managed}</dependencies></dependencyManagement>")
    );
    assert_eq!(fix["dependency"], "org.acme:legacy");
    Ok(())
}

#[test]
fn a_jar_is_excluded_under_the_dependency_that_brought_it_in() -> Result<()> {
    let sections = "\
        --- java copy against nothing at webapps/a/WEB-INF/lib/clock-all-1.0.jar\n\
        package acme.clock; public class Clock {}\n\
        --- copy repository/org/acme/clock/2.0/clock-2.0.jar webapps/a/WEB-INF/lib/clock-2.0.jar\n\
        --- copy repository/org/acme/gears/1.0/gears-1.0.jar webapps/a/WEB-INF/lib/gears-1.0.jar\n\
        --- file conf/wholoads.toml\n[[webapp]]\npath = '/a'\njar_order = ['clock-all-1.0.jar']\n";
    let base = with_libraries("excluded", sections)?;
    let resolved = json!([{"artifact": "org.acme:clock-all:1.0", "via": ["org.acme:legacy:3", "org.acme:between:1"]}]);
    let exclusion = "<exclusion><groupId>org.acme</groupId><artifactId>clock-all</artifactId></exclusion>";
    let in_maven = dependency("legacy", "3", &format!("<exclusions>{exclusion}</exclusions>"));
    assert_eq!(fix_in_build(&base, "maven", resolved.clone())?["maven"], in_maven);
    let in_kotlin = "implementation(\"org.acme:legacy:3\") { exclude(group = \"org.acme\", module = \"clock-all\") }";
    assert_eq!(fix_in_build(&base, "gradle-kotlin", resolved)?["gradle"], in_kotlin);
    Ok(())
}

#[test]
fn explain_offers_the_same_fix() -> Result<()> {
    let log = "--- file trace.log\njava.lang.NoSuchMethodError: 'void acme.clock.Clock.tick()'\n\
               \tat acme.client.Client.run(Client.java:1)\n\tat app.Main.run(Main.java:1)\n";
    let base = with_libraries("explained", &format!("{OLD_CLOCK}{log}"))?;
    let answer = run("explain", &base, &["--log", "trace.log", "--repository", "repository"])?;
    let checked = only_error(&base, &["--repository", "repository"])?;
    assert_eq!(checked["fixes"][0]["edits"][0]["artifact"], "org.acme:clock:2.0");
    assert_eq!(answer.list("explanations")?[0]["finding"]["fixes"], checked["fixes"]);
    Ok(())
}

#[test]
fn what_left_the_jdk_is_named_with_its_implementation() -> Result<()> {
    let sections = "--- java api\npackage javax.xml.bind; public class JAXBContext {}\n\
                    --- main /a\nnew javax.xml.bind.JAXBContext();\n";
    let answer = run("check", &build("jaxb", sections)?, &[])?;
    let wanted = ["javax.xml.bind:jaxb-api:2.3.1", "org.glassfish.jaxb:jaxb-runtime:2.3.9"];
    assert_eq!(answer.errors()?[0]["not_tried"][0]["title"], format!("add {} and {}", wanted[0], wanted[1]));
    assert_eq!(answer.json["wanted"], json!(wanted));
    Ok(())
}

/// Netty's names on invented classes, since only the versions matter. `Pool` is used at the start, and `Spare` never.
fn family(statement: &str, common: &str) -> String {
    format!(
        "--- java new at repository/netty-common-4.1.9.jar\n\
         package n.util; public class Counter {{ public static void add() {{}} }}\n\
         package n.util; public class Timer {{}}\n\
         --- java buffer at webapps/a/WEB-INF/lib/netty-buffer-4.1.9.jar\n\
         package n.buffer; public class Pool {{ public static void grow() {{ n.util.Counter.add(); }} }}\n\
         package n.buffer; public class Spare {{ public static void time() {{ new n.util.Timer(); }} }}\n\
         --- main /a\n{statement}\n\
         --- java old against nothing at webapps/a/WEB-INF/lib/netty-common-4.1.2.jar\n{common}\n"
    )
}

const OLD_COMMON: &str = "package n.util; public class Counter {}";

#[test]
fn a_mixed_family_is_one_finding_that_names_the_odd_jar() -> Result<()> {
    let both = "if (System.nanoTime() > 0) n.buffer.Pool.grow(); else n.buffer.Spare.time();";
    let error = only_error(&build("mixed", &family(both, OLD_COMMON))?, &["--repository", "repository"])?;
    let title = error["title"].as_str().unwrap_or_default();
    assert!(title.starts_with("netty-common-4.1.2.jar does not go with Netty 4.1.9: "), "{title}");
    assert!(error["details"].to_string().contains("1 more error"), "{error:#}");
    assert_eq!(error["fixes"][0]["title"], "change netty-common from 4.1.2 to 4.1.9");
    assert_eq!(error["fixes"][0]["gradle"], "implementation(\"io.netty:netty-common:4.1.9\")");
    Ok(())
}

#[test]
fn a_mixed_family_is_mentioned_only_if_something_does_not_fit() -> Result<()> {
    let mentions = |name: &str, common: &str| -> Result<Vec<Value>> {
        let answer = run("check", &build(name, &family("", common))?, &[])?;
        let mixed = answer.list("findings")?.iter().filter(|finding| finding["rule"] == "mixed-versions");
        Ok(mixed.map(|finding| finding["severity"].clone()).collect())
    };
    assert_eq!(mentions("latent", OLD_COMMON)?, ["note"]);
    let fitting = "package n.util; public class Counter { public static void add() {} }\n\
                   package n.util; public class Timer {}";
    assert_eq!(mentions("harmless", fitting)?, [""; 0]);
    Ok(())
}

#[test]
fn a_neighbours_property_is_named_as_what_chose_a_class() -> Result<()> {
    let sections = "--- main /a\nSystem.setProperty(\"javax.xml.parsers.SAXParserFactory\", \"a.OwnParsers\");\n\
                    --- main /b\njavax.xml.parsers.SAXParserFactory.newInstance();\n";
    let error = only_error(&build("property", sections)?, &[])?;
    let sentence = "/a chooses a.OwnParsers for the whole JVM: it sets the system property \
                    javax.xml.parsers.SAXParserFactory in app.Main.run";
    assert_eq!(error["webapp"], "/b");
    assert!(error["details"].to_string().contains(sentence), "{error:#}");
    Ok(())
}

#[test]
fn a_service_file_is_named_as_what_chose_a_class() -> Result<()> {
    let sections = "--- java helper\npackage h; public class Helper {}\n\
        --- java plugin at /a\npackage p; public class Job implements Runnable { public void run() { new h.Helper(); } }\n\
        @file META-INF/services/java.lang.Runnable\np.Job # the only one\n\
        --- main /a\nfor (Runnable job : java.util.ServiceLoader.load(Runnable.class)) job.run();\n";
    let error = only_error(&build("service", sections)?, &[])?;
    let sentence =
        "The service file webapps/a/WEB-INF/lib/plugin.jar!/META-INF/services/java.lang.Runnable names p.Job.";
    assert!(error["details"].to_string().contains(sentence), "{error:#}");
    Ok(())
}
