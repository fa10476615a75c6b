//! Tests that have no successor: merged, removed with their code, replaced, or just deleted.

use quell_core::test_model::{Assertion, Claim, Expr, Kind, Predicate, Run};
use rustc_hash::FxHashSet;

use super::pairing::{fingerprint, run_traits};

use super::assertions::stands_for;
use super::newcomer::Newcomer;
use super::rework::takes_step;
use super::verdict::strength;
use super::{Found, Judge, Side};
use crate::rules;
use crate::source::terms::{code_lines, words};

impl<'a> Judge<'a> {
    pub(super) fn deleted_tests(&self) -> Vec<Found> {
        let is_real = |new: &&Side| new.test.can_run() && new.file.is_collected(self.versions);
        let is_lost = |old: &&Side| {
            old.test.runs.iter().any(|run| run.can_run() && !self.lives_on(**old, run))
                && old.file.was_collected(self.versions)
                && !is_unreadable(old)
                && !is_idle(old.test.body())
        };
        let lost: Vec<&Side> = self.pairs.removed.iter().filter(is_lost).collect();
        let added = self.pairs.added.iter().filter(|_| !lost.is_empty()).filter(is_real);
        let mut newcomers: Vec<Newcomer> =
            added.map(|&side| Newcomer::new(side, &self.pairs)).collect();
        let edited = self.pairs.edited.iter().filter(|_| !lost.is_empty());
        newcomers.extend(edited.filter_map(|&(old, new)| Newcomer::grown(old, new, &self.pairs)));
        let by_file = lost.chunk_by(|one, next| one.file.path == next.file.path);
        by_file
            .flat_map(|tests| {
                let mut found: Vec<Found> =
                    tests.iter().map(|&&old| self.deleted_test(old, &mut newcomers)).collect();
                if tests[0].file.is_deleted {
                    go_with_the_rest(&mut found);
                }
                found
            })
            .collect()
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
        if let Some(name) = self.removed_with_test(old) {
            return gone(
                &rules::REMOVED_WITH_CODE,
                format!("test removed together with {}", self.show_removed(name)),
            );
        }
        if let Some(twin) = self.twin(old) {
            return gone(
                &rules::TEST_REPLACED,
                format!("test removed; `{}` does and checks the same", twin.test.full_name()),
            );
        }
        if self.is_checked_otherwise(old.test.body()) {
            let message = "test removed; other tests check the same things, after other steps or for other values";
            return gone(&rules::TEST_REPLACED, message.to_owned());
        }
        if let Some(new) = Newcomer::take_for(old, newcomers, &self.pairs) {
            let mut found = new.found(
                &rules::TEST_REPLACED,
                new.line(),
                format!("test replaced by a different one, `{}`", new.test.full_name()),
            );
            found.finding.test = Some(old.test.full_name());
            return found;
        }
        if is_for_old_versions(old.test.body()) {
            let message = "test removed; it ran only on old versions of the platform";
            return gone(&rules::REMOVED_WITH_CODE, message.to_owned());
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

    /// An unchanged test of the same file that takes all the steps of `old`, and checks as much.
    fn twin(&self, old: Side) -> Option<Side<'a>> {
        let run = old.test.body();
        let covers = |other: &Run| {
            let makes = |old_check| {
                other.assertions.iter().any(|new| stands_for(new, old_check, old.file.language()))
            };
            other.can_run()
                && checks(run).all(makes)
                && run.calls.iter().all(|step| takes_step(other, step))
        };
        // The model leaves out some of what a test sets up, such as the fields of a class.
        let has_the_words = |new: &Side| {
            let compared = checks(run).map(|one| &*one.text);
            let known = compared
                .chain([new.new_text(), &old.test.name])
                .collect::<Vec<_>>()
                .join(" ")
                .to_lowercase();
            let known: FxHashSet<&str> = words(&known).collect();
            code_lines(old.old_text())
                .flat_map(words)
                .all(|word| known.contains(&*word.to_lowercase()))
        };
        let is_twin = |new: &Side| {
            new.file.path == old.file.path
                && (fingerprint(new.test) == fingerprint(old.test)
                    || old.test.runs.len() == 1 && new.test.runs.iter().any(covers))
                && has_the_words(new)
        };
        checks(run).next()?;
        self.pairs.same.iter().map(|&(_, new)| new).find(is_twin)
    }

    /// Whether some test has gained, for each subject of this run, an assertion that is as exact.
    fn is_checked_otherwise(&self, run: &Run) -> bool {
        let has_successor = |old: &Assertion| {
            self.pool.near(old).filter(|entry| entry.is_gained).any(|entry| {
                let new = entry.assertion;
                new.is_effective()
                    && new.claim.subject == old.claim.subject
                    && strength(&new.claim) >= strength(&old.claim)
            })
        };
        checks(run).next().is_some() && checks(run).all(has_successor)
    }

    /// Whether a new or edited test has taken up all the calls of this run.
    fn is_done_elsewhere(&self, old: Side, run: &Run) -> bool {
        let steps = || {
            run.calls.iter().filter(|call| !call.origin.in_setup && call.expr.root().name() != "t")
        };
        let does_all = |side: &Side| {
            side.test
                .runs
                .iter()
                .any(|other| other.can_run() && steps().all(|step| takes_step(other, step)))
        };
        let edited = self.pairs.edited.iter().filter(|(was, _)| !does_all(was)).map(|(_, new)| new);
        let mut others =
            edited.chain(&self.pairs.added).filter(|new| new.file.path == old.file.path);
        steps().next().is_some() && others.any(does_all)
    }

    /// Whether other tests now check all that this run did, as after a merge or a move into a table.
    pub(super) fn lives_on(&self, old: Side, run: &Run) -> bool {
        if checks(run).all(|one| is_only_that_it_runs(&one.claim)) {
            return self.is_done_elsewhere(old, run);
        }
        let mut is_gained = false;
        let all_found = checks(run).all(|one| {
            let found: Vec<_> = self
                .pool
                .find(one, old.file.language())
                .filter(|entry| entry.follows_the_same_steps(one, run))
                .collect();
            is_gained |= found.iter().any(|entry| entry.is_gained);
            !found.is_empty()
        });
        all_found && is_gained
    }
}

/// When most tests of a deleted file went with their code, so did the others.
fn go_with_the_rest(found: &mut [Found]) {
    let rule = &rules::REMOVED_WITH_CODE;
    if found.iter().filter(|one| one.finding.rule == rule).count() * 2 <= found.len() {
        return;
    }
    for Found { finding, .. } in
        found.iter_mut().filter(|one| one.finding.rule == &rules::TEST_DELETED)
    {
        (finding.rule, finding.severity, finding.help) =
            (rule, rule.severity, rule.help.to_owned());
        finding.message =
            "test removed with its file, most of whose tests went with their code".to_owned();
    }
}

pub(super) fn checks(run: &Run) -> impl Iterator<Item = &Assertion> {
    run.assertions.iter().filter(|one| one.is_effective() && !one.origin.in_setup)
}

fn is_only_that_it_runs(claim: &Claim) -> bool {
    claim.negated && claim.predicate == Predicate::Throws
        || claim.negated && claim.subject.is(Kind::Thrown) && claim.predicate == Predicate::HasType
}

/// Whether it neither calls nor checks anything, and so could never have failed.
fn is_idle(run: &Run) -> bool {
    run.assertions.is_empty()
        && run.calls.iter().all(|call| call.origin.in_setup)
        && run.writes.iter().all(|write| write.origin.in_setup)
}

/// Whether it is skipped from some version on.
fn is_for_old_versions(run: &Run) -> bool {
    let is_version = |side: &Expr| side.any(&|part| part.name().to_lowercase().contains("version"));
    let is_lower_bound = |condition: &Expr| match condition.kind() {
        Kind::Binary => matches!(condition.text(), ">" | ">=") && is_version(&condition.parts()[0]),
        _ => matches!(condition.name(), "gt" | "gte") && is_version(condition),
    };
    run.stops.iter().filter_map(|stop| stop.condition.as_ref()).any(is_lower_bound)
}

/// Whether the test may still be there, in a file that can no longer be read whole.
fn is_unreadable(old: &Side) -> bool {
    let name = old.test.name.trim_start_matches("it ");
    !old.file.new.unparsed.is_empty()
        && old.file.old.unparsed.len() < old.file.new.unparsed.len()
        && old.file.new_text.contains(name)
}
