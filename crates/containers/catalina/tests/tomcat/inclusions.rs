//! Which files the entities of an XML file may bring in.

use catalina::Overrides;

use crate::base::{Base, problems, webapp};

const DELEGATE: &str = "<Loader delegate='true'/>";

fn context_including(id: &str) -> String {
    format!("<!DOCTYPE Context [<!ENTITY part SYSTEM '{id}'>]>\n<Context>&part;</Context>")
}

#[test]
fn an_included_setting_is_placed_in_its_own_file() {
    let base = Base::new();
    base.jar("webapps/a/WEB-INF/lib/x.jar").file("conf/my parts/loader.xml", format!("\n\n{DELEGATE}"));
    let absolute = format!("file://localhost{}", base.path("conf/my%20parts/loader.xml").display());
    for id in ["my parts/loader.xml", "${catalina.base}/conf/my parts/loader.xml", &absolute] {
        let deployment = base.file("conf/context.xml", context_including(id)).deploy();
        let place = webapp(&deployment, "/a").delegate_set_at.clone().unwrap();
        assert_eq!((place.file.path, place.line), (base.path("conf/my parts/loader.xml"), Some(3)), "{id}");
    }
}

#[test]
fn a_webapps_descriptor_includes_nothing() {
    let base = Base::new();
    base.file("part.xml", DELEGATE);
    base.file("webapps/a/META-INF/context.xml", context_including(&base.path("part.xml").display().to_string()));
    let deployment = base.deploy();
    assert_eq!(webapp(&deployment, "/a").delegate, Some(false));
    assert!(problems(&deployment).starts_with("Unchecked: the descriptor is left out: the entity `part` is not"));
}

#[test]
fn a_url_is_refused_and_not_repeated() {
    let base = Base::new();
    for id in ["http://me:secret@host.invalid/x", "jar:file:secret!/x", "file://secret.invalid/x", "//secret.invalid/x"]
    {
        base.file("conf/server.xml", format!("<!DOCTYPE Server [<!ENTITY e SYSTEM '{id}'>]><Server>&e;</Server>"));
        let message = base.open("", &Overrides::default()).unwrap_err().to_string();
        assert!(message.contains("the entity `e` is not read") && !message.contains("secret"), "{message}");
    }
}

#[test]
fn a_missing_file_is_named() {
    let base = Base::new();
    base.file("conf/server.xml", "<!DOCTYPE Server [<!ENTITY e SYSTEM 'gone.xml'>]><Server>&e;</Server>");
    let message = base.open("", &Overrides::default()).unwrap_err().to_string();
    assert!(message.contains("server.xml:1: the included file") && message.contains("gone.xml"), "{message}");
}
