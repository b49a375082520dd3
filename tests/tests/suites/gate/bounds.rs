//! A bound that cuts a check short never turns an error into a pass.

use super::workspace::{Workspace, listener};

const GONE: &str = "--- java gone\npackage gone; public class Mailer { public static void send() {} }\n";

/// A listener that reaches a missing class through a chain of `depth` calls.
fn chain(depth: usize) -> Workspace {
    let links: String = (0..depth).map(|n| format!("static void m{n}() {{ m{}(); }} ", n + 1)).collect();
    let start = listener("Start", "m0();", &format!("{links} static void m{depth}() {{ gone.Mailer.send(); }}"));
    Workspace::built(&format!("chain-{depth}"), &format!("{GONE}--- java own at /a:classes\n{start}"))
}

#[test]
fn a_deep_chain_of_calls_is_followed_or_is_no_pass() {
    assert_eq!(chain(400).errors("."), ["missing-class|/a|gone"]);
    assert_eq!(chain(1200).errors("."), ["not-checked|/a|step limit"]);
}

#[test]
fn entry_points_past_the_instruction_budget_are_no_pass() {
    let work = "s = s * 31 + x; s ^= s >> 3;".repeat(40);
    let method = |n| format!("static int m{n}(int x) {{ int s = x; {work} return m{0}(s) + m{0}(s + 1); }}", n + 1);
    let methods = (0..30).map(method).collect::<String>() + "static int m30(int x) { return x; }";
    let busy: String = (0..40).map(|n| listener(&format!("Busy{n}"), "m0(1);", &methods)).collect();
    let last = listener("Last", "gone.Mailer.send();", "");
    let base = Workspace::built("budget", &format!("{GONE}--- java own at /a:classes\n{busy}{last}"));
    let declared = (0..40).map(|n| format!("Busy{n}")).chain(["Last".to_owned()]);
    let declared = declared.map(|name| format!("<listener><listener-class>own.{name}</listener-class></listener>"));
    base.write("webapps/a/WEB-INF/web.xml", format!("<web-app>{}</web-app>", declared.collect::<String>()));
    assert_eq!(base.errors("."), ["not-checked|/a|step limit"]);
}

#[test]
fn a_file_past_a_limit_is_no_pass() {
    let app = Workspace::empty();
    let nested = "<a>".repeat(300) + &"</a>".repeat(300);
    app.write("deep/WEB-INF/web.xml", format!("<web-app>{nested}</web-app>"));
    assert_eq!(app.errors("deep"), ["not-checked|/deep|web.xml"]);

    app.write(
        "a.toml",
        "[[webapp]]\npath = '/deep'\nsource = 'deep'\n[[scenario]]\nname = 's'\nsteps = [{ deploy = '/deep' }]",
    );
    app.run("test a.toml").exits(1).says("cannot be followed far enough");
    app.run("diff deep deep --errors").exits(1).says("not-checked");

    let services = "long/WEB-INF/classes/META-INF/services/jakarta.servlet.ServletContainerInitializer";
    app.write(services, "a\n".repeat(200_000)).run("check long").exits(1).says("bytes in one service file");
    app.rename(services, "long/WEB-INF/classes/META-INF/services/java.sql.Driver");
    assert_eq!(app.errors("long"), ["not-checked|/long|java.sql.Driver"]);

    app.write("wide/WEB-INF/web.xml", format!("<web-app>{}</web-app>", "<a b='' c=''/>".repeat(1_000_001)));
    assert_eq!(app.errors("wide"), ["not-checked|/wide|web.xml"]);
    app.write("page/WEB-INF/web.xml", "<web-app/>").write("page/index.jsp", " ".repeat(9 << 20));
    assert_eq!(app.errors("page"), ["not-checked|/page|index.jsp"]);

    app.write("pages/WEB-INF/web.xml", "<web-app/>").write("pages/index.jsp", "<%@ include file='0.jspf' %>");
    for n in 0..70 {
        app.write(&format!("pages/{n}.jspf"), format!("<%@ include file='{}.jspf' %>", n + 1));
    }
    assert_eq!(app.errors("pages"), ["not-checked|/pages|64.jspf"]);
}

#[test]
fn a_listener_whose_name_is_not_known_is_no_pass() {
    let app = Workspace::empty();
    let listener = "<listener><listener-class>${start}</listener-class></listener>";
    app.write("a/WEB-INF/web.xml", format!("<web-app>{listener}</web-app>"));
    assert_eq!(app.errors("a"), ["not-checked|/a|web.xml"]);
}
