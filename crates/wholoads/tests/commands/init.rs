use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{checkout, pack, run_in, sample_copy, write};

/// The sample as a CATALINA_BASE that has no wholoads.toml.
fn real_base() -> TempDir {
    let base = sample_copy();
    let file = |path: &str| base.path().join(path);
    fs::remove_file(file("conf/wholoads.toml")).unwrap();
    write(
        &file("conf/server.xml"),
        r#"<Server><Service><Engine><Host appBase="webapps"/></Engine></Service></Server>"#,
    );
    write(&file("conf/catalina.properties"), "common.loader=${catalina.base}/conf/lib/model-1.4.0.jar\n");
    write(&file("webapps/admin/META-INF/context.xml"), r#"<Context><Loader delegate="true"/></Context>"#);
    write(&file("bin/setenv.sh"), "CATALINA_OPTS='-Dpassword=secret --add-opens=java.base/java.io=ALL-UNNAMED'\n");
    base
}

/// Each loader's name, policy and file names.
fn loaders(folder: &Path) -> Vec<String> {
    let tree = run_in(folder, "tree --format json").exits(0).json();
    let file_name = |source: &Value| source["source"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let describe = |loader: &Value| {
        let sources: Vec<_> = loader["sources"].as_array().unwrap().iter().map(file_name).collect();
        format!("{} {} {sources:?}", loader["name"], loader["policy"])
    };
    tree["loaders"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_war_gets_a_file_that_stands_alone() {
    let project = TempDir::new().unwrap();
    pack(&checkout().join("webapps/blog"), &project.path().join("blog.war"));
    let printed = run_in(&project, "init blog.war").exits(0);
    printed.prints("init-war.toml");
    assert!(!project.path().join("wholoads.toml").exists());

    write(&project.path().join("wholoads.toml"), printed.stdout);
    assert!(run_in(&project, "which blog.Main").exits(0).stdout.contains("blog.war!/WEB-INF/classes"));
}

#[test]
fn a_file_in_a_server_changes_nothing() {
    let base = real_base();
    let before = loaders(base.path());
    run_in(&base, "init --out conf/wholoads.toml").exits(0);
    assert!(fs::read_to_string(base.path().join("conf/wholoads.toml")).unwrap().contains("# path = \"/shop\""));
    assert_eq!(loaders(base.path()), before);
}

#[test]
fn a_file_elsewhere_describes_the_same_loaders_and_holds_no_password() {
    let (base, elsewhere) = (real_base(), TempDir::new().unwrap());
    let file = elsewhere.path().join("wholoads.toml");
    assert!(crate::support::command(base.path(), "init --out").arg(&file).status().unwrap().success());
    assert_eq!(loaders(elsewhere.path()), loaders(base.path()));
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains("java.base/java.io=ALL-UNNAMED") && !text.contains("secret"), "{text}");
}

#[test]
fn it_never_overwrites() {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    let before = fs::read(&file).unwrap();
    assert!(run_in(&copy, "init --out conf/wholoads.toml").exits(2).stderr.contains("never overwrites"));
    assert_eq!(fs::read(&file).unwrap(), before);
}
