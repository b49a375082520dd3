//! A systemd service with its drop-ins, as far as they decide its environment: systemd.unit(5) and systemd.exec(5).

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use deployment::files::list_in_disk_order;
use deployment::shell::assignment;

use super::read_text;

/// A file in an earlier folder hides one of its name in a later.
const FOLDERS: [&str; 5] = [
    "etc/systemd/system",
    "run/systemd/system",
    "usr/local/lib/systemd/system",
    "usr/lib/systemd/system",
    "lib/systemd/system",
];
const SIGNS_OF_TOMCAT: [&str; 3] = ["tomcat", "catalina", "startup.sh"];

#[derive(Default, Debug)]
pub(super) struct Unit {
    /// Such as `tomcat.service` or `tomcat@shop.service`.
    pub(super) name: String,
    pub(super) is_enabled: bool,
    /// The unit's file and its drop-ins, as the server names them.
    pub(super) files: Vec<String>,
    /// Each `Environment=`, with its file.
    pub(super) environment: Vec<(String, BTreeMap<String, String>)>,
    /// Each with whether it may be missing.
    pub(super) environment_files: Vec<(String, bool)>,
    /// The words of `ExecStart=`.
    pub(super) command: Vec<String>,
}

impl Unit {
    /// The services under `root` that may run a Tomcat.
    pub(super) fn all_for_tomcat(root: &Path) -> Vec<Self> {
        let mut names = BTreeSet::new();
        let mut enabled = BTreeSet::new();
        for folder in FOLDERS.map(|folder| root.join(folder)) {
            for name in list_in_disk_order(&folder) {
                if name.ends_with(".wants") {
                    enabled.extend(list_in_disk_order(&folder.join(&name)));
                }
                names.insert(name.trim_end_matches(".d").to_owned());
            }
        }
        // An instance of a template has no file, only a link or drop-ins.
        names.extend(enabled.iter().cloned());
        names.retain(|name| name.ends_with(".service") && !name.ends_with("@.service"));
        let units = names.iter().filter_map(|name| Self::read(root, name));
        units.map(|unit| Self { is_enabled: enabled.contains(&unit.name), ..unit }).collect()
    }

    fn read(root: &Path, name: &str) -> Option<Self> {
        let (template, instance) = match name.trim_end_matches(".service").split_once('@') {
            Some((prefix, instance)) => (Some(format!("{prefix}@.service")), instance),
            None => (None, ""),
        };
        let spellings: Vec<_> = [name].into_iter().chain(template.as_deref()).collect();
        let mut files = spellings.iter().flat_map(|name| FOLDERS.map(|folder| format!("{folder}/{name}")));
        let own = files.find(|file| root.join(file).exists())?;
        let mut drop_ins = BTreeMap::new();
        for folder in FOLDERS.iter().flat_map(|folder| spellings.iter().map(move |name| format!("{folder}/{name}.d"))) {
            for name in list_in_disk_order(&root.join(&folder)).into_iter().filter(|it| it.ends_with(".conf")) {
                let file = format!("{folder}/{name}");
                drop_ins.entry(name).or_insert(file);
            }
        }

        // A masked unit is a link to /dev/null, which is no file to read.
        let mut texts = vec![(read_text(&root.join(&own)).ok()?, own)];
        texts.extend(drop_ins.into_values().filter_map(|file| Some((read_text(&root.join(&file)).ok()?, file))));
        let mentions_tomcat = |text: &str| SIGNS_OF_TOMCAT.iter().any(|sign| text.to_ascii_lowercase().contains(sign));
        if !texts.iter().any(|(text, _)| mentions_tomcat(text)) {
            return None;
        }
        let mut unit = Self { name: name.to_owned(), ..Self::default() };
        for (text, file) in texts {
            let file = format!("/{file}");
            for (key, value) in service_settings(&text) {
                let parts: Vec<_> =
                    value.split("%%").map(|it| it.replace("%i", instance).replace("%I", instance)).collect();
                unit.apply(&key, &parts.join("%"), &file);
            }
            unit.files.push(file);
        }
        Some(unit)
    }

    /// An empty value takes back the earlier ones.
    fn apply(&mut self, key: &str, value: &str, file: &str) {
        match key {
            "Environment" if value.is_empty() => self.environment.clear(),
            "Environment" => {
                let words: Vec<_> = shlex::Shlex::new(value).collect();
                let pairs = words.iter().filter_map(|word| assignment(word));
                let variables = pairs.map(|(name, _, value)| (name.to_owned(), value.to_owned())).collect();
                self.environment.push((file.to_owned(), variables));
            }
            "EnvironmentFile" if value.is_empty() => self.environment_files.clear(),
            "EnvironmentFile" => {
                self.environment_files.push((value.trim_start_matches('-').to_owned(), value.starts_with('-')));
            }
            "ExecStart" => {
                self.command = shlex::Shlex::new(value.trim_start_matches(['-', '@', '+', '!', ':'])).collect()
            }
            _ => {}
        }
    }

    /// The installation whose own script it runs.
    pub(super) fn script_folder(&self) -> Option<String> {
        let scripts = ["/bin/catalina.sh", "/bin/startup.sh", "/bin/daemon.sh"];
        self.command.iter().find_map(|word| scripts.iter().find_map(|it| word.strip_suffix(it))).map(str::to_owned)
    }
}

/// The keys and values of the `[Service]` section.
fn service_settings(text: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    let mut is_in_service = false;
    let mut whole = String::new();
    // The empty line at the end completes a last line that asks for another.
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])).chain([""]) {
        if let Some(start) = line.strip_suffix('\\') {
            whole += &format!("{start} ");
            continue;
        }
        let line = std::mem::take(&mut whole) + line;
        if line.starts_with('[') {
            is_in_service = line == "[Service]";
        } else if let Some((key, value)) = line.split_once('=').filter(|_| is_in_service) {
            settings.push((key.trim().to_owned(), value.trim().to_owned()));
        }
    }
    settings
}
