use quell_core::finding::{Evidence, Finding, Rule, Severity};
use serde_json::{Value, json};

use super::*;
use crate::style::Length;

const HOSTILE: &str = "</script><img src=x> [a](b) \x1b[2J\n::error::boo ]]>";

static RULE: Rule = Rule {
    id: "test-deleted",
    command: "gate",
    severity: Severity::Error,
    summary: "A test is gone.",
    explanation: "What it checked is no longer checked.",
    help: "Put it back.",
};

fn findings(text: &str) -> Vec<Finding> {
    let error = Finding::new(&RULE, "tests/a b.js", 2, text).in_test("charge > rejects zero");
    let review = Finding {
        severity: Severity::Review,
        help: "Read the row back.".into(),
        attack: Some(format!("-save(row)\n+{text}\n")),
        evidence: vec![Evidence { file: error.file.clone(), line: 3, text: text.into() }],
        ..error.clone()
    };
    let mut waived = error.clone();
    waived.waive("the feature is gone");
    let mut findings = vec![waived, review, error];
    Finding::assign_ids(&mut findings);
    findings
}

fn report(findings: &[Finding]) -> Report<'_> {
    let (headline, notes) = ("Gate failed".into(), vec!["Compared with main.".into()]);
    Report { command: "gate", headline, findings, notes, ..Report::default() }
}

#[test]
fn a_page_sets_quoted_code_as_code() {
    let page = html(&report(&findings("`a < b` is gone")));
    assert!(page.contains("<code>a &lt; b</code> is gone</p>"), "{page}");
}

fn checkout() -> Checkout<'static> {
    Checkout { prefix: "web/".into(), read: &|_| Some("one\r\né();\r\n".into()) }
}

#[test]
fn the_formats_that_people_read() {
    let findings = findings("it was deleted");
    let report = report(&findings);
    let text = anstream::adapter::strip_str(&text(&report, Length::Short)).to_string();
    insta::assert_snapshot!(
        [text, markdown(&report), github(&report, &checkout())].join("\n=====\n")
    );
}

#[test]
fn sarif_has_full_regions_under_encoded_paths() {
    let log: Value = serde_json::from_str(&sarif(&report(&findings("x")), &checkout())).unwrap();
    let results = &log["runs"][0]["results"];
    let region = json!({"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 5});
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "web/tests/a%20b.js"}, "region": region})
    );
    assert_eq!(results[2]["suppressions"][0]["justification"], "the feature is gone");
}

#[test]
fn junit_fails_what_the_command_fails() {
    let failures = |report: Report| {
        let xml = junit(&report);
        let xml = roxmltree::Document::parse(&xml).unwrap();
        xml.root_element().attribute("failures").unwrap().to_owned()
    };
    let findings = findings(HOSTILE);
    assert_eq!(failures(report(&findings)), "1");
    assert_eq!(failures(Report { is_strict: true, ..report(&findings) }), "2");
    assert_eq!(failures(Report { ok: true, ..report(&findings[1..]) }), "0");
    assert_eq!(failures(report(&[])), "1");
}

#[test]
fn source_text_stays_text() {
    let findings = findings(HOSTILE);
    let report = report(&findings);
    assert!(!text(&report, Length::Full).contains("\x1b[2J"));
    assert!(!html(&report).contains("<img") && html(&report).contains("&lt;img"));
    assert_eq!(github(&report, &checkout()).lines().filter(|it| it.starts_with("::")).count(), 3);
    assert!(sarif(&report, &checkout()).contains(r"\\[a\\](b)"));
}

#[test]
fn a_short_report_cuts_errors_and_never_waivers() {
    let mut many: Vec<_> = (0..100).flat_map(|_| findings("x")).collect();
    Finding::assign_ids(&mut many);
    let text = text(&report(&many), Length::Short);
    assert!(text.contains("… and 60 more"));
    assert_eq!(text.matches("waived: the feature is gone").count(), 100);
}
