//! `find --static` on the whole of networkx, beside parsing the same files and nothing else.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::downloads::{self, NETWORKX};
use super::median_time;
use crate::shell::{self, Checked, command, copy_folder};

const RUNS: usize = 9;

pub fn run(quell: &Path, project: &Path) -> Result<()> {
    copy_folder(&downloads::source_of(NETWORKX)?.join("networkx"), &project.join("networkx"))?;
    let sources = "( -name tests -o -name conftest.py ) -prune -o -name *.py -print";
    let listed = command("find").arg(project).args(sources.split(' ')).read()?;
    let mut parse = Command::new(shell::build("xtask", "release")?);
    let parsing = median_time(parse.arg("parse").args(listed.lines()), 0, RUNS)?;

    let mut find = Command::new(quell);
    find.args(["find", "--static", "-j1", "--format", "json"]).current_dir(project);
    let report: serde_json::Value = serde_json::from_str(&find.read()?)?;
    let found = report["constraints"].as_array().map_or(0, Vec::len);
    ensure!(found > 0, "no constraints were found");
    let finding = median_time(&mut find, 0, RUNS)?;
    println!("Parsing {} files: {parsing:.0?}", listed.lines().count());
    println!("Listing their {found} constraints, with one worker: {finding:.0?}");
    println!("Ratio: {:.2} (the target is at most 2)", finding.div_duration_f64(parsing));
    Ok(())
}
