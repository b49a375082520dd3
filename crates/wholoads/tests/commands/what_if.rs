use crate::support::run;

/// The loader and source of the class in the webapp, under `flags`.
fn winner(class: &str, webapp: &str, flags: &str) -> String {
    let report = run(&format!("which . {class} -w {webapp} --format json {flags}")).exits(0).json();
    assert!(report["what_if"].is_array());
    format!("{} {}", report["results"][0]["loader"], report["results"][0]["source"]).replace('"', "")
}

#[test]
fn without_takes_a_path_or_the_end_of_one() {
    for jar in ["webapps/shop/WEB-INF/lib/model-1.4.0.jar", "shop/WEB-INF/lib/model-1.4.0.jar"] {
        assert_eq!(winner("model.User", "shop", &format!("--without {jar}")), "common conf/lib/model-1.4.0.jar");
    }
}

#[test]
fn with_and_without_move_a_jar() {
    let into_shop = winner("accounts.Accounts", "shop", "--without accounts-2.0.0.jar --with accounts-2.0.0.jar=/shop");
    assert_eq!(into_shop, "webapp:/shop webapps/shop/WEB-INF/lib/accounts-2.0.0.jar");
    let shared = winner("blog.Main", "shop", "--with webapps/blog/WEB-INF/classes");
    assert_eq!(shared, "common webapps/blog/WEB-INF/classes");
}

#[test]
fn a_jar_goes_into_the_lib_of_a_server_that_is_not_here() {
    let line = "which webapps/shop accounts.Accounts --with conf/lib/accounts-2.0.0.jar=common --format json";
    assert_eq!(run(line).exits(0).json()["results"][0]["source"], "lib/accounts-2.0.0.jar");
}

#[test]
fn delegate_goes_both_ways() {
    for flags in ["--delegate", "--delegate /shop", "--delegate shop=TRUE"] {
        assert_eq!(winner("model.User", "shop", flags), "common conf/lib/model-1.4.0.jar");
    }
    let own = winner("model.User", "admin", "--delegate /admin=false");
    assert_eq!(own, "webapp:/admin webapps/admin/WEB-INF/lib/model-1.4.0.jar");
}

#[test]
fn check_says_which_classes_come_from_another_jar_and_version() {
    let report = run("check --delegate /blog --format json").exits(1).json();
    let [moved] = &report["moved"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!([&moved["from"]["version"], &moved["to"]["version"]], ["2.0.0", "1.0.0"]);
    assert_eq!([&moved["to"]["source"], &moved["examples"][0]], ["conf/lib/greeting-1.0.0.jar", "greeting.Greeting"]);
    let text = run("check --delegate /blog").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = "moved: for /blog, greeting-1.0.0.jar of Common takes 1 class over from greeting-2.0.0.jar of /blog: an \
                older version, 1 with other bytes";
    assert!(text.contains(line), "{text}");
}

#[test]
fn a_jar_that_joins_another_version_leaves_the_winner_open() {
    let flags = "--with greeting-2.0.0.jar=common --format json";
    let report = run(&format!("check {flags}")).json();
    let order = report["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "jar-order").unwrap();
    assert_eq!([&order["severity"], &order["sides"][0]["role"]], ["warning", "may-see"]);
    let answer = run(&format!("which . greeting.Greeting -w shop {flags}")).json()["results"][0].take();
    assert_eq!(answer["order"], "unknown");
    assert_eq!(answer["one_of"], serde_json::json!(["conf/lib/greeting-1.0.0.jar", "conf/lib/greeting-2.0.0.jar"]));
}

#[test]
fn jvm_options_reach_the_jvm() {
    let report = run("which . java.sql.Driver -J--limit-modules=java.base --loader system --format json");
    assert_eq!(report.exits(1).json()["results"][0]["exception"], "java.lang.ClassNotFoundException");
}
