//! Findings for a job summary or a pull-request comment.

use std::collections::BTreeMap;

use quell_core::finding::{Finding, Severity};

use super::{Report, mark, message, place, title};
use crate::markdown::{cell, fitted, folded};
use crate::sanitize::code_block;

/// What each of the five lists may take.
const LIST_BYTES: usize = 12_000;

pub fn markdown(report: &Report) -> String {
    let mut text = format!("## Quell: {}\n", cell(&report.headline));
    for group in report.groups() {
        let (severity, entries) = (group[0].severity, fitted(group.iter().map(entry), LIST_BYTES));
        text +=
            &format!("\n### {} {} ({})\n\n{entries}", mark(severity), title(severity), group.len());
    }
    let open = report.findings.iter().filter(|it| it.severity != Severity::Waived);
    let rules: BTreeMap<_, _> = open.map(|it| (it.rule.id, it.rule.help)).collect();
    if !rules.is_empty() {
        let advice = rules.iter().map(|(rule, help)| format!("- `{rule}`: {help}\n"));
        text += &folded("What to do", &fitted(advice, LIST_BYTES));
    }
    text + &fitted(report.notes.iter().map(|note| format!("\n{}\n", cell(note))), LIST_BYTES)
}

fn entry(finding: &Finding) -> String {
    let subject = [place(finding), finding.test.clone().unwrap_or_default()].join(" ");
    let subject = match subject.trim() {
        "" => String::new(),
        subject => format!("**{}** — ", cell(subject)),
    };
    let mut text = format!("- {subject}{} (`{}`)\n", cell(&message(finding)), finding.rule.id);
    match finding.attack.as_deref().map(str::trim_end) {
        Some(diff) if diff.contains('\n') => {
            text.extend(code_block(diff, "diff").lines().map(|line| format!("  {line}\n")));
        }
        Some(attack) => text += &format!("  - Attack: {}\n", cell(attack)),
        None => {}
    }
    if finding.help != finding.rule.help {
        text += &format!("  - Fix: {}\n", cell(&finding.help));
    }
    text
}
