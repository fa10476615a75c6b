//! One run of the existing suite.

use quell_core::runner::Status::{Crashed, Failed, Passed};
use quell_core::runner::{Status, Survey};
use quell_core::watch::{Hit, WatchKind};

use crate::support::*;

fn statuses(survey: &Survey) -> Vec<(&str, Status)> {
    survey.tests.iter().map(|test| (test.result.test.name.as_str(), test.result.status)).collect()
}

#[test]
fn hits_belong_to_their_test_or_to_loading() {
    let source = format!("{PAY}\nFEE = charge(5)\n");
    let project = Project::new(&[("pay.py", &source), ("tests/test_pay.py", TEST_PAY)]);
    let points = [(WatchKind::Branch, "amount <= 0"), (WatchKind::Statement, "raise")];
    let survey = project.watching(&[project.watched("pay.py", &points)]).survey(&[]).unwrap();
    assert_eq!(statuses(&survey), [("test_zero", Passed), ("test_one", Passed)]);
    assert_eq!(survey.tests[0].result.test.file, "tests/test_pay.py");
    assert_eq!(survey.tests[0].hits, [Hit::new(0, true), Hit::new(1, true)]);
    assert_eq!(survey.tests[1].hits, [Hit::new(0, false)]);
    assert_eq!(survey.hits_at_load, [Hit::new(0, false)]);
}

#[test]
fn a_project_with_no_tests_has_an_empty_survey() {
    let settings = "[pytest]\ntestpaths = tests\nfilterwarnings = error\naddopts = -p no:asyncio\n";
    let survey =
        Project::new(&[("pay.py", PAY), ("pytest.ini", settings)]).worker().survey(&[]).unwrap();
    assert!(survey.tests.is_empty() && survey.broken_files.is_empty(), "{survey:?}");
}

#[test]
fn crashes_and_broken_files_do_not_end_the_survey() {
    let project = Project::new(&[
        ("test_a.py", "import os\ndef test_crash(): os._exit(0)\ndef test_after(): pass\n"),
        ("test_b.py", "import os\nos._exit(3)\n"),
        ("test_c.py", "import nothing_of_the_kind\n"),
        ("test_d.py", "import sys\nsys.exit(0)\n"),
        ("test_e.py", "def test_last(): pass\n"),
    ]);
    let survey = project.worker().survey(&[]).unwrap();
    assert_eq!(
        statuses(&survey),
        [("test_crash", Crashed), ("test_after", Passed), ("test_last", Passed)]
    );
    let files: Vec<&str> = survey.broken_files.iter().map(|(file, _)| file.as_str()).collect();
    assert_eq!(files, ["test_b.py", "test_c.py", "test_d.py"]);
    assert_eq!(
        survey.broken_files[1].1,
        "ModuleNotFoundError: No module named 'nothing_of_the_kind'"
    );
}

#[test]
fn what_the_sandbox_blocked_is_named_and_can_be_allowed() {
    let tests = "def test_write(): open('out/log', 'w').close()\n";
    let mut project = Project::new(&[("test_it.py", tests), ("out/keep", "")]);
    let survey = project.worker().survey(&[]).unwrap();
    assert_eq!(statuses(&survey), [("test_write", Failed)]);
    assert_eq!(survey.blocked, ["write <root>/out/log"]);
    project.context.sandbox.allow_write.push(project.path("out"));
    assert_eq!(statuses(&project.worker().survey(&[]).unwrap()), [("test_write", Passed)]);
}

#[test]
fn doctests_count_when_the_project_runs_them() {
    let source = PAY.replace("(amount):\n", "(amount):\n    '''\n    >>> charge(0)\n    Traceback (most recent call last):\n    ValueError: amount must be positive\n    '''\n");
    assert!(Project::new(&[("pay.py", &source)]).worker().survey(&[]).unwrap().tests.is_empty());
    let project = Project::new(&[
        ("pay.py", &source),
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
    ]);
    let mut worker = project.worker();
    assert_eq!(statuses(&worker.survey(&[]).unwrap()), [("pay.charge", Passed)]);
    assert_proves(&mut *worker, trial("pay.py", &["pay.charge"]), project.unguarded("pay.py"));
}
