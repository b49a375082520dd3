//! Reads a snapshot as a server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::Repositories;
use deployment::files::{place_of, read_limited};
use deployment::problem::not_understood;
use deployment::{InputError, JavaCommand, Jvm, Problem};
use loader::{Index, JvmOptions, Library, Location, Source, SourceKind, Unordered, WITHHELD};
use settings::{Overrides, Settings};

use super::format::{self, FaultRecord, LoaderRecord, SetRecord, SourceNumber, damaged};
use crate::conf::Conf;
use crate::files::ConfigFiles;
use crate::installation::{Installation, platform};
use crate::launch::opened_by_catalina_sh;
use crate::properties::Properties;
use crate::resources::{ResourceSet, StoredSets};
use crate::server::{Server, SharedLoaders};
use crate::version::Rules;

const MAX_BYTES: u64 = 1 << 30;

/// The server in `file`. Flags may choose another JDK or Tomcat for it; the TOML's choice is for this machine.
pub(crate) fn restore(
    file: &Path,
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
) -> Result<Server, InputError> {
    let (description, index) = format::decode(read(file)?, file)?;
    let index = Index::read(index, &file.display().to_string())?;
    let jdk = match overrides.jdk.is_some() || overrides.java.is_some() {
        true => settings.choose_jdk(overrides, library)?,
        false => index.jdk(index.jdk_versions().next().unwrap_or_default())?.ok_or_else(|| damaged(file))?,
    };
    let restored = |(name, source): &(String, Source)| source.relocated(Location::new(name)).for_release(jdk.release());
    let sources = Sources(index.sources().iter().map(restored).collect());
    let mut provided = sources.all(&description.tomcats_own).ok_or_else(|| damaged(file))?;
    let loader = |name: &str| {
        description.loaders.get(name).map(|record| sources.loader(record).ok_or_else(|| damaged(file))).transpose()
    };
    let mut loaders = SharedLoaders {
        boot: loader("bootstrap")?.unwrap_or_default().sources,
        system: loader("system")?.unwrap_or_default(),
        common: loader("common")?,
        server: loader("server")?,
        shared: loader("shared")?,
    };
    let sets = description.resource_sets.iter().map(|(key, record)| Some((key.clone(), sources.set(record)?)));
    let stored_sets = sets.collect::<Option<StoredSets>>().ok_or_else(|| damaged(file))?;

    let mut rules = Rules::of(description.tomcat.parse().map_err(InputError::new)?);
    let mut platform = platform(&description.tomcat_version, None);
    if overrides.home.is_some() || overrides.tomcat.is_some() {
        let other = Installation::choose(None, None, settings, overrides, library)?;
        loaders.remove(&provided);
        provided = loaders.add_own_jars(other.own_jars(None, jdk.release(), library));
        (rules, platform) = (other.rules, other.platform());
    }

    let base = description.base;
    let mut options = JvmOptions::default();
    let arguments = [description.jvm_options, opened_by_catalina_sh(rules, jdk.release())].concat();
    options.apply(&arguments, &base).map_err(|_| damaged(file))?;
    settings.apply_jvm_options(overrides, &mut options)?;
    let mut stored = description.properties;
    stored.retain(|name, value| value != WITHHELD || options.property(name).is_none());
    let properties = Properties::new(stored, &options);
    let files = description.files.into_iter().map(|(path, xml)| (path, xml.into_bytes().into()));
    let mut conf = Conf::read(&ConfigFiles::Stored(files.collect()), &base, &properties)?;
    restore_faults(&mut conf, &description.faults);
    if description.webapps.iter().any(|webapp| webapp.host >= conf.hosts.len()) {
        return Err(damaged(file));
    }
    let mut problems: Vec<_> = description.problems.into_iter().map(Into::into).collect();
    if description.lacks_contents {
        problems.extend(sources.configuration_known_by_name(&provided, file));
    }
    let command = JavaCommand::new(jdk, options, base.clone(), loaders.system.clone(), library);
    Ok(Server {
        rules,
        jvm: Jvm { command, platform, root: settings.root().to_owned(), provided, options_known: true, problems },
        base,
        described: settings.tomcat.clone(),
        properties,
        loaders,
        conf,
        stored_sets: Some(stored_sets),
        known_webapps: description.webapps,
    })
}

/// Gives each descriptor that the server cannot read the error that it has there.
fn restore_faults(conf: &mut Conf, faults: &BTreeMap<PathBuf, FaultRecord>) {
    for host in &mut conf.hosts {
        let descriptors = host.default_contexts.iter_mut().chain(host.descriptors.iter_mut().map(|(_, it)| it));
        for error in descriptors.filter_map(|descriptor| descriptor.as_mut().err()) {
            if let Some(place) = &mut error.place
                && let Some(fault) = faults.get(&place.file.path)
            {
                (error.message, place.line) = (fault.message.clone(), fault.line);
                error.excerpt.take_if(|_| !fault.in_text);
            }
        }
    }
}

fn read(file: &Path) -> Result<Vec<u8>, InputError> {
    read_limited(file, MAX_BYTES)
        .map_err(|error| InputError::new(format!("cannot be read: {error}")).at(place_of(file)))
}

/// Each method gives `None` for a number that the index lacks.
struct Sources(Vec<Source>);

impl Sources {
    fn all(&self, numbers: &[SourceNumber]) -> Option<Vec<Source>> {
        numbers.iter().map(|&number| self.0.get(number).cloned()).collect()
    }

    /// The warning for a snapshot of the first format, if the server has files that it should have kept.
    fn configuration_known_by_name(&self, provided: &[Source], snapshot: &Path) -> Option<Problem> {
        let is_configuration = |path: &&str| path.ends_with(".properties") || path.ends_with(".xml");
        let folders = self.0.iter().filter(|it| it.kind() == SourceKind::Folder && !provided.contains(it));
        let example = folders.flat_map(|folder| folder.entries()).find(is_configuration)?;
        let summary =
            format!("this older snapshot lacks the contents of shared files such as {example}: take it again");
        Some(not_understood(summary, Some(place_of(snapshot))))
    }

    fn loader(&self, record: &LoaderRecord) -> Option<Repositories> {
        let run = |&(start, end): &(usize, usize)| {
            record.sources.get(start..end).map(|_| Unordered { sources: start..end, observed: true })
        };
        let unordered = record.unordered.iter().map(run).collect::<Option<_>>()?;
        Some(Repositories { sources: self.all(&record.sources)?, unordered })
    }

    fn set(&self, record: &SetRecord) -> Option<ResourceSet> {
        let jar = |(name, number): &(String, SourceNumber)| Some((name.clone(), Ok(self.0.get(*number)?.clone())));
        Some(ResourceSet {
            classes: self.all(record.classes.as_slice())?.pop(),
            jars: record.jars.iter().map(jar).collect::<Option<_>>()?,
            order: record.order,
            problems: record.problems.iter().cloned().map(Into::into).collect(),
            ..ResourceSet::default()
        })
    }
}
