//! Findings as one page.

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
        groups => report.groups().map(group).collect::<Vec<_>>(),
    };
    crate::html::render(include_str!("page.html"), context)
}
