use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, checkout, pack, run, run_in, sample_copy, write};

/// The sample with other tests in place of its own.
fn sample_with(tests: &str) -> TempDir {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    let text = fs::read_to_string(&file).unwrap();
    write(&file, format!("{}\n{tests}", &text[..text.find("[matrix]").unwrap()]));
    copy
}

/// Each line has the keys of one expectation, with `;` between them.
fn sections(lines: &[&str]) -> String {
    lines.iter().map(|keys| format!("[[expect]]\n{}\n", keys.replace("; ", "\n"))).collect()
}

fn tests(ran: &Ran) -> Vec<Value> {
    let json = ran.json();
    let suites = json["suites"].as_array().unwrap_or_else(|| panic!("{json}"));
    suites.iter().flat_map(|suite| suite["tests"].as_array().unwrap().clone()).collect()
}

/// Each case is the keys of an expectation, its verdict, and a part of what is said to happen.
#[track_caller]
fn assert_verdicts(prepare: impl FnOnce(&TempDir), flags: &str, cases: &[(&str, &str, &str)]) {
    let copy = sample_with(&sections(&cases.iter().map(|case| case.0).collect::<Vec<_>>()));
    prepare(&copy);
    let tests = tests(&run_in(&copy, &format!("test --format json {flags}")));
    assert_eq!(tests.len(), cases.len());
    for (test, (keys, verdict, actual)) in tests.iter().zip(cases) {
        assert!(test["verdict"] == *verdict && test["actual"].as_str().unwrap().contains(actual), "{keys}\n{test:#}");
    }
}

#[test]
fn the_sample_meets_its_expectations() {
    run("test").exits(0).prints("test.txt");
}

#[test]
fn flipping_one_delegate_fails_test_and_diff_and_names_the_classes() {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    write(&file, fs::read_to_string(&file).unwrap().replace("\"webapps/blog\"", "\"webapps/blog\"\ndelegate = true"));
    let (test, diff) = (run_in(&copy, "test --java 17").exits(1), run_in(&copy, "diff conf/wholoads.lock").exits(1));
    assert!(test.stdout.contains("greeting.Greeting") && diff.stdout.contains("greeting.Greeting"));
    test.prints("test-flipped.txt");
    diff.prints("diff-flipped.txt");
}

#[test]
fn origins_visibility_and_sharing() {
    let resources = |copy: &TempDir| write(&copy.path().join("webapps/blog/WEB-INF/classes/conf/log.xml"), "");
    #[rustfmt::skip]
    assert_verdicts(resources, "", &[
        ("webapp='shop'; class='model/User.class'; loader='webapp'; jar='lib/model-*.jar'", "passed", "webapp:/shop"),
        ("webapp='/shop'; class='model.User'; loader='Common'", "failed", "comes from webapp:/shop"),
        ("webapp='/shop'; class='model.User'; jar='odel-1.4.0.jar'", "failed", "model-1.4.0.jar"),
        ("webapp='/shop'; class='java.util.Map.Entry'; loader='bootstrap'", "passed", "java.base"),
        ("webapp='/shop'; class='model.Usr'; loader='/shop'", "failed", "is not visible"),
        ("webapp='common'; class='shop.Main'; visible='false'", "passed", "is not visible"),
        ("webapp='/shop'; class='shop.*'; visible=false", "failed", "not true of 1 of 1"),
        ("webapp='/shop'; class='nowhere.**'; visible=false", "failed", "matches nothing"),
        ("webapp='/shop'; class='blog.*'; loader='/shop'", "failed", "matches nothing that /shop can see"),
        ("webapp='/shop'; class='*.Main'; loader='/shop'", "passed", "1 of 1"),
        ("webapp='/shop'; class='*.Main'; visible=true", "failed", "not true of 2 of 3"),
        ("webapp='/blog'; resource='conf/log.xml'; jar='WEB-INF/classes'", "passed", "webapp:/blog"),
        ("webapp='/blog'; resource='**/log.*'; loader='common'", "failed", "not true of 1 of 1"),
        ("webapp='/shop'; resource='conf/log.xml'; visible=false", "passed", "is not visible"),
        ("webapp='/shop'; class='accounts.*'; same_as='/blog'", "passed", "1 of 1"),
        ("webapp='/shop'; class='model.User'; same_as='/blog'", "failed", "in webapp:/blog it comes from common"),
        ("webapp='/shop'; class='model.User'; distinct_from='/blog'", "passed", "webapp:/shop"),
        ("webapp='/admin'; class='model.User'; distinct_from='/blog'", "failed", "the same as in webapp:/blog"),
        ("webapp='/shop'; class='shop.Main'; distinct_from='/blog'", "failed", "in webapp:/blog it is not visible"),
    ]);
}

#[test]
fn searches_and_steps() {
    for java in ["--java 8 --tomcat 9", "--java 25"] {
        #[rustfmt::skip]
        assert_verdicts(|_| {}, java, &[
            ("webapp='/shop'; class='accounts.Accounts'; searches=['/shop', 'system', 'common']", "passed", ""),
            ("webapp='/shop'; class='accounts.Accounts'; searches=['system', 'common']", "failed", "in webapp:/shop,"),
            ("webapp='/shop'; class='java.util.List'; searches=['bootstrap']", "passed", ""),
            ("webapp='/shop'; class='model.User'; steps=['/shop probes platform', '/shop searches its own']", "passed", ""),
            ("webapp='/shop'; class='model.User'; steps=['/shop searches its own']", "failed", "probes platform"),
        ]);
    }
}

#[test]
fn steps_are_written_as_which_prints_them() {
    let printed = run("which . admin.Main --webapp /admin").exits(0).stdout;
    let step = regex::Regex::new(r"\S+ (asks \S+|probes \S+|searches (its own|\S+))").unwrap();
    let steps: Vec<_> = step.find_iter(&printed).map(|found| found.as_str()).collect();
    assert!(steps.len() > 5, "{printed}");
    let keys = format!("webapp='/admin'; class='admin.Main'; steps={}", json!(steps));
    assert_verdicts(|_| {}, "", &[(&keys, "passed", "")]);
}

#[test]
fn operations() {
    #[rustfmt::skip]
    assert_verdicts(|_| {}, "", &[
        ("webapp='/shop'; class='shop.Main'; operation='link'", "passed", "can link"),
        ("webapp='/shop'; class='shop.Main'; operation='resolve'", "failed", "loader constraint violation"),
        ("webapp='/shop'; class='shop.Main'; member='accounts.Accounts.currentName'", "passed", "can resolve"),
        ("webapp='/shop'; class='shop.Main'; member='accounts.Accounts#signIn(Lmodel/User;)V'; throws='LinkageError'", "passed", ""),
        ("webapp='/shop'; class='shop.Main'; member='accounts.Accounts.signIn'; throws='Error'", "failed", "LinkageError"),
        ("webapp='/shop'; class='shop.Main'; member='accounts.Accounts.signOut'", "failed", "no code that uses"),
        ("webapp='/shop'; class='blog.Main'; throws='java.lang.ClassNotFoundException'; message='blog'", "passed", ""),
        ("webapp='/shop'; class='blog.Main'; throws='ClassNotFoundException'; message='shop'", "failed", "blog.Main"),
        ("webapp='/shop'; class='accounts.Accounts'; operation='initialize'", "passed", "can initialise"),
        ("webapp='/shop'; class='accounts.Accounts'; throws='NoClassDefFoundError'", "failed", "can load"),
    ]);
    #[rustfmt::skip]
    assert_verdicts(|_| {}, "--without conf/lib/model-1.4.0.jar", &[
        ("webapp='/shop'; class='accounts.Accounts'; operation='link'", "passed", ""),
        ("webapp='/shop'; class='accounts.Accounts'; operation='initialise'; throws='NoClassDefFoundError'", "passed", "model/User"),
    ]);
}

#[test]
fn nothing_passes_by_the_luck_of_a_disk() {
    let both_greetings = |copy: &TempDir| {
        let old = copy.path().join("webapps/blog/WEB-INF/lib/greeting-1.0.0.jar");
        fs::copy(checkout().join("conf/lib/greeting-1.0.0.jar"), old).unwrap();
    };
    let edit = |copy: &TempDir, new: &str| {
        let file = copy.path().join("conf/wholoads.toml");
        write(&file, fs::read_to_string(&file).unwrap().replace("\"webapps/blog\"", new));
    };
    let newer = "webapp='/blog'; class='greeting.Greeting'; jar='greeting-2.0.0.jar'";
    let resolves = "webapp='/blog'; class='blog.Main'; operation='resolve'";
    let cases = [
        (newer, "undecided", "one of these"),
        ("webapp='/blog'; class='greeting.Greeting'; jar='greeting-1.0.0.jar'", "undecided", "one of these"),
        ("webapp='/blog'; class='greeting.Greeting'; jar='greeting-*.jar'", "passed", "one of these"),
        ("webapp='/blog'; class='greeting.Greeting'; jar='model-*.jar'", "failed", "one of these"),
        (resolves, "undecided", "one of these"),
        ("webapp='/blog'; class='blog.Main'; operation='resolve'; throws='NoSuchMethodError'", "undecided", "one of"),
        ("webapp='/blog'; class='greeting.Greeting'; operation='link'", "passed", "can link"),
    ];
    assert_verdicts(both_greetings, "", &cases);
    let packed = |copy: &TempDir| {
        both_greetings(copy);
        pack(&copy.path().join("webapps/blog"), &copy.path().join("blog.war"));
        edit(copy, "'blog.war'");
    };
    assert_verdicts(packed, "", &cases);
    let pinned = |copy: &TempDir| {
        both_greetings(copy);
        edit(copy, "'webapps/blog'\njar_order = ['greeting-2.0.0.jar']");
    };
    assert_verdicts(pinned, "", &[(newer, "passed", ""), (resolves, "passed", "")]);

    let copy = sample_with(&sections(&[newer]));
    both_greetings(&copy);
    assert!(run_in(&copy, "test").exits(1).stdout.contains("0 passed; 0 failed; 1 undecided"));
}

#[test]
fn nothing_holds_of_a_webapp_that_does_not_start() {
    let broken = |copy: &TempDir| write(&copy.path().join("webapps/blog/WEB-INF/lib/broken.jar"), "no zip");
    assert_verdicts(broken, "", &[("webapp='/blog'; class='shop.Main'; visible=false", "failed", "does not start")]);
}

#[test]
fn a_matrix_runs_every_combination() {
    let matrix = "[matrix]\njava = [8, '21']\ntomcat = [9, 10.1]\ndelegate = [true, false]\nexclude = [{ java = 8, tomcat = 10.1 }]\n";
    let copy = sample_with(&format!(
        "{matrix}{}",
        sections(&[
            "webapp='/shop'; class='model.User'; loader='common'",
            "webapp='/shop'; class='javax.servlet.Servlet'; visible=true",
            "webapp='/shop'; class='javax.xml.bind.JAXB'; visible=true",
            "webapp='/shop'; class='model.User'; loader='/shop'; when={ java = 21, delegate = false }",
        ])
    ));
    let table = |flags: &str| {
        let json = run_in(&copy, &format!("test --format json {flags}")).exits(1).json();
        let row = |suite: &Value| {
            let verdicts = suite["tests"].as_array().unwrap().iter().map(|it| &it["verdict"].as_str().unwrap()[..1]);
            format!("{}: {}", suite["combination"].as_str().unwrap(), verdicts.collect::<String>())
        };
        json["suites"].as_array().unwrap().iter().map(row).collect::<Vec<_>>()
    };
    let expected = [
        "Java 8, Tomcat 9, delegate = true: ppps",
        "Java 8, Tomcat 9, delegate = false: fpps",
        "Java 21, Tomcat 9, delegate = true: ppfs",
        "Java 21, Tomcat 9, delegate = false: fpfp",
        "Java 21, Tomcat 10.1, delegate = true: pffs",
        "Java 21, Tomcat 10.1, delegate = false: fffp",
    ];
    assert_eq!(table(""), expected);
    assert_eq!(table("--java 11 --delegate=true"), ["Tomcat 9: ppfs", "Tomcat 10.1: pffs"]);
}

#[test]
fn having_no_test_to_run_is_no_pass() {
    assert!(run_in(sample_with(""), "test").exits(2).stderr.contains("there are no tests"));
    assert!(run("test --filter nonesuch").exits(2).stderr.contains("no test has such a name"));
    assert!(run("test --filter blog --java 17").exits(0).stdout.contains("running 2 tests"));
    let never = sample_with(&sections(&["webapp='/shop'; class='a.B'; visible=false; when={ java = 8 }"]));
    assert!(run_in(never, "test").exits(2).stderr.contains("every test is skipped"));
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    for (keys, at, says) in [
        ("webapp='/shop'; class='a.B'; loadr='common'", "loadr", "did you mean `loader`"),
        ("webapp='/shp'; class='a.B'; visible=false", "/shp", "did you mean `/shop`"),
        ("webapp='/shop'; class='a.B'; loader='comon'", "comon", "did you mean `common`"),
        ("webapp='/shop'; class='a.B'", "[[expect]]", "expects nothing"),
        ("class='a.B'; visible=false", "[[expect]]", "needs a `webapp`"),
        ("webapp='/shop'; visible=false", "[[expect]]", "no `class`"),
        ("webapp='/shop'; class='greeting'; visible=false", "class='greeting'", "is a package"),
        ("webapp='/shop'; class='a.B'; visible=false; jar='x.jar'", "x.jar", "comes from nowhere"),
        ("webapp='/shop'; class='a.B'; same_as='shop'", "same_as", "the loader that is asked"),
        ("webapp='/shop'; class='a.B'; operation='lnk'", "lnk", "did you mean `link`"),
        ("webapp='/shop'; class='a.B'; member='signIn'", "signIn", "with its class"),
        ("webapp='/shop'; class='a.B'; steps=['common']", "steps", "is no step"),
        ("webapp='/shop'; class='a.B'; searches=['bootstrap', 'common']", "searches", "where the search ends"),
        ("webapp='/shop'; resource='a.txt'; throws='X'", "a.txt", "only a class"),
        ("webapp='/shop'; class='a.B'; visible=false; [matrix]; java=[17, 14]", "14]", "Java 14"),
        ("webapp='/shop'; class='a.B'; visible=false; [matrix]; java=[]", "java=[]", "empty list"),
    ] {
        let copy = sample_with(&sections(&[keys]));
        let text = fs::read_to_string(copy.path().join("conf/wholoads.toml")).unwrap();
        let error = &run_in(&copy, "test --format json").exits(2).json()["error"];
        assert_eq!(error["line"], text.lines().position(|line| line.contains(at)).unwrap() + 1, "{keys}\n{error}");
        assert!(error.to_string().contains(says), "{keys}\n{error}");
    }
}

#[test]
fn junit_has_a_case_for_each_test_and_keeps_names_as_text() {
    let copy = sample_with(&sections(&[
        "name=\"<b> & \\u001b ]]>\"; webapp='/shop'; class='model.*'; loader='common'",
        "webapp='/shop'; class='model.*'; loader='/shop'",
        "webapp='/shop'; class='model.*'; loader='/shop'; when={ tomcat = 9 }",
    ]));
    assert!(!run_in(&copy, "test --junit report.xml").exits(1).stdout.contains('\u{1b}'));
    let xml = fs::read_to_string(copy.path().join("report.xml")).unwrap();
    assert_eq!(run_in(&copy, "test --format junit --junit report.xml").exits(1).stdout, xml);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag: &str| document.descendants().filter(|node| node.has_tag_name(tag)).collect::<Vec<_>>();
    assert_eq!((all("testcase").len(), all("failure").len(), all("skipped").len()), (3, 1, 1));
    assert!(all("testcase")[0].attribute("name").unwrap().starts_with("<b> & "));
    assert!(all("failure")[0].text().unwrap().contains("model.User in webapp:/shop"));
    assert!(run_in(&copy, "test --junit conf/wholoads.toml").exits(2).stderr.contains("not replaced"));
}
