//! The same commands as a library.

use wholoads::{Error, Server, Setup};

use crate::support::{checkout, run, sample_copy};

#[test]
fn answers_are_those_of_which() -> Result<(), Error> {
    let server = Server::open(checkout())?;
    let greeting = server.class("/blog", "greeting.Greeting")?;
    assert_eq!(greeting.source(), Some("webapps/blog/WEB-INF/lib/greeting-2.0.0.jar"));
    assert!(run("which . greeting.Greeting --webapp /blog").stdout.ends_with(&greeting.to_string()));
    let missing = server.class("/blog", "shop.Main")?;
    assert_eq!((missing.loader(), missing.exception()), (None, Some("java.lang.ClassNotFoundException")));
    assert_eq!(server.resource("/admin", "model/User.class")?.loader(), Some("common"));
    assert!(server.class("/blg", "a.B").unwrap_err().to_string().contains("did you mean `/blog`"));
    Ok(())
}

#[test]
fn a_jar_that_a_disk_chooses_is_not_named() -> Result<(), Error> {
    let copy = sample_copy();
    let old = copy.path().join("conf/lib/greeting-1.0.0.jar");
    std::fs::copy(old, copy.path().join("webapps/blog/WEB-INF/lib/old.jar")).unwrap();
    let greeting = Server::open(&copy)?.class("/blog", "greeting.Greeting")?;
    assert_eq!((greeting.source(), greeting.one_of().len()), (None, 2));
    Ok(())
}

#[test]
fn what_ifs_reach_the_tests_and_the_lock() -> Result<(), Error> {
    let (copy, flipped) = (sample_copy(), Setup::new(checkout()).java(17).delegate("/blog", true).open()?);
    assert_eq!(flipped.test()?.failures(), ["the blog has its own, newer greeting"]);
    let lock = copy.path().join("conf/wholoads.lock");
    assert_eq!(flipped.changes_since(&lock)?.classes(), ["greeting.Greeting"]);
    flipped.write_lock(&lock)?;
    flipped.changes_since(&lock)?.assert_empty();

    let moved =
        Setup::new(&copy).tomcat("9").without("accounts-2.0.0.jar").with("accounts-2.0.0.jar", "/shop").open()?;
    moved.expect_class("/shop", "accounts.*").loader("/shop").initialises().assert();
    moved.expect_resource("/blog", "javax/servlet/Servlet.class").visible(true).assert();
    assert!(Setup::new(&copy).tomcat("7").open().is_err());
    Ok(())
}

#[test]
#[should_panic(expected = "actual    model.User comes from webapp:/shop")]
fn a_missed_expectation_panics_with_what_happens() {
    Server::open(checkout()).unwrap().expect_class("/shop", "model.User").loader("common").assert();
}

#[test]
#[should_panic(expected = "expects nothing")]
fn an_empty_expectation_is_no_pass() {
    Server::open(checkout()).unwrap().expect_class("/shop", "model.User").assert();
}
