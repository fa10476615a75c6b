//! The report for a job summary or a pull-request comment.

use super::words::{self, Section};
use super::{Constraint, Report};
use crate::sanitize::markdown as escape;

/// The bytes that each of up to nine lists may take, since a comment holds 65,536 in all.
const LIST_BYTES: usize = 6500;
const CELL_CHARS: usize = 300;

pub fn markdown(report: &Report) -> String {
    let after_fix = words::score_after_fix(&report.summary).map(|score| format!(" ({score})"));
    let mut text = format!(
        "## Quell: {}\n\n{}{}.\n",
        words::score(report),
        words::totals(report),
        after_fix.unwrap_or_default()
    );
    let errors = report.runner_errors.iter();
    text += &fitted(errors.map(|error| format!("\n**Error:** {}\n", cell(error))).collect());
    for (section, constraints) in words::sections(&report.constraints) {
        if section == Section::Covered {
            continue;
        }
        let title = format!("{} ({}): {}", section.title(), constraints.len(), section.meaning());
        let rows = fitted(constraints.into_iter().map(row).collect());
        let table = format!("| Where | Constraint | Details |\n|---|---|---|\n{rows}");
        text += &match section {
            Section::BrokenPromise => format!("\n### {} {title}\n\n{table}", section.mark()),
            _ => folded(&title, &table),
        };
    }
    if !report.notices.is_empty() {
        let notes = report.notices.iter().map(|it| format!("- {}\n", cell(&words::notice(it))));
        text += &folded(&format!("NOTES ({})", report.notices.len()), &fitted(notes.collect()));
    }
    text
}

fn folded(title: &str, body: &str) -> String {
    format!("\n<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

fn row(constraint: &Constraint) -> String {
    let reason = constraint.reason.as_ref().map(|reason| reason.message.clone());
    let details = reason.or_else(|| constraint.tests.first().map(words::test)).unwrap_or_default();
    let cells = [words::place(constraint), words::rule(constraint), details];
    format!("| {} |\n", cells.map(|text| cell(&text)).join(" | "))
}

fn cell(text: &str) -> String {
    let text = text.lines().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(CELL_CHARS) {
        Some((end, _)) => escape(&text[..end]) + "…",
        None => escape(&text),
    }
}

fn fitted(entries: Vec<String>) -> String {
    let mut text = String::new();
    for (shown, entry) in entries.iter().enumerate() {
        if text.len() + entry.len() > LIST_BYTES {
            let more = entries.len() - shown;
            return format!("{text}\n… and {more} more; `--format html` has them all.\n");
        }
        text += entry;
    }
    text
}
