//! A Tomcat without its webapps: its JVM, its shared loaders and its configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::{InputError, Platform, Problem};
use loader::{Jdk, JvmOptions, Library, Source};
use settings::{Located, Overrides, Settings};

use crate::conf::Conf;
use crate::files::{ConfigFiles, canonical};
use crate::installation::{Installation, Jars, is_home, own_jars_in};
use crate::launch::Launch;
use crate::properties::Properties;
use crate::repositories::{self, Repositories};
use crate::resources::StoredSets;
use crate::version::Rules;

#[derive(Debug)]
pub(crate) struct Server {
    pub(crate) rules: &'static Rules,
    pub(crate) platform: Platform,
    pub(crate) base: PathBuf,
    pub(crate) jdk: Jdk,
    pub(crate) options: JvmOptions,
    pub(crate) properties: Properties,
    pub(crate) loaders: SharedLoaders,
    pub(crate) provided: Vec<Source>,
    pub(crate) conf: Conf,
    /// Set if the server's disk is not this machine's: all that is known of the resource sets there.
    pub(crate) stored_sets: Option<StoredSets>,
    /// The order in which the server's disk listed the jars of a webapp, by its base name.
    pub(crate) jar_orders: BTreeMap<String, Vec<String>>,
    pub(crate) problems: Vec<Problem>,
}

/// Where Tomcat makes no loader, its parent stands in.
#[derive(Default, Debug)]
pub(crate) struct SharedLoaders {
    pub(crate) system: Repositories,
    pub(crate) common: Option<Repositories>,
    pub(crate) server: Option<Repositories>,
    pub(crate) shared: Option<Repositories>,
}

impl Server {
    /// Reads the server at `base`. With none, the chosen installation is the base, if it has a configuration.
    pub(crate) fn read(
        base: Option<&Path>,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        let (jdk, installation) = rayon::join(
            || settings.choose_jdk(overrides, library),
            || Installation::choose(base, settings, overrides, library),
        );
        let (jdk, installation) = (jdk?, installation?);
        let real_base = base.or(installation.home());
        let files = if real_base.is_some() { ConfigFiles::OnDisk } else { ConfigFiles::Stored(BTreeMap::new()) };
        let stored_sets = real_base.is_none().then(StoredSets::default);
        let base = real_base.unwrap_or(settings.root());
        let home = installation.home().unwrap_or(base);

        let mut problems = Vec::new();
        let mut launch = Launch::read(&files, [base, home], installation.rules, jdk.release(), &mut problems)?;
        settings.apply_jvm_options(overrides, &mut launch.options)?;
        let properties = Properties::read(&files, [base, home], &launch.options, installation.rules)?;
        let conf = Conf::read(&files, base, &properties)?;

        let replaced = is_home(base) && installation.home() != Some(base);
        let mut reader = LoaderReader {
            base: real_base,
            settings,
            properties: &properties,
            replaced_jars: if replaced { own_jars_in(&base.join("lib")) } else { Vec::new() },
            release: jdk.release(),
            library,
            problems,
        };
        let (loaders, provided) = reader.read_all(&installation, launch.class_path)?;
        Ok(Self {
            rules: installation.rules,
            platform: installation.platform(),
            base: base.to_owned(),
            problems: reader.problems,
            jdk,
            options: launch.options,
            properties,
            loaders,
            provided,
            conf,
            stored_sets,
            jar_orders: BTreeMap::new(),
        })
    }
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
        let mut system = described.system.as_deref().map_or(Ok(class_path), |items| self.described(items))?;
        let mut common = self.list("common.loader", described.common.as_deref())?;
        let server = self.list("server.loader", described.server.as_deref())?.map(|groups| self.open(groups));
        let shared = self.list("shared.loader", described.shared.as_deref())?.map(|groups| self.open(groups));
        match &installation.jars {
            Jars::Home(home) => {
                let in_base = self.base.map(|base| base.join("bin/tomcat-juli.jar")).filter(|jar| jar.is_file());
                let juli =
                    in_base.filter(|_| self.replaced_jars.is_empty()).unwrap_or(home.join("bin/tomcat-juli.jar"));
                let boot = [home.join("bin/bootstrap.jar"), juli].map(|jar| canonical(&jar));
                let own = own_jars_in(&home.join("lib"));
                let one_by_one = |jars: &[PathBuf]| {
                    jars.iter().filter(|it| it.exists()).map(|it| vec![it.clone()]).collect::<Groups>()
                };
                system.extend(one_by_one(&boot));
                if described.common.is_some() {
                    common.get_or_insert_default().extend(one_by_one(&own));
                }
                let (system, common) = (self.open(system), common.map(|groups| self.open(groups)));
                let provided = self.library.class_path(&[&boot[..], &own].concat(), self.release).0;
                Ok((SharedLoaders { system, common, server, shared }, provided))
            }
            Jars::BuiltIn(index) => {
                let (mut system, mut common) = (self.open(system), self.open(common.unwrap_or_default()));
                system.sources.extend_from_slice(&index.system);
                common.sources.extend_from_slice(&index.common);
                let provided = [&index.system[..], &index.common].concat();
                Ok((SharedLoaders { system, common: Some(common), server, shared }, provided))
            }
        }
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
        for item in items {
            match repositories::resolve(item, base, place.clone()) {
                Ok(paths) => groups.push(paths),
                // A base needs no lib/.
                Err(_) if Path::new(item.trim_end_matches("*.jar")) == base.join("lib") => {}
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
