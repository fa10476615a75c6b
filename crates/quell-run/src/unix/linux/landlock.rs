//! No writes outside the given paths, and no signals or Unix sockets beyond the sandbox.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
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

/// As much as this version can enforce, or `None` where there is no Landlock.
pub(super) fn ruleset(
    version: i64,
    writable: &[PathBuf],
    allow_network: bool,
) -> Result<Option<OwnedFd>, RulesetError> {
    if version == 0 {
        return Ok(None);
    }
    // Later versions restrict things that nothing here was written for.
    let abi = ABI::from(version.min(9) as i32);
    let (mut writes, mut scopes) = (AccessFs::from_write(abi), Scope::from_all(abi));
    if allow_network {
        writes.remove(AccessFs::ResolveUnix);
        scopes.remove(Scope::AbstractUnixSocket);
    }
    let mut ruleset = Ruleset::default().handle_access(writes)?;
    if !scopes.is_empty() {
        ruleset = ruleset.scope(scopes)?;
    }
    let ruleset = ruleset.create()?;
    let ruleset = ruleset.add_rules(path_beneath_rules(writable, writes))?;
    Ok(ruleset.add_rules(path_beneath_rules(HARMLESS_DEVICES, writes))?.into())
}

pub(super) fn restrict(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: a plain call on an open descriptor.
    check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
}
