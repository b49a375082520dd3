//! A Maven or Gradle project as a PATH: what it has built, under its wholoads.toml.

use std::path::{Path, PathBuf};

use artifacts::{Build, Module, Project, Repository, without_version};
use deployment::{InputError, files};
use loader::{Jdk, Library};
use servlet::deployer::ContextName;
use settings::{JavaRelease, Overrides, Settings, TomcatVersion, WebappSettings};

use super::namespace::needs_javax;

/// What marks a folder as a server or a webapp, whatever build file it has as well.
const DEPLOYED: [&str; 4] = ["WEB-INF", "webapps", "conf/server.xml", "conf/catalina.properties"];

/// What a PATH comes to.
pub(super) struct Target {
    /// What the container opens.
    pub(super) path: PathBuf,
    pub(super) settings: Settings,
    pub(super) build: Option<Build>,
    /// What was taken from the build, or chosen for want of a setting.
    pub(super) assumed: Vec<String>,
}

/// The settings for a PATH. A project's apply to all that it builds.
pub(crate) fn settings_for(path: &Path) -> Result<Settings, InputError> {
    let own = Settings::for_path(path)?;
    let project = as_project(path).or_else(|| Project::that_built(path)).filter(|_| own.file().is_none());
    for folder in project.iter().flat_map(Project::folders_upwards) {
        let above = Settings::for_path(folder)?;
        if above.file().is_some() {
            return Ok(above);
        }
    }
    Ok(own)
}

fn as_project(path: &Path) -> Option<Project> {
    Project::named_by(path).filter(|_| !DEPLOYED.iter().any(|entry| path.join(entry).exists()))
}

impl Target {
    pub(super) fn of(
        path: &Path,
        overrides: &Overrides,
        repository: &Repository,
        library: &Library,
    ) -> Result<Self, InputError> {
        let mut target =
            Self { path: path.to_owned(), settings: settings_for(path)?, build: None, assumed: Vec::new() };
        if let Some(project) = as_project(path) {
            target.take_project(&project, overrides, repository, library)?;
        } else if let Some(project) = Project::that_built(path).filter(|_| is_application(path)) {
            target.take_output(&project, overrides, repository)?;
        }
        Ok(target)
    }

    fn take_project(
        &mut self,
        project: &Project,
        overrides: &Overrides,
        repository: &Repository,
        library: &Library,
    ) -> Result<(), InputError> {
        let description = project.describe(repository);
        if self.settings.says_what_runs() && project.folder == self.settings.root() {
            self.path.clone_from(&project.folder);
            self.build = description.ok().map(|description| description.build);
            return Ok(());
        }
        let description = description?;
        let outputs = built(project, &description.modules)?;
        let shown = |file: &Path| file.strip_prefix(&project.folder).unwrap_or(file).display().to_string();
        for (module, output) in description.modules.iter().zip(&outputs) {
            let is_stale = files::modified(output) < files::modified(&module.file);
            let remark =
                if is_stale { format!(", which is older than {}", shown(&module.file)) } else { String::new() };
            self.assumed.push(format!("the build's output is {}{remark}", shown(output)));
        }
        self.deploy(&outputs)?;

        if !self.chooses_java(overrides) {
            match newest_release(&description.modules) {
                Some((release, module)) => self.run_on(release, &shown(&module.file)),
                None => self.assumed.push("the default Java, since the build names no release (see --java)".to_owned()),
            }
        }
        if !self.chooses_container(overrides) && outputs.iter().any(|output| needs_javax(output, library)) {
            self.settings.tomcat.version = Some(TomcatVersion::V9.into());
            self.assumed.push("Tomcat 9, since the code is written for javax.servlet (see --tomcat)".to_owned());
        }
        self.build = Some(description.build);
        Ok(())
    }

    /// The user has named the file, so a build that cannot be read only leaves less to say about fixes.
    fn take_output(
        &mut self,
        project: &Project,
        overrides: &Overrides,
        repository: &Repository,
    ) -> Result<(), InputError> {
        let folder =
            files::canonical(std::path::absolute(&self.path).unwrap_or_default().parent().unwrap_or(&self.path));
        if self.settings.file().is_some_and(|file| !file.starts_with(&folder)) {
            self.deploy(&[folder.join(files::name_of(&self.path))])?;
        }
        let Ok(description) = project.describe(repository) else { return Ok(()) };
        // What is compiled for an older Java runs on the default one too.
        let newer = newest_release(&description.modules).filter(|&(release, _)| release > JavaRelease::DEFAULT.0);
        if let Some((release, module)) = newer.filter(|_| !self.chooses_java(overrides)) {
            self.run_on(release, &files::name_of(&module.file));
        }
        self.build = Some(description.build);
        Ok(())
    }

    /// Makes `outputs` the applications, beside any that the settings name.
    fn deploy(&mut self, outputs: &[PathBuf]) -> Result<(), InputError> {
        match (outputs, self.settings.file()) {
            ([only], None) => {
                self.settings = Settings::for_path(only)?;
                self.path.clone_from(only);
                return Ok(());
            }
            (_, Some(file)) => self.assumed.push(format!("the settings in {}", file.display())),
            _ => {}
        }
        if let [jar] = outputs
            && is_jar(jar)
        {
            self.path.clone_from(jar);
            return Ok(());
        }
        self.path = self.settings.root().to_owned();
        for output in outputs {
            self.add_webapp(output, outputs);
        }
        Ok(())
    }

    /// Gives the output to the `[[webapp]]` that is about it, or else to a new one.
    fn add_webapp(&mut self, output: &Path, all: &[PathBuf]) {
        let name = files::name_of(output);
        let path = ContextName::of_file(&name, "war").unwrap_or(ContextName::new(&name)).path();
        let source_of = |webapp: &WebappSettings| Some(self.settings.resolve(&**webapp.source.as_ref()?));
        let is_about_it = |webapp: &WebappSettings| match source_of(webapp) {
            Some(source) if all.contains(&source) => source == output,
            // The file may name the WAR of another version, or the folder that it is packed from.
            Some(source) => source.parent() == output.parent() && library_of(&source) == library_of(output),
            None => [&path[..], without_version(&path)].contains(&webapp.context_path().as_str()),
        };
        let described = &self.settings.webapps;
        let is_only_one = all.len() == 1 && matches!(&described[..], [only] if only.source.is_none());
        let source = Some(output.to_owned().into());
        match described.iter().position(|webapp| is_only_one || is_about_it(webapp)) {
            Some(index) => self.settings.webapps[index].source = source,
            None => {
                // Two modules may both build a ROOT.war, for different servers.
                let is_taken = described.iter().any(|webapp| webapp.context_path() == path);
                let path = if is_taken { format!("{path}##{}", described.len()) } else { path };
                self.settings.webapps.push(WebappSettings {
                    path: path.into(),
                    source,
                    delegate: None,
                    jar_order: Vec::new(),
                });
            }
        }
    }

    fn chooses_java(&self, overrides: &Overrides) -> bool {
        self.settings.chooses_jdk(overrides) || overrides.against.is_some()
    }

    fn chooses_container(&self, overrides: &Overrides) -> bool {
        let Settings { tomcat, container, .. } = &self.settings;
        let by_flag = overrides.tomcat.is_some() || overrides.home.is_some() || overrides.against.is_some();
        by_flag || tomcat.version.is_some() || tomcat.home.is_some() || container.is_some() || is_jar(&self.path)
    }

    /// Runs on the oldest built-in Java that takes classes of `release`.
    fn run_on(&mut self, release: u16, build_file: &str) {
        let built_in = Jdk::built_in_releases().into_iter().filter(|&known| known >= release).min();
        let java = built_in.unwrap_or(release);
        self.settings.java = Some(JavaRelease(java).into());
        self.assumed.push(format!("Java {java}, since {build_file} compiles for Java {release} (see --java)"));
    }
}

/// What each module has built. A module that is left out would pass unchecked.
fn built(project: &Project, modules: &[Module]) -> Result<Vec<PathBuf>, InputError> {
    if modules.is_empty() {
        return Err(InputError::in_file(&project.file, "this project builds no WAR and no Spring Boot jar")
            .with_help("name the WAR, the jar or the server to check"));
    }
    let output = |module: &Module| {
        let help = format!("run `{}` first", project.command());
        module.output.clone().ok_or_else(|| InputError::in_file(&module.file, "has not been built").with_help(help))
    };
    let outputs: Vec<_> = modules.iter().map(output).collect::<Result<_, _>>()?;
    if outputs.len() > 1 && outputs.iter().any(|output| is_jar(output)) {
        let names: Vec<_> = outputs.iter().map(|output| output.display().to_string()).collect();
        return Err(InputError::in_file(
            &project.file,
            "this project builds several programs, each for a JVM of its own",
        )
        .with_help(format!("name one of: {}", names.join(", "))));
    }
    Ok(outputs)
}

fn newest_release(modules: &[Module]) -> Option<(u16, &Module)> {
    let release = |module: &Module| Some(module.java.as_ref()?.parse::<JavaRelease>().ok()?.0);
    modules.iter().filter_map(|module| Some((release(module)?, module))).max_by_key(|&(release, _)| release)
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn is_jar(file: &Path) -> bool {
    has_extension(file, "jar")
}

fn is_application(path: &Path) -> bool {
    has_extension(path, "war") || is_jar(path) || path.join("WEB-INF").is_dir()
}

/// `shop` for `shop-1.0.war`.
fn library_of(output: &Path) -> String {
    without_version(files::name_of(output).trim_end_matches(".war")).to_owned()
}
