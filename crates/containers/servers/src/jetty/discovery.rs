//! Which webapps are deployed from webapps/: `WebAppProvider`.

use std::path::{Path, PathBuf};

use deployment::files::{
    MAX_CONFIGURATION_BYTES, list_in_disk_order, modified, name_of, place_of, read_limited, unlistable,
};
use deployment::java::read_properties;
use deployment::problem::{fatal, unchecked};
use deployment::{Delegate, InputError, Problem};
use loader::Location;
use servlet::deployer::Planned;

use super::context::{Context, Properties, refusal_of};
use super::environment::Environment;

pub(super) type Candidate = Planned<Declaration>;

/// Where a webapp runs, and what has been set for it.
#[derive(Clone, Debug)]
pub(super) struct Declaration {
    /// Its position among the server's.
    pub(super) environment: usize,
    pub(super) context: Context,
}

impl Declaration {
    /// With the environment's defaults.
    pub(super) fn new(environments: &[Environment], environment: usize) -> Self {
        Self { environment, context: environments[environment].defaults.clone() }
    }
}

pub(super) struct WebAppProvider<'a> {
    pub(super) base: &'a Path,
    pub(super) environments: &'a [Environment],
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
            let is_webapp = if file.is_dir() {
                let is_ignored = lower.ends_with(".d") || lower == "cvs" || lower == "cvsroot";
                !is_ignored && !has(name, "war") && !has(name, "xml")
            } else {
                lower.ends_with(".xml") || (lower.ends_with(".war") && !has(stem(name), "xml"))
            };
            if !is_webapp {
                continue;
            }
            let mut candidate = match self.candidate(file) {
                Ok(Some(candidate)) => candidate,
                Ok(None) => continue,
                Err(problem) => {
                    problems.push(problem);
                    continue;
                }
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
    fn candidate(&self, file: PathBuf) -> Result<Option<Candidate>, Problem> {
        let own_properties = self.own_properties(&file)?;
        let environment = match own_properties.get("environment").map(String::as_str) {
            None => 0,
            Some("core" | "static") => return Ok(None),
            Some(name) => self.environments.iter().position(|it| it.name == Some(name)).ok_or_else(|| {
                let summary = format!("{} is not deployed, since no module {name}-deploy is enabled", name_of(&file));
                fatal(summary, Some(place_of(&properties_file(&file))))
            })?,
        };
        let mut declaration = Declaration::new(self.environments, environment);
        if let Some(priority) = own_properties.get("jetty.deploy.parentLoaderPriority") {
            let parent_first = priority.eq_ignore_ascii_case("true");
            let set_at = Some(place_of(&properties_file(&file)));
            declaration.context.parent_loader_priority = Delegate { parent_first, set_at };
        }
        if file.is_dir() || !name_of(&file).to_lowercase().ends_with(".xml") {
            return Ok(Some(by_name(file, declaration)));
        }
        let mut properties = self.environments[environment].properties.clone();
        properties.extend(own_properties);
        self.by_context_file(&file, declaration, &properties)
    }

    /// Jetty 12 reads NAME.properties beside a webapp.
    fn own_properties(&self, webapp: &Path) -> Result<Properties, Problem> {
        let file = properties_file(webapp);
        if self.environments[0].name.is_none() || !file.is_file() {
            return Ok(Properties::new());
        }
        let unreadable =
            |why: String| fatal(format!("{} cannot be read: {why}", name_of(&file)), Some(place_of(&file)));
        let bytes = read_limited(&file, MAX_CONFIGURATION_BYTES).map_err(|error| unreadable(error.to_string()))?;
        let entries = read_properties(&bytes, &Location::new(&file)).map_err(|error| unreadable(error.message))?;
        Ok(entries.into_iter().map(|(key, value, _)| (key, value.trim().to_owned())).collect())
    }

    fn by_context_file(
        &self,
        file: &Path,
        mut declaration: Declaration,
        properties: &Properties,
    ) -> Result<Option<Candidate>, Problem> {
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
        let context = &mut declaration.context;
        context.configure(&root, &location, properties);
        let Some(source) = context.resource_base.as_ref().or(context.war.as_ref()) else {
            let mut problem = unchecked("this context file leads to no WAR or folder to check", Some(place_of(file)));
            problem.details.extend(context.problems.pop().map(|cause| cause.summary));
            return Err(problem);
        };
        let path = format!("/{}", context.path.as_deref().unwrap_or_default().trim_end_matches("/*").trim_matches('/'));
        let source = file_at(self.base, source);
        Ok(Some(Planned::found(path, source, declaration)))
    }
}

/// The WAR or folder, at the context path that its name gives.
pub(super) fn by_name(file: PathBuf, declaration: Declaration) -> Candidate {
    let name = name_of(&file);
    let name = if file.is_dir() { &name } else { stem(&name) };
    let is_root = name.eq_ignore_ascii_case("root") || name.to_lowercase().starts_with("root-");
    Planned::found(format!("/{}", if is_root { "" } else { name }), file, declaration)
}

fn properties_file(webapp: &Path) -> PathBuf {
    if webapp.is_dir() { webapp.with_added_extension("properties") } else { webapp.with_extension("properties") }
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
