//! A webapp's web.xml and service files.

use catalina::Overrides;
use deployment::Container;

use crate::base::{Base, problems, webapp};

#[test]
fn only_a_web_xml_that_was_read_is_malformed() {
    let base = Base::new();
    base.file("webapps/changed/WEB-INF/web.xml", "<web-app/>").file("webapps/malformed/WEB-INF/web.xml", "<web-app>");
    let tomcat = base.open("", &Overrides::default()).unwrap();
    base.file("webapps/changed/WEB-INF/web.xml", "<web-app></web-app>");

    let deployment = tomcat.deploy(&[]).unwrap();
    let thrown = |path| webapp(&deployment, path).problems[0].failure.as_ref().map(|it| it.exception.as_str());
    assert_eq!((thrown("/changed"), thrown("/malformed")), (None, Some("org.xml.sax.SAXParseException")));
    assert!(problems(&deployment).starts_with("Fatal: web.xml cannot be read: the file changed"));
}

#[test]
fn the_containers_initializer_hands_nothing_to_another_entry() {
    let base = Base::new();
    let services = "webapps/a/WEB-INF/classes/META-INF/services/jakarta.servlet.ServletContainerInitializer";
    base.file(services, "a.Missing\norg.apache.jasper.servlet.JasperInitializer\n");
    let deployment = base.deploy();
    let entries = &webapp(&deployment, "/a").entries;
    assert!(entries.iter().any(|entry| &*entry.class == "a/Missing"));
    assert!(entries.iter().all(|entry| entry.handed.is_none()), "{entries:?}");
}
