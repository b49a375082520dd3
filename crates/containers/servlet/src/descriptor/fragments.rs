//! Which jars and folders a container scans, and which of them may add to an application's descriptor.

use deployment::{Place, Problem};
use loader::{LoaderId, Source, SourceKind};

use super::{Descriptor, Slot, ordering};
use crate::files::File;
use crate::scanner::Scanner;

const FRAGMENT_PATH: &str = "META-INF/web-fragment.xml";

/// A jar or shared folder, with its `web-fragment.xml` or an empty one.
#[derive(Clone)]
pub(super) struct Fragment {
    pub(super) jar: Source,
    pub(super) descriptor: Descriptor,
}

impl Fragment {
    pub(super) fn place(&self) -> Place {
        Place::new(self.jar.location().join(FRAGMENT_PATH), None)
    }
}

/// What the container scans for classes, after `WEB-INF/classes`.
pub(crate) struct Scanned {
    /// The sources of the fragments that count, in order.
    pub(crate) fragments: Vec<Source>,
    /// Whether any descriptor declares an order.
    pub(crate) is_ordered: bool,
    /// Whether `web.xml` gives each fragment its place.
    pub(crate) order_is_fixed: bool,
    /// The sources of the container's loaders, which count for `@HandlesTypes` alone.
    pub(crate) containers: Vec<Source>,
}

impl Scanner<'_> {
    /// The fragments that count, in order. `absolute` is the ordering of `web.xml`.
    pub(super) fn fragments(&mut self, absolute: Option<&[Slot]>) -> Result<(Vec<Fragment>, Scanned), Box<Problem>> {
        let app = self.app;
        let is_scanned = |source: &Source| app.pluggability_filter.accepts(source.location().file_name());
        let mut shared = if app.scans_class_path { self.classes.shared_sources() } else { Vec::new() };
        shared.retain(is_scanned);
        let as_own = self.shared_as_own();
        let (as_own, containers): (Vec<_>, Vec<_>) = shared.into_iter().partition(|source| as_own.contains(source));

        let mut candidates = Vec::new();
        if absolute.is_none_or(|order| !order.is_empty()) {
            for jar in app.jars.iter().filter(|jar| is_scanned(jar)).chain(&as_own) {
                candidates.push(self.fragment(jar)?);
            }
        }
        // Tomcat passes over a fragment in one of Common's jars, but not over one in its folders.
        let mut of_container = Vec::new();
        for folder in containers.iter().filter(|it| app.rules.scans_shared_as_own && it.kind() == SourceKind::Folder) {
            let mut fragment = self.fragment(folder)?;
            fragment.descriptor.metadata_complete = true;
            of_container.push(fragment);
        }
        candidates.extend_from_slice(&of_container);

        let has_order = |it: &Fragment| !it.descriptor.before.is_empty() || !it.descriptor.after.is_empty();
        let is_ordered = absolute.is_some() || candidates.iter().any(has_order);
        let mut fragments = ordering::order(absolute, candidates)?;
        fragments.retain(|fragment| !containers.contains(&fragment.jar));
        let scanned = Scanned {
            fragments: fragments.iter().map(|fragment| fragment.jar.clone()).collect(),
            is_ordered,
            order_is_fixed: absolute.is_some_and(|order| !order.contains(&Slot::Others)),
            containers,
        };
        fragments.append(&mut of_container);
        Ok((fragments, scanned))
    }

    fn fragment(&mut self, source: &Source) -> Result<Fragment, Box<Problem>> {
        let descriptor = self.descriptor_in(File::find(source, FRAGMENT_PATH), "web-fragment")?;
        Ok(Fragment { jar: source.clone(), descriptor })
    }

    /// The sources of the application's parents that the container's own classes cannot see: Tomcat's `shared.loader`.
    fn shared_as_own(&self) -> Vec<Source> {
        if !self.app.rules.scans_shared_as_own {
            return Vec::new();
        }
        let lineage = |id: LoaderId| std::iter::successors(Some(id), |&id| self.world.loader(id).parent);
        let is_containers = |id: &LoaderId| lineage(self.app.container_loader).any(|it| it == *id);
        let between = lineage(self.app.loader).skip(1).take_while(|id| !is_containers(id));
        between.flat_map(|id| self.world.loader(id).sources()).cloned().collect()
    }
}
