use serde_json::{Value, json};

use super::*;

const TRACE: &str = "\
java.lang.RuntimeException: no start
\tat shop.Main.start(Main.java:9)
\tat org.apache.catalina.core.StandardContext.listenerStart(StandardContext.java:4224)
\tSuppressed: java.io.IOException: closed
\t\tat shop.Main.close(Main.java:20)
\t\t... 1 more
\tCaused by: java.lang.NoSuchFieldError: FAST
\t\tat shop.Files.close(Files.java:2)
\t\t... 2 more
Caused by: java.lang.VerifyError: Bad return type
Exception Details:
  Location:
    lib/Farm.pet()Llib/Animal; @7: areturn
  Current Frame:
    bci: @7
  Bytecode:
    0000000: bb00 0759

\tat app//lib.Zoo.open(Zoo.java:3) ~[zoo-1.0.jar:1.0]
\t... 2 more
";

fn read(log: impl AsRef<[u8]>) -> Log {
    Log::read(log.as_ref()).unwrap()
}

/// Each trace as its exceptions, each with the methods of its frames.
fn outline(log: impl AsRef<[u8]>) -> Vec<String> {
    let thrown = |it: &Throwable| format!("{it} {:?}", it.frames().map(|frame| frame.method).collect::<Vec<_>>());
    read(log).traces.iter().map(|trace| trace.chain.iter().map(thrown).collect::<Vec<_>>().join(" <- ")).collect()
}

fn each_line(rewrite: impl Fn(&str) -> String) -> String {
    TRACE.lines().map(|line| rewrite(line) + "\n").collect()
}

#[test]
fn causes_and_suppressed_exceptions_get_their_frames() {
    let outer = r#"java.lang.RuntimeException: no start ["start", "listenerStart"]"#;
    let cause = "java.lang.VerifyError: Bad return type\nException Details:\n  Location:\n    lib/Farm.pet()Llib/Animal; \
                 @7: areturn [\"open\", \"start\", \"listenerStart\"]";
    let suppressed = concat!(
        r#"java.io.IOException: closed ["close", "listenerStart"] <- "#,
        r#"java.lang.NoSuchFieldError: FAST ["close", "close", "listenerStart"]"#
    );
    assert_eq!(outline(TRACE), [&format!("{outer} <- {cause}"), suppressed]);
}

#[test]
fn what_carries_a_log_changes_nothing() {
    let json = |text: &str| serde_json::to_string(text).unwrap();
    let utf16: Vec<_> = format!("\u{feff}{TRACE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(outline(utf16), outline(TRACE));
    for log in [
        TRACE.replace('\n', "\r\n"),
        TRACE.replace('\n', "\r"),
        TRACE.replace('\n', "\n\n"),
        TRACE.replace('\t', "    "),
        TRACE.replace('\t', "\u{a0}\u{a0}"),
        TRACE.replace('\n', "#012").replace('\t', "#011"),
        format!("\0\0\0{TRACE}"),
        each_line(|line| format!("Dec 25 19:09:36 host tomcat10[812]: {}", line.replace('\t', "#011"))),
        each_line(|line| format!("\x1b[36mweb-1  |\x1b[0m 2026-12-25T19:09:36.1Z \x1b[31m{line}\x1b[0m")),
        each_line(|line| format!("19:09:36.101 [main] ERROR shop.Stderr - {line}")),
        each_line(|line| format!(r#"{{"log":{},"stream":"stderr"}}"#, json(&format!("{line}\n")))),
        format!(r#"{{"level":"ERROR","message":"no luck","stack_trace":{}}}"#, json(TRACE)),
    ] {
        let sorted = |log: &str| outline(log).into_iter().collect::<std::collections::BTreeSet<_>>();
        assert_eq!(sorted(&log), sorted(TRACE), "{log}");
    }
}

const CHAIN: &str = "\
a.StartException: no start
\tat shop.Main.start(Main.java:9)
\tat shop.Main.main(Main.java:3)
Caused by: java.lang.NoClassDefFoundError: a/B
\tat shop.Files.open(Files.java:2)
\tat shop.Main.main(Main.java:3)
";

/// `CHAIN` as each encoder writes it, in a record that names /shop.
fn json_records() -> Vec<Value> {
    let message = "Servlet [s] in web application [/shop] threw load() exception";
    let (outer, inner) = ("a.StartException", "java.lang.NoClassDefFoundError");
    let frames = |keys: [&str; 4], calls: &[(&str, &str, u32)]| -> Value {
        let frame = |&(class, method, line): &(&str, &str, u32)| json!({ keys[0]: class, keys[1]: method, keys[2]: "Any.java", keys[3]: line });
        calls.iter().map(frame).collect()
    };
    let (short, long) = (["class", "method", "file", "line"], ["className", "methodName", "fileName", "lineNumber"]);
    let start = [("shop.Main", "start", 9), ("shop.Main", "main", 3)];
    let open = [("shop.Files", "open", 2), ("shop.Main", "main", 3)];
    let lines: Vec<_> = CHAIN.lines().collect();
    let tomcats: Vec<_> = lines.iter().map(|line| line.replace("\tat", "").replace("Caused by: ", "")).collect();
    let log4j_cause = json!({"name": inner, "message": "a/B", "commonElementCount": 1, "extendedStackTrace": frames(short, &open[..1])});
    let logback_cause = json!({"className": inner, "message": "a/B", "stepArray": frames(long, &open)});
    let jboss_cause = json!({"exception": {"exceptionType": inner, "message": "a/B", "frames": frames(short, &open)}});
    vec![
        json!({"level": "SEVERE", "class": "org.apache.catalina.core.StandardContext", "message": message, "throwable": tomcats}),
        json!({"level": "ERROR", "message": message, "thrown":
            {"name": outer, "message": "no start", "extendedStackTrace": frames(short, &start), "cause": log4j_cause}}),
        json!({"message": message, "thrown": {"name": outer, "message": "no start", "extendedStackTrace": CHAIN}}),
        json!({"formattedMessage": message, "throwable":
            {"className": outer, "message": "no start", "stepArray": frames(long, &start), "cause": logback_cause}}),
        json!({"message": message, "exception":
            {"exceptionType": outer, "message": "no start", "frames": frames(short, &start), "causedBy": jboss_cause}}),
        json!({"@version": "1", "message": message, "stack_trace": CHAIN}),
        json!({"message": message, "exception": {"exception_class": outer, "stacktrace": CHAIN}}),
        json!({"message": message, "error.type": outer, "error.message": "b.OldException: x", "error.stack_trace": CHAIN}),
        json!({"message": message, "log": {"level": "error"}, "error": {"type": outer, "stack_trace": lines}}),
        json!({"body": message, "attributes": {"exception.type": outer, "exception.stacktrace": CHAIN}}),
        json!({"short_message": message, "full_message": CHAIN}),
    ]
}

#[test]
fn every_json_encoder_gives_the_trace_and_the_webapp() {
    let docker = |text: &str| json!({"log": text, "stream": "stdout"}).to_string() + "\n";
    for record in json_records() {
        let (compact, pretty) = (record.to_string(), format!("{record:#}\n"));
        let padded = compact.replacen('{', &format!("{{\"pad\":\"{}\",", "x".repeat(20_000)), 1) + "\n";
        for log in [
            format!("{compact}\n"),
            format!("2026-12-25T19:09:36.1Z stdout F {compact}\r\n"),
            format!("{{\"message\":\"up\"}}{compact}"),
            json!({"counts": vec![u64::MAX; 200]}).to_string().repeat(300) + &compact,
            format!("[\n{{\n  \"message\": \"up\"\n}}\n, {pretty}]\n"),
            docker(&format!("{compact}\n")),
            docker(&padded[..16_384]) + &docker(&padded[16_384..]),
            pretty.split_inclusive('\n').map(docker).collect(),
        ] {
            assert_eq!(outline(&log), outline(CHAIN), "{compact}");
            assert_eq!(read(&log).traces[0].named_webapp.as_deref(), Some("/shop"), "{compact}");
        }
    }
}

#[test]
fn json_in_a_plain_log_hides_nothing() {
    assert_eq!(outline(format!("{{\n  not closed\n{CHAIN}")), outline(CHAIN));
    let log = read("a.HttpException: 400 {\"error\":\"no\"}\n\tat shop.Main.get(Main.java:1)");
    assert_eq!(log.traces[0].chain[0].class, "a.HttpException");
}

#[test]
fn a_cause_on_a_later_line_of_the_message_is_joined() {
    let missing = "java.lang.ClassNotFoundException: a.B";
    for rest in [
        format!("\n - with linked exception:\n[{missing}]"),
        format!("\n - with linked exception:\n[a.BindException\n - with linked exception:\n[{missing}]]"),
        format!(";\n  nested exception is:\n\t{missing}"),
        format!("\nException Description: no class\nInternal Exception: {missing}"),
    ] {
        let trace = format!("a.BindException: none{rest}\n\tat shop.Main.start(Main.java:9)\n");
        for log in [trace.clone(), format!("{trace}Caused by: {missing}\n")] {
            let [found] = &outline(&log)[..] else { panic!("{log}") };
            assert_eq!(found.replace("none;", "none"), format!(r#"a.BindException: none ["start"] <- {missing} []"#));
        }
    }
}

#[test]
fn an_exception_that_a_remark_names_is_no_failure() {
    let missing = "java.lang.ClassNotFoundException: a.B";
    for remark in [
        format!("INFO: Cluster RuleSet not found due to [{missing}]. Cluster configuration disabled."),
        format!("25-Dec-2026 19:09:36 INFO [main] a.Probe.run No native transport: {missing}"),
        format!("19:09:36 DEBUG a.Probe - falling back ({missing})"),
        "情報: [java.lang.ClassNotFoundException: org.apache.catalina.ha.ClusterRuleSet]".to_owned(),
    ] {
        assert!(read(&remark).traces.is_empty(), "{remark}");
    }
    for failure in [
        format!("INFO   | jvm 1    | {missing}"),
        format!("INFO: {missing}"),
        format!("INFO | jvm 1 | SEVERE: the start failed with {missing}"),
        format!("INFO: the start failed with {missing}\n\tat shop.Main.start(Main.java:9)"),
    ] {
        assert_eq!(read(&failure).traces.len(), 1, "{failure}");
    }
}

#[test]
fn quoted_exceptions_are_causes() {
    for line in [
        "a.BeanException: no bean; nested exception is a.OtherException: x; nested exception is java.lang.NoClassDefFoundError: a/B",
        "javax.naming.NamingException: no factory [Root exception is java.lang.NoClassDefFoundError: a/B]",
        "java.lang.ExceptionInInitializerError: Exception java.lang.NoClassDefFoundError: a/B [in thread \"main\"]",
        "threw exception [java.lang.RuntimeException: x] with root cause\njava.lang.NoClassDefFoundError: a/B",
    ] {
        let [trace] = &read(line).traces[..] else { panic!("{line}") };
        assert_eq!(trace.chain.last().unwrap().to_string(), "java.lang.NoClassDefFoundError: a/B");
    }
}

#[test]
fn a_repeated_failure_is_kept_once() {
    let trace = |n| format!("a.RequestException: order {n}\nCaused by: java.lang.LinkageError: loader @{n:08x}\n");
    let log = read((0..2000).map(trace).collect::<String>());
    let [trace] = &log.traces[..] else { panic!("{:?}", log.traces) };
    assert_eq!((trace.line, trace.last_line, trace.count), (1, 3999, 2000));
}

#[test]
fn other_exceptions_do_not_crowd_out_the_telling_ones() {
    let noise: String = (0..MOST_DISTINCT + 7).map(|n| format!("a.OrderException: order {n}\n")).collect();
    let log = read(noise + "java.lang.NoClassDefFoundError: a/B");
    assert_eq!((log.passed_over, &*log.traces.last().unwrap().chain[0].message), (7, "a/B"));
}

#[test]
fn the_log_tells_the_webapp() {
    let trace = "java.lang.LinkageError: x\n\tat org.apache.catalina.core.StandardContext.startInternal(S.java:1)\n";
    for (before, after, webapp) in [
        ("Servlet.service() for servlet [s] in context with path [] threw exception", "", "/"),
        ("ERROR o.a.c.c.C.[.[.[/shop].[jsp] - failed", "", "/shop"),
        ("ERROR org.apache.catalina.core.ContainerBase.[Catalina].[localhost].[/shop] - failed", "", "/shop"),
        (r"Error deploying web application archive [C:\webapps\a#b##2.war]", "", "/a/b##2"),
        ("Deploying web application directory [/srv/webapps/ROOT]\nSEVERE: listener", "", "/"),
        ("SEVERE: listener", "Context [/blog] startup failed due to previous errors", "/blog"),
    ] {
        let trace = read(format!("{before}\n{trace}{after}")).traces.remove(0);
        assert_eq!(trace.named_webapp.or(trace.starting_webapp).as_deref(), Some(webapp), "{before}");
    }
}

#[test]
fn the_end_of_a_very_long_line_is_read() {
    assert_eq!(outline(format!("{} {CHAIN}", "x".repeat(3 * lines::LONGEST_LINE + 500))), outline(CHAIN));
}

#[test]
fn a_log_may_be_cut_anywhere() {
    let log = TRACE.replace("start", "stärt");
    for at in 0..log.len() {
        let (head, tail) = log.as_bytes().split_at(at);
        assert!([head, tail, &[tail, head].concat()].iter().all(|part| read(part).traces.len() <= 4));
    }
}

#[test]
fn a_gzipped_log_reads_as_its_text() {
    let gzipped = || flate2::read::GzEncoder::new(TRACE.as_bytes(), flate2::Compression::fast());
    let mut joined = Vec::new();
    gzipped().chain(gzipped()).read_to_end(&mut joined).unwrap();
    assert_eq!(outline(&joined), outline(TRACE));
    assert_eq!(read(&joined).traces[0].count, 2);
    assert!(Log::read(&joined[..joined.len() - 20]).is_err());
}

#[test]
fn a_log_that_is_compressed_otherwise_is_refused() {
    for (start, command) in [(&b"PK\x03\x04\x14"[..], "unzip"), (b"\xfd7zXZ\0", "xzcat")] {
        assert!(Log::read(start).is_err_and(|error| error.to_string().contains(command)));
    }
}
