//! Images with a servlet container, laid out as the official ones are.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wholoads_tests::{Fixture, Jdk, Tomcat, cache, files, wholoads};

use super::builder::{Image, Layer, ask, gzip};

const SECRET: &str = "hunter2";
/// The shared library has lost a method, and /reflects works only with an option of the environment.
const WEBAPPS: &str = r#"
tomcat 10.1
--- java old at old.jar
package lib; public class Clock { public void tick() {} }
--- java new at shared/clock.jar
package lib; public class Clock {}
--- main /shop
new lib.Clock().tick();
--- main /reflects
java.time.Duration.class.getDeclaredField("seconds").setAccessible(true);
--- pack webapps/shop webapps/shop.war
"#;
const OPENS: &str = "--add-opens=java.base/java.time=ALL-UNNAMED";
const HOME: &str = "usr/local/tomcat";

fn built() -> Result<PathBuf> {
    Ok(Fixture::parse("images/tomcat", WEBAPPS)?.build(Tomcat::Ten)?.base)
}

fn properties(shared: &str) -> Result<String> {
    Ok(std::fs::read_to_string(built()?.join("conf/catalina.properties"))? + &format!("shared.loader={shared}/*.jar\n"))
}

/// A JDK, a Tomcat with what later layers take away, the server's configuration, and the webapps.
fn tomcat_image() -> Result<Image> {
    let (jdk, home, base) = (Jdk::find(17)?.trimmed()?.home, Tomcat::Ten.home()?, built()?);
    let java = Layer::new().file("opt/java/openjdk/bin/java", "").link("usr/bin/java", "/opt/java/openjdk/bin/java");
    let java = ["lib/modules", "release"]
        .iter()
        .fold(java, |it, file| it.copy(&jdk.join(file), &format!("opt/java/openjdk/{file}")));
    let tomcat = Layer::new()
        .copy(&home.join("lib"), &format!("{HOME}/lib"))
        .copy(&home.join("bin"), &format!("{HOME}/bin"))
        .copy(&base.join("old.jar"), &format!("{HOME}/lib/old.jar"))
        .file(&format!("{HOME}/webapps/examples/WEB-INF/web.xml"), "<broken")
        .file(
            "__cacert_entrypoint.sh",
            "#!/bin/sh\nif [ -n \"$USE_CA\" ]; then export JAVA_OPTS=$(x); fi\nexec \"$@\"\n",
        )
        .link("srv/tomcat", "../usr/local/tomcat");
    let configuration = Layer::new()
        .copy(&base.join("conf"), "srv/tomcat/conf")
        .file("srv/tomcat/conf/catalina.properties", properties("/opt/shared")?)
        .copy(&base.join("shared/clock.jar"), "opt/clock-2.jar")
        .hard_link("opt/shared/clock.jar", "opt/clock-2.jar")
        .file(&format!("{HOME}/lib/.wh.old.jar"), "");
    let webapps = Layer::new()
        .copy(&base.join("webapps"), &format!("{HOME}/webapps"))
        .file(&format!("{HOME}/webapps/.wh..wh..opq"), "");
    let environment = [
        format!("PATH=/{HOME}/bin:/opt/java/openjdk/bin:/usr/bin"),
        "JAVA_HOME=/opt/java/openjdk".to_owned(),
        format!("CATALINA_HOME=/{HOME}"),
        format!("CATALINA_OPTS={OPENS} -Ddb.password={SECRET}"),
        format!("DB_PASSWORD={SECRET}"),
    ];
    Ok(Image {
        process: json!({ "Env": environment, "Entrypoint": ["/__cacert_entrypoint.sh"], "Cmd": ["catalina.sh", "run"] }),
        layers: vec![java.plain(), tomcat.plain(), configuration.zstd(), webapps.gzip()],
    })
}

/// The findings on the same files, put together here with no layers.
fn findings_of_files(folder: &Path) -> Result<Value> {
    let base = folder.join(HOME);
    for (from, names) in [(Tomcat::Ten.home()?, ["lib", "bin"]), (built()?, ["conf", "webapps"])] {
        names.iter().try_for_each(|name| files::copy(&from.join(name), &base.join(name)))?;
    }
    files::copy(&built()?.join("shared"), &folder.join("opt/shared"))?;
    files::write(&base.join("conf/catalina.properties"), properties(&files::text(&folder.join("opt/shared")))?)?;
    let jdk = files::text(&Jdk::find(17)?.trimmed()?.home);
    let answer = ask(&["check", &files::text(&base), "--jdk", &jdk, &format!("-J{OPENS}")])?;
    Ok(serde_json::from_str(&answer.json["findings"].to_string().replace(&files::text(folder), ""))?)
}

#[test]
fn a_tomcat_in_layers_has_the_findings_of_its_files() -> Result<()> {
    let folder = cache::scratch()?;
    let expected = findings_of_files(&folder.path().join("files"))?;
    let image = tomcat_image()?;
    let saved = image.save(folder.path().join("image.tar"))?;
    image.write_oci(&folder.path().join("oci"))?;
    let archive = folder.path().join("oci-archive");
    files::write(&archive, Layer::new().copy(&folder.path().join("oci"), ".").plain())?;

    for path in [&saved, &folder.path().join("oci"), &archive] {
        let answer = ask(&["check", &files::text(path)])?;
        assert_eq!(answer.json["findings"], expected, "{}", path.display());
        let [error] = answer.errors()?[..] else { panic!("{}", answer.json) };
        assert_eq!(error["exception"], "java.lang.NoSuchMethodError");
        assert_eq!(answer.json["webapps"], json!(["/shop", "/reflects"]));
        assert_eq!(answer.json["jdk"]["home"], "/opt/java/openjdk");
        assert_eq!(answer.json["container"]["home"], "/usr/local/tomcat");
        assert_eq!(answer.json["found"][0], "the image shop:1 for linux/amd64, in 4 layers");
        assert!(answer.json["assumed"].is_null(), "{}", answer.json["assumed"]);
    }
    for arguments in [&["check", "--all", "-vv"][..], &["check", "--format", "json"], &["tree", "--all"]] {
        let output = wholoads()?.args(arguments).arg(&saved).output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        assert!(printed.contains("-Ddb.password=...") && !printed.contains(SECRET), "{arguments:?}");
    }
    Ok(())
}

#[test]
fn a_new_war_and_a_new_image_are_held_against_the_old() -> Result<()> {
    let folder = cache::scratch()?;
    let mut image = tomcat_image()?;
    // Without its JDK the image is small, and its variable says which one it is for.
    image.layers.remove(0);
    image.process["Env"].as_array_mut().unwrap().push("JAVA_VERSION=jdk-21.0.5+11".into());
    let old = files::text(&image.save(folder.path().join("old.tar"))?);
    image.layers.push(Layer::new().copy(&built()?.join("old.jar"), &format!("{HOME}/lib/older.jar")).plain());
    let new = files::text(&folder.path().join("new.tar.gz"));
    files::write(Path::new(&new), gzip(&image.saved()))?;

    let war = files::text(&built()?.join("webapps/shop.war"));
    let answer = ask(&["check", &war, "--against", &old])?;
    assert_eq!(answer.json["webapps"], json!(["/shop"]));
    assert!(answer.json["jdk"]["version"].as_str().unwrap().starts_with("21."), "{}", answer.json["jdk"]);
    assert!(answer.errors()?[0].to_string().contains("\"/opt/shared/clock.jar\""), "{}", answer.json);
    assert_eq!(ask(&["check", &war, "--against", &new])?.status, Some(0));

    assert_eq!(ask(&["diff", &old, &old])?.json["same"], true);
    let difference = ask(&["diff", &old, &new])?.json;
    assert!(difference["same"] == false && difference.to_string().contains("lib.Clock"), "{difference}");

    let described = folder.path().join("wholoads.toml");
    files::write(&described, "image = \"old.tar\"\n[[suppress]]\nrule = \"missing-member\"\nreason = \"known\"\n")?;
    let answer = ask(&["check", &files::text(&described)])?;
    assert_eq!((answer.status, answer.list("suppressed")?.len()), (Some(0), 1), "{}", answer.json);
    Ok(())
}

#[test]
fn jettys_base_is_its_working_directory() -> Result<()> {
    let base = Fixture::parse("images/jetty", WEBAPPS)?.build(Tomcat::Nine)?.base;
    let jars = ["webapp", "server", "servlet", "util"].map(|name| format!("jetty-{name}.jar"));
    let mut layer =
        Layer::new().file("usr/local/jetty/start.jar", "").file("docker-entrypoint.sh", "#!/bin/sh\nexec \"$@\"");
    for jar in jars {
        layer = layer
            .copy(&wholoads_tests::debian_jar(&jar.replace("jetty", "jetty9"))?, &format!("usr/local/jetty/lib/{jar}"));
    }
    let layer = layer
        .copy(&wholoads_tests::debian_jar("tomcat9-servlet-api.jar")?, "usr/local/jetty/lib/servlet-api.jar")
        .copy(&base.join("shared"), "var/lib/jetty/lib/ext")
        .copy(&base.join("webapps"), "var/lib/jetty/webapps");
    let process = json!({
        "Env": [format!("JAVA_OPTIONS={OPENS}")],
        "WorkingDir": "/var/lib/jetty",
        "Entrypoint": ["/docker-entrypoint.sh"],
        "Cmd": ["java", "-jar", "/usr/local/jetty/start.jar"],
    });
    let folder = cache::scratch()?;
    let image = files::text(&Image { process, layers: vec![layer.plain()] }.save(folder.path().join("image.tar"))?);
    let war = files::text(&base.join("webapps/shop.war"));
    for arguments in [&["check", &image][..], &["check", &war, "--against", &image]] {
        let answer = ask(arguments)?;
        let [error] = answer.errors()?[..] else { panic!("{}", answer.json) };
        assert_eq!(error["exception"], "java.lang.NoSuchMethodError", "{error}");
        assert_eq!(answer.json["container"]["home"], "/usr/local/jetty");
    }
    Ok(())
}
