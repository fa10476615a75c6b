//! Violations reach the code that tests run, and nothing else counts as a failure.

use std::time::Duration;

use quell_core::runner::Status::{Crashed, Errored, Failed, NotRun, Passed, TimedOut};
use quell_core::runner::Trial;

use crate::support::*;

fn shop() -> Project {
    Project::new(&[("pay.py", PAY), ("tests/test_pay.py", TEST_PAY)])
}

#[test]
fn a_violation_holds_for_its_own_trial_alone() {
    let project = shop();
    let (mut worker, test) = (project.worker(), trial("tests/test_pay.py", &["test_zero"]));
    assert_proves(&mut *worker, test.clone(), project.unguarded("pay.py"));
    // The later ones take a quicker way.
    for _ in 0..3 {
        assert_proves(
            &mut *worker,
            test.clone(),
            project.violation_at_load("pay.py", RAISE, "pass"),
        );
    }
    assert!(!project.path("__pycache__").exists() && !project.path(".pytest_cache").exists());
}

/// A host that fails costs only speed, so nothing else would notice.
#[test]
fn trials_and_probes_reuse_what_has_been_loaded() {
    let source = format!("{PAY}\nimport os\nloader = os.getpid()\n");
    let conftest =
        "import os, pytest\nloader = os.getpid()\n@pytest.fixture\ndef started(): return loader\n";
    let tests = "\
import os, pay
def test_imported(): assert pay.loader != os.getpid()
def test_started(started): assert started != os.getpid()
";
    let project =
        Project::new(&[("pay.py", &source), ("conftest.py", conftest), ("test_pay.py", tests)]);
    let mut worker = project.worker();
    worker.survey(&[]).unwrap();
    assert_eq!(endings(&observe(&mut *worker, &["m.loader != m.os.getpid()"])), ["True"]);
    for test in [
        trial("test_pay.py", &["test_imported"]),
        candidate("test_new.py", tests, &["test_imported"]),
    ] {
        assert_statuses(&run(&mut *worker, under(project.unguarded("pay.py"), test)), &[Passed]);
    }
    let reloaded = under(
        project.violation_at_load("pay.py", RAISE, "pass"),
        trial("test_pay.py", &["test_started"]),
    );
    assert_statuses(&worker.run(&[reloaded.clone(), reloaded]).unwrap()[1], &[Passed]);
}

#[test]
fn a_library_that_imports_the_project_never_keeps_a_violation_from_loading() {
    let library = "lib/site-packages/helper.py";
    let mut project = Project::new(&[
        ("pay.py", PAY),
        (library, "import decimal, pay"),
        ("test_pay.py", &format!("import helper\n{TEST_PAY}")),
    ]);
    let path = format!("PYTHONPATH={}", project.path("lib/site-packages").display());
    project.context.command.as_mut().unwrap().splice(0..0, ["env".to_owned(), path]);
    let mut worker = project.worker();
    for _ in 0..4 {
        assert_proves(
            &mut *worker,
            trial("test_pay.py", &["test_zero"]),
            project.violation_at_load("pay.py", RAISE, "pass"),
        );
    }
}

#[test]
fn a_candidate_runs_under_the_conftest_files_above_a_folder_that_does_not_exist() {
    for mode in ["prepend", "importlib"] {
        let project = Project::new(&[
            ("pay.py", PAY),
            ("pytest.ini", &format!("[pytest]\naddopts = --import-mode={mode}\n")),
            ("conftest.py", "import pytest\n@pytest.fixture\ndef one(): return 1\n"),
            ("qa/conftest.py", "import pytest\n@pytest.fixture\ndef zero(one): return one - 1\n"),
        ]);
        let text = TEST_PAY.replace("test_zero()", "test_zero(zero)").replace("(0)", "(zero)");
        let mut worker = project.worker();
        for file in ["qa/unit/pay/test_pay.py", "qa/test_other.py"] {
            assert_proves(
                &mut *worker,
                candidate(file, &text, &["test_zero"]),
                project.unguarded("pay.py"),
            );
        }
        assert!(!project.path("qa/unit").exists());
    }
}

#[test]
fn a_candidate_replaces_a_file_that_was_already_collected_and_then_leaves_no_trace() {
    let project = shop();
    let (mut worker, file) = (project.worker(), "tests/test_pay.py");
    let names = ["test_one", "test_two"];
    let longer = format!("{TEST_PAY}\ndef test_two():\n    assert charge(2) == 3\n");
    assert_statuses(&run(&mut *worker, trial(file, &names)), &[Passed, NotRun]);
    let result = run(&mut *worker, candidate(file, &longer, &names));
    assert_statuses(&result, &[Passed, Failed]);
    assert_eq!(result.tests[1].message, "AssertionError: assert charge(2) == 3");
    assert_statuses(&run(&mut *worker, trial(file, &names)), &[Passed, NotRun]);
}

#[test]
fn only_a_failure_in_the_body_is_a_failure() {
    let tests = "\
import os, sys, time, unittest, pytest
@pytest.fixture
def broken(): raise OSError
@pytest.fixture
def messy():
    yield
    raise OSError
def test_setup(broken): pass
def test_teardown(messy): pass
def test_skip(): pytest.skip()
@pytest.mark.xfail(strict=True)
def test_xpass(): pass
async def test_async(): assert False
def test_import(): import bad
def test_exit(): sys.exit(0)
def test_hard_exit(): os._exit(0)
def test_abort(): os.abort()
def test_memory(): bytearray(1 << 36)
def test_other_error(): {}['key']
def test_hang(): time.sleep(600)
class SetUp(unittest.TestCase):
    def setUp(self): raise OSError
    def test_it(self): pass
class Sub(unittest.TestCase):
    def test_it(self):
        for number in (1, 2, 3):
            with self.subTest(number): self.assertNotEqual(number, 2)
";
    let project = Project::new(&[("test_it.py", tests), ("bad.py", "1 / 0"), ("test_bad.py", "(")]);
    let mut worker = project.worker();
    for (name, status) in [
        ("test_setup", Errored),
        ("test_teardown", Errored),
        ("test_skip", NotRun),
        ("test_xpass", NotRun),
        ("test_async", NotRun),
        ("test_missing", NotRun),
        ("test_import", Errored),
        ("test_exit", Crashed),
        ("test_hard_exit", Crashed),
        ("test_abort", Crashed),
        ("test_memory", Crashed),
        ("test_other_error", Failed),
        ("SetUp::test_it", Errored),
        ("Sub::test_it", Failed),
    ] {
        assert_statuses(&run(&mut *worker, trial("test_it.py", &[name])), &[status]);
    }
    let hasty =
        Trial { timeout: Duration::from_millis(100), ..trial("test_it.py", &["test_hang"]) };
    assert_statuses(&run(&mut *worker, hasty), &[TimedOut]);
    assert_statuses(&run(&mut *worker, trial("test_bad.py", &["test_it"])), &[Errored]);
}

#[test]
fn a_violation_that_breaks_loading_is_an_error() {
    let project =
        Project::new(&[("pay.py", PAY), ("conftest.py", "import pay"), ("test_pay.py", TEST_PAY)]);
    let (mut worker, test) = (project.worker(), trial("test_pay.py", &["test_zero"]));
    for violation in [
        project.violation_at_load("pay.py", "def charge", "1 / 0\ndef charge"),
        project.violation("pay.py", "def charge", RAISE, "raise ("),
    ] {
        assert_statuses(&run(&mut *worker, under(violation, test.clone())), &[Errored]);
    }
}

#[test]
fn a_test_that_takes_the_whole_worker_down_costs_only_its_trial() {
    let tests =
        "import os, signal\ndef test_kill(): os.kill(0, signal.SIGKILL)\ndef test_ok(): pass\n";
    let project = Project::new(&[("test_it.py", tests)]);
    let trials =
        [trial("test_it.py", &["test_kill", "test_ok"]), trial("test_it.py", &["test_ok"])];
    let results = project.worker().run(&trials).unwrap();
    assert_statuses(&results[0], &[Crashed, NotRun]);
    assert_statuses(&results[1], &[Passed]);
}

#[test]
fn methods_and_closures_that_are_already_alive_are_violated() {
    let source = "\
from __future__ import annotations
class Base:
    def check(self, n): return n

class Till(Base):
\t__floor = 0
\t@property
\tdef name(self): return 'till'

\t@(lambda method: method)
\tdef check(self, n: Unknown):
\t\tif n <= self.__floor: raise KeyError
\t\treturn super().check(n)

def positive(function):
    def wrapper(n):
        if n <= 0: raise IndexError
        return function(n)
    return wrapper

@positive
def double(n): return n * 2
";
    let tests = "\
import pytest, till
def test_method():
    assert till.Till().check(1) == 1
    with pytest.raises(KeyError): till.Till().check(0)
def test_closure():
    with pytest.raises(IndexError): till.double(0)
";
    let project = Project::new(&[("till.py", source), ("test_till.py", tests)]);
    let mut worker = project.worker();
    let violation = project.violation("till.py", "def check(self, n: U", "raise KeyError", "pass");
    let result = run(&mut *worker, under(violation, trial("test_till.py", &["test_method"])));
    assert!(result.tests[0].message.contains("DID NOT RAISE"), "{result:?}");
    let violation = project.violation("till.py", "def positive", "raise IndexError", "pass");
    assert_proves(&mut *worker, trial("test_till.py", &["test_closure"]), violation);
    // The closure no longer needs `function`, so its code cannot be swapped in.
    let violation = project.violation(
        "till.py",
        "def positive",
        "if n <= 0: raise IndexError\n        return function(n)",
        "return n",
    );
    assert_proves(&mut *worker, trial("test_till.py", &["test_closure"]), violation);
}

#[test]
fn a_file_is_matched_by_its_real_path_under_any_name_and_whenever_it_is_imported() {
    let tests = "\
import os, pytest, shop.pay, alias
def test_alias():
    with pytest.raises(ValueError): alias.charge(0)
def test_late(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend('shop')
    os.environ.clear()
    import pay
    os.chdir(tmp_path)
    with pytest.raises(ValueError): pay.charge(0)
";
    let project = Project::new(&[("shop/pay.py", PAY), ("test_pay.py", tests)]);
    std::os::unix::fs::symlink("shop/pay.py", project.path("alias.py")).unwrap();
    let mut worker = project.worker();
    for name in ["test_alias", "test_late"] {
        assert_proves(
            &mut *worker,
            trial("test_pay.py", &[name]),
            project.unguarded("shop/pay.py"),
        );
    }
}

#[test]
fn an_installed_copy_or_a_child_interpreter_is_named() {
    let tests = format!(
        "{TEST_PAY}
def test_child():
    import subprocess, sys
    assert subprocess.run([sys.executable, '-c', 'import pay; pay.charge(0)'], cwd='src').returncode
"
    );
    let settings = "[pytest]\npythonpath = site\n";
    let files = [
        ("src/pay.py", PAY),
        ("site/pay.py", PAY),
        ("pytest.ini", settings),
        ("test_pay.py", &tests),
    ];
    let project = Project::new(&files);
    let mut worker = project.worker();
    for (name, loaded) in [
        ("test_zero", "<root>/site/pay.py"),
        ("test_child", "the real code, in a child interpreter"),
    ] {
        let result = run(
            &mut *worker,
            under(project.unguarded("src/pay.py"), trial("test_pay.py", &[name])),
        );
        assert_statuses(&result, &[Passed]);
        assert_eq!(
            (result.violation_loaded, result.loaded_instead.as_deref()),
            (false, Some(loaded))
        );
    }
}

#[test]
fn a_pool_started_at_import_works_in_every_trial() {
    let source = format!(
        "{PAY}\nimport concurrent.futures\npool = concurrent.futures.ThreadPoolExecutor(1)\npool.submit(int).result()\n"
    );
    let tests = "import pytest, pay\ndef test_zero():\n    with pytest.raises(ValueError): pay.pool.submit(pay.charge, 0).result()\n";
    let project = Project::new(&[("pay.py", &source), ("test_pay.py", tests)]);
    let mut worker = project.worker();
    assert_proves(&mut *worker, trial("test_pay.py", &["test_zero"]), project.unguarded("pay.py"));
    assert_proves(
        &mut *worker,
        candidate("test_new.py", tests, &["test_zero"]),
        project.unguarded("pay.py"),
    );
    assert_eq!(
        endings(&observe(&mut *worker, &["1", "m.pool.submit(m.charge, 5).result()"])),
        ["1", "5"]
    );
}

#[test]
fn a_candidates_effects_are_refused_and_named_even_when_swallowed() {
    let project = Project::new(&[("keep.txt", "mine")]);
    let text = "\
import contextlib, os
def test_it(tmp_path):
    (tmp_path / 'fine').write_text('')
    with contextlib.suppress(OSError): os.remove('keep.txt')
    with contextlib.suppress(OSError): os.system('true')
";
    let result = run(&mut *project.worker(), candidate("test_new.py", text, &["test_it"]));
    assert_statuses(&result, &[Passed]);
    assert_eq!(result.effects, ["delete <root>/keep.txt", "subprocess"]);
    assert!(project.path("keep.txt").exists());
}

#[test]
fn thousands_of_tests_fit_in_a_trial_which_stops_at_the_first_failure() {
    let tests = "import pytest\n@pytest.mark.parametrize('n', range(5000))\ndef test_it(n): assert n != 1\n";
    let project = Project::new(&[("test_it.py", tests)]);
    let names: Vec<String> = (0..5000).map(|number| format!("test_it[{number}]")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let result =
        run(&mut *project.worker(), Trial { stop_at_failure: true, ..trial("test_it.py", &names) });
    let mut expected = vec![NotRun; 5000];
    expected[..2].copy_from_slice(&[Passed, Failed]);
    assert_statuses(&result, &expected);
}

#[test]
fn a_source_with_a_byte_order_mark_and_crlf_is_violated_like_any_other() {
    let source = format!("\u{feff}{}", PAY.replace('\n', "\r\n"));
    let project = Project::new(&[("pay.py", &source), ("test_pay.py", TEST_PAY)]);
    let (mut worker, test) = (project.worker(), trial("test_pay.py", &["test_zero"]));
    assert_proves(&mut *worker, test.clone(), project.unguarded("pay.py"));
    assert_proves(&mut *worker, test, project.violation_at_load("pay.py", RAISE, "pass"));
}
