//! The line to a worker process, which is started again whenever it has been lost.

use std::time::Duration;

use quell_core::runner::{RunError, Status};

use super::refusals::{refusals_in, remedy};
use crate::os::Process;
use crate::protocol::reply::Reply;
use crate::sandbox::Event;
use crate::{Launch, Sandbox};

/// How long a worker may be silent while it starts or loads files.
pub(super) const LOAD_LIMIT: Duration = Duration::from_secs(120);

pub(super) struct Link {
    // Declared first, so that it has ended before its temp folder goes.
    process: Option<Process>,
    pub sandbox: Sandbox,
    launch: Launch,
    greeting: Vec<u8>,
}

/// A worker died or hung, and has been ended.
pub(super) struct Lost {
    pub status: Status,
    pub message: String,
    /// The last lines that it printed.
    output: String,
}

impl From<Lost> for RunError {
    fn from(lost: Lost) -> Self {
        Self::Worker(format!("{}\n{}", lost.message, lost.output).trim_end().to_owned())
    }
}

impl Link {
    pub fn open(sandbox: Sandbox, launch: Launch, greeting: Vec<u8>) -> Result<Self, RunError> {
        let mut link = Self { process: None, sandbox, launch, greeting };
        link.connect()?;
        Ok(link)
    }

    /// Sends a request and gives its replies to `take`, which says how soon the next is due.
    pub fn exchange(
        &mut self,
        request: Vec<u8>,
        take: impl FnMut(Reply, &Sandbox) -> Duration,
    ) -> Result<Option<Lost>, RunError> {
        let process = match self.process.take() {
            Some(process) => process,
            None => self.connect().map(|()| self.process.take().expect("it has connected"))?,
        };
        self.converse(process, request, take)
    }

    fn connect(&mut self) -> Result<(), RunError> {
        let process = self.sandbox.spawn(&self.launch)?;
        let lost = self.converse(process, self.greeting.clone(), |_, _| LOAD_LIMIT)?;
        lost.map_or(Ok(()), |lost| Err(lost.into()))
    }

    /// Keeps the process only if it finishes the request.
    fn converse(
        &mut self,
        mut process: Process,
        request: Vec<u8>,
        mut take: impl FnMut(Reply, &Sandbox) -> Duration,
    ) -> Result<Option<Lost>, RunError> {
        process.send(request);
        let (mut limit, mut blocked) = (LOAD_LIMIT, Vec::new());
        let (status, message) = loop {
            let line = match process.next(limit) {
                Event::Line(line) => line,
                Event::Silence => break (Status::TimedOut, "it ran out of time".to_owned()),
                Event::Exited(None) => {
                    break (Status::Crashed, "the process was killed".to_owned());
                }
                Event::Exited(Some(code)) => {
                    break (Status::Crashed, format!("the process exited with code {code}"));
                }
            };
            match self.parse(&line)? {
                Reply::Done => {
                    self.process = Some(process);
                    return Ok(None);
                }
                Reply::Alive(millis) => limit = Duration::from_millis(millis),
                Reply::Environment(values) => self.sandbox.scrubber.hide(values),
                Reply::Read(paths) => self.sandbox.note_reads(&paths),
                Reply::Error(text) => return Err(RunError::Worker(self.sandbox.scrub(&text))),
                Reply::Setup { problem, advice } => {
                    return Err(self.setup_error(&problem, advice, blocked));
                }
                reply => {
                    if let Reply::Blocked(effect) = &reply {
                        blocked.push(self.sandbox.scrub(effect));
                    }
                    limit = take(reply, &self.sandbox);
                }
            }
        };
        let (stdout, stderr) = process.end();
        self.sandbox.check_cancel()?;
        let printed = if stderr.trim().is_empty() { stdout } else { stderr };
        let lines: Vec<&str> = printed.lines().collect();
        let output = self.sandbox.scrub(&lines[lines.len().saturating_sub(20)..].join("\n"));
        Ok(Some(Lost { status, message, output }))
    }

    /// Where the sandbox kept the runner from starting, the worker's own advice would mislead.
    fn setup_error(&self, problem: &str, advice: String, mut blocked: Vec<String>) -> RunError {
        let problem = self.sandbox.scrub(problem);
        let named = blocked.first().map_or("it".to_owned(), |effect| format!("`{effect}`"));
        blocked.extend(refusals_in(&problem).map(str::to_owned));
        let remedy = self.remedy(&blocked).map(|it| format!("The sandbox blocked {named}. {it}"));
        RunError::Setup { problem, advice: remedy.unwrap_or(advice) }
    }

    pub fn remedy(&self, blocked: &[String]) -> Option<String> {
        remedy(blocked, &self.sandbox.context, &self.launch.folder)
    }

    fn parse(&self, line: &[u8]) -> Result<Reply, RunError> {
        serde_json::from_slice(line).map_err(|error| {
            let line = self.sandbox.scrub(&String::from_utf8_lossy(line));
            RunError::Worker(format!("unreadable reply ({error}): {line:.300}"))
        })
    }
}
