//! The names of a webapp, after the convention of Tomcat's `ContextName`.

/// The name of a webapp's WAR, folder and descriptor, without an extension: `ROOT`, `shop#v2##7`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct ContextName(String);

const ROOT: &str = "ROOT";

impl ContextName {
    /// From a base name, or from a context path with an optional `##version`.
    pub fn new(name: &str) -> Self {
        let name = name.trim_matches('/').replace('/', "#");
        Self(if name.is_empty() || name.starts_with("##") { format!("{ROOT}{name}") } else { name })
    }

    /// From the name of a file that ends, in any letter case, in `extension`.
    pub fn of_file(file_name: &str, extension: &str) -> Option<Self> {
        let (stem, found) = file_name.rsplit_once('.')?;
        found.eq_ignore_ascii_case(extension).then(|| Self::new(stem))
    }

    pub fn base_name(&self) -> &str {
        &self.0
    }

    /// As reports write it: `/`, `/shop/v2##7`.
    pub fn path(&self) -> String {
        let (name, version) = self.0.split_at(self.0.find("##").unwrap_or(self.0.len()));
        format!("/{}{version}", if name == ROOT { String::new() } else { name.replace('#', "/") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base_names_and_paths_convert_both_ways() {
        for (base_name, path) in [("ROOT", "/"), ("root", "/root"), ("a#b##2", "/a/b##2"), ("ROOT##1", "/##1")] {
            assert_eq!(ContextName::new(base_name).path(), path);
            assert_eq!(ContextName::new(path).base_name(), base_name);
        }
        assert_eq!(ContextName::of_file("a.b.WAR", "war"), Some(ContextName::new("a.b")));
    }
}
