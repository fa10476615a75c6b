//! `quell review`: says what bad code would pass.

use std::path::PathBuf;

use anyhow::Result;
use quell_engine::{ReviewOptions, ReviewReport};
use quell_report::findings::Report;
use quell_report::style::count;
use serde_json::json;

use crate::baseline::{self, Scope};
use crate::exit::Exit;
use crate::flags::{Reporting, Shared};
use crate::{findings_report, project};

/// How many new findings, and how many fixed ones, are named in the notes.
const NAMED: usize = 20;

/// Say what bad code would pass a test or its description, running nothing
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders of tests or gate("…") calls [default: the whole project]
    paths: Vec<PathBuf>,
    /// Review this description of a test; may be repeated
    #[arg(long = "gate", value_name = "TEXT")]
    gates: Vec<String>,
    /// Fail when there are more weaknesses than this, leaving out those of any baseline
    #[arg(long, value_name = "N")]
    max_weaknesses: Option<usize>,
    #[command(flatten)]
    baseline: baseline::Flags,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let baseline = args.baseline.load("review")?;
    let (project, paths) = project::open(&args.paths, shared)?;
    let has_files = !paths.is_empty() || args.gates.is_empty();
    let scope = if has_files { Scope::of(project.root(), &paths) } else { Scope::Parts };
    let reviewed = project.review(&ReviewOptions { paths, gates: args.gates })?;
    let report = report(&reviewed, args.max_weaknesses);
    findings_report::print(&report, args.reporting.format, project.root(), shared)?;
    let fails = match baseline {
        Some(baseline) => {
            baseline.count_new(report.findings.iter(), &scope)? > args.max_weaknesses.unwrap_or(0)
        }
        None => !report.ok,
    };
    Ok(if fails { Exit::Failed } else { Exit::Success })
}

pub fn report(reviewed: &ReviewReport, max_weaknesses: Option<usize>) -> Report<'_> {
    let ReviewReport { findings, reviewed: tests, new, fixed, .. } = reviewed;
    let found = match findings.len() {
        0 => "no known weakness".to_owned(),
        1 => "1 weakness".to_owned(),
        many => format!("{many} weaknesses"),
    };
    let headline = format!(
        "Review: {found} in {}; {} new, {} fixed",
        count(*tests, "test"),
        new.len(),
        fixed.len()
    );
    let name = |state: &str, file: &str, test: &str, rule: &str| {
        format!("{state}: {file}{}{test} ({rule})", if file.is_empty() { "" } else { " :: " })
    };
    let mut notes = reviewed.notes.clone();
    // When all are new, the list above has said so.
    let added = findings.iter().filter(|it| new.len() < findings.len() && new.contains(&it.id));
    notes.extend(
        added
            .take(NAMED)
            .map(|it| name("New", &it.file, it.test.as_deref().unwrap_or_default(), it.rule.id)),
    );
    notes.extend(fixed.iter().take(NAMED).map(|it| name("Fixed", &it.file, &it.test, &it.rule)));
    let summary = json!({ "reviewed": tests, "weaknesses": findings.len(), "new": new.len(), "fixed": fixed.len() });
    let extra = [("summary", summary), ("new", json!(new)), ("fixed", json!(fixed))];
    let ok = max_weaknesses.is_none_or(|most| findings.len() <= most);
    Report {
        command: "review",
        headline,
        ok,
        is_strict: !ok,
        findings,
        notes,
        extra: extra.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
    }
}
