//! `quell gate`: fails when a change weakened the tests.

use std::path::Path;

use anyhow::Result;
use quell_core::finding::Severity;
use quell_gate_diff::{Change, Outcome};
use quell_report::findings::Report;

use crate::exit::Exit;
use crate::findings_report;
use crate::flags::{Reporting, Shared};

/// Fail when a change weakened the tests
#[derive(clap::Args)]
pub struct Args {
    /// Compare with the merge-base of this and HEAD [default: the default branch]
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Judge this commit in place of the working tree
    #[arg(long, value_name = "REF")]
    head: Option<String>,
    /// Fail on review items too
    #[arg(long)]
    strict: bool,
    /// Also run the base's version of each changed test, and fail on wrong code that only it catches
    #[arg(long, conflicts_with = "head")]
    prove: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let change = Change::open(Path::new("."), args.diff.as_deref(), args.head.as_deref())?;
    let mut outcome = change.judge(&quell_engine::test_readers(), shared.jobs)?;
    let notes =
        if args.prove { super::verify::prove(&change, &mut outcome, shared)? } else { Vec::new() };
    let mut report = report(&change, &outcome, args.strict);
    report.notes.extend(notes);
    findings_report::print(&report, args.reporting.format, change.root(), shared)?;
    Ok(if report.ok { Exit::Success } else { Exit::Weakened })
}

pub fn report<'a>(change: &Change, outcome: &'a Outcome, strict: bool) -> Report<'a> {
    let (findings, is_strict) = (&outcome.findings, strict || outcome.strict);
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let failing = findings.iter().filter(|finding| finding.fails(is_strict)).count();
    let files = format!("{} changed test file(s)", outcome.test_files);
    let headline = match (failing, count(Severity::Review)) {
        (0, 0) if count(Severity::Waived) > 0 => {
            format!("Gate passed: {} waived in {files}", count(Severity::Waived))
        }
        (0, 0) => format!("Gate passed: nothing weakened in {files}"),
        (0, review) => format!("Gate passed: {review} item(s) to review in {files}"),
        _ => format!("Gate failed: {failing} issue(s) in {files}"),
    };
    let commit = change.base_commit();
    let notes =
        vec![format!("Compared with {} at its merge-base, {}.", change.base_name(), &commit[..10])];
    let extra = [
        ("base", serde_json::json!({ "ref": change.base_name(), "commit": commit })),
        ("changed_test_files", outcome.test_files.into()),
    ];
    let extra = extra.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Report { command: "gate", headline, ok: failing == 0, is_strict, findings, notes, extra }
}
