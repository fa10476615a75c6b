//! An assertion that is dead weight in a test which has others.

use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Assertion, Inert, Predicate};

use super::Trial;

pub static RULE: Rule = Rule {
    id: "ASSERTION_CANNOT_FAIL",
    command: "audit",
    severity: Severity::Review,
    summary: "One of the test's assertions cannot fail it.",
    explanation: "It is never awaited, or a handler catches its failure. The test is admitted on its other \
        assertions, and proves less than it seems to.",
    help: "Await the assertion, or let its failure reach the runner.",
};

pub(super) fn check(trial: &Trial) -> Option<Finding> {
    let is_lost = |it: &&Assertion| {
        matches!(it.inert, Some(Inert::NotAwaited | Inert::Swallowed))
            && it.origin.helper.is_none()
            && it.claim.predicate != Predicate::Fails
    };
    let lost = trial.runs[0].run.assertions.iter().find(is_lost)?;
    Some(trial.finding(&RULE, format!("an assertion {}", reason(lost)?), [&lost.origin]))
}

/// Why an assertion cannot fail, to follow its subject in a sentence.
pub(super) fn reason(assertion: &Assertion) -> Option<&'static str> {
    Some(match assertion.inert {
        Some(Inert::AfterReturn) => "comes after a return",
        Some(Inert::Unreachable) => "is never reached",
        Some(Inert::Swallowed) => "has its failure caught",
        Some(Inert::NotAwaited) => "is never awaited",
        None if assertion.is_tautology => "holds whatever the code does",
        None => return None,
    })
}
