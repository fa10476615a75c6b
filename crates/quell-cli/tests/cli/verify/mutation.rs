//! Survivors as constraints. The fixtures hold what mutmut 3.10.0 and Stryker 8.7.1 wrote for them.

use serde_json::Value;

use super::{edit, fixture, list, verify};
use crate::support::Project;

fn mutations(project: &Project, mode: &str) -> Vec<Value> {
    let report = project.quell(&["find", mode, "--format", "json"]).exits(0).json();
    list(&report, "constraints").filter(|it| it["kind"] == "MUTATION").cloned().collect()
}

fn outcomes(mutations: &[Value]) -> Vec<&str> {
    mutations
        .iter()
        .map(|it| it["reason"]["code"].as_str().or(it["outcome"].as_str()).unwrap())
        .collect()
}

fn enabled(name: &str) -> Project {
    let project = fixture(name);
    project.write("quell.toml", "enable_mutations = true\n");
    project
}

#[test]
fn mutmut_survivors_get_tests() {
    assert_eq!(mutations(&fixture("mutmut"), "--static").len(), 0);
    let project = enabled("mutmut");
    let found = mutations(&project, "--fix");
    let (of_fee, of_price) = found.split_at(4);
    assert_eq!(outcomes(of_fee), ["written"; 4]);
    assert!(of_price.iter().map(|it| &it["function"]).eq(["Tariff.price"; 3]));
    assert!(outcomes(of_price).contains(&"written"));
    assert!(project.read("tests/test_shipping.py").contains("Pins present behaviour"));

    project.run("pytest", &["-q"]).exits(0);
    edit(&project, "src/shipping/__init__.py", "weight > 10", "weight >= 10");
    project.run("pytest", &["-q"]).exits(1);
}

#[test]
fn stryker_survivors_get_tests() {
    let project = enabled("stryker");
    assert_eq!(outcomes(&mutations(&project, "--fix")), ["written"; 4]);
    assert!(project.read("test/shipping.test.js").contains("Pins present behaviour"));
}

#[test]
fn the_survivors_of_verify_get_tests() {
    let project = enabled("php");
    verify(&project, &[], 1);
    let has_filter =
        |report: Value| list(&report, "findings").any(|it| it["rule"] == "ignore-filter");
    assert!(outcomes(&mutations(&project, "--fix")).contains(&"written"));
    assert!(!has_filter(verify(&project, &[], 1)));
}

#[test]
fn only_a_change_to_its_own_function_makes_a_survivor_stale() {
    let project = enabled("mutmut");
    let source = "src/shipping/__init__.py";
    edit(&project, source, "self.rate + 3", "self.rate + 30");
    project.write(source, format!("import math\n\n{}", project.read(source)).replace('\n', "\r\n"));
    let found = mutations(&project, "--static");
    assert_eq!(outcomes(&found), [["stale"; 3].as_slice(), &["unchecked"; 4]].concat());
    assert_eq!(found[3]["line"], 5);

    let project = enabled("stryker");
    edit(&project, "src/shipping.js", "return 5", "return 6");
    assert_eq!(outcomes(&mutations(&project, "--static")), ["stale"; 4]);
}

#[test]
fn a_report_that_cannot_be_read_is_named() {
    let project = enabled("stryker");
    project.write("reports/mutation/mutation.json", "{");
    project.write(".quell/survivors.json", r#"{"format": 999, "survivors": []}"#);
    project
        .quell(&["find", "--static"])
        .exits(0)
        .prints("is not a report of Stryker")
        .prints("another version of Quell");
}
