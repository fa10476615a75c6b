//! Values, probes and tests as JavaScript or TypeScript text.

mod assertion;
mod collection;
mod expression;
mod file;
mod imports;
mod placement;
mod probe;
mod style;
mod test;

pub use expression::{print_value, quoted};
pub use file::print_tests;
pub use placement::{scaffold_file_for, test_file_for};
pub use probe::print_probe;
