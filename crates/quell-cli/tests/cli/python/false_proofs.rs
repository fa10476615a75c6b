//! Nothing is called covered or proven on the wrong evidence, and no real proof is missed.

use super::*;

#[test]
fn a_violation_is_loaded_in_any_layout_and_under_any_name() {
    for name in ["src_layout", "two_module_names", "restless_tests"] {
        assert_outcomes(&find(&fixture(name), &[]), &["covered"]);
    }
}

#[test]
fn tests_of_an_installed_copy_prove_nothing_and_the_copy_is_named() {
    let project = fixture("installed_copy");
    project.write(".site/pay.py", project.read("src/pay.py"));
    let report = project.quell(&["find", "src", "--format", "json"]).exits(2).json();
    assert_outcomes(&report, &["flagged"]);
    assert!(constraints(&report)[0]["reason"].to_string().contains(".site/pay.py"), "{report:#}");
}

#[test]
fn bytecode_changes_no_verdict_and_is_left_alone() {
    let project = fixture("src_layout");
    project
        .run("python", &["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "src"])
        .exits(0);
    let before = contents(project.root());
    assert_outcomes(&find(&project, &[]), &["covered"]);
    assert!(contents(project.root()) == before);
}

#[test]
fn constraints_that_act_on_import_are_violated_before_it() {
    let project = fixture("acts_at_import");
    let report = fix(&project);
    let outcome_at =
        |line: u32| &constraints(&report).iter().find(|it| it["line"] == line).unwrap()["outcome"];
    assert_eq!([outcome_at(7), outcome_at(14)], ["written", "covered"], "{report:#}");
    assert_pinned(&project, "orders.py", "gt=0", "ge=0");
}

#[test]
fn errors_in_set_up_exits_crashes_and_skips_are_no_proof() {
    let report = find(&fixture("fails_without_proof"), &[]);
    assert_outcomes(&report, &["proven"]);
    for name in ["test_errors_in_set_up", "test_exits", "test_crashes", "test_is_skipped"] {
        assert!(!report["constraints"].to_string().contains(name), "{report:#}");
    }
}

#[test]
fn a_filter_that_matches_nothing_is_no_proof() {
    let project = fixture("plain");
    project.write("pytest.ini", "[pytest]\naddopts = -k nothing_is_called_this\n");
    assert_outcomes(&project.quell(&["find", "--format", "json"]).exits(2).json(), &["flagged"]);
}

#[test]
fn a_guard_against_a_hang_is_proven_by_another_violation() {
    let project = fixture("hangs_without_guard");
    assert_outcomes(&fix(&project), &["written"]);
    assert_pinned(&project, "steps.py", "raise ValueError(\"step must not be zero\")", "return 0");
}

#[test]
fn another_error_in_place_of_the_guards_is_a_failed_expectation() {
    let project = fixture("another_error_without_guard");
    assert_outcomes(&fix(&project), &["written"]);
    assert_pinned(&project, "stats.py", "raise ValueError(\"no numbers\")", "pass");
}

#[test]
fn an_error_of_the_same_type_from_elsewhere_covers_nothing() {
    let project = fixture("same_error_twice");
    assert_outcomes(&fix(&project), &["written", "written"]);
    for message in ["port is empty", "port is not a number"] {
        assert_pinned(&project, "ports.py", &format!("raise ValueError(\"{message}\")"), "pass");
    }
}

#[test]
fn a_flaky_test_covers_nothing_and_a_red_one_is_listed() {
    let project = fixture("flaky_and_red");
    let report = find(&project, &[]);
    assert_outcomes(&report, &["proven"]);
    assert!(!report["constraints"].to_string().contains("test_passes_once"), "{report:#}");
    assert!(report.to_string().contains("test_is_red already fails"), "{report:#}");
}

#[test]
fn one_worker_and_eight_write_the_same_tests() {
    let [one, eight] = ["1", "8"].map(|jobs| {
        let project = fixture("shared_temp_file");
        assert_outcomes(
            &find(&project, &["--fix", "-j", jobs]),
            &["covered", "written", "written"],
        );
        contents(project.root())
    });
    assert!(one == eight);
}

#[test]
fn a_cached_verdict_follows_edits_to_tests_helpers_fixtures_settings_and_source() {
    let project = fixture("plain");
    let test = "\
import pytest
from helper import call
def test_it(amount):
    assert call(1) == 1
    with pytest.raises(ValueError):
        call(amount)
";
    let conftest = "import pytest\n@pytest.fixture\ndef amount(): return 0\n";
    let source = project.read("pay.py");
    let files = [
        ("tests/test_pay.py", test, test.replace("test_it", "check_it")),
        (
            "tests/helper.py",
            "from pay import charge as call\n",
            "def call(n): return n or int('x')\n".into(),
        ),
        ("tests/conftest.py", conftest, conftest.replace("return 0", "return -9")),
        (
            "pytest.ini",
            "[pytest]\n",
            "[pytest]\naddopts = --deselect tests/test_pay.py::test_it\n".into(),
        ),
        ("pay.py", &source, source.replace("return amount", "return amount or int('x')")),
    ];
    files.iter().for_each(|(path, text, _)| project.write(path, text));
    for (path, text, edited) in files {
        assert_outcomes(&find(&project, &[]), &["covered"]);
        project.write(path, edited);
        assert_outcomes(&find(&project, &[]), &["proven"]);
        project.write(path, text);
    }
}

#[test]
fn a_cached_verdict_follows_a_dependency_that_changes_with_the_lockfile() {
    let project = fixture("plain");
    let test = "import library, pay\n\ndef test_it():\n    assert pay.charge(1) == 1\n    library.check(pay.charge)\n";
    project.write("tests/test_pay.py", test);
    project.write("pytest.ini", "[pytest]\npythonpath = . site-packages\n");
    let strict = "import pytest\ndef check(call): pytest.raises(ValueError, call, 0)\n";
    for (version, library, outcome) in
        [("1", strict, "covered"), ("2", "def check(call): pass\n", "proven")]
    {
        project.write("site-packages/library.py", library);
        project.write("requirements.lock", format!("library=={version}\n"));
        assert_outcomes(&find(&project, &[]), &[outcome]);
    }
}

#[test]
fn a_test_that_passes_only_while_a_service_lives_covers_nothing() {
    let project = fixture("plain");
    let test = "\
import os, pytest, pay
def test_it():
    assert pay.charge(1) == 1
    with pytest.raises(ValueError):
        try:
            pay.charge(0)
        finally:
            open('state/dead', 'a').close() if os.path.exists('state/used') else open('state/used', 'w').close()
    assert not os.path.exists('state/dead')
";
    project.write("tests/test_service.py", test);
    project.write("state/README", "");
    project.write("quell.toml", "allow_write = [\"state\"]\n");
    let report = find(&project, &[]);
    assert!(project.path("state/dead").exists(), "the test was never tried on a violation");
    assert!(!report["constraints"].to_string().contains("test_service"), "{report:#}");
    assert_outcomes(&report, &["proven"]);
}
