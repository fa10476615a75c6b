//! End-to-end tests of the binary, one module for each command.

mod find_reports;
mod init;
mod js;
mod mcp;
mod php;
mod python;
mod support;
mod usage;
