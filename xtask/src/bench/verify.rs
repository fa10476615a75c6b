//! Mutants judged each second by `quell verify`, beside mutmut and Stryker, with one worker each.
//!
//! Whole runs are timed, on a fresh copy each. Only mutants that some test was run against count.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{downloads, time_once};
use crate::shell::{Checked, command, copy_folder};

const MUTMUT_SETTINGS: &str = "\n[tool.mutmut]\nsource_paths = [\"schedule\"]\n\
    also_copy = [\"test_schedule.py\"]\npytest_add_cli_args_test_selection = [\"test_schedule.py\"]\n";
/// mutmut's exit codes for a mutant that no test reaches, or that it skips.
const NOT_RUN: [i64; 3] = [5, 33, 34];

const NPM_PACKAGES: [&str; 8] = [
    "@stryker-mutator/core@8.7.1",
    "@stryker-mutator/jest-runner@8.7.1",
    "@stryker-mutator/vitest-runner@8.7.1",
    "@swc/core@1",
    "@swc/jest@0.2",
    "jest@29.7.0",
    "vitest@3.2.4",
    "zod@3.23.8",
];
const JEST_CONFIG: &str = r#"module.exports = { transform: { "\\.ts$": "@swc/jest" }, moduleNameMapper: { "^(\\.\\.?/.+)\\.js$": "$1" } };"#;
const VITEST_CONFIG: &str = "export default { test: { globals: true } };";

struct Rate {
    mutants: usize,
    seconds: f64,
}

pub fn beside_mutmut(quell: &Path, scratch: &Path) -> Result<()> {
    let bin = downloads::environment(&["mutmut==3.10.0", "pytest==8.4.2", "pytz"])?;
    let (original, copy) = (scratch.join("original"), scratch.join("copy"));
    copy_folder(&downloads::source_of(downloads::SCHEDULE)?, &original)?;
    downloads::use_python(&original, &bin)?;
    let settings = original.join("pyproject.toml");
    fs::write(&settings, fs::read_to_string(&settings)? + MUTMUT_SETTINGS)?;

    let ours = verify(quell, &original, &copy)?;
    let seconds =
        time_peer(&original, &copy, &bin.join("mutmut"), &["run", "--max-children", "1"])?;
    let meta = read_json(&copy.join("mutants/schedule/__init__.py.meta"))?;
    let codes = meta["exit_code_by_key"].as_object().context("mutmut left no results")?.values();
    let mutants = codes.filter_map(Value::as_i64).filter(|code| !NOT_RUN.contains(code)).count();
    compare("schedule 1.2.2", &ours, "mutmut", &Rate { mutants, seconds })
}

pub fn beside_stryker(quell: &Path, scratch: &Path) -> Result<()> {
    let modules = downloads::node_modules(&NPM_PACKAGES)?;
    let package = downloads::npm_package("@atproto/did@0.2.1")?;
    let (original, copy) = (scratch.join("original"), scratch.join("copy"));
    for folder in ["src", "tests"] {
        copy_folder(&package.join(folder), &original.join(folder))?;
    }
    command("ln").arg("-s").arg(&modules).arg(&original).run()?;
    fs::write(original.join("jest.config.js"), JEST_CONFIG)?;
    fs::write(original.join("vitest.config.mjs"), VITEST_CONFIG)?;

    for runner in ["jest", "vitest"] {
        fs::write(
            original.join("package.json"),
            json!({ "scripts": { "test": runner } }).to_string(),
        )?;
        let plugin = format!("@stryker-mutator/{runner}-runner");
        let settings = json!({ "testRunner": runner, "plugins": [plugin], "reporters": ["json"], "concurrency": 1 });
        fs::write(original.join("stryker.config.json"), settings.to_string())?;

        let ours = verify(quell, &original, &copy)?;
        let seconds = time_peer(&original, &copy, &modules.join(".bin/stryker"), &["run"])?;
        let report = read_json(&copy.join("reports/mutation/mutation.json"))?;
        let files = report["files"].as_object().context("Stryker left no results")?.values();
        let all = files.filter_map(|file| file["mutants"].as_array()).flatten();
        let mutants =
            all.filter(|it| it["status"] != "NoCoverage" && it["status"] != "Ignored").count();
        compare(
            &format!("@atproto/did 0.2.1 under {runner}"),
            &ours,
            "Stryker",
            &Rate { mutants, seconds },
        )?;
    }
    Ok(())
}

fn verify(quell: &Path, original: &Path, copy: &Path) -> Result<Rate> {
    copy_folder(original, copy)?;
    let start = Instant::now();
    let output = Command::new(quell)
        .args(["verify", "-j1", "--format", "json"])
        .current_dir(copy)
        .output()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let mutants = report["mutants"].as_array().context("the report has no mutants")?.iter();
    Ok(Rate {
        mutants: mutants
            .filter(|it| it["reached_by"] != 0 && it["verdict"] != "inconclusive")
            .count(),
        seconds,
    })
}

fn time_peer(original: &Path, copy: &Path, program: &Path, arguments: &[&str]) -> Result<f64> {
    copy_folder(original, copy)?;
    let mut peer = downloads::offline(program);
    Ok(time_once(peer.args(arguments).current_dir(copy), 0)?.as_secs_f64())
}

fn read_json(path: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(path).with_context(|| path.display().to_string())?)?)
}

fn compare(project: &str, ours: &Rate, peer: &str, theirs: &Rate) -> Result<()> {
    ensure!(ours.mutants > 0 && theirs.mutants > 0, "no mutants were judged in {project}");
    let each_second = |rate: &Rate| rate.mutants as f64 / rate.seconds;
    println!("{project}:");
    for (name, rate) in [("Quell", ours), (peer, theirs)] {
        println!(
            "  {name}: {} mutants in {:.1} s, {:.1} a second",
            rate.mutants,
            rate.seconds,
            each_second(rate)
        );
    }
    println!("  Ratio: {:.1}", each_second(ours) / each_second(theirs));
    Ok(())
}
