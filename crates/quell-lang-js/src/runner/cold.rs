//! One ordinary run of the runner's own command.

use std::path::Path;

use quell_core::runner::{RunContext, RunError, Status, TestId, TestResult};
use quell_run::{COLD_RUN_LIMIT, Launch, Sandbox, Scripts};
use serde::Deserialize;

use super::command::Command;
use crate::suite::SEPARATOR;
use crate::test_command::Framework;

/// What `jest --json` writes. The other runners are made to write the same.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<FileReport>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileReport {
    name: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<TestReport>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TestReport {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub fn run(
    command: &Command,
    context: &RunContext,
    scripts: &Scripts,
    test_files: &[String],
) -> Result<Vec<TestResult>, RunError> {
    let sandbox = Sandbox::new(context)?;
    let output = sandbox.temp().join("results.json");
    let absolute = test_files.iter().map(|file| context.root.join(file));
    let launch = launch(command, scripts, sandbox.temp(), &output).args(absolute);
    let finished = sandbox.run(&launch, COLD_RUN_LIMIT)?;
    let report =
        std::fs::read(&output).ok().and_then(|json| serde_json::from_slice::<Report>(&json).ok());
    // One file can end the whole process, and the others should not be blamed for it.
    if report.is_none() && test_files.len() > 1 {
        let each = test_files.chunks(1).map(|file| run(command, context, scripts, file));
        return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
    }
    let report = report.unwrap_or_default();

    let mut results = Vec::new();
    for file in test_files {
        let result = |name: String, status, message: &str| TestResult {
            test: TestId { file: file.clone(), name },
            status,
            message: summary(&sandbox.scrub(message)),
        };
        let own =
            report.test_results.iter().find(|it| Path::new(&it.name) == context.root.join(file));
        let tests = own.map_or(&[][..], |own| &own.assertion_results);
        results.extend(tests.iter().map(|test| {
            let titles =
                test.ancestor_titles.iter().filter(|it| !it.is_empty()).chain([&test.title]);
            let status = match &*test.status {
                _ if test.title.is_empty() => Status::Errored,
                "passed" => Status::Passed,
                "failed" => Status::Failed,
                _ => Status::NotRun,
            };
            let message = test.failure_messages.iter().flatten().next().map_or("", |it| it);
            result(titles.cloned().collect::<Vec<_>>().join(SEPARATOR), status, message)
        }));
        if tests.is_empty() {
            let printed =
                if finished.stderr.trim().is_empty() { &finished.stdout } else { &finished.stderr };
            results.push(result(
                String::new(),
                Status::Errored,
                own.map_or(printed, |own| &own.message),
            ));
        }
    }
    Ok(results)
}

fn launch(command: &Command, scripts: &Scripts, temp: &Path, output: &Path) -> Launch {
    let reporter = scripts.path("native/cold-reporter.cjs");
    let node = command
        .node()
        .env("QUELL_RESULTS", output)
        .env("QUELL_FRAMEWORK", command.framework.name());
    let node = node.args(&command.node_flags);
    let output = format!("--outputFile={}", output.display());
    let runner = |node: Launch| node.args(&command.script).args(&command.flags);
    match command.framework {
        Framework::Jest => runner(node)
            .args([
                "--ci",
                "--coverage=false",
                "--watchman=false",
                "--runInBand",
                "--forceExit",
                "--json",
                &output,
            ])
            .arg(format!("--cacheDirectory={}", temp.join("jest").display()))
            .args(["--reporters=default", "--runTestsByPath"]),
        Framework::Vitest => {
            runner(node.arg("--require").arg(scripts.path("vitest/config-file.cjs"))).args([
                "--run",
                "--no-cache",
                "--coverage.enabled=false",
                "--reporter=json",
                &output,
            ])
        }
        Framework::Mocha => runner(node).args(["--no-bail", "--exit", "--reporter"]).arg(reporter),
        Framework::NodeTest => node.args(["--test", "--test-reporter"]).arg(reporter),
    }
}

/// The start of a message that may run over many lines.
fn summary(message: &str) -> String {
    message.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect()
}
