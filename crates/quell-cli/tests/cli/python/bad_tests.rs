//! Written tests fit their file, and keep passing.

use super::*;

#[test]
fn tests_go_above_the_main_block_and_the_earlier_ones_still_run() {
    let project = fixture("unittest_classes");
    assert_fixes(&project, "pay.py");
    assert!(
        project
            .read("test_pay.py")
            .ends_with("if __name__ == \"__main__\":\n    unittest.main()\n")
    );
    let run = project.run("python", &["-B", "test_pay.py", "-v"]).exits(0);
    run.complains("test_amounts").complains("test_charge_rejects");
}

#[test]
fn a_name_in_use_is_not_taken_and_a_second_fix_changes_nothing() {
    let first = fix(&fixture("plain"));
    let test = &constraints(&first)[0]["tests"][0];
    let (file, name) = (test["file"].as_str().unwrap(), test["name"].as_str().unwrap());
    let project = fixture("plain");
    project.write(file, format!("def {name}():\n    assert True\n"));
    assert_fixes(&project, "pay.py");
    assert_eq!(project.read(file).matches(&format!("def {name}(")).count(), 1);
    let written = contents(project.root());
    assert_outcomes(&fix(&project), &["covered"]);
    assert!(contents(project.root()) == written);
}

#[test]
fn under_strict_warnings_what_cannot_pass_is_left_out_and_the_rest_is_written() {
    let project = fixture("warnings_are_errors");
    let report = fix(&project);
    assert_eq!(constraints(&report)[0]["outcome"], "written");
    let count = |outcome: &str| report["summary"][outcome].as_u64().unwrap();
    assert_eq!(["covered", "written", "scaffolded", "flagged"].map(count).iter().sum::<u64>(), 2);
    assert_pinned(&project, "pay.py", GUARD, "pass");
}

#[test]
fn time_chance_addresses_temp_paths_and_the_order_of_sets_are_never_asserted() {
    let project = fixture("unstable_results");
    assert_outcomes(&fix(&project), &["written"; 3]);
    let elsewhere = tempfile::tempdir().unwrap();
    project.write("conftest.py", "import time\ntime.time = lambda: 86400.0\n");
    for seed in ["2", "3"] {
        let mut python = project.command("python");
        python.args(["-m", "pytest"]).env("PYTHONHASHSEED", seed).env("TMPDIR", elsewhere.path());
        Run::of(&mut python).exits(0);
    }
}

#[test]
fn scaffolds_of_namesakes_do_not_clash_and_a_second_fix_leaves_them_alone() {
    let guard = "    if hash(text) % 9_999_991 == 12345:\n        raise ValueError('unlucky')\n";
    let source = format!("def check(text: bytes):\n{guard}{guard}");
    let project =
        Project::new(&[("pytest.ini", ""), ("a/luck.py", &source), ("b/luck.py", &source)]);
    project.write("conftest.py", "");
    project.write("a/__init__.py", "");
    project.write("b/__init__.py", "");
    assert_outcomes(&fix(&project), &["scaffolded"; 4]);
    pytest(&project, &[]).exits(0).prints("4 skipped");
    let written = contents(project.root());
    fix(&project);
    assert!(contents(project.root()) == written);
}
