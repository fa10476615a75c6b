//! Printing a report of constraints, and the exit code that it earns.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use quell_engine::Project;
use quell_report::baseline::Entry;
use quell_report::find::{self, Constraint, Report, Summary};
use quell_report::findings::Checkout;

use crate::baseline::{self, Loaded, Scope};
use crate::exit::Exit;
use crate::findings_report::checkout_prefix;
use crate::flags::{Format, Reporting, Shared};
use crate::output;

#[derive(clap::Args)]
#[group(id = "find_report_flags")]
pub struct Flags {
    /// Exit with 1 when the score is under N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    fail_under: Option<u8>,
    #[command(flatten)]
    pub baseline: baseline::Flags,
    /// Also write the score to this file, as an SVG badge
    #[arg(long, value_name = "FILE")]
    badge: Option<PathBuf>,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn print(report: &Report, format: Format, project: &Project, shared: &Shared) -> Result<()> {
    let read = |path: &str| project.files().read(path);
    let checkout = || Checkout { prefix: checkout_prefix(project.root()), read: &read };
    let rendered = match format {
        Format::Text => find::text(report, shared.length()),
        Format::Json => report.json(),
        Format::Sarif => find::sarif(report, &checkout()),
        Format::Github => {
            output::job_summary(&find::markdown(report));
            find::github(report, &checkout())
        }
        Format::Junit => find::junit(report),
        Format::Markdown => find::markdown(report),
        Format::Html => find::html(report, project.files()),
    };
    output::report(format, &rendered)
}

impl Flags {
    /// What follows the printing. An incomplete run updates no badge and no baseline.
    pub fn conclude(
        &self,
        report: &Report,
        baseline: Option<Loaded>,
        scope: &Scope,
    ) -> Result<Exit> {
        if !report.runner_errors.is_empty() {
            report.runner_errors.iter().for_each(|error| output::error(error));
            return Ok(Exit::Error);
        }
        if report.shard.is_none() && report.lacks_verdicts() {
            bail!("no constraint could be judged\nEach is flagged with what stopped it.");
        }
        if let Some(path) = &self.badge {
            quell_engine::write_whole(path, find::badge(report).as_bytes())
                .map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?;
        }
        let Some(mut baseline) = baseline else {
            return Ok(check_score("PRS", report.summary, self.fail_under.unwrap_or(0)));
        };
        let gaps: Vec<_> =
            report.constraints.iter().filter_map(Constraint::baseline_entry).collect();
        baseline.update(&gaps, scope)?;
        let is_known = |gap: Entry| baseline.knows(&gap);
        let counted =
            || report.constraints.iter().filter(|it| !it.baseline_entry().is_some_and(is_known));
        if let Some(least) = self.fail_under {
            return Ok(check_score(
                "Without the baseline's gaps, PRS",
                Summary::of(counted()),
                least,
            ));
        }
        let new: Vec<_> = counted().filter_map(Constraint::baseline_entry).collect();
        baseline::name_new(&new);
        Ok(if new.is_empty() { Exit::Success } else { Exit::Failed })
    }
}

fn check_score(name: &str, summary: Summary, least: u8) -> Exit {
    match summary.prs {
        Some(prs) if prs < least.into() => {
            output::note(&format!("{name} {prs} is under the required {least}."));
            Exit::Failed
        }
        _ => Exit::Success,
    }
}
