use std::fs;

use serde_json::json;

use crate::support::{checkout, command, pack, run, run_in, sample_copy, write};

#[test]
fn shows_each_step_and_the_copies_that_lose() {
    run("which . model.User").exits(0).prints("which-class.txt");
    run("which . greeting/Greeting.class --resource --webapp blog").exits(0).prints("which-resource.txt");
}

#[test]
fn says_why_a_name_is_not_found() {
    run("which . model.Usre shop.Main javax.servlet.Filter -w /blog").exits(1).prints("which-missing.txt");
}

#[test]
fn a_class_that_only_one_webapp_has_is_no_failure() {
    let report = run("which shop.Main --format json").exits(0).json();
    let loaders: Vec<_> = report["results"].as_array().unwrap().iter().map(|result| &result["loader"]).collect();
    assert_eq!(json!(loaders), json!([null, null, "webapp:/shop"]));
}

#[test]
fn reads_names_as_people_type_them() {
    let names = ["java.util.Map$Entry", "java.util.Map.Entry", "java/util/Map$Entry.class", "Ljava/util/Map$Entry;"];
    let report = run(&format!("which . {} --loader system --format json", names.join(" "))).exits(0).json();
    for (index, name) in names.into_iter().enumerate() {
        let result = &report["results"][index];
        assert_eq!((&result["name"], &result["loader"]), (&json!(name), &json!("bootstrap")));
        assert_eq!(result.get("class").unwrap_or(&result["name"]), "java.util.Map$Entry");
    }
}

#[test]
fn a_list_of_names_gets_lean_answers_however_it_was_saved() {
    let copy = sample_copy();
    let list = "\u{feff}# classes\r\nshop.Main \r\n\r\nmodel.User\r\n";
    let expected = json!([
        { "name": "shop.Main", "asked": "webapp:/shop", "loader": "webapp:/shop",
          "source": "webapps/shop/WEB-INF/classes" },
        { "name": "model.User", "asked": "webapp:/shop", "loader": "webapp:/shop",
          "source": "webapps/shop/WEB-INF/lib/model-1.4.0.jar",
          "hidden": [{ "loader": "common", "source": "conf/lib/model-1.4.0.jar", "identical": true }] },
    ]);
    for bytes in [list.as_bytes().to_vec(), list.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        write(&copy.path().join("names"), bytes);
        let ran = run_in(&copy, "which . --names-from names --link -w /shop --format json").exits(0);
        assert_eq!(ran.json()["results"], expected);
    }
    run_in(&copy, "which --names-from names -w /shop -w common").exits(0).prints("which-list.txt");
}

#[test]
fn a_winner_that_the_disk_decides_is_not_passed_off_as_certain() {
    let copy = sample_copy();
    let blog = copy.path().join("webapps/blog");
    fs::copy(checkout().join("conf/lib/greeting-1.0.0.jar"), blog.join("WEB-INF/lib/greeting-1.0.0.jar")).unwrap();
    let on_disk = run_in(&copy, "which . greeting.Greeting -w blog --format json").json();
    assert_eq!(on_disk["results"][0]["order"], "disk");
    assert!(run_in(&copy, "which . greeting.Greeting -w blog").stdout.contains("on this disk"));

    pack(&blog, &copy.path().join("blog.war"));
    let packed = run_in(&copy, "which blog.war greeting.Greeting --format json").json();
    assert_eq!(packed["results"][0]["order"], "unknown");
    assert_eq!(packed["results"][0]["one_of"].as_array().unwrap().len(), 2);
    run_in(&copy, "which blog.war greeting.Greeting").exits(0).prints("which-one-of.txt");
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_status_of_the_result() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&checkout(), "which . no.Such").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(1), ""));
}
