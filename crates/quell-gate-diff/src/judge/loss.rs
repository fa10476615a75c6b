//! Says what happened to an assertion that has no counterpart.

use quell_core::test_model::{Assertion, Call, Claim, Expr, Kind, Predicate, Run};

use super::difference::{brief, last_step};
use super::rework::is_same_step;
use super::runs::is_cut_short;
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
        let was = &old.claim;
        if self.is_enforced_otherwise(old) {
            return None;
        }
        if let Some(name) = self.judge.removed_with_assertion(self.old, self.new, old) {
            return Some((
                &rules::REMOVED_WITH_CODE,
                format!(
                    "`{}` was removed together with {}",
                    old.text,
                    self.judge.show_removed(name)
                ),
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
        let effective = || spare.iter().filter(|new| new.is_effective());
        if let Some(new) = effective().find(|new| rules_out(&new.claim, &was.subject)) {
            return Some(changed(old, new));
        }
        if let Some(new) = self.in_place_of_branches(old) {
            return Some(rewritten(old, new));
        }
        let language = self.old.file.language();
        if self
            .judge
            .pool
            .find(old, language)
            .any(|it| it.is_gained && !std::ptr::eq(it.run, self.after))
        {
            let message =
                format!("`{}` is now checked only in another test, after other steps", old.text);
            return Some((&rules::ASSERTION_REWRITTEN, message));
        }
        if effective().any(|new| new.text == old.text && is_for_any_item(new)) {
            let message = format!("`{}` now runs over a list that is not written out", old.text);
            return Some((&rules::INPUT_CHANGED, message));
        }
        let throws = |text: &str| text.matches("throw ").count();
        if (was.subject.is_constant() || was.predicate == Predicate::Fails)
            && old.origin.in_callback
            && throws(self.new.new_text()) > throws(self.old.old_text())
        {
            return Some((&rules::ASSERTION_REWRITTEN, format!("`{}` became a `throw`", old.text)));
        }
        if self.has_given_up_double(old) {
            let message = format!(
                "`{}` is gone with its stand-in, from a test that takes other steps",
                old.text
            );
            return Some((&rules::ASSERTION_REWRITTEN, message));
        }
        if self.has_as_many_in_rows(old) {
            let message = format!("`{}` became a table row with other values", old.text);
            return Some((&rules::INPUT_CHANGED, message));
        }
        // The branches of a condition may have been joined, or the same value looked for another way.
        let joins = |new: &Assertion| {
            !old.guards.is_empty() && new.claim.expected == was.expected && is_as_strong(new)
        };
        let reuses = |new: &Assertion| {
            let is_free = unclaimed.iter().any(|free| std::ptr::eq(*free, new));
            (is_free || new.claim.expected != was.expected) && looks_for_the_same(&new.claim, was)
        };
        if let Some(new) = effective().find(|new| joins(new) || reuses(new)) {
            return Some(rewritten(old, new));
        }
        let is_sound = |new: &&&Assertion| strength(&new.claim) >= strength(was).min(2);
        let mut sound = effective().filter(is_sound);
        let is_reworked = self.has_new_subtests()
            || match self.is_written_anew() {
                true => sound.next().is_some(),
                false => self.has_new_course() && sound.any(|new| self.is_fresh(new)),
            };
        Some(match is_reworked {
            true => (
                &rules::ASSERTION_REWRITTEN,
                format!("`{}` is gone from a test that now works another way", old.text),
            ),
            false => (&rules::ASSERTION_REMOVED, format!("`{}` was removed", old.text)),
        })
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

fn is_for_any_item(assertion: &Assertion) -> bool {
    [&assertion.claim.subject, &assertion.claim.expected].into_iter().any(|side| {
        side.any(&|part| part.is(Kind::Given) && part.text() == "item" && !is_cut_short(part))
    })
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
