//! The report for a job summary or a pull-request comment.

use super::words::{self, Section};
use super::{Constraint, Report};
use crate::markdown::{self, cell, folded};

/// What each of up to nine lists may take.
const LIST_BYTES: usize = 6500;

pub fn markdown(report: &Report) -> String {
    let after_fix = words::score_after_fix(&report.summary).map(|score| format!(" ({score})"));
    let mut text = format!(
        "## Quell: {}{}\n\n{}.\n",
        words::score(report),
        after_fix.unwrap_or_default(),
        words::totals(report)
    );
    let errors = report.runner_errors.iter();
    text += &fitted(errors.map(|error| format!("\n**Error:** {}\n", cell(error))));
    for (section, constraints) in words::sections(&report.constraints) {
        if section == Section::Covered {
            continue;
        }
        let title = format!("{} ({}): {}", section.title(), constraints.len(), section.meaning());
        let rows = fitted(constraints.into_iter().map(row));
        let table = format!("| Where | Constraint | Details |\n|---|---|---|\n{rows}");
        text += &match section {
            Section::BrokenPromise => format!("\n### {} {title}\n\n{table}", section.mark()),
            _ => folded(&title, &table),
        };
    }
    if !report.notices.is_empty() {
        let notes = report.notices.iter().map(|it| format!("- {}\n", cell(&words::notice(it))));
        text += &folded(&format!("NOTES ({})", report.notices.len()), &fitted(notes));
    }
    text
}

fn row(constraint: &Constraint) -> String {
    let reason = constraint.reason.as_ref().map(|reason| reason.message.clone());
    let details = reason.or_else(|| constraint.tests.first().map(words::test)).unwrap_or_default();
    markdown::row([words::place(constraint), words::rule(constraint), details])
}

fn fitted(entries: impl Iterator<Item = String>) -> String {
    markdown::fitted(entries, LIST_BYTES)
}
