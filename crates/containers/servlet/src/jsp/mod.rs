//! JSPs. Each is compiled on its first request, against a loader that only adds the page itself to the application's.

mod libraries;
mod page;
mod unit;

use std::collections::VecDeque;

use deployment::{Action, Entry, Phase, Step};
use rustc_hash::FxHashSet;

use crate::descriptor::{Component, Descriptor};
use crate::files::{File, normalise};
use crate::scanner::{Scanner, When};
use libraries::Libraries;

/// The pages and tag files that are still to be compiled, and what has been listed for the others.
#[derive(Default)]
struct Compilation {
    pending: VecDeque<File>,
    compiled: FxHashSet<File>,
    listed: FxHashSet<(&'static str, loader::Name, String)>,
}

impl Scanner<'_> {
    pub(crate) fn compile_pages(&mut self, libraries: &Libraries, descriptor: &Descriptor) {
        let is_engine = |servlet: &Component| servlet.class.is_some_and(|class| class.ends_with("JspServlet"));
        let is_served = self.app.default_descriptors.is_empty() || descriptor.servlets.iter().any(is_engine);
        if !libraries.is_active || !is_served {
            return;
        }
        let pages = self.web_files(|path| path.ends_with(".jsp") || path.ends_with(".jspx"));
        let is_hidden = |page: &File| page.path.starts_with("WEB-INF/") || page.path.starts_with("META-INF/");
        let (hidden, public): (Vec<_>, Vec<_>) = pages.into_iter().partition(is_hidden);
        let views = if hidden.is_empty() { FxHashSet::default() } else { self.view_names() };
        let (named, unnamed): (Vec<_>, Vec<_>) = hidden.into_iter().partition(|page| is_named(&page.path, &views));

        let declared = descriptor.servlets.iter().filter_map(|it| it.jsp_file.as_ref()).chain(&descriptor.pages);
        let declared = declared.filter(|path| path.contains(".jsp")).filter_map(|path| self.web_file(path));
        let mut compilation = Compilation {
            pending: public.into_iter().chain(declared).chain(named).collect(),
            ..Compilation::default()
        };
        self.compile_all(&mut compilation, libraries, &When::REQUEST);
        compilation.pending = unnamed.into();
        self.compile_all(&mut compilation, libraries, &When::REQUEST.only_if("something forwards to the page"));
    }

    fn compile_all(&mut self, compilation: &mut Compilation, libraries: &Libraries, when: &When) {
        while let Some(file) = compilation.pending.pop_front() {
            if compilation.compiled.insert(file.clone()) {
                unit::compile(self, compilation, libraries, &file, when);
            }
        }
    }

    /// The strings in the code that is sure to get requests, among which are the pages that it forwards to.
    fn view_names(&self) -> FxHashSet<String> {
        let is_made = |step: &Step, class| match step {
            Step::Call { call, .. } => call.through.is_none_or(|interface| self.classes.is_subtype(class, interface)),
            _ => false,
        };
        let is_called = |entry: &Entry| match &entry.action {
            Action::Manage(recipe) => recipe.steps.iter().any(|step| is_made(step, entry.class)),
            action => matches!(action, Action::Use(_)),
        };
        let is_handler = |entry: &&Entry| entry.phase == Phase::Request && entry.guards.is_empty() && is_called(entry);
        let handlers: FxHashSet<_> = self.found.entries.iter().filter(is_handler).map(|entry| entry.class).collect();
        let classes = handlers.into_iter().filter_map(|name| self.classes.get(name));
        classes.flat_map(|class| self.classes.details(&class).strings.clone()).map(|text| normalise(&text)).collect()
    }
}

/// Whether one of `views` is the page's path, or the end of it without the extension, as a view resolver takes it.
fn is_named(path: &str, views: &FxHashSet<String>) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    views.contains(path) || stem.match_indices('/').any(|(slash, _)| views.contains(&stem[slash + 1..]))
}
