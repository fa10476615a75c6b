//! Return the items in any order.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::{Claim, Equality, Expr, Kind, Predicate};

use super::operation::matcher_of;
use super::{Intent, Operation, Weakness};

pub static RULE: Rule = Rule {
    id: "ignore-order",
    command: "review",
    severity: Severity::Review,
    summary: "Code that ignores the order would pass.",
    explanation: "The test is about sorting, and all that its file asks of the result holds in any order: a count, a \
        membership, or an equality after sorting.",
    help: "Store items out of order, and assert the whole sequence.",
};

#[rustfmt::skip]
const ORDERS: &[&str] = &[
    "sort", "order by", "in order", "ascending", "descending", "alphabetical", "alphabetically", "chronological",
    "chronologically", "newest first", "oldest first", "latest first", "recent first", "highest first",
    "lowest first", "date order", "reverse order", "correct order", "right order", "rank by",
];
const FIX: &str = "Store three items out of order, and require the whole sequence.";

pub(super) fn on_description(intent: &Intent, _all: &[Intent]) -> Option<Weakness> {
    let orders = intent.has(ORDERS) || intent.text.to_lowercase().contains("ordered");
    (orders && !intent.is_about_refusal() && !intent.has(&["out of order", "shuffle"])).then(|| {
        Weakness::new(
            "data that is stored in order already would hide a missing sort",
            "Ignore the order, and return the items as they were stored.",
            FIX,
        )
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let orders = (operation.intent().has(ORDERS)
        && !operation.intent().is_negated()
        && !operation.intent().is_about_refusal())
        || operation.own_words().has(&ORDERS[..1]);
    let sees_order = |it: &Operation| {
        !it.is_refused()
            && (it.data_checks().any(|check| depends_on_order(&check.claim, &it.act.expr))
                || it.has_effect_checked()
                || it.is_checked_out_of_sight())
    };
    if !orders
        || operation.is_refused()
        || operation.answers().next().is_none()
        || kin.iter().any(sees_order)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("all that this file asks of {label} holds in any order"),
        format!("Make {label} ignore the order, and return the items as they were stored."),
        FIX,
    ))
}

fn depends_on_order(claim: &Claim, act: &Expr) -> bool {
    let (subject, expected) = (&claim.subject, &claim.expected);
    let is_unordered = |it: &Expr| {
        it != act
            && it.contains(act)
            && (it.is(Kind::Length)
                || matches!(
                    it.name(),
                    "sorted" | "sort" | "toSorted" | "set" | "Set" | "Counter" | "frozenset"
                ))
    };
    let has_position = subject.any(&|it| it.is(Kind::Index) && it.contains(act));
    match &claim.predicate {
        // `result == sorted(result)`, written either way round.
        Predicate::Equals(_) if expected.contains(act) => {
            !(subject.any(&is_unordered) && expected.any(&is_unordered))
        }
        _ if has_position => true,
        _ if subject.any(&is_unordered)
            || matches!(subject.name(), "json structure" | "json fragment") =>
        {
            false
        }
        Predicate::Equals(Equality::Unordered) | Predicate::HasType | Predicate::Contains => false,
        Predicate::Equals(_) if expected.is(Kind::List) => expected.parts().len() > 1,
        Predicate::Equals(_) => {
            !(claim.negated || expected.is(Kind::Partial) && subject.name() != "json")
        }
        Predicate::Truthy => subject != act && !subject.is(Kind::Member),
        _ => !matcher_of(claim).contains("Missing"),
    }
}
