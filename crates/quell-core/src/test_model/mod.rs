//! Tests, in the same terms for every language.
//!
//! A [`TestReader`] lowers a file to [`Expr`] trees and supplies a [`Dialect`] of tables.
//! [`TestProject::read`] then follows the code without running it: it inlines helpers, hooks and
//! fixtures, unrolls tables, and replaces each variable by its value. What is left is a [`TestFile`].

mod case;
mod claim;
mod condition;
mod dialect;
mod display;
mod expr;
mod implication;
mod machine;
mod matcher;
mod project;
mod query;
mod reader;
mod settings;

pub use case::{
    Assertion, Call, Guard, Inert, Mock, Origin, Place, Run, Stop, StopKind, TestCase, TestClass,
    TestFile, Waiver, Write,
};
pub use claim::{Claim, Equality, Predicate};
pub use condition::claims_of;
pub use dialect::{Declaration, Definition, Dialect, Mark, Meaning, Role, Timing};
pub use expr::{Expr, Kind, hasher, module_name};
pub use matcher::Matcher;
pub use project::{TestProject, is_collected};
pub use reader::{Lowering, Syntax, TestReader, WAIVER_MARK, unescape};
pub use settings::{
    Effect, Setting, command_options, file_name_of, folder_of, folders_above, glob_pattern,
    join_path, shell_words,
};
