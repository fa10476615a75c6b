//! Settings, plugins and layouts that real projects have.

use std::fs;
use std::process::Command;

use quell_core::runner::RunError;
use quell_core::runner::Status::{Crashed, Errored, Failed, Passed};

use crate::support::*;

fn setup_error<T>(result: Result<T, RunError>) -> String {
    match result {
        Err(error @ RunError::Setup { .. }) => error.to_string(),
        other => panic!("no set-up error: {:?}", other.err()),
    }
}

#[test]
fn options_that_get_in_the_way_are_off_and_warning_filters_stay() {
    let settings = "\
[pytest]
addopts = -x -n 2 --cov=pay --cov-fail-under=100 --randomly-seed=3 --junitxml=out.xml --pdb -p no:asyncio
log_file = tests.log
filterwarnings = error
";
    let tests = format!(
        "import warnings\ndef test_warning(): warnings.warn('old')\n{TEST_PAY}\ndef test_cache(cache): cache.set('a/b', 1)\n"
    );
    let project =
        Project::new(&[("pay.py", PAY), ("pytest.ini", settings), ("test_pay.py", &tests)]);
    let expected = [Failed, Passed, Passed, Passed];
    let mut worker = project.worker();
    let survey = worker.survey(&[]).unwrap();
    assert_eq!(survey.tests.iter().map(|it| it.result.status).collect::<Vec<_>>(), expected);
    assert_proves(&mut *worker, trial("test_pay.py", &["test_zero"]), project.unguarded("pay.py"));
    let cold = project.toolchain().unwrap().run_cold(&["test_pay.py".into()]).unwrap();
    assert_eq!(cold.iter().map(|it| it.status).collect::<Vec<_>>(), expected, "{cold:?}");
}

#[test]
fn a_cold_run_names_files_that_do_not_load_and_tests_that_crash() {
    let crash = "import os\ndef test_crash(): os._exit(0)\n";
    let project = Project::new(&[("test_a.py", "import nothing_here"), ("test_b.py", crash)]);
    let cold =
        project.toolchain().unwrap().run_cold(&["test_a.py".into(), "test_b.py".into()]).unwrap();
    let results: Vec<_> =
        cold.iter().map(|it| (&*it.test.file, &*it.test.name, it.status)).collect();
    assert_eq!(results, [("test_a.py", "", Errored), ("test_b.py", "test_crash", Crashed)]);
}

#[test]
fn async_tests_run_through_the_projects_plugin() {
    let tests = "\
import pytest, pay
@pytest.mark.asyncio
async def test_zero():
    with pytest.raises(ValueError): await pay.charge(0)
";
    let project = Project::new(&[("pay.py", &format!("async {PAY}"))]);
    let mut worker = project.worker();
    let violation = project.violation("pay.py", "async def", RAISE, "pass");
    assert_proves(&mut *worker, candidate("tests/test_pay.py", tests, &["test_zero"]), violation);
    assert_eq!(
        endings(&observe(&mut *worker, &["await m.charge(2)", "m.charge(2)"])),
        ["2", "a coroutine"]
    );
}

#[test]
fn django_is_set_up_with_a_test_database() {
    let settings = "INSTALLED_APPS = ['shop']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'real.db'}}\n";
    let models = "\
from django.db import models
class Order(models.Model):
    count = models.IntegerField()
    def save(self):
        if self.count < 1: raise ValueError
        super().save()
";
    let tests = "\
import pytest
from shop.models import Order
def test_zero(db):
    with pytest.raises(ValueError): Order(count=0).save()
";
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = settings\n"),
        ("settings.py", settings),
        ("pay.py", "from shop.models import Order\n"),
        ("shop/__init__.py", ""),
        ("shop/models.py", models),
    ]);
    let mut worker = project.worker();
    let violation = project.violation("shop/models.py", "def save", "raise ValueError", "pass");
    assert_proves(&mut *worker, candidate("tests/test_shop.py", tests, &["test_zero"]), violation);
    let save = "_fx(\"db\")\nm.Order(count=1).save()\nm.Order.objects.count()";
    assert_eq!(
        endings(&observe(&mut *worker, &["m.Order(count=0).save()", save, save])),
        ["ValueError", "1", "1"]
    );
    assert!(!project.path("real.db").exists());
}

#[test]
fn stale_bytecode_hides_no_violation_and_none_is_left_in_it() {
    let project = Project::new(&[("pay.py", PAY), ("test_pay.py", TEST_PAY)]);
    let compile = ["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "pay.py"];
    assert!(
        Command::new(python())
            .args(compile)
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    let violation = project.violation_at_load("pay.py", RAISE, "pass");
    assert_proves(&mut *project.worker(), trial("test_pay.py", &["test_zero"]), violation);
    let cold = project.toolchain().unwrap().run_cold(&["test_pay.py".into()]).unwrap();
    assert_eq!(cold.iter().map(|it| it.status).collect::<Vec<_>>(), [Passed, Passed]);
}

#[test]
fn a_conftest_that_does_not_load_or_a_project_that_cannot_be_imported_is_explained() {
    let project = Project::new(&[("conftest.py", "import nothing_here"), ("test_pay.py", "")]);
    assert!(setup_error(project.worker().survey(&[])).contains("No module named 'nothing_here'"));

    let project = Project::new(&[("src/pay.py", PAY)]);
    let probes = probes(&["m.charge(0)"]);
    let batch = quell_core::runner::ProbeBatch { source: "src/pay.py", ..batch(&probes) };
    assert!(setup_error(project.worker().probe(&batch)).contains("pip install -e ."));
}

#[test]
fn the_projects_own_environment_is_found_and_a_missing_pytest_comes_with_its_install_command() {
    let mut project = Project::new(&[("uv.lock", "")]);
    let make = Command::new(python())
        .args(["-m", "venv", "--without-pip"])
        .arg(project.path(".venv"))
        .status();
    assert!(make.unwrap().success());
    project.context.command = Some(vec![".venv/bin/python".into()]);
    let error = setup_error(project.toolchain());
    assert!(
        error.contains("pytest is not installed") && error.contains("uv add --dev pytest"),
        "{error}"
    );
    project.context.command = Some(vec!["no/python".into()]);
    assert!(setup_error(project.toolchain()).contains("cannot start"));

    fs::remove_dir_all(project.path(".venv")).unwrap();
    std::os::unix::fs::symlink(python().parent().unwrap().parent().unwrap(), project.path(".venv"))
        .unwrap();
    project.context.command = None;
    let description = project.toolchain().unwrap().describe();
    assert!(description.ends_with("/.venv/bin/python -m pytest"), "{description}");
}
