//! `wholoads jars`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use wholoads_tests::{cache, files};

use super::{build, rows, run, text_of};

const SERVER: &str = r#"--- java starter at /a
package starts; public class Engine { public static void never() { new named.Spare(); } }
package named; public class Spare {}
--- java paging at /a
package pages; public class Renderer {}
--- java configured at /a
package configured; public class Plugin {}
--- java marks at /a
package marks; public @interface Mark {}
--- java computed at /a
package computed; public class ByName {}
--- java idle at /a
package idle; public interface Codec {}
--- java idle-provider at /a
package provider; public class Fast implements idle.Codec {}
@file META-INF/services/idle.Codec
provider.Fast
--- java charsets at /a
package charsets; public class Extra {}
@file META-INF/services/java.nio.charset.spi.CharsetProvider
charsets.Extra
--- java auto at /a
package auto; public class Config {}
@file META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports
auto.Config
--- java tags at /a
package tags; public class Helper {}
@file META-INF/tags.tld
<taglib><tlib-version>1</tlib-version><short-name>t</short-name><uri>urn:t</uri></taglib>
--- file jquery/META-INF/resources/webjars/jquery/3/jquery.js
$
--- pack jquery webapps/a/WEB-INF/lib/jquery-3.7.1.jar
--- file empty/META-INF/maven/org.acme/starter/pom.properties
version=1.0+b
--- pack empty webapps/a/WEB-INF/lib/starter-1.0.jar
--- java servlet at /a:classes
package app;
@jakarta.servlet.annotation.WebServlet("/") public class Page extends jakarta.servlet.http.HttpServlet {
  @marks.Mark protected void doGet(jakarta.servlet.http.HttpServletRequest in, jakarta.servlet.http.HttpServletResponse out) {
    new pages.Renderer();
  }
}
--- file webapps/a/WEB-INF/plugins.properties
first = configured.Plugin
--- main /a
new starts.Engine();
"#;

fn server() -> Result<PathBuf> {
    build("uses", SERVER)
}

fn uses(report: &Value) -> Vec<String> {
    rows(&report["jars"], &["jar", "use"]).iter().map(|row| row.replace("webapps/a/WEB-INF/lib/", "")).collect()
}

#[test]
fn each_jar_has_its_use() -> Result<()> {
    let answer = run("jars", &server()?, &[])?;
    let expected = [
        "auto.jar only-named",
        "charsets.jar only-named",
        "computed.jar no-sign-of-use",
        "configured.jar only-named",
        "idle-provider.jar no-sign-of-use",
        "idle.jar no-sign-of-use",
        "jquery-3.7.1.jar only-named",
        "marks.jar only-named",
        "paging.jar reached-on-request",
        "starter-1.0.jar no-sign-of-use",
        "starter.jar runs-at-start",
        "tags.jar only-named",
    ];
    assert_eq!(uses(&answer.json), expected);
    let evidence = rows(&answer.json["jars"], &["evidence"]);
    assert_eq!(evidence[3], "has configured.Plugin, which WEB-INF/plugins.properties names");
    assert_eq!(evidence[6], "is a WebJar (META-INF/resources/webjars/jquery/3/jquery.js)");
    assert!(text_of("jars", &server()?, &[])?.contains("12 jars, 4 with no sign of use"));
    Ok(())
}

#[test]
fn a_good_run_shows_a_use_that_no_file_does() -> Result<()> {
    let folder = cache::scratch()?;
    let log = folder.path().join("catalina.out");
    let loads = [
        ("app.Start", "classes/"),
        ("app.Main", "classes/"),
        ("starts.Engine", "lib/starter.jar"),
        ("computed.ByName", "lib/computed.jar"),
    ];
    let line =
        |(class, source)| format!("[1.0s][info][class,load] {class} source: file:/srv/webapps/a/WEB-INF/{source}\n");
    files::write(&log, loads.map(line).concat() + "INFO: Server startup in [1] milliseconds\n")?;
    let answer = run("jars", &server()?, &["--seen", &files::text(&log)])?;
    assert_eq!(rows(&answer.json["jars"], &["artifact", "use", "rests_on"])[2], "computed runs-at-start evidence");
    Ok(())
}

#[test]
fn the_bill_of_materials_has_each_use() -> Result<()> {
    let bill: Value = serde_json::from_str(&text_of("jars", &server()?, &["--format", "cyclonedx"])?)?;
    assert_eq!(bill["bomFormat"], "CycloneDX");
    let starter = &bill["components"][9];
    assert_eq!(starter["purl"], "pkg:maven/org.acme/starter@1.0%2Bb");
    assert_eq!(starter["properties"][0], json!({"name": "wholoads:use", "value": "no-sign-of-use"}));
    Ok(())
}
