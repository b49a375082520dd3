//! A CATALINA_BASE in a temporary folder.

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use catalina::{Overrides, Tomcat};
use deployment::{Application, Container, Deployment, InputError};
use loader::Library;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub(crate) struct Base(TempDir);

impl Base {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(path)
    }

    pub(crate) fn file(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
        self
    }

    /// A jar with the resource `x.txt`.
    pub(crate) fn jar(&self, path: &str) -> &Self {
        self.file(path, archive(&[("x.txt", b"x")]))
    }

    /// A WAR whose jars have the resource `x.txt`.
    pub(crate) fn war(&self, path: &str, jars: &[&str]) -> &Self {
        let (jar, names) = (archive(&[("x.txt", b"x")]), jars.iter().map(|name| format!("WEB-INF/lib/{name}")));
        let names: Vec<String> = names.collect();
        let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), &jar[..])).collect();
        if jars.is_empty() {
            files.push(("WEB-INF/web.xml", b"<web-app/>"));
        }
        self.file(path, archive(&files))
    }

    /// A server.xml whose engine has these hosts.
    pub(crate) fn hosts(&self, hosts: &str) -> &Self {
        let engine = format!("<Engine name='Catalina' defaultHost='localhost'>{hosts}</Engine>");
        self.file("conf/server.xml", format!("<Server><Service>{engine}</Service></Server>"))
    }

    pub(crate) fn open(&self, path: &str, overrides: &Overrides) -> Result<Tomcat, InputError> {
        Tomcat::open(&self.path(path), overrides, &Library::new())
    }

    pub(crate) fn deploy(&self) -> Deployment {
        self.open("", &Overrides::default()).unwrap().deploy(&[]).unwrap()
    }
}

pub(crate) fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn webapp<'a>(deployment: &'a Deployment, path: &str) -> &'a Application {
    deployment.applications.iter().find(|application| application.path == path).unwrap()
}

/// Each webapp's path, and its WAR or folder.
pub(crate) fn deployed(deployment: &Deployment) -> Vec<String> {
    deployment
        .applications
        .iter()
        .map(|it| format!("{} {}", it.path, it.location.relative_to(&deployment.root)))
        .collect()
}

/// The file names of the jars in which a webapp finds `x.txt`, in order.
pub(crate) fn copies(deployment: &Deployment, path: &str) -> Vec<String> {
    let found = deployment.world.resources(webapp(deployment, path).loader, "x.txt");
    found.iter().map(|found| found.source.location().file_name().to_owned()).collect()
}

/// The kinds and summaries of all problems.
pub(crate) fn problems(deployment: &Deployment) -> String {
    let all = deployment.problems.iter().chain(deployment.applications.iter().flat_map(|it| &it.problems));
    all.map(|problem| format!("{:?}: {}\n", problem.kind, problem.summary)).collect()
}
