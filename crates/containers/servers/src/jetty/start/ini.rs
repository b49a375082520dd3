//! Arguments for start.jar: start.ini, the files in start.d, and the `[ini]` of a module.

use std::path::Path;

use deployment::files::{MAX_CONFIGURATION_BYTES, list_in_disk_order, read_limited};
use deployment::{InputError, Place};
use loader::Location;

use crate::jetty::context::Properties;

#[derive(Default)]
pub(crate) struct Ini {
    /// Each with the line that enables it, if one does.
    pub(super) modules: Vec<(String, Option<Place>)>,
    pub(super) libs: Vec<String>,
    pub(super) assignments: Vec<Assignment>,
}

/// `name=value`, `name+=value` or `name?=value`.
pub(super) struct Assignment {
    left: String,
    value: String,
}

impl Ini {
    /// start.ini, and then start.d/*.ini by name.
    pub(crate) fn of_base(base: &Path) -> Result<Self, InputError> {
        let mut names = list_in_disk_order(&base.join("start.d"));
        names.retain(|name| name.ends_with(".ini"));
        names.sort();
        let in_folder = names.iter().map(|name| base.join("start.d").join(name));
        let mut ini = Self::default();
        for file in [base.join("start.ini")].into_iter().chain(in_folder).filter(|file| file.exists()) {
            for (line, number) in read_text(&file)?.lines().zip(1..) {
                ini.add_line(line, Some(Place::new(Location::new(&file), Some(number))));
            }
        }
        Ok(ini)
    }

    pub(crate) fn enable(&mut self, module: String) {
        self.modules.push((module, None));
    }

    pub(crate) fn module_names(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn add_line(&mut self, line: &str, place: Option<Place>) {
        let Some((left, value)) = line.trim().split_once('=') else { return };
        match left {
            "--module" | "--modules" => {
                let names = value.split(',').map(str::trim).filter(|name| !name.is_empty());
                self.modules.extend(names.map(|name| (name.to_owned(), place.clone())));
            }
            "--lib" | "--libs" => {
                self.libs.extend(std::env::split_paths(value).map(|path| path.to_string_lossy().into_owned()));
            }
            _ if left.starts_with("-D") => {
                self.assignments.push(Assignment { left: left["-D".len()..].to_owned(), value: value.to_owned() });
            }
            _ if left.starts_with(['#', '-']) => {}
            _ => self.assignments.push(Assignment { left: left.to_owned(), value: value.to_owned() }),
        }
    }
}

impl Assignment {
    pub(super) fn appends_to(&self) -> Option<&str> {
        self.left.strip_suffix('+')
    }

    pub(super) fn apply(&self, properties: &mut Properties) {
        if let Some(name) = self.appends_to() {
            properties.entry(name.to_owned()).or_default().push_str(&self.value);
        } else if let Some(name) = self.left.strip_suffix('?') {
            properties.entry(name.to_owned()).or_insert_with(|| self.value.clone());
        } else {
            properties.insert(self.left.clone(), self.value.clone());
        }
    }
}

pub(super) fn read_text(file: &Path) -> Result<String, InputError> {
    let bytes = read_limited(file, MAX_CONFIGURATION_BYTES);
    let bytes = bytes.map_err(|error| InputError::in_file(file, format!("cannot be read: {error}")))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
