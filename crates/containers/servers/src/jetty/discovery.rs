//! Which webapps are deployed from webapps/: `WebAppProvider`.

use std::path::{Path, PathBuf};

use deployment::files::{
    MAX_CONFIGURATION_BYTES, list_in_disk_order, modified, name_of, place_of, read_limited, unlistable,
};
use deployment::problem::{fatal, unchecked};
use deployment::{InputError, Problem};
use loader::Location;
use servlet::deployer::Planned;

use super::context::{Context, Properties, refusal_of};

/// A webapp with what its context file says, if it has one.
pub(super) type Candidate = Planned<Option<Context>>;

pub(super) struct WebAppProvider<'a> {
    pub(super) base: &'a Path,
    pub(super) defaults: &'a Context,
    pub(super) properties: &'a Properties,
}

impl WebAppProvider<'_> {
    /// By name. A context file hides the WAR and the folder of its name, and a WAR hides the folder.
    pub(super) fn discover(&self, problems: &mut Vec<Problem>) -> Vec<Candidate> {
        let folder = self.base.join("webapps");
        problems.extend(unlistable(&folder));
        let mut names = list_in_disk_order(&folder);
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        let has = |stem: &str, extension: &str| {
            [extension.to_owned(), extension.to_uppercase()].iter().any(|it| names.contains(&format!("{stem}.{it}")))
        };
        let mut found: Vec<Candidate> = Vec::new();
        for name in &names {
            let (file, lower) = (folder.join(name), name.to_lowercase());
            let mut candidate = if file.is_dir() {
                if lower.ends_with(".d") || lower == "cvs" || lower == "cvsroot" || has(name, "war") || has(name, "xml")
                {
                    continue;
                }
                by_name(file)
            } else if lower.ends_with(".war") && !has(stem(name), "xml") {
                by_name(file)
            } else if lower.ends_with(".xml") {
                let Ok(Some(candidate)) = self.by_context_file(&file).map_err(|it| problems.push(it)) else { continue };
                candidate
            } else {
                continue;
            };
            // Virtual hosts may share a context path.
            while found.iter().any(|earlier| earlier.path == candidate.path) {
                candidate.path.push('\'');
            }
            found.push(candidate);
        }
        found
    }

    /// `None` for a context that is no webapp, such as one that serves static files.
    fn by_context_file(&self, file: &Path) -> Result<Option<Candidate>, Problem> {
        let location = Location::new(file);
        let bytes = read_limited(file, MAX_CONFIGURATION_BYTES).map_err(|error| InputError::new(error.to_string()));
        let refusal = bytes.as_ref().ok().and_then(|bytes| refusal_of(bytes, &location));
        let root = bytes.and_then(|bytes| deployment::xml::parse(&bytes, &location)).map_err(|error| {
            let place = error.place.map_or_else(|| place_of(file), |place| *place);
            fatal(format!("{} cannot be read: {}", name_of(file), error.message), Some(place))
        })?;
        refusal.map_or(Ok(()), Err)?;
        if !root.attribute("class").is_some_and(|class| class.ends_with("WebAppContext") || class.ends_with("WebApp")) {
            return Ok(None);
        }
        let mut context = self.defaults.clone();
        context.configure(&root, &location, self.properties);
        let Some(source) = context.resource_base.as_ref().or(context.war.as_ref()) else {
            let mut problem = unchecked("this context file leads to no WAR or folder to check", Some(place_of(file)));
            problem.details.extend(context.problems.pop().map(|cause| cause.summary));
            return Err(problem);
        };
        let path = format!("/{}", context.path.as_deref().unwrap_or_default().trim_end_matches("/*").trim_matches('/'));
        Ok(Some(Planned::found(path, file_at(self.base, source), Some(context))))
    }
}

/// The WAR or folder, at the context path that its name gives.
pub(super) fn by_name(file: PathBuf) -> Candidate {
    let name = name_of(&file);
    let name = if file.is_dir() { &name } else { stem(&name) };
    let is_root = name.eq_ignore_ascii_case("root") || name.to_lowercase().starts_with("root-");
    Planned::found(format!("/{}", if is_root { "" } else { name }), file, None)
}

/// What Jetty runs for `war`: the folder of the same name, unless the WAR is newer and would be unpacked over it.
pub(super) fn in_use(war: &Path) -> PathBuf {
    let folder = war.with_extension("");
    if war.is_file() && folder.is_dir() && modified(war) <= modified(&folder) { folder } else { war.to_owned() }
}

/// A path or `file:` URL in Jetty's XML. The server's working folder is taken to be its base.
pub(super) fn file_at(base: &Path, text: &str) -> PathBuf {
    base.join(text.strip_prefix("file://").or(text.strip_prefix("file:")).unwrap_or(text)).components().collect()
}

fn stem(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)
}
