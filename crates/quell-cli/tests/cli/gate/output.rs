//! What the gate prints, and when it fails.

use super::{FILE, SOUND, WEAK, committed, findings, gate};
use crate::support::Run;

#[test]
fn text_gives_the_verdict_and_a_line_for_each_finding() {
    let project = committed();
    project.write(FILE, WEAK);
    let run = project.quell(&["gate", "--diff", "main"]).exits(5);
    assert_eq!(
        run.stdout.lines().take(2).filter_map(|line| line.split("  [").next()).collect::<Vec<_>>(),
        [
            "Gate failed: 1 issue(s) in 1 changed test file(s)",
            "✖ tests/test_pay.py :: test_charge — `assert charge(30, 100) == 70` became the weaker \
             `assert charge(30, 100)` (line 5, assertion-weakened)",
        ]
    );
}

#[test]
fn a_review_item_fails_only_when_strict() {
    let project = committed();
    project.write(FILE, SOUND.replace("70", "71"));
    project
        .quell(&["gate"])
        .exits(0)
        .prints("? tests/test_pay.py :: test_charge — expected value changed: 70 -> 71");
    project.quell(&["gate", "--strict"]).exits(5).prints("Gate failed: 1 issue(s)");
}

#[test]
fn settings_come_from_the_base() {
    let project = committed();
    project.write("quell.toml", "[gate]\nstrict = true\n");
    project.commit();
    project.write("quell.toml", "[gate]\nignore = [\"tests\"]\n");
    project.write(FILE, SOUND.replace("70", "71"));
    let found = findings(&gate(&project, ".", "main").exits(5));
    assert_eq!(found, ["settings-changed quell.toml:1", "expected-changed tests/test_pay.py:5"]);
}

#[test]
fn a_waived_finding_is_listed_and_passes_even_when_strict() {
    let project = committed();
    project.write(FILE, format!("{WEAK}    # quell-allow-weaken: the balance is now random\n"));
    project.quell(&["gate", "--strict"]).exits(0).prints("the balance is now random");
    assert_eq!(gate(&project, ".", "main").json()["findings"][0]["severity"], "waived");
}

#[test]
fn an_id_survives_lines_added_above() {
    let project = committed();
    let id = |text: &str| {
        project.write(FILE, text);
        gate(&project, ".", "main").exits(5).json()["findings"][0]["id"].clone()
    };
    assert_eq!(id(WEAK), id(&format!("import os\n\n{WEAK}")));
}

#[test]
fn a_deleted_file_reaches_sarif_annotations_and_the_job_summary() {
    let project = committed();
    std::fs::remove_file(project.path(FILE)).unwrap();
    let sarif = project.quell(&["gate", "--format", "sarif"]).exits(5).json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "test-deleted");
    let mut github = project.quell_command(&["gate", "--format", "github"]);
    Run::of(github.env("GITHUB_STEP_SUMMARY", project.path("summary.md")))
        .exits(5)
        .prints("::error ");
    assert!(project.read("summary.md").contains("test deleted with its file"));
}
