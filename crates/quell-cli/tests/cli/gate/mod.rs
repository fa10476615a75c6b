//! `quell gate` and `quell hook` on real repositories. The rules have their cases in quell-gate-diff.

mod clones;
mod hook;
mod output;

use crate::support::{Project, Run};

const FILE: &str = "tests/test_pay.py";
const SOUND: &str =
    "from pay import charge\n\n\ndef test_charge():\n    assert charge(30, 100) == 70\n";
const WEAK: &str = "from pay import charge\n\n\ndef test_charge():\n    assert charge(30, 100)\n";

fn git(project: &Project, line: &str) -> Run {
    project.run("git", &line.split(' ').collect::<Vec<_>>()).exits(0)
}

/// A project on `main`, with one sound test.
fn committed() -> Project {
    let project =
        Project::new(&[(FILE, SOUND), ("src/pay.py", "def charge(amount, balance): ...\n")]);
    project.commit();
    project
}

/// The same, on a branch whose one commit weakens that test.
fn weakened_on_a_branch() -> Project {
    let project = committed();
    git(&project, "switch -q -c feature");
    project.write(FILE, WEAK);
    project.commit();
    project
}

/// Each finding as `rule file:line`.
fn findings(run: &Run) -> Vec<String> {
    let show = |finding: &serde_json::Value| {
        format!(
            "{} {}:{}",
            finding["rule"].as_str().unwrap(),
            finding["file"].as_str().unwrap(),
            finding["line"]
        )
    };
    run.json()["findings"].as_array().unwrap().iter().map(show).collect()
}

fn gate(project: &Project, folder: &str, base: &str) -> Run {
    let arguments = ["gate", "--diff", base, "--format", "json"];
    Run::of(project.quell_command(&arguments).current_dir(project.path(folder)))
}

#[track_caller]
fn finds_the_weakening(run: Run) {
    assert_eq!(findings(&run.exits(5)), ["assertion-weakened tests/test_pay.py:5"]);
}
