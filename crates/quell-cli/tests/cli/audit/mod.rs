//! `quell audit`. In the fixtures, a comment `=> RULE` marks each test that must get a finding.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Project, Run};

fn fixture(name: &str) -> Project {
    Project::copy_of(&format!("crates/quell-cli/tests/cli/audit/fixtures/{name}"))
}

/// Holds a report's findings to the project's `=> RULE` comments, no more and no fewer.
pub fn assert_marked(project: &Project, report: &Value) {
    let marks = project.run("grep", &["-rnE", "(//|#) => ", "--exclude-dir=.quell", "."]).exits(0);
    let mut expected = BTreeSet::new();
    for line in marks.stdout.lines() {
        let place: Vec<_> = line.trim_start_matches("./").splitn(3, ':').collect();
        let rules = line.rsplit_once(" => ").unwrap().1.split_whitespace();
        expected.extend(rules.map(|rule| format!("{}:{} {rule}", place[0], place[1])));
    }
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings = report["findings"].as_array().unwrap().iter();
    let found: BTreeSet<_> = findings
        .map(|it| format!("{}:{} {}", text(&it["file"]), it["line"], text(&it["rule"])))
        .collect();
    let (missed, accused): (Vec<_>, Vec<_>) =
        (expected.difference(&found).collect(), found.difference(&expected).collect());
    assert!(missed.is_empty() && accused.is_empty(), "missed {missed:#?}\naccused {accused:#?}");
}

fn audit(project: &Project, flags: &[&str], code: i32) -> Value {
    project.quell(&[&["audit", "--format", "json"], flags].concat()).exits(code).json()
}

fn dump_autoload(project: &Project) {
    let mut composer = project.command("composer");
    composer.args(["dump-autoload", "--dev", "-o"]).env("COMPOSER_ALLOW_SUPERUSER", "1");
    Run::of(&mut composer).exits(0);
}

fn named<'a>(list: &'a Value, test: &str) -> Option<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .find(|it| it["test"].as_str().is_some_and(|name| name.ends_with(test)))
}

#[test]
fn laravel_tests_meet_all_five_gates() {
    let project = fixture("laravel");
    let report = audit(&project, &[], 1);
    assert_marked(&project, &report);
    assert_eq!(
        (&report["summary"]["skipped"], &report["summary"]["out_of_scope"]),
        (&json!(1), &json!(1))
    );
    assert!(named(&report["admitted"], "test_unknown_helper").is_none());

    let admitted = named(&report["admitted"], "helpers_are_inlined").unwrap();
    assert_eq!(admitted["act"]["text"], "POST /orders");
    let kinds: Vec<_> =
        admitted["outcomes"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["response", "database"]);

    let evidence = &named(&report["findings"], "test_putenv_in_a_trait").unwrap()["evidence"];
    assert_eq!(evidence[0]["text"], "$this->useSandbox();");
    assert_eq!(evidence[1]["file"], "tests/SendsOrders.php");
}

#[test]
fn python_and_javascript_get_the_rules_for_every_project() {
    for language in ["python", "javascript"] {
        let project = fixture(language);
        assert_marked(&project, &audit(&project, &[], 1));
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let (project, path) = (fixture("laravel"), "tests/Feature/ActTest.php");
    let clean = audit(&project, &[path], 1);
    project.write(path, format!("\u{feff}{}", project.read(path).trim_end().replace('\n', "\r\n")));
    assert_eq!(audit(&project, &[path], 1), clean);
}

#[test]
fn strict_wants_a_write_confirmed_twice() {
    let report = audit(&fixture("laravel"), &["--strict"], 1);
    let rule = |test| named(&report["findings"], test).map(|it| it["rule"].as_str().unwrap());
    assert_eq!(
        rule("inlines the helpers of its test case"),
        Some("INDEPENDENT_CONFIRMATION_REQUIRED")
    );
    assert_eq!(rule("test_model_is_reloaded"), Some("INDEPENDENT_CONFIRMATION_REQUIRED"));
    assert_eq!(rule("helpers_are_inlined"), None);
    assert_eq!(rule("it is a chain"), None);
}

#[test]
fn what_cannot_be_judged_fails_only_under_strict() {
    for text in
        ["from lib import check\n\ndef test_a():\n    check(1)\n", "def test_a(:\n    assert f(\n"]
    {
        let project = Project::new(&[("test_a.py", text)]);
        let report = audit(&project, &[], 0);
        assert_eq!(
            (&report["findings"][0]["rule"], &report["admitted"]),
            (&json!("UNDETERMINED"), &json!([]))
        );
        audit(&project, &["--strict"], 1);
    }
}

#[test]
fn other_projects_opt_in_to_the_rest() {
    let project = fixture("python");
    project.write("quell.toml", "[audit]\nact_once = true\nmock_discipline = true\n");
    let report = audit(&project, &[], 1);
    assert_eq!(
        named(&report["findings"], "test_two_acts_are_allowed").unwrap()["rule"],
        "ACT_ONCE_RULE"
    );
    assert_eq!(
        named(&report["findings"], "test_mocks_a_collaborator").unwrap()["rule"],
        "FORBIDDEN_MOCK_TARGET"
    );
}

#[test]
fn no_setting_admits_a_rejected_test() {
    let project = fixture("laravel");
    project.write("quell.toml", "[audit]\nact_once = false\nexternal_wrappers = ['Illuminate']\n");
    let report = audit(&project, &[], 1);
    assert!(named(&report["findings"], "test_two_writes").is_some());
    assert!(named(&report["findings"], "test_framework").is_some());
    project.write("quell.toml", "[audit]\nexternal_wrappers = ['Shop\\']\n");
    project.quell(&["audit"]).exits(2).complains("all of the project's code");
}

#[test]
fn bad_input_is_named() {
    let project = fixture("laravel");
    project.quell(&["audit", "phpunit.xml"]).exits(2).complains("phpunit.xml holds no tests");
    project.write("composer.json", "{");
    project.quell(&["audit"]).exits(2).complains("composer.json is not valid JSON");
}

#[test]
fn psr4_agrees_with_the_class_map_of_composer() {
    let manifest = json!({
        "autoload": { "psr-4": { "App\\": "app/" } },
        "autoload-dev": {
            "psr-4": { "Tests\\": ["tests/", "./more"], "Tests\\Old\\": "legacy/tests" },
            "classmap": ["tests/Listed"],
        },
    });
    let classes = [
        ("tests/Unit/RightTest.php", "Tests\\Unit", "RightTest"),
        ("more/Unit/SecondFolderTest.php", "Tests\\Unit", "SecondFolderTest"),
        ("legacy/tests/LongPrefixTest.php", "Tests\\Old", "LongPrefixTest"),
        ("tests/Listed/MappedTest.php", "Anything", "MappedTest"),
        ("tests/lower/FolderCaseTest.php", "Tests\\Lower", "FolderCaseTest"),
        ("tests/Unit/FileCaseTest.php", "Tests\\Unit", "FilecaseTest"),
        ("tests/Unit/PrefixCaseTest.php", "tests\\Unit", "PrefixCaseTest"),
        ("tests/Unit/MovedTest.php", "Tests\\Feature", "MovedTest"),
        ("tests/Unit/RenamedTest.php", "Tests\\Unit", "OtherTest"),
        ("tests/Unit/ForeignTest.php", "App\\Unit", "ForeignTest"),
    ];
    let project = Project::new(&[("composer.json", &manifest.to_string()), ("app/.keep", "")]);
    for (path, namespace, class) in classes {
        let body = "public function test_home() { $this->get('/')->assertOk(); }";
        project.write(path, format!("<?php\nnamespace {namespace};\nclass {class} extends \\Tests\\TestCase {{ {body} }}\n"));
    }
    dump_autoload(&project);
    let class_map = project.read("vendor/composer/autoload_classmap.php");
    let report = audit(&project, &[], 1);
    for (path, ..) in classes {
        let mut findings = report["findings"].as_array().unwrap().iter();
        let is_rejected =
            findings.any(|it| it["file"] == path && it["rule"] == "PSR4_IDENTITY_INTEGRITY");
        assert_eq!(is_rejected, !class_map.contains(path), "{path}");
    }
    assert_eq!(report["summary"]["admitted"], 4);
}

/// Even under the rules that only Laravel gets by default.
fn assert_written_tests_are_admitted(project: &Project) {
    let before = audit(project, &[], 0)["summary"]["admitted"].as_u64();
    project.quell(&["find", "--fix"]).exits(0);
    project.write("quell.toml", "[audit]\nact_once = true\npsr4 = true\n");
    let report = audit(project, &[], 0);
    assert_eq!(report["findings"], json!([]));
    assert!(report["summary"]["admitted"].as_u64() > before);
}

#[test]
fn the_python_tests_that_find_writes_are_admitted() {
    assert_written_tests_are_admitted(&Project::copy_of("examples/python"));
}

#[test]
fn the_javascript_tests_that_find_writes_are_admitted() {
    assert_written_tests_are_admitted(&Project::copy_of("examples/javascript").with_node_modules());
}

#[test]
fn the_php_tests_that_find_writes_are_admitted() {
    let project = Project::copy_of("examples/php");
    dump_autoload(&project);
    assert_written_tests_are_admitted(&project);
}
