//! Takes a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use deployment::files::place_of;
use deployment::java::referenced_properties;
use deployment::problem::broken_archive;
use deployment::problem::not_understood;
use deployment::xml;
use deployment::{Container, InputError, Place, Problem, ProblemKind, files};
use loader::{IndexWriter, Keep, LoaderId, Name, Source, SourceKind, World};
use servlet::deployer::{Deployer, LOADER_PREFIX};

use super::format::{self, Description, FaultRecord, KnownWebapp, LoaderRecord, SetRecord, SourceNumber};
use super::values::{self, Redactor};
use super::{contents, redact};
use crate::conf::{Descriptor, Host};
use crate::context::EMBEDDED;
use crate::discovery::Placement;
use crate::element::Element;
use crate::launch::opened_by_catalina_sh;
use crate::resources::{JarOrder, ResourceSet};
use crate::server::Server;
use crate::standard_context::{StandardContext, TomcatWebapp};

/// Options whose jars a snapshot has in its loaders instead.
const REPLACED_OPTIONS: [&str; 2] = ["-javaagent:", "-Xbootclasspath/a:"];
/// Options that name files of the server in a way that a snapshot cannot reproduce.
const LOST_OPTIONS: [&str; 7] = [
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
    "-Djava.endorsed.dirs",
    "-Djava.ext.dirs",
    "-Xbootclasspath/p",
    "-Xbootclasspath:",
];

/// Writes a snapshot to `file`. Returns what is wrong with the server, or missing from the snapshot.
pub(crate) fn take(deployer: &Deployer<Server>, file: &Path) -> Result<Vec<Problem>, InputError> {
    if format::is_another_file(file) {
        let error = InputError::new("this is no snapshot, so it is not replaced").at(place_of(file));
        return Err(error.with_help("name another file"));
    }
    let mut problems = deployer.container().jvm.problems.clone();
    // A WAR that is checked against the snapshot does not depend on finding the server's other webapps.
    for mut problem in deployer.discovery_problems().iter().cloned() {
        if problem.kind == ProblemKind::Unchecked {
            problem.kind = ProblemKind::NotUnderstood;
        }
        problems.push(problem);
    }
    let world = deployer.deploy_loaders(&[])?.world;
    Writer { server: deployer.container(), webapps: deployer.webapps() }.write(&world, file, problems)
}

struct Writer<'a> {
    server: &'a Server,
    webapps: &'a [TomcatWebapp],
}

impl Writer<'_> {
    fn write(&self, world: &World, file: &Path, mut problems: Vec<Problem>) -> Result<Vec<Problem>, InputError> {
        let server = self.server;
        let mut sources = Sources::default();
        let referenced = self.properties_in_own_descriptors();
        let keeps = |name: &str, value: &str| {
            let is_class =
                |name: &str| world.loaders().any(|(id, _)| world.locate(id, Name::from_dotted(name)).is_some());
            referenced.contains(name) || redact::keeps_property(name, value, is_class)
        };
        let all_sources = world.loaders().flat_map(|(_, loader)| loader.sources());
        let redactor = Redactor::new(all_sources.filter(|it| it.kind() == SourceKind::Folder && !it.is_jdk()));
        // To leave a property out would say that it is not set.
        let left_out = server.jvm.command.options.properties().filter(|(name, value)| !keeps(name, value));
        let left_out = left_out.filter(|(name, _)| !LOST_OPTIONS.contains(&&*format!("-D{name}")));
        let own = server.properties.own.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let properties =
            left_out.chain(own).filter(|(name, value)| keeps(name, value) || values::is_setting(name, value));
        let properties = properties.map(|(name, value)| {
            let kept = if keeps(name, value) { value.into() } else { redactor.value(name, value) };
            (name.to_owned(), kept.into_owned())
        });
        let properties = properties.collect();
        let sets = self.webapps.iter().flat_map(|webapp| &webapp.context.added_sets);
        let description = Description {
            lacks_contents: false,
            tomcat: server.rules.version.to_string(),
            tomcat_version: server.jvm.platform.version.clone(),
            base: server.base.clone(),
            jvm_options: self.kept_options(keeps, &mut problems),
            properties,
            files: self.redacted_files(&redactor)?,
            faults: self.descriptor_faults(),
            loaders: self.loader_records(world, &mut sources),
            tomcats_own: server.jvm.provided.iter().map(|source| sources.number(source)).collect(),
            resource_sets: sets
                .map(|(key, set)| (key.clone(), sources.set_record(set, server.jvm.release())))
                .collect(),
            webapps: self.known_webapps(),
            problems: problems.iter().map(Into::into).collect(),
        };

        let mut index = IndexWriter::new();
        index.add_jdk(&server.jvm.command.jdk)?;
        for source in &sources.0 {
            let redacted = |path: &str| contents::kept(source, path, &redactor);
            let is_provided = server.jvm.provided.contains(source);
            let keep = if is_provided { Keep::Signatures(&redact::names_classes) } else { Keep::CodeWith(&redacted) };
            index.add(&source.location().to_string(), source, keep)?;
        }
        files::replace(file, &format::encode(&description, &index.finish())?)?;
        Ok(problems)
    }

    fn kept_options(&self, keeps_property: impl Fn(&str, &str) -> bool, problems: &mut Vec<Problem>) -> Vec<String> {
        let mut options = self.server.jvm.command.options.arguments().to_vec();
        let implied = opened_by_catalina_sh(self.server.rules, self.server.jvm.release());
        options.retain(|option| {
            if let Some(name) = LOST_OPTIONS.iter().find(|name| option.starts_with(**name)) {
                problems.push(not_understood(format!("the snapshot leaves out the JVM's option {name}"), None));
                return false;
            }
            match option.strip_prefix("-D").map(|it| it.split_once('=').unwrap_or((it, ""))) {
                Some((name, value)) => keeps_property(name, value),
                None => !implied.contains(option) && !REPLACED_OPTIONS.iter().any(|name| option.starts_with(name)),
            }
        });
        options
    }

    /// A WAR brings its own descriptor, whose `${name}` references the server must still answer.
    fn properties_in_own_descriptors(&self) -> BTreeSet<String> {
        let read = |root: &Source| xml::parse(&root.read(EMBEDDED).ok()??, root.location()).ok();
        let mut texts = Vec::new();
        for descriptor in self.webapps.iter().filter_map(|webapp| read(webapp.root.as_ref()?)) {
            for element in descriptor.descendants() {
                let kept = element.attributes().filter(|(name, _)| redact::keeps_attribute(element.name(), name));
                texts.extend(kept.map(|(_, value)| value.to_owned()));
            }
        }
        let mut names = BTreeSet::new();
        while let Some(text) = texts.pop() {
            let references = referenced_properties(&text);
            let new = references.filter(|name| names.insert(name.to_string()));
            texts.extend(new.filter_map(|name| self.server.properties.get(name)).map(str::to_owned));
        }
        names
    }

    fn redacted_files(&self, redactor: &Redactor) -> Result<BTreeMap<PathBuf, String>, InputError> {
        let conf = &self.server.conf;
        let entry = |root: &Element| (root.file.path.clone(), redact::to_xml(root, redactor));
        let mut files = BTreeMap::from_iter(conf.has_server_xml.then(|| entry(&conf.server)));
        for host in &conf.hosts {
            for descriptor in host.all_descriptors() {
                match descriptor {
                    Ok(root) => files.extend([entry(root)]),
                    // It stays unreadable.
                    Err(error) => files.extend(error.place.as_ref().map(|it| (it.file.path.clone(), String::new()))),
                }
            }
            for (file, bytes) in &host.default_web_xmls {
                files.extend([entry(&Element::parse(bytes, file.clone(), &self.server.properties)?)]);
            }
        }
        Ok(files)
    }

    fn descriptor_faults(&self) -> BTreeMap<PathBuf, FaultRecord> {
        let record = |descriptor: &Descriptor| {
            let InputError { message, place, excerpt, .. } = descriptor.as_ref().err()?;
            let Place { file, line, .. } = place.as_deref()?;
            Some((file.path.clone(), FaultRecord { message: message.clone(), line: *line, in_text: excerpt.is_some() }))
        };
        self.server.conf.hosts.iter().flat_map(Host::all_descriptors).filter_map(record).collect()
    }

    fn loader_records(&self, world: &World, sources: &mut Sources) -> BTreeMap<String, LoaderRecord> {
        let of_jdk = self.server.jvm.command.jdk.sources();
        let is_stored = |source: &&Source| !source.is_jdk() && !of_jdk.contains(source);
        let shared =
            world.loaders().filter(|(id, it)| *id != LoaderId::PLATFORM && !it.name.starts_with(LOADER_PREFIX));
        let record = |(_, loader): (_, &loader::Loader)| {
            let sources = loader.sources().iter().filter(is_stored).map(|source| sources.number(source)).collect();
            let unordered = loader.unordered.iter().map(|run| (run.sources.start, run.sources.end)).collect();
            (loader.name.clone(), LoaderRecord { sources, unordered })
        };
        shared.map(record).collect()
    }

    fn known_webapps(&self) -> Vec<KnownWebapp> {
        let known = self.webapps.iter().map(|webapp| {
            let StandardContext { placement, doc_base, main, .. } = &webapp.context;
            let is_known = main.order == JarOrder::Observed || main.pinned == main.jars.len().max(1);
            let Placement { name, host, legacy, .. } = placement;
            KnownWebapp {
                base_name: name.base_name().to_owned(),
                doc_base: Some(doc_base.strip_prefix(&self.server.base).unwrap_or(doc_base).to_owned()),
                missing: !doc_base.exists(),
                legacy: *legacy,
                file_name: webapp.location.file_name().to_owned(),
                host: *host,
                jar_order: is_known.then(|| main.jars.iter().map(|(name, _)| name.clone()).collect()),
            }
        });
        known.collect()
    }
}

/// The sources that go into the index, each once.
#[derive(Default)]
struct Sources(Vec<Source>);

impl Sources {
    fn number(&mut self, source: &Source) -> SourceNumber {
        self.0.iter().position(|known| known == source).unwrap_or_else(|| {
            self.0.push(source.clone());
            self.0.len() - 1
        })
    }

    fn set_record(&mut self, set: &ResourceSet, release: u16) -> SetRecord {
        let broken = set.jars.iter().filter_map(|(_, jar)| Some(broken_archive(jar.as_ref().err()?, release)));
        let problems = set.problems.iter().cloned().chain(broken).map(|problem| (&problem).into()).collect();
        let jars = set.jars.iter().filter_map(|(name, jar)| Some((name.clone(), self.number(jar.as_ref().ok()?))));
        SetRecord {
            jars: jars.collect(),
            classes: set.classes.as_ref().map(|it| self.number(it)),
            order: set.order,
            problems,
        }
    }
}
