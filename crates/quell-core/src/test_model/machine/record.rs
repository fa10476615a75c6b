//! Writes down what a run checks, mocks and skips.

use super::Machine;
use crate::Span;
use crate::test_model::{
    Assertion, Claim, Expr, Guard, Inert, Kind, Mark, Mock, Origin, Predicate, Run, Stop, Timing,
    claims_of,
};

/// The most characters of an assertion's source that are kept.
const MAX_TEXT: usize = 100;

impl Machine<'_> {
    pub(super) fn origin(&self, span: Span) -> Origin {
        let place = self.place(span);
        Origin {
            test_line: self.at.test_line.unwrap_or(place.line),
            place,
            helper: self.at.helper.clone(),
            in_setup: self.at.in_setup,
            in_callback: self.at.in_callback,
        }
    }

    pub(super) fn record_claims(&mut self, mut claims: Vec<Claim>, span: Span, timing: Timing) {
        let source = self.module().text.get(span.range()).unwrap_or_default();
        let span = Span::new(span.end - source.trim_start().len(), span.end);
        let (text, origin) = (std::sync::Arc::from(one_line(source)), self.origin(span));
        let mut guards = self.at.guards.clone();
        // To fail under a condition is to assert its opposite.
        if claims.first().is_some_and(|claim| claim.predicate == Predicate::Fails)
            && self.at.dead.is_none()
        {
            claims = guards.pop().map_or(claims, |guard| claims_of(&guard.condition.negated()));
        }
        for claim in claims {
            if timing != Timing::Now {
                self.trace.unawaited.push((self.trace.run.assertions.len(), timing));
            }
            self.trace.run.assertions.push(Assertion {
                is_tautology: is_tautology(&claim, span),
                claim,
                text: std::sync::Arc::clone(&text),
                guards: guards.clone(),
                inert: self.at.dead,
                calls_before: self.trace.run.calls.len(),
                origin: origin.clone(),
            });
        }
    }

    /// Ends a statement that nothing waits for.
    pub(super) fn drop_unawaited(&mut self, from: usize) {
        let waits_for_done = self.trace.takes_done || self.at.in_callback;
        for (index, timing) in self.trace.unawaited.split_off(from.min(self.trace.unawaited.len()))
        {
            if timing == Timing::WhenAwaited || !waits_for_done {
                self.disarm(index..index + 1, Inert::NotAwaited);
            }
        }
    }

    pub(super) fn record_mock(&mut self, target: Expr, expr: &Expr) {
        if self.at.dead.is_none() {
            let origin = self.origin(expr.span());
            self.trace.run.mocks.push(Mock { target, expr: expr.clone(), origin });
        }
    }

    /// Applies marks met on the way to the running test, or else to the suite being declared.
    pub(super) fn apply_marks(&mut self, marks: Vec<Mark>, span: Span) {
        let place = self.place(span);
        for mark in marks.into_iter().filter(|_| self.at.dead.is_none()).collect::<Vec<_>>() {
            let mark = match mark {
                Mark::Stop(kind, condition) => Mark::Stop(kind, self.under_guards(condition)),
                other => other,
            };
            match (mark, self.trace.test) {
                (Mark::Stop(kind, condition), Some(_)) => {
                    self.trace.run.stops.extend(Stop::when(kind, condition, &place))
                }
                (mark, _) => self.declared[self.at.parent].marks.push((mark, place.clone())),
            }
        }
    }

    /// `condition`, and all the conditions around this point.
    pub(super) fn under_guards(&self, condition: Option<Expr>) -> Option<Expr> {
        let all = self.at.guards.iter().map(|guard| guard.condition.clone()).chain(condition);
        all.reduce(|left, right| Expr::binary("&&", left, right))
    }

    /// Ends the current run, and gives it.
    pub(super) fn finish_run(&mut self) -> Run {
        let mut run = std::mem::take(&mut self.trace.run);
        if run.assertions.iter().all(|assertion| assertion.guards.is_empty()) {
            return run;
        }
        // A condition that the test also asserts hides nothing.
        let sure = run
            .assertions
            .iter()
            .filter(|assertion| assertion.guards.is_empty() && assertion.is_effective());
        let sure: Vec<Claim> = sure.map(|assertion| assertion.claim.clone()).collect();
        let language = self.dialect.language();
        let is_implied = |wanted: &Claim| {
            let present = Claim {
                predicate: Predicate::Truthy,
                negated: false,
                expected: Expr::absent(),
                ..wanted.clone()
            };
            let rules_out_nothing = |claim: &Claim| {
                claim.negated
                    && claim.subject == wanted.subject
                    && claim.expected.truth() == Some(false)
            };
            sure.iter().any(|claim| {
                (claim.subject == wanted.subject && claim.implies(wanted, language))
                    || (*wanted == present && rules_out_nothing(claim))
            })
        };
        for assertion in &mut run.assertions {
            let Assertion { claim, guards, .. } = assertion;
            // Nor does one under which the assertion must fail, or one that its loop needs anyway.
            let is_moot = |wanted: &Claim| {
                let has_items =
                    wanted.subject.is(Kind::Length) && wanted.predicate == Predicate::Above;
                wanted.clone().negate() == *claim
                    || (has_items
                        && claim.subject.any(&|part| {
                            part.is(Kind::Given) && part.parts() == wanted.subject.parts()
                        }))
            };
            guards.retain(|Guard { condition, .. }| {
                !claims_of(condition).iter().all(|wanted| is_implied(wanted) || is_moot(wanted))
            });
        }
        run
    }
}

fn is_tautology(claim: &Claim, written: Span) -> bool {
    let Claim { subject, expected, .. } = claim;
    let is_inline = |side: &Expr| written.contains(side.span()) || side.span() == Span::default();
    if claim.is_always_true() {
        // A collection in a variable may have been changed by the code it was handed to.
        let is_collection = |part: &Expr| matches!(part.kind(), Kind::List | Kind::Map);
        return !subject.is_constant()
            || !subject.any(&|part| is_collection(part) && !is_inline(part));
    }
    let is_read_here = |side: &Expr| {
        is_inline(side) && !side.spine().any(|link| link.is_call() && is_inline(link))
    };
    // Two calls that look alike may give different results.
    let is_one_result =
        match [subject, expected].map(|side| side.spine().find(|link| link.is_call())) {
            [Some(one), Some(other)] => one.is_same_node(other),
            _ => true,
        };
    let is_reflexive =
        matches!(claim.predicate, Predicate::Equals(_) | Predicate::AtLeast | Predicate::AtMost);
    is_reflexive
        && !claim.negated
        && subject == expected
        && (subject.is_same_node(expected)
            || is_read_here(subject) && is_read_here(expected) && is_one_result)
}

fn one_line(source: &str) -> String {
    let mut line = String::new();
    for word in source.split_whitespace() {
        let joins = line.is_empty()
            || line.ends_with(['(', '['])
            || word.starts_with([')', ']', '.'])
            || word.starts_with("->");
        line.push_str(if joins { "" } else { " " });
        line.push_str(word);
        if line.len() > MAX_TEXT {
            line.truncate(line.floor_char_boundary(MAX_TEXT));
            return line + "…";
        }
    }
    line
}
