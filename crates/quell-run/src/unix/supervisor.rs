//! One background thread that feeds, drains and ends every process.

use std::future::pending;
use std::io::{self, PipeReader, PipeWriter};
use std::process::Command;
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::Child;
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::janitor::Ticket;

const KEPT_OUTPUT_BYTES: usize = 4 << 20;
const LONGEST_LINE_BYTES: u64 = 256 << 20;
/// How long a pipe may stay open after its process group has been killed.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

pub(super) enum Order {
    Send(Vec<u8>),
    Kill,
}

pub(super) enum Report {
    Line(Vec<u8>),
    Ended { code: Option<i32>, stdout: String, stderr: String },
}

pub(super) fn supervise(
    command: Command,
    requests: PipeWriter,
    replies: PipeReader,
    ticket: Ticket,
) -> io::Result<(UnboundedSender<Order>, Receiver<Report>)> {
    let _inside = runtime().enter();
    let requests = pipe::Sender::from_owned_fd(requests.into())?;
    let replies = pipe::Receiver::from_owned_fd(replies.into())?;
    let mut child = tokio::process::Command::from(command).spawn()?;
    let (orders, given_orders) = unbounded_channel();
    let (reporter, reports) = std::sync::mpsc::channel();
    let lines = tokio::spawn(forward_lines(replies, reporter.clone()));
    let stdout = tokio::spawn(tail(child.stdout.take().expect("it is piped")));
    let stderr = tokio::spawn(tail(child.stderr.take().expect("it is piped")));
    tokio::spawn(async move {
        let code = see_out(child, requests, given_orders, ticket).await;
        drained(lines).await;
        let (stdout, stderr) = (drained(stdout).await, drained(stderr).await);
        let _ = reporter.send(Report::Ended { code, stdout, stderr });
    });
    Ok((orders, reports))
}

fn runtime() -> &'static Handle {
    static RUNTIME: OnceLock<Handle> = OnceLock::new();
    RUNTIME.get_or_init(|| {
        let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime starts");
        let handle = runtime.handle().clone();
        std::thread::spawn(move || runtime.block_on(pending::<()>()));
        handle
    })
}

/// Passes on requests until the process exits or has to, then kills its group. Gives its exit code.
async fn see_out(
    mut child: Child,
    mut requests: pipe::Sender,
    mut orders: UnboundedReceiver<Order>,
    ticket: Ticket,
) -> Option<i32> {
    let group = child.id()?;
    let (mut unsent, mut sent) = (Vec::new(), 0);
    loop {
        tokio::select! {
            _ = child.wait() => break,
            written = requests.write(&unsent[sent..]), if sent < unsent.len() => {
                sent = written.map_or(unsent.len(), |count| sent + count);
            }
            order = orders.recv() => match order {
                Some(Order::Send(line)) => (unsent, sent) = (line, 0),
                Some(Order::Kill) | None => break,
            },
        }
    }
    // SAFETY: a plain call, on the group that this child leads.
    unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
    let status = child.wait().await;
    drop(ticket);
    status.ok()?.code()
}

async fn forward_lines(replies: pipe::Receiver, reporter: Sender<Report>) {
    let mut replies = BufReader::with_capacity(1 << 16, replies);
    loop {
        let mut line = Vec::new();
        let read = (&mut replies).take(LONGEST_LINE_BYTES).read_until(b'\n', &mut line).await;
        if read.is_err() || !line.ends_with(b"\n") || reporter.send(Report::Line(line)).is_err() {
            return;
        }
    }
}

async fn tail(mut stream: impl AsyncRead + Unpin) -> String {
    let mut kept = Vec::with_capacity(1 << 16);
    while stream.read_buf(&mut kept).await.is_ok_and(|count| count > 0) {
        if kept.len() > 2 * KEPT_OUTPUT_BYTES {
            kept.drain(..kept.len() - KEPT_OUTPUT_BYTES);
        }
    }
    String::from_utf8_lossy(&kept).into_owned()
}

async fn drained<T: Default>(mut task: JoinHandle<T>) -> T {
    let result = tokio::time::timeout(DRAIN_LIMIT, &mut task).await;
    task.abort();
    result.ok().and_then(Result::ok).unwrap_or_default()
}
