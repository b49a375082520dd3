//! What to write in a Maven or Gradle build to make a fix.

use artifacts::{Artifact, Catalogue, Identity, Place, Tool, version};
use loader::LoaderId;

use super::BuildLines;
use crate::survey::Survey;

/// An artifact that a loader gains, loses, or gets in another version.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct ArtifactChange {
    pub(super) loader: LoaderId,
    pub(super) old: Option<Identity>,
    pub(super) new: Option<Identity>,
    /// Whether a parent loader has the classes of a jar that is removed.
    pub(super) stays_in_sight: bool,
}

/// One entry, for each tool.
struct Lines {
    maven: String,
    gradle: String,
    dependency: Option<String>,
}

pub(super) fn build_lines(survey: &Survey, catalogue: &Catalogue, changes: &[ArtifactChange]) -> BuildLines {
    // A server's own folders are not the build's to fill.
    let in_webapps = changes.iter().filter(|change| survey.application_of(change.loader).is_some());
    let all: Vec<_> = in_webapps.flat_map(|change| lines_for(change, catalogue)).collect();
    let joined = |text: fn(&Lines) -> &str| {
        Some(all.iter().map(text).collect::<Vec<_>>().join("\n")).filter(|joined| !joined.is_empty())
    };
    let tool = catalogue.tool();
    BuildLines {
        maven: joined(|lines| &lines.maven).filter(|_| tool.is_none_or(|tool| tool == Tool::Maven)),
        gradle: joined(|lines| &lines.gradle).filter(|_| tool != Some(Tool::Maven)),
        dependency: all.iter().find_map(|lines| lines.dependency.clone()),
    }
}

fn lines_for(change: &ArtifactChange, catalogue: &Catalogue) -> Vec<Lines> {
    let lines = match (&change.old, &change.new) {
        (None, Some(new)) => Coordinates::of(new).map(|new| vec![addition(&new)]),
        (Some(old), Some(new)) => Coordinates::of(new).map(|new| vec![new_version(old, &new, catalogue)]),
        (Some(old), None) if change.stays_in_sight => {
            Coordinates::of(old).map(|it| vec![provided(&it, old, catalogue)])
        }
        (Some(old), None) => Coordinates::of(old).map(|it| removal(&it, old, catalogue)),
        (None, None) => None,
    };
    lines.unwrap_or_default()
}

fn addition(new: &Coordinates) -> Lines {
    Lines { maven: new.dependency(""), gradle: format!("implementation(\"{}\")", new.notation()), dependency: None }
}

fn new_version(old: &Identity, new: &Coordinates, catalogue: &Catalogue) -> Lines {
    let place = catalogue.place_in_build(old);
    let maven = match place {
        // A managed version does not override one that a direct dependency states.
        Place::Direct | Place::Unknown => new.dependency(""),
        Place::Under(_) => {
            format!("<dependencyManagement><dependencies>{}</dependencies></dependencyManagement>", new.dependency(""))
        }
    };
    // Gradle takes the highest version that anything asks for, unless one is strict.
    let is_older = old.version.as_deref().zip(new.version).is_some_and(|(old, new)| version::compare(new, old).is_lt());
    let gradle = format!("implementation(\"{}{}\")", new.notation(), if is_older { "!!" } else { "" });
    Lines { maven, gradle, dependency: concerned(old, &place) }
}

fn provided(coordinates: &Coordinates, old: &Identity, catalogue: &Catalogue) -> Lines {
    Lines {
        maven: coordinates.dependency("<scope>provided</scope>"),
        gradle: format!("providedCompile(\"{}\")", coordinates.notation()),
        dependency: concerned(old, &catalogue.place_in_build(old)),
    }
}

fn removal(coordinates: &Coordinates, old: &Identity, catalogue: &Catalogue) -> Vec<Lines> {
    let Coordinates { group, name, .. } = coordinates;
    let exclusion = format!("<exclusion><groupId>{group}</groupId><artifactId>{name}</artifactId></exclusion>");
    let exclude = match catalogue.tool() {
        Some(Tool::GradleKotlin) => format!("exclude(group = \"{group}\", module = \"{name}\")"),
        _ => format!("exclude group: \"{group}\", module: \"{name}\""),
    };
    let under = |direct: Coordinates| Lines {
        maven: direct.dependency(&format!("<exclusions>{exclusion}</exclusions>")),
        gradle: format!("implementation(\"{}\") {{ {exclude} }}", direct.notation()),
        dependency: Some(direct.id()),
    };
    match catalogue.place_in_build(old) {
        Place::Direct => {
            let advice = format!("delete the dependency on {group}:{name}");
            let (maven, gradle) = (format!("<!-- {advice} -->"), format!("// {advice}"));
            vec![Lines { maven, gradle, dependency: Some(coordinates.id()) }]
        }
        Place::Under(direct) => direct.iter().filter_map(Coordinates::of).map(under).collect(),
        Place::Unknown => {
            vec![Lines { gradle: format!("configurations.all {{ {exclude} }}"), maven: exclusion, dependency: None }]
        }
    }
}

/// The dependency whose line in the build's file brings the library in.
fn concerned(library: &Identity, place: &Place) -> Option<String> {
    match place {
        Place::Direct => Some(Coordinates::of(library)?.id()),
        Place::Under(direct) => Some(Coordinates::of(direct.first()?)?.id()),
        Place::Unknown => None,
    }
}

/// Coordinates that hold nothing that XML or a script would need escaped. Without a version, the build manages one.
struct Coordinates<'a> {
    group: &'a str,
    name: &'a str,
    version: Option<&'a str>,
}

impl<'a> Coordinates<'a> {
    fn of(Identity { group, name, version }: &'a Identity) -> Option<Self> {
        let coordinates = Self { group: group.as_ref()?, name, version: version.as_deref() };
        Artifact::new(coordinates.group, name, coordinates.version.unwrap_or("0")).is_plain().then_some(coordinates)
    }

    fn id(&self) -> String {
        format!("{}:{}", self.group, self.name)
    }

    fn notation(&self) -> String {
        self.version.map_or(self.id(), |version| format!("{}:{version}", self.id()))
    }

    fn dependency(&self, rest: &str) -> String {
        let Self { group, name, .. } = self;
        let version = self.version.map(|version| format!("<version>{version}</version>")).unwrap_or_default();
        format!("<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>{version}{rest}</dependency>")
    }
}
