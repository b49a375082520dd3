//! Creation and loading (JVMS 5.3): delegation, initiating loaders, and `ClassLoader`'s own methods.

use super::{ClassId, Vm};
use crate::{Cause, Exception, Failure, Found, LoaderId, Name, Origin, World};

impl Vm {
    /// `Class.forName(name, false, loader)`: loads the class and its supertypes, and records `loader` as initiating.
    pub fn load(&mut self, loader: LoaderId, name: Name) -> Result<ClassId, Failure> {
        self.initiate(loader, name)?
            .ok_or_else(|| self.refusal_of_class(loader, name).unwrap_or_else(|| not_found(&self.world, loader, name)))
    }

    /// Loads a class that `user` names, as the JVM does for itself: a miss is a `NoClassDefFoundError`.
    pub fn load_for(&mut self, user: ClassId, name: Name) -> Result<ClassId, Failure> {
        let loader = self.class(user).loader;
        self.initiate_for_linker(loader, name)?.ok_or_else(|| no_definition(loader, name, self.origin(user)))
    }

    /// `ClassLoader.findLoadedClass`: the class of this name that `loader` has defined or initiated.
    pub fn find_loaded_class(&self, loader: LoaderId, name: Name) -> Option<ClassId> {
        self.dictionary.get(&(loader, name)).copied()
    }

    /// `ClassLoader.loadClass`: delegates by the loader's policy, without making it an initiating loader.
    pub fn load_class(&mut self, loader: LoaderId, name: Name) -> Result<ClassId, Failure> {
        self.delegate(loader, name)?
            .ok_or_else(|| self.refusal_of_class(loader, name).unwrap_or_else(|| not_found(&self.world, loader, name)))
    }

    /// What the JVM does when it needs a class from `loader`; `None` if no loader has it.
    pub(super) fn initiate(&mut self, loader: LoaderId, name: Name) -> Result<Option<ClassId>, Failure> {
        if let Some(id) = self.find_loaded_class(loader, name) {
            return Ok(Some(id));
        }
        if name.is_array() {
            return self.load_array(loader, name);
        }
        let Some(id) = self.delegate(loader, name)? else { return Ok(None) };
        self.record_initiation(loader, id)?;
        Ok(Some(id))
    }

    /// The linker reports a loader's `ClassNotFoundException` as a `NoClassDefFoundError` (JVMS 5.3).
    pub(super) fn initiate_for_linker(&mut self, loader: LoaderId, name: Name) -> Result<Option<ClassId>, Failure> {
        self.initiate(loader, name).map_err(|failure| match failure.exception {
            Exception::CLASS_NOT_FOUND => {
                Failure::new(Exception::NO_CLASS_DEF_FOUND, name.as_str(), failure.cause.clone())
            }
            _ => failure,
        })
    }

    fn delegate(&mut self, loader: LoaderId, name: Name) -> Result<Option<ClassId>, Failure> {
        self.delegate_past(loader, name, None)
    }

    /// The loader that it `passes_over` has taken its own copy for missing, since it could not define it.
    fn delegate_past(
        &mut self,
        loader: LoaderId,
        name: Name,
        passes_over: Option<LoaderId>,
    ) -> Result<Option<ClassId>, Failure> {
        let has_loaded = |asked| self.find_loaded_class(asked, name).is_some() && !self.refuses(asked);
        let Some((chain, found)) = self.world.delegate(loader, name, &has_loaded, passes_over) else { return Ok(None) };
        // Without a copy to define, the search has ended at a loader that has the class already.
        let holder = found.as_ref().map(|found| found.loader).or(chain.last().map(|&(last, _)| last));
        let loaded = match (holder.and_then(|holder| self.find_loaded_class(holder, name)), found) {
            (None, Some(found)) => match self.define_found(name, found.clone()) {
                Err(failure) if passes_over.is_none() && is_taken_for_missing(&found, name, &failure) => {
                    return self.delegate_past(loader, name, holder)?.ok_or(failure).map(Some);
                }
                defined => defined?,
            },
            (loaded, _) => loaded,
        };
        if let Some(id) = loaded {
            for &(asked, _) in chain.iter().rev().filter(|&&(_, through_jvm)| through_jvm) {
                self.record_initiation(asked, id)?;
            }
        }
        Ok(loaded)
    }

    fn define_found(&mut self, name: Name, Found { loader, source }: Found) -> Result<Option<ClassId>, Failure> {
        let Some(parsed) = source.class(name) else { return Ok(None) };
        let defined = self.derive(Origin { name, loader, source: Some(source) }, parsed);
        defined.map(Some).map_err(|failure| self.world.loader(loader).policy.definition_failed(name, failure))
    }

    fn record_initiation(&mut self, loader: LoaderId, id: ClassId) -> Result<(), Failure> {
        let name = self.class(id).name();
        if self.find_loaded_class(loader, name) != Some(id) {
            self.check_constraints_on_load(loader, id)?;
            self.dictionary.insert((loader, name), id);
        }
        Ok(())
    }
}

/// A class file that cannot be read fails in the same words, and that must stay in sight.
fn is_taken_for_missing(found: &Found, name: Name, failure: &Failure) -> bool {
    let is_unreadable =
        || matches!(found.source.class(name), Some(Err(it)) if it.exception == Exception::CLASS_NOT_FOUND);
    failure.exception == Exception::CLASS_NOT_FOUND && !is_unreadable()
}

fn not_found(world: &World, loader: LoaderId, name: Name) -> Failure {
    // The JVM asks a loader for an array's element class only.
    let name = super::arrays::element_name(name).unwrap_or(name);
    let message = world.loader(loader).policy.not_found_message(name);
    Failure::new(Exception::CLASS_NOT_FOUND, message, Cause::MissingClass { name, loader, user: None })
}

pub(super) fn no_definition(loader: LoaderId, name: Name, user: Origin) -> Failure {
    let missing = super::arrays::element_name(name).unwrap_or(name);
    let cause = Cause::MissingClass { name: missing, loader, user: Some(user) };
    Failure::new(Exception::NO_CLASS_DEF_FOUND, name.as_str(), cause)
}
