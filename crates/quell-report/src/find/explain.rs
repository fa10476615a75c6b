//! One constraint with all of its evidence, for a terminal.

use super::text::headline;
use super::words::{self, Section};
use super::{Constraint, Evidence, GateResult, Verdict};
use crate::sanitize;
use crate::style::{self, BAD, GOOD, STRONG, WARN, paint};

pub fn explain(constraint: &Constraint) -> String {
    let section = Section::of(constraint);
    let kind = words::wire_name(constraint.kind);
    let mut text = format!("{} {kind}: {}\n", paint(STRONG, section.title()), section.meaning());
    text += &headline(section, constraint);
    text.extend(constraint.reason.iter().map(|reason| sanitize::block(&reason.message, "    ")));
    for (at, shown) in constraint.evidence.iter().enumerate() {
        text +=
            &evidence(shown, at > 0 && constraint.evidence[at - 1].test_code == shown.test_code);
    }
    if !constraint.gates.is_empty() {
        text += &format!("\n{}\n", paint(STRONG, "Gates"));
        let width = constraint.gates.iter().map(|result| result.gate.len()).max().unwrap_or(0);
        text.extend(constraint.gates.iter().map(|result| gate(result, width)));
    }
    text
}

fn evidence(evidence: &Evidence, repeats_test: bool) -> String {
    let title = sanitize::line(&format!("When {}:", evidence.violation));
    let mut text = format!("\n{}\n", paint(STRONG, title));
    text += &style::diff(&evidence.diff, "    ");
    text += &match &evidence.caught_by {
        Some(test) => format!("  {} fails.\n", sanitize::line(&words::test(test))),
        None => "  No test is known to fail.\n".to_owned(),
    };
    if let Some(code) = evidence.test_code.as_ref().filter(|_| !repeats_test) {
        text += &format!("\n{}", sanitize::block(code.trim_matches(['\r', '\n']), "    "));
    }
    text
}

fn gate(result: &GateResult, width: usize) -> String {
    let mark = match result.verdict {
        Verdict::Pass => paint(GOOD, '✔'),
        Verdict::Fail => paint(BAD, '✖'),
        Verdict::Inconclusive => paint(WARN, '?'),
    };
    let line = format!("{:width$}  {}", result.gate, result.evidence);
    format!("  {mark} {}\n", sanitize::line(&line))
}
