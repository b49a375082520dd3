//! The modules of a Maven project.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::xml::Element;
use deployment::{InputError, files};
use loader::Location;

use super::{Module, Project, newest_in};
use crate::pom::{Pom, Poms, coordinates};
use crate::repository::read_xml;
use crate::{Artifact, Repository};

const MOST_MODULES: usize = 5000;
const COMPILER: &str = "maven-compiler-plugin";

pub(super) fn modules(project: &Project, repository: &Repository) -> Result<Vec<Module>, InputError> {
    let own = read_with_modules(&project.file)?;
    let above = project.folders_upwards().skip(1).filter_map(|folder| read_xml(&folder.join("pom.xml")).ok());
    let poms = Reactor { poms: own.iter().map(|(_, pom)| pom.clone()).chain(above).collect(), repository };
    Ok(own.into_iter().filter_map(|(file, element)| module(file, element, &poms)).collect())
}

fn read_with_modules(root: &Path) -> Result<Vec<(PathBuf, Element)>, InputError> {
    let mut read = Vec::new();
    let mut seen = BTreeSet::new();
    let mut open = VecDeque::from([root.to_owned()]);
    while let Some(file) = open.pop_front() {
        if !seen.insert(file.clone()) {
            continue;
        }
        if seen.len() > MOST_MODULES {
            return Err(InputError::in_file(root, format!("has more than {MOST_MODULES} modules, the limit")));
        }
        let project = read_xml(&file)?;
        for module in project.child("modules").into_iter().flat_map(Element::children) {
            let path = file.with_file_name(module.text().trim());
            let pom = if path.is_dir() { path.join("pom.xml") } else { path };
            if !pom.is_file() {
                let message = format!("the module `{}` has no pom.xml", module.text().trim());
                return Err(InputError::new(message).at(module.place(&Location::new(&file))));
            }
            open.push_back(files::canonical(&pom));
        }
        read.push((file, project));
    }
    Ok(read)
}

/// `None` for a module that makes no application.
fn module(file: PathBuf, project: Element, poms: &Reactor) -> Option<Module> {
    let plugins = project.child("build").and_then(|build| build.child("plugins"));
    let mut plugins = plugins.into_iter().flat_map(Element::children);
    let uses_boot = plugins.any(|plugin| plugin.child_text("artifactId") == Some("spring-boot-maven-plugin"));
    let has_packaging = project.child("packaging").is_some();
    let pom = Pom::new(project, poms);
    // Packaging is not inherited.
    let packaging = pom.value(&["packaging"]).filter(|_| has_packaging).unwrap_or("jar".to_owned());
    let is_war = packaging == "war";
    if !(is_war || (uses_boot && packaging == "jar")) {
        return None;
    }
    let output = output(file.parent()?, &pom, &packaging);
    Some(Module { output, java: java_release(&pom), is_war, dependencies: pom.dependencies, file })
}

fn output(folder: &Path, pom: &Pom, extension: &str) -> Option<PathBuf> {
    let target = folder.join(pom.value(&["build", "directory"]).as_deref().unwrap_or("target"));
    let usual_name = || Some(format!("{}-{}", pom.property("project.artifactId")?, pom.property("project.version")?));
    let name = pom.plugin_setting("maven-war-plugin", "warName").or_else(|| pom.value(&["build", "finalName"]));
    let named = name.or_else(usual_name).map(|name| target.join(name));
    let archive = named.as_ref().map(|named| named.with_added_extension(extension)).filter(|file| file.is_file());
    // A profile or the command line may have changed the name.
    let archive = archive.or_else(|| newest_in(&target, extension));
    archive.or(named.filter(|exploded| exploded.join("WEB-INF").is_dir()))
}

fn java_release(pom: &Pom) -> Option<String> {
    let setting = |name| pom.plugin_setting(COMPILER, name).or_else(|| pom.property(&format!("maven.compiler.{name}")));
    // Spring Boot's parent sets the others from `java.version`, and may not be at hand.
    ["release", "target", "source"].into_iter().find_map(setting).or_else(|| pom.property("java.version"))
}

/// The project's own poms, which need not be installed, and then the repository's.
struct Reactor<'a> {
    poms: Vec<Element>,
    repository: &'a Repository,
}

impl Reactor<'_> {
    fn own(&self, artifact: &Artifact) -> Option<Element> {
        // The version is often a property, such as `${revision}`.
        let is_it =
            |pom: &&Element| coordinates(pom).is_some_and(|it| it.without_version() == artifact.without_version());
        self.poms.iter().find(is_it).cloned()
    }
}

impl Poms for Reactor<'_> {
    fn parent(&self, artifact: &Artifact) -> Option<Element> {
        self.own(artifact).or_else(|| self.repository.parent(artifact))
    }

    fn imported(&self, artifact: &Artifact) -> Option<Arc<Pom>> {
        let own = self.own(artifact).map(|project| Arc::new(Pom::new(project, self.repository)));
        own.or_else(|| self.repository.pom(artifact))
    }
}
