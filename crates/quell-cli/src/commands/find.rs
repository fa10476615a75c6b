use std::path::PathBuf;

use anyhow::{Result, bail};
use quell_engine::{FindOptions, Mode};
use quell_report::find::{self, Report};
use quell_report::style::Length;

use crate::exit::Exit;
use crate::flags::{Format, Reporting, Shared};
use crate::progress::Progress;
use crate::{output, project};

/// Find the rules that no test pins, and prove tests for them
#[derive(clap::Args)]
pub struct Args {
    /// Source files or folders [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the proven tests and the scaffolds. Without it, no project file changes
    #[arg(long)]
    fix: bool,
    /// List the constraints, and run nothing
    #[arg(long = "static", conflicts_with_all = ["fix", "fail_under"])]
    is_static: bool,
    /// Only the functions that changed since the merge-base with this git ref
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Do only part K of N, for `quell merge` to join
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Exit with 1 when the score is under N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    fail_under: Option<u8>,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let (project, paths) = project::open(&args.paths, shared)?;
    let mode = match (args.fix, args.is_static) {
        (true, _) => Mode::Fix,
        (_, true) => Mode::Static,
        _ => Mode::DryRun,
    };
    let options =
        FindOptions { paths, mode, diff: args.diff, shard: args.shard, ..FindOptions::default() };
    let progress = Progress::new(shared);
    let report = Report::new(project.find(&options, &|event| progress.show(event))?);
    drop(progress);

    let format = args.reporting.format;
    let rendered = match format {
        Format::Text => {
            find::text(&report, if shared.verbose { Length::Full } else { Length::Short })
        }
        Format::Json => report.json(),
        _ => bail!("`find` prints text or json"),
    };
    output::report(format, &rendered)?;

    if !report.runner_errors.is_empty() {
        report.runner_errors.iter().for_each(|error| output::error(error));
        return Ok(Exit::Error);
    }
    if report.lacks_verdicts() {
        bail!("no constraint could be judged\nThe reasons are with the flagged constraints.");
    }
    match (report.summary.prs, args.fail_under) {
        (Some(prs), Some(least)) if prs < least.into() => {
            output::note(&format!("PRS {prs} is under the required {least}."));
            Ok(Exit::Failed)
        }
        _ => Ok(Exit::Success),
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()))
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or("write it as K/N with K from 1 to N, such as 2/4")
}
