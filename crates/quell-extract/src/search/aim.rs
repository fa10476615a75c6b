//! One check during a search: how near the search has come, and the calls that meet it.

use std::hash::BuildHasher;

use quell_core::Value;
use quell_core::observation::{Ending, Laziness, Observation, Raised};
use quell_core::source::Access;
use quell_core::watch::Hit;
use rustc_hash::FxBuildHasher;

use super::call::Call;
use crate::target::{Edge, Goal, Guard, Input};
use crate::{Check, Codebase, Target};

const MAX_WITNESSES: usize = 10;
const MAX_DOUBTFUL_WITNESSES: usize = 100;

/// How sure it is that a call would notice the check's violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Sure,
    /// Some error comes out, though not the guard's own. Only trying the violation can tell.
    Likely,
    Possible,
}

#[derive(Clone)]
pub(crate) struct Witness {
    pub call: Call,
    pub certainty: Certainty,
    pub cost: u32,
    /// Stands for the way it took through the code, so that the witnesses kept differ.
    route: u64,
}

pub(crate) struct Aim<'a> {
    pub target: &'a Target,
    pub check: &'a Check,
    /// The lanes that may lead to it, nearest first.
    pub lanes: Vec<usize>,
    /// Those that have been seen to run its function.
    pub lanes_that_enter: Vec<usize>,
    /// The best first.
    pub witnesses: Vec<Witness>,
    /// The call that came nearest, and how near.
    pub nearest: Option<(usize, Call)>,
    /// An effect of a call that came nearer than any harmless one, and how many steps that call took.
    pub effect: Option<(usize, String)>,
    /// A call that the docs say is refused, and what happened instead.
    pub contradiction: Option<(Call, String)>,
    /// The probes spent on its behalf.
    pub spent: usize,
    /// The last witness that was shrunk, and how many have been.
    pub shrunk: (Option<Call>, usize),
    /// How many working calls its inputs have been tried in.
    pub bases_tried: usize,
    /// Take no witness on trust.
    is_wary: bool,
}

impl<'a> Aim<'a> {
    pub(crate) fn new(
        target: &'a Target,
        check: &'a Check,
        lanes: Vec<usize>,
        is_wary: bool,
    ) -> Self {
        let (witnesses, shrunk) = (Vec::new(), (None, 0));
        Self {
            target,
            check,
            lanes,
            lanes_that_enter: Vec::new(),
            witnesses,
            nearest: None,
            effect: None,
            contradiction: None,
            spent: 0,
            shrunk,
            bases_tried: 0,
            is_wary,
        }
    }

    pub(crate) fn is_met(&self) -> bool {
        self.contradiction.is_some()
            || self.witnesses.first().is_some_and(|best| best.certainty == Certainty::Sure)
    }

    /// How much of the way an observation went. A call that works is the better base.
    pub(crate) fn nearness(&self, observation: &Observation) -> usize {
        let approach = self.check.goal.approach().unwrap_or_default();
        let steps =
            approach.iter().filter(|hit| observation.hits.binary_search(hit).is_ok()).count();
        let has_entered = approach.is_empty() || steps > 0;
        4 * steps
            + usize::from(observation.reached_act)
            + if has_entered && works(observation) { 2 } else { 0 }
    }

    /// Whether a call meets the check. `was_made_for_it` is true of the calls that carry its own input.
    pub(crate) fn judge(
        &mut self,
        codebase: &Codebase,
        call: &Call,
        observation: &Observation,
        was_made_for_it: bool,
    ) -> Option<Certainty> {
        if !observation.reached_act {
            return None;
        }
        let is_own_call = call.entry.function == self.target.function;
        let certainty = match &self.check.goal {
            Goal::Raise(guard) => reaches(guard, observation),
            Goal::Edge(guard, edge) => stands_at(guard, edge, self.check.is_accepting, observation),
            Goal::Input(input) if was_made_for_it => {
                self.judge_input(codebase, input, call, observation)
            }
            Goal::Error(error) if is_own_call => raised(observation)
                .filter(|raised| raised.lineage.contains(error))
                .map(|_| Certainty::Sure),
            Goal::Differs(hits)
                if hits.iter().all(|hit| observation.hits.binary_search(hit).is_ok()) =>
            {
                // An accident, such as a type error, is no behaviour to pin.
                let is_meant = works(observation)
                    || raised(observation).is_some_and(|raised| raised.origin.is_some());
                is_meant.then_some(Certainty::Possible)
            }
            Goal::Returns(_) if is_own_call => works(observation).then_some(Certainty::Sure),
            _ => None,
        }?;
        match observation.effects.first() {
            Some(effect) => {
                self.effect = self.effect.take().max(Some((usize::MAX, effect.clone())));
                None
            }
            None if self.is_wary => Some(certainty.max(Certainty::Likely)),
            None => Some(certainty),
        }
    }

    fn judge_input(
        &mut self,
        codebase: &Codebase,
        input: &Input,
        call: &Call,
        observation: &Observation,
    ) -> Option<Certainty> {
        let function = codebase.function(self.target.function);
        let error = match raised(observation) {
            _ if self.check.is_accepting => return works(observation).then_some(Certainty::Sure),
            Some(error) => error,
            None => {
                if input.is_documented && works(observation) && observation.effects.is_empty() {
                    self.contradiction
                        .get_or_insert_with(|| (call.clone(), "is accepted".to_owned()));
                }
                return None;
            }
        };
        if let Some(documented) =
            input.error.as_ref().filter(|documented| !error.lineage.contains(documented))
        {
            if error.origin.is_some() {
                self.contradiction.get_or_insert_with(|| {
                    (call.clone(), format!("raises {}, not {documented}", error.class.name))
                });
            }
            return None;
        }
        let field = &function.params[input.param].name;
        let blames_it =
            !error.fields.is_empty() && error.fields.iter().all(|blamed| blamed == field);
        (blames_it || !matches!(function.access, Access::Schema(_))).then_some(Certainty::Sure)
    }

    pub(crate) fn add_witness(
        &mut self,
        call: &Call,
        certainty: Certainty,
        cost: u32,
        observation: &Observation,
    ) {
        let input = if let Goal::Input(input) = &self.check.goal {
            call.slots[input.param].as_ref()
        } else {
            None
        };
        let ending = raised(observation).map(|raised| (&raised.class, raised.place));
        // Where only the violation can tell, it may show on some values alone, whatever their way through the code.
        let keeps_many = matches!(self.check.goal, Goal::Differs(_))
            || self.is_wary
            || certainty == Certainty::Possible && !self.check.is_accepting;
        let route = FxBuildHasher.hash_one((
            call.entry,
            &observation.hits,
            input,
            ending,
            keeps_many.then_some(call),
        ));
        let same_route = self.witnesses.iter().position(|known| known.route == route);
        if same_route.is_some_and(|at| {
            (self.witnesses[at].certainty, self.witnesses[at].cost) <= (certainty, cost)
        }) {
            return;
        }
        same_route.map(|at| self.witnesses.remove(at));
        let at = self
            .witnesses
            .partition_point(|known| (known.certainty, known.cost) <= (certainty, cost));
        self.witnesses.insert(at, Witness { call: call.clone(), certainty, cost, route });
        if self.witnesses.len() > if keeps_many { MAX_DOUBTFUL_WITNESSES } else { MAX_WITNESSES } {
            // Among many, the heavier half is thinned evenly, so that longer inputs keep a place.
            let spare = if keeps_many { route as usize % (MAX_DOUBTFUL_WITNESSES / 2) } else { 0 };
            self.witnesses.remove(self.witnesses.len() - 1 - spare);
        }
    }
}

/// The call returned, and left no work undone.
pub(crate) fn works(observation: &Observation) -> bool {
    matches!(&observation.ending, Ending::Returned(seen) if matches!(seen.laziness, Laziness::Done | Laziness::Callable | Laziness::ContextManager))
}

pub(crate) fn raised(observation: &Observation) -> Option<&Raised> {
    if let Ending::Raised(raised) = &observation.ending { Some(raised) } else { None }
}

fn reaches(guard: &Guard, observation: &Observation) -> Option<Certainty> {
    observation.hits.binary_search(&Hit::new(guard.mark, true)).ok()?;
    match &observation.ending {
        Ending::Raised(raised) if raised.origin == Some(guard.mark) => Some(Certainty::Sure),
        Ending::Raised(raised) if raised.origin.is_some() => Some(Certainty::Likely),
        Ending::Raised(_) | Ending::Returned(_) => Some(Certainty::Possible),
        Ending::Stopped => None,
    }
}

fn stands_at(
    guard: &Guard,
    edge: &Edge,
    is_accepting: bool,
    observation: &Observation,
) -> Option<Certainty> {
    let operands = observation.operands.iter().find(|operands| operands.mark == edge.comparison)?;
    let number = |operand: &Option<Value>| operand.as_ref().and_then(Value::as_number);
    let at_edge = match (number(&operands.left), number(&operands.right)) {
        (Some(left), Some(right)) if edge.gap.admits(left - right) => Certainty::Sure,
        // In a loop, an earlier turn may have stood at the edge.
        (Some(left), Some(right)) if (left - right).abs() > 1.0 && is_accepting => observation
            .hits
            .binary_search(&Hit::new(edge.comparison, true))
            .ok()
            .map(|_| Certainty::Possible)?,
        (Some(_), Some(_)) => return None,
        _ if operands.left.is_some() && operands.left == operands.right => Certainty::Likely,
        _ => Certainty::Possible,
    };
    let outcome = match (is_accepting, reaches(guard, observation)) {
        (false, certainty) => certainty?,
        (true, Some(_)) => return None,
        (true, None) if matches!(observation.ending, Ending::Returned(_)) => Certainty::Sure,
        // The value passes this guard only to meet another, whose own error shows that.
        (true, None) => raised(observation)?.origin.map(|_| Certainty::Possible)?,
    };
    Some(at_edge.max(outcome).max(if edge.is_decisive {
        Certainty::Sure
    } else {
        Certainty::Likely
    }))
}
