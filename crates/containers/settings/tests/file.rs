//! Reading wholoads.toml.

use std::path::Path;

use deployment::InputError;
use settings::{Settings, TomcatVersion};

fn parse(text: &str) -> Result<Settings, InputError> {
    Settings::parse(text, Path::new("/base/conf/wholoads.toml"))
}

/// The line, the message and the help.
fn mistake(text: &str) -> (u32, String, String) {
    let error = parse(text).unwrap_err();
    (error.place.unwrap().line.unwrap(), error.message, error.help.unwrap_or_default())
}

#[test]
fn reads_values_as_people_type_them() {
    for (version, delegate) in [("9", "true"), ("9.0", "\"true\""), ("\"9.0.98\"", "'TRUE'")] {
        let text =
            format!("\u{feff}[tomcat]\r\nversion = {version}\r\n[[webapp]]\r\npath = 'a/'\r\ndelegate = {delegate}");
        let settings = parse(&text).unwrap();
        assert_eq!(settings.tomcat.version.as_deref(), Some(&TomcatVersion::V9));
        assert_eq!(settings.webapps[0].context_path(), "/a");
        let delegate = settings.webapps[0].delegate.as_ref().unwrap();
        assert_eq!((delegate.0, settings.place(delegate).unwrap().line), (true, Some(5)));
    }
}

#[test]
fn reads_a_java_release_in_any_spelling() {
    for release in ["8", "'8'", "1.8", "'1.8.0_402'"] {
        assert_eq!(parse(&format!("java = {release}")).unwrap().java.unwrap().0, 8);
    }
}

#[test]
fn paths_start_at_the_folder_that_holds_conf() {
    assert_eq!(parse("").unwrap().resolve("./lib"), Path::new("/base/lib"));
    assert_eq!(Settings::parse("", Path::new("/project/wholoads.toml")).unwrap().root(), Path::new("/project"));
}

#[test]
fn suggests_the_key_that_was_meant() {
    let expected = (3, "unknown key `delagate`".to_owned(), "did you mean `delegate`?".to_owned());
    assert_eq!(mistake("[[webapp]]\npath = '/a'\ndelagate = true"), expected);
    assert_eq!(mistake("jvmOptions = []").2, "did you mean `jvm_options`?");
    assert_eq!(mistake("[[webapps]]").2, "did you mean `webapp`?");
    assert!(mistake("[tomcat]\njava = 17").2.contains("`version`, `home`"));
}

#[test]
fn shows_a_bad_value_at_its_line() {
    for (text, line, words) in [
        ("\n[tomcat]\nversion = '10.0'", 3, "8.5, 9, 10.1 and 11"),
        ("[[webapp]]\npath = '/a'\ndelegate = 'yes'", 3, "true or false"),
        ("[[webapp]]\npath = '/a'\n[[webapp]]\npath = '/a/'", 4, "described twice"),
        ("jdk = 'x'\njava = 17", 2, "both choose"),
        ("future = 1\nversion = 2", 2, "format version 1, not 2"),
    ] {
        let (found, message, _) = mistake(text);
        assert!(found == line && message.contains(words), "{text}: {found}: {message}");
    }
}

#[test]
fn names_a_no_break_space() {
    let lines = ["java~= 17", "java =~17", "java = 17~", "~~java = 17", "~", "~# why", "[tomcat]~", "jdk =~'a'"];
    for line in lines.into_iter().chain(["~[tomcat]", "jvm_options = ['a',~'b']"]) {
        let (found, message, _) = mistake(&format!("# a~b\n{line}\n").replace('~', "\u{a0}"));
        assert!(found == 2 && message.contains("a no-break space (U+00A0)"), "{line}: {found}: {message}");
    }
    assert_eq!(mistake("java = '17\u{a0}'").2, "this has a no-break space (U+00A0) in it");
    assert!(!mistake("jdk = 'a\u{a0}b' c").1.contains("space"));
    assert!(parse("jdk = 'a\u{a0}b' # c\u{a0}d").is_ok());
}

#[test]
fn the_schema_has_the_doc_comments() {
    let schema = schemars::schema_for!(Settings);
    assert!(schema.pointer("/properties/jdk/description").unwrap().as_str().unwrap().contains("real JDK"));
    assert!(schema.pointer("/properties/origin").is_none());
}
