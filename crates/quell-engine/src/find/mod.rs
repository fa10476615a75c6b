//! `find`: from source files to proven tests.

mod options;
mod report;

pub use options::{FindOptions, Mode};
pub use report::{FindReport, Notice, Totals};
