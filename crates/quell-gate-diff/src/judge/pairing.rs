//! Decides which new test each old test became.

use std::hash::{Hash, Hasher};

use quell_core::test_model::{Expr, Kind, Run, TestCase, hasher};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use super::difference::shape;
use crate::versions::FilePair;

/// How alike two tests with different names must be, from 0 to 1, to count as one.
const MIN_LIKENESS: f64 = 0.45;

/// A trait that more new tests than this share says nothing about which one is meant.
const MAX_SHARERS: usize = 200;

#[derive(Default)]
pub(super) struct Pairs<'a> {
    /// Tests that do and check what they did, wherever they are now.
    pub same: Vec<(Side<'a>, Side<'a>)>,
    pub edited: Vec<(Side<'a>, Side<'a>)>,
    pub removed: Vec<Side<'a>>,
    pub added: Vec<Side<'a>>,
}

/// A test with its fingerprint.
type Entry<'a> = (Side<'a>, u64);

impl<'a> Pairs<'a> {
    pub fn new(files: &'a [FilePair<'a>]) -> Self {
        let sides = |tests: fn(&'a FilePair<'a>) -> &'a [TestCase]| -> Vec<Entry<'a>> {
            files
                .iter()
                .flat_map(|file| {
                    tests(file).iter().map(move |test| (Side { file, test }, fingerprint(test)))
                })
                .collect()
        };
        let (mut old, mut new) = (sides(|file| &file.old.tests), sides(|file| &file.new.tests));
        let has_checks = |side: &Side| side.test.runs.iter().any(|run| !run.assertions.is_empty());
        let mut same = pair_by(&mut old, &mut new, |(side, print)| {
            Some((side.file.path, &side.test.suite, &side.test.name, *print))
        });
        same.extend(pair_by(&mut old, &mut new, |(side, print)| Some((&side.test.name, *print))));
        // A name that is still in its place keeps its test, even if a copy of the old body turns up elsewhere.
        let mut edited = pair_by(&mut old, &mut new, |(side, _)| {
            Some((side.file.path, &side.test.suite, &side.test.name))
        });
        let mut containers = sides(|file| &file.new.containers);
        edited.extend(pair_by(&mut old, &mut containers, |(side, _)| {
            Some((side.file.path, &side.test.suite, &side.test.name))
        }));
        same.extend(pair_by(&mut old, &mut new, |(side, print)| {
            has_checks(side).then_some(*print)
        }));
        let (mut removed, mut added) = (
            old.into_iter().map(|(side, _)| side).collect(),
            new.into_iter().map(|(side, _)| side).collect(),
        );
        edited.extend(pair_alike(&mut removed, &mut added));
        Self { same, edited, removed, added }
    }
}

/// Takes out the tests whose keys are equal, in order.
fn pair_by<'a, K: Eq + Hash>(
    old: &mut Vec<Entry<'a>>,
    new: &mut Vec<Entry<'a>>,
    key: impl Fn(&Entry<'a>) -> Option<K>,
) -> Vec<(Side<'a>, Side<'a>)> {
    let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    for (at, key) in new.iter().enumerate().rev().filter_map(|(at, entry)| Some((at, key(entry)?)))
    {
        waiting.entry(key).or_default().push(at);
    }
    let (mut pairs, mut taken) = (Vec::new(), vec![false; new.len()]);
    old.retain(|entry| {
        let partner = key(entry).and_then(|key| waiting.get_mut(&key)?.pop());
        partner.inspect(|&at| taken[at] = true).map(|at| pairs.push((entry.0, new[at].0))).is_none()
    });
    let mut taken = taken.into_iter();
    new.retain(|_| taken.next() == Some(false));
    pairs
}

/// Takes out the tests that share enough assertions, subjects and calls, most alike first.
fn pair_alike<'a>(old: &mut Vec<Side<'a>>, new: &mut Vec<Side<'a>>) -> Vec<(Side<'a>, Side<'a>)> {
    if old.is_empty() {
        return Vec::new();
    }
    let new_traits: Vec<_> = new.iter().map(|side| traits(side.test)).collect();
    let mut sharers: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (at, traits) in new_traits.iter().enumerate() {
        traits
            .iter()
            .chain([&digest(&new[at].test.name)])
            .for_each(|one| sharers.entry(*one).or_default().push(at));
    }
    let mut scored = Vec::new();
    for (from, side) in old.iter().enumerate() {
        let own = traits(side.test);
        let name = digest(&side.test.name);
        let telling = own
            .iter()
            .chain([&name])
            .filter_map(|one| sharers.get(one))
            .filter(|all| all.len() <= MAX_SHARERS);
        for to in telling.flatten().copied().collect::<FxHashSet<usize>>() {
            let shared = own.intersection(&new_traits[to]).count() as f64;
            let likeness = shared
                / (own.len() as f64 * 0.75 + new_traits[to].len() as f64 * 0.25).max(1.0)
                + bonus(side, &new[to]);
            if likeness >= MIN_LIKENESS && side.file.language() == new[to].file.language() {
                scored.push((likeness, from, to));
            }
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let (mut old_left, mut new_left): (Vec<_>, Vec<_>) =
        (old.drain(..).map(Some).collect(), new.drain(..).map(Some).collect());
    let mut pairs = Vec::new();
    for (_, from, to) in scored {
        if old_left[from].is_some() && new_left[to].is_some() {
            pairs.extend(old_left[from].take().zip(new_left[to].take()));
        }
    }
    old.extend(old_left.into_iter().flatten());
    new.extend(new_left.into_iter().flatten());
    pairs
}

/// What the names, the files and the first subjects of two tests add to their likeness.
pub(super) fn bonus(old: &Side, new: &Side) -> f64 {
    let words = |side: &Side| -> FxHashSet<String> {
        let spaced: String = side
            .test
            .name
            .chars()
            .flat_map(|next| [if next.is_uppercase() { Some(' ') } else { None }, Some(next)])
            .flatten()
            .collect();
        spaced
            .split(|next: char| !next.is_alphanumeric())
            .filter(|word| word.len() > 2 && *word != "test")
            .map(str::to_lowercase)
            .collect()
    };
    let (one, other) = (words(old), words(new));
    let name = one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64;
    let acts = |side: &Side| -> Vec<Expr> {
        let subjects = side
            .test
            .body()
            .assertions
            .iter()
            .filter(|one| !one.origin.in_setup)
            .map(|one| &one.claim.subject);
        subjects
            .filter_map(|subject| {
                subject.spine().find(|link| link.is_call() && !link.arguments().is_empty())
            })
            .cloned()
            .collect()
    };
    let new_acts = acts(new);
    let same_act = acts(old).iter().any(|act| new_acts.contains(act));
    0.35 * name
        + if same_act { 0.2 } else { 0.0 }
        + if old.file.path == new.file.path { 0.05 } else { 0.0 }
}

fn traits(test: &TestCase) -> FxHashSet<u64> {
    let mut traits = FxHashSet::default();
    for run in test.runs.iter().take(20) {
        traits.extend(run_traits(run));
    }
    traits
}

/// What a run does and checks, each in an exact and a looser form.
pub(super) fn run_traits(run: &Run) -> FxHashSet<u64> {
    let mut traits = FxHashSet::default();
    for claim in run.assertions.iter().filter(|one| !one.origin.in_setup).map(|one| &one.claim) {
        traits.extend([
            digest(claim),
            claim.subject.digest(),
            shape(&claim.subject),
            digest(&(&claim.predicate, &claim.expected)),
        ]);
    }
    for call in run.calls.iter().filter(|call| !call.origin.in_setup).map(|call| &call.expr) {
        traits.extend([call.digest(), digest(&(call.name(), Kind::Call))]);
    }
    traits.extend(run.row.iter().flat_map(Expr::parts).map(Expr::digest));
    traits
}

/// Equal for tests that do and check the same, under the same conditions.
pub(super) fn fingerprint(test: &TestCase) -> u64 {
    digest(&(test.focus.is_some(), test.runs.iter().map(run_fingerprint).collect::<Vec<_>>()))
}

pub(super) fn run_fingerprint(run: &Run) -> u64 {
    let mut hasher = hasher();
    run.row.hash(&mut hasher);
    run.stops.iter().for_each(|stop| (stop.kind as u8, &stop.condition).hash(&mut hasher));
    run.calls.iter().for_each(|call| call.expr.hash(&mut hasher));
    run.mocks.iter().for_each(|mock| (&mock.target, mock.target.module()).hash(&mut hasher));
    run.writes.iter().for_each(|write| (&write.target, &write.value).hash(&mut hasher));
    for one in &run.assertions {
        (
            &one.claim,
            one.claim.subject.is_awaited(),
            one.inert.map(|why| why as u8),
            one.is_tautology,
        )
            .hash(&mut hasher);
        one.guards.iter().for_each(|guard| guard.condition.hash(&mut hasher));
    }
    hasher.finish()
}

pub(super) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = hasher();
    value.hash(&mut hasher);
    hasher.finish()
}
