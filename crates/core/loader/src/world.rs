//! The immutable facts of one JVM: its JDK, its modules and its loaders.

use std::sync::Arc;

use crate::{Jdk, JvmOptions, Loader, LoaderId, Modules};

/// A JDK and a graph of loaders. It says who would load what; a [`Vm`](crate::Vm) says what has happened.
/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) jdk: Jdk,
    pub(crate) options: Arc<JvmOptions>,
    pub(crate) modules: Arc<Modules>,
    pub(crate) loaders: Vec<Arc<Loader>>,
}

impl World {
    /// The JDK that runs.
    pub fn jdk(&self) -> &Jdk {
        &self.jdk
    }

    /// The options that the JVM started with.
    pub fn options(&self) -> &JvmOptions {
        &self.options
    }

    /// The named modules of every layer.
    pub fn modules(&self) -> &Modules {
        &self.modules
    }

    /// The id that the next loader will get, for policies that refer to each other.
    pub fn next_loader_id(&self) -> LoaderId {
        self.loader_id_after(0)
    }

    /// The id that a loader will get if `others` are added before it.
    pub fn loader_id_after(&self, others: usize) -> LoaderId {
        LoaderId((self.loaders.len() + others) as u32)
    }

    /// Adds a loader.
    pub fn add_loader(&mut self, loader: Loader) -> LoaderId {
        let id = self.next_loader_id();
        self.loaders.push(Arc::new(loader));
        id
    }

    /// Puts another loader in the place of `id`, for a what-if.
    pub fn replace_loader(&mut self, id: LoaderId, loader: Loader) {
        self.loaders[id.index()] = Arc::new(loader);
    }

    /// The loader of this id, which must come from this world.
    pub fn loader(&self, id: LoaderId) -> &Loader {
        &self.loaders[id.index()]
    }

    /// Every loader, in the order of creation.
    pub fn loaders(&self) -> impl Iterator<Item = (LoaderId, &Loader)> {
        (0..).map(LoaderId).zip(self.loaders.iter().map(Arc::as_ref))
    }

    /// The loader, then its parents. It ends even if they form a circle.
    pub fn lineage(&self, id: LoaderId) -> impl Iterator<Item = LoaderId> {
        std::iter::successors(Some(id), |&id| self.loader(id).parent).take(self.loaders.len())
    }

    /// The newest loader of this name.
    pub fn loader_named(&self, name: &str) -> Option<LoaderId> {
        self.loaders().filter(|(_, loader)| loader.name == name).last().map(|(id, _)| id)
    }
}
