//! Which webapps are deployed: those that the hosts find, and those that the user names.

use std::path::Path;

use deployment::files::{name_of, place_of, unlistable};
use deployment::{InputError, Problem};
use servlet::host::ContextName;
use settings::Settings;

use crate::discovery::{Candidate, discover};
use crate::server::Server;
use crate::snapshot;
use crate::webapp::Planned;

/// Whether `path` names one webapp, as opposed to a server.
pub(crate) fn is_single_webapp(path: &Path, settings: &Settings) -> Result<bool, InputError> {
    let refuse = |message: &str| {
        let help = "name a CATALINA_BASE, a wholoads.toml, a WAR, or a folder with WEB-INF";
        Err(InputError::new(message).at(place_of(path)).with_help(help))
    };
    if !path.is_dir() {
        let is_war = ContextName::of_file(&name_of(path), "war").is_some() && path.is_file();
        return if is_war || settings.file().is_some() {
            Ok(is_war)
        } else {
            refuse("this is not a WAR or a TOML file")
        };
    }
    let has = |entry: &str| path.join(entry).exists();
    let is_configured = ["conf/server.xml", "conf/catalina.properties", "conf/wholoads.toml"].into_iter().any(has);
    if !is_configured && has("WEB-INF") {
        return Ok(true);
    }
    if is_configured || has("webapps") || settings.file().is_some() {
        return Ok(false);
    }
    refuse("this folder has no conf/server.xml, conf/wholoads.toml, webapps/ or WEB-INF/")
}

/// With `single`, that webapp alone. A TOML that stands alone and names sources has only those.
pub(crate) fn plan<'a>(
    single: Option<&Path>,
    server: &Server,
    settings: &'a Settings,
    problems: &mut Vec<Problem>,
) -> Result<Vec<Planned<'a>>, InputError> {
    let hosts = &server.conf.hosts;
    let mut planned: Vec<Planned<'_>> = Vec::new();
    let mut add = |candidate: Candidate, host: usize| {
        let mut path = candidate.name.path();
        if planned.iter().any(|earlier| earlier.path == path) {
            path = format!("{path}@{}", hosts[host].name);
        }
        while planned.iter().any(|earlier| earlier.path == path) {
            path.push('\'');
        }
        planned.push(Planned { candidate, path, host, described: None });
    };
    let is_snapshot = server.stored_sets.is_some();
    let is_base = single.is_none() && settings.root().join("conf/server.xml").exists();
    match single {
        Some(path) => {
            let war = ContextName::of_file(&name_of(path), "war").filter(|_| path.is_file());
            let (name, host) = snapshot::placement(server, war.unwrap_or(ContextName::new(&name_of(path))), path);
            add(Candidate::placed_on(&hosts[host], name, path.to_owned()), host);
        }
        None if is_snapshot => {
            let found = snapshot::webapps_under(settings.root(), is_base, server);
            problems.extend(unlistable(&settings.resolve("webapps")));
            found.into_iter().for_each(|(candidate, host)| add(candidate, host));
        }
        None => {
            for (index, host) in hosts.iter().enumerate() {
                discover(host, server.rules, problems).into_iter().for_each(|candidate| add(candidate, index));
            }
        }
    }

    for described in &settings.webapps {
        let name = ContextName::new(&described.context_path());
        let path = name.path();
        let found = planned.iter().position(|planned| planned.path == path);
        let Some(doc_base) = servlet::host::source_of(settings, described)? else {
            let deployed = planned.iter().map(|planned| planned.path.as_str());
            let found = found.ok_or_else(|| servlet::host::not_deployed(settings, described, deployed))?;
            planned[found].described = Some(described);
            continue;
        };
        let host = found.map_or(0, |found| planned[found].host);
        let candidate = Candidate::placed_on(&hosts[host], name, doc_base);
        let webapp = Planned { candidate, path, host, described: Some(described) };
        match found {
            // The host has it from there already, and knows where it unpacks it.
            Some(at) if planned[at].candidate.doc_base == webapp.candidate.doc_base => {
                planned[at].described = Some(described);
            }
            Some(at) => planned[at] = webapp,
            None => planned.push(webapp),
        }
    }

    if !is_base && settings.webapps.iter().any(|described| described.source.is_some()) {
        planned.retain(|planned| planned.described.is_some());
        planned.sort_by_key(|planned| planned.described.and_then(|described| described.path.span()).map(|it| it.start));
    }
    Ok(planned)
}
