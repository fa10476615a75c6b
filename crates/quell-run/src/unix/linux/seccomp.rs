//! Filters for the system calls that neither Landlock nor a namespace covers on this machine.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

use super::Support;

/// Calls by their number. With no rules, every use matches.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

// Numbered alike on every processor, and newer than some C libraries.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

const METADATA_CHANGES: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA_CHANGES: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA_CHANGES: &[c_long] = &[];

pub(super) fn is_available() -> bool {
    // SAFETY: a plain call.
    unsafe { libc::prctl(libc::PR_GET_SECCOMP) >= 0 && architecture().is_ok() }
}

pub(super) fn filters(
    support: Support,
    allow_network: bool,
) -> Result<[BpfProgram; 2], BackendError> {
    Ok([filter(refused(support, allow_network)?, libc::EPERM)?, filter(ignored(support), 0)?])
}

pub(super) fn apply(filter: &BpfProgram) -> io::Result<()> {
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
}

fn refused(support: Support, allow_network: bool) -> Result<Calls, BackendError> {
    // A ring would do the same work behind the filter's back.
    let mut calls =
        every_use(&[libc::SYS_io_uring_setup, libc::SYS_ptrace, libc::SYS_process_vm_writev]);
    if !support.scopes_signals() {
        calls.extend(every_use(&[libc::SYS_pidfd_send_signal, libc::SYS_rt_sigqueueinfo]));
    }
    if support.namespaces.is_none() && support.landlock < 3 {
        calls.extend(every_use(&[libc::SYS_truncate]));
    }
    if !allow_network {
        let mut families = vec![libc::AF_NETLINK];
        if support.namespaces.is_some() {
            families.extend([libc::AF_INET, libc::AF_INET6]);
        }
        if support.scopes_unix_sockets() {
            families.push(libc::AF_UNIX);
        }
        let other = families.into_iter().map(|family| differs(0, family));
        calls.insert(libc::SYS_socket, vec![SeccompRule::new(other.collect::<Result<_, _>>()?)?]);
    }
    Ok(calls)
}

/// Calls that succeed and do nothing, since refusing them would break ordinary tests.
fn ignored(support: Support) -> Calls {
    // No process may leave the group by which all are killed.
    let mut calls = every_use(&[libc::SYS_setsid, libc::SYS_setpgid]);
    if support.namespaces.is_none() {
        calls.extend(every_use(METADATA_CHANGES));
        calls.extend(every_use(OLD_METADATA_CHANGES));
    }
    calls
}

fn every_use(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn differs(argument: u8, value: c_int) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, value as u64)
}

fn filter(calls: Calls, errno: c_int) -> Result<BpfProgram, BackendError> {
    let action = SeccompAction::Errno(errno as u32);
    SeccompFilter::new(calls, SeccompAction::Allow, action, architecture()?)?.try_into()
}

fn architecture() -> Result<TargetArch, BackendError> {
    std::env::consts::ARCH.try_into()
}
