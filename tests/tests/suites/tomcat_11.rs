//! Where the rules of Tomcat 11 differ from those of 10.1. Debian has no 11, so the jars of 10.1 get its number.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Tomcat, files, toolbox, wholoads};

const WEBAPPS: &str = r#"
tomcat 10.1
--- java gone
package gone; public class Mailer {}
--- java hook at /usual:classes,/complete:classes,/ignoring:classes
package own; public class Hook implements jakarta.servlet.ServletContextListener { gone.Mailer mailer; }
--- file webapps/usual/WEB-INF/web.xml
<web-app><listener><listener-class>own.Hook</listener-class></listener></web-app>
--- file webapps/complete/WEB-INF/web.xml
<web-app metadata-complete="true"><listener><listener-class>own.Hook</listener-class></listener></web-app>
--- copy webapps/usual/WEB-INF/web.xml webapps/ignoring/WEB-INF/web.xml
--- file webapps/ignoring/META-INF/context.xml
<Context ignoreAnnotations="true"/>
"#;

fn renumber(real: &Path, home: &Path) -> Result<()> {
    fs::create_dir(home.join("lib"))?;
    symlink(real.join("bin"), home.join("bin"))?;
    for jar in fs::read_dir(real.join("lib"))? {
        let jar = jar?;
        if jar.file_name() != "catalina.jar" {
            symlink(jar.path(), home.join("lib").join(jar.file_name()))?;
        }
    }
    let unpacked = home.join("catalina");
    toolbox::unpack(&real.join("lib/catalina.jar"), ".*", &unpacked)?;
    let info = "server.info=Apache Tomcat/11.0.10\nserver.number=11.0.10.0\n";
    files::write(&unpacked.join("org/apache/catalina/util/ServerInfo.properties"), info)?;
    toolbox::pack(&unpacked, &home.join("lib/catalina.jar"))
}

#[test]
fn only_ignore_annotations_stops_the_reflection_over_a_listener() -> Result<()> {
    let base = Fixture::parse("tomcat-11/reflection", WEBAPPS)?.build(Tomcat::Ten)?.base;
    let failing = |home: &Path| -> Result<Vec<String>> {
        let mut check = wholoads()?;
        check.arg("check").arg(&base).args(["--format", "json", "--no-fixes", "--java", "17", "--home"]).arg(home);
        let answer = Answer::of(&mut check)?;
        let mut webapps: Vec<_> =
            answer.errors()?.iter().filter_map(|it| it["webapp"].as_str()).map(Into::into).collect();
        webapps.sort();
        Ok(webapps)
    };
    let (ten, eleven) = (Tomcat::Ten.home()?, tempfile::tempdir()?);
    renumber(&ten, eleven.path())?;
    assert_eq!(failing(&ten)?, ["/ignoring", "/usual"]);
    assert_eq!(failing(eleven.path())?, ["/complete", "/usual"]);
    Ok(())
}
