//! Frameworks that a program's `main` starts.

use loader::Name;
use rustc_hash::FxHashSet;
use settings::Framework;

use super::{Starter, runs};
use crate::classes::Class;
use crate::scanner::{Scanner, Subject, When};

/// `main` may leave the call to a helper, which may leave it to a company's own library.
const LONGEST_CHAIN: usize = 3;

impl Scanner<'_> {
    pub(crate) fn start_frameworks_from_main(&mut self, main: &Subject) {
        let Subject { role, class, place } = main.clone();
        self.started.starter = Some(deployment::Starter { role, class, declared_at: place });
        for framework in self.frameworks() {
            if !self.code_that_starts(framework, class).is_empty() && self.is_applicable(framework) {
                let when = When::STARTUP.only_if_any(&framework.only_if);
                self.start(framework, Some(&Starter::new(main, &When::STARTUP)), when);
            }
        }
        self.started.starter = None;
    }

    /// The classes from `main` to the one that makes a call of `started_by_main`; none if no class does.
    pub(super) fn code_that_starts(&self, framework: &Framework, main: Name) -> Vec<Class> {
        let mut methods = runs::methods(&framework.started_by_main);
        methods.retain(|&(owner, _)| self.classes.loads(owner));
        if methods.is_empty() || !self.classes.loads(main) {
            return Vec::new();
        }
        let makes_the_call = |class: &Class| {
            class.references.members.iter().any(|(_, called)| {
                methods.iter().any(|&(owner, name)| called.name == name && self.classes.is_subtype(called.class, owner))
            })
        };
        let mut seen = FxHashSet::default();
        let mut chains: Vec<_> = self.classes.own_superclasses(main).into_iter().map(|class| vec![class]).collect();
        for _ in 0..LONGEST_CHAIN {
            if let Some(chain) = chains.iter().find(|chain| chain.last().is_some_and(makes_the_call)) {
                return chain.clone();
            }
            chains = chains.iter().flat_map(|chain| self.continuations(chain, &mut seen)).collect();
        }
        Vec::new()
    }

    /// `chain` with each class that its last one calls. A library's calls are not searched, since most never run.
    fn continuations(&self, chain: &[Class], seen: &mut FxHashSet<Name>) -> Vec<Vec<Class>> {
        let Some(last) = chain.last().filter(|last| last.source == chain[0].source) else { return Vec::new() };
        let called = last.references.members.iter().map(|(_, member)| member.class).filter(|&it| seen.insert(it));
        let called = called.filter_map(|name| self.classes.get(name)).filter(|it| !self.classes.is_provided(it));
        called.map(|class| [chain, &[class]].concat()).collect()
    }
}
