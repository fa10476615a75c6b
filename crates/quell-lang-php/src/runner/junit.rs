//! PHPUnit's JUnit log.

use quell_core::runner::{Status, TestId, TestResult};
use roxmltree::{Document, Node};

/// The results in the log of one test file. A log that was cut short gives none.
pub(super) fn read(log: &str, file: &str) -> Vec<TestResult> {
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
        Some(TestResult {
            test: TestId { file: file.to_owned(), name: case.attribute("name")?.to_owned() },
            status: problem.and_then(status).unwrap_or(Status::Passed),
            message: message.unwrap_or_default().to_owned(),
        })
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).filter_map(result).collect()
}
