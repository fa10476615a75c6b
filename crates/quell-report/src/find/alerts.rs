//! Gaps as findings, which is how SARIF and annotations take them.

use quell_core::constraint::Outcome;
use quell_core::finding::{Finding, Rule, Severity};

use super::words::{self, Section};
use super::{Constraint, Report};
use crate::findings::{self, Checkout};

pub static RULES: &[&Rule] = &[&CONTRADICTS_DOCS, &UNTESTED, &UNJUDGED];

static CONTRADICTS_DOCS: Rule = Rule {
    id: "contradicts-docs",
    command: "find",
    severity: Severity::Error,
    summary: "The code does not do what its docs promise.",
    explanation: "The docs state a rule, such as a bound or an error, and a real call broke it. \
        Whoever trusts the docs will meet a bug.",
    help: "Make the code keep the promise, or correct the docs.",
};

static UNTESTED: Rule = Rule {
    id: "untested-constraint",
    command: "find",
    severity: Severity::Review,
    summary: "No test would notice if this rule were broken.",
    explanation: "No test reaches the rule, or those that do still pass when it is removed or \
        its bound moves by one.",
    help: "Run `quell find --fix`, which writes a proven test, or a scaffold for you to finish.",
};

static UNJUDGED: Rule = Rule {
    id: "unjudged-constraint",
    command: "find",
    severity: Severity::Review,
    summary: "This rule could not be tested safely or surely.",
    explanation: "Reaching the rule has a side effect, its file does not load, or a trial gave no \
        verdict. It counts as a gap, since nothing shows that a test pins it.",
    help: "Remove the cause, or put `quell-ignore: REASON` in a comment at the rule.",
};

pub fn sarif(report: &Report, checkout: &Checkout) -> String {
    render(report, checkout, findings::sarif)
}

pub fn github(report: &Report, checkout: &Checkout) -> String {
    render(report, checkout, findings::github)
}

fn render(
    report: &Report,
    checkout: &Checkout,
    format: fn(&findings::Report, &Checkout) -> String,
) -> String {
    let mut gaps: Vec<_> = report.constraints.iter().filter(|it| it.is_gap()).collect();
    // GitHub shows only the first few annotations.
    gaps.sort_by_key(|gap| Section::of(gap));
    let alerts = findings::Report {
        command: "find",
        headline: format!("{}\n{}", words::totals(report), words::score(report)),
        findings: &gaps.into_iter().map(finding).collect::<Vec<_>>(),
        notes: report.notices.iter().map(words::notice).collect(),
        ..findings::Report::default()
    };
    format(&alerts, checkout)
}

fn finding(gap: &Constraint) -> Finding {
    let rule = match gap.outcome {
        _ if gap.contradicts_docs() => &CONTRADICTS_DOCS,
        Outcome::Flagged => &UNJUDGED,
        _ => &UNTESTED,
    };
    let reason = gap.reason.as_ref().map(|it| format!("\n{}", it.message)).unwrap_or_default();
    let message = format!("{}\n{}{reason}", words::rule(gap), rule.summary);
    Finding { id: gap.id.clone(), ..Finding::new(rule, &gap.file, gap.line, message) }
}
