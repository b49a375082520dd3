//! The whole file: finding it, reading it, and pointing into it.

use std::fs;
use std::path::{Path, PathBuf};

use deployment::{InputError, Place};
use loader::Location;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Framework, JavaRelease, Located, Suppression, TomcatSettings, WebappSettings, mistake, suppression, webapp,
};

const FILE_NAME: &str = "wholoads.toml";
const FORMAT_VERSION: u32 = 1;
/// The parser needs over a hundred times as much memory.
const MAX_BYTES: u64 = 4 << 20;

/// A description of a deployment, which stands alone or overlays a real server's own configuration.
/// Paths are relative to the folder that holds `conf/`.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The version of this file's format, which is 1.
    pub version: Option<Located<u32>>,
    /// The container that runs the applications: `tomcat`, which is the default, `jetty`, `weblogic`, `osgi`, `jvm`
    /// or `java-jar`.
    pub container: Option<Located<String>>,
    /// A container image, whose server or program is what runs.
    pub image: Option<Located<PathBuf>>,
    /// The Java release whose built-in index stands for the JDK. The default is 17.
    pub java: Option<Located<JavaRelease>>,
    /// The folder of a real JDK, in place of `java`.
    pub jdk: Option<Located<PathBuf>>,
    /// Options of the `java` launcher, such as `--add-opens=java.base/java.time=ALL-UNNAMED`.
    pub jvm_options: Option<Located<Vec<String>>>,
    /// Evidence from good runs: class loading logs, what `jcmd` lists, or files of `wholoads seen`.
    pub seen: Vec<Located<PathBuf>>,
    /// Which Tomcat runs, and what its shared loaders search.
    pub tomcat: TomcatSettings,
    /// Which Jetty runs, and how its webapps delegate.
    pub jetty: crate::JettySettings,
    /// Which WebLogic runs, and what its shared loaders search.
    pub weblogic: crate::WebLogicSettings,
    /// A program that `java -jar` starts.
    pub executable: Option<crate::ExecutableSettings>,
    /// A JVM with no servlet container.
    pub jvm: crate::JvmSettings,
    /// Class loaders that a program or a webapp makes for itself.
    #[serde(rename = "loader")]
    pub loaders: Vec<crate::LoaderSettings>,
    /// Module layers that a program or a webapp makes for itself.
    #[serde(rename = "layer")]
    pub layers: Vec<crate::LayerSettings>,
    /// The bundles and the framework, for `container = "osgi"`.
    pub osgi: Option<crate::OsgiSettings>,
    /// The web applications.
    #[serde(rename = "webapp")]
    pub webapps: Vec<WebappSettings>,
    /// Frameworks that load classes by name, beside the built-in ones.
    #[serde(rename = "framework")]
    pub frameworks: Vec<Framework>,
    /// Findings that are accepted.
    #[serde(rename = "suppress")]
    pub suppressions: Vec<Suppression>,
    /// What must stay true of who loads what.
    #[serde(rename = "expect")]
    pub expectations: Vec<Located<crate::Expectation>>,
    /// The platforms on which `wholoads test` runs the same tests.
    pub matrix: crate::Matrix,
    /// Steps in the life of a JVM, which `wholoads test` runs.
    #[serde(rename = "scenario")]
    pub scenarios: Vec<crate::Scenario>,

    #[serde(skip)]
    origin: Origin,
}

#[derive(Clone, Default, Debug)]
struct Origin {
    root: PathBuf,
    file: Option<PathBuf>,
    /// As errors may show it.
    text: String,
}

impl Settings {
    /// The settings for what a user names: a TOML file, or a folder with `conf/wholoads.toml` or `wholoads.toml`.
    /// Anything else that exists has the defaults.
    pub fn for_path(path: &Path) -> Result<Self, InputError> {
        let path = resolved(path)?;
        if path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Self::read(&path);
        }
        match [path.join("conf").join(FILE_NAME), path.join(FILE_NAME)].iter().find(|file| may_exist(file)) {
            Some(file) => Self::read(file),
            None => {
                let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
                Ok(Self::rooted_at(root))
            }
        }
    }

    /// The defaults, for a deployment in `root`.
    pub fn rooted_at(root: &Path) -> Self {
        Self { origin: Origin { root: root.to_owned(), ..Origin::default() }, ..Self::default() }
    }

    /// Reads and checks a TOML file.
    pub fn load(file: &Path) -> Result<Self, InputError> {
        Self::read(&resolved(file)?)
    }

    fn read(file: &Path) -> Result<Self, InputError> {
        Self::parse(&deployment::files::read_toml(file, MAX_BYTES)?, file)
    }

    /// Checks `text` as the contents of `file`.
    pub fn parse(text: &str, file: &Path) -> Result<Self, InputError> {
        let folder = file.parent().unwrap_or(Path::new(""));
        let root = if folder.ends_with("conf") { folder.parent().unwrap_or(folder) } else { folder };
        let origin =
            Origin { root: root.to_owned(), file: Some(file.to_owned()), text: mistake::without_secrets(text) };
        let blank = Self { origin, ..Self::default() };
        blank.check_format_version(text)?;
        let parsed: Self = toml::from_str(text).map_err(|error| mistake::describe(&error, file, text))?;
        let settings = Self { origin: blank.origin, ..parsed };
        settings.validate()?;
        Ok(settings)
    }

    /// The folder that paths are relative to.
    pub fn root(&self) -> &Path {
        &self.origin.root
    }

    /// The file that was read; `None` for the defaults.
    pub fn file(&self) -> Option<&Path> {
        self.origin.file.as_deref()
    }

    /// Whether the file names the applications, and does not only describe their server.
    pub fn says_what_runs(&self) -> bool {
        let is_plain_jvm = self.container.as_ref().is_some_and(|name| name.trim().eq_ignore_ascii_case("jvm"));
        let has_class_path = !self.jvm.system.is_empty() || !self.jvm.entries.is_empty();
        let has_own_loaders = !self.loaders.is_empty() || !self.layers.is_empty() || self.osgi.is_some();
        is_plain_jvm || has_class_path || has_own_loaders || self.webapps.iter().any(|webapp| webapp.source.is_some())
    }

    /// A path of the file, made absolute.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root().join(path).components().collect()
    }

    /// Where a value is written.
    pub fn place<T>(&self, value: &Located<T>) -> Option<Place> {
        let before = self.origin.text.as_bytes().get(..value.span()?.start)?;
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count() as u32;
        Some(Place::new(Location::new(self.file()?), Some(line)))
    }

    /// An error that points at a value.
    pub fn error<T>(&self, value: &Located<T>, message: impl Into<String>) -> InputError {
        let error = InputError::new(message);
        match (self.file(), value.span()) {
            (Some(file), Some(span)) => error.in_text(Location::new(file), &self.origin.text, span),
            _ => error,
        }
    }

    /// Comes before all other checks, since a newer format may have keys that this one lacks.
    fn check_format_version(&self, text: &str) -> Result<(), InputError> {
        #[derive(Deserialize)]
        struct Header {
            version: Located<u32>,
        }
        match toml::from_str(text) {
            Ok(Header { version }) if *version != FORMAT_VERSION => Err(self
                .error(&version, format!("this wholoads reads format version {FORMAT_VERSION}, not {}", *version))
                .with_help("Tomcat's version belongs under [tomcat]; a newer format needs a newer wholoads")),
            _ => Ok(()),
        }
    }

    fn validate(&self) -> Result<(), InputError> {
        if let (Some(java), Some(_)) = (&self.java, &self.jdk) {
            return Err(self.error(java, "`java` and `jdk` both choose the JDK").with_help("keep one of them"));
        }
        crate::framework::validate(self)?;
        crate::expectation::validate(self)?;
        crate::matrix::validate(self)?;
        suppression::validate(self)?;
        crate::scenario::validate(self)?;
        webapp::validate(self)
    }
}

/// A file in a folder that this user may not enter must not pass for one that is not there.
fn may_exist(file: &Path) -> bool {
    fs::metadata(file).map_or_else(|error| error.kind() == std::io::ErrorKind::PermissionDenied, |it| it.is_file())
}

/// An absolute path that is free of links, but for a file's own name and a `conf` above it, which say where it belongs.
fn resolved(path: &Path) -> Result<PathBuf, InputError> {
    let resolve = || match (fs::metadata(path)?.is_dir(), path.parent(), path.file_name()) {
        (false, Some(folder), Some(name)) => match folder.parent().filter(|_| folder.ends_with("conf")) {
            Some(root) => Ok(dunce::canonicalize(Path::new(".").join(root))?.join("conf").join(name)),
            None => Ok(dunce::canonicalize(Path::new(".").join(folder))?.join(name)),
        },
        _ => dunce::canonicalize(path),
    };
    resolve().map_err(|error: std::io::Error| unreadable(path, error))
}

fn unreadable(path: &Path, problem: impl std::fmt::Display) -> InputError {
    InputError::new(format!("cannot be read: {problem}")).at(Place::new(Location::new(path), None))
}
