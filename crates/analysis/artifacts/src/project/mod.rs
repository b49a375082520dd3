//! A Maven or Gradle build on disk: what it has built, and for which Java. Its files are read, and never run.

mod gradle;
mod maven;

use std::path::{Path, PathBuf};

use deployment::{InputError, files};

use crate::{Build, Dependency, Repository, Tool};

const BUILD_FILES: [(&str, Tool); 5] = [
    ("pom.xml", Tool::Maven),
    ("build.gradle.kts", Tool::GradleKotlin),
    ("build.gradle", Tool::Gradle),
    ("settings.gradle.kts", Tool::GradleKotlin),
    ("settings.gradle", Tool::Gradle),
];
/// Where builds put what they make, below a module's folder.
const OUTPUT_FOLDERS: [&str; 3] = ["target", "build", "build/libs"];

/// A build, or one of its modules with the modules below it.
#[derive(Clone, Debug)]
pub struct Project {
    pub folder: PathBuf,
    /// Its `pom.xml`, or Gradle's script.
    pub file: PathBuf,
    tool: Tool,
}

/// What a project's files say.
#[derive(Debug)]
pub struct Description {
    /// The modules that make an application.
    pub modules: Vec<Module>,
    pub build: Build,
}

#[derive(Debug)]
pub struct Module {
    pub file: PathBuf,
    /// The WAR, exploded webapp or executable jar; `None` if it has not been built.
    pub output: Option<PathBuf>,
    /// The Java release that it is compiled for, as it is written.
    pub java: Option<String>,
    is_war: bool,
    dependencies: Vec<Dependency>,
}

impl Project {
    /// The project whose folder, build file or output folder `path` is.
    pub fn named_by(path: &Path) -> Option<Self> {
        let path = dunce::canonicalize(path).ok()?;
        if path.is_dir() {
            return Self::in_folder(&path).or_else(|| Self::with_output_folder(&path));
        }
        let (_, tool) = BUILD_FILES.into_iter().find(|(name, _)| path.ends_with(name))?;
        Some(Self { folder: path.parent()?.to_owned(), file: path, tool })
    }

    /// The project that has built this WAR, jar or exploded webapp.
    pub fn that_built(output: &Path) -> Option<Self> {
        let output = std::path::absolute(output).ok()?;
        Self::with_output_folder(&dunce::canonicalize(output.parent()?).ok()?)
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let mut files = BUILD_FILES.into_iter().map(|(name, tool)| (folder.join(name), tool));
        let (file, tool) = files.find(|(file, _)| file.is_file())?;
        Some(Self { folder: folder.to_owned(), file, tool })
    }

    fn with_output_folder(folder: &Path) -> Option<Self> {
        let name = OUTPUT_FOLDERS.into_iter().find(|name| folder.ends_with(name))?;
        let module = folder.ancestors().nth(name.split('/').count())?;
        let by_maven = name == "target";
        let mut files = BUILD_FILES.into_iter().filter(|(_, tool)| (*tool == Tool::Maven) == by_maven);
        let (name, tool) = files.find(|(name, _)| module.join(name).is_file())?;
        Some(Self { folder: module.to_owned(), file: module.join(name), tool })
    }

    /// Its folder, and then those of the builds that it is a module of.
    pub fn folders_upwards(&self) -> impl Iterator<Item = &Path> {
        // A folder that only groups modules may lie between two builds.
        let is_in_build = |folder: &&Path| folder.ancestors().take(2).any(|it| Self::in_folder(it).is_some());
        self.folder.ancestors().take_while(is_in_build)
    }

    pub fn describe(&self, repository: &Repository) -> Result<Description, InputError> {
        let mut modules = match self.tool {
            Tool::Maven => maven::modules(self, repository)?,
            Tool::Gradle | Tool::GradleKotlin => gradle::modules(self)?,
        };
        if modules.iter().any(|module| module.is_war) {
            modules.retain(|module| module.is_war);
        }
        let declared = modules.iter().flat_map(|module| module.dependencies.clone()).collect();
        Ok(Description { modules, build: Build { tool: self.tool, declared, resolved: Vec::new() } })
    }

    /// The command that builds it.
    pub fn command(&self) -> &'static str {
        if self.tool == Tool::Maven { "mvn package" } else { "gradle assemble" }
    }
}

/// Of the files with this extension in `folder`, the one that was built last. Old versions stay until a clean build.
fn newest_in(folder: &Path, extension: &str) -> Option<PathBuf> {
    let is_by_product = |name: &str| {
        ["plain", "sources", "javadoc", "tests"].iter().any(|it| name.ends_with(&format!("-{it}.{extension}")))
    };
    let mut names = files::list_in_disk_order(folder);
    names.retain(|name| name.ends_with(&format!(".{extension}")) && folder.join(name).is_file());
    let newest = names.into_iter().max_by_key(|it| (!is_by_product(it), files::modified(&folder.join(it)), it.clone()));
    newest.map(|name| folder.join(name))
}
