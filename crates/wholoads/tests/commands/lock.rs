use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{checkout, pack, run, run_in, sample_copy, write};

const STORED: &str = "crates/wholoads/tests/commands/stored/version-1.lock";

fn committed() -> String {
    fs::read_to_string(checkout().join("conf/wholoads.lock")).unwrap()
}

/// A jar of files with these names. A lock never looks into a class file.
fn jar(file: &Path, entries: &[&str]) {
    let contents = TempDir::new().unwrap();
    for entry in entries {
        let (name, text) = entry.split_once('=').unwrap_or((entry, ""));
        write(&contents.path().join(name), text);
    }
    pack(contents.path(), file);
}

/// Each move on one line.
fn moves(diff: &Value) -> Vec<String> {
    let words =
        |list: &Value| list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let place = |it: &Value| if it.is_null() { "-".to_owned() } else { words(&it["sources"]) };
    let line = |it: &Value| {
        let (before, after) = (place(&it["before"]), place(&it["after"]));
        format!("{} for {}: {before} > {after}: {}", words(&it["classes"]), words(&it["seen_by"]), words(&it["why"]))
    };
    diff["moves"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_sample_agrees_with_its_lock_file() {
    assert!(run("diff conf/wholoads.lock").exits(0).stdout.contains("No differences"));
    assert_eq!(run("lock").exits(0).stdout, committed(), "run: wholoads lock --out conf/wholoads.lock");
}

#[test]
fn a_lock_is_the_same_elsewhere_and_for_a_war() {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    let elsewhere = TempDir::new().unwrap();
    let war = elsewhere.path().join("blog-1.2.war");
    pack(&copy.path().join("webapps/blog"), &war);
    write(&file, fs::read_to_string(&file).unwrap().replace("\"webapps/blog\"", &json!(war).to_string()));
    assert_eq!(run_in(&copy, "lock").exits(0).stdout, committed());

    fs::rename(&war, elsewhere.path().join("blog.war")).unwrap();
    assert_eq!(run_in(&elsewhere, "lock blog.war").exits(0).stdout, run("lock webapps/blog").exits(0).stdout);
}

#[test]
fn a_split_package_is_listed_by_class_whatever_the_order_of_jars() {
    let lock = |names: [&str; 2]| {
        let folder = TempDir::new().unwrap();
        write(&folder.path().join("app/WEB-INF/classes/Top.class"), "");
        fs::create_dir(folder.path().join("app/WEB-INF/lib")).unwrap();
        for name in names {
            let own = format!("p/{}.class", name.to_uppercase());
            let entries =
                ["p/Both.class", "p/Both$1.class", &own, "java/util/List.class", "jakarta/servlet/Servlet.class"];
            jar(&folder.path().join(format!("app/WEB-INF/lib/{name}.jar")), &entries);
        }
        let text = run_in(&folder, "lock app").exits(0).stdout;
        write(&folder.path().join("app.lock"), &text);
        run_in(&folder, "diff app.lock app").exits(0);
        text
    };
    let text = lock(["a", "b"]);
    assert_eq!(text, lock(["b", "a"]));
    let expected = r#"
"*" = { loader = "webapp:/app", source = "WEB-INF/classes" }
"jakarta.servlet.*" = { loader = "common", source = "(container)" }
"java.util.*" = { loader = "bootstrap", source = "(JDK)" }
"p.A" = { loader = "webapp:/app", source = "a.jar" }
"p.B" = { loader = "webapp:/app", source = "b.jar" }
"p.Both" = { loader = "webapp:/app", one_of = ["a.jar", "b.jar"] }
"#;
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn diff_says_what_moved_and_why() {
    let copy = sample_copy();
    let at = |path: &str| copy.path().join(path);
    fs::rename(at("conf/lib/accounts-2.0.0.jar"), at("conf/lib/accounts-2.1.0.jar")).unwrap();
    fs::remove_file(at("webapps/blog/WEB-INF/lib/greeting-2.0.0.jar")).unwrap();
    jar(&at("webapps/shop/WEB-INF/lib/extra.jar"), &["greeting/Greeting.class", "greeting/Farewell.class"]);
    fs::remove_dir_all(at("webapps/admin/WEB-INF/classes/admin")).unwrap();
    write(&at("webapps/admin/WEB-INF/classes/back/Office.class"), "");
    let diff = run_in(&copy, "diff conf/wholoads.lock --format json").exits(1).json();
    let everyone = "common webapp:/admin webapp:/blog webapp:/shop";
    let upgrade =
        "accounts-2.0.0.jar > accounts-2.1.0.jar: accounts-2.0.0.jar in common was replaced by accounts-2.1.0.jar";
    let expected = [
        &format!("accounts.Accounts for {everyone}: {upgrade}"),
        "greeting.Greeting for webapp:/shop: greeting-1.0.0.jar > extra.jar: extra.jar was added to webapp:/shop",
        "greeting.Greeting for webapp:/blog: greeting-2.0.0.jar > greeting-1.0.0.jar: greeting-2.0.0.jar was removed from webapp:/blog",
        "back.Office for webapp:/admin: - > WEB-INF/classes: the contents of WEB-INF/classes changed",
        "greeting.Farewell for webapp:/shop: - > extra.jar: extra.jar was added to webapp:/shop",
        "admin.* for webapp:/admin: WEB-INF/classes > -: the contents of WEB-INF/classes changed",
    ];
    assert_eq!(moves(&diff), expected);

    // Two lock files know packages, and two deployments know every class.
    run_in(&copy, "lock --out new.lock").exits(0);
    let of_files = run_in(&copy, "diff conf/wholoads.lock new.lock --format json").exits(1).json();
    assert_eq!(of_files["changes"], diff["changes"]);
    assert_eq!(moves(&of_files)[0], format!("accounts.* for {everyone}: {upgrade}"));
    let old = sample_copy();
    fs::rename(old.path(), at("old")).unwrap();
    let of_deployments = run_in(&copy, "diff old . --format json").exits(1).json();
    assert_eq!(moves(&of_deployments)[5], expected[5].replace("admin.*", "admin.Main"));
}

#[test]
fn diff_blames_the_java_the_container_and_a_version_inside_a_jar() {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("app/WEB-INF/lib")).unwrap();
    let api = |version: &str| {
        let manifest = format!("META-INF/MANIFEST.MF=Implementation-Version: {version}\n");
        let entries = ["javax/xml/bind/JAXB.class", "javax/servlet/Servlet.class", &manifest];
        jar(&folder.path().join("app/WEB-INF/lib/api.jar"), &entries);
    };
    api("1.0");
    run_in(&folder, "lock app --java 8 --tomcat 9 --out old.lock").exits(0);
    let expected = [
        "javax.xml.bind.JAXB for webapp:/app: (JDK) > api.jar: Java 8 became Java 17",
        "javax.servlet.Servlet for webapp:/app: (container) > api.jar: Tomcat 9.0 became Tomcat 10.1",
    ];
    assert_eq!(moves(&run_in(&folder, "diff old.lock app --format json").exits(1).json()), expected);
    api("1.1");
    let upgraded = run_in(&folder, "diff old.lock app --java 8 --tomcat 9").exits(1).stdout;
    assert!(upgraded.contains("the version of api.jar in webapp:/app changed from 1.0 to 1.1"), "{upgraded}");
}

#[test]
fn flags_apply_to_the_new_side() {
    let diff = run("diff . . --delegate /shop --format json").exits(1).json();
    assert_eq!(diff["changes"][0]["kind"], "delegate");
    assert_eq!(diff["moves"][0]["classes"], json!(["model.User"]));
    assert!(run("diff . conf/wholoads.lock --java 21").exits(2).stderr.contains("which is a lock file"));
}

/// Never regenerate the stored file: users have files like it.
#[test]
fn version_1_stays_readable() {
    let stored = fs::read_to_string(checkout().join(STORED)).unwrap();
    let folder = TempDir::new().unwrap();
    write(&folder.path().join("old.lock"), &stored);
    let lines =
        stored.lines().filter(|line| !line.starts_with("\"split.") && !line.starts_with("\"accounts.*\" = { v"));
    write(&folder.path().join("new.lock"), lines.collect::<Vec<_>>().join("\n").replace("\"1.2\"", "\"1.3\""));
    let diff = run_in(&folder, "diff old.lock new.lock --format json").exits(1).json();
    assert_eq!(diff["changes"][0]["kind"], "source-upgraded");
    let moved: Vec<_> = moves(&diff).iter().map(|it| it.replace(" for webapp:/every-kind-of-line", "")).collect();
    let expected = [
        "accounts.*: - > accounts-2.0.0.jar",
        "split.B: (JDK) > -",
        "split.C: (container) > -",
        "split.A: a.jar b.jar > -",
        "split.A$1: b.jar > -",
    ];
    assert_eq!(moved.iter().map(|it| it.rsplit_once(": ").unwrap().0).collect::<Vec<_>>(), expected);
}

#[test]
fn a_lock_file_reads_the_same_as_editors_save_it() {
    let copy = sample_copy();
    let saved = format!("\u{feff}# Reviewed.\n{}", committed().replace(" }\n", " }  # fine\n")).replace('\n', "\r\n");
    write(&copy.path().join("saved.txt"), saved);
    run_in(&copy, "diff saved.txt").exits(0);
    run_in(&copy, "diff saved.txt conf/wholoads.lock").exits(0);
}

#[test]
fn other_files_are_refused_and_never_replaced() {
    let copy = sample_copy();
    let newer = committed().replace("version = 2", "version = 3\nnovelty = true");
    let conflict = committed().replace("delegate = true", "<<<<<<< ours\ndelegate = true");
    for (text, says, is_replaced) in [
        (&*newer, "reads lock files up to version 2, not 3", false),
        ("version = 4\n", "this is no lock file", false),
        (&conflict, "this lock file is damaged", true),
        (&committed().replace("loader = \"common\", ", ""), "a line has a `loader`", true),
    ] {
        let file = copy.path().join("other.lock");
        write(&file, text);
        let refusal = run_in(&copy, "diff other.lock").exits(2).stderr;
        assert!(refusal.contains(says), "{refusal}");
        run_in(&copy, "lock --out other.lock").exits(if is_replaced { 0 } else { 2 });
        assert_eq!(fs::read_to_string(&file).unwrap(), if is_replaced { committed() } else { text.to_owned() });
    }
    run_in(&copy, "lock --out conf/wholoads.toml").exits(2);
    run_in(&copy, "lock missing --out conf/wholoads.lock").exits(2);
    run_in(&copy, "diff conf/wholoads.lock").exits(0);
}

#[test]
fn a_reader_of_the_old_file_never_sees_a_mixture() {
    let copy = sample_copy();
    let reader = fs::File::open(copy.path().join("conf/wholoads.lock")).unwrap();
    run_in(&copy, "lock --java 21 --out conf/wholoads.lock").exits(0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), committed());
    run_in(&copy, "diff conf/wholoads.lock --java 21").exits(0);
}
