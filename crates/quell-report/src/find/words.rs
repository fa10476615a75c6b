//! The wording and order that all formats share.

use quell_core::constraint::Outcome;
use quell_core::runner::TestId;
use serde::Serialize;

use super::{Constraint, Notice, Report, Summary};
use crate::style::count;

/// A part of a report. Constraints are sorted into these by what the reader has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    BrokenPromise,
    Written,
    Proven,
    Scaffolded,
    Flagged,
    Unchecked,
    Ignored,
    Covered,
}

impl Section {
    pub fn of(constraint: &Constraint) -> Self {
        match constraint.outcome {
            _ if constraint.contradicts_docs() => Self::BrokenPromise,
            Outcome::Written => Self::Written,
            Outcome::Proven => Self::Proven,
            Outcome::Scaffolded => Self::Scaffolded,
            Outcome::Flagged => Self::Flagged,
            Outcome::Unchecked => Self::Unchecked,
            Outcome::Ignored => Self::Ignored,
            Outcome::Covered => Self::Covered,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::BrokenPromise => "BUG FOUND",
            Self::Written => "WRITTEN",
            Self::Proven => "PROVEN",
            Self::Scaffolded => "SCAFFOLDED",
            Self::Flagged => "FLAGGED",
            Self::Unchecked => "UNCHECKED",
            Self::Ignored => "IGNORED",
            Self::Covered => "COVERED",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::BrokenPromise => "the code does not do what its docs promise",
            Self::Written => "a new test passes now, and fails when the rule is broken",
            Self::Proven => "no test notices a break, and --fix writes one that does",
            Self::Scaffolded => "no test notices a break, and a person has to finish one",
            Self::Flagged => "needs a decision before it can be proven",
            Self::Unchecked => "read from the code; nothing was run",
            Self::Ignored => "left out of the score by a comment",
            Self::Covered => "an existing test notices a break",
        }
    }

    pub fn mark(self) -> char {
        match self {
            Self::BrokenPromise => '✖',
            Self::Written | Self::Covered => '✔',
            Self::Proven => '+',
            Self::Scaffolded => '○',
            Self::Flagged => '⚑',
            Self::Unchecked | Self::Ignored => '·',
        }
    }
}

/// The sections that have anything in them, the most urgent first.
pub fn sections(constraints: &[Constraint]) -> impl Iterator<Item = (Section, Vec<&Constraint>)> {
    let mut sections = std::collections::BTreeMap::<_, Vec<_>>::new();
    for constraint in constraints {
        sections.entry(Section::of(constraint)).or_default().push(constraint);
    }
    sections.into_iter()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Ready,
    Review,
    Uncovered,
}

impl Tier {
    pub fn of(prs: usize) -> Self {
        match prs {
            80.. => Self::Ready,
            60.. => Self::Review,
            _ => Self::Uncovered,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Ready => "Production Ready",
            Self::Review => "Review Needed",
            Self::Uncovered => "Edge Cases Uncovered",
        }
    }
}

/// "PRS 72/100, Review Needed".
pub fn score(report: &Report) -> String {
    match report.summary.prs {
        _ if report.lacks_verdicts() => "PRS not measured, as nothing could be judged".to_owned(),
        Some(prs) => format!("PRS {prs}/100, {}", Tier::of(prs).label()),
        None if report.summary.unchecked > 0 => "PRS not measured, as nothing was run".to_owned(),
        None => "PRS not measured, as there is no constraint to judge".to_owned(),
    }
}

/// "90/100 with --fix", where that would add tests.
pub fn score_after_fix(summary: &Summary) -> Option<String> {
    let prs = summary.prs_after_fix.filter(|_| summary.proven > 0)?;
    Some(format!("{prs}/100 with --fix"))
}

/// "9 constraints in 2 source files: 5 covered, 4 written".
pub fn totals(report: &Report) -> String {
    let Summary { covered, proven, written, scaffolded, flagged, ignored, unchecked, .. } =
        report.summary;
    let numbers = [covered, written, proven, scaffolded, flagged, ignored, unchecked];
    let names = ["covered", "written", "proven", "scaffolded", "flagged", "ignored", "unchecked"];
    let present = numbers.iter().zip(names).filter(|(number, _)| **number > 0);
    let bugs = report.constraints.iter().filter(|it| it.contradicts_docs()).count();
    let part = |(number, name)| match name {
        "scaffolded" if bugs > 0 => format!("{number} {name} (with {})", count(bugs, "bug")),
        _ => format!("{number} {name}"),
    };
    let parts: Vec<_> = present.map(part).collect();
    let scope = match &report.shard {
        Some(shard) => format!("shard {}/{}", shard.index, shard.count),
        None => count(report.files_read, "source file"),
    };
    let colon = if parts.is_empty() { "" } else { ": " };
    let constraints = count(report.constraints.len(), "constraint");
    format!("{constraints} in {scope}{colon}{}", parts.join(", "))
}

/// "charge: amount must be greater than 0".
pub fn rule(constraint: &Constraint) -> String {
    match constraint.function.as_str() {
        "" => constraint.description.clone(),
        function => format!("{function}: {}", constraint.description),
    }
}

pub fn place(constraint: &Constraint) -> String {
    format!("{}:{}", constraint.file, constraint.line)
}

pub fn test(test: &TestId) -> String {
    format!("{} :: {}", test.file, test.name)
}

/// What JSON calls an enum's case.
pub fn wire_name(case: impl Serialize) -> String {
    let json = serde_json::to_value(case).unwrap_or_default();
    json.as_str().unwrap_or_default().to_owned()
}

pub fn notice(notice: &Notice) -> String {
    match &notice.file {
        Some(file) => format!("{file}: {}", notice.message),
        None => notice.message.clone(),
    }
}
