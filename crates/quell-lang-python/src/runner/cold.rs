//! One ordinary pytest run of files on the disk.

use std::fs;

use quell_core::runner::{RunContext, RunError, Status, TestId, TestResult};
use quell_run::{COLD_RUN_LIMIT, Launch, Sandbox};
use serde_json::json;

/// pytest's exit codes for a run that got through all its tests, or had none.
const COMPLETE: [i32; 3] = [0, 1, 5];

pub fn run(
    context: &RunContext,
    launch: Launch,
    arguments: &[String],
    files: &[String],
) -> Result<Vec<TestResult>, RunError> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let sandbox = Sandbox::new(context)?;
    let [request_file, results_file] = ["request", "results"].map(|name| sandbox.temp().join(name));
    let request = json!({
        "root": context.root.to_string_lossy(),
        "temp": sandbox.temp().to_string_lossy(),
        "results": results_file.to_string_lossy(),
        "arguments": arguments,
        "files": files,
    });
    fs::write(&request_file, request.to_string())
        .map_err(|error| RunError::Worker(format!("cannot write to the temp folder: {error}")))?;
    let finished = sandbox.run(&launch.arg(request_file), COLD_RUN_LIMIT)?;

    let mut results: Vec<TestResult> = Vec::new();
    let lines = fs::read_to_string(results_file).unwrap_or_default();
    for result in lines.lines().filter_map(|line| serde_json::from_str::<TestResult>(line).ok()) {
        results.pop_if(|last| last.test == result.test);
        let message = sandbox.scrub(&result.message).lines().next().unwrap_or_default().to_owned();
        results.push(TestResult { message, ..result });
    }
    if let Some(last) = results.last_mut().filter(|last| last.status == Status::Crashed)
        && finished.timed_out
    {
        (last.status, last.message) = (Status::TimedOut, "it ran out of time".to_owned());
    }
    if results.is_empty() || !finished.code.is_some_and(|code| COMPLETE.contains(&code)) {
        let printed = sandbox.scrub(&(finished.stdout + &finished.stderr));
        let is_error =
            |line: &&str| line.starts_with("E ") || line.to_lowercase().contains("error");
        let message = printed.lines().rfind(is_error);
        let is_reported = |file: &&String| results.iter().any(|result| result.test.file == **file);
        let unreached = files.iter().filter(|file| !is_reported(file)).map(|file| TestResult {
            test: TestId { file: file.clone(), name: String::new() },
            status: Status::Errored,
            message: message.unwrap_or("pytest ended before it had loaded this file").to_owned(),
        });
        let unreached: Vec<TestResult> = unreached.collect();
        results.extend(unreached);
    }
    Ok(results)
}
