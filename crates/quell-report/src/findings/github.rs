//! GitHub Actions annotations.

use quell_core::finding::{Finding, Severity};

use super::{Checkout, Report, full_message};
use crate::sanitize::{self, annotation_message, annotation_property};

pub fn github(report: &Report, checkout: &Checkout) -> String {
    let annotation = |finding: &Finding| {
        let level = match finding.severity {
            _ if finding.fails(report.is_strict) => "error",
            Severity::Waived => "notice",
            _ => "warning",
        };
        let file = annotation_property(&format!("{}{}", checkout.prefix, finding.file));
        let place = match finding.file.as_str() {
            "" => String::new(),
            _ => format!("file={file},line={},", finding.line),
        };
        let title = annotation_property(&format!("Quell {}", finding.rule.id));
        format!("::{level} {place}title={title}::{}\n", annotation_message(&full_message(finding)))
    };
    let ending = report.notes.iter().chain([&report.headline]).map(|it| sanitize::block(it, ""));
    report.findings.iter().map(annotation).chain(ending).collect()
}
