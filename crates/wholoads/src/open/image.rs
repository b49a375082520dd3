//! Opens what a container image starts, or another build in its place.

use std::path::Path;

use deployment::{Change, Container, Deployment, InputError, Platform, Problem};
use image::{Image, Launch, Program, is_image};
use loader::{Library, image_root};
use settings::{InImage, JavaClue, Overrides, Settings};
use standalone::custom::Extended;
use standalone::executable::{Executable, is_executable};
use standalone::launcher::CommandLine;

use super::containers;

/// How a command names an image.
pub(super) struct NamedImage {
    file: std::path::PathBuf,
    /// Whether PATH is to run in it, in place of what it has.
    is_target: bool,
}

impl NamedImage {
    /// The image that PATH, `--against` or the TOML names, if any does.
    pub(super) fn find(path: &Path, settings: &Settings, overrides: &Overrides) -> Result<Option<Self>, InputError> {
        let described = settings.image.as_ref().map(|file| settings.resolve(&**file));
        let named = if is_image(path) { Some(path.to_owned()) } else { described };
        match (named, &overrides.against) {
            (Some(_), Some(_)) if is_image(path) => {
                let help = "to compare two images, use `wholoads diff OLD NEW`";
                Err(InputError::in_file(path, "an image brings its own server, so --against does not apply")
                    .with_help(help))
            }
            (_, Some(against)) => Ok(is_image(against).then(|| Self { file: against.clone(), is_target: true })),
            (named, None) => Ok(named.map(|file| Self { file, is_target: false })),
        }
    }

    pub(super) fn open(
        &self,
        path: &Path,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Box<dyn Container>, InputError> {
        let image = Image::unpack(&self.file)?;
        let launch = image.launch()?;
        let mut overrides = Overrides { against: None, image: Some(setting_of(&launch)), ..overrides.clone() };
        let base = base_of(&launch);
        // A wholoads.toml in the image is not the user's, and is not read.
        let own_settings = Settings::rooted_at(base);
        let (path, settings) = if is_image(path) { (base, &own_settings) } else { (path, settings) };

        let (inner, started) = match &launch.program {
            Program::Tomcat { home, .. } | Program::Jetty { home, .. } => {
                let name = if matches!(launch.program, Program::Tomcat { .. }) { "tomcat" } else { "jetty" };
                self.require_webapp(path, settings)?;
                if name == "jetty" {
                    overrides.home.get_or_insert_with(|| home.clone());
                }
                let started = format!("it starts the server in {}", image_root::shown(base).display());
                (containers::open(Some(name), path, settings, &overrides, library)?, started)
            }
            Program::Java(_) | Program::Unknown(_) => {
                let command = self.command(&launch, path, settings, &overrides, library)?;
                let started = format!("it starts {}", command.describe_main());
                let executable = Executable::with_command(command, settings, &overrides, library)?;
                (Extended::around(Box::new(executable), settings, library)?, started)
            }
        };
        let found = vec![format!("the image {}", image.description), started];
        Ok(Box::new(Unpacked { inner, found, assumed: launch.assumed, problems: launch.problems, _image: image }))
    }

    /// Anything else would be passed over, and the image's own webapps checked in its place.
    fn require_webapp(&self, path: &Path, settings: &Settings) -> Result<(), InputError> {
        let is_war = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("war"));
        let describes_webapp = settings.webapps.iter().any(|webapp| webapp.source.is_some());
        if !self.is_target || is_war || path.join("WEB-INF").is_dir() || describes_webapp {
            return Ok(());
        }
        let help = "name a WAR, a folder with WEB-INF, or a wholoads.toml whose [[webapp]] has a `source`";
        Err(InputError::in_file(path, "the image runs a servlet container, and this is no webapp").with_help(help))
    }

    fn command(
        &self,
        launch: &Launch,
        path: &Path,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<CommandLine, InputError> {
        let is_replaced = settings.executable.is_some() || (self.is_target && (path.is_file() || is_executable(path)));
        let words = match &launch.program {
            _ if self.is_target && !is_replaced => {
                let help = "name an executable jar or WAR, or the folder that one was extracted to";
                return Err(InputError::in_file(path, "the image has no servlet container to run this").with_help(help));
            }
            Program::Java(words) => words.clone(),
            Program::Unknown(why) if !is_replaced => {
                let help = "`wholoads check app.jar --against IMAGE` runs your jar on the image's Java";
                return Err(
                    InputError::in_file(&self.file, format!("there is nothing to check: {why}")).with_help(help)
                );
            }
            // A base image, whose Java and variables still count.
            _ => vec!["-jar".to_owned(), "unused".to_owned()],
        };
        let clue = overrides.image.as_ref().and_then(|image| image.java.as_ref());
        let jdk = settings.choose_installed_jdk(overrides, clue, None, &mut Platform::new("", ""), library)?;
        let words = launch.with_options_of_environment(&words, jdk.release());
        let command = CommandLine::parse(&words, &launch.directory).map_err(|error| match error.place {
            Some(_) => error,
            None => InputError::in_file(&self.file, format!("its `java` command cannot be read: {}", error.message)),
        })?;
        Ok(if is_replaced { command.starting(Executable::command_for(path, settings, library)?) } else { command })
    }
}

fn base_of(launch: &Launch) -> &Path {
    match &launch.program {
        Program::Tomcat { base, .. } | Program::Jetty { base, .. } => base,
        Program::Java(_) | Program::Unknown(_) => &launch.directory,
    }
}

fn setting_of(launch: &Launch) -> InImage {
    let mut environment = launch.environment.clone();
    let mut jvm_options = Vec::new();
    match &launch.program {
        Program::Tomcat { home, .. } => _ = environment.insert("CATALINA_HOME".to_owned(), home.display().to_string()),
        Program::Jetty { options, .. } => jvm_options = launch.with_options_of_environment(options, u16::MAX),
        Program::Java(_) | Program::Unknown(_) => {}
    }
    let of_command = launch.java.as_deref().and_then(|java| JavaClue::of_program(java, "the image's `java` command"));
    let java = of_command.or_else(|| JavaClue::of_image(&environment, &launch.directory));
    InImage { base: base_of(launch).to_owned(), environment, java, jvm_options }
}

/// A container that keeps its image's files on disk, and says what was found there.
struct Unpacked {
    inner: Box<dyn Container>,
    found: Vec<String>,
    assumed: Vec<String>,
    problems: Vec<Problem>,
    _image: Image,
}

impl Unpacked {
    fn annotate(&self, mut deployment: Deployment) -> Deployment {
        let platform = &mut deployment.platform;
        platform.found.splice(..0, self.found.clone());
        platform.found.extend(describe_options(deployment.world.options().arguments()));
        platform.assumed.extend(self.assumed.clone());
        deployment.problems.extend(self.problems.clone());
        deployment
    }
}

impl Container for Unpacked {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        Ok(self.annotate(self.inner.deploy(changes)?))
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        Ok(self.annotate(self.inner.deploy_loaders(changes)?))
    }
}

/// The options that bear on loading. A system property may hold a secret, so it goes by its name alone.
fn describe_options(options: &[String]) -> Option<String> {
    let shown = options.iter().map(|option| match option.split_once('=') {
        Some((name, _)) if option.starts_with("-D") => format!("{name}=..."),
        _ => image_root::shown_in(option),
    });
    let shown: Vec<_> = shown.collect();
    (!shown.is_empty()).then(|| format!("the JVM's options {}", shown.join(" ")))
}
