//! Input in which there is nothing to check, or which wholoads cannot see into.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use wholoads_tests::product;

use super::workspace::{Workspace, server_xml};

const NOTHING: [&str; 1] = ["not-checked|server|nothing"];

#[test]
fn no_webapp_is_no_pass_on_any_container() {
    let project = Workspace::sample();
    project.pack("webapps/shop", "project/target/shop.war").write("project/wholoads.toml", "java = 17");
    for container in ["tomcat", "jetty", "weblogic", "jvm"] {
        assert_eq!(project.errors(&format!("project --container {container}")), NOTHING, "{container}");
    }
    assert_eq!(project.errors("project/target/shop.war --container jvm"), NOTHING);
}

#[test]
fn the_other_commands_that_judge_refuse_nothing() {
    let project = Workspace::empty();
    project.write("wholoads.toml", "[[expect]]\nwebapp = 'common'\nclass = 'org.log4j.Logger'\nvisible = false");
    for line in ["lock", "diff . .", "test"] {
        project.run(line).exits(2).says("no webapp was found");
    }
}

#[test]
fn a_war_without_web_inf_is_no_pass_on_any_container() {
    let sample = Workspace::sample();
    sample.pack("webapps", "up.war").write("site/index.html", "").pack("site", "site.war");
    for container in ["tomcat", "jetty", "weblogic"] {
        sample.run(&format!("check up.war --container {container}")).exits(1).says("it has admin/WEB-INF");
        sample.run(&format!("check site.war --container {container}")).exits(1).says("site.war has no WEB-INF");
    }
    sample.run("lock up.war").exits(2).says("has no WEB-INF");
}

#[test]
fn a_named_source_must_be_a_webapp() {
    let sample = Workspace::sample();
    for source in ["webapps", "webapps/shop/WEB-INF", "conf/lib/model-1.4.0.jar"] {
        sample.write("conf/wholoads.toml", format!("[[webapp]]\npath = '/a'\nsource = '{source}'"));
        let errors = sample.errors(".");
        assert!(matches!(&errors[..], [only] if only.starts_with("not-checked|/a|")), "{source}: {errors:?}");
    }
}

#[test]
fn static_pages_are_fine_only_beside_code() {
    let sample = Workspace::sample();
    sample.write("base/webapps/docs/index.html", "");
    sample.run("check base").exits(1).says("no webapp has a WEB-INF");
    sample.rename("conf/lib", "base/lib").run("check base").exits(0);
    sample.rename("base/lib", "conf/lib").rename("webapps/blog", "base/webapps/blog").run("check base").exits(0);
    sample.rename("webapps/shop", "base/webapps/shop/shop");
    assert_eq!(sample.errors("base"), ["not-checked|/shop|shop"]);
}

#[test]
fn a_missing_app_base_is_no_pass_but_spoils_no_snapshot() {
    let sample = Workspace::sample();
    sample.write("base/conf/Catalina/localhost/blog.xml", "<Context docBase='../../webapps/blog'/>");
    fs::create_dir(sample.path("base/webapps")).unwrap();
    sample.write("base/conf/server.xml", server_xml("", "")).run("check base").exits(0);
    for (app_base, why) in [("${apps}", "a property that no file sets"), ("apps", "is not a folder")] {
        sample.write("base/conf/server.xml", server_xml(&format!("appBase='{app_base}'"), ""));
        sample.run("check base").exits(1).says(why);
    }
    sample.run("snapshot base --out snapshot").exits(0);
    sample.run("check webapps/blog --against snapshot").exits(0);
}

#[test]
fn a_folder_that_cannot_be_listed_is_no_pass() {
    const NOBODY: u32 = 65534;
    let sample = Workspace::sample();
    sample.rename("webapps/blog", "base/webapps/blog").write("base/conf/server.xml", server_xml("", ""));
    sample.write("base/lib/notes.txt", "").write("base/conf/Catalina/localhost/blog.xml", "<Context/>");
    fs::copy(product::binary().unwrap(), sample.path("wholoads")).unwrap();
    let allow = |path: &str, mode| fs::set_permissions(sample.path(path), Permissions::from_mode(mode)).unwrap();
    allow("", 0o755);
    let check = || {
        // Root may list every folder.
        let mut command = Command::new(sample.path("wholoads"));
        if sample.path("").metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        sample.run_with(command, "check base")
    };
    check().exits(0);
    let in_webapp = ["", "/lib", "/classes", "/classes/blog"].map(|path| format!("webapps/blog/WEB-INF{path}"));
    for folder in in_webapp.iter().map(String::as_str).chain(["webapps", "lib", "conf/Catalina/localhost"]) {
        for mode in [0o000, 0o444] {
            allow(&format!("base/{folder}"), mode);
            let ran = check();
            allow(&format!("base/{folder}"), 0o755);
            assert_ne!(ran.status, Some(0), "{folder} {mode:o}");
            ran.says("Permission denied");
        }
    }
}

#[test]
fn a_flag_that_cannot_apply_is_refused() {
    let sample = Workspace::sample();
    sample.pack("webapps/blog", "ear/blog.war").pack("ear", "app.ear");
    sample.run("check app.ear --tomcat 10.1").exits(2).says("--tomcat does not apply");
    sample.run("check ear/blog.war --container jetty --tomcat 10.1").exits(2).says("--tomcat does not apply");
}

#[test]
fn a_converted_webapp_passes_only_by_a_suppression() {
    let sample = Workspace::sample();
    sample.write("webapps/blog/META-INF/context.xml", "<Context><Loader jakartaConverter='TOMCAT'/></Context>");
    assert_eq!(sample.errors("webapps/blog"), ["not-checked|/blog|context.xml"]);
    sample.run("check webapps/blog --write-baseline known.toml").exits(1);
    sample.run("check webapps/blog --baseline known.toml").exits(1);
    let suppression = "[[suppress]]\nrule = 'not-checked'\nwebapp = '/blog'\nreason = 'Being migrated.'";
    sample.write("one.toml", format!("[[webapp]]\npath = '/blog'\nsource = 'webapps/blog'\n{suppression}"));
    sample.run("check one.toml").exits(0);
    sample.run("lock one.toml").exits(0);
}

#[test]
fn a_byte_order_mark_costs_the_first_property_as_in_java() {
    let sample = Workspace::sample();
    sample.rename("webapps/blog", "base/webapps/blog").rename("base/webapps/blog/WEB-INF/lib", "base/shared");
    let properties = "shared.loader=${catalina.base}/shared/*.jar\ncommon.loader=${catalina.home}/lib/*.jar\n";
    sample.write("base/conf/catalina.properties", properties).run("check base").exits(0);
    sample.write("base/conf/catalina.properties", format!("\u{feff}{properties}"));
    sample.run("check base").exits(1).says("byte order mark");
    sample.write("base/conf/catalina.properties", format!("\u{feff}# Loaders\n{properties}"));
    sample.run("check base --fail-on warning").exits(0);
}
