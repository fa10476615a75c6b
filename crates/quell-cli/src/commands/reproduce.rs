use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use quell_engine::ReproduceOptions;
use quell_report::find::{self, Report};

use crate::exit::Exit;
use crate::flags::{Format, Reporting, Shared};
use crate::progress::Progress;
use crate::{find_report, output, project};

/// Write a test that fails until a bug is fixed
#[derive(clap::Args)]
pub struct Args {
    /// The bug, as in "split_total(10, 4) returns 2 but should be 2.5", or a traceback; - reads it from stdin
    #[arg(value_name = "TEXT")]
    text: String,
    /// The source file that the bug is in
    #[arg(long, value_name = "SOURCE")]
    file: Option<PathBuf>,
    /// Show the test, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let text = if args.text == "-" {
        io::read_to_string(io::stdin()).context("cannot read the bug from stdin")?
    } else {
        args.text
    };
    let (project, mut paths) = project::open(args.file.as_slice(), shared)?;
    let options = ReproduceOptions { report: text, file: paths.pop(), write: !args.dry_run };
    let report = Report::new(Progress::during(shared, |show| project.reproduce(&options, show))?);
    match args.reporting.format {
        Format::Text => output::text(&find::reproduction(&report))?,
        format => find_report::print(&report, format, &project, shared)?,
    }
    Ok(if report.reproduced().is_some() { Exit::Success } else { Exit::Failed })
}
