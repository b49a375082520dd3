//! The sample in conf/ and webapps/.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use tempfile::TempDir;

use crate::{Jdk, RunningTomcat, Tomcat, files, repository, tomcat};

/// A copy that may be changed.
pub fn copy() -> Result<TempDir> {
    let copy = tempfile::tempdir()?;
    for folder in ["conf", "webapps"] {
        files::copy(&repository().join(folder), &copy.path().join(folder))?;
    }
    Ok(copy)
}

/// Boots a real Tomcat that is configured as the sample's wholoads.toml says.
pub fn boot(sample: &Path) -> Result<RunningTomcat> {
    #[derive(Deserialize)]
    struct Description {
        java: u32,
        tomcat: Server,
        webapp: Vec<Webapp>,
    }
    #[derive(Deserialize)]
    struct Server {
        version: String,
        common: Vec<String>,
    }
    #[derive(Deserialize)]
    struct Webapp {
        path: String,
        #[serde(default)]
        delegate: bool,
    }

    let description: Description = toml::from_str(&fs::read_to_string(sample.join("conf/wholoads.toml"))?)?;
    tomcat::create_base(sample)?;
    let common: String = description.tomcat.common.iter().map(|entry| format!("${{catalina.base}}/{entry},")).collect();
    let properties = sample.join("conf/catalina.properties");
    let text = fs::read_to_string(&properties)?.replace("common.loader=", &format!("common.loader={common}"));
    files::write(&properties, text)?;
    for Webapp { path, delegate } in description.webapp {
        let descriptor = format!(r#"<Context><Loader delegate="{delegate}"/></Context>"#);
        files::write(&sample.join(format!("conf/Catalina/localhost{path}.xml")), descriptor)?;
    }
    RunningTomcat::boot(Tomcat::parse(&description.tomcat.version)?, &Jdk::find(description.java)?, sample)
}
