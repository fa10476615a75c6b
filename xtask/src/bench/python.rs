//! What a Python candidate's two running gates cost, beside the two cold pytest runs they replace.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{downloads, median_time};
use crate::shell::Checked;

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
    let programs = downloads::pytest()?;
    downloads::use_python(project, &programs)?;

    let cold = median_time(Command::new(programs.join("pytest")).current_dir(project), 0, RUNS)?;
    let find = || {
        let mut find = Command::new(quell);
        find.args(["find", "-j1", "--no-cache", "--format", "json"]).current_dir(project);
        find
    };
    let candidates = proven_tests(&find().read()?)?;
    ensure!(candidates >= LEAST_CANDIDATES, "only {candidates} candidates were proven");
    // The whole run is charged to the two gates, so this is an upper bound.
    let whole = median_time(&mut find(), 0, RUNS)?;
    let each = whole / candidates as u32;
    println!("One cold pytest run: {cold:.1?}");
    println!("All of `find` with one worker, for each of {candidates} candidates: {each:.1?}");
    println!(
        "Share of two cold runs: {:.3} (the target is at most 0.1)",
        each.div_duration_f64(2 * cold)
    );
    let for_each_guard = whole.div_duration_f64(cold) / FUNCTIONS as f64;
    println!(
        "For each of {FUNCTIONS} guards, as a share of one: {for_each_guard:.3} (the target is at most 0.1)"
    );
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
