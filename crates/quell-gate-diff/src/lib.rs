//! Finds the tests that a change weakened. Nothing is run, and nothing is written.
//!
//! [`Change::open`] takes a change from git, and [`compare`] takes any two sets of files:
//!
//! ```
//! use quell_core::MemoryFiles;
//!
//! let version = |check: &str| {
//!     MemoryFiles::from_iter([("test_pay.py", format!("def test_fee():\n    assert {check}\n"))])
//! };
//! let (before, after) = (version("fee(100) == 3"), version("fee(100) > 0"));
//! let outcome = quell_gate_diff::compare(&before, &after, &[&quell_lang_python::Python])?;
//! assert_eq!(outcome.findings[0].rule.id, "assertion-weakened");
//! # Ok::<(), quell_gate_diff::Error>(())
//! ```

mod error;
mod excerpt;
mod git;
mod hierarchy;
mod judge;
mod outcome;
pub mod rules;
mod runner;
mod settings;
mod source;
mod versions;
mod waivers;

pub use error::Error;
pub use git::{Change, ChangedFile, changed_files};
pub use outcome::{NewWaiver, Outcome, compare};
pub use rules::RULES;
