//! The options of the `java` launcher that bear on class loading.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::image_root;
use crate::module::{Grant, GrantKind, ModuleOptions};

/// The options of the `java` launcher that bear on class loading.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct JvmOptions {
    arguments: Vec<String>,
    properties: BTreeMap<String, String>,
    skips_verification: bool,
    preview_enabled: bool,
    agents: Vec<PathBuf>,
    pub(super) boot_prepended: Vec<PathBuf>,
    pub(super) boot_replacement: Option<Vec<PathBuf>>,
    pub(super) boot_appended: Vec<PathBuf>,
    pub(super) endorsed_folders: Option<Vec<PathBuf>>,
    pub(super) extension_folders: Option<Vec<PathBuf>>,
    pub(crate) modules: ModuleOptions,
}

/// Options whose value follows `=` or is the next argument.
const WITH_VALUE: [&str; 9] = [
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--limit-modules",
    "--module",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
];

impl JvmOptions {
    /// Takes in launcher options such as `-Dx=y` and `--add-opens`, with paths relative to `directory`. Options that do
    /// not bear on class loading are ignored; a malformed one is an error that names it.
    pub fn apply(&mut self, arguments: &[String], directory: &Path) -> Result<(), String> {
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            let (name, attached) = match argument {
                "-p" => ("--module-path", None),
                "-m" => ("--module", None),
                _ => argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value))),
            };
            let normalised = if WITH_VALUE.contains(&name) {
                let value = attached.or_else(|| arguments.next().filter(|next| !next.starts_with('-')));
                let value = value.filter(|it| !it.is_empty()).ok_or_else(|| format!("{argument} needs a value"))?;
                let value = self
                    .apply_module_option(name, value, directory)
                    .map_err(|form| format!("{name} {value}: expected {form}"))?;
                Some(format!("{name}={value}"))
            } else {
                self.apply_word(argument, directory)?
            };
            self.arguments.extend(normalised);
        }
        Ok(())
    }

    /// Gives the value with its paths resolved, or the form that it should have.
    fn apply_module_option(&mut self, name: &str, value: &str, directory: &Path) -> Result<String, &'static str> {
        let modules = &mut self.modules;
        let list = |text: &str| text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
        let pair = |text, separator| str::split_once(text, separator).filter(|(a, b)| !a.is_empty() && !b.is_empty());
        match name {
            "--add-modules" => modules.added.append(&mut list(value)),
            "--limit-modules" => modules.limit = list(value),
            "--module" => modules.main = Some(value.to_owned()),
            "--module-path" | "--upgrade-module-path" => {
                modules.directory = directory.to_owned();
                let path = if name == "--module-path" { &mut modules.path } else { &mut modules.upgrade_path };
                *path = split_paths(value, directory);
                return Ok(join_paths(path));
            }
            "--patch-module" => {
                let (module, paths) = pair(value, '=').ok_or("MODULE=PATH")?;
                let paths = split_paths(paths, directory);
                let value = format!("{module}={}", join_paths(&paths));
                let earlier = modules.patches.insert(module.to_owned(), paths);
                return if earlier.is_none() { Ok(value) } else { Err("each module to be patched once") };
            }
            "--add-reads" => {
                let (module, targets) = pair(value, '=').ok_or("MODULE=TARGET")?;
                modules.grants.push(Grant {
                    kind: GrantKind::Reads,
                    module: module.into(),
                    package: String::new(),
                    targets: list(targets),
                });
            }
            _ => {
                const FORM: &str = "MODULE/PACKAGE=TARGET, such as java.base/java.lang=ALL-UNNAMED";
                let (source, targets) = pair(value, '=').ok_or(FORM)?;
                let (module, package) = pair(source, '/').ok_or(FORM)?;
                let kind = if name == "--add-opens" { GrantKind::Opens } else { GrantKind::Exports };
                modules.grants.push(Grant {
                    kind,
                    module: module.into(),
                    package: package.into(),
                    targets: list(targets),
                });
            }
        }
        Ok(value.to_owned())
    }

    /// Gives the argument with its paths resolved, if it bears on class loading.
    fn apply_word(&mut self, argument: &str, directory: &Path) -> Result<Option<String>, String> {
        if let Some(definition) = argument.strip_prefix("-D") {
            let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
            self.properties.insert(name.to_owned(), value.to_owned());
            let folders = match name {
                "java.endorsed.dirs" => &mut self.endorsed_folders,
                "java.ext.dirs" => &mut self.extension_folders,
                _ => return Ok(Some(argument.to_owned())),
            };
            return Ok(Some(format!("-D{name}={}", join_paths(folders.insert(split_paths(value, directory))))));
        }
        if let Some(mode) = argument.strip_prefix("--illegal-access=") {
            if !["permit", "warn", "debug", "deny"].contains(&mode) {
                return Err(format!("{argument}: expected permit, warn, debug or deny"));
            }
            self.modules.permits_illegal_access = Some(mode != "deny");
            return Ok(Some(argument.to_owned()));
        }
        match argument {
            "-Xverify:none" | "-noverify" | "-XX:-BytecodeVerificationRemote" => self.skips_verification = true,
            "-Xverify" | "-Xverify:all" | "-Xverify:remote" | "-XX:+BytecodeVerificationRemote" => {
                self.skips_verification = false;
            }
            "--enable-preview" => self.preview_enabled = true,
            "--show-module-resolution" => self.modules.shows_resolution = true,
            _ => return self.apply_path_option(argument, directory),
        }
        Ok(Some(argument.to_owned()))
    }

    fn apply_path_option(&mut self, argument: &str, directory: &Path) -> Result<Option<String>, String> {
        let Some((name, value)) = argument.split_once(':') else { return Ok(None) };
        let mut paths = split_paths(value, directory);
        match name {
            "-Xbootclasspath" => self.boot_replacement = Some(paths.clone()),
            "-Xbootclasspath/a" => self.boot_appended.extend_from_slice(&paths),
            "-Xbootclasspath/p" => self.boot_prepended = [&paths[..], &self.boot_prepended].concat(),
            "-javaagent" => {
                // What follows `=` is for the agent, and may hold a secret.
                let jar = value.split('=').next().filter(|jar| !jar.is_empty());
                paths = vec![image_root::join(directory, jar.ok_or("-javaagent: needs the path of a jar")?)];
                self.agents.extend_from_slice(&paths);
            }
            _ => return Ok(None),
        }
        Ok(Some(format!("{name}:{}", join_paths(&paths))))
    }

    /// The options that were taken in, one argument each, with their paths resolved and without the agents' own options.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// The system property that `-D` gives.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    /// The names and values of the system properties that `-D` gives, by name.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether the JVM verifies the classes of loaders other than the bootstrap loader.
    pub fn verifies(&self) -> bool {
        !self.skips_verification
    }

    /// Whether `--enable-preview` is given.
    pub(crate) fn preview_enabled(&self) -> bool {
        self.preview_enabled
    }

    /// The jars of `-javaagent`.
    pub fn agents(&self) -> &[PathBuf] {
        &self.agents
    }

    /// The module of `-m`, and the dotted class if it names one.
    pub fn main_module(&self) -> Option<(&str, Option<&str>)> {
        let main = self.modules.main.as_deref()?;
        Some(main.split_once('/').map_or((main, None), |(module, class)| (module, Some(class))))
    }
}

fn split_paths(list: &str, directory: &Path) -> Vec<PathBuf> {
    std::env::split_paths(list)
        .filter(|path| !path.as_os_str().is_empty())
        .map(|path| image_root::join(directory, path))
        .collect()
}

fn join_paths(paths: &[PathBuf]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    paths.join(if cfg!(windows) { ";" } else { ":" })
}
