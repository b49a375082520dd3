//! Which webapps are deployed: those that the hosts find, and those that the user names.

use std::collections::HashSet;
use std::path::Path;

use deployment::files::{name_of, place_of, unlistable};
use deployment::{InputError, Problem};
use servlet::deployer::plan::{keep_only_described, overlay};
use servlet::deployer::{ContextName, Planned};
use settings::Settings;

use crate::conf::Host;
use crate::discovery::{Placement, discover};
use crate::server::Server;
use crate::snapshot;

/// Whether `path` names one webapp, as opposed to a server.
pub(crate) fn is_single_webapp(path: &Path, settings: &Settings) -> Result<bool, InputError> {
    let refuse = |message: &str| {
        let help = "name a Maven or Gradle project, a CATALINA_BASE, a wholoads.toml, a WAR, an executable jar, \
                    or a folder with WEB-INF";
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
    if is_configured || has("webapps") || settings.file().is_some() || settings.says_what_runs() {
        return Ok(false);
    }
    refuse("this folder has no conf/server.xml, conf/wholoads.toml, webapps/ or WEB-INF/")
}

/// With `single`, that webapp alone. A TOML that stands alone and names sources has only those.
pub(crate) fn plan(
    single: Option<&Path>,
    server: &Server,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Result<Vec<Planned<Placement>>, InputError> {
    let hosts = &server.conf.hosts;
    let is_snapshot = server.stored_sets.is_some();
    let is_base = single.is_none() && settings.root().join("conf/server.xml").exists();
    let mut planned = match single {
        Some(path) => {
            let war = ContextName::of_file(&name_of(path), "war").filter(|_| path.is_file());
            let (name, host) = snapshot::name_and_host(server, war.unwrap_or(ContextName::new(&name_of(path))), path);
            vec![Placement::on(hosts, host, name).plan(path.to_owned())]
        }
        None if is_snapshot => {
            problems.extend(unlistable(&settings.resolve("webapps")));
            snapshot::webapps_under(settings.root(), is_base, server)
        }
        None => (0..hosts.len()).flat_map(|host| discover(hosts, host, server.rules, problems)).collect(),
    };
    make_paths_unique(&mut planned, hosts);

    overlay(&mut planned, settings, |name, replaced| Placement::on(hosts, replaced.map_or(0, |it| it.host), name))?;
    if !is_base {
        keep_only_described(&mut planned, settings);
    }
    Ok(planned)
}

/// Two hosts may have a webapp at one context path. The later one becomes `/shop@host`.
fn make_paths_unique(planned: &mut [Planned<Placement>], hosts: &[Host]) {
    let mut taken = HashSet::new();
    for webapp in planned {
        if taken.contains(&webapp.path) {
            webapp.path = format!("{}@{}", webapp.path, hosts[webapp.declaration.host].name);
        }
        while !taken.insert(webapp.path.clone()) {
            webapp.path.push('\'');
        }
    }
}
