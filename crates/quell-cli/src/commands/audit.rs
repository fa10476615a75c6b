//! `quell audit`: admits or rejects existing tests by their shape.

use std::path::PathBuf;

use anyhow::Result;
use quell_engine::{AuditOptions, AuditReport};
use quell_report::findings::Report;
use quell_report::style::count;
use serde_json::json;

use crate::baseline::{self, Scope};
use crate::exit::Exit;
use crate::flags::{Reporting, Shared};
use crate::{findings_report, project};

/// Admit or reject existing tests by their shape, running nothing
#[derive(clap::Args)]
pub struct Args {
    /// Test files and folders [default: the whole project]
    paths: Vec<PathBuf>,
    /// Ask that each write be confirmed from two angles, and fail on review items
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    baseline: baseline::Flags,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let baseline = args.baseline.load("audit")?;
    let (project, paths) = project::open(&args.paths, shared)?;
    let scope = Scope::of(project.root(), &paths);
    let audited = project.audit(&AuditOptions { paths, strict: args.strict })?;
    let report = report(&audited);
    findings_report::print(&report, args.reporting.format, project.root(), shared)?;
    let fails = match baseline {
        Some(baseline) => baseline.has_new_failures(&report, &scope)?,
        None => !report.ok,
    };
    Ok(if fails { Exit::Failed } else { Exit::Success })
}

pub fn report(audited: &AuditReport) -> Report<'_> {
    let (audit, ok) = (&audited.audit, audited.is_ok());
    let tally = audit.tally;
    let others = [
        (tally.rejected, "rejected"),
        (tally.undetermined, "undetermined"),
        (tally.skipped, "skipped"),
        (tally.out_of_scope, "out of scope"),
    ];
    let others: String = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, end)| format!(", {count} {end}"))
        .collect();
    let verdict = if ok { "passed" } else { "failed" };
    let headline = match tally.total() {
        0 if ok => "Audit found no tests".to_owned(),
        total => format!(
            "Audit {verdict}: {} of {} admitted{others}",
            tally.admitted,
            count(total, "test")
        ),
    };
    let extra = [("summary", json!(tally)), ("admitted", json!(audit.admitted))];
    Report {
        command: "audit",
        headline,
        ok,
        is_strict: audited.is_strict,
        findings: &audit.findings,
        extra: extra.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        ..Report::default()
    }
}
