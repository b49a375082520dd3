//! A file in modules/.

use deployment::InputError;
use deployment::files::list_in_disk_order;

use super::Folders;
use super::ini::{Ini, read_text};

#[derive(Default)]
pub(super) struct Module {
    pub(super) name: String,
    /// `None` for a module of the server itself.
    pub(super) environment: Option<String>,
    /// Names of modules, or of what modules provide. One that starts with `?` need not exist.
    pub(super) depends: Vec<String>,
    /// The modules that come before this one if they are enabled.
    pub(super) after: Vec<String>,
    /// `NAME`, or `NAME|default` if it is enabled unless another module provides that.
    pub(super) provides: Vec<String>,
    /// Its `[ini]` and its `[lib]`.
    pub(super) ini: Ini,
}

impl Module {
    /// `None` if neither folder has it.
    pub(super) fn read(name: &str, folders: Folders) -> Result<Option<Self>, InputError> {
        let files = [folders.base, folders.home].map(|root| root.join(format!("modules/{name}.mod")));
        let Some(file) = files.iter().find(|file| file.exists()) else { return Ok(None) };
        let mut module = Self { name: name.to_owned(), ..Self::default() };
        let mut section = String::new();
        for line in read_text(file)?.lines().map(str::trim) {
            if let Some(title) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = title.trim().to_lowercase();
            } else if !line.is_empty() && !line.starts_with('#') {
                module.add_line(&section, line);
            }
        }
        Ok(Some(module))
    }

    fn add_line(&mut self, section: &str, line: &str) {
        match section {
            "env" | "environment" if !line.eq_ignore_ascii_case("jetty") => self.environment = Some(line.to_owned()),
            "depend" | "depends" => self.depends.push(line.to_owned()),
            "after" | "optional" => self.after.push(line.to_owned()),
            "provide" | "provides" => self.provides.push(line.to_owned()),
            "lib" | "libs" => self.ini.libs.push(line.to_owned()),
            "ini" | "default" | "defaults" => self.ini.add_line(line, None),
            _ => {}
        }
    }

    /// Whether it is the module `name`, or stands for it.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.provides.iter().any(|it| it.strip_suffix("|default").unwrap_or(it) == name)
    }

    /// The module that stands for `name` unless another is enabled that does.
    pub(super) fn default_for(name: &str, folders: Folders) -> Result<Option<Self>, InputError> {
        let mut files = [folders.base, folders.home].map(|root| list_in_disk_order(&root.join("modules"))).concat();
        files.sort();
        let wanted = format!("{name}|default");
        for candidate in files.iter().filter_map(|file| file.strip_suffix(".mod")) {
            if let Some(module) = Self::read(candidate, folders)?.filter(|it| it.provides.contains(&wanted)) {
                return Ok(Some(module));
            }
        }
        Ok(None)
    }
}
