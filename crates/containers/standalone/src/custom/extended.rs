//! A container, with the described loaders and layers below what it deploys.

use std::collections::{BTreeMap, BTreeSet};

use deployment::problem::skipped;
use deployment::what_if;
use deployment::{Change, Container, Deployment, InputError};
use loader::{LayerId, Library, LoaderId};
use settings::{Located, Settings, did_you_mean};

use crate::custom::graph::{self, Section, section_of};
use crate::custom::layer::Layer;
use crate::custom::plugin::Plugin;

/// A container whose deployments also have the `[[loader]]` and `[[layer]]` sections, each loader as an application of
/// its own that starts after the container's.
pub struct Extended {
    inner: Box<dyn Container>,
    settings: Settings,
    release: u16,
    /// In the order in which they are made.
    parts: Vec<Part>,
}

struct Part {
    name: Located<String>,
    /// The names of the sections that it cannot do without.
    needs: Vec<String>,
    kind: Kind,
}

enum Kind {
    Loader(Box<Plugin>),
    Layer(Box<Layer>),
}

impl Extended {
    /// `inner` with the loaders and layers of `settings`, or `inner` itself if there are none.
    pub fn around(
        inner: Box<dyn Container>,
        settings: &Settings,
        library: &Library,
    ) -> Result<Box<dyn Container>, InputError> {
        let nodes = graph::in_order(settings)?;
        if nodes.is_empty() {
            return Ok(inner);
        }
        let world = inner.deploy_loaders(&[])?.world;
        let release = world.jdk().release();
        let read = |node: &graph::Node<'_>| {
            if world.loader_named(node.name).is_some() {
                return Err(settings.error(node.name, format!("there is a loader `{}` already", **node.name)));
            }
            let kind = match node.section {
                Section::Loader(at) => {
                    Kind::Loader(Plugin::read(&settings.loaders[at], settings, release, library)?.into())
                }
                Section::Layer(at) => Kind::Layer(Layer::read(&settings.layers[at], settings, library)?.into()),
            };
            let needs = node.references.iter().map(|reference| section_of(reference).to_owned()).collect();
            Ok(Part { name: node.name.clone(), needs, kind })
        };
        let parts = nodes.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Box::new(Self { inner, settings: settings.clone(), release, parts }))
    }

    /// The changes that the inner container knows what to do with.
    fn for_inner(&self, changes: &[Change]) -> Vec<Change> {
        let is_ours = |change: &&Change| match change {
            Change::Add { loader: name, .. } | Change::Delegate { application: name, .. } => {
                self.parts.iter().any(|part| *part.name == section_of(name))
            }
            _ => false,
        };
        changes.iter().filter(|change| !is_ours(change)).cloned().collect()
    }

    fn extend(
        &self,
        deployment: Deployment,
        changes: &[Change],
        wants_entries: bool,
    ) -> Result<Deployment, InputError> {
        let (settings, changes) = (&self.settings, &what_if::for_release(changes, self.release));
        let (layers, unmade) = Default::default();
        let mut builder = Builder { deployment, settings, changes, wants_entries, layers, unmade };
        for Part { name, needs, kind } in &self.parts {
            match (needs.iter().find(|needed| builder.unmade.contains(*needed)), kind) {
                (Some(needed), _) => {
                    let summary = format!("{} is left out, because {needed} cannot be made", **name);
                    builder.deployment.problems.push(skipped(summary, settings.place(name)));
                    builder.unmade.insert(name.to_string());
                }
                (None, Kind::Loader(plugin)) => plugin.deploy(&mut builder)?,
                (None, Kind::Layer(layer)) => layer.deploy(&mut builder)?,
            }
        }
        Ok(builder.deployment)
    }
}

impl Container for Extended {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.extend(self.inner.deploy(&self.for_inner(changes))?, changes, true)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.extend(self.inner.deploy_loaders(&self.for_inner(changes))?, changes, false)
    }
}

/// A deployment to which sections are being added.
pub(crate) struct Builder<'a> {
    pub(crate) deployment: Deployment,
    pub(crate) settings: &'a Settings,
    pub(crate) changes: &'a [Change],
    pub(crate) wants_entries: bool,
    pub(crate) layers: BTreeMap<String, LayerId>,
    /// The layers that fail, and the sections that need them.
    pub(crate) unmade: BTreeSet<String>,
}

impl Builder<'_> {
    /// The loader of this name, or that of the webapp at this path.
    pub(crate) fn loader(&self, name: &Located<String>) -> Result<LoaderId, InputError> {
        let world = &self.deployment.world;
        world.loader_named(name).or_else(|| world.loader_named(&format!("webapp:{}", **name))).ok_or_else(|| {
            let made = self.deployment.loader_names().into_iter();
            let described = self.settings.loaders.iter().map(|loader| loader.name.as_str());
            self.unknown("loader or webapp", name, made.chain(described).collect())
        })
    }

    pub(crate) fn layer(&self, name: &Located<String>) -> Result<LayerId, InputError> {
        let described = self.settings.layers.iter().map(|layer| layer.name.as_str());
        let found = self.layers.get(name.as_str()).copied().or((**name == "boot").then_some(LayerId::BOOT));
        found.ok_or_else(|| self.unknown("layer", name, described.chain(["boot"]).collect()))
    }

    fn unknown(&self, kind: &str, name: &Located<String>, known: BTreeSet<&str>) -> InputError {
        let all = || format!("there are: {}", known.iter().copied().collect::<Vec<_>>().join(", "));
        let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(all);
        self.settings.error(name, format!("there is no {kind} `{}`", **name)).with_help(help)
    }
}
