//! Reads each header, and refuses what Felix refuses to install (Core 3.12).

use rustc_hash::FxHashSet;

use super::clause::Attribute;
use super::{
    BUNDLE, Capability, Clause, Declaration, ENVIRONMENT, Filter, HOST, PACKAGE, Requirement, Value, Version, items,
};
use crate::osgi::hash_order;
use crate::osgi::release::Release;

/// Why a bundle cannot be installed.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// For people.
    pub(crate) reason: String,
    /// The message of Felix's `BundleException`.
    pub(crate) message: String,
}

impl Refusal {
    pub(crate) fn in_felix_words(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { reason: message.clone(), message }
    }
}

/// Felix wraps every syntax error in the same words.
impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, message: "Could not create bundle object.".to_owned() }
    }
}

fn refuse<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::in_felix_words(message))
}

type Headers<'a> = &'a dyn Fn(&str) -> Option<&'a str>;
type Step<'a> = fn(&mut Reader<'a>, Vec<Clause>) -> Result<(), Refusal>;

pub(crate) fn read<'a>(header: Headers<'a>, release: &'a Release) -> Result<Declaration, Refusal> {
    let is_legacy = match header("Bundle-ManifestVersion").map(str::trim) {
        None => true,
        Some("2") => false,
        Some(other) => return refuse(format!("Unknown 'Bundle-ManifestVersion' value: {other}")),
    };
    let mut reader = Reader { header, release, is_legacy, bundle: Declaration::default() };
    match header("Bundle-Version").unwrap_or_default().parse() {
        Ok(version) => reader.bundle.version = version,
        Err(_) if is_legacy => {}
        Err(reason) => return Err(format!("Bundle-Version: {reason}").into()),
    }
    if !is_legacy && header("Bundle-SymbolicName").is_none() {
        return refuse("R4 bundle manifests must include bundle symbolic name.");
    }
    let steps: [(&str, Step<'a>); 8] = [
        ("Bundle-SymbolicName", Reader::identity),
        ("Fragment-Host", Reader::host),
        ("Import-Package", Reader::imports),
        ("Export-Package", Reader::exports),
        ("Require-Bundle", Reader::required_bundles),
        ("Require-Capability", Reader::required_capabilities),
        ("DynamicImport-Package", Reader::dynamic_imports),
        ("Provide-Capability", Reader::provided_capabilities),
    ];
    for (name, step) in steps {
        let Some(text) = header(name).filter(|text| !(release.is_release_7 && text.trim().is_empty())) else {
            continue;
        };
        let result = Clause::parse_all(text).map_err(Refusal::from).and_then(|clauses| step(&mut reader, clauses));
        result.map_err(|refusal| Refusal { reason: format!("{name}: {}", refusal.reason), ..refusal })?;
    }
    reader.bundle.requirements.extend(header("Bundle-RequiredExecutionEnvironment").and_then(environments));
    Ok(reader.bundle)
}

struct Reader<'a> {
    header: Headers<'a>,
    release: &'a Release,
    /// Without `Bundle-ManifestVersion`, the rules are those of Core release 3.
    is_legacy: bool,
    bundle: Declaration,
}

impl Reader<'_> {
    fn only_one(&self, mut clauses: Vec<Clause>, header: &str, complaint: &str) -> Result<Clause, Refusal> {
        match clauses.pop() {
            Some(clause) if clause.paths.is_empty() => Err("the name is missing".to_owned().into()),
            Some(clause) if clauses.is_empty() && clause.paths.len() == 1 => Ok(clause),
            _ => refuse(format!("{complaint}: {}", (self.header)(header).unwrap_or_default())),
        }
    }

    fn identity(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        let clause = self.only_one(clauses, "Bundle-SymbolicName", "Cannot have multiple symbolic names")?;
        let (name, is_fragment) = (&clause.paths[0], (self.header)("Fragment-Host").is_some());
        let says =
            |directive, value: &str| clause.directive(directive).is_some_and(|it| it.eq_ignore_ascii_case(value));
        for (namespace, version, is_offered) in [
            (BUNDLE, "bundle-version", !is_fragment),
            (HOST, "bundle-version", !is_fragment && !says("fragment-attachment", "never")),
            ("osgi.identity", "version", true),
        ] {
            let mut attributes = untyped(&clause);
            attributes.push((namespace.to_owned(), Value::Text(name.clone())));
            attributes.push((version.to_owned(), Value::Version(self.bundle.version.clone())));
            if version == "version" {
                let kind = if is_fragment { "osgi.fragment" } else { "osgi.bundle" };
                attributes.push(("type".to_owned(), Value::Text(kind.to_owned())));
            }
            if is_offered {
                self.bundle.capabilities.push(capability(namespace, attributes, &clause)?);
            }
        }
        self.bundle.is_singleton = says("singleton", "true");
        self.bundle.symbolic_name = Some(name.clone());
        Ok(())
    }

    fn host(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        if !self.is_legacy {
            let clause = self.only_one(clauses, "Fragment-Host", "Fragments cannot have multiple hosts")?;
            self.bundle.host = Some(wiring(HOST, &clause.paths[0], &clause)?);
        }
        Ok(())
    }

    fn imports(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        let mut seen = FxHashSet::default();
        for clause in clauses {
            let clause = self.normalised(clause, "imports")?;
            for package in &clause.paths {
                match package.as_str() {
                    _ if !seen.insert(package.clone()) => return refuse(format!("Duplicate import: {package}")),
                    _ if self.is_reserved(package) => {
                        return refuse(format!("Importing java.* packages not allowed: {package}"));
                    }
                    "." => return refuse("Imporing '.' is invalid."),
                    "" => return refuse("Imported package names cannot be zero length."),
                    _ => self.bundle.requirements.push(wiring(PACKAGE, package, &clause)?),
                }
            }
        }
        Ok(())
    }

    fn dynamic_imports(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        for clause in clauses {
            let clause = self.normalised(clause, "imports")?;
            for pattern in &clause.paths {
                if self.is_reserved(pattern) {
                    return refuse(format!("Dynamically importing java.* packages not allowed: {pattern}"));
                } else if pattern.strip_suffix('*').is_some_and(|stem| !stem.is_empty() && !stem.ends_with('.')) {
                    return refuse(format!("Partial package name wild carding is not allowed: {pattern}"));
                }
                self.bundle.dynamic_imports.push(wiring(PACKAGE, pattern, &clause)?);
            }
        }
        Ok(())
    }

    fn exports(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        for clause in clauses {
            let clause = self.normalised(clause, "exports")?;
            if ["bundle-version", "bundle-symbolic-name"].iter().any(|name| clause.attribute(name).is_some()) {
                return refuse("Exports must not specify bundle symbolic name or bundle version.");
            }
            let version: Version = clause.attribute("version").unwrap_or_default().parse()?;
            let mut attributes = untyped(&clause);
            attributes.retain(|(name, _)| name != "version");
            attributes.push(("version".to_owned(), Value::Version(version)));
            if let Some(name) = self.bundle.symbolic_name.as_ref().filter(|_| !self.is_legacy) {
                attributes.push(("bundle-symbolic-name".to_owned(), Value::Text(name.clone())));
                attributes.push(("bundle-version".to_owned(), Value::Version(self.bundle.version.clone())));
            }
            for package in &clause.paths {
                match package.as_str() {
                    _ if package.starts_with("java.") => {
                        return refuse(format!("Exporting java.* packages not allowed: {package}"));
                    }
                    "." => return refuse("Exporing '.' is invalid."),
                    "" => return refuse("Exported package names cannot be zero length."),
                    _ => {}
                }
                let attributes = [&[(PACKAGE.to_owned(), Value::Text(package.clone()))], &attributes[..]].concat();
                self.bundle.capabilities.push(capability(PACKAGE, attributes, &clause)?);
                if self.is_legacy && self.bundle.requirements.iter().all(|it| it.name() != Some(package)) {
                    self.bundle.requirements.push(wiring(PACKAGE, package, &clause)?);
                }
            }
        }
        // A legacy bundle imports what it exports, and each export uses every import.
        for export in self.bundle.capabilities.iter_mut().filter(|it| self.is_legacy && it.namespace == PACKAGE) {
            export.uses = self.bundle.requirements.iter().filter_map(|it| it.name().map(str::to_owned)).collect();
        }
        Ok(())
    }

    fn required_bundles(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        for clause in clauses.iter().filter(|_| !self.is_legacy) {
            for name in &clause.paths {
                self.bundle.requirements.push(wiring(BUNDLE, name, clause)?);
            }
        }
        Ok(())
    }

    fn required_capabilities(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        for clause in &clauses {
            let filter = clause.directive("filter").map_or(Ok(Filter::All(Vec::new())), Filter::parse);
            let in_felix_words = |reason| Refusal { reason, message: "Error creating requirement".to_owned() };
            let filter = filter.map_err(in_felix_words)?;
            for namespace in &clause.paths {
                if namespace.starts_with("osgi.wiring.") {
                    return Err(in_felix_words(format!("the namespace {namespace} has a header of its own")));
                } else if is_for_resolver(clause) {
                    self.bundle.requirements.push(generic(namespace, filter.clone(), is_optional(clause)));
                }
            }
        }
        Ok(())
    }

    fn provided_capabilities(&mut self, clauses: Vec<Clause>) -> Result<(), Refusal> {
        for clause in &clauses {
            let typed = |Attribute { name, kind, value }: &Attribute| {
                Value::parse(kind.as_deref().unwrap_or("String"), value).map(|value| (name.clone(), value))
            };
            let attributes = clause.attributes.iter().map(typed).collect::<Result<Vec<_>, _>>()?;
            for namespace in &clause.paths {
                if namespace.starts_with("osgi.wiring.") {
                    return refuse(format!("Manifest cannot use Provide-Capability for '{namespace}' namespace."));
                } else if is_for_resolver(clause) {
                    self.bundle.capabilities.push(capability(namespace, attributes.clone(), clause)?);
                }
            }
        }
        Ok(())
    }

    fn is_reserved(&self, package: &str) -> bool {
        package.starts_with("java.") && !self.release.is_release_7
    }

    /// An import or export with `version` under that one name, and with only what its manifest's version allows.
    fn normalised(&self, mut clause: Clause, what: &str) -> Result<Clause, Refusal> {
        if let Some(at) = clause.attributes.iter().position(|it| it.name == "specification-version") {
            let old = clause.attributes.remove(at);
            match clause.attribute("version") {
                None => clause.attributes.push(Attribute { name: "version".to_owned(), ..old }),
                Some(version) if version.trim() == old.value.trim() => {}
                Some(_) => return Err("version and specification-version differ".to_owned().into()),
            }
        }
        if self.is_legacy && !clause.directives.is_empty() {
            let mut refusal = Refusal::in_felix_words(format!("R3 {what} cannot contain directives."));
            refusal.reason = "directives need the header `Bundle-ManifestVersion: 2`".to_owned();
            return Err(refusal);
        }
        clause.attributes.retain(|attribute| !self.is_legacy || attribute.name == "version");
        Ok(clause)
    }
}

fn is_optional(clause: &Clause) -> bool {
    clause.directive("resolution") == Some("optional")
}

fn is_for_resolver(clause: &Clause) -> bool {
    clause.directive("effective").is_none_or(|when| when == "resolve")
}

fn untyped(clause: &Clause) -> Vec<(String, Value)> {
    clause.attributes.iter().map(|it| (it.name.clone(), Value::Text(it.value.clone()))).collect()
}

fn capability(namespace: &str, attributes: Vec<(String, Value)>, clause: &Clause) -> Result<Capability, String> {
    let [uses, mandatory, include, exclude] = ["uses", "mandatory", "include", "exclude"].map(|it| clause.listed(it));
    let capability = Capability { namespace: namespace.to_owned(), attributes, uses, mandatory, include, exclude };
    match capability.mandatory.iter().find(|name| capability.attribute(name).is_none()) {
        Some(name) => Err(format!("the mandatory attribute `{name}` has no value")),
        None => Ok(capability),
    }
}

/// The requirement for a package, a bundle or a host.
fn wiring(namespace: &str, name: &str, clause: &Clause) -> Result<Requirement, String> {
    let mut attributes: Vec<_> = clause.attributes.iter().collect();
    hash_order::sort(&mut attributes, |attribute| &attribute.name);
    let mut tests = vec![Filter::equal(namespace, name)];
    let mut words = format!("{} {name}", namespace.trim_start_matches("osgi.wiring."));
    for Attribute { name, value, .. } in attributes {
        if name == "bundle-version" || (name == "version" && namespace == PACKAGE) {
            tests.extend(Filter::range(name, value)?);
            words += &format!(", {name} {value}{}", if value.contains(',') { "" } else { " or later" });
        } else {
            tests.push(Filter::equal(name, value));
            words += &format!(", {name}={value}");
        }
    }
    Ok(Requirement {
        reexports: namespace == BUNDLE && clause.directive("visibility") == Some("reexport"),
        words,
        ..generic(namespace, Filter::joined(tests, Filter::All), is_optional(clause))
    })
}

fn generic(namespace: &str, filter: Filter, is_optional: bool) -> Requirement {
    let words = format!("capability {namespace} {filter}");
    Requirement { namespace: namespace.to_owned(), filter, is_optional, reexports: false, words }
}

/// `JavaSE-1.8, CDC-1.0/Foundation-1.0` as a requirement for one of them (Core 3.4.1).
fn environments(header: &str) -> Option<Requirement> {
    let environment = |text: &str| {
        let versioned = |part: &str| {
            let (name, version) = part.split_once('-')?;
            Some((name.replace("J2SE", "JavaSE"), version.parse::<Version>().ok()?))
        };
        let mut versions: Vec<_> = text.split('/').filter_map(|part| Some(versioned(part)?.1)).collect();
        versions.dedup();
        let names = text.split('/').map(|part| versioned(part).map_or(part.to_owned(), |(name, _)| name));
        match &versions[..] {
            [version] => Filter::All(vec![
                Filter::equal(ENVIRONMENT, &names.collect::<Vec<_>>().join("/")),
                Filter::equal("version", &version.to_string()),
            ]),
            _ => Filter::equal(ENVIRONMENT, text),
        }
    };
    let choices: Vec<_> = items(header).map(environment).collect();
    (!choices.is_empty()).then(|| Requirement {
        words: format!("execution environment {}", header.trim()),
        ..generic(ENVIRONMENT, Filter::joined(choices, Filter::Any), false)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HEADERS: [&str; 8] = [
        "Bundle-SymbolicName",
        "Fragment-Host",
        "Import-Package",
        "Export-Package",
        "Require-Bundle",
        "Require-Capability",
        "DynamicImport-Package",
        "Provide-Capability",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn any_header_is_read_or_refused_by_name(
            name in prop::sample::select(&HEADERS[..]),
            text in r#"(a|é|version|filter|List|1|[-.,;:="\\()\[\]<>&!* ]){0,14}"#,
        ) {
            let header = |wanted: &str| match wanted {
                _ if wanted == name => Some(text.as_str()),
                "Bundle-ManifestVersion" => Some("2"),
                "Bundle-SymbolicName" => Some("a"),
                _ => None,
            };
            if let Err(refusal) = read(&header, Release::NEWEST) {
                prop_assert!(refusal.reason.starts_with(name));
            }
        }
    }
}
