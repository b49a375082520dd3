//! What-ifs.

use catalina::Overrides;
use deployment::{Change, Container};
use loader::{Library, Location, Unordered};

use crate::base::{Base, archive, copies, problems, webapp};

#[test]
fn changes_rearrange_the_loaders_and_leave_the_original() {
    let base = Base::new();
    base.war("webapps/a.war", &["a.jar", "b.jar", "c.jar"]).jar("lib/common.jar").jar("new.jar");
    let tomcat = base.open("", &Overrides::default()).unwrap();
    let after = |changes: &[Change]| copies(&tomcat.deploy(changes).unwrap(), "/a").join(" ");
    let in_war = |name: &str| {
        let deployment = tomcat.deploy_loaders(&[]).unwrap();
        let sources = deployment.world.loader(webapp(&deployment, "/a").loader).sources();
        sources.iter().map(|it| it.location().clone()).find(|it| it.file_name() == name).unwrap()
    };
    let source = Library::new().archive(&base.path("new.jar")).unwrap();
    let add = |loader: &str| Change::Add { source: source.clone(), loader: loader.to_owned() };

    assert_eq!(after(&[Change::SearchFirst(in_war("c.jar"))]), "c.jar a.jar b.jar common.jar");
    assert_eq!(after(&[Change::Remove(in_war("a.jar")), add("webapp:/a")]), "b.jar c.jar new.jar common.jar");
    let delegate = Change::Delegate { application: "/a".to_owned(), delegate: true };
    assert_eq!(after(&[delegate, add("system")]), "new.jar common.jar a.jar b.jar c.jar");
    assert_eq!(after(&[]), "a.jar b.jar c.jar common.jar");

    let deployment = tomcat.deploy(&[Change::Remove(in_war("b.jar")), Change::JvmOption("-Da=b".into())]).unwrap();
    assert_eq!(
        deployment.world.loader(webapp(&deployment, "/a").loader).unordered,
        [Unordered { sources: 0..2, observed: false }]
    );
    assert_eq!(deployment.world.options().property("a"), Some("b"));
    assert_eq!(tomcat.deploy(&[add("comon")]).unwrap_err().help.unwrap(), "did you mean `common`?");
}

#[test]
fn removing_a_broken_jar_cures_it() {
    let base = Base::new();
    let tomcat = base.file("webapps/a/WEB-INF/lib/bad.jar", "").open("", &Overrides::default()).unwrap();
    assert!(problems(&tomcat.deploy(&[]).unwrap()).starts_with("Fatal: bad.jar"));
    let removal = Change::Remove(Location::new(base.path("webapps/a/WEB-INF/lib/bad.jar")));
    assert_eq!(problems(&tomcat.deploy(&[removal]).unwrap()), "");
}

/// The first deployment's scans are kept, so each later one differs from it in one way.
#[test]
fn entries_follow_the_changes_that_reach_their_webapp() {
    let base = Base::new();
    let services = "META-INF/services/jakarta.servlet.ServletContainerInitializer";
    for (jar, class) in [("webapps/a/WEB-INF/lib/one.jar", "a.One"), ("new.jar", "a.New")] {
        let log = format!("<configuration><appender class='{class}Log'/></configuration>");
        let logback = ("ch/qos/logback/classic/LoggerContext.class", &b""[..]);
        base.file(jar, archive(&[(services, class.as_bytes()), ("logback.xml", log.as_bytes()), logback]));
    }
    let listener = "<web-app><listener><listener-class>${who:-b.Usual}</listener-class></listener></web-app>";
    base.file("webapps/b/WEB-INF/web.xml", listener);
    let tomcat = base.open("", &Overrides::default()).unwrap();
    let after = |changes: &[Change]| {
        let deployment = tomcat.deploy(changes).unwrap();
        let classes = |path| webapp(&deployment, path).entries.iter().map(|it| it.class.dotted()).collect::<Vec<_>>();
        ["/a", "/b"].map(|path| classes(path).join(" "))
    };
    let source = Library::new().archive(&base.path("new.jar")).unwrap();
    let add = |loader: &str| Change::Add { source: source.clone(), loader: loader.to_owned() };
    let removal = Change::Remove(Location::new(base.path("webapps/a/WEB-INF/lib/one.jar")));

    assert_eq!(after(&[add("common")]), ["a.New a.One a.OneLog", "a.New b.Usual a.NewLog"]);
    let delegate = Change::Delegate { application: "/a".to_owned(), delegate: true };
    assert_eq!(after(&[add("common"), delegate]), ["a.New a.One a.NewLog", "a.New b.Usual a.NewLog"]);
    assert_eq!(after(&[add("common"), removal]), ["a.New a.NewLog", "a.New b.Usual a.NewLog"]);
    assert_eq!(after(&[add("common"), Change::JvmOption("-Dwho=b.Other".into())])[1], "a.New b.Other a.NewLog");
    assert_eq!(after(&[]), ["a.One a.OneLog", "b.Usual"]);
}
