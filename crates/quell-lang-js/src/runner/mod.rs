//! The project's own runner, found and driven through the scripts in `worker/`.

mod classes;
mod cold;
mod command;
mod switches;
mod together;
mod worker;

use std::sync::Arc;

use quell_core::runner::{RunContext, RunError, Runner, TestResult, Toolchain};
use quell_core::{FileText, Files};
use quell_run::{Scripts, Worker};

use self::classes::Classes;
use self::command::Command;
use self::worker::JsWorker;
use crate::test_command::Framework;

const SCRIPTS: &[(&str, &str)] = quell_run::embed_scripts![
    "main.cjs",
    "host.cjs",
    "line.cjs",
    "overlay.cjs",
    "project.cjs",
    "replies.cjs",
    "trials.cjs",
    "type-errors.cjs",
    "agent/index.cjs",
    "agent/describe.cjs",
    "agent/effects.cjs",
    "agent/environment.cjs",
    "agent/marks.cjs",
    "agent/pass.cjs",
    "agent/prober.cjs",
    "agent/reads.cjs",
    "agent/remote.cjs",
    "agent/surroundings.cjs",
    "jest/adapter.cjs",
    "jest/stage.cjs",
    "jest/test-runner.cjs",
    "native/cold-reporter.cjs",
    "native/hooks.mjs",
    "native/launch.cjs",
    "native/mocha-adapter.cjs",
    "native/mocha-agent.cjs",
    "native/node-test-adapter.cjs",
    "native/node-test-agent.cjs",
    "native/preload.cjs",
    "vitest/adapter.cjs",
    "vitest/config-file.cjs",
    "vitest/runner.mjs",
    "vitest/stage.cjs",
];

struct NodeToolchain {
    context: RunContext,
    command: Command,
    scripts: Scripts,
    classes: Arc<Classes>,
}

pub fn toolchain(
    package: &str,
    context: &RunContext,
    files: &dyn Files,
) -> Result<Box<dyn Toolchain>, RunError> {
    Ok(Box::new(NodeToolchain {
        command: Command::find(package, context, files)?,
        context: context.clone(),
        scripts: Scripts::unpack(SCRIPTS)?,
        classes: Arc::new(Classes::of(files)),
    }))
}

impl Toolchain for NodeToolchain {
    fn describe(&self) -> String {
        self.command.to_string()
    }

    fn start(&self, worker: usize, watched: &[FileText]) -> Result<Box<dyn Runner>, RunError> {
        let (launch, settings) = self.command.worker(&self.scripts);
        let worker =
            Worker::start(&self.context, launch, &self.scripts, worker, watched, settings)?;
        Ok(Box::new(JsWorker::new(worker, self.classes.clone(), watched)))
    }

    fn run_cold(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        cold::run(&self.command, &self.context, &self.scripts, test_files)
    }

    fn run_together(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        if self.command.framework == Framework::Mocha {
            self.run_cold(test_files)
        } else {
            Ok(Vec::new())
        }
    }
}
