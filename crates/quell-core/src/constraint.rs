//! What `find` reports about each constraint.

use serde::{Deserialize, Serialize};

use crate::LanguageId;
use crate::gate::GateResult;
use crate::runner::TestId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ConstraintKind {
    MustRaise,
    MustReturn,
    Boundary,
    EnumValid,
    EnumInvalid,
    NotNone,
    BugRepro,
    Mutation,
    Custom,
}

/// A rule that the code enforces or its docs state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    /// Survives edits elsewhere in the file.
    pub id: String,
    pub kind: ConstraintKind,
    pub language: LanguageId,
    pub file: String,
    /// Where it is enforced, or where it is stated if nothing enforces it.
    pub line: u32,
    pub function: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Covered,
    /// It passed every gate, and `--fix` would write it.
    Proven,
    Written,
    Scaffolded,
    Flagged,
    Ignored,
    Unchecked,
}

/// Why a constraint is scaffolded, flagged or ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub code: ReasonCode,
    pub message: String,
}

impl Reason {
    pub fn new(code: ReasonCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReasonCode {
    /// The code does not do what its docs promise.
    ContradictsDocs,
    /// No call that reaches it was found.
    NoWitness,
    /// One side of a bound is pinned, and no test was found for the other.
    OneSidePinned,
    /// A candidate failed a gate.
    GateFailed,
    /// Reaching it, or breaking it, would delete, write, spawn or connect.
    SideEffect,
    /// The file cannot be imported, or no test can call the function.
    Unreachable,
    /// A trial gave no verdict.
    Inconclusive,
    /// The language's runner is missing or broken.
    NoRunner,
    /// The test file could not be written, or a cold run did not confirm it.
    NotWritten,
    /// The code has changed since the mutant was recorded.
    Stale,
    IgnoredByComment,
}

impl ReasonCode {
    /// A person can finish a scaffold by writing a test; a flag needs some other decision.
    pub fn outcome(self) -> Outcome {
        match self {
            Self::ContradictsDocs | Self::NoWitness | Self::OneSidePinned | Self::GateFailed => {
                Outcome::Scaffolded
            }
            Self::IgnoredByComment => Outcome::Ignored,
            _ => Outcome::Flagged,
        }
    }
}

/// A constraint and what became of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judged {
    pub constraint: Constraint,
    pub outcome: Outcome,
    /// The existing tests that catch it when it is covered, and otherwise the new ones.
    pub tests: Vec<TestId>,
    /// The gates of its last candidate, up to the first that did not pass.
    pub gates: Vec<GateResult>,
    pub reason: Option<Reason>,
    pub evidence: Vec<Evidence>,
}

/// One way to break a constraint, and the test that notices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// Such as "the raise is removed".
    pub violation: String,
    /// The changed lines, each after `-` or `+`.
    pub diff: String,
    pub caught_by: Option<TestId>,
    /// The text of that test, where Quell made it.
    pub test_code: Option<String>,
}
