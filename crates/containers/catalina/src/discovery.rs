//! Which webapps a host deploys, and from where: `HostConfig` and `ContextConfig.fixDocBase`.

use std::path::{Path, PathBuf};

use deployment::Problem;
use deployment::files::{canonical, modified, name_of, place_of, unlistable};
use deployment::problem::{not_understood, skipped, unchecked};
use loader::image_root;
use regex::Regex;
use servlet::deployer::plan::webapps_in;
use servlet::deployer::{ContextName, Planned};

use crate::conf::{Descriptor, Host};
use crate::element::{Element, is_unexpanded};
use crate::version::Rules;

/// What makes Tomcat deploy a webapp.
#[derive(Clone, Debug)]
pub(crate) enum Declaration {
    ServerXml(Element),
    /// A file in the host's folder under conf/.
    Descriptor(Descriptor),
    /// The WAR or folder itself, which may hold a descriptor.
    Itself,
}

/// Where on the server a webapp is deployed, and what declares it there.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// An index into the server's hosts.
    pub(crate) host: usize,
    pub(crate) name: ContextName,
    pub(crate) declaration: Declaration,
    /// The folder that the webapp would be unpacked to, if it is a WAR.
    pub(crate) unpacked: Option<PathBuf>,
    /// Whether it is in `legacyAppBase`, and so converted to the jakarta namespace.
    pub(crate) legacy: bool,
}

impl Placement {
    /// That of a webapp from outside the host, with what the host says of that name.
    pub(crate) fn on(hosts: &[Host], host: usize, name: ContextName) -> Self {
        let declared = declarations(&hosts[host]).find(|(declared, _)| *declared == name);
        let declaration = declared.map_or(Declaration::Itself, |(_, declaration)| declaration);
        Self { host, name, declaration, unpacked: None, legacy: false }
    }

    /// The WAR or folder at `doc_base`, to be deployed here.
    pub(crate) fn plan(self, doc_base: PathBuf) -> Planned<Self> {
        Planned::found(self.name.path(), doc_base, self)
    }
}

/// In the order in which they claim a name.
fn declarations(host: &Host) -> impl Iterator<Item = (ContextName, Declaration)> {
    let in_server_xml = host.element.children_named("Context").map(|context| {
        let version = context.get("webappVersion").filter(|it| !it.is_empty()).map(|it| format!("##{it}"));
        let name = format!("{}{}", context.get("path").unwrap_or_default(), version.unwrap_or_default());
        (ContextName::new(&name), Declaration::ServerXml(context.clone()))
    });
    let descriptors = host.descriptors.iter().filter(|_| deploys_by_itself(host));
    in_server_xml
        .chain(descriptors.map(|(name, descriptor)| (name.clone(), Declaration::Descriptor(descriptor.clone()))))
}

/// `autoDeploy` deploys, a few seconds later, what `deployOnStartup` does not.
fn deploys_by_itself(host: &Host) -> bool {
    ["deployOnStartup", "autoDeploy"].iter().any(|attribute| host.element.flag(attribute) != Some(false))
}

/// The webapps of one host: those of server.xml, then descriptors, WARs and folders, each kind by name.
pub(crate) fn discover(
    hosts: &[Host],
    index: usize,
    rules: &Rules,
    problems: &mut Vec<Problem>,
) -> Vec<Planned<Placement>> {
    let host = &hosts[index];
    let mut found: Vec<Planned<Placement>> = Vec::new();
    let mut claim = |name: ContextName, declaration, doc_base, legacy| {
        if found.iter().all(|earlier| earlier.declaration.name != name) {
            let unpacked = Some(host.app_base.join(name.base_name()));
            found.push(Placement { host: index, name, declaration, unpacked, legacy }.plan(doc_base));
        }
    };
    problems.extend(unlistable(&host.descriptor_folder));
    problems.extend(rules.converts_javax.then(|| unlistable(&host.legacy_app_base)).flatten());
    let legacy = if rules.converts_javax { webapps_in(&host.legacy_app_base) } else { Vec::new() };
    for (name, declaration) in declarations(host) {
        let doc_base = declared_doc_base(host, &name, &declaration, problems);
        match legacy.iter().find(|(legacy, _)| *legacy == name && !doc_base.exists()) {
            Some((_, path)) => claim(name, declaration, path.clone(), true),
            None => claim(name, declaration, doc_base, false),
        }
    }
    if !deploys_by_itself(host) {
        return found;
    }
    problems.extend(missing_app_base(host));
    for (name, path) in legacy {
        if modified(&path) > modified(&host.app_base.join(name_of(&path))) {
            claim(name, Declaration::Itself, path, true);
        }
    }
    for (name, path) in deployable_in(&host.app_base, host, problems) {
        claim(name, Declaration::Itself, path, false);
    }
    found
}

/// Tomcat makes the folder and starts, but a name that someone chose was meant to lead to webapps.
fn missing_app_base(host: &Host) -> Option<Problem> {
    let stated = host.element.get("appBase").filter(|stated| !matches!(*stated, "webapps" | ""))?;
    let why = match &host.app_base {
        folder if folder.is_dir() || unlistable(folder).is_some() => return None,
        _ if is_unexpanded(stated) => "uses a property that no file sets",
        _ => "is not a folder",
    };
    let summary = format!("the webapps of host {} are not checked, since its appBase `{stated}` {why}", host.name);
    Some(unchecked(summary, host.element.place()))
}

/// The WARs and folders that `host` deploys unasked, if `app_base` is its appBase.
pub(crate) fn deployable_in(app_base: &Path, host: &Host, problems: &mut Vec<Problem>) -> Vec<(ContextName, PathBuf)> {
    problems.extend(unlistable(app_base));
    let ignore = host.element.get("deployIgnore").and_then(|pattern| {
        let unreadable = || not_understood("deployIgnore is not a pattern that wholoads reads", host.element.place());
        Regex::new(&format!("^(?:{pattern})$")).inspect_err(|_| problems.push(unreadable())).ok()
    });
    let is_ignored = |path: &Path| ignore.as_ref().is_some_and(|ignore| ignore.is_match(&name_of(path)));
    webapps_in(app_base).into_iter().filter(|(_, path)| deploys_by_itself(host) && !is_ignored(path)).collect()
}

fn declared_doc_base(host: &Host, name: &ContextName, declared: &Declaration, problems: &mut Vec<Problem>) -> PathBuf {
    let stated = |context: &Element| context.get("docBase").map(|doc_base| image_root::join(&host.app_base, doc_base));
    let inside = |path: &PathBuf| canonical(path).starts_with(canonical(&host.app_base));
    let by_name = host.app_base.join(name.base_name());
    let doc_base = match declared {
        Declaration::ServerXml(context) => stated(context),
        Declaration::Descriptor(Ok(context)) => stated(context).filter(|path| {
            if inside(path) && path.with_extension("") != by_name.with_extension("") {
                let summary = "Tomcat ignores this docBase, because it lies inside the host's appBase";
                problems.push(skipped(summary, context.place()));
            }
            !inside(path)
        }),
        _ => None,
    };
    let doc_base = doc_base.unwrap_or(by_name);
    let war = doc_base.with_added_extension("war");
    // Here Tomcat compares the paths as they are written, so the WAR may be a link to anywhere.
    if war.is_file() && war.starts_with(&host.app_base) { war } else { doc_base.components().collect() }
}

/// The folder that Tomcat runs in place of `war`, without unpacking it again: `ExpandWar.expand`.
pub(crate) fn folder_in_use<'a>(war: &Path, unpacked: &'a Path, problems: &mut Vec<Problem>) -> Option<&'a Path> {
    if !unpacked.is_dir() {
        return None;
    }
    let Some(tracked) = modified(&unpacked.join("META-INF/war-tracker")) else {
        let summary = format!("Tomcat ignores {}, and runs the folder {} instead", name_of(war), name_of(unpacked));
        problems.push(skipped(summary, Some(place_of(war))));
        return Some(unpacked);
    };
    (Some(tracked) == modified(war)).then_some(unpacked)
}
