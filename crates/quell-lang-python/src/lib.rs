//! Python support for Quell.

mod modules;
mod printer;
mod test_reader;
mod vocabulary;

/// The Python language.
#[derive(Clone, Copy, Debug, Default)]
pub struct Python;
