use super::*;

const LOG: &str = "\
[0.010s][info][class,load] java.lang.Object source: shared objects file
[0.200s][info][class,load] org.apache.catalina.startup.Bootstrap source: file:/opt/tomcat/bin/bootstrap.jar
INFO: Deploying web application archive [/opt/tomcat/webapps/shop.war]
[1.000s][info][class,load] shop.Main source: file:/opt/tomcat/webapps/shop/WEB-INF/classes/
password=hunter2 source: the vault of /home/alice
[1.100s][info][class,load] shop.Main$$Lambda$1/0x0000000800c01000 source: shop.Main
[1.200s][info][class,load] lib.Clock source: file:/opt/tomcat/webapps/shop/WEB-INF/lib/clock-1.0.jar
INFO: Server startup in [1300] milliseconds
[2.000s][info][class,load] lib.Alarm source: file:/opt/tomcat/webapps/shop/WEB-INF/lib/clock-1.0.jar
";

fn read(text: &str) -> Evidence {
    Evidence::read(text.as_bytes()).unwrap()
}

/// Each load with its source, and a bar where the start ends.
fn outline(evidence: &Evidence) -> String {
    let describe = |load: &SeenLoad| match &evidence.sources[load.source] {
        SeenSource::Jdk => format!("{}@jdk", load.class),
        SeenSource::Server { jar } => format!("{}@{jar}", load.class),
        SeenSource::Webapp { webapp, jar } => format!("{}@{webapp}:{jar}", load.class),
        SeenSource::Loader { number } => format!("{}@{number}", load.class),
    };
    let part = |loads: &[SeenLoad]| loads.iter().map(describe).collect::<Vec<_>>().join(" ");
    format!("{} | {}", part(&evidence.at_start), part(&evidence.after_start))
}

#[test]
fn a_log_gives_each_class_with_its_webapp_jar_and_phase() {
    let expected = "java.lang.Object@jdk org.apache.catalina.startup.Bootstrap@bootstrap.jar \
        shop.Main@/shop:WEB-INF/classes lib.Clock@/shop:clock-1.0.jar | lib.Alarm@/shop:clock-1.0.jar";
    assert_eq!(outline(&read(LOG)), expected);
    assert_eq!(outline(&read(&format!("\u{feff}{}", LOG.replace('\n', "\r\n")))), expected);
    let without_words = LOG.replace(
        "INFO: Server startup in [1300] milliseconds",
        "org.apache.coyote.http11.Http11Processor source: file:/opt/tomcat/lib/tomcat-coyote.jar",
    );
    assert_eq!(read(&without_words).after_start.len(), 2);
}

#[test]
fn every_form_of_a_webapps_url_names_it() {
    for (url, expected) in [
        ("file:/C:/Program%20Files/Tomcat/webapps/ROOT/WEB-INF/classes/", "/:WEB-INF/classes"),
        ("file:/srv/webapps/a%23b/WEB-INF/lib/my%20lib.jar", "/a/b:my lib.jar"),
        ("war:file:/srv/webapps/shop.war*/WEB-INF/lib/x.jar", "/shop:x.jar"),
        ("jar:file:/srv/webapps/shop.war!/WEB-INF/lib/x.jar!/", "/shop:x.jar"),
        ("jar:file:/srv/webapps/shop.war!/WEB-INF/classes/", "/shop:WEB-INF/classes"),
        ("file:/srv/webapps/shop.war", "/shop:WEB-INF/classes"),
        ("file:/srv/shared/classes/", "classes/"),
    ] {
        assert_eq!(outline(&read(&format!("[Loaded a.B from {url}]"))), format!("a.B@{expected} | "));
    }
}

#[test]
fn the_last_run_and_the_last_deployment_count() {
    let newer = LOG.replace("clock-1.0", "clock-2.0");
    let only_a_jvm = "[Loaded java.lang.Object from /jdk/jre/lib/rt.jar]\n";
    assert_eq!(read(&format!("{LOG}{newer}{only_a_jvm}")), read(&newer));

    let redeployed = format!(
        "{LOG}INFO: Deploying web application archive [/opt/tomcat/webapps/shop.war]
        [Loaded lib.Clock from file:/opt/tomcat/webapps/shop/WEB-INF/lib/clock-2.0.jar]"
    );
    assert!(outline(&read(&redeployed)).ends_with("@bootstrap.jar lib.Clock@/shop:clock-2.0.jar | "));
}

#[test]
fn a_webapp_that_failed_to_start_is_no_evidence() {
    let evidence = read(&LOG.replace("password", "SEVERE: Context [/shop] startup failed due to previous errors\n"));
    assert_eq!(evidence.failed_webapps, ["/shop"]);
    assert!(!outline(&evidence).contains("/shop"));
}

#[test]
fn the_stored_file_has_the_same_evidence_and_nothing_else() {
    let stored = read(LOG).to_stored();
    assert_eq!(read(&stored), read(LOG));
    assert_eq!(read(&format!("\u{feff}{}", stored.replace('\n', "\r\n"))), read(LOG));
    assert!(["hunter2", "alice", "/opt", "1300"].iter().all(|word| !stored.contains(word)), "{stored}");
}

#[test]
fn version_1_of_the_stored_file_opens() {
    let stored = r#"{"format": "wholoads-seen", "version": 1, "order": "whole",
        "sources": [{"kind": "jdk"}, {"kind": "server", "jar": "s.jar"},
                    {"kind": "webapp", "webapp": "/a", "jar": "w.jar"}, {"kind": "loader", "number": 4}],
        "start": ["0 java.lang Object", "1 s A B$1"], "request": ["2 . Main", "3 l C"]}"#;
    assert_eq!(outline(&read(stored)), "java.lang.Object@jdk s.A@s.jar s.B$1@s.jar | Main@/a:w.jar l.C@4");
    for (from, to, complaint) in [
        ("\"version\": 1", "\"version\": 2, \"more\": 0", "format version 2"),
        ("3 l C", "4 l C", "the row \"4 l C\""),
        ("\"3 l C\"]}", "", "line 4"),
    ] {
        let error = Evidence::read(stored.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn text_without_classes_is_refused() {
    for text in ["", "INFO: Server startup in [1] milliseconds", "1:\n+-- <bootstrap>\n  |\n  +-- \"app\", a.Loader"] {
        assert!(Evidence::read(text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn a_run_past_the_limit_is_refused() {
    let mut recorder = Recorder::default();
    for number in 0..=recording::MOST_CLASSES {
        recorder.add(&format!("C{number}"), SeenSource::Loader { number: 1 }, true);
    }
    assert!(recorder.finish().is_err_and(|error| error.to_string().contains("the limit")));
}
