//! Quell as a library. It never prints or exits: progress comes as [`Event`]s.

mod error;
mod event;
mod find;
mod languages;

pub use error::Error;
pub use event::{Event, Stage};
pub use find::{FindOptions, FindReport, Mode, Notice, Totals};
pub use languages::test_readers;
