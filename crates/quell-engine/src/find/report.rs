//! What `find` gives back.

use quell_core::constraint::{Judged, Outcome};
use serde::{Deserialize, Serialize};

use super::Mode;

#[derive(Clone, Debug, Default)]
pub struct FindReport {
    pub mode: Mode,
    /// In order of file and line.
    pub constraints: Vec<Judged>,
    /// Stands for the request and the project's code, and is the same on every shard of one run.
    pub inputs: String,
    /// How many source files were read.
    pub files_read: usize,
    /// The test and scaffold files that were written.
    pub files_written: Vec<String>,
    pub notices: Vec<Notice>,
    /// What kept the run from finishing: a runner that is missing or broken, or a file that could not be
    /// written. The rest of the report stands.
    pub runner_errors: Vec<String>,
}

/// Something that the user should know and that is about no one constraint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub file: Option<String>,
    pub message: String,
}

impl Notice {
    pub(crate) fn about(file: &str, message: String) -> Self {
        Self { file: Some(file.to_owned()), message }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub covered: usize,
    pub proven: usize,
    pub written: usize,
    pub scaffolded: usize,
    pub flagged: usize,
    pub ignored: usize,
    pub unchecked: usize,
}

impl Totals {
    pub fn of(outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        let mut totals = Self::default();
        for outcome in outcomes {
            *match outcome {
                Outcome::Covered => &mut totals.covered,
                Outcome::Proven => &mut totals.proven,
                Outcome::Written => &mut totals.written,
                Outcome::Scaffolded => &mut totals.scaffolded,
                Outcome::Flagged => &mut totals.flagged,
                Outcome::Ignored => &mut totals.ignored,
                Outcome::Unchecked => &mut totals.unchecked,
            } += 1;
        }
        totals
    }

    /// The production readiness score, or `None` when no constraint was judged.
    pub fn prs(&self) -> Option<usize> {
        self.share(self.covered + self.written)
    }

    /// The score once the proven tests are written.
    pub fn prs_after_fix(&self) -> Option<usize> {
        self.share(self.covered + self.written + self.proven)
    }

    fn share(&self, pinned: usize) -> Option<usize> {
        (100 * pinned)
            .checked_div(self.covered + self.proven + self.written + self.scaffolded + self.flagged)
    }
}

impl FindReport {
    pub fn totals(&self) -> Totals {
        Totals::of(self.constraints.iter().map(|judged| judged.outcome))
    }
}
