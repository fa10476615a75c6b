//! Tests, in the same terms for every language.

mod case;
mod claim;
mod display;
mod expr;
mod query;

pub use case::{
    Assertion, Call, Guard, Inert, Mock, Origin, Place, Run, Stop, StopKind, TestCase, TestClass, TestFile, Waiver,
    Write,
};
pub use claim::{Claim, Equality, Predicate};
pub use expr::{Expr, Kind};

/// Reads one language's test files.
pub trait TestReader: Sync {}
