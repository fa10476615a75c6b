//! `quell find` on Python projects, each named for the hazard that it holds.

mod bad_tests;
mod damage;
mod false_proofs;
mod setups;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Project, Run};

const GUARD: &str = "raise ValueError(\"amount must be positive\")";

fn fixture(name: &str) -> Project {
    Project::copy_of(&format!("crates/quell-cli/tests/cli/python/fixtures/{name}"))
}

fn find(project: &Project, args: &[&str]) -> Value {
    project.quell(&[&["find", "--format", "json"], args].concat()).exits(0).json()
}

fn fix(project: &Project) -> Value {
    find(project, &["--fix"])
}

fn constraints(report: &Value) -> &[Value] {
    report["constraints"].as_array().unwrap()
}

#[track_caller]
fn assert_outcomes(report: &Value, expected: &[&str]) {
    let outcomes: Vec<&Value> = constraints(report).iter().map(|it| &it["outcome"]).collect();
    assert_eq!(outcomes, expected, "{report:#}");
}

/// An ordinary run, which leaves nothing behind.
fn pytest(project: &Project, args: &[&str]) -> Run {
    let mut python = project.command("python");
    python.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).args(args);
    Run::of(python.env("PYTHONDONTWRITEBYTECODE", "1"))
}

/// Checks without Quell that the tests pass, and fail once `old` has become `new` on the disk.
#[track_caller]
fn assert_pinned(project: &Project, file: &str, old: &str, new: &str) {
    pytest(project, &[]).exits(0);
    let original = project.read(file);
    assert!(original.contains(old), "no {old:?} in {file}");
    project.write(file, original.replace(old, new));
    assert_ne!(pytest(project, &[]).prints(" failed").code, Some(0));
    project.write(file, original);
}

/// `--fix` writes tests that pin the one guard in `file`.
#[track_caller]
fn assert_fixes(project: &Project, file: &str) {
    assert_outcomes(&fix(project), &["written"]);
    assert_pinned(project, file, GUARD, "pass");
}

/// Every file below `folder`, but for Quell's working state.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = PathBuf::from(path.file_name().unwrap());
        if path.is_file() {
            files.insert(name, fs::read(path).unwrap());
        } else if name != Path::new(".quell") {
            files.extend(
                contents(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)),
            );
        }
    }
    files
}
