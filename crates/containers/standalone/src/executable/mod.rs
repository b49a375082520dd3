//! A program that `java` starts from a jar or a class path, with or without Spring Boot's launcher.

mod configuration;
mod layout;
mod start;

use std::collections::BTreeMap;
use std::path::Path;

use deployment::{Application, Change, Container, Deployment, InputError, JavaCommand, Jvm, Platform, what_if};
use loader::{Library, LoaderId, Name, Source, SourceKind, World};
use servlet::{Namespace, Program, ScanConfig};
use settings::{Framework, Overrides, Settings};

pub use self::layout::is_executable;
pub(crate) use self::start::Start;
use crate::launcher::CommandLine;

/// The name of the one application in reports. It does not come from the file, so that two builds can be compared.
const APPLICATION: &str = "app";
/// For finding the main class, before the JDK is chosen by that.
const ANY_RELEASE: u16 = 17;
const BOOT: &str = "org/springframework/boot/SpringApplication";
const NEW_IN_BOOT_3: &str = "org/springframework/boot/SpringApplicationAotProcessor";

/// A `java` command whose archives are open. Deploy it as a [`Container`].
#[derive(Debug)]
pub struct Executable {
    jvm: Jvm,
    start: Start,
    /// `None` if no main class is named.
    program: Option<Program>,
    frameworks: Vec<Framework>,
}

impl Executable {
    /// Opens the `[executable]` of `settings`, or else the jar, WAR or extracted folder at `path`.
    pub fn open(
        path: &Path,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        Self::with_command(Self::command_for(path, settings, library)?, settings, overrides, library)
    }

    /// The command that [`open`](Self::open) runs.
    pub fn command_for(path: &Path, settings: &Settings, library: &Library) -> Result<CommandLine, InputError> {
        let Some(described) = &settings.executable else {
            return layout::command_for(&servlet::deployer::plan::absolute(path, settings), library);
        };
        let source = settings.resolve(&*described.source);
        if !source.exists() {
            return Err(settings.error(&described.source, format!("there is nothing at {}", source.display())));
        }
        let mut command = layout::command_for(&source, library)?;
        command.arguments.clone_from(&described.arguments);
        Ok(command)
    }

    pub fn with_command(
        mut command: CommandLine,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        if overrides.tomcat.is_some() || overrides.home.is_some() || overrides.against.is_some() {
            let message = "--tomcat, --home and a Tomcat's snapshot do not apply to a program that `java` starts";
            return Err(InputError::new(message).with_help("leave the flag out, or name a WAR"));
        }
        settings.apply_jvm_options(overrides, &mut command.options)?;
        let library = &library.for_options(&command.options);
        let no_variables = BTreeMap::new();
        let environment = overrides.image.as_ref().map_or(&no_variables, |image| &image.environment);

        let mut platform = Platform::new("No container", "");
        let needed = Start::of(&command, environment, ANY_RELEASE, library)?.needed_release();
        let clue = overrides.image.as_ref().and_then(|image| image.java.as_ref());
        let jdk = settings.choose_installed_jdk(overrides, clue, needed, &mut platform, library)?;
        let mut start = Start::of(&command, environment, jdk.release(), library)?;
        let mut provided = Vec::new();
        if let Some(launcher) = &start.launcher {
            platform.name = "Spring Boot".to_owned();
            platform.version = launcher.version.clone().unwrap_or_default();
            platform.stand_in = Some(launcher.name().to_owned());
            provided.clone_from(&launcher.roots);
        }

        let program = start.main_class.map(|main_class| Program {
            main_class,
            named_at: start.named_at.clone(),
            is_called_by_reflection: start.launcher.is_some(),
            arguments: configuration::of_arguments(&start.arguments),
            environment: configuration::of_variables(environment),
            working_directory: configuration::files_in(&command.directory),
        });
        let options = start.options.clone();
        let jvm = Jvm {
            command: JavaCommand::new(jdk, options, command.directory, start.class_path.clone(), library),
            platform,
            root: settings.root().to_owned(),
            provided,
            // Whoever starts it may add more.
            options_known: false,
            problems: std::mem::take(&mut start.problems),
        };
        Ok(Self { jvm, start, program, frameworks: settings.frameworks.clone() })
    }

    fn add_entries(&self, program: &Program, world: &World, application: &mut Application) {
        let sources = world.loader(application.loader).sources();
        let Some(root) = self.jvm.provided.first().or(sources.first()) else { return };
        let namespace = namespace_in(world, application.loader);
        let mut config = ScanConfig::new(root.clone(), application.loader, application.loader, namespace);
        (config.classes, config.jars) = sources.iter().cloned().partition(|it| application.own_code.contains(it));
        config.provided.clone_from(&self.jvm.provided);
        config.frameworks.clone_from(&self.frameworks);
        config.program = Some(program.clone());
        let scan = servlet::scan(world, &config);
        application.entries = scan.entries;
        application.registrations = scan.registrations;
        application.parameters = scan.parameters;
        application.problems.extend(scan.problems);
    }
}

impl Container for Executable {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let mut deployment = self.deploy_loaders(changes)?;
        let application = &mut deployment.applications[0];
        if let Some(program) = self.program.as_ref().filter(|_| !application.is_refused()) {
            self.add_entries(program, &deployment.world, application);
        }
        Ok(deployment)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let changes = &what_if::for_release(changes, self.jvm.release());
        let mut deployment = self.jvm.start(changes)?;
        let id = match &self.start.launcher {
            Some(launcher) => deployment.world.add_loader(launcher.loader(changes)),
            None => LoaderId::SYSTEM,
        };
        let loader = deployment.world.loader(id);
        let mut application = Application::new(APPLICATION, id, self.start.location.clone());
        application.own_code = own_code(loader.sources(), self.start.main_class);
        application.ends_with_jvm = true;
        // With one application, whatever is wrong decides its verdict.
        application.problems = std::mem::take(&mut deployment.problems);
        what_if::drop_overwritten(&mut application.problems, changes, loader);
        deployment.shared_loader = None;
        deployment.applications.push(application);
        what_if::check_targets(changes, &deployment)?;
        Ok(deployment)
    }
}

/// A library may bring the other servlet API, so Boot's version decides where there is one.
fn namespace_in(world: &World, loader: LoaderId) -> Namespace {
    let has = |class| world.locate(loader, Name::new(class)).is_some();
    let is_jakarta = if has(BOOT) { has(NEW_IN_BOOT_3) } else { has("jakarta/servlet/Servlet") };
    if is_jakarta { Namespace::Jakarta } else { Namespace::Javax }
}

/// The folders and the main class's jar, but for one into which the build has merged libraries.
fn own_code(sources: &[Source], main_class: Option<Name>) -> Vec<Source> {
    let Some(main_class) = main_class else { return Vec::new() };
    let organisation: Vec<_> = main_class.package().split('/').take(2).collect();
    let is_all_own = |source: &Source| {
        let mut packages = source.packages().iter().filter(|it| !it.starts_with("META-INF"));
        source.coordinates().len() <= 1
            && packages.all(|package| package.split('/').zip(&organisation).all(|(one, other)| one == *other))
    };
    let is_own = |source: &&Source| match source.kind() {
        SourceKind::Folder if source.location().file_name() == "classes" => true,
        SourceKind::Folder => is_all_own(source),
        _ => source.has_class(main_class) && is_all_own(source),
    };
    sources.iter().filter(is_own).cloned().collect()
}
