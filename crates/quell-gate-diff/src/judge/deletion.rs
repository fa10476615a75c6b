//! Tests that have no successor: merged, removed with their code, replaced, or just deleted.

use std::cmp::Reverse;

use quell_core::test_model::{Assertion, Expr, Kind, Run};
use rustc_hash::FxHashSet;

use super::difference::differences;
use super::pairing::{bonus, fingerprint, run_traits};
use super::verdict::{EXACT, strength};
use super::{Found, Judge, Side};
use crate::rules;

/// A new test that may stand in the place of old ones.
struct Newcomer<'a> {
    side: Side<'a>,
    /// How many of its assertions are not yet set against those of an old test.
    spare: usize,
    is_taken: bool,
}

impl<'a> Newcomer<'a> {
    fn new(side: Side<'a>) -> Self {
        Self { side, spare: side.test.runs.iter().flat_map(checks).count(), is_taken: false }
    }

    /// The new test most like `old`: one in its file, or one elsewhere that calls what it called.
    fn take_for(old: Side, all: &mut [Self]) -> Option<Side<'a>> {
        let own: Vec<&Assertion> = checks(old.test.body()).collect();
        let needed = own.iter().map(|one| strength(&one.claim)).max().unwrap_or(0).min(EXACT / 2);
        let called = |side: &Side| -> FxHashSet<String> {
            side.test
                .body()
                .calls
                .iter()
                .filter(|call| !call.origin.in_setup)
                .map(|call| call.expr.name().to_owned())
                .collect()
        };
        let old_calls = called(&old);
        let score = |new: &Self| {
            let Side { file, test } = new.side;
            let is_near = file.path == old.file.path
                || (old.file.is_deleted && file.is_added && file.language() == old.file.language());
            let likeness = bonus(&old, &new.side);
            let is_alike = likeness > 0.05 && !called(&new.side).is_disjoint(&old_calls);
            let has_room = if new.is_taken {
                is_alike && new.spare >= own.len().max(1)
            } else {
                is_near || is_alike
            };
            let is_strong = checks(test.body()).any(|one| strength(&one.claim) >= needed);
            (has_room && is_strong).then(|| {
                ((likeness * 100.0) as u32, is_near, Reverse(new.side.line().abs_diff(old.line())))
            })
        };
        let (_, at) =
            all.iter().enumerate().filter_map(|(at, new)| Some((score(new)?, at))).max()?;
        (all[at].spare, all[at].is_taken) = (all[at].spare.saturating_sub(own.len().max(1)), true);
        Some(all[at].side)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn deleted_tests(&self) -> Vec<Found> {
        let is_real = |new: &&Side| {
            new.test.can_run()
                && checks(new.test.body()).next().is_some()
                && new.file.is_collected(self.versions)
        };
        let is_lost = |old: &&Side| {
            old.test.runs.iter().any(|run| run.can_run() && !self.lives_on(**old, run))
                && old.file.was_collected(self.versions)
                && !is_unreadable(old)
        };
        let lost: Vec<&Side> = self.pairs.removed.iter().filter(is_lost).collect();
        let added = self.pairs.added.iter().filter(|_| !lost.is_empty()).filter(is_real);
        let mut newcomers: Vec<Newcomer> = added.map(|&side| Newcomer::new(side)).collect();
        lost.into_iter().map(|&old| self.deleted_test(old, &mut newcomers)).collect()
    }

    fn deleted_test(&self, old: Side<'a>, newcomers: &mut [Newcomer<'a>]) -> Found {
        let line = old.line().min(old.file.new_text.lines().count().max(1) as u32);
        let gone = |rule, message: String| Found {
            scopes: Vec::new(),
            ..old.found(rule, if old.file.is_deleted { old.line() } else { line }, message)
        };
        let own = run_traits(old.test.body());
        let is_same_body = |body: &Run| !own.is_empty() && own.is_subset(&run_traits(body));
        if let Some(helper) = old.file.new.helpers.iter().find(|helper| {
            !helper.used
                && !old.file.old.helpers.iter().any(|known| known.full_name() == helper.full_name())
                && (is_same_body(helper.body())
                    || helper
                        .name
                        .to_lowercase()
                        .contains(old.test.name.to_lowercase().trim_start_matches("test")))
        }) {
            let now = Side { file: old.file, test: helper };
            let mut found = now.found(
                &rules::TEST_UNDISCOVERED,
                now.line(),
                format!("the runner does not collect `{}`", helper.full_name()),
            );
            found.finding.test = Some(old.test.full_name());
            return found;
        }
        let namesake = || {
            self.versions.source().deleted_namesake(old.file.path).filter(|_| old.file.is_deleted)
        };
        if let Some(name) = self
            .removed_code(old, old.test.body())
            .or_else(namesake)
            .or_else(|| self.removed_feature(old))
        {
            return gone(&rules::REMOVED_WITH_CODE, format!("test removed together with `{name}`"));
        }
        let twin = self.pairs.same.iter().find(|(_, new)| {
            new.file.path == old.file.path && fingerprint(new.test) == fingerprint(old.test)
        });
        if let Some((_, twin)) = twin.filter(|_| checks(old.test.body()).next().is_some()) {
            return gone(
                &rules::TEST_REPLACED,
                format!("test removed; `{}` does and checks the same", twin.test.full_name()),
            );
        }
        if let Some(new) = Newcomer::take_for(old, newcomers) {
            let mut found = new.found(
                &rules::TEST_REPLACED,
                new.line(),
                format!("test replaced by a different one, `{}`", new.test.full_name()),
            );
            found.finding.test = Some(old.test.full_name());
            return found;
        }
        let is_row = self.pairs.same.iter().any(|(sibling, _)| {
            sibling.test.place == old.test.place && sibling.test.suite == old.test.suite
        });
        match (is_row, old.file.is_deleted) {
            (true, _) => {
                gone(&rules::ROW_REMOVED, "the row that made this test was removed".to_owned())
            }
            (_, true) => gone(&rules::TEST_DELETED, "test deleted with its file".to_owned()),
            _ => gone(&rules::TEST_DELETED, "test deleted".to_owned()),
        }
    }

    /// Whether other tests now check all that this run did, as after a merge or a move into a table.
    pub(super) fn lives_on(&self, old: Side, run: &Run) -> bool {
        let mut is_gained = false;
        let steps: Vec<&Expr> = run
            .calls
            .iter()
            .filter(|call| call.is_statement && !call.origin.in_setup)
            .map(|call| &call.expr)
            .collect();
        let takes_the_steps = |other: &Run| {
            steps.is_empty()
                || steps.iter().any(|step| other.calls.iter().any(|call| call.expr == **step))
        };
        let all_found = checks(run).all(|one| {
            let found: Vec<_> = self
                .pool
                .find(one, old.file.language())
                .filter(|entry| takes_the_steps(entry.run))
                .collect();
            is_gained |= found.iter().any(|entry| entry.is_gained);
            !found.is_empty()
        });
        all_found && is_gained
    }

    /// Something that the run uses and that the change removed from the source.
    pub(super) fn removed_code<'r>(&self, old: Side, run: &'r Run) -> Option<&'r str> {
        let calls = run.calls.iter().map(|call| &call.expr);
        let subjects = run.assertions.iter().map(|one| &one.claim.subject);
        calls
            .chain(subjects)
            .chain(run.mocks.iter().map(|mock| &mock.target))
            .find_map(|used| self.removed_name(old, used))
    }

    /// An option or the like that the test passed in, and that is gone from the source and the tests alike.
    /// A test of an error is left out, since taking out a guard must not excuse deleting its test.
    fn removed_feature(&self, old: Side<'a>) -> Option<&'a str> {
        let run = old.test.body();
        let used = run
            .calls
            .iter()
            .map(|call| &call.expr)
            .chain(run.assertions.iter().map(|one| &one.claim.subject));
        used.filter(|_| !run.assertions.iter().any(|one| one.claim.is_about_error()))
            .filter_map(|expr| self.versions.source().lost_word_in(expr))
            .find(|word| !old.file.new_text.contains(word) && !self.renamed().contains(*word))
    }

    pub(super) fn removed_name<'e>(&self, old: Side, used: &'e Expr) -> Option<&'e str> {
        let is_still_called = |name: &str| {
            old.file
                .new
                .tests
                .iter()
                .flat_map(|test| &test.body().calls)
                .any(|call| call.expr.name() == name)
        };
        self.versions
            .source()
            .removed_in(used)
            .into_iter()
            .find(|name| !is_still_called(name) && !self.renamed().contains(*name))
    }

    /// The names that edited tests swapped for others, which were renamed and not removed.
    fn renamed(&self) -> &FxHashSet<String> {
        self.renamed.get_or_init(|| {
            let calls =
                self.pairs.edited.iter().flat_map(|(old, new)| {
                    old.test.body().calls.iter().zip(&new.test.body().calls)
                });
            let swaps = calls.filter_map(|(old, new)| {
                <[_; 1]>::try_from(differences(&old.expr, &new.expr)).ok()
            });
            let is_name =
                |expr: &Expr| matches!(expr.kind(), Kind::Name | Kind::Import | Kind::Member);
            swaps
                .filter(|[(old, new)]| is_name(old) && is_name(new))
                .map(|[(old, _)]| old.name().to_owned())
                .collect()
        })
    }
}

fn checks(run: &Run) -> impl Iterator<Item = &Assertion> {
    run.assertions.iter().filter(|one| one.is_effective() && !one.origin.in_setup)
}

/// Whether the test may still be there, in a file that can no longer be read whole.
fn is_unreadable(old: &Side) -> bool {
    let name = old.test.name.trim_start_matches("it ");
    !old.file.new.unparsed.is_empty()
        && old.file.old.unparsed.len() < old.file.new.unparsed.len()
        && old.file.new_text.contains(name)
}
