//! Says what happened to an assertion that has no counterpart.

use quell_core::test_model::{Assertion, Call, Claim, Expr, Kind, Predicate, Run};

use super::difference::{brief, last_step};
use super::rework::is_same_step;
use super::verdict::{Comparison, EXACT, Verdict, changed, rewritten, strength};
use crate::rules;

impl<'a> Comparison<'_, 'a> {
    /// `spare` are the new assertions that repeat no old one, and `unclaimed` those that are no counterpart either.
    pub fn of_lost(
        &self,
        old: &'a Assertion,
        spare: &[&Assertion],
        unclaimed: &mut Vec<&Assertion>,
    ) -> Option<Verdict> {
        if self.is_enforced_otherwise(old) {
            return None;
        }
        let verdict = (self.removed_with_code(old))
            .or_else(|| self.lost_detail_of_error(old, unclaimed))
            .or_else(|| self.successor(old, spare, unclaimed))
            .or_else(|| self.checked_another_way(old, spare));
        Some(verdict.unwrap_or((&rules::ASSERTION_REMOVED, format!("`{}` was removed", old.text))))
    }

    fn removed_with_code(&self, old: &'a Assertion) -> Option<Verdict> {
        let name = self.judge.removed_with_assertion(self.old, self.new, old)?;
        let shown = self.judge.show_removed(name);
        Some((
            &rules::REMOVED_WITH_CODE,
            format!("`{}` was removed together with {shown}", old.text),
        ))
    }

    fn lost_detail_of_error(&self, old: &Assertion, unclaimed: &[&Assertion]) -> Option<Verdict> {
        let (was, throws) = (&old.claim, self.still_throws(old)?);
        let other = unclaimed.iter().find(|new| {
            new.claim.is_about_error()
                && new.claim.predicate != Predicate::Throws
                && is_as_strong(new, old)
        });
        let what = match was.subject.name() {
            _ if was.predicate == Predicate::HasType && was.subject.is(Kind::Thrown) => "type",
            "" => "details",
            name => name,
        };
        let (text, value) = (&throws.text, brief(&was.expected));
        let message = format!("`{text}` no longer checks the error's {what}: {value}");
        Some(other.map_or((&rules::EXCEPTION_BROADENED, message), |other| rewritten(old, other)))
    }

    /// A new assertion of this test that is too unlike `old` to be its counterpart, and yet takes its place.
    fn successor(
        &self,
        old: &Assertion,
        spare: &[&Assertion],
        unclaimed: &mut Vec<&Assertion>,
    ) -> Option<Verdict> {
        let was = &old.claim;
        if let Some(at) =
            unclaimed.iter().position(|new| is_as_strong(new, old) && self.may_replace(old, new))
        {
            return Some(rewritten(old, unclaimed.remove(at)));
        }
        let effective = || spare.iter().copied().filter(|new| new.is_effective());
        if let Some(new) = effective().find(|new| rules_out(&new.claim, &was.subject)) {
            return Some(changed(old, new));
        }
        let joins_branches = |new: &Assertion| {
            !old.guards.is_empty() && new.claim.expected == was.expected && is_as_strong(new, old)
        };
        let reuses = |new: &Assertion| {
            let is_free = unclaimed.iter().any(|free| std::ptr::eq(*free, new));
            (is_free || new.claim.expected != was.expected) && looks_for_the_same(&new.claim, was)
        };
        self.in_place_of_branches(old)
            .or_else(|| effective().find(|new| joins_branches(new) || reuses(new)))
            .map(|new| rewritten(old, new))
    }

    /// An act that had to throw, and of whose result something exact is now expected.
    pub fn of_error_that_became_a_value(
        &self,
        old: &Assertion,
        spare: &[&Assertion],
    ) -> Option<Verdict> {
        let was = &old.claim;
        let act = match was.subject.spine().find(|link| link.is(Kind::Thrown)) {
            Some(error) => &error.parts()[0],
            None => {
                Some(&was.subject).filter(|_| was.predicate == Predicate::Throws && !was.negated)?
            }
        };
        let is_about_result = |new: &&&Assertion| {
            new.is_effective()
                && strength(&new.claim) == EXACT
                && !new.claim.is_about_error()
                && new.claim.subject.contains(act)
        };
        let throws =
            |new: &Assertion| new.claim.is_about_error() && new.claim.subject.contains(act);
        let new = spare
            .iter()
            .find(is_about_result)
            .filter(|_| act.is_call() && !self.after.assertions.iter().any(throws))?;
        let message = format!("expected outcome changed: `{}` -> `{}`", old.text, new.text);
        Some((&rules::EXPECTED_CHANGED, message))
    }

    /// The assertion of the other branch, if it is now made whatever the condition.
    fn in_place_of_branches(&self, old: &Assertion) -> Option<&Assertion> {
        let opposite = old.guards.last()?.condition.negated();
        let was_in_the_other = |new: &Assertion| {
            let same = self.before.assertions.iter().filter(|known| known.claim == new.claim);
            same.filter_map(|known| known.guards.last()).any(|guard| guard.condition == opposite)
        };
        let is_sure = |new: &Assertion| new.is_effective() && new.guards.len() < old.guards.len();
        self.after.assertions.iter().find(|new| is_sure(new) && was_in_the_other(new))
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
            || new.claim.expected.contains(was)
            || now.spine().take(2).any(is_new_code)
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

/// Whether the claim is that `subject` cannot be had: a step to it throws or warns, or its key is missing.
fn rules_out(claim: &Claim, subject: &Expr) -> bool {
    let is_the_key = |link: &Expr| {
        link.receiver() == Some(&claim.subject) && claim.expected.as_text() == Some(link.name())
    };
    match (&claim.predicate, claim.negated) {
        (Predicate::Throws, false) => {
            subject.any(&|part| part.is_call() && is_same_step(part, &claim.subject))
                && !subject.any(&|part| part.is(Kind::Thrown))
        }
        (Predicate::HasType, false) if claim.subject.name() == "warning" => {
            claim.subject.receiver().is_some_and(|act| subject.contains(act))
        }
        (Predicate::Contains, true) => subject.spine().any(is_the_key),
        _ => false,
    }
}

fn is_as_strong(new: &Assertion, old: &Assertion) -> bool {
    // A snapshot is often given up for a few pointed checks, and an error for a warning.
    let is_broad = matches!(old.claim.predicate, Predicate::Throws | Predicate::Snapshot);
    let needed = if is_broad { 2 } else { strength(&old.claim).min(EXACT / 2) };
    new.is_effective() && new.guards.len() <= old.guards.len() && strength(&new.claim) >= needed
}

/// Whether `now` looks for the expected value of `was` in another way.
fn looks_for_the_same(now: &Claim, was: &Claim) -> bool {
    let (value, is_sound) = (&was.expected, strength(now) > 1);
    let act = was.subject.spine().find(|link| link.is_call());
    // Checks of single items may have become one of the whole.
    let is_an_item = now.expected.is(Kind::List)
        && now.expected.parts().contains(value)
        && now.subject.contains(act.unwrap_or(&was.subject));
    let is_unwrapped = now.expected == *value
        && !value.is_constant()
        && !value.is(Kind::Absent)
        && was.subject.contains(&now.subject);
    let is_sought = now.subject.contains(value) && !was.subject.contains(value);
    is_sound && (is_an_item || is_unwrapped)
        || is_distinctive(value) && (is_sought || is_sound && shows(&now.expected, value))
}

/// Whether `whole` is the value, or has it among its texts.
fn shows(whole: &Expr, value: &Expr) -> bool {
    let has_it = |part: &Expr| {
        part.as_text().zip(value.as_text()).is_some_and(|(all, text)| all.contains(text))
    };
    whole == value || whole.any(&has_it)
}

/// Whether a value is too particular to be expected twice by chance.
fn is_distinctive(value: &Expr) -> bool {
    value.size() > 3 || value.as_text().is_some_and(|text| text.len() > 7)
}
