//! The Python worker, against real pytest.
#![cfg(unix)]

mod probes;
mod projects;
mod support;
mod survey;
mod trials;
