//! Counts as one the traces that show one failure.
//!
//! Tomcat logs a servlet's failure bare and again wrapped, a framework logs it before it throws it on, and a class
//! whose initialiser has failed is reported on each later use as "Could not initialize class".

use logs::{Symptom, Throwable, Trace, stable_words};

use super::Explanation;

/// One explanation for each failure, in the order of the log.
pub(super) fn merge(mut traces: Vec<(&Trace, Explanation)>) -> Vec<Explanation> {
    // A line without frames says least, so it joins a whole trace wherever that is.
    traces.sort_by_key(|(trace, _)| !trace.has_frames());
    let mut failures: Vec<Failure> = Vec::new();
    for (trace, explanation) in traces {
        let new = Failure { trace, root: Root::of(&trace.chain, explanation.explained), explanation };
        if let Some(first) = failures.iter_mut().find(|old| old.is_same(&new)) {
            first.count_in(new);
        } else if let Some((class, first)) = broken_initialiser(trace)
            .and_then(|class| Some((class.clone(), failures.iter_mut().rfind(|old| old.has_broken(&class, &new))?)))
        {
            let remark = format!("From then on it shows as \"Could not initialize class {class}\".");
            if !first.explanation.details.contains(&remark) {
                first.explanation.details.push(remark);
            }
            first.count(&new.explanation);
        } else {
            failures.push(new);
        }
    }
    let mut explanations: Vec<_> = failures.into_iter().map(|failure| failure.explanation).collect();
    explanations.sort_by_key(|explanation| explanation.first_line);
    explanations
}

struct Failure<'a> {
    /// The trace that `explanation` shows.
    trace: &'a Trace,
    root: Root,
    explanation: Explanation,
}

/// The exception that is explained, whatever wraps it.
#[derive(PartialEq)]
enum Root {
    /// A `ClassNotFoundException` or a `NoClassDefFoundError`.
    MissingClass(String),
    Other {
        exception: String,
        words: String,
    },
}

impl Root {
    fn of(chain: &[Throwable], position: usize) -> Self {
        let thrown = &chain[position];
        if let Some(Symptom::MissingClass(class)) = Symptom::of(thrown) {
            return Self::MissingClass(class);
        }
        // Errors without a message differ in their causes.
        let described = chain.last().filter(|_| thrown.message.is_empty()).unwrap_or(thrown);
        Self::Other { exception: thrown.class.clone(), words: stable_words(&described.to_string()) }
    }
}

impl Failure<'_> {
    fn is_same(&self, new: &Self) -> bool {
        let is_unplaced_line = !new.trace.has_frames() && new.trace.named_webapp.is_none();
        // A trace that fits several webapps may be another one's failure.
        let has_same_webapps =
            self.is_in_webapp_of(new) && self.explanation.other_webapps == new.explanation.other_webapps;
        self.root == new.root && (is_unplaced_line || (has_same_webapps && self.has_finding_of(new)))
    }

    fn is_in_webapp_of(&self, other: &Self) -> bool {
        self.explanation.webapp == other.explanation.webapp
    }

    fn has_finding_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.explanation.finding.as_ref().map(|it| &it.fingerprint));
        own == others
    }

    /// Whether this is the failure of the static initialiser of `class`, which `later` has run into again.
    fn has_broken(&self, class: &str, later: &Self) -> bool {
        let mut frames = self.trace.chain.iter().flat_map(Throwable::frames);
        let ran_through_it = frames.any(|frame| frame.class == class && frame.method == "<clinit>");
        // The initialiser of a superclass fails before that of the class is in any frame.
        let has_same_cause = self.explanation.finding.is_some() && self.has_finding_of(later);
        (self.is_in_webapp_of(later) || later.explanation.webapp.is_none()) && (ran_through_it || has_same_cause)
    }

    /// The first trace is shown, unless only a later one is logged as an error: that is the one that got out.
    fn count_in(&mut self, mut new: Self) {
        if new.trace.is_logged_as_error && !self.trace.is_logged_as_error && new.trace.has_frames() {
            std::mem::swap(self, &mut new);
        }
        self.count(&new.explanation);
    }

    fn count(&mut self, repeat: &Explanation) {
        let own = &mut self.explanation;
        own.count += repeat.count;
        own.first_line = own.first_line.min(repeat.first_line);
        own.last_line = own.last_line.max(repeat.last_line);
    }
}

/// The class of which the trace says "Could not initialize class".
fn broken_initialiser(trace: &Trace) -> Option<String> {
    trace.chain.iter().find_map(|thrown| match Symptom::of(thrown)? {
        Symptom::Initialiser(class) => class,
        _ => None,
    })
}
