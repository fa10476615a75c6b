use std::path::PathBuf;

use anyhow::Result;
use quell_engine::{FindOptions, Mode};
use quell_report::find::{Report, Shard};

use crate::baseline::Scope;
use crate::exit::Exit;
use crate::flags::Shared;
use crate::progress::Progress;
use crate::{find_report, project};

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
    #[arg(long = "static", conflicts_with_all = ["fix", "fail_under", "baseline", "badge"])]
    is_static: bool,
    /// Only the functions that changed since the merge-base with this git ref
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Do only part K of N, for `quell merge` to join
    #[arg(long, value_name = "K/N", value_parser = parse_shard, conflicts_with_all = ["baseline", "badge"])]
    shard: Option<(usize, usize)>,
    #[command(flatten)]
    report: find_report::Flags,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let baseline = args.report.baseline.load("find")?;
    let (project, paths) = project::open(&args.paths, shared)?;
    let scope = if args.diff.is_some() { Scope::Parts } else { Scope::of(project.root(), &paths) };
    let mode = mode(args.fix, args.is_static);
    let options = FindOptions { paths, mode, diff: args.diff, shard: args.shard, only: None };
    let found = Progress::during(shared, |on_event| project.find(&options, on_event))?;
    let shard =
        args.shard.map(|(index, count)| Shard { index, count, inputs: found.inputs.clone() });
    let report = Report { shard, ..Report::new(found) };
    find_report::print(&report, args.report.reporting.format, &project, shared)?;
    args.report.conclude(&report, baseline, &scope)
}

pub fn mode(fix: bool, is_static: bool) -> Mode {
    match (fix, is_static) {
        (true, _) => Mode::Fix,
        (_, true) => Mode::Static,
        _ => Mode::DryRun,
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()))
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or("write it as K/N with K from 1 to N, such as 2/4")
}
