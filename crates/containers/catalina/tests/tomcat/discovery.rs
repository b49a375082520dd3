//! Which webapps are deployed, and how they are configured.

use std::fs::File;

use catalina::Overrides;
use deployment::{Container, ProblemKind};
use loader::Unordered;

use crate::base::{Base, copies, deployed, problems, webapp};

#[test]
fn the_first_claim_of_a_name_wins() {
    let base = Base::new();
    base.hosts(
        "<Host name='other' appBase='more'/>\
         <Host name='localhost' deployIgnore='old.*'><Context path='/twice' docBase='plain'/></Host>",
    );
    base.file("conf/Catalina/localhost/out.XML", "<Context path='/ignored' docBase='../outside'/>");
    for folder in ["outside", "webapps/out", "webapps/plain", "webapps/older", "webapps/WEB-INF", "more/plain"] {
        base.file(&format!("{folder}/index.html"), "");
    }
    base.war("webapps/a#b##2.WAR", &[]);
    let expected = [
        "/twice webapps/plain",
        "/out outside",
        "/a/b##2 webapps/a#b##2.WAR",
        "/plain webapps/plain",
        "/plain@other more/plain",
    ];
    assert_eq!(deployed(&base.deploy()), expected);
}

#[test]
fn a_folder_beside_a_war_runs_unless_it_is_stale_or_nothing_is_unpacked() {
    let base = Base::new();
    for name in ["by-hand", "current", "stale"] {
        base.war(&format!("webapps/{name}.war"), &[]).file(&format!("webapps/{name}/WEB-INF/web.xml"), "<web-app/>");
    }
    let unpacked_at = base.path("webapps/current.war").metadata().unwrap().modified().unwrap();
    for (name, time) in [("current", unpacked_at), ("stale", std::time::UNIX_EPOCH)] {
        let tracker = format!("webapps/{name}/META-INF/war-tracker");
        File::options().write(true).open(base.file(&tracker, "").path(&tracker)).unwrap().set_modified(time).unwrap();
    }
    let deployment = base.deploy();
    let expected = ["/by-hand webapps/by-hand", "/current webapps/current", "/stale webapps/stale.war"];
    assert_eq!(deployed(&deployment), expected);
    assert_eq!(problems(&deployment), "Skipped: Tomcat ignores by-hand.war, and runs the folder by-hand instead\n");

    base.hosts("<Host name='localhost' unpackWARs='false'/>");
    assert!(deployed(&base.deploy()).iter().all(|line| line.ends_with(".war")));
}

#[test]
fn the_order_of_jars_is_unknown_until_it_is_pinned() {
    let base = Base::new();
    base.war("webapps/a.war", &["a.jar", "b.jar", "c.jar"]);
    let unordered = |base: &Base| {
        let deployment = base.deploy();
        deployment.world.loader(webapp(&deployment, "/a").loader).unordered.clone()
    };
    assert_eq!(unordered(&base), [Unordered { sources: 0..3, observed: false }]);

    base.file("conf/wholoads.toml", "[[webapp]]\npath = '/a'\njar_order = ['c.jar']");
    assert_eq!(unordered(&base), [Unordered { sources: 1..3, observed: false }]);
    assert_eq!(copies(&base.deploy(), "/a")[0], "c.jar");

    base.file("conf/wholoads.toml", "[[webapp]]\npath = '/a'\njar_order = [\n'c.jra']");
    let error = base.open("", &Overrides::default()).unwrap_err();
    assert_eq!((error.place.unwrap().line, error.help.unwrap().as_str()), (Some(4), "did you mean `c.jar`?"));
}

#[test]
fn the_toml_stands_alone_or_overlays_a_base() {
    let base = Base::new();
    base.jar("lib/default.jar").jar("mine/mine.jar").war("out/shop-1.war", &["own.jar"]).war("webapps/b.war", &[]);
    let toml =
        "tomcat.common = ['mine/*.jar']\n[[webapp]]\npath = '/shop'\nsource = 'out/shop-1.war'\ndelegate = 'true'";
    let deployment = base.file("conf/wholoads.toml", toml).deploy();
    assert_eq!(deployed(&deployment), ["/shop out/shop-1.war"]);
    assert_eq!(copies(&deployment, "/shop"), ["mine.jar", "own.jar"]);
    assert_eq!(webapp(&deployment, "/shop").delegate_set_at.as_ref().unwrap().line, Some(5));

    assert_eq!(
        deployed(&base.hosts("<Host name='localhost'/>").deploy()),
        ["/b webapps/b.war", "/shop out/shop-1.war"]
    );
}

#[test]
fn one_webapp_sees_nothing_that_lies_beside_it() {
    let base = Base::new();
    base.jar("lib/beside.jar").war("ROOT.war", &["own.jar"]).jar("shop/WEB-INF/lib/own.jar").war("webapps/b.war", &[]);
    for (path, context) in [("ROOT.war", "/"), ("shop", "/shop")] {
        let deployment = base.open(path, &Overrides::default()).unwrap().deploy(&[]).unwrap();
        assert_eq!((deployment.applications.len(), copies(&deployment, context)), (1, vec!["own.jar".to_owned()]));
        assert_eq!(problems(&deployment), "");
    }
    for path in ["lib", "lib/beside.jar", "absent"] {
        assert!(base.open(path, &Overrides::default()).is_err(), "{path}");
    }
}

#[test]
fn defaults_overwrite_server_xml_which_reads_no_descriptor() {
    let base = Base::new();
    base.hosts("<Host name='localhost'><Context path='/a'><Loader delegate='false'/></Context></Host>");
    base.file("conf/context.xml", "<Context><Loader delegate='true'/></Context>");
    base.file("webapps/a/META-INF/context.xml", "<Context><Loader delegate='false'/></Context>");
    assert_eq!(webapp(&base.deploy(), "/a").delegate, Some(true));
}

#[test]
fn a_host_may_refuse_embedded_descriptors() {
    let base = Base::new();
    base.hosts("<Host name='localhost' deployXML='false'/>").file("webapps/a/META-INF/context.xml", "<Context/>");
    base.file("webapps/a/WEB-INF/web.xml", "<web-app/>");
    assert_eq!(webapp(&base.deploy(), "/a").problems[0].kind, ProblemKind::Fatal);
    assert_eq!(problems(&base.file("conf/Catalina/localhost/a.xml", "<Context/>").deploy()), "");
}

#[test]
fn a_converted_webapp_is_reported_and_not_judged() {
    let base = Base::new();
    let web_xml = "<web-app><listener><listener-class>a.Old</listener-class></listener></web-app>";
    base.file("webapps-javaee/legacy/WEB-INF/web.xml", web_xml).file("webapps/a/WEB-INF/web.xml", web_xml);
    base.file("webapps/a/META-INF/context.xml", "<Context><Loader jakartaConverter='TOMCAT'/></Context>");
    let deployment = base.deploy();
    for path in ["/a", "/legacy"] {
        let application = webapp(&deployment, path);
        assert_eq!((application.entries.len(), application.problems[0].kind), (0, ProblemKind::Unchecked));
    }
}

#[test]
fn says_what_tomcat_skips_in_a_loaders_list() {
    let base = Base::new();
    base.jar("s/z-1.jar").jar("s/UPPER.JAR").jar("t/q.JAR").file("webapps/a/WEB-INF/web.xml", "<web-app/>");
    base.file(
        "conf/catalina.properties",
        "shared.loader=s/z-*.jar,t/q.JAR,\\\r\n ${unset}/x.jar,${catalina.base}/s/*.jar",
    );
    let deployment = base.deploy();
    let mut found = copies(&deployment, "/a");
    found.sort();
    assert_eq!(found, ["UPPER.JAR", "z-1.jar"]);
    let kinds: Vec<_> = deployment.problems.iter().map(|problem| problem.kind).collect();
    assert_eq!(kinds, [ProblemKind::Skipped, ProblemKind::Skipped, ProblemKind::NotUnderstood]);
}

#[test]
fn configuration_names_classes_for_the_right_loaders() {
    let base = Base::new();
    base.file("conf/catalina.properties", "server.loader=lib").file("lib/x", "");
    base.hosts(
        "<Valve className='a.Valve'/><Host name='localhost'><Listener className='a.May' optional='true'/></Host>",
    );
    let resource =
        |name| format!("<Resource name='jdbc/{name}' type='javax.sql.DataSource' driverClassName='{name}.D'/>");
    let descriptor = format!("<Context><Realm className='a.Realm'/>{}{}</Context>", resource("used"), resource("idle"));
    base.file("webapps/a/META-INF/context.xml", descriptor).file("webapps/a/WEB-INF/beans.xml", "<b n='jdbc/used'/>");
    let deployment = base.deploy();
    let describe = |entry: &deployment::Entry| {
        let loaders: Vec<&str> = entry.loaders.iter().map(|&id| deployment.world.loader(id).name.as_str()).collect();
        format!("{} {loaders:?} {:?} {:?} {}", entry.class, entry.phase, entry.on_failure, entry.guards.len())
    };
    let entries: Vec<String> =
        deployment.entries.iter().chain(&webapp(&deployment, "/a").entries).map(describe).collect();
    let expected = [
        r#"a/Valve ["server"] Startup Fatal 0"#,
        r#"a/Valve ["server"] Request Logged 0"#,
        r#"a/May ["server"] Startup Ignored 0"#,
        r#"a/Realm ["common"] Startup Fatal 0"#,
        r#"a/Realm ["common"] Request Logged 0"#,
        r#"used/D ["common", "webapp:/a"] Request Logged 0"#,
        r#"idle/D ["common", "webapp:/a"] Request Logged 1"#,
    ];
    assert_eq!(entries, expected);
}
