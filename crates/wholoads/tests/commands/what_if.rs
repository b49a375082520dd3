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
    assert_eq!(into_shop, "webapp:/shop conf/lib/accounts-2.0.0.jar");
    let shared = winner("blog.Main", "shop", "--with webapps/blog/WEB-INF/classes");
    assert_eq!(shared, "common webapps/blog/WEB-INF/classes");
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
fn jvm_options_reach_the_jvm() {
    let report = run("which . java.sql.Driver -J--limit-modules=java.base --loader system --format json");
    assert_eq!(report.exits(1).json()["results"][0]["exception"], "java.lang.ClassNotFoundException");
}
