//! Confinement on Linux: namespaces where they are allowed, Landlock, and seccomp for what is left.

mod landlock;
mod namespaces;
mod seccomp;
mod signals;
#[cfg(test)]
mod tests;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use quell_core::runner::RunContext;

use self::namespaces::Entry;
use super::{check, in_own_session};
use crate::Launch;

/// Where named semaphores live, which process pools need.
const SHARED_MEMORY: &str = "/dev/shm";

/// What this machine offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Support {
    /// The version of Landlock, or 0.
    landlock: i64,
    namespaces: Option<Entry>,
    seccomp: bool,
}

impl Support {
    fn here() -> Self {
        static SUPPORT: OnceLock<Support> = OnceLock::new();
        *SUPPORT.get_or_init(|| Self {
            landlock: landlock::version(),
            namespaces: namespaces::find_entry(),
            seccomp: seccomp::is_available(),
        })
    }

    fn scopes_signals(self) -> bool {
        self.landlock >= 6
    }

    fn scopes_unix_sockets(self) -> bool {
        self.landlock >= 9
    }
}

pub fn describe() -> Option<String> {
    let support = Support::here();
    match (support.landlock, support.namespaces) {
        _ if !support.seccomp => None,
        (0, None) => None,
        (0, Some(_)) => Some("namespaces and seccomp".to_owned()),
        (version, None) => {
            Some(format!("Landlock {version} and seccomp, with no loopback for tests"))
        }
        (version, Some(_)) => Some(format!("Landlock {version}, namespaces and seccomp")),
    }
}

pub fn confined(launch: &Launch, context: &RunContext, temp: &Path) -> io::Result<Command> {
    confined_with(Support::here(), launch, context, temp)
}

fn confined_with(
    support: Support,
    launch: &Launch,
    context: &RunContext,
    temp: &Path,
) -> io::Result<Command> {
    let allow_network = context.sandbox.allow_network;
    let allowed = context.sandbox.allow_write.iter().filter_map(|path| path.canonicalize().ok());
    let mut writable: Vec<PathBuf> = allowed.chain([temp.to_owned()]).collect();

    let is_free = |path: &Path| !path.starts_with(SHARED_MEMORY);
    let shares_memory =
        Path::new(SHARED_MEMORY).is_dir() && is_free(&context.root) && is_free(temp);
    let own_memory = (shares_memory && support.namespaces.is_some()).then(|| temp.join(".shm"));
    own_memory.as_ref().map_or(Ok(()), std::fs::create_dir_all)?;
    let plan = support.namespaces.map(|entry| {
        namespaces::Plan::new(
            entry,
            &writable,
            own_memory.as_deref(),
            &launch.folder,
            allow_network,
        )
    });
    let plan = plan.transpose()?;
    writable.extend(own_memory.or_else(|| shares_memory.then(|| SHARED_MEMORY.into())));
    let ruleset =
        landlock::ruleset(support.landlock, &writable, allow_network).map_err(io::Error::other)?;
    let filters = seccomp::filters(support, allow_network).map_err(io::Error::other)?;

    let vetting = (!support.scopes_signals()).then(signals::Vetting::start).transpose()?;

    let mut command = in_own_session(&launch.program);
    // SAFETY: only system calls run between fork and exec; all that they need was built above.
    unsafe {
        command.pre_exec(move || {
            plan.as_ref().map_or(Ok(()), namespaces::Plan::enter)?;
            drop_privileges()?;
            ruleset.as_ref().map_or(Ok(()), landlock::restrict)?;
            vetting.as_ref().map_or(Ok(()), signals::Vetting::submit)?;
            filters.iter().try_for_each(seccomp::apply)
        })
    };
    Ok(command)
}

/// Leaves root its access to files, and no power over the machine.
fn drop_privileges() -> io::Result<()> {
    const LAST_FILE_CAPABILITY: libc::c_ulong = 4;
    // SAFETY: plain calls. Dropping fails only for one who has no capabilities to drop.
    unsafe {
        for capability in LAST_FILE_CAPABILITY + 1..64 {
            libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0);
        }
        check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    }
}
