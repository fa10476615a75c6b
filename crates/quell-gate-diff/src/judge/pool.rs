//! The assertions of new and edited tests, among which a moved assertion may be found.

use quell_core::LanguageId;
use quell_core::test_model::{Assertion, Claim, Expr, Run};
use rustc_hash::FxHashMap;

use super::assertions::stands_for;
use super::pairing::Pairs;
use super::rework::is_same_step;
use crate::versions::Versions;

#[derive(Default)]
pub(super) struct Pool<'a> {
    /// By the digest of the subject, and of what the subject is a part of.
    entries: FxHashMap<u64, Vec<Entry<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub assertion: &'a Assertion,
    pub run: &'a Run,
    /// Whether its test did not make this claim before.
    pub is_gained: bool,
}

impl<'a> Pool<'a> {
    pub fn new(versions: &Versions, pairs: &Pairs<'a>) -> Self {
        let mut pool = Self::default();
        if pairs.edited.is_empty() && pairs.removed.is_empty() {
            return pool;
        }
        let tests = pairs
            .edited
            .iter()
            .map(|(old, new)| (Some(old), new))
            .chain(pairs.added.iter().map(|new| (None, new)));
        for (old, new) in
            tests.filter(|(_, new)| !new.file.is_added || new.file.is_collected(versions))
        {
            let mut known: FxHashMap<&Claim, usize> = FxHashMap::default();
            let old_runs = old.iter().flat_map(|old| &old.test.runs).filter(|run| run.can_run());
            old_runs
                .flat_map(|run| &run.assertions)
                .for_each(|one| *known.entry(&one.claim).or_default() += 1);
            for run in new.test.runs.iter().filter(|run| run.can_run()) {
                for assertion in &run.assertions {
                    let is_gained = known
                        .get_mut(&assertion.claim)
                        .filter(|left| **left > 0)
                        .map(|left| *left -= 1)
                        .is_none();
                    for link in assertion.claim.subject.spine().take(2) {
                        pool.entries.entry(link.digest()).or_default().push(Entry {
                            assertion,
                            run,
                            is_gained,
                        });
                    }
                }
            }
        }
        pool
    }

    /// The assertions that do the work of `old`.
    pub fn find<'p>(
        &'p self,
        old: &'p Assertion,
        language: LanguageId,
    ) -> impl Iterator<Item = Entry<'a>> + 'p {
        self.near(old).filter(move |entry| stands_for(entry.assertion, old, language))
    }

    /// The assertions about the subject of `old`, or about a part or a holder of it.
    pub fn near<'p>(&'p self, old: &'p Assertion) -> impl Iterator<Item = Entry<'a>> + 'p {
        let links = old.claim.subject.spine().take(4);
        links.filter_map(|link| self.entries.get(&link.digest())).flatten().copied()
    }
}

impl Entry<'_> {
    /// Whether it is made in the same state as `old` was in `before`. After a split the steps that
    /// lead to it are some of the old ones, and after a merge they include them.
    pub fn follows_the_same_steps(&self, old: &Assertion, before: &Run) -> bool {
        fn steps<'r>(run: &'r Run, assertion: &Assertion) -> Vec<&'r Expr> {
            let calls = run.calls[..assertion.calls_before.min(run.calls.len())].iter();
            let own = calls.filter(|call| call.is_statement && !call.origin.in_setup);
            let is_bookkeeping = |step: &&Expr| matches!(step.root().name(), "t" | "expect");
            own.map(|call| &call.expr).filter(|step| !is_bookkeeping(step)).collect()
        }
        let is_within = |some: &[&Expr], all: &[&Expr]| {
            some.iter().all(|step| all.iter().any(|other| is_same_step(step, other)))
        };
        let (was, now) = (steps(before, old), steps(self.run, self.assertion));
        is_within(&was, &now) || is_within(&now, &was)
    }
}
