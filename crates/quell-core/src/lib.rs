//! The language-neutral model and traits that Quell's crates share. Nothing here does I/O.

mod cancel;
pub mod constraint;
mod files;
pub mod finding;
pub mod gate;
pub mod inspection;
mod language;
pub mod mutation;
pub mod observation;
pub mod paths;
pub mod plan;
pub mod runner;
pub mod source;
mod span;
pub mod syntax;
pub mod test_model;
mod value;
pub mod watch;

pub use cancel::Cancel;
pub use files::{FileText, Files, LanguageId, Memo, MemoryFiles, stable_id};
pub use language::{FileRole, Language};
pub use span::{Edit, LineIndex, Span, apply_edits, newline_of};
pub use value::{Arg, Callback, Float, Operator, Symbol, Value};
