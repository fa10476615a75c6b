//! Values, probes and tests as Python text.

mod expression;
mod literal;
mod probe;

pub use probe::{probe_expression, probe_local};
