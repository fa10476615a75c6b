//! `quell verify`, `quell gate --prove`, and survivors as constraints of `quell find`.
//!
//! The `python`, `javascript` and `php` fixtures are one shop with the same tests.

mod hazards;
mod mutation;
mod prove;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Project;

fn fixture(name: &str) -> Project {
    prepared(Project::copy_of(&format!("crates/quell-cli/tests/cli/verify/fixtures/{name}")))
}

fn prepared(project: Project) -> Project {
    if project.path("composer.json").exists() {
        project.run("composer", &["dump-autoload", "--dev", "--quiet"]).exits(0);
    }
    if project.path("package.json").exists() { project.with_node_modules() } else { project }
}

fn python(source: &str, tests: &str) -> Project {
    let settings = "[tool.pytest.ini_options]\npythonpath = [\".\"]\n";
    Project::new(&[("pyproject.toml", settings), ("code_.py", source), ("test_code.py", tests)])
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no {old:?} in {path}");
    project.write(path, text.replacen(old, new, 1));
}

fn verify(project: &Project, arguments: &[&str], code: i32) -> Value {
    project.quell(&[&["verify", "--format", "json"], arguments].concat()).exits(code).json()
}

fn list<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    report[key].as_array().unwrap().iter()
}

/// The findings about tests, as "rule name", with the name spelt the same in every language.
fn accusations(report: &Value) -> Vec<String> {
    let words = |finding: &Value| {
        let name = finding["test"].as_str()?.rsplit(" > ").next()?.to_lowercase();
        let name = name.trim_start_matches("test").replace(['_', ' '], "");
        Some(format!("{} {name}", finding["rule"].as_str()?))
    };
    list(report, "findings").filter_map(words).collect()
}

fn check_shop(project: Project, source: &str) {
    let before = project.read(source);
    let report = verify(&project, &[], 1);

    // `fee again` is never the first to fail, and is cleared all the same.
    let accused =
        ["catches-nothing swallowed", "catches-nothing unrelated", "fails-causality forget"];
    assert_eq!(accusations(&report), accused);
    let survivors: Vec<_> = list(&report, "findings").filter(|it| it["file"] == source).collect();
    let rules: BTreeSet<_> = survivors.iter().map(|it| it["rule"].as_str().unwrap()).collect();
    let expected = [
        "success-without-write",
        "dummy-data",
        "always-empty",
        "ignore-filter",
        "ignore-order",
        "ignore-permission",
        "drop-side-effect",
        "violation-survived",
        "mutant-survived",
    ];
    assert_eq!(rules, expected.into());
    let write = survivors.iter().find(|it| it["rule"] == "success-without-write").unwrap();
    assert!(write["attack"].as_str().unwrap().starts_with('-'), "{write}");
    assert!(write["help"].as_str().unwrap().contains("read back"), "{write}");

    let mutant = |text: &str| {
        list(&report, "mutants")
            .find(|it| it["description"].as_str().unwrap().contains(text))
            .unwrap()
    };
    assert_eq!(mutant("`*` becomes `/`")["verdict"], "caught");
    assert_eq!(mutant("`*` becomes `/`")["reached_by"], 4);
    assert_eq!(mutant("rejects everything")["verdict"], "caught");
    assert_eq!(mutant("the guard is removed (amount")["verdict"], "caught");
    assert_eq!(mutant("keeps one more value out")["verdict"], "survived");
    assert_eq!(project.read(source), before);
}

#[test]
fn python_tests_are_judged() {
    check_shop(fixture("python"), "shop.py");
}

#[test]
fn jest_tests_are_judged() {
    check_shop(fixture("javascript"), "src/shop.js");
}

#[test]
fn vitest_tests_are_judged() {
    let project = fixture("javascript");
    edit(&project, "package.json", "jest", "vitest --globals");
    edit(&project, "src/shop.js", "module.exports =", "export");
    edit(
        &project,
        "test/shop.test.js",
        "const { Shop, cheap, fee } = require('../src/shop')",
        "import { Shop, cheap, fee } from '../src/shop'",
    );
    check_shop(project, "src/shop.js");
}

#[test]
fn php_tests_are_judged() {
    check_shop(fixture("php"), "src/Shop.php");
}

#[test]
fn diff_takes_only_new_and_changed_tests() {
    let project = fixture("python");
    project.commit();
    assert_eq!(verify(&project, &["--diff", "HEAD"], 0)["summary"]["tests"], 0);

    edit(&project, "tests/test_shop.py", "fee(2) == 6", "fee(3) == 9");
    edit(
        &project,
        "tests/test_shop.py",
        "def test_cheap",
        "def test_lazy():\n    fee(1)\n\n\ndef test_cheap",
    );
    let report = verify(&project, &["--diff", "HEAD"], 1);
    assert_eq!(report["summary"]["tests"], 2);
    assert_eq!(accusations(&report), ["fails-causality lazy"]);
    assert!(list(&report, "mutants").all(|mutant| mutant["function"] == "fee"));
}

#[test]
fn survivors_fail_only_under_a_threshold() {
    let project = python(
        "def fee(amount):\n    return amount * 3\n",
        "from code_ import fee\n\ndef test_fee():\n    assert fee(2) > 5\n",
    );
    assert_eq!(
        verify(&project, &["test_code.py", "--fail-under", "66"], 0)["summary"]["score"],
        66
    );
    project.quell(&["verify", "--fail-under", "67"]).exits(1).prints("under the required 67%");
    project.quell(&["verify", "code_.py"]).exits(2).complains("code_.py holds no tests");
}

fn check_written_tests(example: &str) {
    let project = prepared(Project::copy_of(example));
    project.commit();
    let found = project.quell(&["find", "--fix", "--format", "json"]).exits(0).json();
    assert!(found["summary"]["written"].as_u64().unwrap() > 0);
    let report = verify(&project, &["--diff", "HEAD"], 0);
    assert!(report["summary"]["tests"].as_u64().unwrap() > 0);
    assert_eq!(accusations(&report), [""; 0]);
}

#[test]
fn the_python_tests_that_find_writes_pass() {
    check_written_tests("examples/python");
}

#[test]
fn the_javascript_tests_that_find_writes_pass() {
    check_written_tests("examples/javascript");
}

#[test]
fn the_php_tests_that_find_writes_pass() {
    check_written_tests("examples/php");
}
