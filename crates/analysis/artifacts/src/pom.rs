//! A pom with what it inherits: its parents' properties and dependencies, and the versions that they manage.

use std::collections::BTreeMap;

use deployment::java::expand;
use deployment::xml::{self, Element};
use loader::Source;

use crate::{Artifact, Dependency, Identity, Need};

/// No real pom has as many ancestors, and a cycle must end.
const MOST_PARENTS: usize = 16;

/// What a pom can refer to.
pub(crate) trait Poms {
    fn parent(&self, artifact: &Artifact) -> Option<Element>;
    /// The pom whose managed versions are imported.
    fn imported(&self, artifact: &Artifact) -> Option<std::sync::Arc<Pom>>;
}

#[derive(Default, Debug)]
pub(crate) struct Pom {
    /// The pom itself, and then its ancestors.
    lineage: Vec<Element>,
    properties: BTreeMap<String, String>,
    /// By `group:name`.
    managed: BTreeMap<String, Managed>,
    pub(crate) dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug)]
struct Managed {
    version: Option<String>,
    scope: Option<String>,
}

impl Pom {
    pub(crate) fn new(project: Element, others: &dyn Poms) -> Self {
        let parent_of = |child: &Element| others.parent(&coordinates(child.child("parent")?)?);
        let lineage = std::iter::successors(Some(project), parent_of).take(MOST_PARENTS).collect();
        let mut pom = Self { lineage, ..Self::default() };
        pom.properties = pom.read_properties();
        pom.managed = pom.read_managed(others);
        pom.dependencies = pom.read_dependencies();
        pom
    }

    /// The one that Maven puts into a jar.
    pub(crate) fn inside(jar: &Source, others: &dyn Poms) -> Option<Self> {
        let own = jar.coordinates().first()?;
        let path = format!("META-INF/maven/{}/{}/pom.xml", own.group, own.artifact);
        let project = xml::parse(&jar.read(&path).ok()??, &jar.location_of(&path)).ok()?;
        Some(Self::new(project, others))
    }

    /// The text at `path` below `<project>`, in this pom or the nearest ancestor that has it.
    pub(crate) fn value(&self, path: &[&str]) -> Option<String> {
        let element = self.lineage.iter().find_map(|project| descend(project, path))?;
        self.expanded(element.text())
    }

    pub(crate) fn property(&self, name: &str) -> Option<String> {
        self.expanded(self.properties.get(name)?)
    }

    /// A value in the configuration of the plugin with this artifact ID.
    pub(crate) fn plugin_setting(&self, plugin: &str, name: &str) -> Option<String> {
        let lists = [&["build", "plugins"][..], &["build", "pluginManagement", "plugins"]];
        let lists = self.lineage.iter().flat_map(|project| lists.iter().filter_map(|path| descend(project, path)));
        let plugins = lists.flat_map(Element::children).filter(|it| it.child_text("artifactId") == Some(plugin));
        let mut settings = plugins.filter_map(|plugin| descend(plugin, &["configuration", name]));
        settings.find_map(|setting| self.expanded(setting.text()))
    }

    /// `None` if it is empty, or has a property that nothing sets.
    fn expanded(&self, text: &str) -> Option<String> {
        let text = expand(text.trim(), |name| self.properties.get(name).map(String::as_str));
        Some(text).filter(|text| !text.is_empty() && !text.contains("${"))
    }

    fn read_properties(&self) -> BTreeMap<String, String> {
        let mut properties = BTreeMap::new();
        for project in self.lineage.iter().rev() {
            for property in project.child("properties").into_iter().flat_map(Element::children) {
                properties.insert(property.name().to_owned(), property.text().trim().to_owned());
            }
        }
        let project = &self.lineage[0];
        for name in ["groupId", "artifactId", "version", "name"] {
            let of_parent = project.child("parent").and_then(|parent| parent.child_text(name));
            properties.extend(of_parent.map(|value| (format!("project.parent.{name}"), value.to_owned())));
            if let Some(value) = project.child_text(name).or(of_parent) {
                properties.extend(["project", "pom"].map(|prefix| (format!("{prefix}.{name}"), value.to_owned())));
            }
        }
        properties
    }

    /// The first declaration wins, and any own or inherited one wins over an import.
    fn read_managed(&self, others: &dyn Poms) -> BTreeMap<String, Managed> {
        let mut managed = BTreeMap::new();
        let mut imports = Vec::new();
        for element in self.listed(&["dependencyManagement", "dependencies"]) {
            let Some(identity) = self.identity(element) else { continue };
            let scope = self.child_value(element, "scope");
            if scope.as_deref() == Some("import") {
                imports.extend(identity.artifact().and_then(|artifact| others.imported(&artifact)));
            } else {
                managed.entry(key(&identity)).or_insert(Managed { version: identity.version, scope });
            }
        }
        for (key, imported) in imports.iter().flat_map(|import| &import.managed) {
            managed.entry(key.clone()).or_insert_with(|| imported.clone());
        }
        managed
    }

    fn read_dependencies(&self) -> Vec<Dependency> {
        let own = self.listed(&["dependencies"]).filter_map(|element| self.dependency(element));
        let in_profiles = self.listed(&["profiles"]).filter_map(|profile| profile.child("dependencies"));
        let in_profiles = in_profiles.flat_map(Element::children).filter_map(|element| self.dependency(element));
        own.chain(in_profiles.map(|dependency| Dependency { need: Need::InProfile, ..dependency })).collect()
    }

    fn dependency(&self, element: &Element) -> Option<Dependency> {
        let mut identity = self.identity(element)?;
        let managed = self.managed.get(&key(&identity));
        identity.version = identity.version.or_else(|| managed?.version.clone());
        let scope = self.child_value(element, "scope").or_else(|| managed?.scope.clone());
        let is_optional = self.child_value(element, "optional").as_deref() == Some("true");
        let need = match scope.as_deref() {
            Some("test") => return None,
            Some("provided" | "system") => Need::Optional,
            _ if is_optional => Need::Optional,
            _ => Need::Required,
        };
        let exclusions = element.child("exclusions").into_iter().flat_map(Element::children);
        let exclusions = exclusions.filter_map(|exclusion| self.child_value(exclusion, "artifactId")).collect();
        Some(Dependency { identity, need, exclusions })
    }

    fn identity(&self, element: &Element) -> Option<Identity> {
        let is_range = |version: &String| version.contains(',');
        let version = self.child_value(element, "version").filter(|version| !is_range(version));
        Some(Identity {
            group: self.child_value(element, "groupId"),
            name: self.child_value(element, "artifactId")?,
            version: version.map(|version| version.trim_matches(['[', ']']).to_owned()),
        })
    }

    fn child_value(&self, element: &Element, name: &str) -> Option<String> {
        self.expanded(element.child_text(name)?)
    }

    /// The children of the element at `path`, in this pom and then in its ancestors.
    fn listed<'a>(&'a self, path: &'a [&str]) -> impl Iterator<Item = &'a Element> {
        self.lineage.iter().filter_map(|project| descend(project, path)).flat_map(Element::children)
    }
}

/// Those of a `<project>` or a `<parent>`, as they are written.
pub(crate) fn coordinates(element: &Element) -> Option<Artifact> {
    let inherited = |name| element.child_text(name).or_else(|| element.child("parent")?.child_text(name));
    Some(Artifact::new(inherited("groupId")?, element.child_text("artifactId")?, inherited("version")?))
}

fn descend<'a>(element: &'a Element, path: &[&str]) -> Option<&'a Element> {
    path.iter().try_fold(element, |element, name| element.child(name))
}

fn key(identity: &Identity) -> String {
    format!("{}:{}", identity.group.as_deref().unwrap_or_default(), identity.name)
}
