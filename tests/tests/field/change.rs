//! What a trial does to its application, such as `build boot.version=2.4.13; swap org.yaml:snakeyaml:2.2`.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wholoads_tests::toolbox::Compilation;
use wholoads_tests::{Tomcat, files};

use crate::app::{self, App};
use crate::maven::{self, Coordinates};

/// An alteration of the built webapp.
#[derive(Clone)]
enum Edit {
    /// Removes the jar with this artifact ID.
    Drop(String),
    Add(Coordinates),
    /// Adds the files of this folder under the application's `overlays`.
    Overlay(String),
}

#[derive(Clone, Default)]
pub(crate) struct Change {
    text: String,
    tomcat: Option<Tomcat>,
    java: Option<u32>,
    /// Maven properties, as `KEY=VALUE`.
    properties: Vec<String>,
    edits: Vec<Edit>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Change {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut change = Self { text: text.into(), ..Self::default() };
        if text == "none" {
            return Ok(change);
        }
        for step in text.split(';').map(str::trim) {
            let (verb, objects) = step.split_once(' ').with_context(|| format!("`{step}` is not a step"))?;
            objects.split_whitespace().try_for_each(|object| change.take(verb, object))?;
        }
        Ok(change)
    }

    fn take(&mut self, verb: &str, object: &str) -> Result<()> {
        match verb {
            "tomcat" => self.tomcat = Some(Tomcat::parse(object)?),
            "java" => self.java = Some(object.parse()?),
            "build" => self.properties.push(object.into()),
            "drop" => self.edits.push(Edit::Drop(object.into())),
            "add" => self.edits.push(Edit::Add(Coordinates::parse(object)?)),
            "swap" => {
                let jar = Coordinates::parse(object)?;
                self.edits.extend([Edit::Drop(jar.artifact.clone()), Edit::Add(jar)]);
            }
            "overlay" => self.edits.push(Edit::Overlay(object.into())),
            _ => bail!("no step starts with `{verb}`"),
        }
        Ok(())
    }

    /// The artifact ID, if the change is only that one jar is gone.
    pub(crate) fn dropped_alone(&self) -> Option<&str> {
        self.text.strip_prefix("drop ").filter(|artifact| !artifact.contains(' '))
    }

    pub(crate) fn added_jars(&self) -> impl Iterator<Item = &Coordinates> {
        self.edits.iter().filter_map(|edit| if let Edit::Add(jar) = edit { Some(jar) } else { None })
    }

    pub(crate) fn tomcat(&self, app: &App) -> Tomcat {
        self.tomcat.unwrap_or(app.tomcat)
    }

    pub(crate) fn java(&self, app: &App) -> u32 {
        self.java.unwrap_or(app.java)
    }

    /// The webapp in the cache, before any edit. Only a build of its own uses the trial's JDK.
    pub(crate) fn built(&self, app: &App) -> Result<PathBuf> {
        let java = if self.properties.is_empty() { app.java } else { self.java(app) };
        maven::build(app, java, &self.properties)
    }

    /// Makes the changed webapp in a folder within the cache, since its jars are hard links.
    pub(crate) fn lay_out(&self, app: &App, webapp: &Path) -> Result<()> {
        let built = self.built(app)?;
        // Where each jar is in the cache.
        let mut jars = Vec::new();
        for name in files::list(&built)? {
            if name.starts_with("WEB-INF/lib/") {
                jars.push(built.join(name));
            } else {
                files::copy(&built.join(&name), &webapp.join(&name))?;
            }
        }
        for edit in &self.edits {
            match edit {
                Edit::Drop(artifact) => {
                    let place = jars.iter().position(|jar| maven::artifact_of(&file_name(jar)) == artifact);
                    jars.remove(place.with_context(|| format!("{} has no {artifact}", app.name))?);
                }
                Edit::Add(jar) => jars.push(maven::fetch(jar)?),
                Edit::Overlay(name) => overlay(&app.folder.join("overlays").join(name), &jars, webapp)?,
            }
        }
        let lib = webapp.join("WEB-INF/lib");
        fs::create_dir_all(&lib)?;
        jars.iter().try_for_each(|jar| Ok(fs::hard_link(jar, lib.join(file_name(jar)))?))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Copies an overlay's `webapp`, and compiles its `java` against the jars that the webapp has at this step.
fn overlay(folder: &Path, jars: &[PathBuf], webapp: &Path) -> Result<()> {
    ensure!(folder.is_dir(), "there is no {}", folder.display());
    let mut sources = Vec::new();
    for (name, text) in app::texts(folder)? {
        match name.split_once('/') {
            Some(("webapp", path)) => files::write(&webapp.join(path), text)?,
            Some(("java", path)) => sources.push((path.to_owned(), text)),
            _ => bail!("{name} in {} is under neither webapp nor java", folder.display()),
        }
    }
    let options = vec!["-Xlint:all".into(), "-Werror".into()];
    let classes = Compilation { sources, class_path: jars.to_vec(), release: 8, options }.classes()?;
    files::copy(&classes, &webapp.join("WEB-INF/classes"))
}
