//! One `[[loader]]`.

use deployment::Packages;
use deployment::Repositories;
use deployment::what_if::remaining;
use deployment::{Application, Change, Delegate, InputError, Problem};
use loader::{Library, LoaderId, Location, SourceKind};
use settings::listed_paths;
use settings::{LoaderSettings, Located, Settings};

use crate::custom::entries::NamedEntry;
use crate::custom::extended::Builder;
use crate::custom::policy::{FilteringPolicy, Filters};

/// A described loader whose sources are open.
#[derive(Debug)]
pub(crate) struct Plugin {
    described: LoaderSettings,
    repositories: Repositories,
    delegate: Delegate,
    filters: Filters,
    /// The packages of each of the described imports.
    imported: Vec<Packages>,
    entries: Vec<NamedEntry>,
    problems: Vec<Problem>,
}

impl Plugin {
    pub(crate) fn read(
        described: &LoaderSettings,
        settings: &Settings,
        release: u16,
        library: &Library,
    ) -> Result<Self, InputError> {
        let (paths, mut problems) = (listed_paths(settings, &described.sources)?, Vec::new());
        let packages = |list: &[Located<String>]| packages(settings, list);
        Ok(Self {
            repositories: Repositories::open(&paths, release, library, &mut problems),
            delegate: described.delegate.as_ref().map_or(Delegate::PARENT_FIRST, |flag| settings.delegate(flag)),
            filters: Filters {
                parent_first: packages(&described.parent_first)?,
                child_first: packages(&described.child_first)?,
                shown: described.parent_shows.as_deref().map(packages).transpose()?,
                hidden: packages(&described.parent_hides)?,
            },
            imported: described.imports.iter().map(|import| packages(&import.packages)).collect::<Result<_, _>>()?,
            entries: NamedEntry::read_all(settings, &described.entries, described.entry_type.as_ref())?,
            described: described.clone(),
            problems,
        })
    }

    pub(crate) fn deploy(&self, builder: &mut Builder<'_>) -> Result<(), InputError> {
        let (name, changes) = (self.described.name.as_str(), builder.changes);
        let parent = self.described.parent.as_ref().map_or(Ok(LoaderId::SYSTEM), |parent| builder.loader(parent))?;
        let exporters = self.described.imports.iter().map(|import| builder.loader(&import.from));
        let imports = self.imported.iter().cloned().zip(exporters.collect::<Result<Vec<_>, _>>()?).collect();
        let Delegate { parent_first: delegate, set_at } = self.delegate.after(changes, name);
        let policy = FilteringPolicy { parent, delegate, filters: self.filters.clone(), imports };

        let world = &mut builder.deployment.world;
        let mut loader = Change::apply_to_loader(changes, self.repositories.loader(name, parent, policy));
        loader.verifies = world.options().verifies();
        self.described.class.iter().for_each(|class| loader.java_class.clone_from(class));
        let sources = loader.sources().to_vec();
        let location = sources.first().map_or(Location::new(builder.settings.root()), |it| it.location().clone());
        let mut application = Application::new(name, world.add_loader(loader), location);
        application.delegate = Some(delegate);
        application.delegate_set_at = set_at;
        application.own_code = sources.into_iter().filter(|source| source.kind() == SourceKind::Folder).collect();
        application.problems = remaining(&self.problems, changes);
        if builder.wants_entries {
            self.entries.iter().for_each(|entry| entry.add_to(&mut application, parent, world));
        }
        builder.deployment.applications.push(application);
        Ok(())
    }
}

fn packages(settings: &Settings, list: &[Located<String>]) -> Result<Packages, InputError> {
    let is_malformed = |item: &str| {
        let stem = item.strip_suffix(".*").or(item.strip_suffix(".**")).unwrap_or(item);
        item != "*" && (stem.is_empty() || stem.contains(['*', '?', ',', ' ']))
    };
    match list.iter().find(|item| is_malformed(item.trim())) {
        Some(item) => Err(settings
            .error(item, format!("`{}` is not a package", **item))
            .with_help("write one package in each string, as `a.b` or `a.b.*`")),
        None => Ok(Packages::new(list.iter().map(|item| item.as_str()))),
    }
}
