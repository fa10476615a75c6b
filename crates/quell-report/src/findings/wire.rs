//! The JSON of findings.

use quell_core::finding::{self, Severity};
use serde::Serialize;

use super::Report;

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    ok: bool,
    findings: Vec<Finding<'a>>,
    notes: &'a [String],
    #[serde(flatten)]
    extra: &'a serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct Finding<'a> {
    id: &'a str,
    rule: &'a str,
    severity: Severity,
    file: &'a str,
    line: u32,
    test: Option<&'a str>,
    message: &'a str,
    help: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    attack: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<&'a str>,
    evidence: Vec<Evidence<'a>>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    file: &'a str,
    line: u32,
    text: &'a str,
}

pub fn json(report: &Report) -> String {
    let document = Document {
        schema: crate::SCHEMA,
        ok: report.ok,
        findings: report.findings.iter().map(Finding::from).collect(),
        notes: &report.notes,
        extra: &report.extra,
    };
    serde_json::to_string_pretty(&document).expect("a report is plain data") + "\n"
}

/// One finding, as JSON has it.
pub fn wire(finding: &finding::Finding) -> impl Serialize {
    Finding::from(finding)
}

impl<'a> From<&'a finding::Finding> for Finding<'a> {
    fn from(finding: &'a finding::Finding) -> Self {
        let evidence = finding.evidence.iter();
        Self {
            id: &finding.id,
            rule: finding.rule.id,
            severity: finding.severity,
            file: &finding.file,
            line: finding.line,
            test: finding.test.as_deref(),
            message: &finding.message,
            help: &finding.help,
            attack: finding.attack.as_deref(),
            waiver: finding.waiver.as_deref(),
            evidence: evidence
                .map(|it| Evidence { file: &it.file, line: it.line, text: &it.text })
                .collect(),
        }
    }
}
