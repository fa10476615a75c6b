//! End-to-end tests of the binary, one module for each command.

mod support;
mod usage;
