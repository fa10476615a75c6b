//! Sandboxed processes, with timeouts and cancellation. Every call blocks, and may come from any thread.
//!
//! A language unpacks its [`Scripts`] and names a [`Launch`]. [`Worker`] turns that into a
//! [`quell_core::runner::Runner`] that speaks the [`protocol`]; [`Sandbox::run`] runs it once, cold.

mod launch;
pub mod protocol;
mod sandbox;
mod scripts;
mod scrub;
mod secrets;
mod worker;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod os;

pub use launch::Launch;
pub use sandbox::{COLD_RUN_LIMIT, Finished, Sandbox, describe_sandbox};
pub use scripts::Scripts;

pub use worker::Worker;
