//! The gates that judge tests by reading them.

mod candidate;

pub use candidate::candidate_gates;
