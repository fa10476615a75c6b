use crate::support::Project;
use crate::trio::{self, JAVASCRIPT, PHP, PYTHON};

/// Each bug's test fails on the code as it is, and passes after its own fix.
fn check(project: &Project, source: &str, runner: &[&str], bugs: [(&str, &str, &str); 3]) {
    let run_tests = || project.run(runner[0], &runner[1..]);
    for (report, broken, mended) in bugs {
        let found = project.quell(&["reproduce", report, "--format", "json"]).exits(0).json();
        let bug = &found["constraints"][0];
        assert_eq!(
            (bug["kind"].as_str(), bug["outcome"].as_str()),
            (Some("BUG_REPRO"), Some("written")),
            "{found}"
        );
        assert_eq!(bug["gates"].as_array().unwrap().len(), 5);
        assert_ne!(run_tests().code, Some(0), "{found}");

        project.write(source, project.read(source).replace(broken, mended));
        run_tests().exits(0);
    }
}

#[test]
fn python_bugs_fail_until_they_are_fixed() {
    let traceback = "Traceback (most recent call last):\n  File \"/srv/app/main.py\", line 9, in <module>\n    average(scores)\n  \
        File \"/srv/app/wallet.py\", line 6, in average\n    return sum(numbers) / len(numbers)\nZeroDivisionError: division by zero";
    let bugs = [
        ("split_total(10, 4) returns 2 but should be 2.5", "//", "/"),
        (traceback, "/ len(numbers)", "/ (len(numbers) or 1)"),
        (
            "deposit accepts a negative amount",
            "self.balance +=",
            "if amount < 0: raise ValueError\n        self.balance +=",
        ),
    ];
    check(&trio::python(PYTHON), "wallet.py", &["python", "-B", "-m", "pytest", "-q"], bugs);
}

#[test]
fn javascript_bugs_fail_until_they_are_fixed() {
    let trace = "TypeError: Reduce of empty array with no initial value\n    at Array.reduce (<anonymous>)\n    at average (/srv/app/wallet.js:8:18)";
    let bugs = [
        ("splitTotal(10, 4) returns 2 but should be 2.5", "Math.floor", ""),
        (trace, "sum + number)", "sum + number, 0)"),
        (
            "deposit accepts a negative amount",
            "this.balance +=",
            "if (amount < 0) throw new RangeError('no');\n    this.balance +=",
        ),
    ];
    check(&trio::javascript(JAVASCRIPT), "wallet.js", &["node", "--test"], bugs);
}

#[test]
fn php_bugs_fail_until_they_are_fixed() {
    let trace = "PHP Fatal error:  Uncaught DivisionByZeroError: Division by zero in /srv/app/src/Wallet.php:16\nStack trace:\n\
        #0 /srv/app/run.php(3): Shop\\Wallet::average(Array)\n#1 {main}";
    let bugs = [
        (
            "Wallet::splitTotal(10, 4) returns 2 but should be 2.5",
            "intdiv($total, $people)",
            "$total / $people",
        ),
        (trace, "/ count($numbers)", "/ max(1, count($numbers))"),
        (
            "deposit accepts a negative amount",
            "$this->balance +=",
            "if ($amount < 0) throw new \\InvalidArgumentException();\n$this->balance +=",
        ),
    ];
    check(&trio::php(PHP), "src/Wallet.php", &["phpunit", "--do-not-cache-result"], bugs);
}

#[test]
fn what_is_not_reproduced_is_explained_and_writes_nothing() {
    let project = trio::python(PYTHON);
    project.write("stats.py", "def average(numbers):\n    return 0\n");
    let cases = [
        (
            "split_total(10, 5) should be 2",
            "already behaves as it should\n  split_total(10, 5) returns 2",
        ),
        (
            "split_total(10, 4) returns 7 but should be 2.5",
            "in the way described\n  split_total(10, 4) returns 2",
        ),
        ("average([1]) should be 5", "stats.py:1  average\n  wallet.py:5  average"),
        ("split_total rounds badly", "does not say what should happen"),
        ("split_total should return 2.5", "no inputs that fit split_total(total, people)"),
        ("the checkout is slow", "names no function"),
    ];
    for (report, explanation) in cases {
        project.quell(&["reproduce", report]).exits(1).prints(explanation);
    }
    project
        .quell(&["reproduce", "average([1]) should be 5", "--file", "stats.py", "--dry-run"])
        .exits(0)
        .prints("average([1]) == 5");
    project.quell(&["reproduce", " "]).exits(2).complains("description is empty");
    assert!(!project.path("tests").exists());
}

#[test]
fn a_crash_that_looks_like_a_test_s_own_mistake_is_still_reproduced() {
    let project = trio::python("def shout(text):\n    return text.upper()\n");
    project.quell(&["reproduce", "shout(None) crashes"]).exits(0).prints("has no attribute");
}

#[test]
fn a_second_run_finds_its_test_there() {
    let project = trio::python(PYTHON);
    let report = "split_total(10, 4) should be 2.5\rimport os \u{1b}[31m";
    project.quell_with_stdin(&["reproduce", "-"], report).exits(0).prints("Wrote");
    let written = project.read("tests/test_wallet.py");
    assert!(!written.contains(['\r', '\u{1b}']));

    project.quell(&["reproduce", report]).exits(0).prints("is there already");
    assert_eq!(project.read("tests/test_wallet.py"), written);
}

#[test]
fn a_call_with_an_effect_is_neither_made_nor_written() {
    let project = trio::python("import os\ndef wipe(path):\n    os.remove(path)\n    return 1\n");
    project.write("sentinel", "kept");
    let report = format!("wipe({:?}) should return 2", project.path("sentinel"));
    project.quell(&["reproduce", &report]).exits(1).prints("attempts an effect");
    assert_eq!(project.read("sentinel"), "kept");
}
