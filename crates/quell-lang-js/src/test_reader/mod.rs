//! Test files, lowered to the test model.

impl quell_core::test_model::TestReader for crate::JavaScript {}
