//! The end of a loader: it stops, and another takes its place.

use std::sync::Arc;

use super::{ClassId, Vm};
use crate::{Cause, Exception, Failure, Loader, LoaderId, Lookup, Name, Policy, Steps};

impl Vm {
    /// Stops a loader. Its classes stay, and the JVM still knows those that it has initiated. Whether it refuses to
    /// load more is up to its [`Policy::refusal_once_stopped`].
    pub fn stop_loader(&mut self, id: LoaderId) {
        let mut loader = self.world.loader(id).clone();
        if loader.policy.refusal_once_stopped("").is_some() && !self.refuses(id) {
            self.refusing.push(id);
            loader.policy = Arc::new(Refusing(loader.policy));
            self.world.replace_loader(id, loader);
        }
    }

    /// What a stopped loader throws when it is asked for a resource.
    pub fn refusal_of_resource(&self, loader: LoaderId, path: &str) -> Option<Failure> {
        let message = self.refusal(loader, path)?;
        Some(Failure::new(Exception::named("java.lang.IllegalStateException"), message, Cause::Other))
    }

    /// What a stopped loader throws when it is asked for a class.
    pub fn refusal_of_class(&self, loader: LoaderId, name: Name) -> Option<Failure> {
        Some(Failure::new(Exception::CLASS_NOT_FOUND, self.refusal(loader, &name.dotted())?, Cause::Other))
    }

    /// The first class of `definer` that `user` has initiated. It lives for as long as `user` does (JVMS 5.3).
    pub fn class_initiated_from(&self, user: LoaderId, definer: LoaderId) -> Option<ClassId> {
        let initiated = self.dictionary.iter().filter(|((loader, _), _)| *loader == user).map(|(_, &class)| class);
        initiated.filter(|&class| self.class(class).loader == definer).min()
    }

    pub(super) fn refuses(&self, loader: LoaderId) -> bool {
        self.refusing.contains(&loader)
    }

    fn refusal(&self, loader: LoaderId, name: &str) -> Option<String> {
        if !self.refuses(loader) {
            return None;
        }
        self.world.loader(loader).policy.refusal_once_stopped(name)
    }
}

impl Loader {
    /// The same loader for a world in which others have been replaced: each pair is an old id and the new one.
    pub fn renumbered(&self, successors: &[(LoaderId, LoaderId)]) -> Self {
        let policy = Renumbered { policy: self.policy.clone(), successors: successors.to_vec() };
        let mut loader = self.clone();
        loader.parent = self.parent.map(|parent| policy.current(parent));
        loader.policy = Arc::new(policy);
        loader
    }
}

/// The policy of a stopped loader that looks nowhere.
#[derive(Debug)]
struct Refusing(Arc<dyn Policy>);

impl Policy for Refusing {
    fn describe(&self) -> String {
        "stopped".to_owned()
    }

    fn class_steps(&self, _class: &str, _steps: &mut Steps) {}

    fn refusal_once_stopped(&self, name: &str) -> Option<String> {
        self.0.refusal_once_stopped(name)
    }
}

#[derive(Debug)]
struct Renumbered {
    policy: Arc<dyn Policy>,
    successors: Vec<(LoaderId, LoaderId)>,
}

impl Renumbered {
    fn current(&self, id: LoaderId) -> LoaderId {
        self.successors.iter().find(|pair| pair.0 == id).map_or(id, |pair| pair.1)
    }

    fn renumber(&self, steps: &mut Steps) {
        for (lookup, _) in &mut steps.0 {
            match lookup {
                Lookup::Own | Lookup::OwnAsLastResort => {}
                Lookup::Source(id, _)
                | Lookup::OwnOf(id)
                | Lookup::Ask(id)
                | Lookup::AskThroughJvm(id)
                | Lookup::Probe(id) => *id = self.current(*id),
            }
        }
    }
}

impl Policy for Renumbered {
    fn describe(&self) -> String {
        self.policy.describe()
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        self.policy.class_steps(class, steps);
        self.renumber(steps);
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        self.policy.resource_steps(path, steps);
        self.renumber(steps);
    }

    fn own_resource_path<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.policy.own_resource_path(path)
    }

    fn definition_failed(&self, class: Name, failure: Failure) -> Failure {
        self.policy.definition_failed(class, failure)
    }

    fn refusal_once_stopped(&self, name: &str) -> Option<String> {
        self.policy.refusal_once_stopped(name)
    }
}
