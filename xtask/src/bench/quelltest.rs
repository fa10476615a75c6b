//! Whole `find --fix` runs beside quelltest's, on five packages whose own tests are deleted.
//!
//! Each tool has one worker and a fresh copy. `pinned.py` counts what the written tests pin.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::downloads::{self, NETWORKX, SCHEDULE};
use super::time_once;
use crate::shell::{Checked, command, copy_folder, root};

/// Each package, and the folder of the code under test.
const PACKAGES: [(&str, &str); 5] = [
    ("semver==3.2.2", "src/semver"),
    (SCHEDULE, "schedule"),
    ("boltons==26.2.0", "boltons"),
    ("marshmallow==4.4.0", "src/marshmallow"),
    (NETWORKX, "networkx/generators"),
];

#[derive(Clone, Copy, Default)]
struct Harvest {
    time: Duration,
    pinned: u32,
}

pub fn run(quell: &Path, scratch: &Path) -> Result<()> {
    let programs = downloads::pytest()?;
    let peer = downloads::environment(&["quelltest==2.0.0"])?.join("quell");
    let (bare, copy) = (scratch.join("bare"), scratch.join("copy"));
    // quelltest asks before each test that it writes, even with `--auto`.
    let answers = scratch.join("answers");
    fs::write(&answers, "y\n".repeat(10_000))?;
    let mut totals = [Harvest::default(); 2];
    println!(
        "| Package | Quell | Raises pinned | quelltest | Raises pinned |\n|---|---|---|---|---|"
    );
    for (pin, source) in PACKAGES {
        copy_folder(&downloads::source_of(pin)?, &bare)?;
        delete_tests(&bare)?;
        let mut ours = Command::new(quell);
        ours.args(["find", source, "--fix", "-j1"]);
        let mut theirs = downloads::offline(&peer);
        theirs.args(["find", source, "--fix"]).env("HOME", scratch).stdin(File::open(&answers)?);

        print!("| {pin} |");
        for (mut tool, total) in [ours, theirs].into_iter().zip(&mut totals) {
            copy_folder(&bare, &copy)?;
            let time = time_once(activate(&mut tool, &copy, &programs)?, 0)?;
            let mut count = Command::new(programs.join("python"));
            count.arg(root().join("xtask/src/bench/pinned.py")).arg(source);
            let pinned: u32 = activate(&mut count, &copy, &programs)?.read()?.trim().parse()?;
            print!(" {time:.1?} | {pinned} |");
            (total.time, total.pinned) = (total.time + time, total.pinned + pinned);
        }
        println!();
    }
    let [ours, theirs] = totals;
    println!(
        "| All | {:.1?} | {} | {:.1?} | {} |",
        ours.time, ours.pinned, theirs.time, theirs.pinned
    );
    let whole = theirs.time.div_duration_f64(ours.time);
    let each = whole * f64::from(ours.pinned) / f64::from(theirs.pinned);
    println!("Whole runs: {whole:.1}x (the target is at least 3x)");
    println!("For each raise pinned: {each:.0}x (the target is at least 50x)");
    Ok(())
}

/// Also replaces the settings for them, which ask for plugins and doctests.
fn delete_tests(project: &Path) -> Result<()> {
    let names = "( -name tests -o -name test_*.py -o -name *pytest.ini ) -prune -exec rm -r {} +";
    command("find").arg(project).args(names.split(' ')).run()?;
    Ok(fs::write(project.join("pytest.ini"), "[pytest]\n")?)
}

/// As if the project were installed in an active environment.
fn activate<'c>(tool: &'c mut Command, project: &Path, programs: &Path) -> Result<&'c mut Command> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = [programs.to_owned()].into_iter().chain(std::env::split_paths(&inherited));
    Ok(tool
        .current_dir(project)
        .env("VIRTUAL_ENV", programs.with_file_name(""))
        .env("PATH", std::env::join_paths(path)?)
        .env("PYTHONPATH", std::env::join_paths([project, &project.join("src")])?))
}
