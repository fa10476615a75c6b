//! Findings as one page.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::context;
use quell_core::finding::{Finding, Severity};

use super::{Report, title, wire};

pub fn html(report: &Report) -> String {
    let group = |findings: &[Finding]| {
        context! {
            title => title(findings[0].severity),
            tone => match findings[0].severity {
                Severity::Error => "bad",
                Severity::Review => "warn",
                Severity::Waived => "plain",
            },
            findings => findings.iter().map(wire).collect::<Vec<_>>(),
        }
    };
    let context = context! {
        command => report.command,
        headline => report.headline,
        ok => report.ok,
        notes => report.notes,
        files => files(report.findings),
        groups => report.groups().map(group).collect::<Vec<_>>(),
    };
    crate::html::render(include_str!("page.html"), context)
}

/// Each file with its count of findings and the id of its first, the fullest first.
fn files(findings: &[Finding]) -> Vec<(&str, (usize, &str))> {
    let mut files = BTreeMap::new();
    for finding in findings.iter().filter(|finding| !finding.file.is_empty()) {
        files.entry(&*finding.file).or_insert((0, &*finding.id)).0 += 1;
    }
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(_, (count, _))| Reverse(*count));
    files
}
