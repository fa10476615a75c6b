//! The report for a terminal.

use anstyle::Style;
use quell_core::constraint::ReasonCode;
use quell_engine::Mode;

use super::words::{self, Section, Tier};
use super::{Constraint, Report};
use crate::sanitize;
use crate::style::{BAD, FAINT, GOOD, Length, STRONG, WARN, count, paint};

/// How many entries of each list a short report shows.
const SHOWN: usize = 10;
const TESTS_SHOWN: usize = 3;
const INDENT: &str = "      ";

pub fn text(report: &Report, length: Length) -> String {
    let mut parts: Vec<String> = words::sections(&report.constraints)
        .filter(|(_, constraints)| length == Length::Full || constraints.iter().any(needs_showing))
        .map(|(section, constraints)| list(section, &constraints, length))
        .collect();
    parts.extend([notices(report, length), files_written(report, length), ending(report)]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// A missing runner is named once, as an error.
fn needs_showing(constraint: &&Constraint) -> bool {
    Section::of(constraint) != Section::Covered && constraint.code() != Some(ReasonCode::NoRunner)
}

fn style_of(section: Section) -> Style {
    match section {
        Section::BrokenPromise => BAD,
        Section::Written | Section::Proven | Section::Covered => GOOD,
        Section::Scaffolded | Section::Flagged => WARN,
        Section::Unchecked | Section::Ignored => STRONG,
    }
}

fn list(section: Section, constraints: &[&Constraint], length: Length) -> String {
    // Bugs are never hidden, and a static run has nothing else to show.
    let is_whole = matches!(section, Section::BrokenPromise | Section::Unchecked);
    let (shown, more) = if is_whole { Length::Full } else { length }.cut(constraints, SHOWN);
    let title = paint(style_of(section), format!("{} ({})", section.title(), constraints.len()));
    let mut text = format!("{title}  {}\n", section.meaning());
    for (at, constraint) in shown.iter().enumerate() {
        text += &headline(section, constraint);
        let is_repeat = at > 0 && shown[at - 1].reason == constraint.reason;
        match &constraint.reason {
            Some(_) if is_repeat => text += &faint("for the same reason"),
            Some(reason) => text += &sanitize::block(&reason.message, INDENT),
            None => {}
        }
        let (tests, others) = constraint.tests.split_at(constraint.tests.len().min(TESTS_SHOWN));
        text.extend(tests.iter().map(|test| faint(&words::test(test))));
        if !others.is_empty() {
            text += &faint(&format!("and {}", count(others.len(), "other test")));
        }
    }
    text + &more
}

pub(super) fn headline(section: Section, constraint: &Constraint) -> String {
    let aside = match section {
        Section::Unchecked => format!("{} {}", words::wire_name(constraint.kind), constraint.id),
        _ => constraint.id.clone(),
    };
    format!(
        "  {} {}  {}  {}\n",
        paint(style_of(section), section.mark()),
        paint(STRONG, sanitize::line(&words::place(constraint))),
        sanitize::line(&words::rule(constraint)),
        paint(FAINT, sanitize::line(&format!("[{aside}]"))),
    )
}

fn faint(detail: &str) -> String {
    format!("{INDENT}{}\n", paint(FAINT, sanitize::line(detail)))
}

fn notices(report: &Report, length: Length) -> String {
    if report.notices.is_empty() {
        return String::new();
    }
    let (shown, more) = length.cut(&report.notices, SHOWN);
    let mut text = paint(WARN, format!("NOTES ({})", report.notices.len())) + "\n";
    for notice in shown {
        let notice = words::notice(notice);
        let (first, rest) = notice.split_once('\n').unwrap_or((&notice, ""));
        text += &format!("  ! {}\n", sanitize::line(first));
        text += &sanitize::block(rest, INDENT);
    }
    text + &more
}

fn files_written(report: &Report, length: Length) -> String {
    if report.files_written.is_empty() {
        return String::new();
    }
    let (shown, more) = length.cut(&report.files_written, SHOWN);
    let files: String = shown.iter().map(|file| format!("  {}\n", sanitize::line(file))).collect();
    format!("Wrote {}:\n{files}{more}", count(report.files_written.len(), "file"))
}

fn ending(report: &Report) -> String {
    let summary = &report.summary;
    let mut text = String::new();
    if report.mode == Mode::DryRun && summary.proven + summary.scaffolded > 0 {
        text += "Nothing was changed. Add --fix to write the tests.\n";
    }
    if summary.gaps() + summary.written > 0 && !report.lacks_verdicts() {
        text += &paint(FAINT, "`quell explain ID` shows the evidence for the [ID] on a line.");
        text += "\n";
    }
    let style = match summary.prs.map(Tier::of) {
        Some(Tier::Ready) => GOOD,
        Some(Tier::Review) => WARN,
        Some(Tier::Uncovered) => BAD,
        None => STRONG,
    };
    let after_fix = words::score_after_fix(summary).map(|score| format!(" ({score})"));
    let score = paint(style, words::score(report)) + &after_fix.unwrap_or_default();
    format!("{text}{}\n{score}\n", words::totals(report))
}
