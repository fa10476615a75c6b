//! Code that expects, throws or hides errors.

use super::Machine;
use crate::test_model::{
    Assertion, Claim, Expr, Inert, Kind, Matcher, Meaning, Predicate, Timing, claims_of,
};

/// Names by which a handler passes an error on to the runner.
const REPORTERS: [&str; 4] = ["done", "reject", "t", "fail"];

impl Machine<'_> {
    /// A `throw` under a condition is a hand-written assertion, unless it is behaviour given to other code.
    pub(super) fn execute_throw(&mut self, error: &Expr) {
        let statement = self.at.statement;
        let error = self.evaluate(error);
        if self.at.dead.is_none() {
            self.trace.throws += 1;
        }
        match self.dialect.meaning(&error, true) {
            Meaning::Marks(marks) => self.apply_marks(marks, statement),
            _ if self.at.in_callback || matches!(error.kind(), Kind::Thrown | Kind::Absent) => {}
            // A helper that throws another kind of error is refusing its arguments.
            _ if self.at.helper.is_none()
                || self.dialect.catches_failures(&error)
                || error.name() == "RuntimeException" =>
            {
                self.record_claims(Matcher::Fails.apply_to(&[]), statement, Timing::Now);
            }
            _ => {}
        }
    }

    pub(super) fn execute_try(
        &mut self,
        body: &Expr,
        otherwise: &Expr,
        finally: &Expr,
        catches: &[Expr],
    ) {
        let (statement, start) = (self.at.statement, self.trace.run.assertions.len());
        let error = self.act_of(|this| this.execute(body)).wrapped(Kind::Thrown);
        let body_end = self.trace.run.assertions.len();
        self.execute(otherwise);
        let (end, mut exited) =
            (self.trace.run.assertions.len(), std::mem::take(&mut self.at.exited));
        let must_throw = (start..end)
            .find(|&index| self.trace.run.assertions[index].claim.predicate == Predicate::Fails);
        for (position, catch) in catches.iter().enumerate() {
            let [types, target, handler] = catch.parts() else { continue };
            let types = self.evaluate(types);
            let caught = if types.is(Kind::Absent) {
                error.clone()
            } else {
                Expr::binary("instanceof", error.clone(), types.clone())
            };
            let mut exit = None;
            let reports = self.reports_errors(|this| {
                exit = this.guarded(caught.clone(), |this| {
                    this.assign(target, error.clone(), true);
                    this.execute(handler);
                });
            });
            exited &= exit.is_some();
            exit.inspect(|exit| self.continue_unless(exit));
            let hides = !reports
                && (types.is(Kind::Absent)
                    || types.items().iter().any(|one| self.dialect.catches_failures(one)));
            if hides {
                self.disarm(start..body_end, Inert::Swallowed);
            }
            let claims = [claims_of(&error), claims_of(&caught)].concat();
            match must_throw {
                Some(index) if position == 0 => self.replace_failure(index, claims),
                None if self.trace.has_plan && start == end && reports => {
                    self.record_claims(claims, statement, Timing::Now)
                }
                _ => {}
            }
        }
        self.execute(finally);
        self.at.exited |= exited;
    }

    /// Follows a handler, and says whether the test can still fail when it catches a failed assertion.
    pub(super) fn reports_errors(&mut self, handler: impl FnOnce(&mut Self)) -> bool {
        let (throws, assertions, calls) =
            (self.trace.throws, self.trace.run.assertions.len(), self.trace.run.calls.len());
        handler(self);
        let run = &self.trace.run;
        let can_fail = |claim: &Claim| {
            let is_any_error = claim.predicate == Predicate::HasType
                && self.dialect.catches_failures(&claim.expected);
            let only_sees_it = claim.subject.is(Kind::Thrown) && claim.negated
                || (claim.predicate == Predicate::Throws && !claim.negated);
            !is_any_error && !only_sees_it
        };
        self.trace.throws > throws
            || run.assertions[assertions..]
                .iter()
                .any(|assertion| assertion.is_effective() && can_fail(&assertion.claim))
            || self.has_reported_since(calls)
    }

    /// Whether a call from this one on hands an error to the runner or to a promise.
    pub(super) fn has_reported_since(&self, first_call: usize) -> bool {
        let is_reject = |callee: &Expr| {
            callee.is(Kind::Given) && callee.text() == "1" && callee.parts()[0].name() == "Promise"
        };
        let mut calls = self.trace.run.calls[first_call..].iter().map(|call| &call.expr);
        calls.any(|call| {
            !call.arguments().is_empty()
                && (REPORTERS.contains(&call.name()) || is_reject(&call.parts()[0]))
        })
    }

    /// Turns the `fail()` that follows an act into what its handler expects of the act.
    fn replace_failure(&mut self, index: usize, mut claims: Vec<Claim>) {
        let assertions = &mut self.trace.run.assertions;
        let failure = assertions[index].clone();
        assertions[index].claim = claims.remove(0);
        assertions.extend(claims.into_iter().map(|claim| Assertion { claim, ..failure.clone() }));
    }

    pub(super) fn execute_with(&mut self, context: &Expr, target: &Expr, body: &Expr) {
        let start = self.trace.run.assertions.len();
        let value = self.evaluate(context);
        let inside = self.trace.run.assertions.len();
        self.assign(target, value.clone(), true);
        let outer_effect = self.trace.last_effect.clone();
        let act = self.act_of(|this| this.execute(body));
        let expected = &self.trace.run.assertions[start..inside];
        let expects_error = expected.iter().any(|assertion| {
            assertion.claim.predicate == Predicate::Throws && !assertion.claim.negated
        });
        let expects_failure = expected.iter().any(|assertion| {
            assertion.claim.predicate == Predicate::HasType
                && assertion
                    .claim
                    .expected
                    .items()
                    .iter()
                    .any(|one| self.dialect.catches_failures(one))
        });
        if expects_failure
            || (value.is_call() && matches!(self.dialect.meaning(&value, false), Meaning::Swallows))
        {
            self.disarm(inside..self.trace.run.assertions.len(), Inert::Swallowed);
        } else if expects_error {
            // What follows the act that throws is never reached.
            let acted = self
                .trace
                .run
                .calls
                .iter()
                .rposition(|call| call.expr == act)
                .unwrap_or(usize::MAX);
            let later = self.trace.run.assertions[inside..].iter_mut();
            for assertion in later
                .filter(|assertion| assertion.calls_before > acted && !assertion.origin.in_callback)
            {
                assertion.inert.get_or_insert(Inert::Unreachable);
            }
        }
        if inside > start {
            self.name_the_act(start, &act);
            self.assign(target, value.replace(&Expr::coming_act(), &act), true);
            self.trace.last_effect = outer_effect;
        }
    }

    /// Follows some code, and gives the last thing that it does.
    pub(super) fn act_of(&mut self, follow: impl FnOnce(&mut Self)) -> Expr {
        let (outer, calls) = (self.trace.last_effect.take(), self.trace.run.calls.len());
        follow(self);
        let act = self
            .trace
            .last_effect
            .clone()
            .or_else(|| self.trace.run.calls[calls..].last().map(|call| call.expr.clone()));
        self.trace.last_effect = act.clone().or(outer);
        act.unwrap_or_else(Expr::absent)
    }

    /// Puts `act` into the claims, from `start` on, that were made before it was known.
    pub(super) fn name_the_act(&mut self, start: usize, act: &Expr) {
        let coming = Expr::coming_act();
        for assertion in &mut self.trace.run.assertions[start..] {
            if assertion.claim.subject.root() == &coming {
                assertion.claim.subject = assertion.claim.subject.replace(&coming, act);
            }
        }
    }

    pub(super) fn disarm(&mut self, assertions: std::ops::Range<usize>, why: Inert) {
        for assertion in &mut self.trace.run.assertions[assertions] {
            assertion.inert.get_or_insert(why);
        }
    }
}
