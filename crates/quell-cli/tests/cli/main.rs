//! End-to-end tests of the binary, one module for each command.

mod audit;
mod blocked_start;
mod cache;
mod find_reports;
mod gate;
mod init;
mod js;
mod limits;
mod mcp;
mod model;
mod php;
mod python;
mod reproduce;
mod review;
mod search;
mod secrets;
mod shared_state;
mod support;
mod trio;
mod usage;
mod verify;
mod witnesses;
