//! Return made-up data of the right shape.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::{Assertion, Expr, Kind, Predicate};

use super::operation::matcher_of;
use super::{Intent, Operation, Weakness};
use crate::anatomy::words;

pub static RULE: Rule = Rule {
    id: "dummy-data",
    command: "review",
    severity: Severity::Review,
    summary: "Code that returns dummy data of the right shape would pass.",
    explanation: "The test checks a status, types, keys or presence, and no test of the same operation in its file checks \
        a value.",
    help: "Assert a value that follows from the test's input.",
};

#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "return", "respond", "response", "shape", "schema", "structure", "field", "key", "format", "has", "have",
    "contain", "include", "give",
];
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "same", "exact", "exactly", "equal", "identical", "match", "that was", "round trip", "empty", "true", "false",
];
/// Names that `"name" in result` is taken to look for as keys.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "id", "name", "email", "title", "status", "data", "total", "token", "items", "results", "count", "message", "url",
];
const FETCHING: [&str; 9] =
    ["get", "find", "list", "fetch", "load", "create", "build", "search", "generate"];

pub(super) fn on_description(intent: &Intent, _all: &[Intent]) -> Option<Weakness> {
    let is_shape = intent.has(SHAPES) || intent.method() == Some("GET");
    (is_shape && !intent.has(VALUES) && !intent.is_about_refusal()).then(|| {
        Weakness::new(
            "asks for the shape of the answer, and for no value in it",
            "Return constant dummy data of the right shape.",
            "Send distinctive input, and require the values that follow from it.",
        )
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let is_page = operation.act.request.as_ref().is_some_and(|it| it.method == "GET")
        && operation.answers().next().is_some()
        && operation
            .intent()
            .has(&["return", "show", "list", "get", "display", "see", "view", "fetch"]);
    let has_shape = operation.data_checks().next().is_some() || is_page;
    let is_pinned = |it: &Operation| {
        !it.is_refused()
            && (it.data_checks().any(|check| !is_shape(check, it))
                || it.has_effect_checked()
                || it.is_checked_out_of_sight())
    };
    if !has_shape
        || !operation.act.gives_data()
        || operation.is_refused()
        || kin.iter().any(is_pinned)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("checks the shape of what {label} gives, and no value in it"),
        format!("Make {label} return constant dummy data of the right shape."),
        "Assert a value that follows from the test's input or its set-up.",
    ))
}

fn is_shape(check: &Assertion, operation: &Operation) -> bool {
    let claim = &check.claim;
    let (subject, expected) = (&claim.subject, &claim.expected);
    let is_blank = |value: &Expr| {
        matches!(value.kind(), Kind::Null | Kind::Undefined) || value.as_text() == Some("")
    };
    match &claim.predicate {
        _ if subject.name() == "json structure" => true,
        Predicate::HasType => {
            expected.items().iter().all(|it| !it.is(Kind::Import))
                || words::starts_with(operation.act.expr.name(), &FETCHING)
        }
        Predicate::Equals(_) if claim.negated => is_blank(expected),
        Predicate::Equals(_) => {
            is_wildcard(expected)
                || subject.name() == "keys"
                || subject.arguments().iter().any(|it| it.name() == "keys")
        }
        Predicate::Above => expected.as_number() == Some(0.0),
        Predicate::Truthy if claim.negated => false,
        Predicate::Truthy if *subject == operation.act.expr => {
            words::starts_with(subject.name(), &FETCHING)
        }
        Predicate::Truthy => {
            subject.name() == "hasattr"
                || (subject.is(Kind::Member)
                    && (KEYS.contains(&subject.text())
                        || matches!(subject.text(), "json" | "body")))
        }
        Predicate::Contains if !claim.negated => {
            let is_key = expected.as_text().is_some_and(|key| {
                KEYS.contains(&key) || key.ends_with("_id") || key.ends_with("_at")
            });
            is_key
                || ["HasKey", "HaveKey", "HaveProperty", ".property("]
                    .iter()
                    .any(|it| check.text.contains(it))
        }
        _ => matches!(
            matcher_of(claim),
            "toHaveKeys"
                | "toHaveProperties"
                | "assertViewIs"
                | "assertJsonIsArray"
                | "assertJsonIsObject"
        ),
    }
}

/// Whether an expected value is made of `expect.any(..)` and the like alone.
fn is_wildcard(expected: &Expr) -> bool {
    match (expected.kind(), expected.parts()) {
        (Kind::Anything, _) => true,
        (Kind::Pair, [key, value]) => {
            is_wildcard(value) || matches!(key.text(), "status" | "ok" | "success")
        }
        (Kind::Partial | Kind::Map | Kind::List, parts @ [_, ..]) => {
            parts.iter().all(is_wildcard) && expected.any(&|it| it.is(Kind::Anything))
        }
        _ => false,
    }
}
