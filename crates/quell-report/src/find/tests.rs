use quell_core::constraint::{ConstraintKind, Outcome, Reason, ReasonCode};
use quell_core::runner::TestId;
use quell_core::{LanguageId, MemoryFiles};
use quell_engine::{FindReport, Mode};

use super::*;
use crate::style::Length;

const HOSTILE: &str = "</script><img src=x> `a` | \x1b[2J\n::error::boo ]]>";

fn constraint(line: u32, description: &str, outcome: Outcome) -> Constraint {
    Constraint {
        id: format!("{line:012x}"),
        kind: ConstraintKind::Boundary,
        language: LanguageId::Python,
        file: "src/pay.py".into(),
        line,
        function: "charge".into(),
        description: description.into(),
        outcome,
        tests: Vec::new(),
        gates: Vec::new(),
        reason: None,
        evidence: Vec::new(),
    }
}

fn stopped(line: u32, description: &str, code: ReasonCode, why: &str) -> Constraint {
    let reason = Some(Reason::new(code, why));
    Constraint { reason, ..constraint(line, description, code.outcome()) }
}

fn proven(line: u32, description: &str) -> Constraint {
    let test = TestId { file: "tests/test_pay.py".into(), name: "test_rejects_zero".into() };
    let gate =
        GateResult { gate: "syntax".into(), verdict: Verdict::Pass, evidence: "fine".into() };
    let evidence = Evidence {
        violation: "the bound moves by one".into(),
        diff: "-if amount <= 0:\n+if amount < 0:\n".into(),
        caught_by: Some(test.clone()),
        test_code: Some(format!("def test_rejects_zero():\n    # {description}\n")),
    };
    let plain = constraint(line, description, Outcome::Proven);
    Constraint { tests: vec![test], gates: vec![gate], evidence: vec![evidence], ..plain }
}

fn report(constraints: Vec<Constraint>) -> Report {
    let empty = Report::new(FindReport { mode: Mode::DryRun, files_read: 1, ..Default::default() });
    Report { summary: Summary::of(&constraints), constraints, ..empty }
}

fn mixed() -> Report {
    report(vec![
        proven(3, "amount must be greater than 0"),
        constraint(5, "currency must be known", Outcome::Covered),
        stopped(7, "the receipt must exist", ReasonCode::SideEffect, "it would delete a file"),
        stopped(8, "the card must be open", ReasonCode::NoWitness, "no call reaches it"),
        stopped(9, "amount cannot exceed 500", ReasonCode::ContradictsDocs, "charge(501) returns"),
    ])
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

#[test]
fn text_leads_with_bugs_and_ends_with_the_score() {
    insta::assert_snapshot!(plain(&text(&mixed(), Length::Short)));
}

#[test]
fn markdown_shows_bugs_and_folds_the_rest() {
    insta::assert_snapshot!(markdown(&mixed()));
}

#[test]
fn an_explanation_has_the_violation_the_test_and_the_gates() {
    insta::assert_snapshot!(plain(&explain(&proven(3, "amount must be greater than 0"))));
}

#[test]
fn long_reports_are_cut_and_say_how_to_see_the_rest() {
    let long = report((1..=3000).map(|line| proven(line, &"long ".repeat(200))).collect());
    assert!(text(&long, Length::Short).contains("… and 2990 more; -v lists them all"));
    assert!(text(&long, Length::Full).contains("src/pay.py:3000"));
    assert!(markdown(&long).len() < 8000 && markdown(&long).contains("--format html"));
}

#[test]
fn source_text_stays_text_in_every_format() {
    let bug = stopped(1, HOSTILE, ReasonCode::ContradictsDocs, HOSTILE);
    let report = report(vec![bug, proven(2, HOSTILE)]);
    let sources: MemoryFiles = [("src/pay.py", HOSTILE)].into_iter().collect();
    for rendered in [text(&report, Length::Full), explain(&report.constraints[1])] {
        assert!(!rendered.contains("\x1b[2J"));
        assert!(!plain(&rendered).lines().any(|line| line.trim_start().starts_with("::")));
    }
    assert!(!html(&report, &sources).contains("<img"));
    assert!(markdown(&report).contains(r"\</script\>\<img src=x\> \`a\` \| "));
    let xml = junit(&report);
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(xml.root_element().attribute("failures"), Some("2"));
}

#[test]
fn the_tier_changes_at_60_and_80() {
    let score = |covered: u32| {
        let outcome = |line| if line < covered { Outcome::Covered } else { Outcome::Proven };
        words::score(&report((0..100).map(|line| constraint(line, "", outcome(line))).collect()))
    };
    assert_eq!(score(59), "PRS 59/100, Edge Cases Uncovered");
    assert_eq!(score(60), "PRS 60/100, Review Needed");
    assert_eq!(score(79), "PRS 79/100, Review Needed");
    assert_eq!(score(80), "PRS 80/100, Production Ready");
}

#[test]
fn a_run_lacks_verdicts_only_when_nothing_was_learned() {
    let unknown = stopped(1, "", ReasonCode::Inconclusive, "");
    let ignored = stopped(2, "", ReasonCode::IgnoredByComment, "");
    assert!(report(vec![unknown.clone(), ignored.clone()]).lacks_verdicts());
    assert!(!report(vec![unknown, proven(2, "")]).lacks_verdicts());
    assert!(!report(vec![ignored]).lacks_verdicts());
}

fn shard(index: usize, inputs: &str, constraints: &[Constraint]) -> (String, String) {
    let shard = Some(Shard { index, count: 2, inputs: inputs.into() });
    (format!("{index}.json"), Report { shard, ..report(constraints.to_vec()) }.json())
}

#[test]
fn shards_merge_into_the_whole_in_any_order() {
    let whole = mixed();
    let (early, late) = whole.constraints.split_at(2);
    assert_eq!(merge(&[shard(2, "x", early), shard(1, "x", late)]), Ok(whole));
}

#[test]
fn merge_refuses_what_is_not_exactly_one_run() {
    let refusal = |other: (String, String)| merge(&[shard(1, "x", &[]), other]).unwrap_err();
    assert_eq!(merge(&[shard(1, "x", &[])]), Err(MergeError::Missing { index: 2, count: 2 }));
    assert!(matches!(refusal(shard(2, "y", &[])), MergeError::Mismatched(..)));
    assert!(matches!(refusal(shard(1, "x", &[])), MergeError::Repeated(..)));
    assert!(matches!(refusal(("a".into(), mixed().json())), MergeError::NotAShard(_)));
    assert!(matches!(refusal(("a".into(), r#"{"schema":2}"#.into())), MergeError::OtherSchema(_)));
    assert!(matches!(refusal(("a".into(), String::new())), MergeError::NotAReport { .. }));
}
