//! What tests and comparisons come to.

use std::collections::BTreeSet;
use std::fmt;

use expect::Diff;

use crate::output::Output;
use crate::testing::{TestRun, print_diff};

/// The results of tests. They display as `wholoads test` prints them.
#[must_use]
pub struct Tests(pub(super) TestRun);

impl Tests {
    /// Whether no test failed, and none is undecided.
    pub fn passed(&self) -> bool {
        !self.0.has_failed()
    }

    /// The names of the tests that did not pass, once for each combination of the matrix in which they did not.
    pub fn failures(&self) -> Vec<&str> {
        self.0.results().filter(|result| result.verdict.is_failure()).map(|result| &*result.name).collect()
    }

    /// # Panics
    ///
    /// With the whole report, unless the tests [`passed`](Self::passed).
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "\n{self}");
    }
}

/// The differences in who loads what. They display as `wholoads diff` prints them.
#[must_use]
pub struct Changes(pub(super) Diff);

impl Changes {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The classes that moved, appeared or vanished for some loader, sorted. A package that is gone is `a.b.*`.
    pub fn classes(&self) -> Vec<&str> {
        let classes = self.0.moves.iter().flat_map(|moved| &moved.classes).map(String::as_str);
        classes.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// # Panics
    ///
    /// With what moved and why, unless nothing differs.
    #[track_caller]
    pub fn assert_empty(&self) {
        assert!(self.is_empty(), "\n{self}");
    }
}

impl fmt::Display for Tests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Output::capture(|out| self.0.print(false, out)))
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Output::capture(|out| print_diff(&self.0, false, out)))
    }
}

impl fmt::Debug for Tests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
