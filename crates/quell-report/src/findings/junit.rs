//! JUnit XML, with a case for each finding. One that does not fail the command is skipped.

use quell_core::finding::Finding;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, full_message, message, place};
use crate::sanitize::printable;

pub fn junit(report: &Report) -> String {
    let name = format!("quell {}", report.command);
    let mut suite = TestSuite::new(name.as_str());
    suite.add_test_cases(report.findings.iter().map(|finding| case(finding, report.is_strict)));
    // The verdict must show even when no one finding carries it.
    if !report.findings.iter().any(|finding| finding.fails(report.is_strict)) {
        let mut status = match report.ok {
            true => TestCaseStatus::success(),
            false => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        status.set_message(printable(&report.headline));
        suite.add_test_case(TestCase::new(name.as_str(), status));
    }
    let mut xml = quick_junit::Report::new(name);
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to a string cannot fail")
}

fn case(finding: &Finding, is_strict: bool) -> TestCase {
    let mut status = match finding.fails(is_strict) {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::skipped(),
    };
    status.set_type(finding.rule.id).set_message(printable(&message(finding)));
    status.set_description(printable(&format!("{}\n{}", place(finding), full_message(finding))));
    let subject = finding.test.as_deref().unwrap_or(&finding.file);
    let name = format!("{subject}: {} [{}]", finding.rule.id, finding.id);
    let mut case = TestCase::new(printable(&name), status);
    case.set_classname(printable(&finding.file));
    case
}
