//! The jars and poms at hand: Maven repositories, Gradle's cache, and plain folders of jars.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deployment::xml::{self, Element};
use deployment::{InputError, files};
use loader::Location;
use walkdir::WalkDir;

use crate::pom::{Pom, Poms};
use crate::{Artifact, Identity};

const GRADLE_CACHE: &str = "caches/modules-2/files-2.1";
const MOST_FILES: usize = 2_000_000;
const DEEPEST: usize = 16;
const MAX_POM_BYTES: u64 = 4 << 20;
/// How deep one pom's imports are followed into another's.
const DEEPEST_IMPORT: usize = 8;

/// Folders with jars. They are listed only once a jar is asked for.
#[derive(Default, Debug)]
pub struct Repository {
    folders: Vec<PathBuf>,
    by_name: OnceLock<BTreeMap<String, Vec<StoredJar>>>,
    poms: Mutex<BTreeMap<Artifact, Option<Arc<Pom>>>>,
}

/// A jar in a repository.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct StoredJar {
    /// What its path says.
    pub identity: Identity,
    pub file: PathBuf,
}

impl Repository {
    /// The folders that the user names. `~/.m2` and `~/.gradle` stand for the repositories in them.
    pub fn named(folders: &[PathBuf]) -> Result<Self, InputError> {
        let open = |folder: &PathBuf| {
            let unreadable = |error| InputError::in_file(folder, format!("cannot be read as a repository: {error}"));
            std::fs::read_dir(folder).map_err(unreadable)?;
            let inner = ["repository", GRADLE_CACHE].map(|inner| folder.join(inner)).into_iter().find(|it| it.is_dir());
            Ok(files::canonical(inner.as_ref().unwrap_or(folder)))
        };
        Ok(Self { folders: folders.iter().map(open).collect::<Result<_, InputError>>()?, ..Self::default() })
    }

    /// The local Maven repository and Gradle's cache of this user.
    pub fn local() -> Self {
        let home = std::env::home_dir();
        let maven = home.as_ref().map(|home| maven_repository(home));
        let gradle = std::env::var_os("GRADLE_USER_HOME").map(PathBuf::from).or(home.map(|home| home.join(".gradle")));
        let folders = maven.into_iter().chain(gradle.map(|gradle| gradle.join(GRADLE_CACHE)));
        Self { folders: folders.filter(|folder| folder.is_dir()).collect(), ..Self::default() }
    }

    pub fn jars(&self) -> impl Iterator<Item = &StoredJar> {
        self.by_name().values().flatten()
    }

    /// Every version of the library.
    pub fn versions_of<'a>(&'a self, library: &Identity) -> Vec<&'a StoredJar> {
        let namesakes = self.by_name().get(&library.name).into_iter().flatten();
        namesakes.filter(|jar| jar.identity.is_same_library(library)).collect()
    }

    fn by_name(&self) -> &BTreeMap<String, Vec<StoredJar>> {
        self.by_name.get_or_init(|| {
            let mut by_name = BTreeMap::<_, Vec<StoredJar>>::new();
            for jar in self.folders.iter().flat_map(|folder| jars_in(folder)) {
                let namesakes = by_name.entry(jar.identity.name.clone()).or_default();
                if namesakes.iter().all(|known| known.identity != jar.identity) {
                    namesakes.push(jar);
                }
            }
            by_name
        })
    }

    pub(crate) fn pom(&self, artifact: &Artifact) -> Option<Arc<Pom>> {
        Reader { repository: self, depth: 0 }.imported(artifact)
    }

    fn pom_file(&self, artifact: &Artifact) -> Option<PathBuf> {
        let Artifact { group, artifact: name, version } = Some(artifact).filter(|it| it.is_plain())?;
        let file_name = format!("{name}-{version}.pom");
        self.folders.iter().find_map(|folder| {
            let of_maven = folder.join(group.replace('.', "/")).join(name).join(version);
            // Gradle keeps each file in a folder that is named after its hash.
            let of_gradle = folder.join(group).join(name).join(version);
            let hashes = files::list_in_disk_order(&of_gradle).into_iter().map(|hash| of_gradle.join(hash));
            let folders = [of_maven, folder.clone()].into_iter().chain(hashes);
            folders.map(|folder| folder.join(&file_name)).find(|file| file.is_file())
        })
    }
}

impl Poms for Repository {
    fn parent(&self, artifact: &Artifact) -> Option<Element> {
        read_xml(&self.pom_file(artifact)?).ok()
    }

    fn imported(&self, artifact: &Artifact) -> Option<Arc<Pom>> {
        self.pom(artifact)
    }
}

/// Reads a pom that is imported through `depth` others.
struct Reader<'a> {
    repository: &'a Repository,
    depth: usize,
}

impl Poms for Reader<'_> {
    fn parent(&self, artifact: &Artifact) -> Option<Element> {
        self.repository.parent(artifact)
    }

    fn imported(&self, artifact: &Artifact) -> Option<Arc<Pom>> {
        let known = || self.repository.poms.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pom) = known().get(artifact) {
            return pom.clone();
        }
        if self.depth > DEEPEST_IMPORT {
            return None;
        }
        let deeper = Reader { depth: self.depth + 1, ..*self };
        let pom = self.parent(artifact).map(|project| Arc::new(Pom::new(project, &deeper)));
        known().insert(artifact.clone(), pom.clone());
        pom
    }
}

pub(crate) fn read_xml(file: &Path) -> Result<Element, InputError> {
    let bytes = files::read_limited(file, MAX_POM_BYTES);
    let bytes = bytes.map_err(|error| InputError::in_file(file, format!("cannot be read: {error}")))?;
    // Poms and settings hold passwords.
    xml::parse(&bytes, &Location::new(file)).map_err(InputError::without_text)
}

fn maven_repository(home: &Path) -> PathBuf {
    let settings = read_xml(&home.join(".m2/settings.xml")).ok();
    match settings.as_ref().and_then(|settings| settings.child_text("localRepository")) {
        Some(folder) => folder.replace("${user.home}", &home.to_string_lossy()).into(),
        None => home.join(".m2/repository"),
    }
}

fn jars_in(folder: &Path) -> impl Iterator<Item = StoredJar> {
    let entries = WalkDir::new(folder).max_depth(DEEPEST).sort_by_file_name().into_iter().take(MOST_FILES).flatten();
    entries.filter_map(move |entry| {
        let file = entry.into_path();
        let parts: Option<Vec<&str>> = file.strip_prefix(folder).ok()?.iter().map(|part| part.to_str()).collect();
        let identity = identity_at(&parts?)?;
        file.is_file().then_some(StoredJar { identity, file })
    })
}

/// `None` for what is no jar, or only goes with one, like its sources.
fn identity_at(path: &[&str]) -> Option<Identity> {
    let stem = path.last()?.strip_suffix(".jar")?;
    let suffix = |name: &str, version: &str| stem.strip_prefix(&format!("{name}-{version}"));
    let (group, name, version) = match path {
        [group, name, version, _hash, _] if suffix(name, version).is_some() => (group.to_string(), name, version),
        [group @ .., name, version, _] if !group.is_empty() && suffix(name, version).is_some() => {
            (group.join("."), name, version)
        }
        _ if ["-sources", "-javadoc", "-tests"].iter().any(|classifier| stem.ends_with(classifier)) => return None,
        _ => return Some(Identity::of_file_name(path.last()?)),
    };
    (suffix(name, version) == Some("")).then(|| Artifact::new(&group, name, version).into())
}

#[cfg(test)]
mod tests {
    use super::identity_at;

    #[test]
    fn each_layout_gives_coordinates() {
        for (path, expected) in [
            ("org/acme/model/1.4/model-1.4.jar", Some("org.acme:model:1.4")),
            ("org.acme/model/1.4/9f2c/model-1.4.jar", Some("org.acme:model:1.4")),
            ("shop/WEB-INF/lib/model-1.4.jar", Some("model:1.4")),
            ("spring-tx-5.3.9.jar", Some("org.springframework:spring-tx:5.3.9")),
            ("org/acme/model/1.4/model-1.4-sources.jar", None),
            ("model-1.4-javadoc.jar", None),
            ("org/acme/model/1.4/model-1.4.pom", None),
        ] {
            let identity = identity_at(&path.split('/').collect::<Vec<_>>());
            assert_eq!(identity.map(|it| it.to_string()).as_deref(), expected, "{path}");
        }
    }
}
