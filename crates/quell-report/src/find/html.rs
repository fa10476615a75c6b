//! The report as one page: the score, files by open gaps, and their source with the evidence.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use minijinja::context;
use quell_core::Files;
use serde::Serialize;

use super::words::{self, Section, Tier};
use super::{Constraint, Report, Summary};

/// How many source lines stand before and after a constraint.
const CONTEXT: (u32, u32) = (6, 2);

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    gaps: usize,
    constraints: usize,
    prs: Option<usize>,
    shares: Vec<Share>,
    lines: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    number: u32,
    text: String,
    follows_gap: bool,
    marks: Vec<Mark<'a>>,
}

#[derive(Serialize)]
struct Mark<'a> {
    label: Label,
    rule: String,
    constraint: &'a Constraint,
}

#[derive(Serialize)]
struct Share {
    label: Label,
    count: usize,
}

#[derive(Serialize)]
struct Label {
    title: &'static str,
    meaning: &'static str,
    tone: &'static str,
}

/// `sources` gives the code to show around each constraint.
pub fn html(report: &Report, sources: &dyn Files) -> String {
    let by_file = report.constraints.chunk_by(|a, b| a.file == b.file);
    let mut files: Vec<_> = by_file.map(|constraints| file(constraints, sources)).collect();
    files.sort_by_key(|file| Reverse(file.gaps));
    let context = context! {
        report => context! { notices => report.notices, runner_errors => report.runner_errors },
        score => words::score(report),
        after_fix => words::score_after_fix(&report.summary),
        totals => words::totals(report),
        tone => match report.summary.prs.filter(|_| !report.lacks_verdicts()).map(Tier::of) {
            Some(Tier::Ready) => "good",
            Some(Tier::Review) => "warn",
            Some(Tier::Uncovered) => "bad",
            None => "plain",
        },
        shares => shares(&report.constraints),
        bugs => report.constraints.iter().filter(|it| it.contradicts_docs()).collect::<Vec<_>>(),
        files,
    };
    crate::html::render(include_str!("page.html"), context)
}

fn file<'a>(constraints: &'a [Constraint], sources: &dyn Files) -> File<'a> {
    let path = &constraints[0].file;
    let summary = Summary::of(constraints);
    File {
        path,
        gaps: summary.gaps(),
        constraints: constraints.len(),
        prs: summary.prs,
        shares: shares(constraints),
        lines: lines(constraints, &sources.read(path).unwrap_or_default()),
    }
}

fn lines<'a>(constraints: &'a [Constraint], source: &str) -> Vec<Line<'a>> {
    let texts: Vec<&str> = source.trim_start_matches('\u{feff}').lines().collect();
    let around = |line: u32| {
        let last = line.saturating_add(CONTEXT.1).min(texts.len() as u32);
        (line.saturating_sub(CONTEXT.0).max(1)..=last).chain([line])
    };
    let shown: BTreeSet<u32> = constraints.iter().flat_map(|it| around(it.line)).collect();
    let line = |&number: &u32| {
        let mut here: Vec<_> = constraints.iter().filter(|it| it.line == number).collect();
        here.sort_by_key(|it| (!it.is_gap(), Section::of(it)));
        let text = (number as usize).checked_sub(1).and_then(|index| texts.get(index));
        Line {
            number,
            text: text.copied().unwrap_or_default().to_owned(),
            follows_gap: number > 1 && !shown.contains(&(number - 1)),
            marks: here.into_iter().map(mark).collect(),
        }
    };
    shown.iter().map(line).collect()
}

fn mark(constraint: &Constraint) -> Mark<'_> {
    Mark { label: label(Section::of(constraint)), rule: words::rule(constraint), constraint }
}

fn shares(constraints: &[Constraint]) -> Vec<Share> {
    let sections = words::sections(constraints);
    sections.map(|(section, all)| Share { label: label(section), count: all.len() }).collect()
}

fn label(section: Section) -> Label {
    let tone = match section {
        Section::BrokenPromise => "bad",
        Section::Written | Section::Covered => "good",
        Section::Proven => "ready",
        Section::Scaffolded | Section::Flagged => "warn",
        Section::Unchecked | Section::Ignored => "plain",
    };
    Label { title: section.title(), meaning: section.meaning(), tone }
}
