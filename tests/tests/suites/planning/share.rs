//! `wholoads share`, and the same care in a tried fix.

use anyhow::Result;
use serde_json::json;

use super::{build, rows, run};

const SERVER: &str = r#"--- java base at /a,/b
package base; public class Text { static final java.util.Map<String, String> WORDS = new java.util.HashMap<>(); static { fill(); }
  private static void fill() { WORDS.put("a", "b"); } }
--- java plain at /a,/b
package plain; public class Format extends base.Text {}
--- java registry at /a,/b
package registry; public class Names { static final java.util.Map<String, Object> ALL = new java.util.HashMap<>();
  public static void bind(String name) { ALL.put(name, name); } }
--- java client at /a,/b
package client; public class Client { public Client() { registry.Names.bind("x"); } }
--- java loading at /a,/b
package loading; public class Plugins { public static Object load(String name) throws Exception { return Class.forName(name); } }
--- java hooks at /a:classes,/b:classes
package hooks; public class Hook {}
--- java calling at /a,/b
package calling; public class Caller { public Object later() { return new hooks.Hook(); } }
--- java codec-2 against nothing at /a,/b
package codec; public class Codec { int version = 2; }
--- java codec-1 against nothing at /c
package codec; public class Codec { int version = 1; }
--- java probed at /a,/b
package probed; public class Extra {}
--- java pages at /a,/b
package pages; public class Pages {}
@file META-INF/resources/index.html
hello
--- file webapps/c/META-INF/context.xml
<Context><Loader delegate="true"/></Context>
--- main /a,/b
new plain.Format(); new client.Client(); loading.Plugins.load("hooks.Hook");
--- main /c
try { Class.forName("probed.Extra"); } catch (ClassNotFoundException off) {}
"#;

#[test]
fn a_jar_moves_with_what_it_needs_or_stays_for_a_reason() -> Result<()> {
    let plan = run("share", &build("share", SERVER)?, &[])?.json;
    assert_eq!(rows(&plan["moves"], &["name", "needs"]), ["base.jar []", r#"plain.jar ["base.jar"]"#]);
    assert_eq!(plan["saves_classes"], 2);
    let reasons = [
        "calling.jar would lose sight of hooks.Hook in WEB-INF/classes of /a, which calling.Caller names",
        "client.jar would lose sight of registry.jar, which stays",
        "codec-2.jar would change a version for /c, which also has codec.Codec in codec-1.jar",
        "loading.jar would lose sight of the webapps' classes, which loading.Plugins loads by name",
        "pages.jar has static files that the container serves (META-INF/resources/index.html), which belongs in WEB-INF/lib",
        "probed.jar would turn up in /c, where WEB-INF/classes looks for probed.Extra",
        "registry.jar would make the webapps share the static field registry.Names.ALL",
    ];
    assert_eq!(rows(&plan["stays"], &["name", "reason"]), reasons);
    assert_eq!(
        plan["edits"][0],
        json!({"action": "copy", "jar": "webapps/a/WEB-INF/lib/base.jar", "loader": "common"})
    );
    Ok(())
}

#[test]
fn a_jar_with_state_leaves_common_with_the_jars_that_need_it() -> Result<()> {
    let sections = r#"--- java settings at common
package settings; public class Settings { static String owner; public static void claim(String name) { owner = name; } }
--- java facade at common
package facade; public class Facade { public Facade() { settings.Settings.claim("me"); } }
--- java harmless at common
package harmless; public class Maths {}
--- main /a,/b
new facade.Facade(); new harmless.Maths();
--- main /c
new harmless.Maths();
"#;
    let plan = run("share", &build("leave", sections)?, &[])?.json;
    let expected = [
        r#"lib/settings.jar makes /a and /b share the static field settings.Settings.owner ["/a","/b"] null"#,
        r#"lib/facade.jar needs settings.jar, which leaves ["/a","/b"] null"#,
    ];
    assert_eq!(rows(&plan["leaves"], &["jar", "reason", "copy_to", "obstacle"]), expected);
    Ok(())
}

/// A jar of Common lacks a class of Spring, which /new has in one version and /old in another.
fn needs_spring_in_common(old: &str) -> String {
    format!(
        "--- java context at webapps/new/WEB-INF/lib/spring-context-5.3.39.jar\npackage ctx; public class Context {{}}\n\
         --- java core at webapps/old/WEB-INF/lib/spring-core-{old}.jar\npackage core; public class Core {{}}\n\
         --- java helper at common\npackage helper; public class Helper {{ public Helper() {{ new ctx.Context(); }} }}\n\
         --- main /old\nnew helper.Helper();\n"
    )
}

#[test]
fn a_fix_does_not_put_another_generation_of_a_framework_into_common() -> Result<()> {
    let into_common = |old: &str| -> Result<Vec<String>> {
        let answer = run("check", &build(&format!("spring-{old}"), &needs_spring_in_common(old))?, &[])?;
        let fixes = rows(&answer.errors()?[0]["fixes"], &["title", "effect"]);
        Ok(fixes.into_iter().filter(|fix| fix.contains("to Common")).collect())
    };
    assert_eq!(into_common("4.3.30.RELEASE")?, [""; 0]);
    let near = into_common("5.2.25.RELEASE")?;
    assert!(
        near[0]
            .contains("causes none as far as the code was followed, mixes Spring 5.3.39 with 5.2.25.RELEASE in /old"),
        "{near:?}"
    );
    Ok(())
}
