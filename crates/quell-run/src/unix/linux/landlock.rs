//! No writes outside the given paths, and no signals or Unix sockets beyond the sandbox.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};

use crate::os::check;

const HARMLESS_DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/urandom"];

pub(super) fn version() -> i64 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no memory.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0usize,
            ASK_VERSION,
        )
    };
    version.max(0)
}

/// As much as this kernel can enforce, or `None` where it has no Landlock.
pub(super) fn ruleset(
    writable: &[PathBuf],
    allow_network: bool,
) -> Result<Option<OwnedFd>, RulesetError> {
    let mut writes = AccessFs::from_write(ABI::V9);
    let mut scopes = Scope::Signal | Scope::AbstractUnixSocket;
    if allow_network {
        writes.remove(AccessFs::ResolveUnix);
        scopes.remove(Scope::AbstractUnixSocket);
    }
    let ruleset = Ruleset::default().handle_access(writes)?.scope(scopes)?.create()?;
    let ruleset = ruleset.add_rules(path_beneath_rules(writable, writes))?;
    Ok(ruleset.add_rules(path_beneath_rules(HARMLESS_DEVICES, writes))?.into())
}

pub(super) fn restrict(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: a plain call on an open descriptor.
    check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
}
