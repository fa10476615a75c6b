//! PHPUnit's JUnit log.

use quell_core::runner::{Status, TestId, TestResult};
use roxmltree::{Document, Node};

/// The results in the log of a run of `files`. A log that was cut short gives none.
pub(super) fn read(log: &str, files: &[String]) -> Vec<TestResult> {
    // PHPUnit copies control characters from messages, though XML forbids them.
    let log = log.replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), " ");
    let Ok(document) = Document::parse(&log) else { return Vec::new() };
    let result = |case: Node| {
        let status = |child: Node| match child.tag_name().name() {
            // PHPUnit 9 logs a risky test as an error.
            "error" if child.attribute("type").is_some_and(|it| it.contains("Risky")) => None,
            "failure" | "error" => Some(Status::Failed),
            "skipped" => Some(Status::NotRun),
            _ => None,
        };
        let problem = case.children().find(|child| status(*child).is_some());
        // The first line repeats the test's name.
        let message =
            problem.and_then(|it| it.text()?.lines().skip(1).find(|line| !line.is_empty()));
        // An inherited test gives its parent's file, and the suite around it gives its own.
        let places = || case.ancestors().filter_map(|node| node.attribute("file"));
        let is_its_file = |file: &&String| places().any(|place| place.contains(file.as_str()));
        let file = if let [only] = files { only } else { files.iter().find(is_its_file)? };
        Some(TestResult {
            test: TestId { file: file.clone(), name: case.attribute("name")?.to_owned() },
            status: problem.and_then(status).unwrap_or(Status::Passed),
            message: message.unwrap_or_default().to_owned(),
        })
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).filter_map(result).collect()
}
