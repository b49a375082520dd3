//! The files that wholoads writes, input that is huge, and secrets in files that are wrong.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use wholoads_tests::{product, toolbox};

use super::workspace::{Workspace, listener, server_xml};

/// Each command that writes a file, up to the file's name.
const WRITERS: [&str; 4] = ["check --write-baseline", "lock --out", "snapshot --out", "test --junit"];
const SECRET: &str = "hunter2";

/// The product, after these commands of the shell.
fn after(commands: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{commands}; exec \"$0\" \"$@\"")]).arg(product::binary().unwrap());
    shell
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    for writer in WRITERS {
        let sample = Workspace::sample();
        symlink("conf/target", sample.path("link")).unwrap();
        sample.run(&format!("{writer} link")).exits(0);
        fs::set_permissions(sample.path("conf/target"), Permissions::from_mode(0o640)).unwrap();
        sample.run(&format!("{writer} link")).exits(0);
        assert!(sample.path("link").is_symlink(), "{writer}");
        let target = sample.path("conf/target").metadata().unwrap();
        assert_eq!((target.permissions().mode() & 0o777, target.len() > 0), (0o640, true), "{writer}");
    }
}

#[test]
fn a_pipe_is_neither_replaced_nor_waited_for() {
    let sample = Workspace::sample();
    toolbox::run(Command::new("mkfifo").arg(sample.path("pipe"))).unwrap();
    for command in WRITERS.into_iter().chain(["init --out", "check --baseline", "check --against", "diff"]) {
        sample.run(&format!("{command} pipe")).exits(2);
        assert!(sample.path("pipe").metadata().unwrap().file_type().is_fifo(), "{command}");
    }
}

#[test]
fn a_write_that_fails_leaves_nothing() {
    let sample = Workspace::sample();
    fs::create_dir(sample.path("out")).unwrap();
    for writer in WRITERS.into_iter().chain(["init --out"]) {
        let on_full_disk = after("trap '' XFSZ; ulimit -f 0");
        sample.run_with(on_full_disk, &format!("{writer} out/file")).exits(2).says("cannot be written");
        assert_eq!(fs::read_dir(sample.path("out")).unwrap().count(), 0, "{writer}");
    }
}

#[test]
fn a_huge_file_is_refused_wherever_it_is_named() {
    let sample = Workspace::sample();
    for name in ["huge.toml", "huge.lock"] {
        File::create(sample.path(name)).unwrap().set_len(3 << 30).unwrap();
    }
    let capped = || after("ulimit -v 2097152");
    for command in ["check", "check --baseline", "check --against", "which --names-from"] {
        sample.run_with(capped(), &format!("{command} huge.toml")).exits(2).says("the limit");
    }
    sample.run_with(capped(), "diff huge.lock").exits(2).says("the limit");
    for writer in WRITERS {
        sample.run_with(capped(), &format!("{writer} huge.toml")).exits(2);
    }
}

#[test]
fn a_mistake_in_xml_shows_its_line_and_no_password() {
    let base = Workspace::sample();
    fs::remove_file(base.path("conf/wholoads.toml")).unwrap();
    for mistake in [
        format!("<Resource password='{SECRET}' url='jdbc:h2:x?a=1&b=2'/>"),
        format!("<Resource password='a&{SECRET};b'/>"),
        format!("<Resource password='a' {SECRET}='' {SECRET}=''/>"),
        format!("<Resource>a<{SECRET}>b</Resource>"),
    ] {
        base.write("conf/server.xml", server_xml("", &mistake));
        let mut printed = base.run("check").exits(2).says("server.xml:1").printed();
        printed += &base.run("check --format json").exits(2).printed();

        base.write("conf/server.xml", server_xml("", ""));
        base.write("conf/Catalina/localhost/blog.xml", format!("<Context>{mistake}</Context>"));
        printed += &base.run("check --all").exits(1).says("blog.xml:1").printed();
        printed += &base.run("snapshot --out snapshot").exits(0).printed();
        assert!(!printed.contains(SECRET) && !base.read("snapshot").contains(SECRET), "{printed}");
    }
}

#[test]
fn a_mistake_in_toml_shows_no_value_of_a_property() {
    let sample = Workspace::sample();
    for line in [
        format!("jvm_options = [\"-Dpassword={SECRET}\" \"-ea\"]"),
        format!("jvm_options = [\"-Dpassword=a\"{SECRET}\"]"),
        format!("jvm_options = \"-Dpassword={SECRET}\""),
        format!("jvm_options = [\"-javaagent:a.jar=key={SECRET}\", \"--add-opens=x\"]"),
    ] {
        let printed = sample.write("a.toml", line).run("check a.toml").exits(2).says("a.toml:1").printed();
        assert!(!printed.contains(SECRET), "{printed}");
    }
}

#[test]
fn a_url_is_shown_without_its_password() {
    let connect = format!("java.sql.DriverManager.getConnection(\"jdbc:mysql://db/shop?password={SECRET}\");");
    let base = Workspace::built("url", &format!("--- java own at /a:classes\n{}", listener("Start", &connect, "")));
    let loaders =
        base.read("conf/catalina.properties") + &format!("shared.loader=https://bob:{SECRET}@host/${{x}}.jar");
    let ran = base.write("conf/catalina.properties", loaders).run("check --all").exits(1);
    let printed = ran.says("No suitable driver found for jdbc:mysql:***").says("a remote URL").printed();
    assert!(!printed.contains(SECRET), "{printed}");
}

#[test]
fn a_file_of_another_kind_is_not_quoted() {
    let sample = Workspace::sample();
    sample.write("db.lock", format!("password={SECRET}"));
    for command in ["check --baseline", "check --write-baseline", "check --against", "diff"] {
        let printed = sample.run(&format!("{command} db.lock")).exits(2).printed();
        assert!(!printed.contains(SECRET), "{printed}");
    }
}

#[test]
fn very_many_errors_are_all_counted() {
    let servlet = |n| {
        format!(
            "<servlet><servlet-name>s{n}</servlet-name><servlet-class>p{n}.C</servlet-class></servlet>\
             <servlet-mapping><servlet-name>s{n}</servlet-name><url-pattern>/s{n}</url-pattern></servlet-mapping>"
        )
    };
    let app = Workspace::empty();
    app.write("a/WEB-INF/web.xml", format!("<web-app>{}</web-app>", (0..20_000).map(servlet).collect::<String>()));
    app.run("check a").exits(1).says("20000 errors");
    app.write("a/WEB-INF/web.xml", format!("<web-app>{}</web-app>", (0..101).map(servlet).collect::<String>()));
    app.run("check a --all").exits(1).says("too large to try every fix");
}
