//! The language-neutral model and traits that Quell's crates share. Nothing here does I/O.

mod files;
pub mod finding;
mod span;
pub mod syntax;
pub mod test_model;

pub use files::{Files, LanguageId, MemoryFiles, stable_id};
pub use span::{Edit, LineIndex, Span, apply_edits};
