//! The report of `find` and `reproduce`, one file for each format.

mod text;
mod wire;
mod words;

pub use text::{Length, text};
pub use wire::{Constraint, Evidence, GateResult, Notice, Report, Shard, Summary, Verdict};
