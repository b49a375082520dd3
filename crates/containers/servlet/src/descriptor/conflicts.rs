//! What two fragments may not disagree on, unless `web.xml` settles it (Servlet 8.2.3).

use deployment::{Place, Problem, ProblemKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parse::Parser;
use super::{Component, Descriptor};
use deployment::xml::Element;

/// Elements that declare a JNDI entry, with the child that holds its name.
const RESOURCES: [(&str, &str); 8] = [
    ("ejb-local-ref", "ejb-ref-name"),
    ("ejb-ref", "ejb-ref-name"),
    ("env-entry", "env-entry-name"),
    ("message-destination", "message-destination-name"),
    ("message-destination-ref", "message-destination-ref-name"),
    ("resource-env-ref", "resource-env-ref-name"),
    ("resource-ref", "res-ref-name"),
    ("service-ref", "service-ref-name"),
];

/// Something that an application has at most one of.
#[derive(Clone)]
pub(super) struct Setting {
    /// In words: `the context parameter mode`.
    pub(super) subject: String,
    /// `web.xml` settles it by having a setting of the same group.
    pub(super) group: String,
    value: Value,
    /// The paths in it that must start with a slash, each with what Tomcat calls it.
    pub(super) paths: Vec<(&'static str, String)>,
    pub(super) place: Place,
}

#[derive(Clone, PartialEq)]
enum Value {
    Text(String),
    /// Tomcat does not compare the two, and refuses even equal ones.
    NeverEqual,
    /// Tomcat takes the first.
    AlwaysEqual,
}

impl Parser<'_, '_> {
    /// The settings that a child of the root element makes.
    pub(super) fn settings(&self, element: &Element) -> Vec<Setting> {
        let setting = |subject: String, value: Value| Setting {
            group: subject.clone(),
            subject,
            value,
            paths: Vec::new(),
            place: element.place(self.file),
        };
        let pair = |of: &Element, what: &str, key: &str, value: &str| {
            Some(setting(format!("{what} {}", self.text(of, key)?), Value::Text(self.text(of, value)?)))
        };
        let pairs = |child: &str, what: &str, key: &str, value: &str| {
            element.children_named(child).filter_map(|it| pair(it, what, key, value)).collect()
        };
        let one = |what, key, value| Vec::from_iter(pair(element, what, key, value));
        let path = |of: &Element, what, child| Some((what, self.text(of, child)?));
        match element.name() {
            "context-param" => one("the context parameter", "param-name", "param-value"),
            "mime-mapping" => one("the MIME type of the extension", "extension", "mime-type"),
            "taglib" => one("the tag library", "taglib-uri", "taglib-location"),
            "jsp-config" => pairs("taglib", "the tag library", "taglib-uri", "taglib-location"),
            "locale-encoding-mapping-list" => pairs("locale-encoding-mapping", "the encoding of", "locale", "encoding"),
            "display-name" => vec![setting("<display-name>".to_owned(), Value::NeverEqual)],
            "error-page" => {
                let error = self.text(element, "exception-type").or(self.text(element, "error-code"));
                let subject = format!("the error page for {}", error.as_deref().unwrap_or("any error"));
                let paths = Vec::from_iter(path(element, "Error page location", "location"));
                vec![Setting { paths, ..setting(subject, Value::NeverEqual) }]
            }
            "login-config" => {
                let is_compared = self.scanner.app.rules.refuses_differing_logins;
                let value = if is_compared { self.contents(element) } else { Value::AlwaysEqual };
                let pages = [("Form login page", "form-login-page"), ("Form error page", "form-error-page")];
                let form = element.child("form-login-config");
                let paths = pages.into_iter().filter_map(|(what, child)| path(form?, what, child)).collect();
                vec![Setting { paths, ..setting("<login-config>".to_owned(), value) }]
            }
            "session-config" => {
                let cookie = element.children_named("cookie-config").flat_map(Element::children);
                let single = element.children_named("session-timeout").chain(cookie).map(|it| {
                    let name = self.text(it, "attribute-name").unwrap_or_else(|| format!("<{}>", it.name()));
                    setting(format!("the session's {name}"), self.contents(it))
                });
                let mut modes: Vec<_> = element.children_named("tracking-mode").map(Element::text).collect();
                modes.sort_unstable();
                let mut settings: Vec<_> = single.collect();
                if !modes.is_empty() {
                    settings.push(setting("the session's <tracking-mode>".to_owned(), Value::Text(modes.join(" "))));
                }
                settings
            }
            kind @ ("post-construct" | "pre-destroy") => {
                let what = format!("the {kind} method of");
                let found = pair(element, &what, "lifecycle-callback-class", "lifecycle-callback-method");
                Vec::from_iter(found.map(|setting| Setting { group: what, ..setting }))
            }
            kind => {
                let name = RESOURCES.iter().find(|(it, _)| *it == kind).and_then(|(_, name)| self.text(element, name));
                Vec::from_iter(name.map(|name| setting(format!("the {kind} {name}"), self.contents(element))))
            }
        }
    }

    /// All that an element says, in whatever order.
    fn contents(&self, element: &Element) -> Value {
        // Tomcat reads no injection targets in fragments.
        let said = element.descendants().filter(|it| !it.name().starts_with("injection-target"));
        let mut said: Vec<_> = said.map(|it| format!("{}={}", it.name(), self.scanner.expand(it.text()))).collect();
        said.sort_unstable();
        Value::Text(said.join("\n"))
    }
}

impl Descriptor {
    /// Adds the settings of `others` that this descriptor leaves open.
    pub(super) fn merge_settings(&mut self, others: &[Descriptor]) -> Result<(), Box<Problem>> {
        let settled: FxHashSet<String> = self.settings.iter().map(|setting| setting.group.clone()).collect();
        let mut seen = FxHashMap::<&str, &Setting>::default();
        for setting in others.iter().flat_map(|other| &other.settings).filter(|it| !settled.contains(&it.group)) {
            match seen.get(setting.subject.as_str()) {
                Some(earlier) if setting.value == Value::NeverEqual || setting.value != earlier.value => {
                    return Err(conflict(&setting.subject, &earlier.place, &setting.place));
                }
                Some(_) => {}
                None => {
                    seen.insert(&setting.subject, setting);
                    self.settings.put(setting.subject.clone(), setting.clone());
                }
            }
        }
        Ok(())
    }
}

impl Component {
    /// Fails if `other`, another fragment's declaration of this filter or servlet, contradicts this one.
    pub(super) fn check_agreement(&self, kind: &str, other: &Component) -> Result<(), Box<Problem>> {
        fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_some_and(|(one, other)| one != other)
        }
        let code = |it: &Component| it.class.map(|class| class.dotted()).or(it.jsp_file.clone());
        let parameter = other.parameters.iter().find(|&(name, value)| differ(self.parameters.get(name), Some(value)));
        let option = other.options.iter().find(|&(name, value)| differ(self.options.get(name), Some(value)));
        let part = if differ(code(self), code(other)) {
            "the class".to_owned()
        } else if differ(self.load_on_startup, other.load_on_startup) {
            "<load-on-startup>".to_owned()
        } else if differ(self.enabled, other.enabled) {
            "<enabled>".to_owned()
        } else if let Some((name, _)) = parameter {
            format!("the parameter {name}")
        } else if let Some((name, _)) = option {
            format!("<{name}>")
        } else {
            return Ok(());
        };
        Err(conflict(&format!("{part} of the {kind} {}", self.name), &self.place, &other.place))
    }
}

/// The values are left out, since they may be secrets.
fn conflict(subject: &str, earlier: &Place, later: &Place) -> Box<Problem> {
    let jar = |place: &Place| {
        let path = place.file.to_string();
        let source = path.rsplit_once("!/").or(path.rsplit_once("/META-INF/")).map_or(&*path, |(source, _)| source);
        source.rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
    };
    let summary = format!("the web fragments of {} and {} conflict over {subject}", jar(earlier), jar(later));
    let mut problem = Problem::new(ProblemKind::Fatal, summary, Some(later.clone()));
    problem.details.push("Declare it in web.xml, which settles it, or leave one jar out of the scan.".to_owned());
    problem.into()
}
