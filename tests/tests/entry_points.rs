//! The entries that are listed for an application. Frameworks that Debian lacks are stood in for by their names.

use catalina::Overrides;
use deployment::{Action, Container, Entry, Guard};
use loader::Library;
use wholoads_tests::{Fixture, Jdk, Tomcat};

/// One line for each entry of the only application, then one for each problem.
fn listed(name: &str, sections: &str) -> Vec<String> {
    let fixture = Fixture::parse(&format!("listed/{name}"), &format!("tomcat 10.1\nreal /a ok\n{sections}")).unwrap();
    let tomcat = fixture.platforms()[0].tomcat;
    let mut overrides = Overrides::default();
    overrides.jdk = Some(Jdk::find(17).unwrap().home);
    overrides.home = Some(Tomcat::home(tomcat).unwrap());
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
    let guard = |guard: &Guard| match guard {
        Guard::Unknown(_) => " perhaps".to_owned(),
        known => format!(" {known:?}"),
    };
    let guards: String = entry.guards.iter().map(guard).collect();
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

const SPRING_BOOT: &str = r#"--- java spring at /a
package org.springframework.web; public interface WebApplicationInitializer { default void onStartup() {} }
package org.springframework.web; import jakarta.servlet.*;
@jakarta.servlet.annotation.HandlesTypes(WebApplicationInitializer.class)
public class SpringServletContainerInitializer implements ServletContainerInitializer {
  public void onStartup(java.util.Set<Class<?>> types, ServletContext context) {} }
package org.springframework.boot.web.servlet.support;
public abstract class SpringBootServletInitializer implements org.springframework.web.WebApplicationInitializer {}
package org.springframework.stereotype; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface Component {}
package org.springframework.context.annotation; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface ComponentScan {}
package org.springframework.context.annotation; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface Bean {}
package org.springframework.context.annotation; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface Conditional { Class<?>[] value(); }
package org.springframework.boot.autoconfigure; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface EnableAutoConfiguration {}
package org.springframework.boot.autoconfigure; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) @EnableAutoConfiguration @org.springframework.context.annotation.ComponentScan
public @interface SpringBootApplication { Class<?>[] exclude(); }
package org.springframework.boot.autoconfigure.condition; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface ConditionalOnClass { String[] name(); }
package auto; @org.springframework.boot.autoconfigure.condition.ConditionalOnClass(name = "gone.Mailer") public class Mail {}
package auto; public class Excluded {}
package auto; import org.springframework.context.annotation.*;
@org.springframework.boot.autoconfigure.condition.ConditionalOnClass(name = "auto.Mail") public class Web {
  @Bean Object always() { return null; }
  @Bean @Conditional(Object.class) Object sometimes() { return null; } }
@file META-INF/services/jakarta.servlet.ServletContainerInitializer
org.springframework.web.SpringServletContainerInitializer
@file META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports
auto.Mail
auto.Excluded
auto.Web
--- java own at /a:classes
package own; @org.springframework.boot.autoconfigure.SpringBootApplication(exclude = auto.Excluded.class) public class Shop {}
package own.stock; @org.springframework.stereotype.Component public class Store {}
package elsewhere; @org.springframework.stereotype.Component public class Unscanned {}
--- file webapps/a/META-INF/MANIFEST.MF
Start-Class: own.Shop
"#;

#[test]
fn spring_boot_scans_and_auto_configures_under_conditions() {
    let mut lines = listed("boot", &format!("{SPRING_BOOT}{BOOT_INITIALIZER}"));
    lines.retain(|line| !line.contains("Introspect"));
    assert_lines(
        &lines,
        "Spring bean",
        &[
            "Startup Fatal Spring bean own.Shop ()",
            "Startup Fatal Spring bean auto.Web () ClassPresent(\"auto/Mail\")",
            "Startup Fatal Spring bean own.stock.Store ()",
            "Startup Fatal Spring bean auto.Web (always) ClassPresent(\"auto/Mail\")",
            "Startup Fatal Spring bean auto.Web (sometimes) ClassPresent(\"auto/Mail\") perhaps",
        ],
    );
}

const BOOT_INITIALIZER: &str = "--- java start at /a:classes
package own; public class Start extends org.springframework.boot.web.servlet.support.SpringBootServletInitializer {
  Class<?> source() { return Shop.class; } }
";

#[test]
fn spring_boots_conditions_load_their_classes() {
    let conditions = r#"--- java absent
package gone; public class Base {}
--- java conditions at /a
package org.springframework.boot.autoconfigure.condition; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface ConditionalOnMissingClass { String[] value(); }
package org.springframework.boot.autoconfigure.condition; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface ConditionalOnBean { Class<?>[] value() default {}; String[] type() default {}; }
package org.springframework.boot.autoconfigure.condition; import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface ConditionalOnSingleCandidate { Class<?> value(); }
package half; public class Orphan extends gone.Base {}
package half; public interface Reactive { gone.Base get(); }
package half; public interface Sound { String[] get(byte[] key); }
package more; import org.springframework.boot.autoconfigure.condition.*;
@ConditionalOnClass(name = "half.Orphan") public class OnOrphan {}
package more; import org.springframework.boot.autoconfigure.condition.*;
@ConditionalOnMissingClass("half.Orphan") public class WithoutOrphan {}
package more; import org.springframework.boot.autoconfigure.condition.*;
@ConditionalOnBean(type = "gone.Base") public class OnAbsentBean {}
package more; import org.springframework.boot.autoconfigure.condition.*;
@ConditionalOnSingleCandidate(half.Reactive.class) public class OnImpossibleBean {}
package more; import org.springframework.boot.autoconfigure.condition.*;
@ConditionalOnBean(half.Sound.class) public class OnPossibleBean {}
@file META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports
more.OnOrphan
more.WithoutOrphan
more.OnAbsentBean
more.OnImpossibleBean
more.OnPossibleBean
"#;
    let mut lines = listed("boot-conditions", &format!("{SPRING_BOOT}{BOOT_INITIALIZER}{conditions}"));
    lines.retain(|line| !line.contains("Introspect"));
    assert_lines(
        &lines,
        "more.",
        &["Startup Fatal Spring bean more.WithoutOrphan ()", "Startup Fatal Spring bean more.OnPossibleBean ()"],
    );
}

#[test]
fn spring_needs_expressions_and_boot_a_yaml_parser_unless_told_otherwise() {
    let own = "--- java internals at /a
package org.springframework.context.expression; public class StandardBeanExpressionResolver {}
package org.springframework.boot.env; class OriginTrackedYamlLoader {}
";
    let lines = |name, files: &str| listed(name, &format!("{SPRING_BOOT}{BOOT_INITIALIZER}{own}{files}"));
    let yaml = "--- file webapps/a/WEB-INF/classes/application.yml\nshop: open\n";
    let parser = "Startup Fatal YAML parser org.yaml.snakeyaml.Yaml Load";

    let plain = lines("boot-yaml", yaml);
    assert_lines(&plain, "YAML", &[parser]);
    let resolver = "org.springframework.context.expression.StandardBeanExpressionResolver";
    assert_lines(&plain, "resolver", &[&format!("Startup Fatal Spring's expression resolver {resolver} ()")]);

    let without = lines("boot-bare", "--- file webapps/a/WEB-INF/classes/spring.properties\nspring.spel.ignore=true\n");
    assert_lines(&without, "YAML", &[]);
    assert_lines(&without, "resolver", &[]);

    let renamed = "--- file webapps/a/WEB-INF/web.xml
<web-app><context-param><param-name>spring.config.name</param-name><param-value>shop</param-value></context-param></web-app>";
    assert_lines(&lines("boot-renamed", &format!("{yaml}{renamed}")), "YAML", &[&format!("{parser} perhaps")]);
}

#[test]
fn jersey_needs_one_injection_manager() {
    let lines = |name, factories: &str| {
        let jersey = "--- file webapps/a/WEB-INF/web.xml
<web-app><servlet><servlet-name>s</servlet-name><servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
<load-on-startup>1</load-on-startup></servlet></web-app>
--- java jersey at /a
package org.glassfish.jersey.servlet; public class ServletContainer extends jakarta.servlet.http.HttpServlet {}
package org.glassfish.jersey.internal.inject; public interface InjectionManagerFactory {}
package org.glassfish.jersey.inject.hk2; public class Hk2InjectionManagerFactory {}
@file META-INF/services/org.glassfish.jersey.internal.inject.InjectionManagerFactory";
        listed(name, &format!("{jersey}\n{factories}\n"))
    };
    assert_lines(&lines("jersey-none", "# none"), "Injection", &["Broken: Jersey finds no InjectionManagerFactory"]);

    let hk2 = "org.glassfish.jersey.inject.hk2.Hk2InjectionManagerFactory";
    let locator =
        "Startup Logged HK2's service locator org.jvnet.hk2.external.generator.ServiceLocatorGeneratorImpl Load";
    assert_lines(&lines("jersey-one", hk2), "locator", &[locator]);
    assert_lines(&lines("jersey-two", &format!("{hk2}\nown.Factory")), "locator", &[&format!("{locator} perhaps")]);
}

#[test]
fn a_persistence_unit_may_need_its_driver_and_proxies() {
    let lines = listed(
        "jpa",
        r#"--- java own at /a:classes
package jakarta.persistence; public class Persistence {}
package org.hibernate.bytecode.internal.bytebuddy; public class ByteBuddyState {}
@file META-INF/persistence.xml
<persistence><persistence-unit><properties><property name="jakarta.persistence.jdbc.user" value="own.user"/>
<property name="jakarta.persistence.jdbc.driver" value="own.Driver"/></properties></persistence-unit></persistence>
"#,
    );
    assert_lines(&lines, "own.", &["Startup Fatal JDBC driver own.Driver Initialise perhaps"]);
    assert_lines(&lines, "Buddy", &["Startup Fatal Hibernate's proxy generator net.bytebuddy.ByteBuddy Load perhaps"]);
}

#[test]
fn spring_boot_without_an_initializer_never_starts() {
    let expected = "Skipped: own.Shop never starts here, since no class extends SpringBootServletInitializer";
    assert_lines(&listed("boot-unstarted", SPRING_BOOT), "own.", &[expected]);
}

#[test]
fn jax_rs_resources_wait_for_a_request() {
    let lines = listed(
        "jax-rs",
        r#"--- java jersey at /a
package org.glassfish.jersey.servlet; public class ServletContainer extends jakarta.servlet.http.HttpServlet {}
package jakarta.ws.rs; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface Path {}
package jakarta.ws.rs; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface HttpMethod {}
package jakarta.ws.rs; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) @HttpMethod public @interface GET {}
--- java own at /a:classes
package own.api; @jakarta.ws.rs.Path public class Orders { @jakarta.ws.rs.GET public void list() {} public void unused() {} }
package own.apiary; @jakarta.ws.rs.Path public class Bees {}
--- file webapps/a/WEB-INF/web.xml
<web-app><servlet><servlet-name>s</servlet-name><servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
<init-param><param-name>jersey.config.server.provider.packages</param-name><param-value>own.api</param-value></init-param>
<init-param><param-name>jakarta.ws.rs.Application</param-name><param-value>own.Api</param-value></init-param>
<load-on-startup>1</load-on-startup></servlet></web-app>
"#,
    );
    let application = "Startup Logged JAX-RS application own.Api (getClasses getSingletons)";
    assert_lines(&lines, "JAX-RS", &[application, "Request Logged JAX-RS resource own.api.Orders (list)"]);
}

#[test]
fn configuration_counts_only_if_its_library_is_there() {
    let lines = listed(
        "configuration",
        r#"--- debian logback-classic,logback-core at /a
--- java own at /a:classes
package jakarta.persistence; public class Persistence {}
@file logback.xml
<configuration><appender class="own.Appender"><encoder class="${encoder}"/></appender></configuration>
@file log4j.properties
log4j.appender.out = own.Unread
@file logging.properties
handlers = 1shop.own.Handler
@file META-INF/persistence.xml
<persistence><persistence-unit><class> own.Order </class></persistence-unit></persistence>
"#,
    );
    assert_lines(
        &lines,
        "own.",
        &[
            "Startup Fatal entity own.Order Introspect perhaps",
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
