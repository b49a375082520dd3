//! Finds the webapps, loaders and jars that the command line names.

use std::path::{MAIN_SEPARATOR, Path};

use deployment::{Application, Deployment, InputError};
use loader::{LoaderId, Location, Source};

/// The most choices that an error lists.
const LISTED: usize = 12;

/// The webapp that is written `/shop`, `shop`, `webapp:/shop` or `ROOT`.
pub(super) fn application_named<'a>(deployment: &'a Deployment, text: &str) -> Result<&'a Application, InputError> {
    deployment.application_named(text).ok_or_else(|| {
        let paths: Vec<_> = deployment.applications.iter().map(|application| application.path.as_str()).collect();
        InputError::new(format!("there is no webapp `{text}`")).with_help(choices(text, &paths))
    })
}

/// The loader of this name, or that of the webapp at this path.
pub(crate) fn loader_named(deployment: &Deployment, text: &str) -> Result<LoaderId, InputError> {
    deployment.loader_named(text).ok_or_else(|| {
        InputError::new(format!("there is no webapp or loader `{text}`"))
            .with_help(choices(text, &deployment.loader_names()))
    })
}

pub(super) fn sources_outside_jdk(deployment: &Deployment) -> impl Iterator<Item = &Source> {
    deployment.world.loaders().flat_map(|(_, loader)| loader.sources()).filter(|source| !source.is_jdk())
}

/// Where the jars and class folders are, with the jars that no loader has because they are broken or skipped.
pub(super) fn deployed_files(deployment: &Deployment) -> Vec<&Location> {
    let problems = deployment.applications.iter().flat_map(|it| &it.problems).chain(&deployment.problems);
    let at_fault = problems.filter_map(|problem| Some(&problem.place.as_ref()?.file));
    let rejected = at_fault.filter(|file| file.file_name().to_ascii_lowercase().ends_with(".jar"));
    sources_outside_jdk(deployment).map(Source::location).chain(rejected).collect()
}

/// The jar or class folder at this path, or the only one whose path ends so.
pub(super) fn source_named<'a>(deployment: &'a Deployment, text: &str) -> Result<&'a Source, InputError> {
    let file = file_named(deployment, text)?;
    let source = sources_outside_jdk(deployment).find(|source| source.location() == file);
    source.ok_or_else(|| InputError::new(format!("no loader can read {}", file.relative_to(&deployment.root))))
}

/// As [`source_named`], among the [`deployed_files`].
pub(super) fn file_named<'a>(deployment: &'a Deployment, text: &str) -> Result<&'a Location, InputError> {
    let mut files = deployed_files(deployment);
    files.sort();
    files.dedup();

    let wanted = text.replace(MAIN_SEPARATOR, "/");
    let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
    let shown = |file: &Location| file.relative_to(&deployment.root);
    let on_disk = dunce::canonicalize(text).ok();
    let is_that_file =
        |file: &Location| on_disk.is_some() && file.inner.is_none() && dunce::canonicalize(&file.path).ok() == on_disk;
    let ends_so = |file: &Location| Path::new(&file.to_string()).ends_with(wanted);
    let tests: [&dyn Fn(&Location) -> bool; 3] = [&|file| shown(file) == wanted, &ends_so, &is_that_file];
    let matching = tests.map(|test| files.iter().copied().filter(|file| test(file)).collect::<Vec<_>>());
    match matching.iter().find(|matching| !matching.is_empty()).map(Vec::as_slice) {
        Some(&[file]) => Ok(file),
        Some(several) => {
            let paths: Vec<_> = several.iter().map(|file| shown(file)).collect();
            Err(InputError::new(format!("`{text}` names {} jars or folders", several.len()))
                .with_help(format!("name one of: {}", paths.join(", "))))
        }
        None => {
            let file_name = wanted.rsplit('/').next().unwrap_or(wanted);
            let close = settings::did_you_mean(file_name, files.iter().map(|file| file.file_name()));
            Err(InputError::new(format!("the deployment has no jar or class folder `{text}`"))
                .with_help(close.unwrap_or_else(|| "`wholoads tree --all` lists what each loader has".to_owned())))
        }
    }
}

/// The help for a word that is none of `known`.
pub(crate) fn choices(word: &str, known: &[&str]) -> String {
    settings::did_you_mean(word, known.iter().copied()).unwrap_or_else(|| match known.len() {
        0 => "there are none".to_owned(),
        1..=LISTED => format!("choose one of: {}", known.join(", ")),
        count => format!("choose one of: {}, and {} more", known[..LISTED].join(", "), count - LISTED),
    })
}
