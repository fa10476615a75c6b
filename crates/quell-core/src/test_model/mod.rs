//! What a test file says, in any language.

/// Lowers a language's test files to the test model.
pub trait TestReader: Sync {}
