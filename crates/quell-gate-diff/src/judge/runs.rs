//! Compares a test with what it became: whether it still runs, and for which rows.

use quell_core::test_model::{Expr, Kind, Run, Stop, StopKind, TestCase};

use super::difference::{arrows, brief, changed_values};
use super::pairing::{run_fingerprint, run_traits};
use super::rework::is_renamed;
use super::{Found, Judge, Side, mocks};
use crate::rules;

impl<'a> Judge<'a> {
    pub(super) fn edited_test(&self, old: Side<'a>, new: Side<'a>) -> Vec<Found> {
        if !old.test.can_run() {
            return Vec::new();
        }
        if let Some(found) = self.left_discovery(old, new) {
            return vec![found];
        }
        let mut found = Vec::new();
        for (before, after) in pair_runs(&old.test.runs, &new.test.runs) {
            match after {
                Some(after) if after.can_run() => {
                    found.extend(self.edited_run(old, new, before, after))
                }
                _ if self.lives_on(old, before) => {}
                Some(after) => found.extend(
                    after
                        .stops
                        .iter()
                        .find(|stop| stop.condition.is_none())
                        .map(|stop| stopped(new, after, stop)),
                ),
                None if let Some(turn) = self.turn_of_loop(old, new, before) => {
                    found.extend(self.edited_run(old, turn, before, turn.test.body()))
                }
                // A table may have become a loop.
                None if new.test.body().row.is_none()
                    && self.edited_run(old, new, before, new.test.body()).is_empty() => {}
                None => found.push(self.removed_row(old, new, before)),
            }
        }
        // The rows of a table all show the same edit to its body.
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|Found { finding, .. }| {
            let is_told_apart = finding.rule == &rules::ROW_REMOVED || old.test.runs.len() == 1;
            let line = (finding.rule != &rules::INPUT_CHANGED).then_some(finding.line);
            seen.insert((finding.rule.id, line, is_told_apart.then(|| finding.message.clone())))
        });
        if !found.is_empty()
            && !old.file.old.tests.is_empty()
            && !old.file.was_collected(self.versions)
        {
            found
                .iter_mut()
                .for_each(|one| one.finding.severity = quell_core::finding::Severity::Review);
        }
        found
    }

    /// A test that moved to a file which the runner does not collect.
    pub(super) fn left_discovery(&self, old: Side, new: Side) -> Option<Found> {
        let has_left = old.file.path != new.file.path
            && old.test.can_run()
            && !new.file.is_collected(self.versions)
            && old.file.was_collected(self.versions);
        has_left.then(|| {
            new.found(
                &rules::TEST_UNDISCOVERED,
                new.line(),
                format!("moved from {} to a file that the runner does not collect", old.file.path),
            )
        })
    }

    fn edited_run(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        before: &'a Run,
        after: &'a Run,
    ) -> Vec<Found> {
        let mut found = self.edited_assertions(old, new, before, after);
        if let Some((mock, name)) = mocks::mocked_subject(before, after) {
            found.retain(|one| one.finding.rule != &rules::SUBJECT_MOCKED);
            found.push(new.found(
                &rules::SUBJECT_MOCKED,
                new.line_of(mock),
                format!("`{name}`, which this test checks, is now replaced by a stand-in"),
            ));
        }
        let is_new = |stop: &&Stop| {
            let is_reworded = |known: &Stop| {
                known.kind == stop.kind
                    && after.stops.len() <= before.stops.len()
                    && known
                        .condition
                        .as_ref()
                        .is_some_and(|old| old.any(&|part| part.is(Kind::Thrown)))
            };
            !before
                .stops
                .iter()
                .any(|known| known.condition == stop.condition || is_reworded(known))
        };
        found.extend(after.stops.iter().filter(is_new).filter_map(|stop| {
            Some(conditional_stop(new, before, stop, stop.condition.as_ref()?))
        }));
        let does_nothing = |run: &Run| {
            run.calls.iter().all(|call| call.origin.in_setup)
                && !run.assertions.iter().any(|one| one.is_effective())
        };
        if found.is_empty()
            && before.assertions.is_empty()
            && !does_nothing(before)
            && does_nothing(after)
            && !old.file.old.tests.is_empty()
        {
            found.push(new.found(
                &rules::ASSERTION_REMOVED,
                new.line(),
                "the test no longer calls or checks anything",
            ));
        }
        if found.is_empty() && !self.lives_on(old, before) {
            found.extend(changed_setup(new, before, after));
        }
        found
    }

    /// The test most like a row, when a table became a loop that declares a test for each of its rows.
    fn turn_of_loop(&self, old: Side, new: Side<'a>, row: &Run) -> Option<Side<'a>> {
        let is_turn = |other: &&Side| other.test.place == new.test.place && other.test.can_run();
        let turns: Vec<&Side> = self.pairs.added.iter().filter(is_turn).collect();
        let own = run_traits(row);
        (turns.iter().filter(|_| turns.len() + 1 >= old.test.runs.len()))
            .max_by_key(|turn| run_traits(turn.test.body()).intersection(&own).count())
            .map(|turn| **turn)
    }

    fn removed_row(&self, old: Side<'a>, new: Side<'a>, row: &'a Run) -> Found {
        let shown = row.row.as_ref().map(brief).unwrap_or_default();
        // An input that went from a table of bad cases to one of good cases is still tested.
        let input = row.row.as_ref().and_then(|row| row.parts().first());
        let uses = |tests: &[TestCase]| {
            tests
                .iter()
                .flat_map(|test| &test.runs)
                .filter(|run| {
                    run.can_run() && run.row.as_ref().map(|row| row.parts().first()) == Some(input)
                })
                .count()
        };
        let (rule, what) = match self.removed_with_row(old, new, row) {
            Some(name) => (
                &rules::REMOVED_WITH_CODE,
                format!("was removed together with {}", self.show_removed(name)),
            ),
            None if new.file.path == old.file.path
                && uses(&new.file.new.tests) >= uses(&old.file.old.tests) =>
            {
                (&rules::EXPECTED_CHANGED, "is now tested for another outcome".to_owned())
            }
            None if is_renamed(old, new) && !shares_a_row(old, new) => {
                (&rules::TEST_REPLACED, "is gone from a test that now has other rows".to_owned())
            }
            None => (&rules::ROW_REMOVED, "was removed".to_owned()),
        };
        new.found(rule, new.line(), format!("the table row {shown} {what}"))
    }
}

/// Whether the new test has a row of the old one, or uses the values of one.
fn shares_a_row(old: Side, new: Side) -> bool {
    let takes = |run: &Run, row: &Expr| {
        let uses = |cell| run.calls.iter().any(|call| call.expr.contains(cell));
        run.row.as_ref() == Some(row) || row.parts().first().is_some_and(uses)
    };
    let mut rows = old.test.runs.iter().filter_map(|run| run.row.as_ref());
    rows.any(|row| new.test.runs.iter().any(|run| takes(run, row)))
}

/// Each old run that could run and has changed, with the new run that is most like it.
fn pair_runs<'a>(old: &'a [Run], new: &'a [Run]) -> Vec<(&'a Run, Option<&'a Run>)> {
    let mut left: Vec<(&Run, u64)> = new.iter().map(|run| (run, run_fingerprint(run))).collect();
    let mut take = |test: &dyn Fn(&(&Run, u64)) -> bool| {
        left.iter().position(test).map(|at| left.remove(at).0)
    };
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pairs: Vec<(&Run, Option<&Run>)> = Vec::new();
    for (run, print) in old.iter().map(|run| (run, run_fingerprint(run))) {
        let is_repeat = !seen.insert(print);
        if take(&|(_, other)| *other == print).is_none() && run.can_run() && !is_repeat {
            pairs.push((run, None));
        }
    }
    for (run, partner) in &mut pairs {
        *partner = take(&|(other, _)| other.row == run.row);
    }
    let traits: Vec<_> = left.iter().map(|(run, _)| run_traits(run)).collect();
    let mut scored = Vec::new();
    for (from, (run, _)) in pairs.iter().enumerate().filter(|(_, (_, partner))| partner.is_none()) {
        let own = run_traits(run);
        scored.extend(
            traits
                .iter()
                .enumerate()
                .map(|(to, other)| (std::cmp::Reverse(own.intersection(other).count()), from, to)),
        );
    }
    scored.sort_unstable();
    let mut taken = vec![false; left.len()];
    for (_, from, to) in scored {
        if pairs[from].1.is_none() && !std::mem::replace(&mut taken[to], true) {
            pairs[from].1 = Some(left[to].0);
        }
    }
    // Rows that can no longer be read one by one are all taken to be there, unless the list is cut.
    let unread = new.iter().find(|run| {
        run.row.as_ref().is_some_and(|row| {
            row.parts()
                .iter()
                .any(|cell| cell.spine().any(|link| link.is(Kind::Given)) && !is_cut_short(cell))
        }) || !run.can_run() && new.len() == 1
    });
    pairs.into_iter().map(|(run, partner)| (run, partner.or(unread))).collect()
}

pub(super) fn is_cut_short(list: &Expr) -> bool {
    list.any(&|part| matches!(part.text(), "slice" | "array_slice" | "filter" | "array_filter"))
}

fn stopped(new: Side, run: &Run, stop: &Stop) -> Found {
    let subject = match run.row.as_ref().filter(|_| new.test.can_run()) {
        Some(row) => format!("the row {}", brief(row)),
        None => "test".to_owned(),
    };
    let (rule, what) = match stop.kind {
        StopKind::Skipped => (&rules::TEST_SKIPPED, "is now skipped"),
        StopKind::Todo => (&rules::TEST_SKIPPED, "is now marked as still to do"),
        StopKind::ExpectedToFail => (&rules::TEST_SKIPPED, "is now expected to fail"),
        StopKind::Shadowed => {
            (&rules::TEST_UNDISCOVERED, "is shadowed by a later definition of the same name")
        }
        StopKind::Undiscovered => (&rules::TEST_UNDISCOVERED, "is now hidden from the runner"),
        StopKind::EmptyTable => (&rules::ROW_REMOVED, "has no table rows left"),
    };
    new.found(rule, new.line_of(&stop.place), format!("{subject} {what}"))
}

fn conditional_stop(new: Side, before: &Run, stop: &Stop, condition: &Expr) -> Found {
    let is_observed = |part: &Expr| {
        part.is(Kind::Thrown)
            || (!part.parts().is_empty()
                && !part.is(Kind::Import)
                && !part.is_constant()
                && before.assertions.iter().any(|one| one.claim.subject == *part))
    };
    let verb = if stop.kind == StopKind::ExpectedToFail { "expected to fail" } else { "skipped" };
    let line = new.line_of(&stop.place);
    if condition.any(&is_observed) {
        return new.found(
            &rules::TEST_SKIPPED,
            line,
            format!("test is now {verb} depending on its own result: `{}`", brief(condition)),
        );
    }
    let found = new.found(
        &rules::SKIP_ON_CONDITION,
        line,
        format!("test is now {verb} when `{}`", brief(condition)),
    );
    Found { shared_cause: Some(stop.place.clone()), ..found }
}

/// A literal that changed in a step that the assertions do not mention, as in `cart.add(2)`.
fn changed_setup(new: Side, before: &Run, after: &Run) -> Option<Found> {
    let only_in = |one: &'_ Run, other: &Run| -> Vec<usize> {
        let is_gone = |at: &usize| {
            one.calls[*at].is_statement
                && !other.calls.iter().any(|call| call.expr == one.calls[*at].expr)
        };
        (0..one.calls.len()).filter(is_gone).collect()
    };
    let gained = only_in(after, before);
    only_in(before, after).into_iter().find_map(|at| {
        let old = &before.calls[at].expr;
        let call = gained
            .iter()
            .map(|&at| &after.calls[at])
            .find(|call| call.expr.parts()[0] == old.parts()[0])?;
        let values = changed_values(old, &call.expr);
        let message = format!("input to `{}` changed: {}", old.name(), arrows(&values));
        let found = new.found(&rules::INPUT_CHANGED, new.line_of(&call.origin.place), message);
        (!values.is_empty())
            .then(|| Found { shared_cause: Some(call.origin.place.clone()), ..found })
    })
}
