//! Other containers, custom loaders and layers, where no real one is needed. tests/models has the rest.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{checkout, pack, run, run_in, sample_copy, write};

/// Each command of a page's `console` block, run on the sample with the page's TOML, prints the lines below it.
#[test]
fn the_examples_of_the_docs_run() {
    for (page, heading) in [
        ("custom-loaders", "# Custom loaders"),
        ("custom-loaders", "## Child layers"),
        ("other-containers", "## Jetty"),
        ("other-containers", "## WebLogic"),
    ] {
        let text = fs::read_to_string(checkout().join(format!("docs/{page}.md"))).unwrap().replace("\r\n", "\n");
        let (_, text) = text.split_once(heading).unwrap();
        let block = |kind: &str| text.split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap();
        let sample = sample_copy();
        write(&sample.path().join("conf/wholoads.toml"), block("toml"));
        for example in block("console").split("$ wholoads ").skip(1) {
            let (line, shown) = example.split_once('\n').unwrap();
            let printed = run_in(&sample, line).stdout;
            assert!(!shown.trim().is_empty() && printed.contains(shown.trim()), "{page}: {line}\n{printed}");
        }
    }
}

#[test]
fn mistakes_in_a_graph_of_loaders_show_their_line() {
    let loader = |name: &str, rest: &str| format!("[[loader]]\nname = \"{name}\"\n{rest}\n");
    for (text, line, words) in [
        (loader("a", "parent = \"b\"") + &loader("b", "parent = \"a\""), 6, "cycle: a -> b -> a"),
        (loader("a", "imports = [{ from = \"a\", packages = [\"x\"] }]"), 3, "cycle: a -> a"),
        (loader("a", "parent = \"sytem\""), 3, "did you mean `system`?"),
        (loader("a", "parent = \"/shop\""), 3, "there is no loader or webapp `/shop`"),
        (loader("a", "") + &loader("a", ""), 5, "described twice"),
        (loader("system", ""), 2, "there is a loader `system` already"),
        (loader("a/b", ""), 2, "cannot be a name"),
        (loader("a", "sources = [\"gone.jar\"]"), 3, "it does not exist"),
        (loader("a", "parent_hides = [\"a.*.b\"]"), 3, "is not a package"),
        (loader("a", "entries = [\"a.Main.main()\"]"), 3, "expected a class"),
        ("[[layer]]\nname = \"a\"\nmodule_path = []\nparent_layer = \"b\"".to_owned(), 4, "there is no layer `b`"),
    ] {
        let folder = TempDir::new().unwrap();
        write(&folder.path().join("wholoads.toml"), &text);
        let error = run_in(&folder, "tree").exits(2).stderr;
        assert!(error.contains(&format!("wholoads.toml:{line}")) && error.contains(words), "{text}\n{error}");
    }
}

/// The loader and the source that `which` gives.
fn found(folder: &Path, arguments: &str) -> Value {
    let result = &run_in(folder, &format!("which {arguments} --format json")).json()["results"][0];
    json!([result["loader"], result["source"]])
}

#[test]
fn loaders_and_layers_under_a_tomcat_webapp_take_what_ifs() {
    let sample = sample_copy();
    let file = sample.path().join("conf/wholoads.toml");
    let sections = "[[loader]]\nname = \"plugin\"\nparent = \"/blog\"\nsources = [\"conf/lib/greeting-1.0.0.jar\"]\n\
        [[layer]]\nname = \"mods\"\nparent = \"/blog\"\nmodule_path = [\"conf/lib\"]\n";
    write(&file, fs::read_to_string(&file).unwrap() + sections);
    let loader = |flags: &str| found(sample.path(), &format!(". greeting.Greeting {flags}"))[0].clone();
    assert_eq!(loader("--loader plugin"), "webapp:/blog");
    assert_eq!(loader("--loader plugin --delegate plugin=false"), "plugin");
    assert_eq!(loader("--loader mods"), "mods");
    assert_eq!(loader("--loader mods --without greeting-1.0.0.jar"), "webapp:/blog");
}

#[test]
fn the_summary_calls_each_application_what_it_is() {
    let sample = sample_copy();
    let checked = |toml: &str| {
        write(&sample.path().join("conf/wholoads.toml"), toml);
        let ran = run_in(&sample, "check");
        let summary = ran.stdout.lines().find_map(|line| line.strip_prefix("Checked "));
        summary.unwrap_or_else(|| panic!("{}", ran.stderr)).split(" and ").next().unwrap().to_owned()
    };
    let plugin = "[[loader]]\nname = 'plugin'\nsources = ['conf/lib/greeting-1.0.0.jar']\n";
    assert_eq!(checked(plugin), "3 webapps, 1 loader");
    assert_eq!(checked(&format!("container = 'jvm'\n{plugin}")), "1 loader");
    assert_eq!(checked("container = 'jvm'"), "0 classes: 1 error.");
    assert_eq!(checked("[osgi]\nbundles = ['conf/lib/greeting-1.0.0.jar', 'conf/lib/model-1.4.0.jar']"), "2 bundles");
}

#[test]
fn jetty_says_what_stands_in_for_it() {
    let printed = run("tree --container Jetty").exits(0).stdout;
    assert!(printed.starts_with("Jetty 9.4 (no --home"), "{printed}");
    assert_eq!(found(&checkout(), ". javax.servlet.Servlet --container jetty")[0], "system");
    assert!(run("tree --container jetty --home conf").exits(2).stderr.contains("this is not a Jetty"));
}

#[test]
fn diff_says_what_changes_on_another_container() {
    let report = run("diff . . --container weblogic --format json").exits(1).json();
    let errors = |key: &str| -> Vec<_> {
        report["errors"][key].as_array().unwrap().iter().map(|it| json!([it["webapp"], it["rule"]])).collect()
    };
    assert_eq!(errors("gone"), [json!(["/shop", "loader-constraint"])]);
    assert!(errors("new").contains(&json!(["/blog", "missing-class"])), "{report}");
    assert!(report["moves"].to_string().contains("accounts.Accounts"), "{report}");
}

/// A domain with Greeting 1 in lib/, and an EAR that has Greeting 2 and the sample's model, as has its web module.
fn domain(application_xml: &str, weblogic_xml: &str) -> TempDir {
    let (domain, scratch) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (ear, war) = (scratch.path().join("ear"), scratch.path().join("war"));
    let copy = |from: &str, to: &Path| write(to, fs::read(checkout().join(from)).unwrap());
    copy("conf/lib/greeting-1.0.0.jar", &domain.path().join("lib/greeting.jar"));
    copy("webapps/blog/WEB-INF/lib/greeting-2.0.0.jar", &ear.join("lib/greeting.jar"));
    copy("conf/lib/model-1.4.0.jar", &ear.join("APP-INF/lib/model.jar"));
    copy("conf/lib/accounts-2.0.0.jar", &ear.join("extra/accounts.jar"));
    copy("conf/lib/model-1.4.0.jar", &war.join("WEB-INF/lib/model.jar"));
    write(&war.join("META-INF/MANIFEST.MF"), "Manifest-Version: 1.0\nClass-Path: extra/accounts.jar\n");
    write(&war.join("WEB-INF/classes/greeting/Greeting.class"), "");
    let descriptor =
        format!("<weblogic-web-app><container-descriptor>{weblogic_xml}</container-descriptor></weblogic-web-app>");
    write(&war.join("WEB-INF/weblogic.xml"), descriptor);
    pack(&war, &ear.join("web.war"));
    let module = "<module><web><web-uri>web.war</web-uri><context-root>shop</context-root></web></module>";
    write(&ear.join("META-INF/application.xml"), format!("<application>{module}</application>"));
    let descriptor = format!("<weblogic-application>{application_xml}</weblogic-application>");
    write(&ear.join("META-INF/weblogic-application.xml"), descriptor);
    write(&domain.path().join("wholoads.toml"), "container = \"weblogic\"");
    fs::create_dir(domain.path().join("autodeploy")).unwrap();
    pack(&ear, &domain.path().join("autodeploy/store.ear"));
    domain
}

fn prefer(package: &str) -> String {
    format!("<prefer-application-packages><package-name> {package} </package-name></prefer-application-packages>")
}

const PREFER_WEB_INF: &str = "<prefer-web-inf-classes>true</prefer-web-inf-classes>";

#[test]
fn weblogic_is_parent_first_until_a_descriptor_says_otherwise() {
    let (none, greeting, model) = (String::new(), prefer("greeting.*"), prefer("model"));
    for (application_xml, weblogic_xml, class, loader) in [
        (&none, "", "greeting.Greeting", json!("domain")),
        (&none, "", "model.User", json!("ear:store")),
        (&none, "", "accounts.Accounts", json!("webapp:/shop")),
        (&greeting, "", "greeting.Greeting", json!("ear:store")),
        (&none, &model, "model.User", json!("webapp:/shop")),
        (&none, PREFER_WEB_INF, "model.User", json!("webapp:/shop")),
        (&prefer("javax.sql.*"), "", "javax.sql.DataSource", Value::Null),
    ] {
        let domain = domain(application_xml, weblogic_xml);
        assert_eq!(found(domain.path(), &format!(". {class}"))[0], loader, "{class} {application_xml} {weblogic_xml}");
    }
    let alone = found(domain("", "").path(), "autodeploy/store.ear greeting.Greeting");
    assert_eq!(alone, json!(["ear:store", "store.ear!/lib/greeting.jar"]));
}

#[test]
fn a_weblogic_filter_reorders_and_hides_resources() {
    let [server, ear, war] = [
        "lib/greeting.jar",
        "autodeploy/store.ear!/lib/greeting.jar",
        "autodeploy/store.ear!/web.war!/WEB-INF/classes",
    ];
    let hide = "<prefer-application-resources><resource-name>greeting/*</resource-name></prefer-application-resources>";
    for (application_xml, weblogic_xml, sources) in [
        ("", "", json!([server, ear, war])),
        (&prefer("other.*"), "", json!([ear, war, server])),
        (hide, "", json!([ear, war])),
        ("", hide, json!([war])),
    ] {
        let ran = run_in(domain(application_xml, weblogic_xml), "which . -r greeting/Greeting.class --format json");
        assert_eq!(ran.json()["results"][0]["sources"], sources, "{application_xml} {weblogic_xml}");
    }
}

#[test]
fn weblogic_reports_what_it_refuses_and_what_is_not_modelled() {
    let library = "<library-ref><library-name>jax-rs</library-name></library-ref>";
    let printed = run_in(domain(library, &(prefer("model") + PREFER_WEB_INF)), "check").exits(1).stdout;
    assert!(printed.contains("error[deployment-fails]") && printed.contains("`jax-rs` is left out"), "{printed}");
    let printed = run_in(domain("", "<unclosed>"), "check").exits(1).stdout;
    assert!(printed.contains("WEB-INF/weblogic.xml cannot be read"), "{printed}");
}

#[test]
fn removing_a_bundle_is_no_cure_for_its_own_failure() {
    let folder = TempDir::new().unwrap();
    let manifest = "Bundle-ManifestVersion: 2\nBundle-SymbolicName: shop\nImport-Package: money\n";
    write(&folder.path().join("shop/META-INF/MANIFEST.MF"), manifest);
    pack(&folder.path().join("shop"), &folder.path().join("shop.jar"));
    write(&folder.path().join("wholoads.toml"), "container = \"osgi\"\n[osgi]\nbundles = [\"shop.jar\"]\n");
    let report = run_in(&folder, "check").exits(1).stdout;
    assert!(report.contains("does not resolve") && !report.contains("fix:"), "{report}");
}
