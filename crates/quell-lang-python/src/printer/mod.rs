//! Values, probes and tests as Python text.

mod body;
mod expression;
mod file;
mod imports;
mod inlining;
mod layout;
mod literal;
mod names;
mod probe;
mod style;
mod test;

use quell_core::{Symbol, Value};

use expression::Spelling;

pub use file::print_tests;
pub use probe::{probe_expression, probe_local};

/// An expression as it would read in a test that imports every name.
pub fn print_value(value: &Value) -> String {
    Plain.expression(value)
}

struct Plain;

impl Spelling for Plain {
    fn symbol(&mut self, symbol: &Symbol) -> String {
        symbol.name.clone()
    }

    fn local(&mut self, name: &str) -> String {
        name.to_owned()
    }

    fn fixture(&mut self, name: &str) -> String {
        name.to_owned()
    }
}
