//! Refuse every input.

use quell_core::finding::{Rule, Severity};

use super::{Intent, Operation, Weakness};

pub static RULE: Rule = Rule {
    id: "reject-everything",
    command: "review",
    severity: Severity::Review,
    summary: "Code that rejects every input would pass.",
    explanation: "The test expects a refusal, and no test in its file shows the same operation accepting anything.",
    help: "Add the nearest valid input, and assert that it is accepted.",
};

const ACCEPTS: [&str; 8] =
    ["accept", "valid", "succeed", "allow", "200", "201", "pass", "successfully"];
const FIX: &str = "Add a test in which the nearest valid input is accepted.";

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    let refuses = intent.is_about_refusal() || intent.has(&["validation", "validate"]);
    let accepts =
        intent.or_kin_has(all, &ACCEPTS) && !intent.has(&["not allow", "not valid", "not accept"]);
    (refuses && !accepts)
        .then(|| Weakness::new("checks only the refusal", "Reject every input, valid or not.", FIX))
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    // Code whose job is to fail, and an address that is meant to be unknown, have no valid input.
    let is_meant_to_fail =
        operation.own_words().has(&["fail", "throw", "raise", "error", "abort", "reject"])
            || (operation.act.request.is_some()
                && operation.statuses().any(|status| matches!(status as u32, 404 | 405 | 500..)));
    let has_input = operation.act.request.is_some() || !operation.act.expr.arguments().is_empty();
    if !operation.is_refused()
        || !has_input
        || is_meant_to_fail
        || kin.iter().any(|it| !it.is_refused())
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("no test in this file shows {label} accepting anything"),
        format!("Make {label} reject every input, valid or not."),
        FIX,
    ))
}
