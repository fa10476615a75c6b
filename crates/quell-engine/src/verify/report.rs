//! What `verify` gives back.

use quell_core::Edit;
use quell_core::finding::Finding;
use quell_core::runner::TestId;
use serde::Serialize;

use crate::Notice;

#[derive(Clone, Debug, Default)]
pub struct VerifyReport {
    /// Tests that prove nothing, then survivors.
    pub findings: Vec<Finding>,
    pub mutants: Vec<JudgedMutant>,
    /// How many of the chosen tests pass on the real code.
    pub tests: usize,
    /// There were tests to verify, but none passes, or no mutant of their code got a verdict.
    pub lacks_verdicts: bool,
    pub notices: Vec<Notice>,
    /// Runners that are missing or broken, each with what to do. The rest of the report stands.
    pub runner_errors: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JudgedMutant {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// The rule that it is reported under if it survives.
    pub rule: &'static str,
    pub description: String,
    /// The changed lines, each after `-` or `+`.
    pub diff: String,
    /// In bytes of the file's text as UTF-8, without any byte order mark.
    pub edits: Vec<Edit>,
    pub verdict: MutantVerdict,
    /// How many tests reach it.
    pub reached_by: usize,
    /// The test that gave the verdict; for a survivor, the nearest one that passed.
    pub test: Option<TestId>,
    /// Why the verdict is neither caught nor survived.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MutantVerdict {
    /// Every test that reaches it passed. So did the suite if no test sets off a guard of code that it runs.
    Survived,
    /// It was not loaded, or a test that reaches it is unreliable or did not run.
    Inconclusive,
    /// Loading or set-up failed, before any expectation.
    Errored,
    Crashed,
    TimedOut,
    /// A test failed on it, and passed again on the real code.
    Caught,
}

impl VerifyReport {
    pub fn count(&self, verdict: MutantVerdict) -> usize {
        self.mutants.iter().filter(|mutant| mutant.verdict == verdict).count()
    }

    /// The share of caught mutants among the caught and the survivors, in percent and rounded down.
    pub fn score(&self) -> Option<usize> {
        let caught = self.count(MutantVerdict::Caught);
        (100 * caught).checked_div(caught + self.count(MutantVerdict::Survived))
    }
}
