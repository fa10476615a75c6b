//! The report of `gate`, `audit`, `review` and `verify`, one file for each format.

mod github;
mod html;
mod junit;
mod markdown;
mod sarif;
#[cfg(test)]
mod tests;
mod text;
mod wire;

use quell_core::finding::{Finding, Severity};

pub use github::github;
pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use sarif::sarif;
pub use text::{entry, text};
pub use wire::{json, wire};

#[derive(Clone, Debug, Default)]
pub struct Report<'a> {
    pub command: &'static str,
    /// The verdict in one line, such as "Gate failed: 3 issue(s) in 1 changed test file(s)".
    pub headline: String,
    pub ok: bool,
    /// Review items fail too.
    pub is_strict: bool,
    /// As [`Finding::assign_ids`] leaves them.
    pub findings: &'a [Finding],
    /// What else the reader should know, such as what was compared or skipped.
    pub notes: Vec<String>,
    /// The command's own top-level JSON fields.
    pub extra: serde_json::Map<String, serde_json::Value>,
}

/// The project within its repository, for services that show findings beside the code.
pub struct Checkout<'a> {
    /// The project's folder from the repository's root: empty, or ending in `/`.
    pub prefix: String,
    /// The text of a project file, unless it is gone.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

impl Report<'_> {
    /// The findings of each severity that has any.
    fn groups(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|a, b| a.severity == b.severity)
    }
}

fn mark(severity: Severity) -> char {
    match severity {
        Severity::Error => '✖',
        Severity::Review => '?',
        Severity::Waived => '~',
    }
}

fn title(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "Errors",
        Severity::Review => "To review",
        Severity::Waived => "Waived",
    }
}

/// What happened, with the reason if it is waived.
fn message(finding: &Finding) -> String {
    match &finding.waiver {
        Some(reason) => format!("{} (waived: {reason})", finding.message),
        None => finding.message.clone(),
    }
}

/// All that there is to say, for formats that have one field for it.
fn full_message(finding: &Finding) -> String {
    let test = finding.test.as_ref().map(|test| format!("{test}: ")).unwrap_or_default();
    let mut lines = vec![test + &message(finding)];
    lines.extend(finding.attack.iter().map(|attack| format!("Attack: {}", attack.trim_end())));
    if finding.severity != Severity::Waived {
        lines.push(finding.help.clone());
    }
    lines.join("\n")
}

/// "file:line", or nothing for a finding about a description.
fn place(finding: &Finding) -> String {
    if finding.file.is_empty() {
        String::new()
    } else {
        format!("{}:{}", finding.file, finding.line)
    }
}
