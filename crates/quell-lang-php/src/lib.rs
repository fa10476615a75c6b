//! PHP support for Quell.

mod forbidden;
mod inspect;
mod language;
mod lower;
mod mutation;
mod print;
mod project;
mod runner;
mod samples;
mod syntax;
mod test_reader;

/// The PHP language.
#[derive(Clone, Copy, Debug, Default)]
pub struct Php;
