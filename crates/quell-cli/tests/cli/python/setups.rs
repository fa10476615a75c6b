//! Projects as people really have them.

use super::*;

#[test]
fn the_projects_own_environment_is_used_and_can_be_overridden() {
    let project = fixture("plain");
    project.run("python", &["-m", "venv", "--without-pip", ".venv"]).exits(0);
    let before = contents(project.root()).len();
    project.quell(&["find", "--fix"]).exits(2).complains(".venv/bin/python -m pip install");
    assert_eq!(contents(project.root()).len(), before);
    project.write("quell.toml", "python = [\"env\", \"python\"]\n");
    project.quell(&["find", "-v"]).exits(0).complains("env python -m pytest");
}

#[test]
fn tests_are_proven_under_the_projects_own_options_and_frameworks() {
    for name in ["busy_addopts", "pool_at_import", "asyncio_code"] {
        assert_fixes(&fixture(name), "pay.py");
    }
}

#[test]
fn a_django_model_is_proven_with_django_set_up() {
    let project = fixture("django_app");
    assert_outcomes(&fix(&project), &["written"]);
    assert_pinned(&project, "shop/models.py", "extra < 1", "extra < 0");
    assert!(!project.path("real.db").exists());
}

#[test]
fn a_namespace_package_stays_one() {
    let project = fixture("namespace_package");
    assert_fixes(&project, "acme/billing/pay.py");
    assert!(!contents(project.root()).keys().any(|path| path.ends_with("__init__.py")));
}

#[test]
fn each_package_of_a_monorepo_runs_with_its_own_settings() {
    let project = fixture("monorepo");
    assert_outcomes(&fix(&project), &["written", "written"]);
    for package in ["billing", "refunds"] {
        pytest(&project, &[package]).exits(0);
    }
}

#[test]
fn a_blocked_suite_comes_with_the_settings_line_that_lets_it_run() {
    const LINE: &str = "allow_write = [\"var\"]";
    let project = fixture("suite_writes_in_project");
    let run = project.quell(&["find"]);
    assert!((run.stdout.clone() + &run.stderr).contains(LINE), "{}{}", run.stdout, run.stderr);
    project.write("quell.toml", LINE);
    assert_outcomes(&find(&project, &[]), &["covered"]);
}

#[test]
fn thousands_of_tests_may_reach_one_guard() {
    let report = find(&fixture("thousands_of_tests"), &[]);
    assert_outcomes(&report, &["proven"]);
    assert!(report["constraints"].to_string().contains("test_negative["), "{report:#}");
}

#[test]
fn a_file_that_does_not_parse_is_named_and_the_rest_go_on() {
    let project = fixture("plain");
    project.write("draft.py", "def broken(:\n    raise ValueError(\n");
    let report = find(&project, &[]);
    assert!(report.to_string().contains("draft.py"), "{report:#}");
    assert_eq!(report["summary"]["proven"], 1);
}

#[test]
fn files_as_people_save_them_give_the_same_result_and_keep_their_bytes() {
    let test = "from pay import charge\n\n\ndef test_five():\n    assert charge(5) == 5  # café\n";
    let source = format!("# café\n{}", fixture("plain").read("pay.py"));
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace("    ", "\t").trim_end().into(),
        |text| format!("# coding: latin-1\n{text}").chars().map(|letter| letter as u8).collect(),
    ];
    for save in savers {
        let project = Project::new(&[]);
        project.write("pay.py", save(&source));
        project.write("tests/test_pay.py", save(test));
        assert_outcomes(&fix(&project), &["written"]);
        pytest(&project, &[]).exits(0);
        let mut written = fs::read(project.path("tests/test_pay.py")).unwrap().into_iter();
        assert!(
            save(test).into_iter().all(|byte| written.any(|kept| kept == byte)),
            "bytes were lost"
        );
    }
}

#[test]
fn odd_names_and_a_linked_root_change_nothing() {
    let project = Project::new(&[("my shöp/zählung.py", &fixture("plain").read("pay.py"))]);
    std::os::unix::fs::symlink("my shöp", project.path("link")).unwrap();
    let mut command = project.quell_command(&["find", "--fix", "--format", "json"]);
    let run = Run::of(command.current_dir(project.path("link")));
    assert_outcomes(&run.exits(0).json(), &["written"]);
    Run::of(project.command("python").args(["-m", "pytest"]).current_dir(project.path("link")))
        .exits(0);
}

#[test]
fn a_test_file_that_skips_itself_costs_no_other_file_its_verdicts() {
    let guard = format!("def charge(amount):\n    if amount is None:\n        {GUARD}\n");
    let skipped = "import pytest\n\npytest.importorskip(\"no_such_module\")\nimport pay\n";
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\npythonpath = .\n"),
        ("pay.py", &guard),
        ("tax.py", &guard),
        ("tests/test_pay.py", skipped),
    ]);
    let report = fix(&project);
    assert_outcomes(&report, &["flagged", "written"]);
    assert_eq!(constraints(&report)[0]["gates"][3]["verdict"], "inconclusive", "{report:#}");
    assert_eq!(project.read("tests/test_pay.py"), skipped);
}

#[test]
fn an_environment_that_uv_conda_or_poetry_keeps_elsewhere_is_found() {
    let elsewhere = Project::new(&[("bin/poetry", "#!/bin/sh\necho \"$SHOP_HOME\"\n")]);
    elsewhere.run("chmod", &["+x", "bin/poetry"]).exits(0);
    elsewhere.run("python", &["-m", "venv", "--without-pip", "home"]).exits(0);
    let project = fixture("plain");
    project.write("poetry.lock", "");
    for variable in ["UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX", "SHOP_HOME"] {
        let mut command = project.quell_command(&["find"]);
        command.env(variable, elsewhere.path("home")).env("PATH", elsewhere.path("bin"));
        let python = elsewhere.path("home/bin/python");
        Run::of(&mut command)
            .exits(2)
            .complains(&format!("not installed for {}", python.display()));
    }
}

#[test]
fn a_suite_that_needs_a_database_comes_with_the_settings_line_that_lets_it_run() {
    const LINE: &str = "allow_network = true";
    let database = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let test = format!(
        "import pytest, socket, pay\ndef test_it():\n    socket.create_connection(('127.0.0.1', {}))\n    \
         assert pay.charge(1) == 1\n    pytest.raises(ValueError, pay.charge, 0)\n",
        database.local_addr().unwrap().port()
    );
    let project = fixture("plain");
    project.write("tests/test_pay.py", test);
    project.quell(&["find"]).prints(LINE);
    project.write("quell.toml", LINE);
    assert_outcomes(&find(&project, &[]), &["covered"]);
}

#[test]
fn a_test_file_that_is_a_link_stays_one() {
    let project = fixture("plain");
    project.write("kept/elsewhere.txt", "import pay\n");
    project.write("tests/README", "");
    std::os::unix::fs::symlink("../kept/elsewhere.txt", project.path("tests/test_pay.py")).unwrap();
    assert_fixes(&project, "pay.py");
    assert!(project.path("tests/test_pay.py").is_symlink());
    assert!(project.read("kept/elsewhere.txt").contains("import pay\n"));
}
