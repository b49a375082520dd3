//! A fixture of bundles, built. docs/contributing/generated-tests.md describes the format.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use wholoads_tests::fixture::{Claim, Deployment};
use wholoads_tests::{Fixture, Platform, Tomcat, debian_jar, files, wholoads};

pub(crate) const FELIX: &str = "org.apache.felix.framework";

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) built: Deployment,
    pub(crate) claims: Vec<Claim>,
}

impl Case {
    pub(crate) fn build(name: &str, text: &str) -> Result<Self> {
        let mut parts = text.split("\n--- ");
        let header = parts.next().unwrap_or_default();
        let sections: String = parts.enumerate().map(|(number, part)| expand(number, part)).collect();
        let felix = files::text(&debian_jar(&format!("{FELIX}.jar"))?);
        let toml = format!("container = 'osgi'\n[osgi]\nbundles = ['bundles']\nframework = '{felix}'");
        let text = format!("{header}\n--- debian {FELIX}\n--- file wholoads.toml\n{toml}{sections}");
        let fixture = Fixture::parse(&format!("osgi/{name}"), &text)?;
        let claims = fixture.claims(Platform { tomcat: Tomcat::Ten, jdk: 17 })?;
        let mut built = fixture.build(Tomcat::Ten)?;
        built.classes.retain(|class| !class.starts_with("org.apache.felix.") && !class.starts_with("org.osgi."));
        for claim in &claims {
            if let Claim::Loads { class, .. } = claim {
                built.classes.insert(class.clone());
            }
        }
        Ok(Self { name: name.to_owned(), built, claims })
    }

    /// In the order of installation.
    pub(crate) fn bundles(&self) -> Result<Vec<PathBuf>> {
        let folder = self.built.base.join("bundles");
        Ok(files::list(&folder)?.iter().map(|file| folder.join(file)).collect())
    }

    /// A list under `[osgi]`, as a framework property.
    pub(crate) fn setting(&self, key: &str) -> Result<String> {
        let toml: toml::Table = fs::read_to_string(self.built.base.join("wholoads.toml"))?.parse()?;
        let items = toml["osgi"].get(key).and_then(toml::Value::as_array).into_iter().flatten();
        Ok(items.map(|item| item.as_str().context("not a text")).collect::<Result<Vec<_>>>()?.join(","))
    }

    pub(crate) fn product(&self, command: &str) -> Result<Command> {
        let mut product = wholoads()?;
        product.arg(command).arg(&self.built.base).args(["--format", "json"]);
        Ok(product)
    }
}

/// Spells out a `bundle` section as a `java` one.
fn expand(number: usize, section: &str) -> String {
    let (title, body) = section.split_once('\n').unwrap_or((section, ""));
    let ["bundle", unit, ref options @ ..] = title.split_whitespace().collect::<Vec<_>>()[..] else {
        return format!("\n--- {section}");
    };
    let (name, version) = unit.split_once('@').unwrap_or((unit, "1"));
    let is_header = |line: &&str| line.starts_with(|c: char| c.is_ascii_uppercase());
    let mut headers = vec![
        "Bundle-ManifestVersion: 2".to_owned(),
        format!("Bundle-SymbolicName: {name}"),
        format!("Bundle-Version: {version}"),
    ];
    for line in body.lines().take_while(is_header) {
        headers.retain(|header| header.split(':').next() != line.split(':').next());
        headers.extend((!line.ends_with(": none")).then(|| line.to_owned()));
    }
    let activator = |line: &str| match line.strip_prefix("@start ") {
        None => line.to_owned(),
        Some(statements) => format!(
            "package {name}; public class Start implements org.osgi.framework.BundleActivator {{
                public void start(org.osgi.framework.BundleContext context) throws Exception {{ {statements} }}
                public void stop(org.osgi.framework.BundleContext context) {{}} }}"
        ),
    };
    let rest: Vec<_> = body.lines().skip_while(is_header).map(activator).collect();
    headers.extend(body.contains("@start ").then(|| format!("Bundle-Activator: {name}.Start")));
    let (options, rest, headers) = (options.join(" "), rest.join("\n"), headers.join("\n"));
    format!(
        "\n--- java {unit} at bundles/{number:02}-{unit}.jar {options}\n{rest}\n@file META-INF/MANIFEST.MF\n{headers}"
    )
}
