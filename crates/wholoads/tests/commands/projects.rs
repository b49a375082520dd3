//! A Maven or Gradle project as a PATH.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::run_in;

const JAKARTA: &str = "https://jakarta.ee/xml/ns/jakartaee";

fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// A WAR whose listener is missing, so that a check of it has one error.
fn write_war(file: &Path, schema: &str) {
    write(file, "");
    let mut war = zip::ZipWriter::new(fs::File::create(file).unwrap());
    war.start_file("WEB-INF/web.xml", zip::write::SimpleFileOptions::default()).unwrap();
    write!(war, "<web-app xmlns='{schema}'><listener><listener-class>gone.Start</listener-class></listener></web-app>")
        .unwrap();
    war.finish().unwrap();
}

fn pom(name: &str, rest: &str) -> String {
    format!("<project><groupId>org.acme</groupId><artifactId>{name}</artifactId><version>1.0</version>{rest}</project>")
}

fn maven_project(release: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let properties = format!("<properties><maven.compiler.release>{release}</maven.compiler.release></properties>");
    write(&folder.path().join("pom.xml"), &pom("shop", &format!("<packaging>war</packaging>{properties}")));
    write_war(&folder.path().join("target/shop-1.0.war"), JAKARTA);
    folder
}

#[track_caller]
fn check(folder: &Path, arguments: &str) -> Value {
    run_in(folder, &format!("check {arguments} --format json")).exits(1).json()
}

fn java_of(report: &Value) -> &str {
    report["jdk"]["version"].as_str().unwrap().split('.').next().unwrap()
}

#[test]
fn the_folder_the_pom_and_target_all_name_what_was_built() {
    let project = maven_project("21");
    // What an older version has left behind is newer here, and must not be taken.
    write_war(&project.path().join("target/shop-0.9.war"), JAKARTA);
    for path in [".", "pom.xml", "target"] {
        let report = check(project.path(), path);
        assert_eq!(report["webapps"], json!(["/shop-1.0"]), "{path}");
        assert_eq!(java_of(&report), "21");
        let assumed =
            ["the build's output is target/shop-1.0.war", "Java 21, since pom.xml compiles for Java 21 (see --java)"];
        assert_eq!(report["assumed"], json!(assumed));
    }
    assert!(run_in(project.path(), "check").stdout.contains("assumed: Java 21, since pom.xml"));
    assert_eq!(java_of(&check(project.path(), ". --java 11")), "11");
}

#[test]
fn a_release_without_an_index_runs_on_the_next_one() {
    assert_eq!(java_of(&check(maven_project("14").path(), ".")), "17");
}

#[test]
fn a_named_war_keeps_the_default_java_unless_it_needs_a_newer_one() {
    assert_eq!(java_of(&check(maven_project("11").path(), "target/shop-1.0.war")), "17");
    assert_eq!(java_of(&check(maven_project("21").path(), "target/shop-1.0.war")), "21");
}

#[test]
fn a_javax_project_is_checked_on_tomcat_9() {
    let project = maven_project("11");
    write_war(&project.path().join("target/shop-1.0.war"), "http://xmlns.jcp.org/xml/ns/javaee");
    let version = |arguments| check(project.path(), arguments)["container"]["version"].as_str().unwrap().to_owned();
    assert!(version(".").starts_with("9."));
    assert!(version(". --tomcat 10.1").starts_with("10.1"));
}

#[test]
fn the_projects_settings_apply_to_what_it_builds() {
    let project = maven_project("21");
    for webapp in ["path = '/shop'", "path = '/shop'\nsource = 'target/shop-0.9.war'"] {
        write(&project.path().join("wholoads.toml"), &format!("java = 11\n[[webapp]]\n{webapp}\n"));
        let report = check(project.path(), "target/shop-1.0.war");
        assert_eq!(report["webapps"], json!(["/shop"]));
        assert_eq!(java_of(&report), "11");
    }
    write(&project.path().join("wholoads.toml"), "[[suppress]]\nrule = 'missing-class'\nreason = 'known'\n");
    for path in [".", "pom.xml", "target/shop-1.0.war"] {
        run_in(project.path(), &format!("check {path}")).exits(0);
    }
}

#[test]
fn each_module_that_makes_a_war_is_checked() {
    let project = TempDir::new().unwrap();
    let root = project.path();
    let modules = "<modules><module>model</module><module>shop</module><module>web/blog</module></modules>";
    write(
        &root.join("pom.xml"),
        &pom("all", &format!("{modules}<properties><java.version>11</java.version></properties>")),
    );
    write(&root.join("model/pom.xml"), &pom("model", ""));
    let parent = "<parent><groupId>org.acme</groupId><artifactId>all</artifactId><version>1.0</version></parent>";
    let war =
        format!("{parent}<packaging>war</packaging><build><finalName>${{project.artifactId}}</finalName></build>");
    write(&root.join("shop/pom.xml"), &pom("shop", &war));
    write(&root.join("web/blog/pom.xml"), &pom("blog", &war));
    write_war(&root.join("shop/target/shop.war"), JAKARTA);

    let refusal = run_in(root, "check").exits(2).stderr;
    assert!(refusal.contains("blog/pom.xml") && refusal.contains("run `mvn package` first"), "{refusal}");
    write_war(&root.join("web/blog/target/blog.war"), JAKARTA);
    assert_eq!(check(root, ".")["webapps"], json!(["/shop", "/blog"]));
    let one = check(root, "web/blog");
    assert_eq!((&one["webapps"], java_of(&one)), (&json!(["/blog"]), "11"));
}

#[test]
fn a_gradle_project_is_read_without_running_it() {
    let project = TempDir::new().unwrap();
    let root = project.path();
    write(&root.join("settings.gradle.kts"), "include(\"shop\")\n");
    let script = "\u{feff}// sourceCompatibility = 8\r\nplugins { war }\r\n\
                  java { toolchain { languageVersion = JavaLanguageVersion.of(21) } }\r\n";
    write(&root.join("shop/build.gradle.kts"), script);
    assert!(run_in(root, "check").exits(2).stderr.contains("run `gradle assemble` first"));

    write_war(&root.join("shop/build/libs/shop.war"), JAKARTA);
    write_war(&root.join("shop/build/libs/shop-plain.war"), JAKARTA);
    for path in [".", "shop/build.gradle.kts", "shop/build", "shop/build/libs"] {
        let report = check(root, path);
        assert_eq!((&report["webapps"], java_of(&report)), (&json!(["/shop"]), "21"), "{path}");
    }
}

#[test]
fn a_broken_build_is_refused_with_its_place() {
    let project = maven_project("17");
    for (text, complaint) in [
        ("<project>\n<password>secret</project>", "pom.xml:2"),
        ("<project><modules>\n\n<module>gone</module></modules></project>", "pom.xml:3"),
        ("<project><modules><module>.</module></modules></project>", "builds no WAR"),
    ] {
        write(&project.path().join("pom.xml"), text);
        let refusal = run_in(project.path(), "check").exits(2).stderr;
        assert!(refusal.contains(complaint) && !refusal.contains("secret"), "{refusal}");
        check(project.path(), "target/shop-1.0.war");
    }
}

#[test]
fn a_bad_repository_or_list_of_dependencies_is_refused() {
    let project = maven_project("17");
    write(&project.path().join("newer.json"), r#"{"version": 2}"#);
    write(
        &project.path().join("short.json"),
        r#"{"version": 1, "tool": "maven", "dependencies": [{"artifact": "a"}]}"#,
    );
    for (flag, complaint) in [
        ("--repository nowhere", "cannot be read as a repository"),
        ("--dependencies newer.json", "reads format version 1, not 2"),
        ("--dependencies short.json", "expected GROUP:ARTIFACT:VERSION"),
    ] {
        let refusal = run_in(project.path(), &format!("check {flag}")).exits(2).stderr;
        assert!(refusal.contains(complaint), "{refusal}");
    }
}
