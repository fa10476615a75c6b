//! The rounds of a search: share out probes among the lanes, and learn from each.

use std::collections::BTreeMap;

use quell_core::observation::{Ending, Observation};
use quell_core::runner::RunError;
use quell_core::source::{Access, Requirement, Visibility};

use super::aim::{Aim, raised};
use super::call::Call;
use super::hints::{Hints, distinct};
use super::inputs::at_edge;
use super::lane::{Candidate, Lane};
use super::maker::Maker;
use super::prober::{Prober, script_of};
use crate::codebase::Entry;
use crate::target::Goal;
use crate::{Check, FunctionId, Target};

/// The probes that one check may use up without coming nearer.
const BUDGET_PER_GUARD: usize = 1800;
/// What a promise of the docs, an invariant, or a guard that has some witness already, may use.
const SMALL_BUDGET: usize = 400;
const PROBES_PER_LANE: [usize; 5] = [12, 24, 48, 96, 128];
/// Checks on one lane split its cost, up to this many ways.
const MAX_SHARERS: usize = 3;
/// The probes that a lane gets to show that it leads to a check, once another has.
const TRIAL_OF_A_LANE: usize = 50;
const MAX_SHRINKS: usize = 6;
const MAX_BASES: usize = 3;
/// Makes a witness through a farther caller lose to a nearer one.
const COST_PER_LANE: u32 = 4;

pub(crate) struct Explorer<'a> {
    pub maker: Maker<'a>,
    pub aims: Vec<Aim<'a>>,
    pub lanes: Vec<Lane>,
    /// How the first probe failed, for as long as none has run any of the project's code.
    pub failure: Option<String>,
    pub has_hit_anything: bool,
    pub has_returned: bool,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(maker: Maker<'a>, checks: &[(&'a Target, &'a Check)], is_wary: bool) -> Self {
        let codebase = maker.codebase;
        let mut ways_in: BTreeMap<FunctionId, Vec<Entry>> = BTreeMap::new();
        let mut served: Vec<(Entry, Vec<FunctionId>)> = Vec::new();
        let mut aims = Vec::new();
        for &(target, check) in checks {
            let mut entries = ways_in
                .entry(target.function)
                .or_insert_with(|| codebase.entries_to(target.function))
                .clone();
            entries.retain(|entry| {
                check.goal.approach().is_some() || entry.function == target.function
            });
            entries.sort_by_key(|&entry| codebase.visibility_of(entry));
            let lane_of = |entry: Entry| {
                let lane =
                    served.iter().position(|(known, _)| *known == entry).unwrap_or_else(|| {
                        served.push((entry, Vec::new()));
                        served.len() - 1
                    });
                served[lane].1.push(target.function);
                lane
            };
            aims.push(Aim::new(target, check, entries.into_iter().map(lane_of).collect(), is_wary));
        }
        let lanes =
            served.into_iter().map(|(entry, targets)| lane_for(&maker, entry, &targets)).collect();
        Self { maker, aims, lanes, failure: None, has_hit_anything: false, has_returned: false }
    }

    pub(crate) fn explore(&mut self, prober: &mut Prober) -> Result<(), RunError> {
        self.make_objects(prober)?;
        for round in 0.. {
            self.follow_progress();
            let shares = self.shares(round);
            if shares.iter().all(|&share| share == 0)
                && self.lanes.iter().all(|lane| lane.urgent.is_empty())
            {
                break;
            }
            self.play_round(prober, &shares)?;
            // Code that will not load, or is not the watched copy, teaches nothing.
            if round >= 2
                && !self.has_hit_anything
                && self.aims.iter().all(|aim| aim.check.goal.guard().is_some())
            {
                break;
            }
        }
        Ok(())
    }

    fn is_open(&self, aim: &Aim) -> bool {
        !aim.is_met() && aim.bases_tried < MAX_BASES && aim.spent < budget_of(aim)
    }

    /// How many probes each lane gets. An aim starts with its nearest lane, and then favours the one that came closest.
    fn shares(&mut self, round: usize) -> Vec<usize> {
        let mut shares = vec![0; self.lanes.len()];
        let mut users = vec![0; self.lanes.len()];
        self.aims
            .iter()
            .filter(|aim| self.is_open(aim))
            .flat_map(|aim| &aim.lanes)
            .for_each(|&lane| users[lane] += 1);
        for index in 0..self.aims.len() {
            let aim = &self.aims[index];
            if !self.is_open(aim) {
                continue;
            }
            let is_public = |lane: usize| {
                self.maker.codebase.visibility_of(self.lanes[lane].entry) == Visibility::Public
            };
            let mut usable: Vec<usize> =
                aim.lanes.iter().copied().filter(|&lane| !self.lanes[lane].is_spent()).collect();
            let is_last_resort = aim.witnesses.is_empty()
                && (aim.spent > budget_of(aim) * 2 / 3 && aim.check.goal.guard().is_some()
                    || !usable.iter().any(|&lane| is_public(lane)));
            usable.retain(|&lane| is_public(lane) || is_last_resort);
            // Calls are matched by name, so a lane may never lead here at all.
            let leads_here = |lane: &usize| aim.lanes_that_enter.contains(lane);
            if usable.iter().any(leads_here) {
                usable.retain(|lane| leads_here(lane) || self.lanes[*lane].spent < TRIAL_OF_A_LANE);
            }
            let closest = aim
                .nearest
                .as_ref()
                .filter(|(nearness, _)| *nearness >= 4)
                .map(|(_, call)| call.entry);
            let mut spent = 0;
            for (rank, &lane) in
                usable.iter().enumerate().take([1, 3].get(round).copied().unwrap_or(usize::MAX))
            {
                let full =
                    PROBES_PER_LANE[(self.lanes[lane].spent / 12 + 1).ilog2().min(4) as usize];
                let is_favoured = closest.is_none_or(|entry| entry == self.lanes[lane].entry)
                    || rank == 0
                    || !is_public(lane);
                let share = if is_favoured { full } else { full.min(16) };
                shares[lane] = shares[lane].max(share);
                spent += share.div_ceil(users[lane].min(MAX_SHARERS));
            }
            self.aims[index].spent += spent;
        }
        shares
    }

    /// Shrinks new witnesses, and tries each aim's own inputs in calls that are known to work.
    fn follow_progress(&mut self) {
        for (index, aim) in self.aims.iter_mut().enumerate() {
            let input = if let Goal::Input(input) = &aim.check.goal { Some(input) } else { None };
            if let Some(best) = aim.witnesses.first().filter(|best| {
                aim.shrunk.0.as_ref() != Some(&best.call) && aim.shrunk.1 < MAX_SHRINKS
            }) {
                let simpler = self.maker.shrink(&best.call, input.map(|input| input.param));
                if let Some(lane) = self.lanes.iter_mut().find(|lane| lane.entry == best.call.entry)
                {
                    lane.urgent.extend(
                        simpler
                            .into_iter()
                            .map(|call| Candidate { call, made_for: input.map(|_| index) }),
                    );
                }
                aim.shrunk = (Some(best.call.clone()), aim.shrunk.1 + 1);
            }
            let Some(input) = input.filter(|_| !aim.is_met()) else { continue };
            let Some(lane) = aim
                .lanes
                .iter()
                .copied()
                .find(|&lane| self.lanes[lane].working.len() > aim.bases_tried)
            else {
                continue;
            };
            let lane = &mut self.lanes[lane];
            let base = &lane.working[aim.bases_tried];
            let palette = self.maker.palette(base.entry.function);
            let like = base.slots[input.param].as_ref().unwrap_or(&palette[input.param][0]);
            // Prose about a bound or a length says nothing of a value that has none.
            let applies = match input.requirement {
                _ if !input.is_documented => true,
                Requirement::Bound(..) => like.length().is_none(),
                Requirement::Length(..) => like.length().is_some(),
                _ => true,
            };
            let values = at_edge(&input.requirement, aim.check.is_accepting, Some(like));
            let calls = values
                .into_iter()
                .filter(|_| applies)
                .map(|value| base.with(input.param, Some(value)));
            lane.urgent.extend(
                calls.map(|call| Candidate { call, made_for: Some(index) }).collect::<Vec<_>>(),
            );
            aim.bases_tried += 1;
        }
    }

    pub(super) fn play_round(
        &mut self,
        prober: &mut Prober,
        shares: &[usize],
    ) -> Result<(), RunError> {
        let mut batch: Vec<(usize, Candidate)> = Vec::new();
        let mut operands = Vec::new();
        for (index, &share) in shares.iter().enumerate() {
            let open = self.aims.iter().filter(|aim| !aim.is_met());
            let nearest = open.flat_map(|aim| {
                aim.witnesses
                    .first()
                    .map(|best| &best.call)
                    .or(aim.nearest.as_ref().map(|(_, call)| call))
            });
            let favourites: Vec<&Call> =
                nearest.filter(|call| call.entry == self.lanes[index].entry).collect();
            let candidates = self.lanes[index].next(&self.maker, share, &favourites);
            if !candidates.is_empty() {
                operands.extend(&self.lanes[index].comparisons);
            }
            batch.extend(candidates.into_iter().map(|candidate| (index, candidate)));
        }
        let probe = |(_, candidate): &(usize, Candidate)| {
            prober.probe_of(&script_of(candidate.call.to_value(self.maker.codebase)), 0)
        };
        let probes: Vec<_> = batch.iter().map(probe).collect();
        let observations = prober.explore(&probes, &distinct(operands))?;

        let nearness_before: Vec<_> = self
            .aims
            .iter()
            .map(|aim| aim.nearest.as_ref().map(|(nearness, _)| *nearness))
            .collect();
        for ((lane, candidate), observation) in batch.iter().zip(&observations) {
            self.learn(*lane, candidate, observation);
        }
        let has_come_nearer = |(aim, before): &(&Aim, Option<usize>)| {
            !aim.is_met() && aim.nearest.as_ref().map(|(nearness, _)| *nearness) > *before
        };
        let nearer = self.aims.iter().zip(nearness_before).filter(has_come_nearer);
        for base in
            distinct(nearer.filter_map(|(aim, _)| aim.nearest.as_ref().map(|(_, call)| call)))
        {
            self.lanes
                .iter_mut()
                .filter(|lane| lane.entry == base.entry)
                .for_each(|lane| lane.sweep_around(&self.maker, base));
        }
        Ok(())
    }

    fn learn(&mut self, lane: usize, candidate: &Candidate, observation: &Observation) {
        let (call, codebase) = (&candidate.call, self.maker.codebase);
        let is_novel = self.lanes[lane].observe(&self.maker, candidate, observation);
        if observation.ending == Ending::Stopped {
            self.maker.note_stall(call);
        }
        self.has_hit_anything |= !observation.hits.is_empty();
        if let (None, Some(error)) = (&self.failure, raised(observation)) {
            self.failure = Some(format!(
                "{}: {}",
                error.class.name,
                error.message.lines().next().unwrap_or_default()
            ));
        }
        if let (Ending::Returned(seen), true) =
            (&observation.ending, observation.effects.is_empty())
        {
            self.has_returned = true;
            if !matches!(
                codebase.function(call.entry.function).access,
                Access::Setter | Access::Enter
            ) && !observation.warned
                && !call.uses_its_receiver()
            {
                self.maker.learn(&seen.class, call, is_novel);
            }
        }
        let mut cost = None;
        for (index, aim) in self.aims.iter_mut().enumerate() {
            let rank = aim.lanes.iter().position(|&own| own == lane);
            if let Some(certainty) =
                aim.judge(codebase, call, observation, candidate.made_for == Some(index))
            {
                let cost = *cost.get_or_insert_with(|| {
                    self.maker.cost(call) + if observation.warned { 40 } else { 0 }
                });

                aim.add_witness(
                    call,
                    certainty,
                    cost + COST_PER_LANE * rank.unwrap_or(aim.lanes.len() + 2) as u32,
                    observation,
                );
            }
            if rank.is_none() || aim.is_met() || observation.ending == Ending::Stopped {
                continue;
            }
            let nearness = aim.nearness(observation);
            if nearness >= 4 && !aim.lanes_that_enter.contains(&lane) {
                aim.lanes_that_enter.push(lane);
            }
            match (observation.effects.first(), &aim.nearest) {
                (Some(effect), known)
                    if nearness >= 4
                        && known.as_ref().is_none_or(|(best, _)| nearness / 4 > best / 4) =>
                {
                    aim.effect = aim.effect.take().max(Some((nearness / 4, effect.clone())))
                }
                (None, known) if known.as_ref().is_none_or(|(best, _)| nearness > *best) => {
                    aim.spent /= 2;
                    // A call without effects got this far, so they were not what stood in the way.
                    aim.effect = aim.effect.take().filter(|(steps, _)| *steps > nearness / 4);
                    aim.nearest = Some((nearness, call.clone()));
                }
                _ => {}
            }
        }
    }
}

fn budget_of(aim: &Aim) -> usize {
    let is_hard = aim.check.goal.guard().is_some_and(|guard| !guard.is_invariant);
    if is_hard && aim.witnesses.is_empty() { BUDGET_PER_GUARD } else { SMALL_BUDGET }
}

/// A lane takes its hints from the entry, the functions it should reach, and what the entry calls.
pub(super) fn lane_for(maker: &Maker, entry: Entry, targets: &[FunctionId]) -> Lane {
    let codebase = maker.codebase;
    let central = distinct(targets.iter().copied().chain([entry.function]));
    let callees = codebase.callees(entry.function, 2).into_iter().take(8);
    let functions = distinct(central.iter().copied().chain(callees));
    let steered = functions
        .iter()
        .take(central.len() + 3)
        .flat_map(|&function| codebase.comparisons_in(function));
    Lane::new(
        maker,
        entry,
        Hints::of(codebase, &functions),
        if targets.is_empty() { Vec::new() } else { steered.collect() },
    )
}
