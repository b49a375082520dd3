//! Delegation: where a loader looks, and in which order.

use std::fmt::Debug;

use crate::{Failure, LoaderId, Name};

/// One place to look.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Lookup {
    /// The loader's own sources, in order.
    Own,
    /// As `Own`, but `getResources` leaves these copies out if an earlier step of this loader has found one.
    OwnAsLastResort,
    /// One source of one loader, with no further delegation: how a module's package is found.
    Source(LoaderId, usize),
    /// Another loader's own sources, with no further delegation.
    OwnOf(LoaderId),
    /// Another loader, through its `loadClass`.
    Ask(LoaderId),
    /// Another loader, through `Class.forName`, which makes the JVM record it as an initiating loader.
    AskThroughJvm(LoaderId),
    /// Another loader, but only if it has the class file as a resource.
    Probe(LoaderId),
}

/// The places that a loader tries for one name. The first that has the name wins.
#[derive(Default, PartialEq, Eq, Debug)]
pub struct Steps(pub(crate) smallvec::SmallVec<[(Lookup, &'static str); 4]>);

impl Steps {
    /// Appends a place, with a few words for people on why it is tried now.
    pub fn then(&mut self, lookup: Lookup, reason: &'static str) -> &mut Self {
        self.0.push((lookup, reason));
        self
    }
}

/// A delegation model. The linker knows loaders only through this trait.
pub trait Policy: Debug + Send + Sync {
    /// A few words for people, such as `parent-first`.
    fn describe(&self) -> String;

    /// Where `loadClass` looks for `class`, which is in internal form.
    fn class_steps(&self, class: &str, steps: &mut Steps);

    /// Where `getResource` and `getResources` look for `path`.
    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        self.class_steps(path, steps);
    }

    /// The entry of the loader's own sources that `path` stands for, if it stands for any.
    fn own_resource_path<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path)
    }

    /// The message of the `ClassNotFoundException` for a class that no step finds.
    fn not_found_message(&self, class: Name) -> String {
        class.dotted()
    }

    /// What the loader throws when defining `class` fails, if it does not let `failure` pass as it is. After a
    /// `ClassNotFoundException` it takes its remaining steps.
    fn definition_failed(&self, _class: Name, failure: Failure) -> Failure {
        failure
    }

    /// The message with which the loader, once stopped, refuses a class or resource; `None` if it goes on loading.
    fn refusal_once_stopped(&self, _name: &str) -> Option<String> {
        None
    }
}

/// The model of `ClassLoader.loadClass` and `URLClassLoader`: the parent, then the loader's own sources.
#[derive(Clone, Copy, Debug)]
pub struct ParentFirst(pub LoaderId);

impl Policy for ParentFirst {
    fn describe(&self) -> String {
        "parent-first".to_owned()
    }

    fn class_steps(&self, _class: &str, steps: &mut Steps) {
        steps.then(Lookup::Ask(self.0), "parent first").then(Lookup::Own, "own sources");
    }
}
