//! What `gate`, `audit`, `review` and `verify` report.

use serde::{Deserialize, Serialize};

use crate::stable_id;

/// How much a finding weighs. The order is the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Fails the command.
    Error,
    /// Needs a person's judgement, and fails only under `--strict`.
    Review,
    /// Allowed by a comment, and listed so that a reviewer sees it.
    Waived,
}

/// A kind of finding. `quell explain`, the rule reference and SARIF are all written from this.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    /// The command that reports it, such as `gate`.
    pub command: &'static str,
    /// The severity that its findings start with.
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// What it catches and why that matters, in Markdown.
    pub explanation: &'static str,
    /// What to do about it.
    pub help: &'static str,
}

/// A line that supports a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub file: String,
    pub line: u32,
    pub text: String,
}

/// One thing that is wrong with a test, or with how tests are run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Survives unrelated edits. See [`Finding::assign_ids`].
    pub id: String,
    pub rule: &'static Rule,
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    /// The test's full name.
    pub test: Option<String>,
    pub message: String,
    pub help: String,
    /// The bad code that would pass: a description, or a diff.
    pub attack: Option<String>,
    pub evidence: Vec<Evidence>,
    /// The reason that a waiver gave.
    pub waiver: Option<String>,
}

impl Finding {
    pub fn new(
        rule: &'static Rule,
        file: impl Into<String>,
        line: u32,
        message: impl Into<String>,
    ) -> Self {
        Self {
            id: String::new(),
            rule,
            severity: rule.severity,
            file: file.into(),
            line,
            test: None,
            message: message.into(),
            help: rule.help.to_owned(),
            attack: None,
            evidence: Vec::new(),
            waiver: None,
        }
    }

    pub fn in_test(self, name: impl Into<String>) -> Self {
        Self { test: Some(name.into()), ..self }
    }

    pub fn waive(&mut self, reason: &str) {
        self.severity = Severity::Waived;
        self.waiver = Some(reason.to_owned());
    }

    pub fn fails(&self, strict: bool) -> bool {
        self.severity == Severity::Error || (strict && self.severity == Severity::Review)
    }

    /// Sorts findings into report order and gives each a distinct id that no line number enters.
    pub fn assign_ids(findings: &mut [Finding]) {
        findings.sort_by(|a, b| (a.severity, &a.file, a.line).cmp(&(b.severity, &b.file, b.line)));
        let mut repeats = std::collections::HashMap::new();
        for finding in findings {
            let test = finding.test.as_deref().unwrap_or_default();
            let id = stable_id(&[finding.rule.id, &finding.file, test, &finding.message]);
            let earlier = repeats.entry(id.clone()).or_insert(0_u32);
            finding.id = if *earlier == 0 { id } else { stable_id(&[&id, &earlier.to_string()]) };
            *earlier += 1;
        }
    }
}
