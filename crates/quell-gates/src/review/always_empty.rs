//! Always return an empty list.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::{Claim, Expr, Kind, Predicate};

use super::operation::{is_about_each, matcher_of};
use super::{Intent, Operation, Weakness};

pub static RULE: Rule = Rule {
    id: "always-empty",
    command: "review",
    severity: Severity::Review,
    summary: "Code that always returns an empty result would pass.",
    explanation: "The test lists or searches, and all that its file asks of the result holds for an empty one: a status, \
        a type, an absence, or something about each item.",
    help: "Store an item that matches, and assert that the result holds it.",
};

#[rustfmt::skip]
const LISTS: &[&str] = &[
    "search", "list", "filter", "query", "find all", "get all", "fetch all", "return all", "paginate", "feed",
];
const FINDS_SOMETHING: [&str; 7] =
    ["non empty", "not empty", "at least one", "exactly", "seed", "just created", "just stored"];
const FIX: &str = "Store an item that matches, and require the result to hold it.";

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    let lists = intent.has(LISTS)
        || intent.has(&["find", "findable", "results", "array", "empty", "lookup"]);
    (lists && !intent.is_about_refusal() && !intent.or_kin_has(all, &FINDS_SOMETHING)).then(|| {
        Weakness::new("does not require anything to be found", "Always return an empty list.", FIX)
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let is_list_type =
        |it: &Expr| matches!(it.as_text().unwrap_or(it.name()), "list" | "Array" | "array");
    let expects_list = operation.data_checks().any(|check| {
        let claim = &check.claim;
        is_about_each(claim)
            || claim.expected.any(&|it| it.as_text() == Some("*"))
            || (claim.predicate == Predicate::HasType && is_list_type(&claim.expected))
    });
    let lists = expects_list
        || operation.own_words().has(LISTS)
        || operation.intent().has(&LISTS[..3]) && operation.act.request.is_some();
    let needs_items = |it: &Operation| {
        !it.is_refused()
            && (it.data_checks().any(|check| !holds_when_empty(&check.claim))
                || it.is_checked_out_of_sight())
    };
    if !lists
        || !operation.act.gives_data()
        || operation.stores()
        || operation.is_refused()
        || operation.answers().next().is_none()
        || kin.iter().any(needs_items)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("no test in this file requires {label} to find anything"),
        format!("Make {label} always return an empty list."),
        FIX,
    ))
}

fn holds_when_empty(claim: &Claim) -> bool {
    let (subject, expected) = (&claim.subject, &claim.expected);
    let is_empty = |it: &Expr| matches!(it.kind(), Kind::List | Kind::Map) && it.parts().is_empty();
    let has_position = subject.spine().any(|link| link.is(Kind::Index));
    match &claim.predicate {
        _ if is_about_each(claim) => true,
        _ if has_position => false,
        _ if subject.name() == "json structure" => {
            !expected.any(&|it| it.as_number().is_some())
                && expected.any(&|it| matches!(it.as_text(), Some("*" | "data")))
        }
        Predicate::HasType | Predicate::Below | Predicate::AtMost => true,
        Predicate::Above => expected.as_number().is_some_and(|bound| bound < 0.0),
        Predicate::Equals(_) if claim.negated => {
            matches!(expected.kind(), Kind::Null | Kind::Undefined)
        }
        Predicate::Equals(_) => is_empty(expected) || expected.as_number() == Some(0.0),
        Predicate::Contains | Predicate::Truthy => claim.negated,
        _ => matcher_of(claim).starts_with("assertJsonMissing"),
    }
}
