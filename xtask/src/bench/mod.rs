//! Benchmarks, one file for each case. A case prints its own figures.

mod audit;
mod downloads;
mod gate;
mod javascript;
mod memory;
mod php;
mod python;
mod quelltest;
mod reading;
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
    ("quelltest", quelltest::run),
    ("static", reading::run),
    ("memory", memory::run),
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
    time_once(command, code)?;
    let mut times = (0..runs).map(|_| time_once(command, code)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[runs / 2])
}

/// The wall time of one silent run, which must exit with `code`.
fn time_once(command: &mut Command, code: i32) -> Result<Duration> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    let time = start.elapsed();
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    ensure!(status.code() == Some(code), "{words:?} ended with {status}");
    Ok(time)
}
