//! `quell review`. In the fixture, a comment `=> RULE` marks each test that must get a finding.

use serde_json::{Value, json};

use crate::audit::assert_marked;
use crate::support::Project;

fn review(project: &Project, arguments: &[&str]) -> Value {
    project.quell(&[&["review", "--format", "json"], arguments].concat()).exits(0).json()
}

fn rules(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap()).collect()
}

#[test]
fn tests_and_gates_are_read_with_their_neighbours() {
    let project = Project::copy_of("crates/quell-cli/tests/cli/review/fixtures/shop");
    let report = review(&project, &[]);
    assert_marked(&project, &report);
    for finding in report["findings"].as_array().unwrap() {
        assert!(
            ["message", "attack", "help"]
                .iter()
                .all(|key| finding[key].as_str().is_some_and(|it| !it.is_empty()))
        );
    }
}

#[test]
fn a_description_needs_no_code() {
    let project = Project::new(&[]);
    let cases: [(&str, &[&str]); 9] = [
        ("POST /learn returns id", &["success-without-write", "dummy-data"]),
        ("POST /learn, then GET gives the same text", &[]),
        ("validation: rejects missing trigger", &["reject-everything"]),
        ("rejects 0 and accepts 1", &[]),
        ("search by tag", &["always-empty", "ignore-filter"]),
        ("posts are sorted by date", &["ignore-order"]),
        ("an admin can open the dashboard", &["ignore-permission"]),
        ("checkout sends a confirmation email", &["drop-side-effect"]),
        ("adds two numbers", &[]),
    ];
    for (description, expected) in cases {
        assert_eq!(rules(&review(&project, &["--gate", description])), expected, "{description}");
    }
    let both = review(
        &project,
        &["--gate", "rejects an empty name", "--gate", "accepts a name of one letter"],
    );
    assert_eq!(both["findings"], json!([]));
    project.quell(&["review", "--gate", " "]).exits(2).complains("description is empty");
    project.quell(&["review", "--gate", "saves a user", "--max-weaknesses", "0"]).exits(1);
}

#[test]
fn findings_are_remembered_as_new_or_fixed() {
    let weak = "from shop import Store\n\ndef test_save():\n    store = Store()\n    assert store.save('tea') is True\n";
    let project = Project::new(&[("pyproject.toml", ""), ("test_a.py", weak), ("test_b.py", weak)]);
    let first = review(&project, &[]);
    assert_eq!(first["summary"]["new"], 2);

    project.write("test_a.py", format!("# Moved down.\n{weak}"));
    let again = review(&project, &["test_a.py"]);
    assert_eq!((&again["new"], &again["fixed"]), (&json!([]), &json!([])));

    project.write("test_a.py", format!("{weak}    assert store.all() == ['tea']\n"));
    let mended = review(&project, &[]);
    assert_eq!(
        (&mended["new"], &mended["fixed"][0]["id"]),
        (&json!([]), &first["findings"][0]["id"])
    );

    project.write("test_a.py", weak);
    project.quell(&["review"]).exits(0).prints("New: test_a.py :: test_save");

    for unreadable in ["{", r#"{"version": 999, "findings": []}"#] {
        project.write(".quell/review.json", unreadable);
        assert_eq!(review(&project, &[])["summary"]["new"], 2);
    }
}
