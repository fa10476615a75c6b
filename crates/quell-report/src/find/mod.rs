//! The report of `find` and `reproduce`, one file for each format.

mod alerts;
mod badge;
mod explain;
mod html;
mod junit;
mod markdown;
mod merge;
mod reproduction;
#[cfg(test)]
mod tests;
mod text;
mod wire;
mod words;

pub use alerts::{RULES, github, sarif};
pub use badge::badge;
pub use explain::explain;
pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use merge::{MergeError, merge};
pub use reproduction::reproduction;
pub use text::text;
pub use wire::{Constraint, Evidence, GateResult, Notice, Report, Shard, Summary, Verdict};
