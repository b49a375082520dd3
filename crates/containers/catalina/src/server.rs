//! A Tomcat without its webapps: its JVM, its shared loaders and its configuration.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use deployment::Repositories;
use deployment::files::canonical;
use deployment::files::unlistable;
use deployment::problem::fatal;
use deployment::{Change, InputError, JavaCommand, Jvm, Problem};
use loader::{Library, LoaderId, Source};
use settings::{Located, Overrides, Settings, TomcatSettings};

use crate::conf::Conf;
use crate::files::ConfigFiles;
use crate::installation::{Installation, OwnJars, is_home, own_jars_in};
use crate::launch::Launch;
use crate::properties::Properties;
use crate::repositories;
use crate::resources::StoredSets;
use crate::service::Service;
use crate::setenv::Setenv;
use crate::snapshot::KnownWebapp;
use crate::version::Rules;

#[derive(Debug)]
pub(crate) struct Server {
    pub(crate) rules: &'static Rules,
    pub(crate) jvm: Jvm,
    pub(crate) base: PathBuf,
    /// The `[tomcat]` section of wholoads.toml.
    pub(crate) described: TomcatSettings,
    pub(crate) properties: Properties,
    pub(crate) loaders: SharedLoaders,
    pub(crate) conf: Conf,
    /// Set if the server's disk is not this machine's: all that is known of the resource sets there.
    pub(crate) stored_sets: Option<StoredSets>,
    /// The webapps that the server had when a snapshot of it was taken.
    pub(crate) known_webapps: Vec<KnownWebapp>,
}

/// The loaders above the webapps in one deployment. Where Tomcat makes none, its parent stands in.
#[derive(Clone, Copy)]
pub(crate) struct Parents {
    pub(crate) server: LoaderId,
    pub(crate) shared: LoaderId,
    /// The one that defines Tomcat's own classes.
    pub(crate) container: LoaderId,
}

/// Where Tomcat makes no loader, its parent stands in.
#[derive(Default, Debug)]
pub(crate) struct SharedLoaders {
    /// What the options of another machine's JVM add to its boot class path.
    pub(crate) boot: Vec<Source>,
    pub(crate) system: Repositories,
    pub(crate) common: Option<Repositories>,
    pub(crate) server: Option<Repositories>,
    pub(crate) shared: Option<Repositories>,
}

impl SharedLoaders {
    /// Puts Tomcat's jars after the user's, and returns them.
    pub(crate) fn add_own_jars(&mut self, own: OwnJars) -> Vec<Source> {
        let append = |loader: &mut Repositories, jars: &[Source]| {
            let new: Vec<Source> = jars.iter().filter(|jar| !loader.sources.contains(jar)).cloned().collect();
            loader.sources.extend(new);
        };
        append(&mut self.system, &own.system);
        if !own.common.is_empty() {
            append(self.common.get_or_insert_default(), &own.common);
        }
        [own.system, own.common].concat()
    }

    pub(crate) fn remove(&mut self, jars: &[Source]) {
        let changes: Vec<Change> = jars.iter().map(|jar| Change::Remove(jar.location().clone())).collect();
        let optional = [&mut self.common, &mut self.server, &mut self.shared].into_iter().flatten();
        optional.chain([&mut self.system]).for_each(|loader| *loader = loader.after(&changes));
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        let optional = [&self.common, &self.server, &self.shared].into_iter().flatten();
        [&self.system].into_iter().chain(optional).flat_map(|loader| &loader.sources)
    }
}

impl Server {
    /// The third number of Tomcat's version.
    pub(crate) fn update(&self) -> Option<u16> {
        self.jvm.platform.version.split('.').nth(2)?.parse().ok()
    }

    /// Reads the server at `base`. With none, the chosen installation is the base, if it has a configuration.
    pub(crate) fn read(
        base: Option<&Path>,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        let has_server_xml = base.is_some_and(|base| base.join("conf/server.xml").exists());
        let service = match (&overrides.image, base) {
            (Some(image), _) => Service::of_image(image),
            (None, Some(base)) if has_server_xml => Service::find(base),
            _ => Service::default(),
        };
        // A real server's own files may say which Java it runs.
        let is_jdk_settled = settings.chooses_jdk(overrides) || !has_server_xml;
        let (jdk, installation) = rayon::join(
            || is_jdk_settled.then(|| settings.choose_jdk(overrides, library)).transpose(),
            || Installation::choose(base, service.home(), settings, overrides, library),
        );
        let (jdk, installation) = (jdk?, installation?);
        let real_base = base.or(installation.home());
        let files = if real_base.is_some() { ConfigFiles::OnDisk } else { ConfigFiles::Stored(BTreeMap::new()) };
        let stored_sets = real_base.is_none().then(StoredSets::default);
        let base = real_base.unwrap_or(settings.root());
        let home = installation.home().unwrap_or(base);

        let mut problems = service.problems.clone();
        let mut platform = installation.platform();
        if !service.files.is_empty() {
            platform.found.push(format!("the server's environment, in {}", service.files.join(", ")));
        }
        let setenv = Setenv::find(&files, [base, home], &service.variables, &mut problems)?;
        let jdk = match jdk {
            Some(jdk) => jdk,
            None => settings.choose_installed_jdk(
                overrides,
                service.java(&setenv).as_ref(),
                None,
                &mut platform,
                library,
            )?,
        };
        let mut launch = Launch::read(&setenv, &files, [base, home], installation.rules, jdk.release(), &mut problems)?;
        settings.apply_jvm_options(overrides, &mut launch.options)?;
        let properties = Properties::read(&files, [base, home], &launch.options, installation.rules)?;
        problems.extend(properties.lost_to_byte_order_mark());
        let conf = Conf::read(&files, base, &properties)?;

        // With real jars this is found by looking for them. An index is searched wherever they would have to be.
        let is_empty = |loader: &str| properties.get(loader).is_none_or(str::is_empty);
        let is_unlisted = is_empty("common.loader") && is_empty("server.loader") && launch.class_path.is_empty();
        if is_unlisted && conf.has_server_xml && installation.home().is_none() && settings.tomcat.common.is_none() {
            problems.push(catalina_out_of_reach(&properties));
        }

        let replaced = is_home(base) && installation.home() != Some(base);
        let mut reader = LoaderReader {
            base: real_base,
            settings,
            properties: &properties,
            replaced_jars: if replaced { own_jars_in(&base.join("lib")) } else { Vec::new() },
            release: jdk.release(),
            library: &library.for_options(&launch.options),
            problems,
        };
        let (loaders, provided) = reader.read_all(&installation, launch.class_path)?;
        let jvm = Jvm {
            command: JavaCommand::new(jdk, launch.options, base.to_owned(), loaders.system.clone(), library),
            platform,
            root: settings.root().to_owned(),
            provided,
            options_known: has_server_xml,
            problems: reader.problems,
        };
        Ok(Self {
            rules: installation.rules,
            jvm,
            base: base.to_owned(),
            described: settings.tomcat.clone(),
            properties,
            loaders,
            conf,
            stored_sets,
            known_webapps: Vec::new(),
        })
    }
}

pub(crate) fn catalina_out_of_reach(properties: &Properties) -> Problem {
    let summary = "Tomcat does not start, because neither common.loader nor server.loader reaches catalina.jar";
    fatal(summary, properties.place("common.loader"))
}

/// Each group is one item of a loader's list.
type Groups = Vec<Vec<PathBuf>>;

struct LoaderReader<'a> {
    base: Option<&'a Path>,
    settings: &'a Settings,
    properties: &'a Properties,
    /// The jars of the Tomcat that is in the base, if another one is chosen.
    replaced_jars: Vec<PathBuf>,
    release: u16,
    library: &'a Library,
    problems: Vec<Problem>,
}

impl LoaderReader<'_> {
    /// The loaders, and Tomcat's own jars among their sources.
    fn read_all(
        &mut self,
        installation: &Installation,
        class_path: Groups,
    ) -> Result<(SharedLoaders, Vec<Source>), InputError> {
        let described = &self.settings.tomcat;
        let system = described.system.as_deref().map_or(Ok(class_path), |items| self.described(items))?;
        let common = self.list("common.loader", described.common.as_deref())?.map(|groups| self.open(groups));
        let server = self.list("server.loader", described.server.as_deref())?.map(|groups| self.open(groups));
        let shared = self.list("shared.loader", described.shared.as_deref())?.map(|groups| self.open(groups));
        let mut loaders = SharedLoaders { boot: Vec::new(), system: self.open(system), common, server, shared };
        let mut own =
            installation.own_jars(self.base.filter(|_| self.replaced_jars.is_empty()), self.release, self.library);
        // Only catalina.properties knows where a real installation's lib/ is searched.
        let listed = installation.home().is_some() && described.common.is_none();
        let in_lib = if listed { std::mem::take(&mut own.common) } else { Vec::new() };
        let mut provided = loaders.add_own_jars(own);
        let real_path = |source: &Source| canonical(&source.location().path);
        let in_lib: HashSet<PathBuf> = in_lib.iter().map(real_path).collect();
        provided.extend(loaders.sources().filter(|source| in_lib.contains(&real_path(source))).cloned());
        Ok((loaders, provided))
    }

    /// What the TOML, or else catalina.properties, lists for a loader.
    fn list(&mut self, property: &str, described: Option<&[Located<String>]>) -> Result<Option<Groups>, InputError> {
        if let Some(items) = described {
            return (!items.is_empty()).then(|| self.described(items)).transpose();
        }
        let value = self.properties.own.get(property).filter(|value| !value.is_empty());
        let (Some(base), Some(value)) = (self.base, value) else { return Ok(None) };
        let place = self.properties.place(property);
        let value = self.properties.expand_once(value);
        let items = repositories::split(&value).map_err(|error| place.iter().cloned().fold(error, InputError::at))?;
        let mut groups = Vec::new();
        let lib = base.join("lib");
        for item in items {
            match repositories::resolve(item, base, place.clone()) {
                Ok(paths) => groups.push(paths),
                // A base needs no lib/.
                Err(_) if Path::new(item.trim_end_matches("*.jar")) == lib && unlistable(&lib).is_none() => {}
                Err(problem) => self.problems.push(problem),
            }
        }
        Ok(Some(groups))
    }

    fn described(&self, items: &[Located<String>]) -> Result<Groups, InputError> {
        let resolve = |item: &Located<String>| {
            repositories::resolve(&self.properties.expand_once(item), self.settings.root(), None).map_err(|problem| {
                let message = problem.summary.replacen("Tomcat skips", "cannot search", 1);
                self.settings
                    .error(item, message)
                    .with_help(format!("paths start at {}", self.settings.root().display()))
            })
        };
        items.iter().map(resolve).collect()
    }

    fn open(&mut self, mut groups: Groups) -> Repositories {
        for group in &mut groups {
            group.retain(|path| !self.replaced_jars.contains(path));
            repositories::drop_missing(group, &mut self.problems);
        }
        Repositories::open(&groups, self.release, self.library, &mut self.problems)
    }
}
