//! Python support for Quell.

mod test_reader;

/// The Python language.
#[derive(Clone, Copy, Debug, Default)]
pub struct Python;
