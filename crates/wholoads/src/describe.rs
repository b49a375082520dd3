//! Describes a deployment as a commented wholoads.toml.

use std::path::Path;

use deployment::{Application, Deployment};
use loader::Location;
use toml::Value;

use crate::output::escape;

/// The loaders that `[tomcat]` has a key for.
const SHARED_LOADERS: [&str; 4] = ["system", "common", "server", "shared"];

pub(crate) struct Description<'a> {
    pub(crate) deployment: &'a Deployment,
    /// The folder that the file's paths start from.
    pub(crate) root: &'a Path,
    /// Whether the file lies in a real server, whose own configuration then stays in force.
    pub(crate) is_overlay: bool,
    /// The JVM's options that the file is to hold.
    pub(crate) jvm_options: Vec<String>,
    /// The jar or folder, if `java -jar` starts it.
    pub(crate) executable: Option<&'a Path>,
    /// The container image, which says all the rest itself.
    pub(crate) image: Option<&'a Path>,
}

impl Description<'_> {
    pub(crate) fn to_toml(&self) -> String {
        let purpose = if self.is_overlay {
            "This file overlays Tomcat's own configuration. What is commented out is what Tomcat's files say now."
        } else {
            "This file describes a deployment for wholoads. `wholoads schema wholoads-toml` lists every key."
        };
        let place = "Paths are relative to the folder of this file, or to the folder above if that is conf/.";
        let heading = format!("# {purpose}\n# {place}\nversion = 1\n");
        if let Some(image) = self.image {
            let options = list("jvm_options", self.jvm_options.iter().map(|option| option.as_str().into()));
            return format!("{heading}\nimage = {}\n{options}", self.path(&Location::new(image)));
        }
        let mut sections = vec![heading, self.jvm()];
        if let Some(source) = self.executable {
            sections.push(self.executable(source));
        } else {
            sections.push(self.tomcat());
            sections.extend(self.deployment.applications.iter().map(|application| self.webapp(application)));
        }
        sections.join("\n")
    }

    fn executable(&self, source: &Path) -> String {
        let source = self.path(&Location::new(source));
        format!("[executable]\nsource = {source}\n# arguments = [\"--spring.profiles.active=production\"]\n")
    }

    fn jvm(&self) -> String {
        let jdk = self.deployment.world.jdk();
        let choice = match jdk.home() {
            Some(home) => {
                let home = self.path(&Location::new(home));
                format!("# A real JDK. `java = {}` in its place needs none installed.\njdk = {home}\n", jdk.release())
            }
            None => {
                format!("# The built-in index of this Java. For a real JDK: jdk = \"path\"\njava = {}\n", jdk.release())
            }
        };
        let options = if self.jvm_options.is_empty() {
            "# jvm_options = [\"--add-opens=java.base/java.time=ALL-UNNAMED\"]\n".to_owned()
        } else {
            list("jvm_options", self.jvm_options.iter().map(|option| option.as_str().into()))
        };
        format!("{choice}\n# Options of the java launcher. A server's -D properties are never copied here.\n{options}")
    }

    fn tomcat(&self) -> String {
        let world = &self.deployment.world;
        let platform = &self.deployment.platform;
        let line: Vec<_> = platform.version.split('.').take(2).collect();
        let version = format!("version = {}", Value::from(line.join(".")));
        let choice = match platform.home.as_ref().map(|home| self.path(&Location::new(home))) {
            Some(home) => format!("# A real Tomcat. `{version}` in its place needs none installed.\nhome = {home}\n"),
            None => format!("# The built-in index of this Tomcat. For a real one: home = \"path\"\n{version}\n"),
        };
        let own_lib = platform.home.as_ref().map(|home| home.join("lib"));
        let mut lists = String::new();
        for name in SHARED_LOADERS {
            let Some(id) = world.loader_named(name) else { continue };
            let own = world.loader(id).sources().iter().filter(|source| self.deployment.is_users(source));
            let own = own.filter(|source| Some(&source.location().path) != own_lib.as_ref());
            let paths: Vec<_> = own.map(|source| self.path(source.location())).collect();
            if !paths.is_empty() {
                lists += &self.setting(list(name, paths.into_iter()));
            }
        }
        if lists.is_empty() {
            lists += "# common = [\"lib/*.jar\"]\n";
        }
        format!("[tomcat]\n{choice}\n# What the shared loaders search, beside Tomcat's own jars.\n{lists}")
    }

    fn webapp(&self, application: &Application) -> String {
        let path = Value::from(application.path.as_str());
        let source = self.path(&application.location);
        let delegate = application.delegate.unwrap_or_default();
        self.setting(format!(
            "[[webapp]]\npath = {path}\nsource = {source}\ndelegate = {delegate}  # true asks the parent loader first\n"
        ))
    }

    /// Settings that a real server has in its own files, where they would go stale as copies.
    fn setting(&self, lines: String) -> String {
        if self.is_overlay { lines.lines().map(|line| format!("# {}\n", escape(line))).collect() } else { lines }
    }

    fn path(&self, location: &Location) -> Value {
        location.relative_to(self.root).into()
    }
}

fn list(key: &str, items: impl Iterator<Item = Value>) -> String {
    format!("{key} = [\n{}]\n", items.map(|item| format!("    {item},\n")).collect::<String>())
}
