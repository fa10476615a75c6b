//! Everything that needs Unix.

// Confining a process takes system calls between fork and exec, which std has no safe form of.
#![allow(unsafe_code)]

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "seatbelt.rs")]
mod confinement;
mod janitor;
mod process;
mod supervisor;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

pub use confinement::describe as describe_confinement;
pub use janitor::TempFolder;
pub use process::Process;

/// Turns the result of a system call into an error, without allocating.
fn check(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// A command with no terminal, whose processes can be killed as one group.
fn in_own_session(program: &Path) -> Command {
    let mut command = Command::new(program);
    // SAFETY: only a system call runs between fork and exec.
    unsafe { command.pre_exec(|| check(libc::setsid())) };
    command
}
