//! A private temp folder, and processes that can change nothing outside it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use quell_core::runner::{RunContext, RunError, SandboxPolicy};

use crate::Launch;
use crate::os::{self, Process, TempFolder};
use crate::scrub::Scrubber;

/// How long a cold run of some test files may take.
pub const COLD_RUN_LIMIT: Duration = Duration::from_secs(900);

/// What a process gave when it was waited for.
#[cfg_attr(not(unix), expect(dead_code, reason = "no process runs there"))]
pub(crate) enum Event {
    Line(Vec<u8>),
    /// With its exit code, unless a signal ended it.
    Exited(Option<i32>),
    Silence,
}

/// A process that has ended, with all that it started.
#[derive(Clone, Debug)]
pub struct Finished {
    /// `None` if a signal or the time limit ended it.
    pub code: Option<i32>,
    pub timed_out: bool,
    /// The last few megabytes of each stream, not scrubbed.
    pub stdout: String,
    pub stderr: String,
}

/// The temp folder is removed when this is dropped, or when Quell is killed.
#[derive(Debug)]
pub struct Sandbox {
    pub(crate) context: RunContext,
    pub(crate) scrubber: Scrubber,
    temp: TempFolder,
}

impl Sandbox {
    pub fn new(context: &RunContext) -> Result<Self, RunError> {
        describe_sandbox(&context.sandbox)?;
        let temp = TempFolder::new().map_err(no_temp_folder)?;
        let mut scrubber = Scrubber::new(temp.path(), context);
        scrubber.hide(std::env::vars_os().filter_map(|(_, value)| value.into_string().ok()));
        Ok(Self { context: context.clone(), scrubber, temp })
    }

    /// The one folder that processes may write to. Their `TMPDIR` names it.
    pub fn temp(&self) -> &Path {
        self.temp.path()
    }

    /// A message with placeholders for secrets and for what belongs to this machine.
    pub fn scrub(&self, message: &str) -> String {
        self.scrubber.message(message.to_owned())
    }

    /// Takes note of the files that a process has read, less those that Quell or the process made.
    pub(crate) fn note_reads(&self, paths: &[PathBuf]) {
        let own = self.temp().parent().unwrap_or(self.temp());
        let others = paths.iter().filter(|path| !path.starts_with(own));
        others.for_each(|path| self.scrubber.secrets.note_read(path));
    }

    /// Runs a command to its end, or for `limit` at most.
    pub fn run(&self, launch: &Launch, limit: Duration) -> Result<Finished, RunError> {
        let mut process = self.spawn(launch)?;
        let deadline = std::time::Instant::now() + limit;
        let (code, timed_out) = loop {
            match process.next(deadline.saturating_duration_since(std::time::Instant::now())) {
                Event::Line(_) => {}
                Event::Exited(code) => break (code, false),
                Event::Silence => break (None, true),
            }
        };
        let (stdout, stderr) = process.end();
        self.check_cancel()?;
        Ok(Finished { code, timed_out, stdout, stderr })
    }

    pub(crate) fn spawn(&self, launch: &Launch) -> Result<Process, RunError> {
        self.check_cancel()?;
        Process::spawn(launch, &self.context, &self.temp).map_err(|error| RunError::Setup {
            problem: format!("cannot start {}: {error}", launch.program.display()),
            advice: "Check that it is installed and can be run.".to_owned(),
        })
    }

    pub(crate) fn check_cancel(&self) -> Result<(), RunError> {
        if self.context.cancel.is_cancelled() { Err(RunError::Cancelled) } else { Ok(()) }
    }
}

/// One line on what confines tests on this machine, or the error that running any would give.
pub fn describe_sandbox(policy: &SandboxPolicy) -> Result<String, RunError> {
    if !cfg!(unix) {
        return Err(RunError::Setup {
            problem: "Quell cannot run tests on this system".to_owned(),
            advice: "On Windows, run it inside WSL.".to_owned(),
        });
    }
    if policy.is_off {
        return Ok("off".to_owned());
    }
    os::describe_confinement().ok_or_else(|| RunError::Setup {
        problem: "this system offers no sandbox, and a test of broken code can do harm".to_owned(),
        advice:
            "Use Linux 5.13 or later with Landlock, or pass --no-sandbox in a throwaway container."
                .to_owned(),
    })
}

pub(crate) fn no_temp_folder(error: io::Error) -> RunError {
    RunError::Setup {
        problem: format!("cannot write to {}: {error}", std::env::temp_dir().display()),
        advice: "Make room there, or point TMPDIR at another folder.".to_owned(),
    }
}
