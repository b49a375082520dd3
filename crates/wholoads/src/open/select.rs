//! Finds the webapps, loaders and jars that the command line names.

use std::path::{MAIN_SEPARATOR, Path};

use deployment::{Application, Deployment, InputError};
use loader::{LoaderId, Source};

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

/// The jar or class folder at this path, or the only one whose path ends so.
pub(super) fn source_named<'a>(deployment: &'a Deployment, text: &str) -> Result<&'a Source, InputError> {
    let all = deployment.world.loaders().flat_map(|(_, loader)| loader.sources());
    let mut sources: Vec<_> = all.filter(|source| !source.is_jdk()).collect();
    sources.sort_by_key(|source| source.location());
    sources.dedup_by_key(|source| source.location());

    let wanted = text.replace(MAIN_SEPARATOR, "/");
    let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
    let shown = |source: &Source| source.location().relative_to(&deployment.root);
    let on_disk = dunce::canonicalize(text).ok();
    let is_that_file = |source: &Source| {
        let location = source.location();
        on_disk.is_some() && location.inner.is_none() && dunce::canonicalize(&location.path).ok() == on_disk
    };
    let ends_so = |source: &Source| Path::new(&source.location().to_string()).ends_with(wanted);
    let tests: [&dyn Fn(&Source) -> bool; 3] = [&|source| shown(source) == wanted, &ends_so, &is_that_file];
    let matching = tests.map(|test| sources.iter().copied().filter(|source| test(source)).collect::<Vec<_>>());
    match matching.iter().find(|matching| !matching.is_empty()).map(Vec::as_slice) {
        Some(&[source]) => Ok(source),
        Some(several) => {
            let paths: Vec<_> = several.iter().map(|source| shown(source)).collect();
            Err(InputError::new(format!("`{text}` names {} jars or folders", several.len()))
                .with_help(format!("name one of: {}", paths.join(", "))))
        }
        None => {
            let file_name = wanted.rsplit('/').next().unwrap_or(wanted);
            let close = settings::did_you_mean(file_name, sources.iter().map(|source| source.location().file_name()));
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
