//! Whether a claim holds for one name.

use crate::Verdict;

pub(super) struct Judgement {
    pub(super) verdict: Verdict,
    /// What happens, in words that do not hold the name, so that names can be grouped by them.
    pub(super) actual: String,
}

impl Judgement {
    pub(super) fn passed_if(holds: bool, actual: String) -> Self {
        Self { verdict: if holds { Verdict::Passed } else { Verdict::Failed }, actual }
    }

    pub(super) fn failed(actual: &str) -> Self {
        Self { verdict: Verdict::Failed, actual: actual.to_owned() }
    }

    pub(super) fn undecided(actual: String) -> Self {
        Self { verdict: Verdict::Undecided, actual }
    }

    /// The worst verdict, with the words of the claims that have it.
    pub(super) fn worst_of(judgements: &[Self]) -> Self {
        let occurs = |verdict: &Verdict| judgements.iter().any(|judgement| judgement.verdict == *verdict);
        let verdict = [Verdict::Failed, Verdict::Undecided].into_iter().find(occurs).unwrap_or(Verdict::Passed);
        let texts: Vec<_> = judgements.iter().filter(|it| it.verdict == verdict).map(|it| it.actual.as_str()).collect();
        let mut needed = Vec::new();
        for &text in &texts {
            // "comes from common" adds nothing to "comes from common, and is the same as in /blog".
            let starts_another = texts.iter().any(|&other| other != text && other.starts_with(text));
            if !starts_another && !needed.contains(&text) {
                needed.push(text);
            }
        }
        Self { verdict, actual: needed.join(", and ") }
    }
}
