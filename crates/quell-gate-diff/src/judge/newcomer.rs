//! Finds the new test that stands in the place of a deleted one.

use std::cmp::Reverse;

use quell_core::test_model::{Assertion, Predicate, TestCase};
use rustc_hash::FxHashSet;

use super::Side;
use super::deletion::checks;
use super::pairing::{Pairs, bonus};
use super::rework::own_calls;
use super::verdict::{EXACT, strength};

/// The most tests that may lie between a deleted test and an unlike one that replaces it.
const MAX_DISTANCE: usize = 6;

/// What [`bonus`] gives for a few shared words of a name.
const MIN_RESEMBLANCE: f64 = 0.11;

/// A new test that may stand in the place of old ones.
pub(super) struct Newcomer<'a> {
    side: Side<'a>,
    /// How many of its assertions are not yet set against those of an old test.
    spare: usize,
    is_taken: bool,
    /// How many of the tests that its file kept come before it.
    place: usize,
}

impl<'a> Newcomer<'a> {
    pub fn new(side: Side<'a>, pairs: &Pairs) -> Self {
        let place = kept_before(side, &side.file.new.tests, &pairs.added);
        Self { side, spare: side.test.runs.iter().flat_map(checks).count(), is_taken: false, place }
    }

    /// A test that gained rows, which may be what other tests became.
    pub fn grown(old: Side, new: Side<'a>, pairs: &Pairs) -> Option<Self> {
        let all = (new.test.runs.len() > old.test.runs.len()).then(|| Self::new(new, pairs))?;
        let spare = all.spare.checked_sub(old.test.runs.iter().flat_map(checks).count())?;
        Some(Self { spare, is_taken: true, ..all })
    }

    /// The new test most like `old`: one in its file, or one elsewhere that calls what it called.
    pub fn take_for(old: Side, all: &mut [Self], pairs: &Pairs) -> Option<Side<'a>> {
        let own: Vec<&Assertion> = checks(old.test.body()).collect();
        // A snapshot is often given up for a few pointed checks.
        let pointed = own.iter().filter(|one| one.claim.predicate != Predicate::Snapshot);
        let strongest = pointed.map(|one| strength(&one.claim)).max().unwrap_or(0);
        let needed = if strongest < EXACT / 2 { strongest.min(1) } else { 2 };
        let called = |side: &Side| -> FxHashSet<String> {
            own_calls(side.test.body()).into_iter().map(|call| call.name().to_owned()).collect()
        };
        let old_calls = called(&old);
        let place = kept_before(old, &old.file.old.tests, &pairs.removed);
        let score = |new: &Self| {
            let Side { file, test } = new.side;
            let is_near = file.path == old.file.path && place.abs_diff(new.place) <= MAX_DISTANCE
                || (old.file.is_deleted && file.is_added && file.language() == old.file.language());
            let likeness = bonus(&old, &new.side);
            let is_alike = likeness > if is_near { 0.05 } else { MIN_RESEMBLANCE }
                && !called(&new.side).is_disjoint(&old_calls);
            let has_room = if new.is_taken {
                is_alike && new.spare >= own.len().max(1)
            } else {
                is_near || is_alike
            };
            let is_strong = checks(test.body()).any(|one| strength(&one.claim) >= needed)
                || own.is_empty() && !called(&new.side).is_empty();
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

fn kept_before(side: Side, all: &[TestCase], unpaired: &[Side]) -> usize {
    let is_before = |test: &TestCase| test.place.line < side.test.place.line;
    let others = unpaired.iter().filter(|other| other.file.path == side.file.path);
    all.iter().filter(|test| is_before(test)).count()
        - others.filter(|other| is_before(other.test)).count()
}
