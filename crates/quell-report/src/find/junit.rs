//! JUnit XML: a suite for each source file, and a case for each constraint. A gap is a failure.

use quell_core::constraint::Outcome;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::words::{self, Section};
use super::{Constraint, Report};
use crate::sanitize::printable;

pub fn junit(report: &Report) -> String {
    let mut xml = quick_junit::Report::new("quell find");
    for constraints in report.constraints.chunk_by(|a, b| a.file == b.file) {
        let mut suite = TestSuite::new(printable(&constraints[0].file));
        suite.add_test_cases(constraints.iter().map(case));
        xml.add_test_suite(suite);
    }
    for error in &report.runner_errors {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(printable(error));
        let mut suite = TestSuite::new("runner");
        suite.add_test_case(TestCase::new("the test runner starts", status));
        xml.add_test_suite(suite);
    }
    xml.to_string().expect("writing to a string cannot fail")
}

fn case(constraint: &Constraint) -> TestCase {
    let mut status = match constraint.outcome {
        Outcome::Covered | Outcome::Written => TestCaseStatus::success(),
        Outcome::Ignored | Outcome::Unchecked => TestCaseStatus::skipped(),
        Outcome::Proven | Outcome::Scaffolded | Outcome::Flagged => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
    };
    let meaning = Section::of(constraint).meaning();
    status.set_type(words::wire_name(constraint.outcome));
    status.set_message(printable(constraint.reason.as_ref().map_or(meaning, |it| &it.message)));
    status.set_description(printable(&words::place(constraint)));
    let name = format!("{} [{}]", words::rule(constraint), constraint.id);
    let mut case = TestCase::new(printable(&name), status);
    case.set_classname(printable(&constraint.file));
    case
}
