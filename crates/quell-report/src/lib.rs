//! Quell's wire types and output formats. Every renderer returns a string and prints nothing.

pub mod baseline;
pub mod find;
pub mod findings;
mod html;
mod markdown;
pub mod rules;
pub mod sanitize;
pub mod style;

/// The version of every JSON report. It rises when a field changes its meaning or goes.
pub const SCHEMA: u32 = 1;
