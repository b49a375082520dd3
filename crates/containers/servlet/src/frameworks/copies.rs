//! Classes that a framework compares by identity, so that a second copy stops it with no error from the JVM.

use deployment::Problem;
use loader::{Found, LoaderId, Name};
use settings::{Framework, SharedClass};

use super::{Starter, class_names};
use crate::scanner::{Scanner, When};

impl Scanner<'_> {
    pub(super) fn report_second_copies(&mut self, framework: &Framework, starter: Option<&Starter<'_>>, when: &When) {
        for shared in &framework.shares {
            let loader = self.loader_of(framework, starter);
            for class in class_names(std::slice::from_ref(&shared.class)) {
                let copies = self.copies_seen(class, shared, loader);
                let Some((first, others)) = copies.split_first() else { continue };
                let Some(second) = others.iter().find(|other| other.1.loader != first.1.loader) else { continue };
                let summary = format!("{} cannot start with two copies of {}", framework.name, class.dotted());
                let place = starter.and_then(|starter| starter.subject.place.clone());
                let mut problem = Problem::new(when.problem_kind(), summary, place);
                for (viewer, copy) in [first, second] {
                    let (jar, loader) = (copy.source.location().file_name(), &self.world.loader(copy.loader).name);
                    problem.details.push(format!("{viewer} sees the one in {jar} of the loader {loader}."));
                }
                problem.details.push("Put all the framework's jars in one loader.".into());
                self.keep_at(problem, when);
            }
        }
    }

    /// Words for each party that has `class`, and its copy.
    fn copies_seen(&self, class: Name, shared: &SharedClass, frameworks_loader: LoaderId) -> Vec<(String, Found)> {
        let viewer = |part: Name| {
            let found = self.world.locate(frameworks_loader, part)?;
            Some((found.source.location().file_name().to_owned(), found.loader))
        };
        let viewers = if shared.between.is_empty() {
            vec![("The framework".into(), frameworks_loader), ("The application".into(), self.app.loader)]
        } else {
            class_names(&shared.between).into_iter().filter_map(viewer).collect()
        };
        viewers.into_iter().filter_map(|(words, loader)| Some((words, self.world.locate(loader, class)?))).collect()
    }
}
