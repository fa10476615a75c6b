//! The Python worker, against real pytest.
#![cfg(unix)]

mod probes;
mod support;
mod survey;
mod trials;
