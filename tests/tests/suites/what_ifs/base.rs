//! A copy of a deployment, and changes to it as a person makes them on disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, cache, files, repository, toolbox, wholoads};

const SETTINGS: &str = "conf/wholoads.toml";

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub(crate) enum Edit {
    Remove { jar: String },
    Copy { jar: String, loader: String },
    Delegate { webapp: String, delegate: bool },
    JvmOption { option: String },
}

impl Edit {
    pub(crate) fn moving(jar: &str, loader: &str) -> Vec<Self> {
        vec![Self::Copy { jar: jar.into(), loader: loader.into() }, Self::Remove { jar: jar.into() }]
    }

    fn flag(&self) -> String {
        match self {
            Self::Remove { jar } => format!("--without={jar}"),
            Self::Copy { jar, loader } => format!("--with={jar}={loader}"),
            Self::Delegate { webapp, delegate } => format!("--delegate={webapp}={delegate}"),
            Self::JvmOption { option } => format!("--jvm-option={option}"),
        }
    }
}

pub(crate) struct Base {
    pub(crate) root: PathBuf,
    /// The flags that choose Java and Tomcat.
    platform: Vec<String>,
    /// Common's folder of jars.
    common: &'static str,
    _scratch: TempDir,
}

impl Base {
    pub(crate) fn of_fixture(fixture: &Fixture) -> Result<Self> {
        let platform = fixture.platforms()[0];
        let flags = vec![format!("--java={}", platform.jdk), format!("--tomcat={}", platform.tomcat.version())];
        Self::copying(&[fixture.build(platform.tomcat)?.base.join(".")], flags, "lib")
    }

    pub(crate) fn of_sample() -> Result<Self> {
        Self::copying(&["conf", "webapps"].map(|part| repository().join(part)), Vec::new(), "conf/lib")
    }

    pub(crate) fn twin(&self) -> Result<Self> {
        Self::copying(&[self.root.join(".")], self.platform.clone(), self.common)
    }

    /// Links and times are kept, since Tomcat goes by both.
    fn copying(parts: &[PathBuf], platform: Vec<String>, common: &'static str) -> Result<Self> {
        let scratch = cache::scratch()?;
        let root = scratch.path().canonicalize()?;
        toolbox::run(Command::new("cp").arg("--archive").args(parts).arg(&root))?;
        Ok(Self { root, platform, common, _scratch: scratch })
    }

    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let mut command = wholoads()?;
        command.current_dir(&self.root).arg(name).args(&self.platform);
        Ok(command)
    }

    /// The report, with `edits` as what-ifs.
    pub(crate) fn check(&self, edits: &[Edit]) -> Result<Value> {
        Ok(Answer::of(self.command("check")?.arg("--format=json").args(edits.iter().map(Edit::flag)))?.json)
    }

    /// The jars that can be deleted or copied, the loaders that take a copy, and each flip of `delegate`.
    pub(crate) fn possibilities(&self) -> Result<(Vec<String>, Vec<String>, Vec<Edit>)> {
        let tree = Answer::of(self.command("tree")?.args(["--format=json", "--all"]))?;
        let (mut jars, mut loaders, mut flips) = (Vec::new(), Vec::new(), Vec::new());
        for loader in tree.list("loaders")? {
            let name = loader["name"].as_str().context("a loader has a name")?;
            let sources = loader["sources"].as_array().into_iter().flatten().filter_map(|it| it["source"].as_str());
            let own: Vec<_> = sources.filter(|source| self.is_in(source, name)).map(str::to_owned).collect();
            let Some(folder) = self.folder_of(name) else { continue };
            // A context may have its files elsewhere than its name says, and Common may not search its usual folder.
            let classes = folder.replace("WEB-INF/lib", "WEB-INF/classes");
            let has_classes = loader["sources"].as_array().into_iter().flatten().any(|it| it["source"] == classes);
            if !own.is_empty() || has_classes || (name == "common" && self.has_usual_common()) {
                loaders.push(name.to_owned());
            }
            jars.extend(own);
            if let (Some(webapp), Some(delegate)) = (loader["webapp"].as_str(), loader["delegate"].as_bool()) {
                flips.push(Edit::Delegate { webapp: webapp.to_owned(), delegate: !delegate });
            }
        }
        jars.sort();
        Ok((jars, loaders, flips))
    }

    fn has_usual_common(&self) -> bool {
        let list = |base: &Path| {
            let text = fs::read_to_string(base.join("conf/catalina.properties")).unwrap_or_default();
            text.lines().rfind(|line| line.starts_with("common.loader")).map(str::to_owned)
        };
        list(&self.root).is_none_or(|own| Some(own) == list(&repository().join("tests/base")))
    }

    pub(crate) fn can_make(&self, edits: &[Edit], jars: &[String], loaders: &[String]) -> bool {
        edits.iter().all(|edit| match edit {
            Edit::Remove { jar } => jars.contains(jar) || self.root.join(jar).is_file(),
            Edit::Copy { jar, loader } => jars.contains(jar) && loaders.contains(loader),
            Edit::Delegate { .. } | Edit::JvmOption { .. } => true,
        })
    }

    /// The loader's folder of jars, as reports write it.
    fn folder_of(&self, loader: &str) -> Option<String> {
        let Some(path) = loader.strip_prefix("webapp:/") else {
            return (loader == "common").then(|| self.common.to_owned());
        };
        let name = if path.is_empty() { "ROOT".to_owned() } else { path.replace('/', "#") };
        let is_packed = self.root.join(format!("webapps/{name}.war")).exists();
        Some(format!("webapps/{name}{}/WEB-INF/lib", if is_packed { ".war!" } else { "" }))
    }

    pub(crate) fn is_in(&self, jar: &str, loader: &str) -> bool {
        let folder = jar.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        jar.ends_with(".jar") && folder == self.folder_of(loader)
    }

    /// Whether a jar gets a new place among others, which the disk chooses.
    pub(crate) fn adds_beside_others(&self, edits: &[Edit]) -> Result<bool> {
        let mut found = false;
        for edit in edits {
            let Edit::Copy { jar, loader } = edit else { continue };
            let copy = self.root.join(self.copy_of(jar, loader)?);
            let others = copy.parent().and_then(|folder| fs::read_dir(folder).ok());
            found |= !copy.exists() && others.is_some_and(|mut others| others.next().is_some());
        }
        Ok(found)
    }

    fn copy_of(&self, jar: &str, loader: &str) -> Result<String> {
        let folder = self.folder_of(loader).with_context(|| format!("{loader} has no folder"))?;
        Ok(format!("{folder}/{}", jar.rsplit('/').next().unwrap_or(jar)))
    }

    pub(crate) fn make(&self, edits: &[Edit]) -> Result<()> {
        edits.iter().try_for_each(|edit| match edit {
            Edit::Remove { jar } => self.with_file(jar, true, |file| Ok(fs::remove_file(file)?)),
            Edit::Copy { jar, loader } => {
                let bytes = self.with_file(jar, false, |file| Ok(fs::read(file)?))?;
                self.with_file(&self.copy_of(jar, loader)?, true, |file| {
                    // A link would lead the bytes out of the copy.
                    if file.is_symlink() {
                        fs::remove_file(file)?;
                    }
                    files::write(file, bytes)
                })
            }
            Edit::Delegate { webapp, delegate } => self.set_delegate(webapp, *delegate),
            Edit::JvmOption { option } => {
                let script = self.root.join("bin/setenv.sh");
                let before = fs::read_to_string(&script).unwrap_or_default();
                files::write(&script, format!("{before}\nCATALINA_OPTS=\"$CATALINA_OPTS {option}\"\n"))
            }
        })
    }

    /// Gives `work` the file at a path of the report. A WAR around it is unpacked, and packed again if it `changes`.
    fn with_file<T>(&self, path: &str, changes: bool, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let Some((war, inner)) = path.split_once("!/") else { return work(&self.root.join(path)) };
        let (war, unpacked) = (self.root.join(war), cache::scratch()?);
        toolbox::unpack(&war, ".*", unpacked.path())?;
        let result = work(&unpacked.path().join(inner))?;
        if changes {
            fs::remove_file(&war)?;
            toolbox::pack(unpacked.path(), &war)?;
        }
        Ok(result)
    }

    fn set_delegate(&self, webapp: &str, delegate: bool) -> Result<()> {
        let file = self.root.join(SETTINGS);
        let mut settings: toml::Table = fs::read_to_string(&file).unwrap_or_default().parse()?;
        let webapps = settings.entry("webapp").or_insert(toml::Value::Array(Vec::new()));
        let webapps = webapps.as_array_mut().context("webapp is a list")?;
        let is_named = |it: &toml::Value| it["path"].as_str() == Some(webapp);
        if !webapps.iter().any(is_named) {
            webapps.push(toml::Table::from_iter([("path".to_owned(), webapp.into())]).into());
        }
        let described = webapps.iter_mut().find(|it| is_named(it)).and_then(toml::Value::as_table_mut);
        described.context("a webapp is a table")?.insert("delegate".to_owned(), delegate.into());
        files::write(&file, settings.to_string())
    }
}
