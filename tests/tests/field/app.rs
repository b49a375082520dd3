//! The applications under tests/field.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use wholoads_tests::{Tomcat, files, repository};

use crate::maven;
use crate::table::{self, Trial};

pub(crate) fn suite() -> PathBuf {
    repository().join("tests/field")
}

/// An app.toml.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    tomcat: String,
    java: u32,
    page: String,
}

pub(crate) struct App {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
    pub(crate) tomcat: Tomcat,
    pub(crate) java: u32,
    /// The path, within the webapp, of a page that names a teapot.
    pub(crate) page: String,
    pub(crate) trials: Vec<Trial>,
}

impl App {
    pub(crate) fn all() -> Result<&'static [Self]> {
        static ALL: LazyLock<Result<Vec<App>>> = LazyLock::new(|| {
            let paths = files::list(&suite())?;
            let names = paths.iter().filter_map(|path| path.strip_suffix("/app.toml"));
            names.map(|name| App::read(name).with_context(|| format!("in tests/field/{name}"))).collect()
        });
        ALL.as_deref().map_err(|error| anyhow!("{error:#}"))
    }

    fn read(name: &str) -> Result<Self> {
        let folder = suite().join(name);
        let Description { tomcat, java, page } = toml::from_str(&fs::read_to_string(folder.join("app.toml"))?)?;
        let trials = table::read(&folder)?;
        Ok(Self { name: name.into(), folder, tomcat: Tomcat::parse(&tomcat)?, java, page, trials })
    }

    /// Such as `boot3/no-driver` or `boot3/drop jandex`.
    pub(crate) fn title(&self, trial: &Trial) -> String {
        match &trial.case {
            Some(case) => format!("{}/{case}", self.name),
            None => format!("{}/{}", self.name, trial.change),
        }
    }

    /// The sorted artifact IDs of its jars, as it is built.
    pub(crate) fn artifacts(&self) -> Result<Vec<String>> {
        let jars = files::list(&maven::build(self, self.java, &[])?.join("WEB-INF/lib"))?;
        let mut artifacts: Vec<String> = jars.iter().map(|jar| maven::artifact_of(jar).into()).collect();
        artifacts.sort();
        Ok(artifacts)
    }
}

/// The name and text of each file in a folder, at any depth. A folder that is not there has none.
pub(crate) fn texts(folder: &Path) -> Result<Vec<(String, String)>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    files::list(folder)?.into_iter().map(|name| Ok((name.clone(), fs::read_to_string(folder.join(name))?))).collect()
}
