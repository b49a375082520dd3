//! Snapshots of a server.

use std::fs;

use catalina::{Overrides, TomcatVersion};
use deployment::{Container, Deployment};

use crate::base::{Base, archive, copies, problems, webapp};

const SECRET: &str = "hunter2";

fn server() -> Base {
    let server = Base::new();
    server.hosts(&format!("<Host name='localhost'><Realm className='a.Realm' connectionPassword='{SECRET}'/></Host>"));
    let options = format!("-Ddb.password={SECRET} -Dextra=extra -javaagent:agent.jar=key={SECRET} -Xverify:none");
    server.file("bin/setenv.sh", format!("CATALINA_OPTS='{options}'\nlogin {SECRET}")).jar("agent.jar");
    server.file("conf/catalina.properties", format!("common.loader=lib,lib/*.jar\nkey={SECRET}"));
    let parameter =
        format!("<context-param><param-name>p</param-name><param-value>{SECRET}</param-value></context-param>");
    let listener = "<listener><listener-class>a.Listener</listener-class></listener>";
    server.file("conf/web.xml", format!("<web-app>{parameter}\n{listener}</web-app>"));
    let set = "className='org.apache.catalina.webresources.DirResourceSet' base='${extra}' webAppMount='/WEB-INF/lib'";
    let resource = "name='db' type='javax.sql.DataSource' driverClassName='a.Driver' password='${key}' url='${key}'";
    let descriptor =
        format!("<Context>\n<Resources><PostResources {set}/></Resources>\n<Resource {resource}/></Context>");
    server.file("conf/Catalina/localhost/shop.xml", descriptor).jar("extra/extra.jar");
    server.file("lib/db.properties", SECRET);
    server.file("lib/common.jar", archive(&[("x.txt", b"x"), ("db.properties", SECRET.as_bytes())]));
    for name in ["a", "b", "c", "d", "e"] {
        server.jar(&format!("webapps/shop/WEB-INF/lib/{name}.jar"));
    }
    server
}

fn entries(deployment: &Deployment) -> Vec<String> {
    let all = deployment.entries.iter().chain(&webapp(deployment, "/shop").entries);
    all.map(|entry| format!("{} {:?} {:?}", entry.class, entry.phase, entry.declared_at)).collect()
}

/// The context paths of the webapps under `ci`, against the snapshot there.
fn deployed(ci: &Base) -> Vec<String> {
    let overrides = Overrides { against: Some(ci.path("snapshot")), ..Overrides::default() };
    let deployment = ci.open("", &overrides).unwrap().deploy(&[]).unwrap();
    deployment.applications.into_iter().map(|application| application.path).collect()
}

#[test]
fn replaces_only_a_snapshot() {
    let base = Base::new();
    let tomcat = base.hosts("<Host name='localhost'/>").open("", &Overrides::default()).unwrap();
    assert!(tomcat.write_snapshot(&base.path("conf/server.xml")).unwrap_err().message.contains("not replaced"));
    assert!(fs::read_to_string(base.path("conf/server.xml")).unwrap().starts_with("<Server>"));
    base.file("old", "wholoads snapshot 1\n");
    tomcat.write_snapshot(&base.path("old")).unwrap();
    assert!(fs::read(base.path("old")).unwrap().contains(&0));
}

#[test]
fn only_a_copy_of_the_base_is_deployed_by_the_hosts_rules() {
    let (server, ci) = (Base::new(), Base::new());
    let contexts = "<Context path='/z' docBase='../apps/z.war'/><Context path='/gone' docBase='../gone'/>";
    server.hosts(&format!("<Host name='localhost' deployIgnore='old.*'>{contexts}</Host>"));
    server.war("apps/z.war", &[]).war("webapps/a.war", &[]).war("webapps/other.war", &[]);
    server.open("", &Overrides::default()).unwrap().write_snapshot(&ci.path("snapshot")).unwrap();

    ci.war("webapps/a.war", &[]).war("webapps/old.war", &[]).war("webapps/z.war", &[]);
    assert_eq!(deployed(&ci), ["/z", "/a", "/old"]);
    ci.hosts("<Host name='localhost'/>");
    assert_eq!(deployed(&ci), ["/z", "/gone", "/a"]);

    // The format's optional fields.
    let bytes = fs::read(ci.path("snapshot")).unwrap();
    let (text, index) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap());
    let optional = regex::Regex::new(r#",\s*"(doc_base|missing|legacy|faults)": [^,\n]*"#).unwrap();
    ci.file("snapshot", [optional.replace_all(str::from_utf8(text).unwrap(), "").as_bytes(), index].concat());
    assert_eq!(deployed(&ci), ["/z", "/a"]);
}

#[test]
fn stands_for_the_server_and_holds_no_secret() {
    let (server, ci) = (server(), Base::new());
    let on_server = server.deploy();
    server.open("", &Overrides::default()).unwrap().write_snapshot(&ci.path("snapshot")).unwrap();
    let expected = (copies(&on_server, "/shop"), entries(&on_server), problems(&on_server));
    assert_eq!((expected.0.len(), expected.1.len()), (8, 4));
    drop(server);

    let mut overrides = Overrides { against: Some(ci.path("snapshot")), ..Overrides::default() };
    let deploy = |overrides: &Overrides| ci.open("shop.war", overrides).unwrap().deploy(&[]).unwrap();
    ci.war("shop.war", &["a.jar", "b.jar", "c.jar", "d.jar", "e.jar"]);
    let in_ci = deploy(&overrides);
    assert_eq!((copies(&in_ci, "/shop"), entries(&in_ci), problems(&in_ci)), expected);
    assert!(!in_ci.world.options().verifies());
    let loader = webapp(&in_ci, "/shop").loader;
    assert!(in_ci.world.loader(loader).unordered[0].observed);

    assert!(!String::from_utf8_lossy(&fs::read(ci.path("snapshot")).unwrap()).contains(SECRET));
    let found = in_ci.world.resources(loader, "db.properties");
    assert_eq!(
        found.iter().map(|it| it.source.read("db.properties").unwrap()).collect::<Vec<_>>(),
        [Some(vec![]), Some(vec![])]
    );

    ci.war("shop.war", &["a.jar", "new.jar"]);
    (overrides.tomcat, overrides.java) = (Some(TomcatVersion::V9), Some(8));
    let changed = deploy(&overrides);
    assert_eq!((changed.platform.servlet_namespace, changed.world.jdk().release()), (Some("javax"), 8));
    assert!(!changed.world.loader(webapp(&changed, "/shop").loader).unordered[0].observed);
    assert!(changed.world.locate(changed.shared_loader.unwrap(), "jakarta/servlet/Servlet".into()).is_none());

    let good = fs::read(ci.path("snapshot")).unwrap();
    for (bytes, words) in [
        (&good[..good.len() - 1], "damaged"),
        (&good[..100], "damaged"),
        (b"wholoads snapshot 3\n", "format 3"),
        (b"wholoads snapshot 1\r\n", "line ends"),
        (b"", "not a snapshot"),
    ] {
        let error = ci.file("snapshot", bytes).open("shop.war", &overrides).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}
