//! The methods that a rule says surely run, and what a framework refuses in its own words.

use deployment::{Action, Call, Phase, Problem};
use loader::Name;
use settings::Framework;

use super::{Starter, spellings};
use crate::scanner::{Scanner, Subject, When};

/// The class and the name of each `Class#method`.
pub(super) fn methods(written: &[String]) -> Vec<(Name, Name)> {
    let parse =
        |text: String| text.split_once('#').map(|(class, method)| (Name::from_dotted(class), Name::new(method)));
    written.iter().flat_map(|text| spellings(text)).filter_map(parse).collect()
}

impl Scanner<'_> {
    /// Each method is an entry of its own, so that a doubt in one does not taint the next.
    pub(super) fn list_runs(&mut self, framework: &Framework, starter: Option<&Starter<'_>>, when: &When) {
        let place = starter.and_then(|starter| starter.subject.place.clone());
        let frameworks_loader = self.loader_of(framework, starter);
        for (written, when) in
            [(&framework.runs, when.clone()), (&framework.runs_on_request, when.later(Phase::Request))]
        {
            for (class, method) in methods(written) {
                let action = match &*method {
                    _ if !self.classes.exists(class) => continue,
                    "<clinit>" => Action::Initialise,
                    "<init>" => Action::Use(self.injecting_constructor(class).into_iter().collect()),
                    name => Action::CallStatic(vec![Call::new(name, None)]),
                };
                let subject = Subject { role: format!("part of {}", framework.name), class, place: place.clone() };
                let starter = self.started.starter.clone();
                let loader = self.loader_for(class, frameworks_loader);
                let entry = self.add(&subject, action, &when);
                entry.starter = starter;
                entry.loaders = vec![loader];
            }
        }
    }

    pub(super) fn report_refusals(&mut self, framework: &Framework, starter: Option<&Starter<'_>>, when: &When) {
        if let Some(words) = &framework.fails {
            let place = starter.and_then(|starter| starter.subject.place.clone());
            self.keep_at(
                Problem::new(when.problem_kind(), format!("{} cannot start: {words}", framework.name), place),
                when,
            );
        }
        for path in &framework.refuses_twice {
            let [first, second, ..] = &self.files_at(&format!("classpath*:{path}"))[..] else { continue };
            let summary = format!("{} is there twice, and refuses the second {path}", framework.name);
            let mut problem =
                Problem::new(when.problem_kind(), summary, Some(deployment::Place::new(second.location(), None)));
            let jars = [first, second].map(|file| file.source.location().file_name());
            problem.details.push(format!("The webapp sees it in {} and again in {}.", jars[0], jars[1]));
            self.keep_at(problem, when);
        }
    }
}
