//! The gates that judge candidate and existing tests.
