//! A [`Runner`] for any script that speaks the [`crate::protocol`].

mod aliases;
mod link;
mod probes;
mod refusals;
mod survey;
mod trials;

use std::sync::Arc;
use std::time::Duration;

use quell_core::FileText;
use quell_core::observation::Observation;
use quell_core::runner::{
    ProbeBatch, RunContext, RunError, Runner, Survey, TestId, TestResult, Trial, TrialResult,
};
use serde::de::DeserializeOwned;

use self::aliases::Aliases;
use self::link::{LOAD_LIMIT, Link};
use crate::protocol::reply::{Reply, TestReply};
use crate::protocol::request;
use crate::{Launch, Sandbox, Scripts};

/// Leaves a worker time to enforce a test's timeout itself, which is cheaper than a restart.
const GRACE: Duration = Duration::from_secs(2);

pub struct Worker {
    link: Link,
    aliases: Arc<Aliases>,
    /// Kept for restarts.
    _scripts: Scripts,
}

impl Worker {
    /// Starts the process and waits until it is ready. `settings` reach the script as they are.
    pub fn start(
        context: &RunContext,
        launch: Launch,
        scripts: &Scripts,
        worker: usize,
        watched: &[FileText],
        settings: serde_json::Value,
    ) -> Result<Self, RunError> {
        let sandbox = Sandbox::new(context)?;
        let greeting = request::start(&context.root, sandbox.temp(), worker, watched, settings);
        let launch = launch.env("QUELL_WORKER", worker.to_string());
        Ok(Self {
            link: Link::open(sandbox, launch, greeting)?,
            aliases: context.memo.remember("", Aliases::default),
            _scripts: scripts.clone(),
        })
    }

    /// Sends a request that only this language knows, and gives the `answer` to it, not scrubbed.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &serde_json::Value) -> Result<T, RunError> {
        let mut answer = serde_json::Value::Null;
        let lost = self.link.exchange(request::line(request), |reply, _| {
            if let Reply::Answer(given) = reply {
                answer = given;
            }
            LOAD_LIMIT
        })?;
        match lost {
            Some(lost) => Err(lost.into()),
            None => serde_json::from_value(answer)
                .map_err(|error| RunError::Worker(format!("unreadable answer: {error}"))),
        }
    }
}

impl Runner for Worker {
    fn survey(&mut self, test_files: &[String]) -> Result<Survey, RunError> {
        let mut survey = survey::survey(&mut self.link, test_files)?;
        self.aliases.give(&mut survey, &self.link.sandbox.scrubber);
        Ok(survey)
    }

    fn probe(&mut self, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError> {
        probes::probe(&mut self.link, batch)
    }

    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        let real: Vec<Trial> = trials.iter().map(|trial| self.aliases.resolve(trial)).collect();
        let mut results = trials::run(&mut self.link, &real)?;
        for (result, trial) in results.iter_mut().zip(trials) {
            result
                .tests
                .iter_mut()
                .zip(&*trial.tests)
                .for_each(|(own, asked)| own.test.clone_from(asked));
        }
        Ok(results)
    }
}

fn limit_after_begin(test: &TestId, timeout: Duration) -> Duration {
    if test.name.is_empty() { LOAD_LIMIT } else { timeout + GRACE }
}

fn test_result(reply: TestReply, sandbox: &Sandbox) -> TestResult {
    let message = sandbox.scrubber.message(reply.message);
    TestResult {
        test: TestId { file: reply.file, name: reply.name },
        status: reply.status,
        message: one_line(&message),
    }
}

/// Cut only after scrubbing, as half a secret would no longer be recognised.
fn one_line(message: &str) -> String {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty());
    line.unwrap_or_default().chars().take(300).collect()
}
