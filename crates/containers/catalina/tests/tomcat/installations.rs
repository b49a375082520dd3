//! Which Tomcat runs.

use catalina::{Overrides, TomcatVersion};
use deployment::{Container, Deployment};

use crate::base::{Base, archive, copies, problems};

/// A base that is its own home, with a jar of the user's in lib/.
fn installation(number: &str) -> Base {
    let info = format!("server.number={number}");
    let files: [(&str, &[u8]); 3] = [
        ("org/apache/catalina/util/ServerInfo.properties", info.as_bytes()),
        ("org/apache/catalina/core/StandardContext.class", b""),
        ("x.txt", b"x"),
    ];
    let base = Base::new();
    base.file("lib/catalina.jar", archive(&files))
        .jar("lib/driver.jar")
        .file("webapps/a/WEB-INF/web.xml", "<web-app/>");
    base
}

fn deploy(base: &Base, choose: impl FnOnce(&mut Overrides)) -> Deployment {
    let mut overrides = Overrides::default();
    choose(&mut overrides);
    base.open("", &overrides).unwrap().deploy(&[]).unwrap()
}

#[test]
fn a_base_that_is_its_own_home_uses_its_own_jars() {
    let deployment = installation("8.5.100.0").deploy();
    assert_eq!(
        (deployment.platform.version.as_str(), deployment.platform.servlet_namespace),
        ("8.5.100", Some("javax"))
    );
    let provided: Vec<&str> = deployment.provided.iter().map(|source| source.location().file_name()).collect();
    assert_eq!(provided, ["catalina.jar"]);
}

#[test]
fn another_tomcat_replaces_its_jars_and_keeps_the_users() {
    let (base, newer) = (installation("8.5.100.0"), installation("11.0.2.0"));
    let indexed = deploy(&base, |overrides| overrides.tomcat = Some(TomcatVersion::V10_1));
    assert!(indexed.platform.version.starts_with("10.1."));
    assert_eq!((copies(&indexed, "/a"), problems(&indexed)), (vec!["driver.jar".to_owned()], String::new()));

    let installed = deploy(&base, |overrides| overrides.home = Some(newer.path("")));
    assert_eq!(installed.provided[0].location().path, newer.path("lib/catalina.jar"));
    assert_eq!(copies(&installed, "/a").iter().filter(|name| *name == "catalina.jar").count(), 1);
}

#[test]
fn each_line_has_an_index_of_its_own() {
    let base = Base::new();
    base.file("webapps/a/WEB-INF/web.xml", "<web-app/>");
    for line in ["8.5", "9", "10.1", "11"] {
        let version = deploy(&base, |overrides| overrides.tomcat = line.parse().ok()).platform.version;
        assert!(version.starts_with(&format!("{line}.")), "{line} is {version}");
    }
}

#[test]
fn says_when_it_lacks_the_rules() {
    assert!(installation("7.0.109.0").open("", &Overrides::default()).unwrap_err().message.contains("7.0.109"));
}

#[test]
fn a_jvm_that_cannot_start_is_a_problem() {
    let base = installation("9.0.98.0");
    assert!(problems(&base.file("endorsed/x", "").deploy()).starts_with("Fatal: the JVM does not start"));
    let old = deploy(&installation("11.0.2.0"), |overrides| overrides.java = Some(11));
    assert_eq!(problems(&old), "Fatal: Tomcat 11 needs Java 17 or later\n");
}

#[test]
fn an_empty_common_loader_stops_tomcat_with_or_without_an_index() {
    let base = installation("10.1.34.0");
    base.hosts("<Host name='localhost'/>").file("conf/catalina.properties", "common.loader=");
    for version in [None, Some(TomcatVersion::V10_1)] {
        let found = problems(&deploy(&base, |overrides| overrides.tomcat = version));
        assert!(found.starts_with("Fatal: Tomcat does not start") && found.lines().count() == 1, "{found}");
    }
}

#[test]
fn options_come_from_setenv_then_the_toml_then_flags() {
    let base = Base::new();
    base.file("bin/setenv.sh", "\u{feff}export CATALINA_OPTS='-Da=1 -Db=1 -Dc=1'\r\n");
    base.file("conf/wholoads.toml", "jvm_options = ['-Db=2', '-Dc=2']");
    let deployment = deploy(&base, |overrides| overrides.jvm_options = vec!["-Dc=3".to_owned()]);
    assert_eq!(["a", "b", "c"].map(|name| deployment.world.options().property(name).unwrap()), ["1", "2", "3"]);
}
