//! Who loads one name.

use std::fmt;

use deployment::Deployment;
use expect::{Searched, Target, Winner};
use loader::{Failure, LoaderId, Vm};

use crate::output::Output;
use crate::testing::with_answer;

/// Where a class or resource comes from. It displays as `wholoads which` prints it, with each step of the search.
pub struct Answer {
    loader: Option<String>,
    sources: Vec<String>,
    failure: Option<Failure>,
    searched: Searched,
}

impl Answer {
    pub(super) fn new(deployment: &Deployment, asked: LoaderId, target: Target) -> Self {
        let winner = Winner::of(&deployment.world, asked, &target);
        let sources = winner.iter().flat_map(|winner| &winner.sources);
        Self {
            loader: winner.as_ref().map(|winner| deployment.world.loader(winner.loader).name.clone()),
            sources: sources.map(|source| source.location().relative_to(&deployment.root)).collect(),
            failure: match target {
                Target::Class(name) => Vm::new(deployment.world.clone()).load(asked, name).err(),
                Target::Resource(_) => None,
            },
            searched: Searched { deployment: deployment.clone(), asked, target },
        }
    }

    /// The loader at which the search ends, such as `common` or `webapp:/shop`; `None` if it finds nothing.
    pub fn loader(&self) -> Option<&str> {
        self.loader.as_deref()
    }

    /// The jar or class folder; `None` if there is none, or if it is only known to be [`one_of`](Self::one_of) several.
    pub fn source(&self) -> Option<&str> {
        if let [only] = &self.sources[..] { Some(only) } else { None }
    }

    /// The jars that may win. There are several if the order in which a disk lists them decides.
    pub fn one_of(&self) -> &[String] {
        &self.sources
    }

    /// The class of what loading throws, such as `java.lang.ClassNotFoundException`.
    pub fn exception(&self) -> Option<&str> {
        Some(self.failure.as_ref()?.exception.as_str())
    }

    /// The message of that exception, in the words of the chosen JDK.
    pub fn message(&self) -> Option<&str> {
        self.failure.as_ref()?.message.as_deref()
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = Output::capture(|out| with_answer(&self.searched, |answer| crate::which::print_full(answer, out)));
        f.write_str(text.trim_start())
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
