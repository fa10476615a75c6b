//! Benchmarks, one file for each case. A case prints its own figures.

mod audit;
mod gate;
mod javascript;
mod php;
mod python;
mod scale;
mod usage;
mod verify;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{shell, tools};

/// A case is given the release binary and an empty folder outside the workspace.
type Case = fn(quell: &Path, scratch: &Path) -> Result<()>;

#[rustfmt::skip]
const CASES: &[(&str, Case)] = &[
    ("gate", gate::run),
    ("python", python::run),
    ("verify-mutmut", verify::beside_mutmut),
    ("verify-stryker", verify::beside_stryker),
    ("javascript", javascript::run),
    ("php", php::run),
    ("audit", audit::run),
    ("scale-python", scale::python),
    ("scale-javascript", scale::javascript),
    ("scale-php", scale::php),
];

/// Time the release binary, beside its peers where it has any
#[derive(clap::Args)]
pub struct Args {
    /// Only the cases whose names start with this
    filter: Option<String>,
    /// Time this binary, and build none
    #[arg(long, value_name = "PATH")]
    quell: Option<std::path::PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let filter = args.filter.unwrap_or_default();
    let chosen: Vec<_> = CASES.iter().filter(|(name, _)| name.starts_with(&filter)).collect();
    let names: Vec<_> = CASES.iter().map(|(name, _)| *name).collect();
    ensure!(!chosen.is_empty(), "no case matches `{filter}`; there are: {}", names.join(", "));
    tools::install()?;
    let quell = match args.quell {
        Some(path) => path.canonicalize()?,
        None => shell::build_quell("release")?,
    };
    for (name, case) in chosen {
        println!("\n## {name}");
        case(&quell, tempfile::Builder::new().prefix("quell-bench-").tempdir()?.path())?;
    }
    Ok(())
}

/// The median wall time of `runs` silent runs, after one to warm up. Each must exit with `code`.
fn median_time(command: &mut Command, code: i32, runs: usize) -> Result<Duration> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut times = Vec::new();
    for _ in 0..=runs {
        let start = Instant::now();
        let status = command.status()?;
        times.push(start.elapsed());
        ensure!(status.code() == Some(code), "{:?} ended with {status}", command.get_program());
    }
    times[1..].sort();
    Ok(times[1 + runs / 2])
}
