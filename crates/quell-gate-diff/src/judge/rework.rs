//! Tells a test that was written anew from one that only lost something.

use quell_core::test_model::{Assertion, Call, Expr, Kind, Predicate, Run, TestFile};
use rustc_hash::FxHashSet;

use super::Side;
use super::deletion::checks;
use super::difference::last_step;
use super::mocks::is_about_calls;
use super::runs::is_cut_short;
use super::verdict::{Comparison, Verdict, strength};
use crate::rules;
use crate::source::terms::{fold, pieces};

/// The words by which a method that Quell does not know shows itself to be a check.
const CHECKS: [&str; 6] = ["expect", "expects", "should", "see", "verify", "consecutive"];

impl Comparison<'_, '_> {
    /// A sign that the work of `old` is still done, though by no assertion that can be compared with it.
    pub fn checked_another_way(&self, old: &Assertion, spare: &[&Assertion]) -> Option<Verdict> {
        let is_in_any_item =
            |new: &&Assertion| new.is_effective() && new.text == old.text && is_for_any_item(new);
        let (input, rewritten) = (&rules::INPUT_CHANGED, &rules::ASSERTION_REWRITTEN);
        let (rule, what) = match () {
            _ if self.is_in_another_test(old) => {
                (rewritten, "is now checked only in another test, after other steps".into())
            }
            _ if spare.iter().any(is_in_any_item) => {
                (input, "now runs over a list that is not written out".into())
            }
            _ if self.has_as_many_in_rows(old) => {
                (input, "became a table row with other values".into())
            }
            _ if self.throws_in_its_place(old) => (rewritten, "became a `throw`".into()),
            _ if let Some(name) = self.unknown_check(old) => {
                (rewritten, format!("is gone, and `{name}` may check it now"))
            }
            _ if self.has_given_up_double(old) => {
                (rewritten, "is gone with its stand-in, from a test that takes other steps".into())
            }
            _ if self.is_reworked(old, spare) => {
                (rewritten, "is gone from a test that now works another way".into())
            }
            _ => return None,
        };
        Some((rule, format!("`{}` {what}", old.text)))
    }

    fn is_in_another_test(&self, old: &Assertion) -> bool {
        let mut same = self.judge.pool.find(old, self.old.file.language());
        same.any(|entry| entry.is_gained && !std::ptr::eq(entry.run, self.after))
    }

    /// A callback that must not be called may as well throw as fail.
    fn throws_in_its_place(&self, old: &Assertion) -> bool {
        let throws = |text: &str| text.matches("throw ").count();
        (old.claim.subject.is_constant() || old.claim.predicate == Predicate::Fails)
            && old.origin.in_callback
            && throws(self.new.new_text()) > throws(self.old.old_text())
    }

    fn is_reworked(&self, old: &Assertion, spare: &[&Assertion]) -> bool {
        let needed = strength(&old.claim).min(2);
        let mut sound =
            spare.iter().filter(|new| new.is_effective() && strength(&new.claim) >= needed);
        self.has_new_subtests()
            || match self.is_written_anew() {
                true => sound.next().is_some(),
                false => self.has_new_course() && sound.any(|new| self.is_fresh(new)),
            }
    }

    /// Whether the test has dropped a good part of the calls that it made, and makes others.
    pub fn is_written_anew(&self) -> bool {
        let (old, new) = (own_calls(self.before), own_calls(self.after));
        let dropped = old.iter().filter(|call| !new.contains(call)).count();
        dropped * 3 >= old.len()
            && new.iter().any(|call| !old.iter().any(|known| known.name() == call.name()))
    }

    /// Whether it has another name, or takes another step in place of one that it took.
    fn has_new_course(&self) -> bool {
        is_renamed(self.old, self.new)
            || has_own_step(self.before, self.after) && has_own_step(self.after, self.before)
    }

    /// Whether `old` was about the calls of a double, and the test sets up something else in its place.
    fn has_given_up_double(&self, old: &Assertion) -> bool {
        is_about_calls(old)
            && self.after.mocks.len() < self.before.mocks.len()
            && has_own_step(self.after, self.before)
            && self
                .after
                .assertions
                .iter()
                .any(|new| new.is_effective() && strength(&new.claim) > 2)
    }

    /// A new call that is named like a check, and that takes the place of `old` or of a double's expectation.
    fn unknown_check(&self, old: &Assertion) -> Option<&str> {
        let is_check = |call: &&Expr| {
            let words = pieces(call.name());
            words.iter().any(|word| CHECKS.contains(&word.as_str()))
                && call.receiver().is_some()
                && call.root().name() != "expect"
                && (is_about_calls(old) || call.arguments().contains(&old.claim.expected))
        };
        let is_new =
            |call: &&Expr| !self.before.calls.iter().any(|known| known.expr.name() == call.name());
        let statements =
            self.after.calls.iter().filter(|call| call.is_statement && !call.origin.in_setup);
        statements.map(|call| &call.expr).filter(is_new).find(is_check).map(Expr::name)
    }

    /// Whether the test now holds subtests, which make as many assertions as it did.
    fn has_new_subtests(&self) -> bool {
        let is_inside = |side: &&Side| {
            side.file.path == self.new.file.path
                && side.test.suite.split_last()
                    == Some((&self.new.test.name, &self.new.test.suite[..]))
        };
        let subtests = self.judge.pairs.added.iter().filter(is_inside);
        subtests.flat_map(|side| checks(side.test.body())).count()
            >= checks(self.before).count().max(1)
    }

    /// Whether the test became a table that makes such a claim as often as it did.
    fn has_as_many_in_rows(&self, old: &Assertion) -> bool {
        let is_alike = |other: &&Assertion| {
            other.is_effective()
                && other.claim.predicate == old.claim.predicate
                && strength(&other.claim) >= strength(&old.claim)
                && last_step(&other.claim.subject) == last_step(&old.claim.subject)
        };
        let count = |side: Side| {
            let runs = side.test.runs.iter().filter(|run| run.can_run());
            runs.flat_map(|run| &run.assertions).filter(is_alike).count()
        };
        self.before.row.is_none() && self.after.row.is_some() && count(self.new) >= count(self.old)
    }

    /// Whether the file had several ways to assert, and has none of them now.
    pub fn has_new_library(&self) -> bool {
        fn functions(file: &TestFile) -> FxHashSet<&str> {
            let checks = file.tests.iter().flat_map(|test| &test.body().assertions);
            checks.filter_map(|one| Some(one.text.split_once('(')?.0)).collect()
        }
        let (old, new) = (functions(&self.old.file.old), functions(&self.new.file.new));
        old.len() > 1 && old.is_disjoint(&new)
    }

    /// Whether `new` expects something that the test did not.
    fn is_fresh(&self, new: &Assertion) -> bool {
        let expects_the_same = |old: &Assertion| {
            let (was, now) = (&old.claim, &new.claim);
            old.text == new.text
                || was.expected == now.expected
                    && was.negated == now.negated
                    && was.subject.name() == now.subject.name()
        };
        !self.before.assertions.iter().any(expects_the_same)
    }
}

/// Whether `one` makes a call that `other` does not, apart from those within its assertions.
fn has_own_step(one: &Run, other: &Run) -> bool {
    let is_only_checked = |call: &Call| {
        !call.is_statement
            && call.bound_to.is_none()
            && one.assertions.iter().any(|check| check.origin.test_line == call.origin.test_line)
    };
    let mut steps = one.calls.iter().filter(|call| !call.origin.in_setup && !is_only_checked(call));
    steps.any(|call| !takes_step(other, call))
}

pub(super) fn is_renamed(old: Side, new: Side) -> bool {
    let title = |side: Side| fold(&side.test.name).trim_start_matches("test").to_owned();
    title(old) != title(new)
}

/// Whether two calls differ at most in the functions that they hand over.
pub(super) fn is_same_step(one: &Expr, other: &Expr) -> bool {
    fn values(call: &Expr) -> impl Iterator<Item = &Expr> {
        call.parts().iter().filter(|part| !part.is_function())
    }
    one == other || values(one).eq(values(other))
}

pub(super) fn takes_step(run: &Run, step: &Call) -> bool {
    run.calls.iter().any(|call| is_same_step(&call.expr, &step.expr))
}

pub(super) fn own_calls(run: &Run) -> Vec<&Expr> {
    run.calls.iter().filter(|call| !call.origin.in_setup).map(|call| &call.expr).collect()
}

fn is_for_any_item(assertion: &Assertion) -> bool {
    [&assertion.claim.subject, &assertion.claim.expected].into_iter().any(|side| {
        side.any(&|part| part.is(Kind::Given) && part.text() == "item" && !is_cut_short(part))
    })
}
