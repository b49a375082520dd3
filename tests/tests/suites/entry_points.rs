//! The entries that are listed for an application. The field suite tests the rules for real frameworks.

use catalina::Overrides;
use deployment::{Action, Container, Entry};
use loader::Library;
use wholoads_tests::{Fixture, Jdk, Tomcat};

/// One line for each entry of the only application, then one for each problem.
fn listed(name: &str, sections: &str) -> Vec<String> {
    let fixture = Fixture::parse(&format!("listed/{name}"), &format!("tomcat 10.1\nreal /a ok\n{sections}")).unwrap();
    let tomcat = fixture.platforms()[0].tomcat;
    let overrides = Overrides {
        jdk: Some(Jdk::find(17).unwrap().home),
        home: Some(Tomcat::home(tomcat).unwrap()),
        ..Overrides::default()
    };
    let base = fixture.build(tomcat).unwrap().base;
    let deployment = catalina::Tomcat::open(&base, &overrides, &Library::new()).unwrap().deploy(&[]).unwrap();
    let application = &deployment.applications[0];
    let problems = application.problems.iter().map(|problem| format!("{:?}: {}", problem.kind, problem.summary));
    application.entries.iter().map(describe).chain(problems).collect()
}

fn describe(entry: &Entry) -> String {
    let action = match &entry.action {
        Action::Use(calls) | Action::CallStatic(calls) => {
            format!("({})", calls.iter().map(|call| call.name.as_str()).collect::<Vec<_>>().join(" "))
        }
        other => format!("{other:?}"),
    };
    let guards = " perhaps".repeat(entry.guards.len());
    format!("{:?} {:?} {} {} {action}{guards}", entry.phase, entry.on_failure, entry.role, entry.class.dotted())
}

#[track_caller]
fn assert_lines(lines: &[String], containing: &str, expected: &[&str]) {
    let found: Vec<_> = lines.iter().filter(|line| line.contains(containing)).collect();
    assert_eq!(found, expected, "among {lines:#?}");
}

#[test]
fn components_start_in_tomcats_order() {
    let lines = listed(
        "order",
        r#"--- java own at /a:classes
package own; public class Page extends jakarta.servlet.http.HttpServlet {}
package own; public class Late extends Page {}
package own; public class Lazy extends Page {}
package own; @jakarta.servlet.annotation.WebListener public class Second implements jakarta.servlet.ServletContextListener {}
package own; public class First extends Second {}
package own; public class Third extends Second {}
package own; public class Fourth extends Second {}
--- java a at /a
@file META-INF/web-fragment.xml
<web-fragment><ordering><after><others/></after></ordering>
<listener><listener-class>own.Fourth</listener-class></listener></web-fragment>
--- java b at /a
@file META-INF/web-fragment.xml
<web-fragment><listener><listener-class>own.Third</listener-class></listener></web-fragment>
--- file webapps/a/WEB-INF/web.xml
<web-app><servlet><servlet-name>a</servlet-name><servlet-class>own.Lazy</servlet-class></servlet>
<servlet><servlet-name>b</servlet-name><servlet-class>own.Late</servlet-class><load-on-startup>2</load-on-startup></servlet>
<servlet><servlet-name>c</servlet-name><servlet-class>own.Page</servlet-class><load-on-startup> 0 </load-on-startup></servlet>
<listener><listener-class>own.First</listener-class></listener></web-app>
"#,
    );
    assert_lines(
        &lines,
        "nit",
        &[
            "Startup Fatal listener own.First (contextInitialized)",
            "Startup Fatal listener own.Second (contextInitialized)",
            "Startup Fatal listener own.Third (contextInitialized)",
            "Startup Fatal listener own.Fourth (contextInitialized)",
            "Startup Logged servlet own.Page (init init)",
            "Startup Logged servlet own.Late (init init)",
            "Request Logged servlet own.Lazy (init init) perhaps",
        ],
    );
}

#[test]
fn configuration_counts_only_if_its_library_is_there() {
    let lines = listed(
        "configuration",
        r#"--- debian logback-classic,logback-core at /a
--- java own at /a:classes
@file logback.xml
<configuration><appender class="own.Appender"><encoder class="${encoder}"/></appender></configuration>
@file log4j.properties
log4j.appender.out = own.Unread
@file logging.properties
handlers = 1shop.own.Handler
"#,
    );
    assert_lines(
        &lines,
        "own.",
        &[
            "Startup Fatal Logback component own.Appender () perhaps",
            "Startup Fatal logging handler own.Handler () perhaps",
        ],
    );
}

#[test]
fn users_add_frameworks() {
    let lines = listed(
        "own-rules",
        r#"--- java own at /a:classes
package own; @jakarta.servlet.annotation.WebListener public class Scheduler implements jakarta.servlet.ServletContextListener {}
--- file webapps/a/WEB-INF/jobs.xml
<jobs><job class="own.Report"/><note class="own.Unread"/></jobs>
--- file conf/wholoads.toml
[[framework]]
name = "Scheduler"
started_by = ["own.Scheduler"]
load = [{ role = "job", files = ["/WEB-INF/jobs*.xml"], xml = ["job/@class"], calls = ["run"] }]

[[framework]]
name = "Never started"
started_by = ["own.Other"]
load = [{ role = "job", classes = ["own.Idle"] }]
"#,
    );
    assert_lines(&lines, "job", &["Startup Fatal job own.Report (run)"]);
}

/// What is listed for a Spring context with `count` beans, each made from its number and the next, and one more.
fn listed_for_chain(name: &str, count: usize, bean: fn(usize, usize) -> String) -> Vec<String> {
    let beans: String = (0..count).map(|number| bean(number, number + 1)).collect();
    let sections = format!(
        r#"--- debian spring3-core,spring3-beans,spring3-context,spring3-web,commons-logging at /a
--- file webapps/a/WEB-INF/beans.xml
<beans>{beans}<bean id="b{count}" class="java.util.ArrayList" lazy-init="true"/></beans>
--- file conf/wholoads.toml
[[framework]]
name = "Spring"
spring = {{ default_location = "/WEB-INF/beans.xml" }}
"#
    );
    listed(&format!("{name}-{count}"), &sections)
}

#[test]
fn a_chain_of_beans_past_its_limit_is_not_checked() {
    let too_long = "Unchecked: this bean is not checked, since it has more than 64 parents or factories in a row";
    let child = |number, next| format!(r#"<bean id="b{number}" parent="b{next}"/>"#);
    assert_lines(&listed_for_chain("parents", 64, child), "Unchecked", &[]);
    assert_lines(&listed_for_chain("parents", 65, child), "Unchecked", &[too_long]);

    let product = |number, next| format!(r#"<bean id="b{number}" factory-bean="b{next}" factory-method="clone"/>"#);
    assert_lines(&listed_for_chain("factories", 64, product), "Unchecked", &[]);
    assert_lines(&listed_for_chain("factories", 65, product), "Unchecked", &[too_long]);

    let too_deep = "Unchecked: this bean is not checked, since it is more than 100 dependencies deep";
    let user = |number, next| {
        let is_lazy = number > 0;
        let argument = format!(r#"<constructor-arg ref="b{next}"/>"#);
        format!(r#"<bean id="b{number}" class="java.util.ArrayList" lazy-init="{is_lazy}">{argument}</bean>"#)
    };
    assert_lines(&listed_for_chain("dependencies", 100, user), "Unchecked", &[]);
    assert_lines(&listed_for_chain("dependencies", 101, user), "Unchecked", &[too_deep]);
}
