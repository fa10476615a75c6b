//! A read-only view of every mount, which also stops `chmod`, and a network of loopback alone.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::ptr::null;

use crate::os::check;

/// How this user gets namespaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    AsRoot,
    ThroughUserNamespace,
}

pub(super) fn find_entry() -> Option<Entry> {
    [Entry::AsRoot, Entry::ThroughUserNamespace].into_iter().find(|&entry| works(entry))
}

/// Tries the real thing, since systems refuse it at many different steps.
pub(super) fn works(entry: Entry) -> bool {
    let attempt = || -> io::Result<bool> {
        let temp = std::env::temp_dir().canonicalize()?;
        let plan = Plan::new(entry, &[temp], None, Path::new("/"), false)?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", ":"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // SAFETY: only system calls run between fork and exec.
        Ok(unsafe { command.pre_exec(move || plan.enter()) }.status()?.success())
    };
    attempt().unwrap_or(false)
}

/// All that [`Plan::enter`] needs, made beforehand because it may not allocate.
pub(super) struct Plan {
    flags: libc::c_int,
    id_maps: Vec<(&'static CStr, String)>,
    /// Each source and the place where it is mounted writable.
    writable: Vec<(CString, CString)>,
    folder: CString,
}

impl Plan {
    pub fn new(
        entry: Entry,
        writable: &[PathBuf],
        shared_memory: Option<&Path>,
        folder: &Path,
        allow_network: bool,
    ) -> io::Result<Self> {
        let mut flags = libc::CLONE_NEWNS;
        if !allow_network {
            flags |= libc::CLONE_NEWNET;
        }
        let mut id_maps = Vec::new();
        if entry == Entry::ThroughUserNamespace {
            flags |= libc::CLONE_NEWUSER;
            // SAFETY: these calls cannot fail.
            let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
            id_maps = vec![
                (c"/proc/self/setgroups", "deny".to_owned()),
                (c"/proc/self/uid_map", format!("{user} {user} 1")),
                (c"/proc/self/gid_map", format!("{group} {group} 1")),
            ];
        }
        let in_place = writable.iter().map(|path| (path.as_path(), path.as_path()));
        let moved = shared_memory.map(|source| (source, Path::new(super::SHARED_MEMORY)));
        let writable = in_place.chain(moved).map(|(from, to)| Ok((c_path(from)?, c_path(to)?)));
        Ok(Self {
            flags,
            id_maps,
            writable: writable.collect::<io::Result<_>>()?,
            folder: c_path(folder)?,
        })
    }

    pub fn enter(&self) -> io::Result<()> {
        // SAFETY: a plain call.
        check(unsafe { libc::unshare(self.flags) })?;
        self.id_maps.iter().try_for_each(|(file, text)| write(file, text))?;
        // First, so that no later change reaches the mounts of the machine.
        mount(c"none", c"/", libc::MS_PRIVATE)?;
        self.writable.iter().try_for_each(|(from, to)| mount(from, to, libc::MS_BIND))?;
        set_read_only(c"/", true)?;
        self.writable.iter().try_for_each(|(_, place)| set_read_only(place, false))?;
        if self.flags & libc::CLONE_NEWNET != 0 {
            raise_loopback()?;
        }
        // The working folder may now lie under a new mount.
        // SAFETY: the path is a live C string.
        check(unsafe { libc::chdir(self.folder.as_ptr()) })
    }
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn write(file: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: the pointers are those of live strings. The descriptor closes at exec.
    unsafe {
        let descriptor = libc::open(file.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC);
        check(descriptor)?;
        check(libc::write(descriptor, text.as_ptr().cast(), text.len()) as i64)
    }
}

fn mount(source: &CStr, place: &CStr, flag: libc::c_ulong) -> io::Result<()> {
    // SAFETY: the pointers are those of live C strings, or null where that is allowed.
    check(unsafe {
        libc::mount(source.as_ptr(), place.as_ptr(), null(), flag | libc::MS_REC, null())
    })
}

/// Turning it on goes for all the mounts below too.
fn set_read_only(place: &CStr, is_on: bool) -> io::Result<()> {
    const READ_ONLY: u64 = 1;
    // The kernel's `mount_attr`: what to set, what to clear, and two unused fields.
    let (change, depth): ([u64; 4], _) =
        if is_on { ([READ_ONLY, 0, 0, 0], libc::AT_RECURSIVE) } else { ([0, READ_ONLY, 0, 0], 0) };
    let (from, size) = (libc::AT_FDCWD, size_of_val(&change));
    // SAFETY: the pointers are live, and the size is that of `change`.
    check(unsafe {
        libc::syscall(libc::SYS_mount_setattr, from, place.as_ptr(), depth, change.as_ptr(), size)
    })
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: all zeroes is a valid `ifreq`. The socket closes at exec.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        check(socket)?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|letter| letter as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        check(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &request))
    }
}
