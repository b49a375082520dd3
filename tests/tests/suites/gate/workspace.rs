//! A folder in which a test makes files and runs the product.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wholoads_tests::{Fixture, Tomcat, files, repository, toolbox, wholoads};

pub(crate) struct Workspace(TempDir);

pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Workspace {
    pub(crate) fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn sample() -> Self {
        let workspace = Self::empty();
        for folder in ["conf", "webapps"] {
            files::copy(&repository().join(folder), &workspace.path(folder)).unwrap();
        }
        workspace
    }

    /// A Tomcat's base, made from the sections of a fixture.
    pub(crate) fn built(name: &str, sections: &str) -> Self {
        let base = Fixture::parse(&format!("gate/{name}"), sections).unwrap().build(Tomcat::Ten).unwrap().base;
        let workspace = Self::empty();
        files::copy(&base, &workspace.path("")).unwrap();
        workspace
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        files::write(&self.path(path), contents).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap()).into_owned()
    }

    pub(crate) fn rename(&self, from: &str, to: &str) -> &Self {
        files::make_room(&self.path(to)).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    pub(crate) fn pack(&self, folder: &str, archive: &str) -> &Self {
        toolbox::pack(&self.path(folder), &self.path(archive)).unwrap();
        self
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.run_with(wholoads().unwrap(), line)
    }

    /// Runs `command`, which ends in the product, with the words of `line`.
    pub(crate) fn run_with(&self, mut command: Command, line: &str) -> Ran {
        let output = command.args(line.split(' ')).current_dir(&self.0).env("NO_COLOR", "1").output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The fingerprints of the errors of `check`, whose status must agree with them.
    #[track_caller]
    pub(crate) fn errors(&self, arguments: &str) -> Vec<String> {
        let ran = self.run(&format!("check {arguments} --no-fixes --format json"));
        let report = ran.json();
        let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}"));
        let errors = findings.iter().filter(|finding| finding["severity"] == "error");
        let errors: Vec<_> = errors.map(|error| error["fingerprint"].as_str().unwrap().to_owned()).collect();
        ran.exits(i32::from(!errors.is_empty()));
        errors
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.printed());
        self
    }

    /// Whether it printed `words`, however they are wrapped.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        let unwrapped = self.printed().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(unwrapped.contains(words), "no `{words}` in:\n{}", self.printed());
        self
    }

    pub(crate) fn printed(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.printed()))
    }
}

/// The source of the listener `own.NAME`, which runs `statements` and has `members`.
pub(crate) fn listener(name: &str, statements: &str, members: &str) -> String {
    format!(
        "package own; import jakarta.servlet.*; @jakarta.servlet.annotation.WebListener public class {name} \
         implements ServletContextListener {{ public void contextInitialized(ServletContextEvent event) {{ \
         try {{ {statements} }} \
         catch (Exception e) {{ throw new IllegalStateException(e); }} }} {members} }}\n"
    )
}

/// The source of the servlet `own.NAME`, which runs `statements` for a request.
pub(crate) fn servlet(name: &str, statements: &str) -> String {
    format!(
        "package own; import jakarta.servlet.http.*; @jakarta.servlet.annotation.WebServlet(\"/{name}\") public class \
         {name} extends HttpServlet {{ protected void doGet(HttpServletRequest q, HttpServletResponse r) {{ \
         {statements} }} }}\n"
    )
}

pub(crate) fn server_xml(host_attributes: &str, resources: &str) -> String {
    format!(
        "<Server><GlobalNamingResources>{resources}</GlobalNamingResources>\n<Service name='Catalina'>\
         <Engine name='Catalina' defaultHost='localhost'><Host name='localhost' {host_attributes}/></Engine>\
         </Service></Server>"
    )
}
