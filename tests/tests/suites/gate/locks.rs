//! Jars that change under the same name.

use std::fs;

use super::workspace::Workspace;

const GREETING: &str = "webapps/blog/WEB-INF/lib/greeting-2.0.0.jar";

#[test]
fn a_broken_jar_is_a_difference_in_a_webapp_and_in_common() {
    for (folder, owner) in [("webapps/blog/WEB-INF/lib", "/blog"), ("conf/lib", "the server")] {
        let sample = Workspace::sample();
        sample.write(&format!("{folder}/extra-1.0.jar"), "");
        sample.run("diff conf/wholoads.lock").exits(1).says(&format!("now rejects extra-1.0.jar in {owner}"));
        sample.run("lock --out new.lock").exits(0);
        sample.run("diff new.lock").exits(0);
    }
}

#[test]
fn another_version_under_the_same_name_is_a_difference_in_both_formats() {
    let sample = Workspace::sample();
    sample.write("old.lock", sample.read("conf/wholoads.lock").replace("version = 2", "version = 1"));
    sample.run("diff old.lock").exits(0);
    fs::copy(sample.path("conf/lib/greeting-1.0.0.jar"), sample.path(GREETING)).unwrap();
    for lock in ["old.lock", "conf/wholoads.lock"] {
        sample.run(&format!("diff {lock}")).exits(1).says("changed from that of its name to 1.0.0");
    }
}

#[test]
fn a_jar_that_states_no_version_is_known_by_its_classes() {
    let app = Workspace::empty();
    let build = |class: &str, notes: &str| {
        app.write("jar/p/A.class", class).write("jar/notes.txt", notes).pack("jar", "a/WEB-INF/lib/util-1.0.jar")
    };
    build("one", "").run("lock a --out a.lock").exits(0);
    build("one", "repacked").run("diff a.lock a").exits(0);
    build("two", "").run("diff a.lock a").exits(1).says("was replaced by a jar with other classes");
}
