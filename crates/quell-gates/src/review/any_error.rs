//! Crash by accident.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::Predicate;

use super::{Intent, Operation, Weakness};
use crate::anatomy::Angle;

pub static RULE: Rule = Rule {
    id: "any-error",
    command: "review",
    severity: Severity::Review,
    summary: "Code that crashes for any other reason would pass.",
    explanation: "The test expects an error, and names no type narrower than `Exception` or `Error`, no message and no \
        field. A misspelt name in the code satisfies it.",
    help: "Assert the error's exact type, and the stable part of its message.",
};

const BROADEST: [&str; 4] = ["Exception", "BaseException", "Error", "Throwable"];
const FIX: &str = "Require the error's exact type, and the stable part of its message.";

pub(super) fn on_description(intent: &Intent, _all: &[Intent]) -> Option<Weakness> {
    let is_vague = intent.has(&[
        "throw an error",
        "raise an error",
        "throw an exception",
        "raise an exception",
        "any error",
    ]);
    is_vague
        .then(|| Weakness::new("does not say which error", "Crash for an unrelated reason.", FIX))
}

pub(super) fn on_test(operation: &Operation, _kin: &[Operation]) -> Option<Weakness> {
    let about_error = operation.observations().filter(|(angle, check)| {
        *angle == Angle::Exception && check.claim.subject.contains(&operation.act.expr)
    });
    let claims: Vec<_> = about_error.map(|(_, check)| check).collect();
    let is_broad = claims.iter().all(|check| match check.claim.predicate {
        // A function that is given to `throws` inspects the error.
        Predicate::Throws => {
            check.text.matches("=>").count() + check.text.matches("function").count() < 2
                && !check.text.ends_with('…')
        }
        Predicate::HasType => BROADEST.contains(&check.claim.expected.name()),
        _ => false,
    });
    let has_more = operation.specimen.anatomy.checks().count() > claims.len();
    let label = operation.label();
    (!claims.is_empty() && is_broad && !has_more).then(|| {
        Weakness::new(
            format!("accepts any error from {label}"),
            format!("Remove the check from {label}, and let it crash for an unrelated reason."),
            FIX,
        )
    })
}
