//! What the static gates need to know about a test file.

use crate::{Span, Value};

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// The places that do not parse.
    pub syntax_errors: Vec<Span>,
    /// Imports of a project module that does not exist, or of a name that it does not have.
    pub unresolved_imports: Vec<(Span, String)>,
    /// Every name that is used, in full through any alias (`os.system`, `child_process.exec`,
    /// `unlink`), and syntax that the forbidden table names, such as backticks.
    pub references: Vec<(Span, String)>,
    /// Every string literal.
    pub strings: Vec<(Span, String)>,
    pub tests: Vec<InspectedTest>,
}

#[derive(Clone, Debug, Default)]
pub struct InspectedTest {
    /// As in [`crate::runner::TestId`], without any table row.
    pub name: String,
    pub span: Span,
    /// The test's decorators and body, without its name, comments or layout.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// A keyword, an operator, punctuation or a name from outside the test.
    Word(String),
    /// A variable of the test, numbered by first use.
    Local(u32),
    /// A number, with its sign, or a string.
    Literal(Value),
}

/// A kind of operation that no written test may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    Shell,
    FileDeletion,
    Environment,
    Network,
    Eval,
}
