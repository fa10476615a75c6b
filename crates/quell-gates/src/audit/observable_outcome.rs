//! Gate 5, the outcome contract: something that can fail looks at what the Act did.

use quell_core::LanguageId;
use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Assertion, Call, Equality, Expr, Kind, Origin, Predicate};

use super::{Observed, Trial, cannot_fail, undetermined};
use crate::anatomy::{Anatomy, Angle, Owner, words};

pub static RULE: Rule = Rule {
    id: "OBSERVABLE_OUTCOME_REQUIRED",
    command: "audit",
    severity: Severity::Error,
    summary: "No assertion observes what the Act did.",
    explanation: "The test has no assertion, or each one is a tautology, is never reached, is never awaited or has \
        its failure caught. Under the Act contract an assertion must also look at the Act's response, return \
        value, exception, database state, dispatched job or event, or an object that it could change. An explicit \
        does-not-throw check counts: `expectNotToPerformAssertions()`, `->throwsNoExceptions()`, \
        `with does_not_raise():`, `.not.toThrow()` or `assert.doesNotThrow`.",
    help: "Assert on the Act's response, return value, exception, stored state or dispatched job, or say that it \
        must not throw.",
};

/// Library calls that fail the test by themselves, by the start of their names.
#[rustfmt::skip]
const IMPLICIT_CHECKS: &[&str] = &[
    "getBy", "getAllBy", "findBy", "findAllBy", "waitFor", "expectTypeOf", "expectType", "expectError",
    "expectAssignable", "expectNotAssignable", "assertType", "raise_for_status", "check_call", "check_output",
    "fnmatch_lines", "re_match_lines", "shouldBeCalled", "shouldHaveBeenCalled", "shouldNotBeCalled",
    "shouldNotHaveBeenCalled", "mustCall", "mustNotCall",
];
/// First words of functions that may assert, when their code cannot be read.
const CHECKING_VERBS: [&str; 10] = [
    "check", "verify", "ensure", "expect", "assert", "should", "must", "compare", "validate",
    "test",
];

pub(super) fn check<'t>(
    trial: &'t Trial,
) -> Result<(&'t Anatomy<'t>, Vec<Observed>), Box<Finding>> {
    for anatomy in &trial.runs {
        let mut observed: Vec<Observed> = Vec::new();
        for (kind, origin) in outcomes(trial, anatomy) {
            let line = trial.line_of(origin);
            if !observed.iter().any(|it| it.kind == kind && it.line == line) {
                observed.push(Observed {
                    kind,
                    line,
                    text: trial.site.evidence(trial.site.path, line).text,
                });
            }
        }
        if !observed.is_empty() {
            return Ok((anatomy, observed));
        }
    }
    let anatomy = &trial.runs[0];
    if let Some(call) = possible_check(trial, anatomy) {
        return Err(undetermined::unresolved(trial, call, "assert"));
    }
    let own = || anatomy.run.assertions.iter().filter(|it| !it.origin.in_setup);
    let message = match (
        anatomy.acts.last(),
        own().find(|it| it.is_effective()),
        own().find_map(cannot_fail::reason),
    ) {
        (Some(act), Some(_), _) => format!("no assertion looks at what {} did", act.label()),
        (_, _, Some(reason)) if own().all(|it| cannot_fail::reason(it) == Some(reason)) => {
            format!("its only assertion {reason}")
        }
        (_, _, Some(_)) => "none of its assertions can fail".to_owned(),
        _ => "has no assertion".to_owned(),
    };
    let origins =
        anatomy.acts.last().map(|act| &act.origin).into_iter().chain(own().map(|it| &it.origin));
    Err(Box::new(trial.finding(&RULE, message, origins)))
}

fn outcomes<'a>(trial: &Trial, anatomy: &Anatomy<'a>) -> Vec<(Angle, &'a Origin)> {
    let act = anatomy.acts.last();
    let mut found = match act.filter(|_| trial.has_act_contract()) {
        Some(act) => anatomy.outcomes(act),
        None => {
            // What a hook checks before the test has begun says nothing about the test.
            let first = anatomy
                .body_calls()
                .next()
                .map_or(anatomy.run.calls.len(), |(position, _)| position);
            let checks = anatomy.distinct_checks().filter(|it| {
                !it.origin.in_setup
                    || it.calls_before > first
                    || it.origin.in_callback
                    || it.claim.subject.names().contains(&"calls")
            });
            let angle = |check: &Assertion| {
                let own = anatomy.acts.iter().rfind(|act| check.claim.subject.contains(&act.expr));
                anatomy.angle(check, own.or(act)?)
            };
            let fallback = |check: &Assertion| {
                if check.claim.is_about_error() { Angle::Exception } else { Angle::State }
            };
            checks.map(|check| (angle(check).unwrap_or(fallback(check)), &check.origin)).collect()
        }
    };
    found.extend(
        anatomy
            .distinct_calls()
            .filter_map(|(_, call)| Some((implicit_check(anatomy, call)?, &call.origin))),
    );
    // With a planned count, merely reaching an assertion in a callback or a handler is the check.
    let has_plan =
        [".plan(", ".assertions(", ".hasAssertions("].iter().any(|it| trial.source().contains(it));
    let reached = anatomy.run.assertions.iter().filter(|it| {
        has_plan
            && it.inert.is_none()
            && it.is_tautology
            && (it.origin.in_callback || !it.guards.is_empty())
    });
    found.extend(reached.map(|it| (Angle::Interaction, &it.origin)));
    // An entry of a literal is no constant once the code has been handed the literal.
    let unchanged = anatomy.run.assertions.iter().filter(|it| {
        let is_subject =
            |part: &Expr| *part == it.claim.subject && part.span() == it.claim.subject.span();
        let mut given =
            anatomy.run.calls.iter().take(it.calls_before).flat_map(|call| call.expr.arguments());
        it.inert.is_none()
            && it.is_tautology
            && given.any(|value| {
                matches!(value.kind(), Kind::Map | Kind::List) && value.any(&is_subject)
            })
    });
    found.extend(unchanged.map(|it| (Angle::State, &it.origin)));
    // In Python, `order == order` runs the class's own `__eq__`.
    let compares = anatomy.run.assertions.iter().filter(|it| {
        let subject = &it.claim.subject;
        anatomy.site.language == LanguageId::Python
            && it.inert.is_none()
            && it.is_tautology
            && it.claim.predicate == Predicate::Equals(Equality::Value)
            && anatomy.is_construction(subject)
            && anatomy.site.owner(subject) == Owner::Production
            && words::split(&trial.test.name)
                .iter()
                .any(|word| word.starts_with("eq") || word.starts_with("compar"))
    });
    found.extend(compares.map(|it| (Angle::ReturnValue, &it.origin)));
    found
}

fn implicit_check(anatomy: &Anatomy, call: &Call) -> Option<Angle> {
    let (expr, language) = (&call.expr, anatomy.site.language);
    let is_done = |it: &Expr| it.is(Kind::Name) && matches!(it.text(), "t" | "done");
    let is_library = || anatomy.site.owner(expr) != Owner::Production;
    match expr.name() {
        // A test that ends only when the code calls back checks that it does, and with no error.
        _ if language == LanguageId::JavaScript
            && (expr.arguments().iter().any(is_done)
                || (is_done(&expr.parts()[0]) && call.origin.in_callback)) =>
        {
            Some(Angle::NoException)
        }
        "simplefilter" | "filterwarnings" => {
            (expr.arguments().first()?.as_text() == Some("error")).then_some(Angle::NoException)
        }
        "run" if expr.keyword("check").is_some_and(|it| it.is(Kind::True)) => {
            Some(Angle::NoException)
        }
        "get" | "contains" | "find" if expr.root().name() == "cy" => Some(Angle::State),
        name => (IMPLICIT_CHECKS.iter().any(|start| name.starts_with(start)) && is_library())
            .then_some(Angle::State),
    }
}

/// A call that may hold the missing assertion.
fn possible_check<'a>(trial: &Trial, anatomy: &Anatomy<'a>) -> Option<&'a Call> {
    let acted = anatomy.acts.last().filter(|_| trial.has_act_contract()).map(|act| &act.expr);
    let is_on_fixture = |call: &Call| {
        call.expr.receiver().is_some_and(|it| !it.is(Kind::Instance) && !it.is(Kind::Import))
    };
    let is_named = |call: &Call| words::starts_with(call.expr.name(), &CHECKING_VERBS);
    let untraced = anatomy.unresolved().find(|call| {
        let takes_result = acted.is_some_and(|act| call.expr.contains(act));
        let is_done = matches!(call.expr.name(), "t" | "done");
        !is_done && (is_named(call) || takes_result || (call.is_statement && !is_on_fixture(call)))
    });
    untraced.or_else(|| {
        let mut calls = anatomy.body_calls().map(|(_, call)| call);
        calls.find(|call| {
            let is_testing_module = call
                .expr
                .module()
                .is_some_and(|it| it.contains("testing") || it.contains("test-utils"));
            let is_foreign = anatomy.site.owner(&call.expr) != Owner::Production;
            is_named(call) && (is_foreign || is_testing_module)
        })
    })
}
