use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::baseline::Scope;
use crate::exit::Exit;
use crate::flags::Shared;
use crate::{find_report, project};

/// Join the reports of `quell find --shard` into one
#[derive(clap::Args)]
pub struct Args {
    /// The JSON report of every shard
    #[arg(value_name = "REPORT", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    report: find_report::Flags,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let baseline = args.report.baseline.load("find")?;
    let shards: Vec<_> = args.shards.iter().map(read).collect::<Result<_>>()?;
    let report = quell_report::find::merge(&shards)?;
    let (project, _) = project::open(&[], shared)?;
    find_report::print(&report, args.report.reporting.format, &project, shared)?;
    args.report.conclude(&report, baseline, &Scope::Parts)
}

fn read(path: &PathBuf) -> Result<(String, String)> {
    let name = path.display().to_string();
    let json = fs::read_to_string(path).map_err(|error| anyhow!("cannot read {name}: {error}"))?;
    Ok((name, json))
}
