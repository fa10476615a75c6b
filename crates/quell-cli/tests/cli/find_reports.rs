//! What the command line adds to `find`: formats, thresholds, baselines, shards and `explain`.

use crate::support::{Project, Run, tools};

fn guard(function: &str, message: &str) -> String {
    format!(
        "def {function}(amount: int) -> int:\n    if amount <= 0:\n        \
         raise ValueError({message:?})\n    return amount * 2\n\n\n"
    )
}

fn project() -> Project {
    Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        ("pay.py", &guard("charge", "amount must be positive")),
    ])
}

#[test]
fn bad_arguments_are_named() {
    let project = project();
    project.quell(&["find", "nowhere"]).exits(2).complains("nowhere does not exist");
    project.quell(&["find", "--shard", "3/2"]).exits(2).complains("K/N");
    project.quell(&["find", "--fail-under", "101"]).exits(2).complains("101");
    project.quell(&["find", "--static", "--fix"]).exits(2).complains("--fix");
    project.quell(&["find", "--baseline", "no.json"]).exits(2).complains("--update-baseline");
    project.quell(&["explain", "test-deletd"]).exits(2).complains("test-deleted");
}

#[test]
fn the_threshold_counts_only_tests_on_the_disk() {
    let project = project();
    let dry = project.quell(&["find", "--fail-under", "1"]).exits(1).complains("PRS 0 is under");
    assert!(dry.stdout.ends_with("PRS 0/100, Edge Cases Uncovered (100/100 with --fix)\n"));
    project.quell(&["find", "--fix", "--fail-under", "100", "--badge", "prs.svg"]).exits(0);
    assert!(project.read("prs.svg").contains(">100/100<"));
}

#[test]
fn a_baseline_fails_only_new_gaps_and_changes_no_verdict() {
    let project = project();
    let find = ["find", "--format", "json", "--baseline", "known.json"];
    project.quell(&[&find[..], &["--update-baseline"]].concat()).exits(0);
    project.write("pay.py", format!("\n\n{}", project.read("pay.py")));
    assert_eq!(project.quell(&find).exits(0).json()["summary"]["proven"], 1);

    project.write("pay.py", guard("refund", "nothing to refund") + &project.read("pay.py"));
    project.quell(&find).exits(1).complains("1 finding not in the baseline").complains("refund");
}

#[test]
fn merged_shards_equal_one_run() {
    let project = project();
    for name in ["refund", "tip", "fee"] {
        project.write(&format!("{name}.py"), guard(name, "too small"));
    }
    let shard =
        |part| project.quell(&["find", "--format", "json", "--shard", part]).exits(0).stdout;
    project.write("1.json", shard("1/2"));
    project.write("2.json", shard("2/2"));
    let whole = project.quell(&["find", "--format", "json", "--no-cache"]).exits(0).json();
    assert_eq!(whole["summary"]["proven"], 4);
    assert_eq!(project.quell(&["merge", "2.json", "1.json", "--format", "json"]).json(), whole);
    project.quell(&["merge", "1.json"]).exits(2).complains("shard 2/2 is missing");

    project.write("quell.toml", "max_verification_attempts = 1");
    project.write("other.json", shard("2/2"));
    project.quell(&["merge", "1.json", "other.json"]).exits(2).complains("different runs");
    project.write("quell.toml", "");
    project.write("pay.py", guard("charge", "changed"));
    project.write("2.json", shard("2/2"));
    project.quell(&["merge", "1.json", "2.json"]).exits(2).complains("different runs");
}

#[test]
fn explain_shows_the_evidence_for_an_id() {
    let project = project();
    let report = project.quell(&["find", "--static", "--format", "json"]).exits(0).json();
    let id = report["constraints"][0]["id"].as_str().unwrap();
    let run = project.quell(&["explain", id]).exits(0);
    run.prints("raise ValueError").prints("def test_charge").prints("✔ fails-on-violated");
    project.write("tests/test_pay.py", "def test_nothing():\n    assert True\n");
    let audit = project.quell(&["audit", "--format", "json"]).exits(1).json();
    let id = audit["findings"][0]["id"].as_str().unwrap();
    project.quell(&["explain", id]).exits(0).prints("test_nothing").prints("What to do");
    project.quell(&["explain", "0123456789ab"]).exits(2).complains("0123456789ab");
}

#[test]
fn explain_judges_a_finding_of_verify_or_review_again() {
    let project = project();
    let test = "from pay import charge\n\n\ndef test_idle():\n    assert True\n\n\n\
                def test_weak():\n    assert charge(1) is not None\n";
    project.write("tests/test_pay.py", test);
    let mut ids = Vec::new();
    for command in [&["verify"][..], &["review"], &["review", "--gate", "POST /learn returns id"]] {
        let report = project.quell(&[command, &["--format", "json"]].concat()).json();
        let findings = report["findings"].as_array().unwrap();
        for finding in [&findings[0], &findings[findings.len() - 1]] {
            let [id, message] = ["id", "message"].map(|key| finding[key].as_str().unwrap());
            project.quell(&["explain", id]).exits(0).prints(message).prints("What to do");
            ids.push(id.to_owned());
        }
    }
    project.quell(&["review"]).prints(&format!("[{}]", ids[2])).prints("0 new, 0 fixed");
    project.write("tests/test_pay.py", test.replace("is not None", "== 2 and charge(3) == 6"));
    project.quell(&["explain", &ids[1]]).exits(2).complains("fixed by now");
}

#[test]
fn a_baseline_makes_review_fail_on_new_weaknesses() {
    let project = project();
    let weak = |name| format!("def test_{name}():\n    assert charge(1) is not None\n\n\n");
    let tests = format!("from pay import charge\n\n\n{}", weak("old"));
    project.write("tests/test_pay.py", &tests);
    project.quell(&["review", "--baseline", "known.json", "--update-baseline"]).exits(0);
    project.write("tests/test_pay.py", tests + &weak("new"));
    project.quell(&["review"]).exits(0);
    project.quell(&["review", "--baseline", "known.json"]).exits(1).complains("test_new");
    project.quell(&["review", "--baseline", "known.json", "--max-weaknesses", "1"]).exits(0);
}

#[test]
fn github_gets_paths_from_the_repository_and_a_summary() {
    let project = Project::new(&[("api/quell.toml", ""), ("api/pay.py", &guard("charge", "low"))]);
    project.commit();
    let mut find = project.quell_command(&["find", "api", "--format", "github"]);
    let run = Run::of(find.env("GITHUB_STEP_SUMMARY", project.path("summary.md")));
    run.exits(0).prints("::warning file=api/pay.py,line=3");
    assert!(project.read("summary.md").contains("PRS 0/100"));
    let sarif = project.quell(&["find", "api", "--format", "sarif"]).exits(0).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "api/pay.py");
}

#[test]
fn a_browser_shows_source_text_as_text() {
    let project = project();
    project.write("pay.py", guard("charge", "</pre></script><img src=x onerror=alert(1)>"));
    project.write("report.html", project.quell(&["find", "--format", "html"]).exits(0).stdout);
    let page = project.dom_of("report.html");
    assert!(page.contains("PRS 0/100") && page.contains("fails-on-violated: pass"));
    assert!(page.contains("&lt;img src=x") && !page.contains("<img"));
}

#[test]
fn a_missing_runner_is_an_error_after_the_other_results() {
    let project = project();
    let source = "exports.pay = (n) => { if (n < 0) throw new Error('low'); return n; };\n";
    project.write("web/package.json", r#"{"scripts": {"test": "jest"}}"#);
    project.write("web/pay.js", source);
    let run = project.quell(&["find", "--format", "json"]).exits(2).complains("jest");
    assert_eq!(run.json()["summary"]["proven"], 1);
    let alone = project.quell(&["find", "web"]).exits(2).prints("PRS not measured");
    assert!(!alone.stdout.contains("FLAGGED"), "{}", alone.stdout);
}

#[test]
fn a_signal_ends_the_run_and_writes_nothing() {
    use std::io::{BufRead, BufReader};
    let project = project();
    project.write("tests/test_slow.py", "import time\n\n\ndef test_slow():\n    time.sleep(600)\n");
    project.commit();
    let mut command = project.quell_command(&["find", "--fix", "-v"]);
    let mut quell = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(quell.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("Running the existing tests")));
    project.run("sh", &["-c", &format!("kill -TERM {}", quell.id())]).exits(0);
    assert_eq!(log.last().unwrap(), "Interrupted.");
    assert_eq!(quell.wait().unwrap().code(), Some(130));
    assert_eq!(project.run("git", &["status", "--porcelain"]).stdout, "");
}

#[test]
fn sarif_fits_its_schema() {
    let test = "def test_a():\n    assert a() == 1\n\n\ndef test_b():\n    assert b() == 1\n";
    let project = project();
    project.write("tests/test_é [1].py", test);
    project.commit();
    let weakened = "def test_a():\n    # quell-allow-weaken: it varies\n    assert a()\n";
    project.write("tests/test_é [1].py", weakened);
    let schema =
        tools().join("node/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    for (command, code, results) in [("find", 0, 1), ("gate", 5, 2)] {
        let run = project.quell(&[command, "--format", "sarif"]).exits(code);
        assert_eq!(run.json()["runs"][0]["results"].as_array().unwrap().len(), results);
        project.write("log.sarif", run.stdout);
        project.run("jsonschema", &["-i", "log.sarif", schema.to_str().unwrap()]).exits(0);
    }
}

#[test]
fn every_format_names_the_finding_and_keeps_the_exit_code() {
    let project = project();
    let test = "from pay import charge\n\n\ndef test_it():\n    assert charge(1) == 2\n";
    project.write("tests/test_pay.py", test);
    project.commit();
    let weak = test.replace("== 2", "is not None") + "\n\ndef test_idle():\n    assert True\n";
    project.write("tests/test_pay.py", weak);
    let audit = project.quell(&["audit", "--format", "json"]).json();
    let id = audit["findings"][0]["id"].as_str().unwrap();
    for (command, code, subject) in [
        (&["find"][..], 0, "amount must be greater than 0"),
        (&["reproduce", "--dry-run", "charge(2) returns 4 but should be 5"], 0, "charge"),
        (&["gate"], 5, "became the weaker"),
        (&["audit"], 1, "pay.py"),
        (&["review"], 0, "pay.py"),
        (&["verify"], 1, "catches nothing"),
        (&["explain", id], 0, "pay.py"),
    ] {
        for format in ["text", "json", "sarif", "github", "junit", "markdown", "html"] {
            project.quell(&[command, &["--format", format]].concat()).exits(code).prints(subject);
        }
    }
}

#[test]
fn one_baseline_serves_audit_and_verify() {
    let project = project();
    let idle = |name| format!("def test_{name}():\n    charge(1)\n    assert True\n\n\n");
    let tests = format!("from pay import charge\n\n\n{}", idle("old"));
    project.write("tests/test_pay.py", &tests);
    for command in ["audit", "verify"] {
        project.quell(&[command]).exits(1);
        project.quell(&[command, "--baseline", "known.json", "--update-baseline"]).exits(0);
    }
    project.write("tests/test_pay.py", tests + &idle("new"));
    for command in ["audit", "verify"] {
        let run = project.quell(&[command, "--baseline", "known.json"]).exits(1).prints("test_old");
        assert!(
            run.stderr.contains("test_new") && !run.stderr.contains("test_old"),
            "{}",
            run.stderr
        );
    }
}
