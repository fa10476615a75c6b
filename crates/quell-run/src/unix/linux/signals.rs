//! Where Landlock is too old to confine signals, Quell itself rules on each `kill`: tests have to be
//! able to end their own children, and a filter alone cannot tell those from anyone else's.

use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use libc::{c_int, c_long, c_uint, c_ulong, pid_t, sock_filter};

use crate::os::check;

/// Room for a control message that carries one descriptor.
type Control = [u64; 4];

/// The sandbox's end of a line to the thread that rules on its signals.
pub(super) struct Vetting(UnixStream);

impl Vetting {
    /// The thread ends with the last process that was submitted, or with this if none was.
    pub fn start() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        std::thread::Builder::new().spawn(move || {
            if let Some(listener) = receive(&ours) {
                while rule_on_next(&listener) {}
            }
        })?;
        Ok(Self(theirs))
    }

    /// Called between fork and exec.
    pub fn submit(&self) -> io::Result<()> {
        let listener =
            filter_kill(libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
        if listener >= 0 {
            return send(&self.0, listener as RawFd);
        }
        // A process can have one listener, and a container may have taken it.
        check(filter_kill(libc::SECCOMP_RET_ERRNO | libc::EPERM as c_uint, 0))
    }
}

fn filter_kill(action: c_uint, flags: c_ulong) -> c_long {
    let step = |code: u32, skip_if_false, k| sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_if_false,
        k,
    };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, libc::SYS_kill as u32),
        step(libc::BPF_RET | libc::BPF_K, 0, action),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the program and its steps outlive the call.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) }
}

/// Whether there may be more to rule on.
fn rule_on_next(listener: &OwnedFd) -> bool {
    let listener = listener.as_raw_fd();
    let mut waiting = libc::pollfd { fd: listener, events: libc::POLLIN, revents: 0 };
    // SAFETY: each call gets a live struct of the type that it expects, for which zeroes are valid.
    unsafe {
        if libc::poll(&mut waiting, 1, -1) < 0 {
            return io::Error::last_os_error().kind() == io::ErrorKind::Interrupted;
        }
        if waiting.revents & libc::POLLIN == 0 {
            return false;
        }
        let mut call: libc::seccomp_notif = zeroed();
        if libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0 {
            let error = refusal(call.pid as pid_t, call.data.args[0] as pid_t);
            let flags = if error == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
            let ruling = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error, flags };
            libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &ruling);
        }
    }
    true
}

/// The error for a signal from `sender` to `target`, or 0. A sandbox is one session and one group.
fn refusal(sender: pid_t, target: pid_t) -> c_int {
    // SAFETY: a plain call.
    let session_of = |process| unsafe { libc::getsid(process) };
    let own = session_of(sender);
    match target {
        0 => 0,
        1.. if session_of(target) < 0 => libc::ESRCH,
        1.. if session_of(target) == own => 0,
        _ if target == -own && own > 1 => 0,
        _ => libc::EPERM,
    }
}

/// Calls `transfer` with a one-byte message that has room for a descriptor.
fn with_message<T>(transfer: impl FnOnce(&mut libc::msghdr) -> T) -> T {
    let (mut byte, mut control) = (0u8, Control::default());
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: zeroes are a valid `msghdr`, and the other call only does arithmetic.
    let (mut message, room) = unsafe { (zeroed::<libc::msghdr>(), libc::CMSG_SPACE(4)) };
    (message.msg_iov, message.msg_iovlen) = (&mut data, 1);
    (message.msg_control, message.msg_controllen) = (control.as_mut_ptr().cast(), room as _);
    transfer(&mut message)
}

fn send(socket: &UnixStream, descriptor: RawFd) -> io::Result<()> {
    // SAFETY: the message has room for one header and one descriptor.
    with_message(|message| unsafe {
        let header = libc::CMSG_FIRSTHDR(message);
        (*header).cmsg_level = libc::SOL_SOCKET;
        (*header).cmsg_type = libc::SCM_RIGHTS;
        (*header).cmsg_len = libc::CMSG_LEN(4) as _;
        libc::CMSG_DATA(header).cast::<RawFd>().write(descriptor);
        check(libc::sendmsg(socket.as_raw_fd(), message, 0) as i64)
    })
}

fn receive(socket: &UnixStream) -> Option<OwnedFd> {
    // SAFETY: a header that the kernel filled in holds a descriptor that is now ours.
    with_message(|message| unsafe {
        while libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) < 0 {
            (io::Error::last_os_error().kind() == io::ErrorKind::Interrupted).then_some(())?;
        }
        let header = libc::CMSG_FIRSTHDR(message);
        (!header.is_null())
            .then(|| OwnedFd::from_raw_fd(libc::CMSG_DATA(header).cast::<RawFd>().read()))
    })
}
