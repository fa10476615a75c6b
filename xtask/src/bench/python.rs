//! What a whole `find` run costs for each simple Python guard, beside one cold start of pytest.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{downloads, median_time};
use crate::shell::Checked;

const GUARDS: usize = 100;
const RUNS: usize = 3;

/// A refusal takes one test and one violation. A bound takes two tests and three violations.
const KINDS: [(&str, &str); 2] = [("Refusal", "=="), ("Bound", ">")];

const PYPROJECT: &str = "[tool.pytest.ini_options]\npythonpath = [\".\"]\n";
const TEST: &str = "from fees import fee_0\n\n\ndef test_fee():\n    assert fee_0(1) == 2\n";

pub fn run(quell: &Path, project: &Path) -> Result<()> {
    fs::create_dir(project.join("tests"))?;
    fs::write(project.join("pyproject.toml"), PYPROJECT)?;
    fs::write(project.join("tests/test_fees.py"), TEST)?;
    let programs = downloads::pytest()?;
    downloads::use_python(project, &programs)?;
    println!("| Guard | Cold run | For each test | Share | For each constraint | Share |");
    println!("|---|---|---|---|---|---|");
    for (kind, operator) in KINDS {
        let functions = (0..GUARDS).map(|number| function(number, operator));
        fs::write(project.join("fees.py"), functions.collect::<String>())?;
        let cold =
            median_time(Command::new(programs.join("pytest")).current_dir(project), 0, RUNS)?;
        let mut find = Command::new(quell);
        find.args(["find", "-j1", "--no-cache", "--format", "json"]).current_dir(project);
        let report: Value = serde_json::from_str(&find.read()?)?;
        ensure!(
            report["summary"]["proven"] == GUARDS,
            "not all were proven: {}",
            report["summary"]
        );
        let whole = median_time(&mut find, 0, RUNS)?;
        print!("| {kind} | {cold:.0?} |");
        for count in [proven_tests(&report)?, GUARDS] {
            let each = whole / count as u32;
            print!(" {each:.1?} | {:.3} |", each.div_duration_f64(cold));
        }
        println!();
    }
    println!("The target is a share of at most 0.1 for each constraint.");
    Ok(())
}

fn function(number: usize, operator: &str) -> String {
    let limit = 100 + number;
    format!(
        "def fee_{number}(amount: int) -> int:\n    if amount {operator} {limit}:\n        \
         raise ValueError(\"amount is refused\")\n    return amount * 2\n\n\n"
    )
}

fn proven_tests(report: &Value) -> Result<usize> {
    let constraints = report["constraints"].as_array().context("the report has no constraints")?;
    let proven = constraints.iter().filter(|constraint| constraint["outcome"] == "proven");
    let tests = proven.filter_map(|constraint| constraint["tests"].as_array()).flatten();
    Ok(tests.filter_map(|test| test["name"].as_str()).collect::<BTreeSet<_>>().len())
}
