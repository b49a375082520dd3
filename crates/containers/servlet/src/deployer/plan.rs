//! Which applications are deployed: those that a container finds, and those that the user names.

use std::path::{Path, PathBuf};

use deployment::InputError;
use settings::{Settings, WebappSettings, did_you_mean};

use super::ContextName;
use deployment::files::{canonical, list_in_disk_order, name_of, place_of};

/// A webapp that is yet to be read.
#[derive(Debug)]
pub struct Planned<D> {
    /// The context path, which is unique in the server.
    pub path: String,
    /// The archive or folder.
    pub file: PathBuf,
    /// What the container has learnt in finding it.
    pub declaration: D,
    /// Its `[[webapp]]` section.
    pub described: Option<WebappSettings>,
}

impl<D> Planned<D> {
    /// One that no `[[webapp]]` describes.
    pub fn found(path: String, file: PathBuf, declaration: D) -> Self {
        Self { path, file, declaration, described: None }
    }
}

/// The WARs, and then the folders.
pub fn webapps_in(app_base: &Path) -> Vec<(ContextName, PathBuf)> {
    let mut names = list_in_disk_order(app_base);
    names.sort();
    names.retain(|name| !name.eq_ignore_ascii_case("META-INF") && !name.eq_ignore_ascii_case("WEB-INF"));
    let paths = || names.iter().map(|name| (name, app_base.join(name)));
    let wars = paths().filter(|(_, path)| path.is_file());
    let wars = wars.filter_map(|(name, path)| Some((ContextName::of_file(name, "war")?, path)));
    wars.chain(paths().filter(|(_, path)| path.is_dir()).map(|(name, path)| (ContextName::new(name), path))).collect()
}

/// Where the one application is that the user names as `path`. A WAR that is a link keeps its own name, which gives the
/// context path.
pub fn absolute(path: &Path, settings: &Settings) -> PathBuf {
    match path.file_name().filter(|_| path.is_file()) {
        Some(name) => settings.root().join(name),
        None => canonical(path),
    }
}

/// The application, if `path` is one: a file with one of `extensions`, or a folder with one of `markers`.
pub fn single_application(
    path: &Path,
    extensions: &[&str],
    markers: &[&str],
    settings: &Settings,
) -> Result<Option<PathBuf>, InputError> {
    let is_single = if path.is_dir() {
        !path.join("conf/wholoads.toml").exists() && markers.iter().any(|marker| path.join(marker).exists())
    } else {
        extensions.iter().any(|extension| ContextName::of_file(&name_of(path), extension).is_some())
    };
    if !is_single && !path.is_dir() && settings.file().is_none() {
        let kinds = extensions.join(" or ").to_uppercase();
        return Err(InputError::new(format!("this is not a {kinds} or a TOML file")).at(place_of(path)));
    }
    Ok(is_single.then(|| absolute(path, settings)))
}

/// The archive or folder that a `[[webapp]]` names, if it names one.
pub fn source_of(settings: &Settings, described: &WebappSettings) -> Result<Option<PathBuf>, InputError> {
    let Some(source) = &described.source else { return Ok(None) };
    let file = settings.resolve(&**source);
    if !file.exists() {
        return Err(settings.error(source, format!("there is no WAR or folder at {}", file.display())));
    }
    Ok(Some(file))
}

/// The error for a `[[webapp]]` that has no source, and whose path is none of those `deployed`.
pub fn not_deployed<'a>(
    settings: &Settings,
    described: &WebappSettings,
    deployed: impl IntoIterator<Item = &'a str>,
) -> InputError {
    let path = described.context_path();
    let help = did_you_mean(&path, deployed).unwrap_or("add a `source` that names its WAR or folder".to_owned());
    settings.error(&described.path, format!("nothing is deployed at {path}")).with_help(help)
}

/// Lays the `[[webapp]]` sections over what the container has found. For a section whose source is news to the
/// container, `declare` gets the webapp's name and the declaration that it had under that name, if any.
pub fn overlay<D>(
    planned: &mut Vec<Planned<D>>,
    settings: &Settings,
    declare: impl Fn(ContextName, Option<&D>) -> D,
) -> Result<(), InputError> {
    for described in &settings.webapps {
        let name = ContextName::new(&described.context_path());
        let path = name.path();
        let found = planned.iter_mut().find(|webapp| webapp.path == path);
        match (found, source_of(settings, described)?) {
            (Some(webapp), source) => {
                webapp.described = Some(described.clone());
                if let Some(file) = source.filter(|file| *file != webapp.file) {
                    webapp.file = file;
                    webapp.declaration = declare(name, Some(&webapp.declaration));
                }
            }
            (None, Some(file)) => {
                let declaration = declare(name, None);
                planned.push(Planned { path, file, declaration, described: Some(described.clone()) });
            }
            (None, None) => return Err(not_deployed(settings, described, planned.iter().map(|it| it.path.as_str()))),
        }
    }
    Ok(())
}

/// As soon as one `[[webapp]]` has a source, keeps only the described webapps, in the order of the file.
pub fn keep_only_described<D>(planned: &mut Vec<Planned<D>>, settings: &Settings) {
    if settings.webapps.iter().any(|described| described.source.is_some()) {
        planned.retain(|webapp| webapp.described.is_some());
        planned.sort_by_key(|webapp| Some(webapp.described.as_ref()?.path.span()?.start));
    }
}
