//! Marks that Quell puts into a served copy of the source, to see what a test or probe reaches.

use serde::{Deserialize, Serialize};

use crate::Span;

/// The number of a watched place, unique in a run.
pub type Mark = u32;

/// A mark and an outcome, packed as `mark * 2 + outcome`. [`WatchKind`] says what the outcome is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Hit(pub u32);

impl Hit {
    pub fn new(mark: Mark, outcome: bool) -> Self {
        Self(mark * 2 + u32::from(outcome))
    }

    pub fn mark(self) -> Mark {
        self.0 / 2
    }

    pub fn outcome(self) -> bool {
        self.0 % 2 == 1
    }
}

/// A place that can be watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub span: Span,
    pub kind: WatchKind,
}

/// What the text around a watched span does. It changes neither behaviour nor line numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WatchKind {
    /// Before a statement, or at an empty span where one may go: hits with outcome true.
    Statement,
    /// Around a statement that may raise: hits, and tags the error as `Error` does, only if it does.
    Attempt,
    /// Around any expression: hits with outcome true, and gives the value back.
    Expression,
    /// Around the expression that is thrown: hits, and tags the error with the mark.
    Error,
    /// Around a condition: hits with its truth.
    Branch,
    /// Around the left operand of a comparison: keeps the value and gives it back.
    Left,
    /// Around the right operand, under the same mark: keeps the value, gives it back, and hits.
    /// The outcome is false when the operands are numbers more than 1 apart, and true otherwise.
    Right,
}
