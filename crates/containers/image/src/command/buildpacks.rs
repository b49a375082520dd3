//! The launcher of Cloud Native Buildpacks, which takes its command and its environment from files in the image.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::files::{list_in_disk_order, read_limited};
use loader::image_root;
use serde::Deserialize;

use super::Command;
use crate::limits::DOCUMENT_BYTES;

const PROCESS_LINKS: &str = "/cnb/process/";
const LAUNCHER: &str = "/cnb/lifecycle/launcher";
const LARGEST_VALUE: u64 = 128 << 10;
const MOST_BUILDPACKS: usize = 256;

/// `config/metadata.toml`
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Metadata {
    buildpacks: Vec<Buildpack>,
    processes: Vec<Process>,
    buildpack_default_process_type: Option<String>,
}

#[derive(Deserialize)]
struct Buildpack {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Process {
    r#type: String,
    command: Words,
    #[serde(default)]
    args: Vec<String>,
    /// Whether it runs without a shell.
    direct: Option<bool>,
    working_dir: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Words {
    One(String),
    /// Since platform API 0.10.
    Several(Vec<String>),
}

pub(super) fn is_launcher(command: &Command) -> bool {
    command.words.first().is_some_and(|program| program.starts_with(PROCESS_LINKS) || program == LAUNCHER)
}

/// The process that the launcher starts for `command`.
pub(super) fn process_of(mut command: Command) -> Result<Command, String> {
    let layers = command.locate(command.variable("CNB_LAYERS_DIR").unwrap_or("/layers"));
    let metadata = read_metadata(&layers.join("config/metadata.toml"))?;
    command.directory = command.locate(command.variable("CNB_APP_DIR").unwrap_or("/workspace"));

    let launcher = command.words.remove(0);
    let wanted = match launcher.strip_prefix(PROCESS_LINKS) {
        Some(name) => Some(name),
        None if command.words.is_empty() => Some(metadata.buildpack_default_process_type.as_deref().unwrap_or("web")),
        None => None,
    };
    if let Some(wanted) = wanted {
        let process = metadata.processes.iter().rfind(|process| process.r#type == wanted);
        let process = process.ok_or_else(|| format!("its buildpacks define no process `{wanted}`"))?;
        command.words = process.words(&command.words);
        if let Some(folder) = &process.working_dir {
            command.directory = command.locate(folder);
        }
    } else if command.words[0] == "--" {
        command.words.remove(0);
    } else {
        command.words = through_shell(&command.words);
    }

    for buildpack in metadata.buildpacks.iter().take(MOST_BUILDPACKS) {
        let folder = image_root::join(&layers, buildpack.id.replace('/', "_"));
        for layer in sorted_names(&folder).iter().map(|name| folder.join(name)) {
            add_layer(&layer, wanted, &mut command.variables);
        }
    }
    Ok(command)
}

fn read_metadata(file: &Path) -> Result<Metadata, String> {
    let shown = image_root::shown(file);
    let bytes = read_limited(file, DOCUMENT_BYTES.most)
        .map_err(|error| format!("{} cannot be read: {error}", shown.display()))?;
    toml::from_slice(&bytes).map_err(|_| format!("{} is malformed", shown.display()))
}

impl Process {
    fn words(&self, given: &[String]) -> Vec<String> {
        let words = match &self.command {
            Words::One(program) => [std::slice::from_ref(program), &self.args, given].concat(),
            Words::Several(words) if given.is_empty() => [&words[..], &self.args].concat(),
            Words::Several(words) => [words, given].concat(),
        };
        let is_direct = self.direct.unwrap_or(matches!(self.command, Words::Several(_)));
        if is_direct { words } else { through_shell(&words) }
    }
}

fn through_shell(words: &[String]) -> Vec<String> {
    vec!["bash".to_owned(), "-c".to_owned(), words.join(" ")]
}

fn add_layer(layer: &Path, process: Option<&str>, variables: &mut BTreeMap<String, String>) {
    let programs = layer.join("bin");
    if programs.is_dir() {
        change(variables, "PATH", "prepend", &image_root::shown(&programs).to_string_lossy(), ":");
    }
    let of_process = process.map(|process| image_root::join(&layer.join("env.launch"), process));
    for folder in [layer.join("env"), layer.join("env.launch")].into_iter().chain(of_process) {
        let text = |name: &str| String::from_utf8(read_limited(&folder.join(name), LARGEST_VALUE).ok()?).ok();
        for file in sorted_names(&folder) {
            let (name, action) = file.split_once('.').unwrap_or((&file, "override"));
            if let Some(value) = text(&file) {
                change(variables, name, action, &value, &text(&format!("{name}.delim")).unwrap_or_default());
            }
        }
    }
}

fn change(variables: &mut BTreeMap<String, String>, name: &str, action: &str, value: &str, delimiter: &str) {
    let old = variables.get(name).filter(|old| !old.is_empty());
    let new = match (action, old) {
        ("override", _) | ("default" | "append" | "prepend", None) => value.to_owned(),
        // No system starts a process with a longer one.
        (_, Some(old)) if old.len() as u64 > LARGEST_VALUE => return,
        ("append", Some(old)) => format!("{old}{delimiter}{value}"),
        ("prepend", Some(old)) => format!("{value}{delimiter}{old}"),
        _ => return,
    };
    variables.insert(name.to_owned(), new);
}

fn sorted_names(folder: &Path) -> Vec<String> {
    let mut names = list_in_disk_order(folder);
    names.sort();
    names
}
