//! What a rerun of `find` does again. `-v` logs each source file that is judged.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Project;

const NAMES: [&str; 4] = ["fee", "refund", "tax", "tip"];

fn guard(name: &str, import: &str) -> String {
    format!(
        "{import}\ndef {name}_of(amount: int) -> int:\n    if amount <= 0:\n        \
         raise ValueError('too small')\n    return amount * 2\n"
    )
}

/// `tax` loads `rates`, and no other file loads another.
fn project() -> Project {
    let project = Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        (".gitignore", "*.lock\n"),
        ("rates.py", "RATE = 1\n"),
    ]);
    for name in NAMES {
        let import = if name == "tax" { "import rates" } else { "" };
        project.write(&format!("{name}.py"), guard(name, import));
        let test =
            format!("from {name} import {name}_of\ndef test_it(): assert {name}_of(1) == 2\n");
        project.write(&format!("tests/test_{name}.py"), test);
    }
    project
}

/// Checks that the report is that of a run with no cache, and names the files that were judged.
fn judged_by_rerun(project: &Project) -> Vec<&'static str> {
    let run = project.quell(&["find", "-v", "--format", "json"]).exits(0);
    assert_eq!(run.json(), project.quell(&["find", "--no-cache", "--format", "json"]).json());
    NAMES.into_iter().filter(|name| run.stderr.contains(&format!("\n{name}.py: "))).collect()
}

#[test]
fn an_edit_redoes_only_what_it_can_affect() {
    let project = project();
    assert_eq!(judged_by_rerun(&project), NAMES);
    let unchanged = project.quell(&["find", "-v"]).exits(0);
    assert!(!unchanged.stderr.contains("Running the existing tests"), "{}", unchanged.stderr);
    for (path, addition, expected) in [
        ("fee.py", "LIMIT = 1\n", &["fee"][..]),
        ("rates.py", "OTHER = 2\n", &["tax"]),
        ("tests/test_tip.py", "def test_more(): assert tip_of(2) == 4\n", &["tip"]),
        ("web/page.js", "exports.title = 'Shop';\n", &[]),
        ("uv.lock", "version = 1\n", &NAMES),
    ] {
        let old = std::fs::read_to_string(project.path(path)).unwrap_or_default();
        project.write(path, old + addition);
        assert_eq!(judged_by_rerun(&project), expected, "after an edit to {path}");
    }
}

#[test]
fn a_verdict_follows_an_upgrade_that_changes_no_file_of_the_project() {
    let project = project();
    let site = tempfile::tempdir().unwrap();
    let test = "import pytest, limits, fee\ndef test_it():\n    assert fee.fee_of(1) == 2\n    \
                if limits.CHECKS: pytest.raises(ValueError, fee.fee_of, 0)\n";
    project.write("tests/test_fee.py", test);
    for (version, expected) in [(1, "covered"), (0, "proven")] {
        std::fs::write(site.path().join("limits.py"), format!("CHECKS = {version}\n")).unwrap();
        std::fs::create_dir(site.path().join(format!("limits-{version}.dist-info"))).unwrap();
        let mut find = project.quell_command(&["find", "fee.py", "--format", "json"]);
        let report = crate::support::Run::of(find.env("PYTHONPATH", site.path())).exits(0).json();
        assert_eq!(report["constraints"][0]["outcome"], expected);
    }
}

#[test]
fn a_killed_run_resumes() {
    let project = project();
    // It holds up the trials of the last file for as long as the variable is set.
    let stall = "import os, time, tip\ndef test_it():\n    try:\n        tip.tip_of(0)\n        \
                 if os.environ.get('STALL'): time.sleep(600)\n    except ValueError:\n        pass\n";
    project.write("tests/test_tip.py", stall);
    let mut find = project.quell_command(&["find", "-v", "-j1"]);
    find.env("STALL", "1").stdout(Stdio::null()).stderr(Stdio::piped());
    let mut quell = find.spawn().unwrap();
    let mut log = BufReader::new(quell.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.starts_with("tax.py: ")));
    quell.kill().unwrap();
    quell.wait().unwrap();
    // The kill may come before the third file's verdicts are stored.
    let judged = judged_by_rerun(&project);
    assert!(["tax", "tip"].ends_with(&judged) && !judged.is_empty(), "{judged:?}");
}
