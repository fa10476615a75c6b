//! Quell as a library. It never prints or exits: progress comes as [`Event`]s.
//!
//! ```
//! use quell_engine::{FindOptions, Mode, Options, Project};
//!
//! let folder = tempfile::tempdir()?;
//! let code = "def charge(amount):\n    if amount <= 0:\n        raise ValueError('too little')\n";
//! std::fs::write(folder.path().join("pay.py"), code)?;
//!
//! let project = Project::open(folder.path(), Options::default())?;
//! let report = project.find(&FindOptions { mode: Mode::Static, ..FindOptions::default() }, &|_event| {})?;
//! assert_eq!(report.constraints[0].constraint.description, "amount must be greater than 0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod error;
mod event;
mod find;
pub mod init;
mod languages;
mod model;
mod project;
mod review;
mod suite;
mod survivors;
mod verify;
mod write;

pub use audit::{AuditOptions, AuditReport, AuditSettings};
pub use error::Error;
pub use event::{Event, Stage};
pub use find::{CheckOptions, FindOptions, FindReport, Mode, Notice, ReproduceOptions, Totals};
pub use languages::test_readers;
pub use model::ModelSettings;
pub use project::{Detected, Options, Project, Settings, sandbox_level};
pub use quell_gates::audit::RULES as AUDIT_RULES;
pub use quell_gates::review::RULES as REVIEW_RULES;
pub use review::{Remembered, ReviewOptions, ReviewReport};
pub use suite::WarmWorkers;
pub use verify::{JudgedMutant, MutantVerdict, Proof, VERIFY_RULES, VerifyOptions, VerifyReport};
pub use write::write_whole;
