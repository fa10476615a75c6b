//! `quell gate --prove`.

use serde_json::Value;

use super::{edit, fixture, list, python};
use crate::support::Project;

fn lost(project: &Project, code: i32) -> Vec<Value> {
    let report = project
        .quell(&["gate", "--diff", "HEAD", "--prove", "--format", "json"])
        .exits(code)
        .json();
    list(&report, "findings").filter(|it| it["rule"] == "proof-lost").cloned().collect()
}

/// The assertion looks as strong as before, but its new input no longer reaches the guard's own error.
fn check_moved_input(name: &str, file: &str, old: &str, new: &str) {
    let project = fixture(name);
    project.commit();
    edit(&project, file, old, new);
    let lost = lost(&project, 5);
    assert!(lost.iter().all(|it| it["file"] == file && it["severity"] == "error"), "{lost:?}");
    let removal =
        lost.iter().find(|it| it["message"].as_str().unwrap().contains("the guard is removed"));
    assert!(removal.unwrap()["attack"].as_str().unwrap().contains("negative"));
}

#[test]
fn a_lost_python_proof_is_an_error() {
    check_moved_input("python", "tests/test_shop.py", "fee(-5)", "fee(int('minus five'))");
}

#[test]
fn a_lost_javascript_proof_is_an_error() {
    check_moved_input("javascript", "test/shop.test.js", "fee(-5)", "fee('5'.repeat(-1))");
}

#[test]
fn a_lost_php_proof_is_an_error() {
    check_moved_input(
        "php",
        "tests/ShopTest.php",
        "fee(-5)",
        "fee((fn () => throw new \\RangeException())())",
    );
}

const FEE: &str = "def fee(amount):\n    return amount * 3\n";
const TEST: &str = "from code_ import fee\n\ndef test_fee():\n    assert fee(2) == 6\n";

#[test]
fn what_the_new_suite_still_catches_is_not_lost() {
    let project = python(FEE, TEST);
    project.commit();
    edit(&project, "test_code.py", "fee(2) == 6", "fee(0) == 0");
    assert_eq!(lost(&project, 5).len(), 2);

    edit(
        &project,
        "test_code.py",
        "    assert",
        "    # quell-allow-weaken: the rate is about to change\n    assert",
    );
    assert!(lost(&project, 0).iter().map(|it| &it["severity"]).eq(["waived", "waived"]));

    project.write("test_code.py", TEST.replace("fee(2) == 6", "fee(0) == 0"));
    project.write("test_more.py", TEST.replace("fee(2) == 6", "fee(5) == 15"));
    assert_eq!(lost(&project, 0).len(), 0);
}

#[test]
fn a_renamed_file_is_run_too() {
    let project = python(FEE, TEST);
    project.commit();
    std::fs::remove_file(project.path("test_code.py")).unwrap();
    project.write("test_fees.py", TEST.replace("fee(2) == 6", "fee(0) == 0"));
    assert!(lost(&project, 5).iter().map(|it| &it["file"]).eq(["test_code.py", "test_code.py"]));
}
