//! PHP support for Quell.

mod test_reader;

/// The PHP language.
#[derive(Clone, Copy, Debug, Default)]
pub struct Php;
