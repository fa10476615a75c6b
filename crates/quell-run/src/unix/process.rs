//! Starting a process in a session of its own, with caps and two pipes.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use quell_core::runner::RunContext;
use tokio::sync::mpsc::UnboundedSender;

use super::janitor::{TempFolder, Ticket};
use super::supervisor::{self, Order, Report};
use super::{check, confinement};
use crate::Launch;
use crate::sandbox::Event;

const REQUESTS: RawFd = 3;
const REPLIES: RawFd = 4;
const MEMORY_BYTES: libc::rlim_t = 4 << 30;
const FILE_BYTES: libc::rlim_t = 1 << 30;

/// Variables that would point git at the user's repository, or hold the language model's key.
const WITHHELD: [&[u8]; 2] = [b"GIT_", b"QUELL_MODEL"];

pub struct Process {
    orders: UnboundedSender<Order>,
    reports: Receiver<Report>,
    /// Its stdout and stderr, once it has ended.
    output: Option<(String, String)>,
}

impl Process {
    pub fn spawn(launch: &Launch, context: &RunContext, temp: &TempFolder) -> io::Result<Self> {
        let (requests_out, requests_in) = io::pipe()?;
        let (replies_out, replies_in) = io::pipe()?;
        let ends = [requests_out.as_raw_fd(), replies_in.as_raw_fd()];
        let ticket = Ticket::new(temp);
        let enrol = ticket.enrolment();
        let mut command = if context.sandbox.is_off {
            super::in_own_session(&launch.program)
        } else {
            confinement::confined(launch, context, temp.path())?
        };
        // SAFETY: only system calls run between fork and exec.
        unsafe {
            command.pre_exec(move || {
                set_caps()?;
                enrol()?;
                place_pipes(ends)
            })
        };
        command.args(&launch.args).current_dir(&launch.folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for (name, _) in std::env::vars_os() {
            if WITHHELD.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temp.path())));
        command.env("PWD", &launch.folder).envs(launch.env.iter().cloned());

        let (orders, reports) = supervisor::supervise(command, requests_in, replies_out, ticket)?;
        let on_cancel = orders.clone();
        context.cancel.on_cancel(move || drop(on_cancel.send(Order::Kill)));
        Ok(Self { orders, reports, output: None })
    }

    /// Queues a request. A process that has ended shows in [`Self::next`].
    pub fn send(&self, line: Vec<u8>) {
        let _ = self.orders.send(Order::Send(line));
    }

    pub fn next(&mut self, limit: Duration) -> Event {
        match self.reports.recv_timeout(limit) {
            Ok(Report::Line(line)) => Event::Line(line),
            Ok(Report::Ended { code, stdout, stderr }) => {
                self.output = Some((stdout, stderr));
                Event::Exited(code)
            }
            Err(RecvTimeoutError::Timeout) => Event::Silence,
            Err(RecvTimeoutError::Disconnected) => Event::Exited(None),
        }
    }

    /// Kills what is left of it, and gives its stdout and stderr.
    pub fn end(mut self) -> (String, String) {
        self.kill();
        self.output.take().unwrap_or_default()
    }

    fn kill(&mut self) {
        let _ = self.orders.send(Order::Kill);
        while let Event::Line(_) = self.next(Duration::from_secs(10)) {}
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn set_caps() -> io::Result<()> {
    let caps = [
        (libc::RLIMIT_DATA, MEMORY_BYTES),
        (libc::RLIMIT_FSIZE, FILE_BYTES),
        (libc::RLIMIT_CORE, 0),
    ];
    for (resource, cap) in caps {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` outlives both calls.
        unsafe {
            check(libc::getrlimit(resource, &mut limit))?;
            limit.rlim_cur = limit.rlim_cur.min(cap);
            // Not every system has every cap.
            libc::setrlimit(resource, &limit);
        }
    }
    Ok(())
}

fn place_pipes(ends: [RawFd; 2]) -> io::Result<()> {
    // SAFETY: plain calls on descriptors. Both are moved aside first, as either may be 3 or 4.
    unsafe {
        let aside = ends.map(|end| libc::fcntl(end, libc::F_DUPFD_CLOEXEC, REPLIES + 1));
        check(libc::dup2(aside[0], REQUESTS))?;
        check(libc::dup2(aside[1], REPLIES))
    }
}
