//! Finds tests that a change weakened.
