//! The search of one entry: what it has seen, and what it will try next.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use quell_core::Value;
use quell_core::observation::{Ending, Laziness, Observation};
use quell_core::source::Access;
use quell_core::watch::Mark;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::aim::works;
use super::call::{Call, Drive};
use super::hints::Hints;
use super::maker::Maker;
use super::mutate::Mutator;
use super::steer::{steer, steer_defaults};
use super::{stock, weight};
use crate::codebase::Entry;

/// A lane is given up after this many probes without anything new.
const PATIENCE: usize = 220;
/// Probes that had to be stopped are slow, so few are allowed.
const MAX_STOPS: usize = 8;
/// After this many, the iterators that an entry returns are taken to be endless.
const ENDLESS_AFTER_STOPS: usize = 3;
const MAX_DRIVES: usize = 3;
const MAX_WEIGHT: u32 = 500;

pub(crate) struct Candidate {
    pub call: Call,
    /// The aim whose input it carries.
    pub made_for: Option<usize>,
}

pub(crate) struct Lane {
    pub entry: Entry,
    pub hints: Hints,
    /// The comparisons worth steering.
    pub comparisons: Vec<Mark>,
    /// Calls that returned, each in a new way.
    pub working: Vec<Call>,
    /// Tried before anything else, even once the lane is spent.
    pub urgent: VecDeque<Candidate>,
    pub spent: usize,
    /// Lists of calls to work through, the most recent and promising last.
    queues: Vec<VecDeque<Call>>,
    steered: VecDeque<Call>,
    corpus: Vec<Call>,
    features: FxHashSet<u64>,
    tried: FxHashSet<u64>,
    since_novelty: usize,
    stops: usize,
    fewest_blamed: usize,
    rng: Rng,
}

impl Lane {
    pub(crate) fn new(maker: &Maker, entry: Entry, hints: Hints, comparisons: Vec<Mark>) -> Self {
        Self {
            entry,
            hints,
            comparisons,
            working: Vec::new(),
            urgent: VecDeque::new(),
            spent: 0,
            queues: Vec::new(),
            steered: VecDeque::new(),
            corpus: Vec::new(),
            features: FxHashSet::default(),
            tried: FxHashSet::default(),
            since_novelty: 0,
            stops: 0,
            fewest_blamed: usize::MAX,
            rng: Rng::with_seed(
                FxBuildHasher.hash_one(maker.codebase.display_name(entry.function)),
            ),
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.stops >= MAX_STOPS
            || self.since_novelty >= if self.queues.is_empty() { PATIENCE } else { 2 * PATIENCE }
    }

    pub(crate) fn sweep_around(&mut self, maker: &Maker, base: &Call) {
        self.queues.push(maker.sweep(base, &self.hints).into());
    }

    /// The urgent calls, and `count` more that have not been tried. Mutants descend from `favourites` or the corpus.
    pub(crate) fn next(
        &mut self,
        maker: &Maker,
        count: usize,
        favourites: &[&Call],
    ) -> Vec<Candidate> {
        let is_new = |tried: &mut FxHashSet<u64>, candidate: &Candidate| {
            tried.insert(FxBuildHasher.hash_one((&candidate.call, candidate.made_for)))
        };
        let mut batch: Vec<Candidate> =
            self.urgent.drain(..).filter(|candidate| is_new(&mut self.tried, candidate)).collect();
        if count > 0 && self.spent == 0 {
            self.queues.push(maker.seeds(self.entry).into());
        }
        let wanted = batch.len() + count;
        for turn in 0..4 * count {
            if batch.len() == wanted {
                break;
            }
            self.queues.retain(|queue| !queue.is_empty());
            let queued = match turn % 8 {
                0 | 2 | 4 if !self.steered.is_empty() => self.steered.pop_front(),
                3 => self.queues.first_mut().and_then(VecDeque::pop_front),
                6 | 7 if self.spent > 0 => None,
                _ => self.queues.last_mut().and_then(VecDeque::pop_front),
            };
            let Some(call) = queued.or_else(|| self.mutant(maker, favourites)) else { continue };
            if !maker.is_sensible(&call) {
                continue;
            }
            let candidate = Candidate { call, made_for: None };
            if is_new(&mut self.tried, &candidate) {
                batch.push(candidate);
            }
        }
        // A lane with nothing new to try runs out as one that finds nothing does.
        self.since_novelty += 4 * (wanted - batch.len());
        self.spent += count;
        batch
    }

    fn mutant(&mut self, maker: &Maker, favourites: &[&Call]) -> Option<Call> {
        let parent = match self.rng.usize(..4) {
            0 | 1 if !favourites.is_empty() => favourites[self.rng.usize(..favourites.len())],
            2 if !self.working.is_empty() => &self.working[self.rng.usize(..self.working.len())],
            _ => self.corpus.get(self.rng.usize(..self.corpus.len().max(1)))?,
        };
        let mut mutator =
            Mutator { maker, hints: &self.hints, kin: &self.corpus, rng: &mut self.rng };
        let mut mutant = mutator.mutant(parent);
        mutant.parts_mut().into_iter().all(|part| weight(part) < MAX_WEIGHT).then_some(mutant)
    }

    /// Learns from a probe, and says whether it showed anything new.
    pub(crate) fn observe(
        &mut self,
        maker: &Maker,
        candidate: &Candidate,
        observation: &Observation,
    ) -> bool {
        let call = &candidate.call;
        self.since_novelty += 1;
        if observation.ending == Ending::Stopped {
            self.stops += 1;
            return false;
        }
        let has_worked = works(observation);
        let mut is_novel = false;
        for hit in &observation.hits {
            is_novel |= self.note((hit, has_worked));
        }
        is_novel |= match &observation.ending {
            Ending::Raised(raised) => {
                self.note((&raised.class, raised.place, &raised.fields, observation.reached_act))
            }
            Ending::Returned(seen) => self.note((&seen.class, call.drives.len())),
            Ending::Stopped => false,
        };
        for operands in &observation.operands {
            let gap = operands
                .left
                .as_ref()
                .and_then(Value::as_number)
                .zip(operands.right.as_ref().and_then(Value::as_number));
            let gap = gap.map(|(left, right)| {
                (
                    (left - right).signum() as i8,
                    (left - right).abs().log2().ceil().clamp(-1.0, 5.0) as i8,
                    left == right,
                )
            });
            if self.comparisons.contains(&operands.mark)
                && (self.note((operands.mark, gap, has_worked)) || is_novel)
            {
                is_novel |= self.note((operands.mark, gap.map(|gap| gap.2), has_worked, "steered"));
                self.steer(
                    maker,
                    call,
                    operands.left.as_ref(),
                    operands.right.as_ref(),
                    operands.mark,
                    gap,
                );
            }
        }
        self.follow_up(maker, candidate, observation, is_novel);
        if is_novel && observation.effects.is_empty() {
            self.since_novelty = 0;
            self.corpus.push(call.clone());
            if has_worked && candidate.made_for.is_none() {
                self.working.push(call.clone());
            }
        }
        is_novel
    }

    fn note(&mut self, feature: impl Hash) -> bool {
        self.features.insert(FxBuildHasher.hash_one(feature))
    }

    /// The same standing at a comparison is steered a few times at most, from different calls.
    fn steer(
        &mut self,
        maker: &Maker,
        call: &Call,
        left: Option<&Value>,
        right: Option<&Value>,
        mark: Mark,
        standing: impl Hash + Copy,
    ) {
        if (0..4).any(|turn| self.note((mark, standing, turn, "turn"))) {
            self.steered.extend(steer(call, left, right));
            let params = &maker.codebase.function(call.entry.function).params;
            self.steered.extend(steer_defaults(call, params, left, right));
        }
    }

    /// Makes a lazy result do its work, and draws again the fields that a schema blamed.
    fn follow_up(
        &mut self,
        maker: &Maker,
        candidate: &Candidate,
        observation: &Observation,
        is_novel: bool,
    ) {
        let call = &candidate.call;
        match &observation.ending {
            Ending::Returned(seen)
                if call.drives.len() < MAX_DRIVES && call.drives.last() != Some(&Drive::Enter) =>
            {
                let is_constructed =
                    maker.codebase.function(self.entry.function).access == Access::Constructor;
                let drives = match seen.laziness {
                    Laziness::Iterator if self.stops < ENDLESS_AFTER_STOPS && !is_constructed => {
                        vec![Drive::Drain]
                    }
                    Laziness::AsyncIterator => vec![Drive::DrainAsync],
                    Laziness::Awaitable => vec![Drive::Await],
                    Laziness::ContextManager if is_novel => vec![Drive::Enter],
                    Laziness::Callable if is_novel => {
                        let one = stock::ordinary().into_iter().map(|value| vec![value]);
                        one.chain([Vec::new(), vec![Value::Int(1), Value::Int(2)]])
                            .map(Drive::Invoke)
                            .collect()
                    }
                    _ => Vec::new(),
                };
                for drive in drives {
                    let driven = Call {
                        drives: [call.drives.clone(), vec![drive]].concat(),
                        ..call.clone()
                    };
                    self.urgent.push_back(Candidate { call: driven, made_for: candidate.made_for });
                }
            }
            Ending::Raised(raised)
                if self.working.is_empty()
                    && (1..self.fewest_blamed).contains(&raised.fields.len()) =>
            {
                self.fewest_blamed = raised.fields.len();
                let params = &maker.codebase.function(self.entry.function).params;
                let palette = maker.palette(self.entry.function);
                let blamed: Vec<usize> = (0..params.len())
                    .filter(|&slot| raised.fields.contains(&params[slot].name))
                    .collect();
                let redrawn = |rank: usize| {
                    blamed.iter().fold(call.clone(), |call, &slot| {
                        call.with(slot, Some(palette[slot][rank % palette[slot].len()].clone()))
                    })
                };
                self.steered.extend((0..12).map(redrawn));
            }
            _ => {}
        }
    }
}
