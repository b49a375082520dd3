//! `explain` on the logs of real Tomcats, in the forms that the fixtures' own logs do not have.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wholoads_tests::observation::Observation;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, RunningTomcat, cache, compare, files};

fn explain(real: &Observation, flags: &[&str]) -> Result<Answer> {
    Answer::of(compare::on_real_installation("explain", real)?.arg("--log").arg(&real.log).args(flags))
}

/// Each webapp calls a class whose name only a running JVM knows.
#[test]
fn replays_what_only_reflection_reaches() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/reflection",
        r#"
tomcat 10.1
real /a java.lang.NoSuchMethodError
real /b java.lang.ClassNotFoundException
real /c java.lang.reflect.InaccessibleObjectException
--- java new at common,/b
package clock; public class Clock { public void tick() {} }
--- java old at /a
package clock; public class Clock {}
--- java extra at /c
package extra; public class Extra {}
--- java tasks at /a,/b,/c
package tasks; public class Tick { public static void run(String text) { new clock.Clock().tick(); } }
package tasks; public class Find { public static void run(String text) throws Exception { Class.forName(text); } }
package tasks; public class Open { public static void run(String text) throws Exception {
  Class.forName(text).getDeclaredField("seconds").setAccessible(true); } }
package tasks; public class Tasks { public static void run(String task, String text) throws Exception {
  Class.forName(hide(task)).getMethod("run", String.class).invoke(null, hide(text)); }
  static String hide(String text) { return new String(java.util.Base64.getDecoder().decode(
    java.util.Base64.getEncoder().encode(text.getBytes()))); } }
--- main /a
tasks.Tasks.run("tasks.Tick", "");
--- main /b
tasks.Tasks.run("tasks.Find", "extra.Extra");
--- main /c
tasks.Tasks.run("tasks.Open", "java.time.Duration");
"#,
    )?;
    let real = Observation::of(&fixture, fixture.platforms()[0])?;
    ensure!(Answer::of(&mut compare::on_real_installation("check", &real)?)?.errors()?.is_empty(), "check reaches it");
    let answer = explain(&real, &[])?;
    for (webapp, edit) in [
        ("/a", json!({"action": "remove", "jar": "webapps/a/WEB-INF/lib/old.jar"})),
        ("/b", json!({"action": "copy", "jar": "webapps/c/WEB-INF/lib/extra.jar", "loader": "webapp:/b"})),
        ("/c", json!({"action": "jvm-option", "option": "--add-opens=java.base/java.time=ALL-UNNAMED"})),
    ] {
        let found = answer.list("explanations")?.iter().find(|it| it["webapp"] == webapp).context(webapp)?;
        ensure!(found["verdict"] == "replayed" && found["finding"]["fixes"][0]["edits"] == json!([edit]), "{found:#}");
    }
    let cured = explain(&real, &["--without", "old.jar"])?;
    let found = cured.list("explanations")?.iter().find(|it| it["webapp"] == "/a").context("/a")?;
    ensure!(found["verdict"] == "cured" && found["cause"].is_null(), "{found:#}");
    Ok(())
}

/// The one explanation that the log must have.
fn only_explanation(real: &Observation) -> Result<Value> {
    let answer = explain(real, &["--no-fixes"])?;
    let all = answer.list("explanations")?;
    ensure!(all.len() == 1, "{}: {all:#?}\n  see {}", real.platform, real.log.display());
    Ok(all[0].clone())
}

/// Tomcat logs a servlet's failure twice, and the next servlet meets the class that could not be initialised.
#[test]
fn counts_one_failure_once() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/one-failure",
        r#"
real /a java.lang.NoClassDefFoundError
--- debian jackson-core,jackson-databind at /a
--- java web at /a:classes
package web; @jakarta.servlet.annotation.WebServlet(value = "/one", loadOnStartup = 1)
public class One extends jakarta.servlet.http.HttpServlet {
  public void init() { new com.fasterxml.jackson.databind.ObjectMapper(); } }
package web; @jakarta.servlet.annotation.WebServlet(value = "/two", loadOnStartup = 2)
public class Two extends jakarta.servlet.http.HttpServlet {
  public void init() { new com.fasterxml.jackson.databind.json.JsonMapper(); } }
"#,
    )?;
    for platform in fixture.platforms() {
        let found = only_explanation(&Observation::of(&fixture, platform)?)?;
        ensure!(found["count"].as_u64() > Some(2) && found["verdict"] == "reached", "{found:#}");
    }
    Ok(())
}

/// Each webapp logs a failure through a real encoder. The first is Tomcat's own.
#[test]
fn reads_what_json_encoders_write() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/json",
        r#"
tomcat 10.1
real /a ok
real /b ok
alone
--- java gone
package gone; public class Mailer {}
--- debian tomcat10-juli
--- debian log4j-api,log4j-core,jackson-core,jackson-annotations,jackson-databind at /b
--- main /a
try { new gone.Mailer(); } catch (Error error) {
  var record = new java.util.logging.LogRecord(java.util.logging.Level.SEVERE, "in web application [/a]");
  record.setThrown(new IllegalStateException("no mail", error));
  System.out.print(new org.apache.juli.JsonFormatter().format(record));
}
--- main /b
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.core.layout.JsonLayout;
try { new gone.Mailer(); } catch (Error error) {
  var message = new org.apache.logging.log4j.message.SimpleMessage("in web application [/b]");
  var event = Log4jLogEvent.newBuilder().setMessage(message).setThrown(new IllegalStateException("no mail", error));
  System.out.print(JsonLayout.createDefaultLayout().toSerializable(event.build()));
}
"#,
    )?;
    let real = Observation::of(&fixture, fixture.platforms()[0])?;
    let answer = explain(&real, &["--no-fixes"])?;
    for webapp in ["/a", "/b"] {
        let found = answer.list("explanations")?.iter().find(|it| it["webapp"] == webapp);
        let found = found.with_context(|| format!("nothing for {webapp} in {}", real.log.display()))?;
        ensure!(found["cause"] == format!("{webapp} cannot find gone.Mailer"), "{found:#}");
        ensure!(found["message"] == "no mail" && found["chain"].as_array().map(Vec::len) == Some(3), "{found:#}");
    }
    Ok(())
}

/// The log of each JDK is explained on every other, and in words that none of them has.
#[test]
fn does_not_depend_on_the_jdks_words() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/wordings",
        r#"
tomcat 9
jdk 8 11 17 21
real /a java.lang.IllegalArgumentException
--- java mapper at common
package mapper; public class Daos { public static Object open(Class<?> type) {
  return java.lang.reflect.Proxy.newProxyInstance(Daos.class.getClassLoader(), new Class<?>[] {type}, (a, b, c) -> null); } }
--- java own at /a
package own; public interface Orders { Object first(); }
--- main /a
mapper.Daos.open(own.Orders.class);
"#,
    )?;
    let observe = |platform| Observation::of(&fixture, platform);
    let all = fixture.platforms().into_iter().map(observe).collect::<Result<Vec<_>>>()?;
    let scratch = cache::scratch()?;
    let reworded = scratch.path().join("reworded.log");
    files::write(&reworded, fs::read_to_string(&all[0].log)?.replace("is not visible from", "is hidden from the"))?;
    for log in all.iter().map(|real| &real.log).chain([&reworded]) {
        for platform in fixture.platforms() {
            let found = only_explanation(&Observation { log: log.clone(), ..observe(platform)? })?;
            ensure!(found["webapp"] == "/a" && found["verdict"] == "reached", "{found:#}");
        }
    }
    Ok(())
}

#[test]
fn joins_a_linked_exception() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/linked",
        r#"
tomcat 10.1
real /a javax.xml.bind.JAXBException
--- debian jaxb-api at /a
--- main /a
javax.xml.bind.JAXBContext.newInstance(String.class);
"#,
    )?;
    let found = only_explanation(&Observation::of(&fixture, fixture.platforms()[0])?)?;
    ensure!(found["exception"] == "javax.xml.bind.JAXBException" && found["cause"].is_string(), "{found:#}");
    Ok(())
}

#[test]
fn compares_a_class_load_log() -> Result<()> {
    let fixture = Fixture::parse(
        "explain/class-loads",
        r#"
jdk 8 17
real /a ok
--- java model at common,/a
package model; public class User {}
--- java service at common
package service; public class Users { public static void touch() { new model.User(); } }
--- main /a
new model.User(); service.Users.touch();
"#,
    )?;
    for platform in fixture.platforms() {
        let real = Observation::of(&fixture, platform)?;
        let scratch = cache::scratch()?;
        let (base, log) = (scratch.path().join("elsewhere"), scratch.path().join("loads.log"));
        for file in files::list(&real.base)? {
            files::write(&base.join(&file), fs::read(real.base.join(&file))?)?;
        }
        files::write(&base.join("bin/setenv.sh"), "CATALINA_OPTS=-verbose:class\n")?;
        files::write(&log, RunningTomcat::boot(platform.tomcat, &Jdk::find(platform.jdk)?, &base)?.log()?)?;
        let real = Observation { log, ..real };
        let differing = |loads: &Value| -> Vec<Value> {
            // The test's own probe is on the real class path only.
            let all = loads["differences"].as_array().into_iter().flatten();
            all.filter(|it| !it["real"].to_string().contains("/probe-")).cloned().collect()
        };
        let loads = &explain(&real, &[])?.json["class_loads"];
        let copies = json!([
            {"source": "lib/model.jar", "loader": "common", "times": 1},
            {"source": "webapps/a/WEB-INF/lib/model.jar", "loader": "webapp:/a", "times": 1},
        ]);
        let twice = json!([{"classes": ["model.User"], "copies": copies, "can_meet": true}]);
        ensure!(loads["defined_twice"] == twice && differing(loads).is_empty(), "{platform}: {loads:#}");
        let loads = &explain(&real, &["--delegate", "/a"])?.json["class_loads"];
        let is_expected = |it: &Value| it["classes"] == json!(["model.User"]) && it["predicted"] == "lib/model.jar";
        ensure!(matches!(&differing(loads)[..], [only] if is_expected(only)), "{platform}: {loads:#}");
    }
    Ok(())
}
