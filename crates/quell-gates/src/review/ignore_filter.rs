//! Return everything, whatever was asked for.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::{Claim, Kind, Predicate};

use super::operation::{is_about_each, matcher_of};
use super::{Intent, Operation, Weakness};

pub static RULE: Rule = Rule {
    id: "ignore-filter",
    command: "review",
    severity: Severity::Review,
    summary: "Code that ignores the filter and returns everything would pass.",
    explanation: "The test filters or searches, and its file checks only what is in the result: no count, no exact list, \
        no absent item and nothing about each item.",
    help: "Store an item that does not match, and assert that the result lacks it.",
};

const FILTERS: [&str; 4] = ["filter", "search", "matching", "scoped"];
const EXCLUDES: [&str; 8] = [
    "exclude",
    "omit",
    "leave out",
    "hide",
    "not return",
    "not include",
    "non matching",
    "but not",
];
const FIX: &str = "Store an item that does not match, and require the result to lack it.";

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    let filters = intent.has(&FILTERS)
        || intent.has(&["return only", "only return", "list only", "show only"])
        || intent.text.contains('=');
    (filters && !intent.is_about_refusal() && !intent.or_kin_has(all, &EXCLUDES)).then(|| {
        Weakness::new(
            "does not require anything to be left out",
            "Ignore the filter, and return everything.",
            FIX,
        )
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let has_criteria = |it: &Operation| match &it.act.request {
        Some(request) => {
            request.target.contains(['?', '{'])
                || it.act.expr.arguments().len() > 1
                || it.intent().has(&FILTERS)
                || it.intent().has(&["only"])
        }
        None => true,
    };
    let filters = operation.intent().has(&FILTERS)
        || operation.own_words().has(&FILTERS[..2])
        || operation.intent().has(&["return only", "only return", "list only", "show only"]);
    let excludes = |it: &Operation| {
        !it.is_refused()
            && has_criteria(it)
            && (it.data_checks().any(|check| leaves_something_out(&check.claim))
                || it.has_effect_checked()
                || it.is_checked_out_of_sight())
    };
    if !filters
        || operation.intent().is_about_refusal()
        || !operation.act.gives_data()
        || operation.stores()
        || operation.is_refused()
        || operation.answers().next().is_none()
        || kin.iter().any(excludes)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("no test in this file requires {label} to leave anything out"),
        format!("Make {label} ignore the filter and return everything."),
        FIX,
    ))
}

fn leaves_something_out(claim: &Claim) -> bool {
    match &claim.predicate {
        Predicate::HasType => false,
        _ if is_about_each(claim) => true,
        _ if claim.subject.name() == "json structure" => false,
        Predicate::Equals(_) if claim.negated => {
            !matches!(claim.expected.kind(), Kind::Null | Kind::Undefined)
        }
        Predicate::Equals(_) => !claim.expected.is(Kind::Partial),
        Predicate::Contains | Predicate::Truthy | Predicate::Matches => claim.negated,
        Predicate::Above | Predicate::AtLeast => false,
        _ => !matches!(
            matcher_of(claim),
            "assertSeeInOrder" | "assertViewIs" | "assertCanSeeTableRecords"
        ),
    }
}
