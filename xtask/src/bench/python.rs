//! What a Python candidate's two running gates cost, beside the two cold pytest runs they replace.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::median_time;
use crate::shell::{Checked, command};

const FUNCTIONS: usize = 50;
const LEAST_CANDIDATES: usize = 50;
const RUNS: usize = 5;

const PYPROJECT: &str = "[tool.pytest.ini_options]\npythonpath = [\".\"]\n";
const TEST: &str = "from fees import fee_0\n\n\ndef test_fee():\n    assert fee_0(1) == 2\n";

pub fn run(quell: &Path, project: &Path) -> Result<()> {
    fs::create_dir(project.join("tests"))?;
    fs::write(project.join("pyproject.toml"), PYPROJECT)?;
    fs::write(project.join("fees.py"), (0..FUNCTIONS).map(function).collect::<String>())?;
    fs::write(project.join("tests/test_fees.py"), TEST)?;
    // With no plugins, which would slow the cold runs and flatter Quell.
    command("python3").args(["-m", "venv", ".venv"]).current_dir(project).run()?;
    let install = ["install", "--quiet", "--disable-pip-version-check", "pytest"];
    command(project.join(".venv/bin/pip")).args(install).run()?;

    let cold =
        median_time(Command::new(project.join(".venv/bin/pytest")).current_dir(project), 0, RUNS)?;
    let find = || {
        let mut find = Command::new(quell);
        find.args(["find", "-j1", "--no-cache", "--format", "json"]).current_dir(project);
        find
    };
    let candidates = proven_tests(&find().read()?)?;
    ensure!(candidates >= LEAST_CANDIDATES, "only {candidates} candidates were proven");
    // The whole run is charged to the two gates, so this is an upper bound.
    let each = median_time(&mut find(), 0, RUNS)? / candidates as u32;
    let share = each.div_duration_f64(2 * cold);
    println!("Two cold pytest runs: {:.1?}", 2 * cold);
    println!("All of `find` with one worker, for each of {candidates} candidates: {each:.1?}");
    println!("Share: {share:.3} (the target is at most 0.1)");
    Ok(())
}

fn function(number: usize) -> String {
    let limit = 100 + number;
    format!(
        "def fee_{number}(amount: int) -> int:\n    if amount > {limit}:\n        \
         raise ValueError(\"amount is over {limit}\")\n    return amount * 2\n\n\n"
    )
}

fn proven_tests(report: &str) -> Result<usize> {
    let report: Value = serde_json::from_str(report)?;
    let constraints = report["constraints"].as_array().context("the report has no constraints")?;
    let proven = constraints.iter().filter(|constraint| constraint["outcome"] == "proven");
    let tests = proven.filter_map(|constraint| constraint["tests"].as_array()).flatten();
    Ok(tests.filter_map(|test| test["name"].as_str()).collect::<BTreeSet<_>>().len())
}
