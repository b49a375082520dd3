//! How a webapp's loader delegates: `WebappClassLoaderBase`.

use loader::{Exception, Failure, LoaderId, Lookup, Name, Policy, Steps};

use crate::version::Rules;

const TOMCAT_PACKAGES: [&str; 7] = ["catalina/", "coyote/", "el/", "jasper/", "juli/", "naming/", "tomcat/"];
const REPLACEABLE_TOMCAT_PACKAGE: &str = "tomcat/jdbc/";

#[derive(Debug)]
pub(crate) struct WebappPolicy {
    pub(crate) parent: LoaderId,
    pub(crate) delegate: bool,
    pub(crate) rules: &'static Rules,
    pub(crate) swallows_linkage_errors: bool,
}

impl WebappPolicy {
    /// Why the parent is asked first for this class or resource, if it is.
    fn reason_to_delegate(&self, name: &str) -> Option<&'static str> {
        let is_tomcats = name.strip_prefix("org/apache/").is_some_and(|rest| {
            TOMCAT_PACKAGES.iter().any(|package| rest.starts_with(package))
                && !rest.starts_with(REPLACEABLE_TOMCAT_PACKAGE)
        });
        let is_api = self.rules.api_packages.iter().any(|package| name.starts_with(package))
            && !name.starts_with(self.rules.jstl_package);
        if self.delegate {
            Some("parent first, since delegate is true")
        } else if is_tomcats {
            Some("parent first for Tomcat's own packages")
        } else {
            is_api.then_some("parent first for the APIs that Tomcat implements")
        }
    }

    fn own_and_parent(&self, name: &str, parent: Lookup, steps: &mut Steps) {
        match self.reason_to_delegate(name) {
            Some(reason) => steps.then(parent, reason).then(Lookup::Own, "own sources"),
            None => steps.then(Lookup::Own, "own sources first").then(parent, "parent last"),
        };
    }
}

impl Policy for WebappPolicy {
    fn describe(&self) -> String {
        if self.delegate { "parent-first" } else { "child-first" }.to_owned()
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        steps.then(Lookup::Probe(LoaderId::PLATFORM), "Java SE classes cannot be replaced");
        self.own_and_parent(class, Lookup::AskThroughJvm(self.parent), steps);
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        self.own_and_parent(path, Lookup::Ask(self.parent), steps);
    }

    fn own_resource_path<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path.trim_start_matches('/'))
    }

    fn refusal_once_stopped(&self, name: &str) -> Option<String> {
        Some(format!(
            "Illegal access: this web application instance has been stopped already. Could not load [{name}]. The \
             following stack trace is thrown for debugging purposes as well as to attempt to terminate the thread \
             which caused the illegal access."
        ))
    }

    fn definition_failed(&self, class: Name, failure: Failure) -> Failure {
        match &failure.message {
            Some(message) if failure.exception == Exception::UNSUPPORTED_CLASS_VERSION => {
                let message = format!("{message} (unable to load class [{}])", class.dotted());
                Failure::new(failure.exception, message, failure.cause.clone())
            }
            // The cause stays, since that is what has to be cured.
            _ if self.swallows_linkage_errors
                && failure.exception.as_str().ends_with("Error")
                && failure.exception != Exception::STACK_OVERFLOW =>
            {
                Failure::new(Exception::CLASS_NOT_FOUND, class.dotted(), failure.cause.clone())
            }
            _ => failure,
        }
    }
}

#[cfg(test)]
mod tests {
    use loader::Cause;
    use settings::TomcatVersion::{self, V8_5, V9, V10_1, V11};

    use super::*;

    fn policy(version: TomcatVersion) -> WebappPolicy {
        let rules = Rules::of(version);
        WebappPolicy { parent: LoaderId::SYSTEM, delegate: false, rules, swallows_linkage_errors: false }
    }

    #[test]
    fn the_filter_follows_the_version() {
        for (name, on_javax, on_jakarta) in [
            ("javax/servlet/Servlet", true, false),
            ("jakarta/servlet/Servlet", false, true),
            ("javax/websocket/Session", true, true),
            ("javax/servlet/jsp/jstl/core/Config", false, false),
            ("jakarta/servlet/jsp/jstl/core/Config", false, false),
            ("org/apache/juli/logging/Log", true, true),
            ("org/apache/tomcat/jdbc/pool/DataSource", false, false),
            ("org/apache/elastic/Band", false, false),
        ] {
            for (version, expected) in [(V8_5, on_javax), (V9, on_javax), (V10_1, on_jakarta), (V11, on_jakarta)] {
                assert_eq!(policy(version).reason_to_delegate(name).is_some(), expected, "{name} on {version}");
            }
        }
    }

    #[test]
    fn a_resource_is_not_probed_in_the_jdk_as_a_class_is() {
        let (policy, parent) = (policy(V10_1), LoaderId::SYSTEM);
        let [mut class, mut resource, mut expected_class, mut expected_resource] = <[Steps; 4]>::default();
        policy.class_steps("shop/Cart", &mut class);
        policy.resource_steps("shop/cart.xml", &mut resource);
        expected_class
            .then(Lookup::Probe(LoaderId::PLATFORM), "Java SE classes cannot be replaced")
            .then(Lookup::Own, "own sources first")
            .then(Lookup::AskThroughJvm(parent), "parent last");
        expected_resource.then(Lookup::Own, "own sources first").then(Lookup::Ask(parent), "parent last");
        assert_eq!((class, resource), (expected_class, expected_resource));
        assert_eq!(policy.own_resource_path("/shop/cart.xml"), Some("shop/cart.xml"));
    }

    #[test]
    fn only_linkage_errors_are_swallowed_and_only_where_tomcat_does() {
        let malformed = Exception::named("java.lang.ClassFormatError");
        let refused = Exception::named("java.lang.SecurityException");
        for (swallows_linkage_errors, thrown, exception, message) in [
            (false, malformed, malformed, "bad"),
            (true, malformed, Exception::CLASS_NOT_FOUND, "a.B"),
            (true, refused, refused, "bad"),
            (true, Exception::STACK_OVERFLOW, Exception::STACK_OVERFLOW, "bad"),
            (
                true,
                Exception::UNSUPPORTED_CLASS_VERSION,
                Exception::UNSUPPORTED_CLASS_VERSION,
                "bad (unable to load class [a.B])",
            ),
        ] {
            let policy = WebappPolicy { swallows_linkage_errors, ..policy(V9) };
            let failure = policy.definition_failed(Name::new("a/B"), Failure::new(thrown, "bad", Cause::Other));
            assert_eq!(failure, Failure::new(exception, message, Cause::Other));
        }
    }
}
