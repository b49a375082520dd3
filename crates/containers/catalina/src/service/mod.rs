//! The environment that a system gives a Tomcat: from its systemd unit, or from a file under /etc/default.

mod environment_file;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::Problem;
use deployment::files::{MAX_CONFIGURATION_BYTES, canonical, list_in_disk_order, place_of, read_limited};
use deployment::problem::not_understood;
use loader::image_root;
use settings::{InImage, JavaClue};

use self::unit::Unit;
use crate::setenv::{self, Setenv};

const DEFAULTS_FOLDERS: [&str; 2] = ["etc/default", "etc/sysconfig"];
/// Debian's unit runs this, which reads the file of the unit's name in /etc/default.
const DEBIAN_SCRIPT: &str = "tomcat-start.sh";

/// What catalina.sh starts with.
#[derive(Clone, Default, Debug)]
pub(crate) struct Service {
    pub(crate) variables: BTreeMap<String, String>,
    /// The file that has set each variable.
    origins: BTreeMap<String, String>,
    /// What stands for the server's `/`, if its file system is mounted or copied below this machine's.
    root: Option<PathBuf>,
    /// The Java that runs if no variable names one.
    default_java: Option<JavaClue>,
    /// The files that were read, as the server names them.
    pub(crate) files: Vec<String>,
    pub(crate) problems: Vec<Problem>,
}

impl Service {
    pub(crate) fn of_image(image: &InImage) -> Self {
        let mut service = Self { default_java: image.java.clone(), ..Self::default() };
        service.root = image_root::of(&image.base).map(Path::to_owned);
        service.set_all(image.environment.clone(), "the image's environment");
        service
    }

    /// The service that runs `base`, or an empty one. Any folder above `base` that has an `etc` may be the server's `/`.
    pub(crate) fn find(base: &Path) -> Self {
        let mut roots = base.ancestors().filter(|root| root.join("etc").is_dir());
        roots.find_map(|root| Self::of_unit(base, root).or_else(|| Self::of_defaults(base, root))).unwrap_or_default()
    }

    fn of_unit(base: &Path, root: &Path) -> Option<Self> {
        let services = Unit::all_for_tomcat(root).into_iter().map(|unit| (Self::from_unit(&unit, root), unit));
        let mut fitting: Vec<_> = services.filter(|(service, unit)| service.runs(base, unit.script_folder())).collect();
        if fitting.iter().any(|(_, unit)| unit.is_enabled) {
            fitting.retain(|(_, unit)| unit.is_enabled);
        }
        if fitting.len() < 2 {
            return fitting.pop().map(|(service, _)| service);
        }
        let names: Vec<_> = fitting.iter().map(|(_, unit)| unit.name.as_str()).collect();
        let summary = format!("the units {} all run this base, so none of them is read", names.join(", "));
        Some(Self { problems: vec![not_understood(summary, None)], ..Self::default() })
    }

    fn from_unit(unit: &Unit, root: &Path) -> Self {
        let mut service = Self::below(root);
        for (file, variables) in &unit.environment {
            service.set_all(variables.clone(), file);
        }
        service.files.clone_from(&unit.files);
        for (file, is_optional) in &unit.environment_files {
            match read_text(&below(root, file)) {
                Ok(text) => {
                    service.set_all(environment_file::variables(&text), file);
                    service.files.push(file.clone());
                }
                Err(error) if *is_optional && error.kind() == std::io::ErrorKind::NotFound => {}
                Err(error) => {
                    let summary =
                        format!("the variables that {} takes from this file are left out: {error}", unit.name);
                    service.problems.push(not_understood(summary, Some(place_of(&below(root, file)))));
                }
            }
        }
        if unit.command.iter().any(|word| word.ends_with(DEBIAN_SCRIPT)) {
            service.read_defaults(&format!("/etc/default/{}", unit.name.trim_end_matches(".service")));
            service.prefer_debians_java();
        }
        service
    }

    /// Without a unit, an init script reads the file of its own name.
    fn of_defaults(base: &Path, root: &Path) -> Option<Self> {
        for folder in DEFAULTS_FOLDERS {
            let mut names = list_in_disk_order(&root.join(folder));
            // A dot is in the name of a backup, such as `tomcat9.dpkg-old`.
            names.retain(|name| name.starts_with("tomcat") && !name.contains(['.', '~']));
            names.sort();
            for name in names {
                let mut service = Self::below(root);
                service.read_defaults(&format!("/{folder}/{name}"));
                if service.runs(base, Some(format!("/var/lib/{name}"))) {
                    service.prefer_debians_java();
                    return Some(service);
                }
            }
        }
        None
    }

    fn below(root: &Path) -> Self {
        let java = Some(root.join("usr/bin/java")).filter(|java| java.is_file() && canonical(java).starts_with(root));
        let default_java = java.and_then(|java| JavaClue::of_program(&java, "/usr/bin/java"));
        Self { root: Some(root.to_owned()), default_java, ..Self::default() }
    }

    fn prefer_debians_java(&mut self) {
        const DEFAULT_JAVA: &str = "/usr/lib/jvm/default-java";
        let home = self.locate(DEFAULT_JAVA);
        if home.is_dir() {
            self.default_java = Some(JavaClue::of_home(home, DEFAULT_JAVA));
        }
    }

    fn read_defaults(&mut self, file: &str) {
        let path = self.locate(file);
        match read_text(&path) {
            Ok(text) => {
                let after = setenv::read_shell_script(&text, &path, self.variables.clone(), &mut self.problems);
                let changed = after.into_iter().filter(|(name, value)| self.get(name).unwrap_or_default() != value);
                self.set_all(changed.collect(), file);
                self.files.push(file.to_owned());
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => {
                let summary = format!("the variables that this file sets are left out: {error}");
                self.problems.push(not_understood(summary, Some(place_of(&path))));
            }
        }
    }

    fn set_all(&mut self, variables: BTreeMap<String, String>, origin: &str) {
        self.origins.extend(variables.keys().map(|name| (name.clone(), origin.to_owned())));
        self.variables.extend(variables);
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether its base is `base`. With no variable for that, it is `implied`.
    fn runs(&self, base: &Path, implied: Option<String>) -> bool {
        let own = self.get("CATALINA_BASE").or(self.get("CATALINA_HOME")).or(implied.as_deref());
        let stated = self.get("CATALINA_BASE").is_some();
        let is_base = |folder: &str| canonical(&self.locate(folder)) == canonical(base);
        own.is_some_and(is_base)
            || (!stated && implied.as_deref().is_some_and(|it| it.starts_with("/var/lib/") && is_base(it)))
    }

    /// Where a path of the server's is on this machine.
    fn locate(&self, path: &str) -> PathBuf {
        match &self.root {
            Some(root) if image_root::contains(root) => image_root::join(root, path),
            // One that was made from CATALINA_BASE is here already.
            Some(root) if !Path::new(path).starts_with(root) => below(root, path),
            _ => PathBuf::from(path),
        }
    }

    /// Its CATALINA_HOME.
    pub(crate) fn home(&self) -> Option<PathBuf> {
        Some(self.locate(self.get("CATALINA_HOME")?))
    }

    /// The Java that catalina.sh picks after `setenv`.
    pub(crate) fn java(&self, setenv: &Setenv) -> Option<JavaClue> {
        let Some((name, home)) = setenv.java_home() else { return self.default_java.clone() };
        let home = home?;
        let origin = match self.origins.get(name) {
            Some(origin) if self.get(name) == Some(home) => origin,
            _ => setenv.file_name(),
        };
        let clue = JavaClue::of_home(self.locate(home), format!("{name} in {origin}"));
        // An image without its JDK may still say which one it is meant for.
        let is_in_image = self.root.as_deref().is_some_and(image_root::contains);
        Some(self.default_java.clone().filter(|_| is_in_image && !clue.is_installed()).unwrap_or(clue))
    }
}

fn below(root: &Path, path: &str) -> PathBuf {
    root.join(path.trim_start_matches('/'))
}

fn read_text(file: &Path) -> std::io::Result<String> {
    let bytes = read_limited(file, MAX_CONFIGURATION_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
