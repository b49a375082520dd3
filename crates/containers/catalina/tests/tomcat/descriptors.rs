//! A webapp's web.xml and service files.

use catalina::Overrides;
use deployment::{Action, Container};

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

#[test]
fn a_property_in_web_xml_may_refer_to_another() {
    let base = Base::new();
    base.file("conf/wholoads.toml", "jvm_options = ['-Dlistener=${package}.Listener', '-Dpackage=a']");
    base.file("webapps/a/WEB-INF/web.xml", web_xml_with_listener("${listener}"));
    let deployment = base.deploy();
    let entries = &webapp(&deployment, "/a").entries;
    assert!(entries.iter().any(|entry| &*entry.class == "a/Listener"), "{entries:?}");
}

#[test]
fn tomcat_reflects_only_over_a_listener_that_the_jvm_would_load() {
    // `String` is final.
    for (superclass, loads) in [("java/lang/Object", true), ("java/lang/String", false)] {
        let base = Base::new();
        base.file("webapps/a/WEB-INF/web.xml", web_xml_with_listener("Listener"));
        base.file("webapps/a/WEB-INF/classes/Listener.class", empty_class("Listener", superclass));
        let deployment = base.deploy();
        let reflects = webapp(&deployment, "/a").entries.iter().any(|entry| entry.action == Action::Introspect);
        assert_eq!(reflects, loads, "extends {superclass}");
    }
}

fn web_xml_with_listener(class: &str) -> String {
    format!("<web-app><listener><listener-class>{class}</listener-class></listener></web-app>")
}

/// A public class for Java 8 with no members.
fn empty_class(name: &str, superclass: &str) -> Vec<u8> {
    let mut bytes = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05".to_vec();
    // Constants 1 and 3 are the names, and 2 and 4 the classes.
    for (index, text) in [(1, name), (3, superclass)] {
        bytes.extend([1, 0, text.len() as u8]);
        bytes.extend(text.bytes());
        bytes.extend([7, 0, index]);
    }
    // The flags, the two classes, and the counts of interfaces, fields, methods and attributes.
    bytes.extend([0x21, 2, 4, 0, 0, 0, 0].into_iter().flat_map(u16::to_be_bytes));
    bytes
}
