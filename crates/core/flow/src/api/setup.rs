//! What a container or launcher tells the machine before code runs, and between entry points.

use std::path::PathBuf;

use deployment::{Parameters, Phase, Registration};
use loader::{Library, LoaderId, Source, Vm};

use crate::models::{retention, threads};
use crate::state::Value;
use crate::{Hold, Instance, Machine};

impl Machine {
    /// For loading classes, and for adding loaders.
    pub fn vm_mut(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// Treats the classes of these sources as it treats the JDK's: calls into them give unknown values.
    pub fn never_follow(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.method_area.never_follow(sources);
    }

    /// Says which sources are the applications' own code.
    pub fn treat_as_own(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.method_area.treat_as_own(sources);
    }

    /// Runs what follows on behalf of the application with this loader, which is also the context loader.
    pub fn enter(&mut self, loader: LoaderId) {
        self.enter_with_context(loader, loader);
    }

    /// As [`enter`](Self::enter), for a container that runs the application under another context loader.
    pub fn enter_with_context(&mut self, loader: LoaderId, context: LoaderId) {
        debug_assert_eq!(self.stack.depth(), 0, "a call belongs to one application from start to end");
        self.application = loader;
        threads::set_context_loader(self, Value::of_loader(context));
    }

    /// Says why the code that follows runs.
    pub fn set_phase(&mut self, phase: Phase) {
        self.jdk.retention.set_phase(phase);
    }

    /// Allows `steps` more instructions, of which the first `unhurried` may go into following sure paths in full.
    pub fn allow_steps(&mut self, unhurried: u64, steps: u64) {
        self.budget.allow(unhurried, steps);
    }

    /// Reports the current application's calls of these methods.
    pub fn watch(&mut self, registrations: &[Registration]) {
        self.reports.watch(self.application, registrations);
    }

    /// Starts to record events. With `resolves_eagerly`, linking a class also loads all that it refers to, which
    /// JVMS 5.4 allows and HotSpot does not do; an error is still thrown only where the reference is used.
    pub fn record_events(&mut self, resolves_eagerly: bool) {
        self.vm.keep_journal();
        self.reports.record_events(resolves_eagerly);
    }

    /// Sets a system property, as a container does before any application runs.
    pub fn set_property(&mut self, name: &str, value: &str) {
        self.jdk.properties.define(name, self.heap.text(value));
    }

    /// Says that the JVM may have been given properties beside those that are known.
    pub fn expect_other_properties(&mut self) {
        self.jdk.properties.is_open = true;
    }

    /// Says what a method that takes a key gives to the current application, unless that has been said.
    pub fn answer(&mut self, parameters: &Parameters) {
        self.jdk.parameters.set_for_application(self.application, parameters);
    }

    /// As [`answer`](Self::answer), until the next call of this.
    pub fn answer_for_entry(&mut self, parameters: &[Parameters]) {
        self.jdk.parameters.set_for_entry(parameters);
    }

    /// Says that the container has called a setter that works once for a JVM, before any application.
    pub fn note_set_once(&mut self, owner: &str, method: &str) {
        self.jdk.once_setters.note_call_by_container(owner, method);
    }

    /// Binds a JNDI name, such as `jdbc/shop`, in the environment of the application with this loader.
    pub fn bind(&mut self, loader: LoaderId, name: &str, instance: Instance) {
        self.heap.escape(instance.0);
        self.jdk.naming.bind(loader, name, instance.0);
    }

    /// Lets the program make `URLClassLoader`s, whose files are read through `library` from `directory`.
    pub fn allow_url_loaders(&mut self, library: Library, directory: PathBuf) {
        self.jdk.url_loader_files = Some((library, directory));
    }

    /// Sets the context loader of a thread that lives on.
    pub fn give_context_loader(&mut self, thread: &str, loader: LoaderId) {
        retention::give_context_loader(self, thread, loader);
    }

    /// Lets go of the root of `hold`, as a container does for what an application has left behind.
    pub fn release(&mut self, hold: &Hold) {
        if let Some(key) = self.jdk.retention.release(hold) {
            self.jdk.drivers.deregister(key);
        }
    }
}
