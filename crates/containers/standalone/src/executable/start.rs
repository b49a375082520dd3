//! What a `java` command comes to: its class path, Boot's launcher if it has one, and the class that it starts.

use std::collections::BTreeMap;

use deployment::problem::{fatal, unchecked};
use deployment::{InputError, Place, Problem, Repositories};
use loader::{ClassVersion, JvmOptions, Library, Location, Name, Source};

use crate::boot::{Launcher, Process};
use crate::launcher::{CommandLine, Main};

#[derive(Debug)]
pub(crate) struct Start {
    /// The command's, with those that the jar's manifest adds.
    pub(crate) options: JvmOptions,
    pub(crate) class_path: Repositories,
    pub(crate) launcher: Option<Launcher>,
    /// The application's own, and not its launcher. `None` if nothing names one, which is among the problems.
    pub(crate) main_class: Option<Name>,
    pub(super) named_at: Option<Place>,
    pub(crate) arguments: Vec<String>,
    /// The jar, or the folder that it runs in.
    pub(super) location: Location,
    pub(crate) problems: Vec<Problem>,
}

impl Start {
    pub(crate) fn of(
        command: &CommandLine,
        environment: &BTreeMap<String, String>,
        release: u16,
        library: &Library,
    ) -> Result<Self, InputError> {
        let mut problems = Vec::new();
        let mut start = Self {
            options: command.options.clone(),
            class_path: Repositories::open(&command.class_path, release, library, &mut problems),
            launcher: None,
            main_class: None,
            named_at: None,
            arguments: command.arguments.clone(),
            location: Location::new(&command.directory),
            problems,
        };
        match &command.main {
            Main::Class(name) => start.main_class = Some(Name::from_dotted(name)),
            Main::Jar(path) => start.read_manifest(&library.archive(path)?, release),
            Main::Module => start.read_module_option(),
        }
        let process = Process {
            class_path: &start.class_path.sources,
            layers: &command.layers,
            options: &start.options,
            environment,
            directory: &command.directory,
            release,
            library,
        };
        match start.main_class.and_then(|main| Launcher::open(main, &process)) {
            Some(launcher) => start.hand_over_to(launcher),
            None => start.report_unknown_launcher(),
        }
        Ok(start)
    }

    fn read_manifest(&mut self, jar: &Source, release: u16) {
        self.location = jar.location().clone();
        self.named_at = Some(Place::new(jar.location_of("META-INF/MANIFEST.MF"), None));
        let attribute = |name| jar.manifest().and_then(|manifest| manifest.get(name));
        self.main_class = attribute("Main-Class").map(|name| Name::from_dotted(name.trim()));
        if self.main_class.is_none() {
            let summary = format!("no main manifest attribute, in {}", jar.location().file_name());
            self.problems.push(fatal(summary, self.named_at.clone()));
        }
        for (name, flag) in [("Add-Opens", "--add-opens"), ("Add-Exports", "--add-exports")] {
            for package in attribute(name).filter(|_| release >= 9).unwrap_or_default().split_whitespace() {
                // The launcher passes over one that is malformed.
                _ = self.options.apply(&[format!("{flag}={package}=ALL-UNNAMED")], &jar.location().path);
            }
        }
    }

    fn read_module_option(&mut self) {
        self.main_class = self.options.main_module().and_then(|(_, class)| class).map(Name::from_dotted);
        if self.main_class.is_none() {
            self.problems.push(unchecked("the module's start is not checked, since -m names no class", None));
        }
    }

    fn hand_over_to(&mut self, mut launcher: Launcher) {
        self.main_class = launcher.start_class;
        self.named_at = Some(launcher.named_at.clone());
        if let [only] = &launcher.roots[..] {
            self.location = only.location().clone();
        }
        self.arguments.splice(..0, launcher.arguments.clone());
        self.problems.append(&mut launcher.problems);
        self.launcher = Some(launcher);
    }

    /// Some other launcher, such as Boot's thin one, loads the application in a way that only its code knows.
    fn report_unknown_launcher(&mut self) {
        let Some(main) = self.main_class else { return };
        let home = self.class_path.sources.iter().find(|source| source.has_class(main));
        let Some(started) = home.and_then(|home| home.manifest()?.get("Start-Class")).map(str::trim) else { return };
        if Name::from_dotted(started) != main {
            let summary = format!("{started} is not checked, since its launcher {} is not known", main.dotted());
            self.problems.push(unchecked(summary, self.named_at.clone()));
        }
    }

    /// The Java release that the main class is compiled for.
    pub(super) fn needed_release(&self) -> Option<u16> {
        let sources = self.launcher.as_ref().map_or(&self.class_path.sources[..], Launcher::sources);
        let main = self.main_class?;
        let class = sources.iter().find_map(|source| source.class(main))?.ok()?;
        class.version.major.checked_sub(ClassVersion::RELEASE_OFFSET)
    }
}
