//! JavaScript and TypeScript support for Quell.

mod test_reader;

/// The JavaScript and TypeScript language.
#[derive(Clone, Copy, Debug, Default)]
pub struct JavaScript;
