//! A snapshot gives its server's verdict where that depends on the server's settings, and holds no secret.

use std::fs;

use super::workspace::{Workspace, listener};

const SECRET: &str = "hunter2";
const READ_SITE: &str = "var site = new java.util.Properties(); \
    site.load(getClass().getClassLoader().getResourceAsStream(\"site.properties\"));";

/// A server whose webapp runs `statements`, and whose lib/ has a properties file.
fn server(name: &str, statements: &str) -> Workspace {
    let gone = "--- java gone\npackage gone; public class Mailer { public static void send() {} }\n";
    let server =
        Workspace::built(name, &format!("{gone}--- java own at /a:classes\n{}", listener("Start", statements, "")));
    server.write("lib/site.properties", format!("# {SECRET}\nimpl = gone.Mailer\nmode: legacy\npassword={SECRET}\n"));
    server
}

#[track_caller]
fn assert_errors_on_both(server: &Workspace, expected: &[&str]) {
    assert_eq!(server.errors("."), expected, "on the server");
    server.run("snapshot --out snapshot").exits(0);
    assert_eq!(server.errors("webapps/a --against snapshot"), expected, "against the snapshot");
}

#[test]
fn a_class_or_a_mode_in_a_shared_properties_file_counts() {
    let by_name = format!("{READ_SITE} Class.forName(site.getProperty(\"impl\"));");
    assert_errors_on_both(&server("class", &by_name), &["missing-class|/a|gone"]);
    let by_mode = |mode| format!("{READ_SITE} if (\"{mode}\".equals(site.getProperty(\"mode\"))) gone.Mailer.send();");
    assert_errors_on_both(&server("legacy", &by_mode("legacy")), &["missing-class|/a|gone"]);
    assert_errors_on_both(&server("modern", &by_mode("modern")), &[]);
}

#[test]
fn a_system_property_counts_and_a_withheld_one_is_not_taken_for_unset() {
    let statements = "if (System.getProperty(\"db.password\") == null) gone.Mailer.send(); \
        Class.forName(System.getProperty(\"impl\"));";
    let server = server("system", statements);
    server.write("bin/setenv.sh", format!("CATALINA_OPTS='-Ddb.password={SECRET} -Dimpl=java.lang.String'"));
    assert_errors_on_both(&server, &[]);
    server.write("bin/setenv.sh", format!("CATALINA_OPTS='-Ddb.password={SECRET} -Dimpl=other.Gone'"));
    assert_errors_on_both(&server, &["missing-class|/a|other"]);
    assert!(!server.read("snapshot").contains(SECRET));
}

#[test]
fn a_parameter_in_the_servers_web_xml_counts() {
    let server = server("parameter", "Class.forName(event.getServletContext().getInitParameter(\"impl\"));");
    let parameter = |name, value| {
        format!("<context-param><param-name>{name}</param-name><param-value>{value}</param-value></context-param>")
    };
    server.write(
        "conf/web.xml",
        format!("<web-app>{}{}</web-app>", parameter("impl", "gone.Mailer"), parameter("p", SECRET)),
    );
    assert_errors_on_both(&server, &["missing-class|/a|gone"]);
    assert!(!server.read("snapshot").contains(SECRET));
}

#[test]
fn a_class_in_a_shared_xml_file_counts() {
    let server = server("xml", "");
    let rule = "[[framework]]\nname = 'Plugins'\n[[framework.load]]\nrole = 'plugin'\n\
        files = ['classpath:plugins.xml']\nxml = ['plugin/@class']\n";
    server.write("conf/wholoads.toml", rule);
    server.write("ci.toml", format!("[[webapp]]\npath = '/a'\nsource = 'webapps/a'\n{rule}"));
    for (class, expected) in [("own.Start", &[][..]), ("gone.Mailer", &["missing-class|/a|gone"])] {
        server.write("lib/plugins.xml", format!("<plugins>\n<plugin class='{class}' token='{SECRET}'/></plugins>"));
        server.run("snapshot --out snapshot").exits(0);
        assert_eq!(server.errors("."), expected);
        assert_eq!(server.errors("ci.toml --against snapshot"), expected);
    }
}

#[test]
fn a_snapshot_of_version_1_opens_and_says_what_it_lacks() {
    let server = server("old", "");
    server.run("snapshot --out snapshot").exits(0);
    let bytes = fs::read(server.path("snapshot")).unwrap();
    server.write("snapshot", [b"wholoads snapshot 1", bytes.strip_prefix(b"wholoads snapshot 2").unwrap()].concat());
    server.run("check webapps/a --against snapshot").exits(0).says("such as site.properties: take it again");
}
