//! `quell verify`: runs wrong code against the tests.

use std::path::PathBuf;

use anyhow::{Result, bail};
use quell_engine::{MutantVerdict, Notice, Proof, VerifyOptions, VerifyReport};
use quell_gate_diff::{Change, Outcome};
use quell_report::findings::Report;
use quell_report::style::count;
use serde_json::json;

use crate::baseline::{self, Scope};
use crate::exit::Exit;
use crate::flags::{Reporting, Shared};
use crate::progress::Progress;
use crate::{findings_report, output, project};

/// The verdicts that count neither for nor against the tests.
const OTHER_VERDICTS: [(MutantVerdict, &str); 4] = [
    (MutantVerdict::TimedOut, "timed out"),
    (MutantVerdict::Crashed, "crashed"),
    (MutantVerdict::Errored, "errored"),
    (MutantVerdict::Inconclusive, "inconclusive"),
];

/// Run wrong versions of the code against the tests, and show what they miss
#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: every test]
    #[arg(value_name = "TEST_PATH")]
    paths: Vec<PathBuf>,
    /// Only the tests that are new or changed since the merge-base with this git ref
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Exit with 1 when under N percent of the mutants are caught
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    fail_under: Option<u8>,
    #[command(flatten)]
    baseline: baseline::Flags,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let baseline = args.baseline.load("verify")?;
    let (project, paths) = project::open(&args.paths, shared)?;
    let scope = if args.diff.is_some() { Scope::Parts } else { Scope::of(project.root(), &paths) };
    let options = VerifyOptions { paths, diff: args.diff };
    let verified = Progress::during(shared, |progress| project.verify(&options, progress))?;
    let report = report(&verified, args.fail_under);
    findings_report::print(&report, args.reporting.format, project.root(), shared)?;
    if !verified.runner_errors.is_empty() {
        verified.runner_errors.iter().for_each(|error| output::error(error));
        return Ok(Exit::Error);
    }
    if verified.lacks_verdicts {
        bail!("nothing could be verified\nThe notes of the report say why.");
    }
    let fails = match baseline {
        Some(baseline) => {
            baseline.has_new_failures(&report, &scope)?
                || missed_threshold(&verified, args.fail_under).is_some()
        }
        None => !report.ok,
    };
    Ok(if fails { Exit::Failed } else { Exit::Success })
}

fn missed_threshold(verified: &VerifyReport, fail_under: Option<u8>) -> Option<u8> {
    fail_under.filter(|&least| verified.score().is_some_and(|score| score < least.into()))
}

pub fn report(verified: &VerifyReport, fail_under: Option<u8>) -> Report<'_> {
    let failing = verified.findings.iter().filter(|finding| finding.fails(false)).count();
    let (caught, survived) =
        (verified.count(MutantVerdict::Caught), verified.count(MutantVerdict::Survived));
    let least = missed_threshold(verified, fail_under);
    let tests = count(verified.tests, "test");
    let tally = match verified.score() {
        Some(score) => {
            format!("{tests} caught {caught} of {}, {score}%", count(caught + survived, "mutant"))
        }
        None => format!("no mutant was judged with {tests}"),
    };
    let is_complete = verified.runner_errors.is_empty() && !verified.lacks_verdicts;
    let headline = match (failing, least) {
        (0, None) if is_complete => format!("Verify passed: {tally}"),
        (0, None) => format!("Verify is incomplete: {tally}"),
        (0, Some(least)) => format!("Verify failed: {tally}, under the required {least}%"),
        (1, _) => format!("Verify failed: 1 test proves nothing; {tally}"),
        _ => format!("Verify failed: {failing} tests prove nothing; {tally}"),
    };

    let mut summary = json!({ "tests": verified.tests, "score": verified.score(), "caught": caught, "survived": survived });
    let mut notes: Vec<String> = verified.notices.iter().map(note).collect();
    for (verdict, label) in OTHER_VERDICTS {
        summary[label.replace(' ', "_")] = verified.count(verdict).into();
        if let Some(first) = verified.mutants.iter().find(|mutant| mutant.verdict == verdict) {
            notes.push(format!(
                "Left out of the score as {label}: {}, the first at {}:{} ({})",
                count(verified.count(verdict), "mutant"),
                first.file,
                first.line,
                first.reason.as_deref().unwrap_or(label),
            ));
        }
    }
    let extra = [("summary".to_owned(), summary), ("mutants".to_owned(), json!(verified.mutants))];
    Report {
        command: "verify",
        headline,
        ok: failing == 0 && least.is_none() && is_complete,
        findings: &verified.findings,
        notes,
        extra: extra.into_iter().collect(),
        ..Report::default()
    }
}

/// Adds what `gate --prove` finds to the gate's outcome, and gives the notes for its report.
pub fn prove(change: &Change, outcome: &mut Outcome, shared: &Shared) -> Result<Vec<String>> {
    let (project, _) = project::open(&[], shared)?;
    let Proof { tests, caught, lost, notices, .. } =
        Progress::during(shared, |progress| project.prove(change, outcome, progress))?;
    let tally = format!(
        "The base's version of {} caught {}; the suite now misses {lost} of them.",
        count(tests, "changed test"),
        count(caught, "mutant"),
    );
    Ok(std::iter::once(tally).chain(notices.iter().map(note)).collect())
}

fn note(Notice { file, message }: &Notice) -> String {
    file.as_ref().map_or_else(|| message.clone(), |file| format!("{file}: {message}"))
}
