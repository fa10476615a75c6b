//! The result of `reproduce`, for a terminal.

use quell_core::constraint::Outcome;

use super::{Constraint, Report, words};
use crate::sanitize;
use crate::style::{BAD, GOOD, STRONG, paint};

impl Report {
    /// The bug of a `reproduce` report, if a test shows it.
    pub fn reproduced(&self) -> Option<&Constraint> {
        self.constraints
            .iter()
            .find(|bug| matches!(bug.outcome, Outcome::Proven | Outcome::Written))
    }
}

pub fn reproduction(report: &Report) -> String {
    let place = |bug: &Constraint| {
        paint(STRONG, sanitize::line(&format!("{}  {}", words::place(bug), bug.function)))
    };
    let Some(bug) = report.reproduced() else {
        let place =
            report.constraints.first().map(|bug| format!("  {}", place(bug))).unwrap_or_default();
        let reasons = report
            .constraints
            .iter()
            .filter_map(|bug| bug.reason.as_ref())
            .map(|reason| &reason.message);
        let reasons = reasons.chain(report.notices.iter().map(|notice| &notice.message));
        let reasons: String = reasons.map(|message| sanitize::block(message, "  ")).collect();
        return format!(
            "{}{place}\n{reasons}\nNothing was written.\n",
            paint(BAD, "NOT REPRODUCED")
        );
    };
    let mut text = format!("{}  {}\n", paint(GOOD, "REPRODUCED"), place(bug));
    for evidence in &bug.evidence {
        text += &sanitize::block(&evidence.violation, "  ");
        text.extend(
            evidence
                .test_code
                .iter()
                .map(|code| format!("\n{}", sanitize::block(code.trim_end(), "    "))),
        );
    }
    let test = sanitize::line(&bug.tests.first().map(words::test).unwrap_or_default());
    let fate = match (bug.outcome, report.files_written.is_empty()) {
        (Outcome::Written, false) => format!("Wrote {test}."),
        (Outcome::Written, true) => format!("{test} is there already."),
        _ => "Nothing was written.".to_owned(),
    };
    format!("{text}\n{fate} The test fails until the bug is fixed.\n")
}
