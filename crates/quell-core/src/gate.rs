//! The checks that a candidate test passes before it is called proven.

use serde::{Deserialize, Serialize};

use crate::inspection::{InspectedTest, Inspection};
use crate::runner::TestId;
use crate::{FileText, Language, Span, Value};

pub const SYNTAX: &str = "syntax";
pub const ORIGINALITY: &str = "originality";
pub const SECURITY: &str = "security";
pub const PASSES_ON_CORRECT: &str = "passes-on-correct";
pub const FAILS_ON_VIOLATED: &str = "fails-on-violated";

/// A judgement with its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Pass(String),
    Fail(String),
    Inconclusive(String),
}

impl Verdict {
    pub fn is_pass(&self) -> bool {
        matches!(self, Self::Pass(_))
    }

    pub fn evidence(&self) -> &str {
        let (Self::Pass(evidence) | Self::Fail(evidence) | Self::Inconclusive(evidence)) = self;
        evidence
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateResult {
    pub gate: String,
    pub verdict: Verdict,
}

/// A check that reads a candidate. Every such gate has passed before a candidate runs.
pub trait Gate: Send + Sync {
    fn name(&self) -> &str;
    fn check(&self, candidate: &Candidate) -> Verdict;
}

/// A new test in the file where it would go.
pub struct Candidate<'a> {
    pub language: &'a dyn Language,
    /// The whole file, with the test in it.
    pub file: &'a FileText,
    pub inspection: &'a Inspection,
    /// The test's name, as its runner reports it.
    pub name: &'a str,
    /// The text to judge: the test, and whatever came into the file with it.
    pub spans: &'a [Span],
    /// The project's own tests that run and pass.
    pub existing: &'a [(TestId, InspectedTest)],
    /// The numbers and strings that the function under test compares with.
    pub limits: &'a [Value],
}
