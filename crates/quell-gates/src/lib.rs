//! The gates that judge tests by reading them.

mod anatomy;
pub mod audit;
mod candidate;
pub mod review;

pub use anatomy::{ActKind, Angle, Application};
pub use candidate::candidate_gates;
