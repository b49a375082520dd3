//! A deployment as a container sets it up, before any of its code runs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use loader::{Digest, Failure, LoaderId, Location, Memo, Name, Placement, Source, World, image_root};

use crate::{Entry, Phase, Place, Registration};

/// One JVM with everything that is deployed in it.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub world: World,
    pub platform: Platform,
    /// Reports give paths relative to this folder.
    pub root: PathBuf,
    /// In the order in which they start.
    pub applications: Vec<Application>,
    /// The container's own jars. Their code is never followed, so that an index and an installation agree.
    pub provided: Vec<Source>,
    /// The loader to which a jar moves to be shared by all applications.
    pub shared_loader: Option<LoaderId>,
    /// What the container loads by name before any application, with the first loader of each as the context loader.
    pub entries: Vec<Entry>,
    /// The context loader under which the container initialises `DriverManager` before any application, if it does.
    pub driver_manager_loader: Option<LoaderId>,
    /// The setters that work once for a JVM and that the container has called, each by its class and name.
    pub set_once: Vec<(&'static str, &'static str)>,
    /// The system properties that the container sets, beside those of the JVM's options.
    pub properties: BTreeMap<String, String>,
    /// Whether the JVM's options are a real server's, so that a property that they do not set is not set.
    pub options_known: bool,
    /// Holds what was worked out for its applications, by their likeness.
    pub memo: Memo,
    pub problems: Vec<Problem>,
}

impl Deployment {
    /// A JVM with no applications yet.
    pub fn new(world: World, platform: Platform, root: PathBuf) -> Self {
        Self {
            world,
            platform,
            root,
            applications: Vec::new(),
            provided: Vec::new(),
            shared_loader: None,
            entries: Vec::new(),
            driver_manager_loader: None,
            set_once: Vec::new(),
            properties: BTreeMap::new(),
            options_known: true,
            memo: Memo::default(),
            problems: Vec::new(),
        }
    }

    /// The application that is written `/shop`, `shop`, `webapp:/shop` or `ROOT`.
    pub fn application_named(&self, text: &str) -> Option<&Application> {
        let name = text.strip_prefix("webapp:").unwrap_or(text).trim_matches('/');
        let named = |name: &str| self.applications.iter().find(|it| it.path.trim_matches('/') == name);
        named(name).or_else(|| named(name.strip_prefix("ROOT")?))
    }

    /// The loader of this name, or that of the application at this path.
    pub fn loader_named(&self, text: &str) -> Option<LoaderId> {
        let of_application = || Some(self.application_named(text)?.loader);
        self.world.loader_named(text).or_else(of_application).or_else(|| self.world.loader_named(&text.to_lowercase()))
    }

    /// Each loader's name as people write it for [`loader_named`](Self::loader_named): `common`, `/shop`.
    pub fn loader_names(&self) -> Vec<&str> {
        self.world.loaders().map(|(_, loader)| loader.name.trim_start_matches("webapp:")).collect()
    }

    /// The application whose own loader this is.
    pub fn application_with_loader(&self, loader: LoaderId) -> Option<&Application> {
        self.applications.iter().find(|application| application.loader == loader)
    }

    /// Whether the user brings this jar or folder, and not the JDK or the container.
    pub fn is_users(&self, source: &Source) -> bool {
        !source.is_jdk() && !self.provided.contains(source)
    }
}

/// Which container is emulated, and on what that rests.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Platform {
    /// Such as `Tomcat`.
    pub name: String,
    pub version: String,
    /// The installation that was read; `None` for a built-in index.
    pub home: Option<PathBuf>,
    /// What stands in for an installation, where that is not an index of the container itself.
    pub stand_in: Option<String>,
    /// The root package of the container's servlet API: `javax` or `jakarta`.
    pub servlet_namespace: Option<&'static str>,
    /// What was learnt from an image or a server's own files, a sentence each.
    pub found: Vec<String>,
    /// What could not be learnt and is assumed, a sentence each.
    pub assumed: Vec<String>,
}

impl Platform {
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            home: None,
            stand_in: None,
            servlet_namespace: None,
            found: Vec::new(),
            assumed: Vec::new(),
        }
    }
}

/// A webapp, bundle or plugin.
#[derive(Clone, Debug)]
pub struct Application {
    /// The context path, `/` for ROOT, which is unique in the deployment: a version follows as `##2`.
    pub path: String,
    pub loader: LoaderId,
    /// The context loader of the threads that run its code, which is usually `loader`.
    pub context_loader: LoaderId,
    /// The WAR or folder.
    pub location: Location,
    /// `javax` or `jakarta`, for a webapp. Jetty 12 has both.
    pub servlet_namespace: Option<&'static str>,
    /// Whether it asks its parent first; `None` where the container has no such switch.
    pub delegate: Option<bool>,
    /// Where `delegate` is set, unless it is the default.
    pub delegate_set_at: Option<Place>,
    /// The application's own code, as opposed to its libraries: `WEB-INF/classes`.
    pub own_code: Vec<Source>,
    /// In the order in which they run, within each phase.
    pub entries: Vec<Entry>,
    pub registrations: Vec<Registration>,
    pub parameters: Option<Parameters>,
    /// What the container clears by itself once the application has stopped.
    pub cleanups: Vec<Cleanup>,
    /// Whether it is the JVM's only program, so that it is never redeployed and nothing outlives it.
    pub ends_with_jvm: bool,
    /// Equal for applications that differ only in where they are. It is `None` for one whose loader another
    /// application may reach.
    pub likeness: Option<Digest>,
    pub problems: Vec<Problem>,
}

impl Application {
    pub fn new(path: impl Into<String>, loader: LoaderId, location: Location) -> Self {
        Self {
            path: path.into(),
            loader,
            context_loader: loader,
            location,
            servlet_namespace: None,
            delegate: None,
            delegate_set_at: None,
            own_code: Vec::new(),
            entries: Vec::new(),
            registrations: Vec::new(),
            parameters: None,
            cleanups: Vec::new(),
            ends_with_jvm: false,
            likeness: None,
            problems: Vec::new(),
        }
    }

    pub fn placement(&self, world: &World) -> Placement {
        Placement { world: world.clone(), loader: self.loader, root: self.location.clone() }
    }

    /// Whether the container refuses to start it, before any of its code runs.
    pub fn is_refused(&self) -> bool {
        self.problems.iter().any(|problem| problem.kind == ProblemKind::Fatal)
    }
}

/// Something that a stopped application has left behind, and that a container can clear.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cleanup {
    /// It deregisters the JDBC drivers that the application's loader defines.
    Drivers,
    /// It cancels the timers that have the application's context loader.
    Timers,
    /// It stops the threads and thread pools that have the application's context loader.
    Threads,
    /// It replaces the threads that serve requests, and their thread-local values go with them.
    RequestThreads,
}

/// Settings that an application's code reads through the container, such as a webapp's context parameters.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// The class and the name of the method that gives the value for a key.
    pub getter: (Name, Name),
    pub values: BTreeMap<String, String>,
    /// Whether it is known that there are no others.
    pub complete: bool,
    /// What other methods of the getter's class give, by their names.
    pub constants: Vec<(Name, String)>,
}

/// Something wrong that the container meets while it reads files, and that leaves the rest to analyse.
#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// When it shows.
    pub phase: Phase,
    /// One sentence for people.
    pub summary: String,
    pub place: Option<Place>,
    /// What the container throws, where that is known.
    pub failure: Option<Failure>,
    /// The class whose absence is the cause, where a framework says that in words of its own.
    pub missing: Option<Name>,
    /// Further sentences for people.
    pub details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ProblemKind {
    /// The container refuses to start the application.
    Fatal,
    /// The application starts, but one of its servlets or pages fails whenever it is used.
    Broken,
    /// The container skips something that was surely meant to count.
    Skipped,
    /// Something for the other servlet namespace, which the container ignores without a word.
    WrongNamespace,
    /// The same, where it is one of the ways in which the application itself is meant to start or to get requests.
    IgnoredEntryPoint,
    /// wholoads does not understand something, so its answers may be incomplete.
    NotUnderstood,
    /// wholoads leaves out code that the container runs, or finds nothing to check, so it reaches no verdict.
    Unchecked,
}

impl Problem {
    pub fn new(kind: ProblemKind, summary: impl Into<String>, place: Option<Place>) -> Self {
        let phase = if kind == ProblemKind::Broken { Phase::Request } else { Phase::Startup };
        let summary = image_root::shown_in(&summary.into());
        Self { kind, phase, summary, place, failure: None, missing: None, details: Vec::new() }
    }
}
