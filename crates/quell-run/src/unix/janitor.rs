//! A small shell that outlives Quell, however Quell ends, to kill its processes and remove its folders.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

/// Reads `TICKET GROUP` to take on a process group and `TICKET` to drop it, until the pipe closes.
const SCRIPT: &str = r#"
trap '' INT TERM HUP QUIT
groups=
while read -r ticket group; do
    kept=
    for entry in $groups; do [ "${entry%:*}" = "$ticket" ] || kept="$kept $entry"; done
    groups="$kept${group:+ $ticket:$group}"
done
for entry in $groups; do kill -s KILL -- "-${entry#*:}"; done
rm -rf -- "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf -- "$1"; }
"#;

#[derive(Debug)]
struct Janitor {
    folder: PathBuf,
    serial: AtomicUsize,
    shell: Child,
}

impl Janitor {
    /// The one that is at work, or a new one.
    fn shared() -> io::Result<Arc<Self>> {
        static CURRENT: Mutex<Weak<Janitor>> = Mutex::new(Weak::new());
        let mut current = CURRENT.lock().expect("no holder panics");
        if let Some(janitor) = current.upgrade() {
            return Ok(janitor);
        }
        let janitor = Arc::new(Self::start()?);
        *current = Arc::downgrade(&janitor);
        Ok(janitor)
    }

    fn start() -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let parent = std::env::temp_dir().canonicalize()?;
        let folder =
            tempfile::Builder::new().prefix("quell-").permissions(private).tempdir_in(parent)?;
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "janitor"])
            .arg(folder.path())
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { folder: folder.keep(), serial: AtomicUsize::new(0), shell })
    }

    fn pipe(&self) -> &ChildStdin {
        self.shell.stdin.as_ref().expect("the pipe stays open until the drop")
    }

    fn next_number(&self) -> usize {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.shell.wait();
    }
}

/// Keeps one process group on the janitor's list. Dropped once the group has ended, as its number may
/// then be given to another.
pub(super) struct Ticket {
    number: usize,
    janitor: Arc<Janitor>,
}

impl Ticket {
    pub fn new(folder: &TempFolder) -> Self {
        Self { number: folder.janitor.next_number(), janitor: folder.janitor.clone() }
    }

    /// What the group's leader calls between fork and exec, so that there is no moment at which Quell
    /// could be killed and leave it behind.
    pub fn enrolment(&self) -> impl Fn() -> io::Result<()> + use<> {
        let (number, pipe) = (self.number, self.janitor.pipe().as_raw_fd());
        move || {
            let mut line = io::Cursor::new([0; 48]);
            writeln!(line, "{number} {}", std::process::id())?;
            let line = &line.get_ref()[..line.position() as usize];
            // SAFETY: the pointer and length are those of a live slice.
            super::check(unsafe { libc::write(pipe, line.as_ptr().cast(), line.len()) } as i64)
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let _ = self.janitor.pipe().write_all(format!("{}\n", self.number).as_bytes());
    }
}

/// A new, empty folder.
#[derive(Debug)]
pub struct TempFolder {
    path: PathBuf,
    janitor: Arc<Janitor>,
}

impl TempFolder {
    pub fn new() -> io::Result<Self> {
        let janitor = Janitor::shared()?;
        let number = janitor.next_number();
        // Names have one length, so that a path's length never depends on the worker.
        let path = janitor.folder.join(format!("{number:04}"));
        std::fs::create_dir(&path)?;
        Ok(Self { path, janitor })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        // What cannot be removed now is left to the janitor.
        let _ = std::fs::remove_dir_all(&self.path);
    }
}
