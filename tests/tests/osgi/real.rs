//! What the real Felix does, for many cases in one JVM.

use std::fs;

use anyhow::Result;
use wholoads_tests::toolbox::{self, Compilation};
use wholoads_tests::{Jdk, cache, debian_jar, files, repository};

use crate::case::{Case, FELIX};

const PROPERTIES: [(&str, &str); 3] = [
    ("system_packages", "org.osgi.framework.system.packages.extra"),
    ("system_capabilities", "org.osgi.framework.system.capabilities.extra"),
    ("boot_delegation", "org.osgi.framework.bootdelegation"),
];

/// The lines that FelixProbe writes, split into fields: a kind, the bundle's file, and more.
pub(crate) struct Real(Vec<Vec<String>>);

impl Real {
    pub(crate) fn of_all(cases: &[&Case]) -> Result<Vec<Self>> {
        let source = fs::read_to_string(repository().join("tests/java/felix/FelixProbe.java"))?;
        let sources = vec![("felix/FelixProbe.java".to_owned(), source)];
        let probe = Compilation { sources, class_path: Vec::new(), release: 17, options: Vec::new() }.classes()?;
        let class_path = std::env::join_paths([probe, debian_jar(&format!("{FELIX}.jar"))?])?;
        let scratch = cache::scratch()?;
        let folders: Vec<_> = cases.iter().map(|case| scratch.path().join(&case.name)).collect();
        for (case, folder) in cases.iter().zip(&folders) {
            files::write(&folder.join("questions"), questions(case)?)?;
        }
        let mut java = Jdk::find(17)?.java();
        java.args(["net", "security"].map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED")));
        java.arg("-cp").arg(class_path);
        toolbox::run(java.arg("felix.FelixProbe").args(&folders))?;
        let fields = |line: &str| line.split('\t').map(str::to_owned).collect();
        folders
            .iter()
            .map(|it| Ok(Self(fs::read_to_string(it.join("answers"))?.lines().map(fields).collect())))
            .collect()
    }

    /// The rest of each line of this kind about this bundle.
    pub(crate) fn lines<'a>(&'a self, kind: &'a str, file: &'a str) -> impl Iterator<Item = &'a [String]> {
        self.0.iter().filter(move |line| line[0] == kind && line[1] == file).map(|line| &line[2..])
    }
}

fn questions(case: &Case) -> Result<String> {
    let lists = [
        ("bundles", case.bundles()?.iter().map(|file| files::text(file)).collect::<Vec<_>>()),
        ("classes", case.built.classes.iter().cloned().collect()),
        ("resources", case.built.resources.iter().cloned().collect()),
    ];
    let mut text: String = lists.iter().map(|(key, items)| format!("{key}={}\n", items.join("\\n"))).collect();
    for (key, property) in PROPERTIES {
        text.extend(Some(case.setting(key)?).filter(|it| !it.is_empty()).map(|value| format!("{property}={value}\n")));
    }
    Ok(text)
}
