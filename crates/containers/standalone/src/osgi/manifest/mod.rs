//! What a bundle's manifest declares: requirements and capabilities (Core 3.3).

mod clause;
mod filter;
mod headers;
mod version;

pub(crate) use clause::{Clause, items};
pub(crate) use filter::{Filter, Value, glob};
pub(crate) use headers::{Refusal, read};
pub(crate) use version::Version;

pub(crate) const PACKAGE: &str = "osgi.wiring.package";
pub(crate) const BUNDLE: &str = "osgi.wiring.bundle";
pub(crate) const HOST: &str = "osgi.wiring.host";
pub(crate) const ENVIRONMENT: &str = "osgi.ee";
pub(crate) const PATH: &str = "META-INF/MANIFEST.MF";

#[derive(Clone, Default, Debug)]
pub(crate) struct Declaration {
    pub(crate) symbolic_name: Option<String>,
    pub(crate) version: Version,
    pub(crate) is_singleton: bool,
    /// The `Fragment-Host` of a fragment.
    pub(crate) host: Option<Requirement>,
    /// In the order in which Felix tries them.
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) dynamic_imports: Vec<Requirement>,
    pub(crate) capabilities: Vec<Capability>,
}

#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub(crate) namespace: String,
    pub(crate) filter: Filter,
    pub(crate) is_optional: bool,
    pub(crate) reexports: bool,
    /// What is wanted, for people: `package a.b, version [1.0,2.0)`.
    pub(crate) words: String,
}

impl Requirement {
    /// The name of the package, bundle or other thing, if it asks for only one.
    pub(crate) fn name(&self) -> Option<&str> {
        self.filter.demands(&self.namespace)
    }

    pub(crate) fn accepts(&self, capability: &Capability) -> bool {
        self.namespace == capability.namespace
            && self.filter.matches(&capability.attributes)
            && self.unmentioned(capability).is_none()
    }

    /// A mandatory attribute of `capability` that this does not ask for (Core 3.7.8).
    pub(crate) fn unmentioned<'a>(&self, capability: &'a Capability) -> Option<&'a str> {
        let is_mentioned = |name| self.filter.conjuncts().iter().any(|part| part.subject() == Some(name));
        capability.mandatory.iter().map(String::as_str).find(|&name| !is_mentioned(name))
    }
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Capability {
    pub(crate) namespace: String,
    pub(crate) attributes: Vec<(String, Value)>,
    pub(crate) uses: Vec<String>,
    pub(crate) mandatory: Vec<String>,
    /// Patterns of the simple names of a package's classes.
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
}

impl Capability {
    pub(crate) fn attribute(&self, name: &str) -> Option<&Value> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// Every name that it goes by. Only the system bundle, and generic capabilities, can have more than one.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let values = match self.attribute(&self.namespace) {
            Some(Value::List(values)) => values,
            value => value.map_or(&[][..], std::slice::from_ref),
        };
        values.iter().filter_map(|value| if let Value::Text(text) = value { Some(text.as_str()) } else { None })
    }

    /// The package, if this is an export.
    pub(crate) fn package(&self) -> Option<&str> {
        self.names().next().filter(|_| self.namespace == PACKAGE)
    }

    /// The version by which the resolver ranks it.
    pub(crate) fn rank(&self) -> Option<&Version> {
        let attribute = match &*self.namespace {
            PACKAGE => "version",
            BUNDLE => "bundle-version",
            _ => return None,
        };
        if let Some(Value::Version(version)) = self.attribute(attribute) { Some(version) } else { None }
    }

    /// Whether other bundles may load the class of this simple name (Core 3.7.9).
    pub(crate) fn shows(&self, class: &str) -> bool {
        let any_matches = |patterns: &[String]| patterns.iter().any(|pattern| glob(pattern, class));
        (self.include.is_empty() || any_matches(&self.include)) && !any_matches(&self.exclude)
    }
}
