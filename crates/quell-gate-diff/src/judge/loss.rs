//! Says what happened to an assertion that has no counterpart.

use quell_core::test_model::{Assertion, Call, Expr, Kind, Predicate, Run};

use super::difference::{brief, last_step};
use super::verdict::{Comparison, EXACT, Verdict, rewritten, strength};
use crate::rules;

impl Comparison<'_, '_> {
    /// `spare` are the new assertions that repeat no old one, and `unclaimed` those that are no counterpart either.
    pub fn of_lost(
        &self,
        old: &Assertion,
        spare: &[&Assertion],
        unclaimed: &mut Vec<&Assertion>,
    ) -> Option<Verdict> {
        let was = &old.claim;
        if self.is_enforced_otherwise(old) {
            return None;
        }
        if let Some(name) = self.judge.removed_name(self.old, &was.subject) {
            return Some((
                &rules::REMOVED_WITH_CODE,
                format!("`{}` was removed together with `{name}`", old.text),
            ));
        }
        let is_as_strong = |new: &Assertion| {
            // A snapshot is often given up for a few pointed checks, and an error for a warning.
            let is_broad = matches!(was.predicate, Predicate::Throws | Predicate::Snapshot);
            let needed = if is_broad { 2 } else { strength(was).min(EXACT / 2) };
            new.is_effective()
                && new.guards.len() <= old.guards.len()
                && strength(&new.claim) >= needed
        };
        if let Some(new) = self.still_throws(old) {
            let other = unclaimed.iter().find(|new| {
                new.claim.is_about_error()
                    && new.claim.predicate != Predicate::Throws
                    && is_as_strong(new)
            });
            let what =
                if was.predicate == Predicate::HasType { "type" } else { was.subject.name() };
            let message = format!(
                "`{}` no longer checks the error's {what}: {}",
                new.text,
                brief(&was.expected)
            );
            return Some(
                other.map_or((&rules::EXCEPTION_BROADENED, message), |other| rewritten(old, other)),
            );
        }
        if let Some(at) =
            unclaimed.iter().position(|new| is_as_strong(new) && self.may_replace(old, new))
        {
            return Some(rewritten(old, unclaimed.remove(at)));
        }
        // The branches of a condition may have been joined, or the whole test written anew.
        let joins = |new: &Assertion| !old.guards.is_empty() && new.claim.expected == was.expected;
        let is_reworked = self.is_reworked();
        match spare.iter().find(|new| is_as_strong(new) && (is_reworked || joins(new))) {
            Some(new) if joins(new) => Some(rewritten(old, new)),
            Some(_) => Some((
                &rules::ASSERTION_REWRITTEN,
                format!("`{}` is gone from a test that now works another way", old.text),
            )),
            None => Some((&rules::ASSERTION_REMOVED, format!("`{}` was removed", old.text))),
        }
    }

    /// The new assertion that the act still throws, when `old` was about a detail of the error.
    fn still_throws(&self, old: &Assertion) -> Option<&Assertion> {
        let act =
            last_step(&old.claim.subject.spine().find(|link| link.is(Kind::Thrown))?.parts()[0]);
        let throws = |new: &&Assertion| {
            new.claim.predicate == Predicate::Throws && !new.claim.negated && new.is_effective()
        };
        self.after.assertions.iter().filter(throws).find(|new| last_step(&new.claim.subject) == act)
    }

    /// While the test still does what it did, a check of something that was already there is no substitute.
    fn may_replace(&self, old: &Assertion, new: &Assertion) -> bool {
        let (was, now) = (&old.claim.subject, &new.claim.subject);
        let act = was.spine().find(|link| link.is_call());
        let is_still_done =
            act.is_some_and(|act| self.after.calls.iter().any(|call| call.expr == *act));
        let is_new_code = |part: &Expr| {
            let name = if part.is(Kind::Text) { part.text() } else { part.name() };
            !was.any(&|known| known.name() == name)
                && self.judge.versions.source().has_written(name)
        };
        !is_still_done
            || old.claim.predicate == Predicate::Snapshot
            || was.spine().any(|link| link == now)
            || now.contains(was)
            || now.spine().take(2).any(is_new_code)
    }

    /// Whether the test has dropped most of the calls that it made, and makes others.
    fn is_reworked(&self) -> bool {
        fn own(run: &Run) -> Vec<&Expr> {
            run.calls.iter().filter(|call| !call.origin.in_setup).map(|call| &call.expr).collect()
        }
        let (old, new) = (own(self.before), own(self.after));
        let dropped = old.iter().filter(|call| !new.contains(call)).count();
        dropped * 3 >= old.len()
            && new.iter().any(|call| !old.iter().any(|known| known.name() == call.name()))
    }

    /// An error that was checked by hand, and that would now fail the test by being thrown.
    fn is_enforced_otherwise(&self, old: &Assertion) -> bool {
        let was = &old.claim;
        let denies = was.negated
            && matches!(was.predicate, Predicate::Truthy | Predicate::Throws | Predicate::HasType)
            || was.expected.is(Kind::Null);
        let count = |run: &Run, source: &Expr, with_callback: bool| {
            let is_it = |call: &&Call| {
                call.expr.name() == source.name()
                    && (!with_callback || call.expr.arguments().iter().any(Expr::is_function))
            };
            run.calls.iter().filter(is_it).count()
        };
        denies
            && match (was.subject.kind(), was.subject.parts()) {
                // The callback that was handed the error is gone.
                (Kind::Given, [source]) => {
                    was.subject.text() == "0"
                        && count(self.after, source, true) < count(self.before, source, true)
                }
                (Kind::Thrown, [act]) => count(self.after, act, false) > 0,
                _ => {
                    was.predicate == Predicate::Throws && count(self.after, &was.subject, false) > 0
                }
            }
    }
}
