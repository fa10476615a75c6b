//! A closer look at each witness, to keep those that behave the same every time.

use quell_core::Value;
use quell_core::observation::Observation;
use quell_core::plan::Script;
use quell_core::runner::RunError;

use super::is_same_kind;
use crate::codebase::Entry;
use crate::search::{Aim, Call, Certainty, Explorer, Prober, script_of};
use crate::target::{Goal, Promise};
use crate::{Codebase, FunctionId};

const SURE_WITNESSES: usize = 3;
/// How often a call that reads the clock or draws random numbers must end alike.
const VOLATILE_REPEATS: u32 = 40;
/// Code that mentions one of these may give another result on another day.
const VOLATILE_NAMES: [&str; 17] = [
    "now",
    "utcnow",
    "today",
    "time",
    "timer",
    "monotonic",
    "microtime",
    "Date",
    "uuid1",
    "uuid4",
    "uniqid",
    "urandom",
    "getpid",
    "getcwd",
    "gethostname",
    "localtime",
    "randomUUID",
];

pub(super) struct Examined {
    pub entry: Entry,
    pub call: Value,
    pub script: Script,
    pub certainty: Certainty,
    /// The parameter or field that the check is about.
    pub focus: Option<String>,
    pub observation: Observation,
    /// It ended in exactly the same way each time.
    pub ends_alike: bool,
    /// It ends alike, and nothing suggests that it could do otherwise on another day.
    pub is_steady: bool,
}

/// For each aim, the witnesses that hold up.
pub(super) fn examine_all(
    explorer: &Explorer,
    prober: &mut Prober,
) -> Result<Vec<Vec<Examined>>, RunError> {
    let codebase = prober.codebase;
    let mut chosen: Vec<(usize, Examined)> = Vec::new();
    for (index, aim) in explorer.aims.iter().enumerate() {
        chosen.extend(calls_of(prober, aim).into_iter().map(|(entry, call, certainty)| {
            let mut script = script_of(call.clone());
            entry
                .class
                .into_iter()
                .for_each(|class| script.name_subject(&codebase.class(class).symbol.name));
            (
                index,
                Examined {
                    entry,
                    call,
                    script,
                    certainty,
                    focus: aim.check.subject.clone(),
                    observation: Observation::default(),
                    ends_alike: true,
                    is_steady: false,
                },
            )
        }));
    }
    let probes: Vec<_> =
        chosen.iter().map(|(_, witness)| prober.probe_of(&witness.script, 0)).collect();
    let first = prober.examine(&probes, None)?;

    // In reverse and in a new process, so that what one call leaves behind for another shows.
    let mut owners = Vec::new();
    let mut repeats = Vec::new();
    for (position, observation) in first.iter().enumerate().rev() {
        for seed in 1..=if observation.is_volatile { VOLATILE_REPEATS } else { 1 } {
            owners.push(position);
            repeats.push(quell_core::runner::Probe { seed, ..probes[position].clone() });
        }
    }
    let mut holds: Vec<bool> = first
        .iter()
        .map(|observation| observation.reached_act && observation.effects.is_empty())
        .collect();
    for (position, again) in owners.into_iter().zip(prober.examine(&repeats, None)?) {
        holds[position] &= is_same_kind(&first[position].ending, &again.ending);
        chosen[position].1.ends_alike &= first[position].ending == again.ending;
    }

    let mut examined: Vec<Vec<Examined>> = explorer.aims.iter().map(|_| Vec::new()).collect();
    for (((index, mut witness), observation), _) in
        chosen.into_iter().zip(first).zip(holds).filter(|(_, holds)| *holds)
    {
        let aim = &explorer.aims[index];
        // An age or a deadline stands at its bound only until the clock ticks.
        let is_derived = matches!(&aim.check.goal, Goal::Edge(_, edge) if edge.is_derived);
        if is_derived && observation.is_volatile && may_vary(codebase, aim.target.function) {
            continue;
        }
        witness.is_steady = witness.ends_alike
            && !observation.is_volatile
            && !may_vary(codebase, witness.entry.function);
        witness.observation = observation;
        examined[index].push(witness);
    }
    Ok(examined)
}

fn may_vary(codebase: &Codebase, function: FunctionId) -> bool {
    let called = [function].into_iter().chain(codebase.callees(function, 2));
    let mut mentions = called.flat_map(|id| &codebase.function(id).mentions);
    mentions.any(|name| VOLATILE_NAMES.contains(&name.as_str()))
}

fn calls_of(prober: &Prober, aim: &Aim) -> Vec<(Entry, Value, Certainty)> {
    let codebase = prober.codebase;
    if let Goal::Returns(Promise::Example(example)) = &aim.check.goal {
        let entry =
            Entry { function: aim.target.function, class: codebase.owner_of(aim.target.function) };
        return vec![(entry, example.call.clone(), Certainty::Sure)];
    }
    let is_sure = aim.is_met();
    let witnesses =
        aim.witnesses.iter().filter(|witness| !is_sure || witness.certainty == Certainty::Sure);
    let witnesses = witnesses.take(if is_sure { SURE_WITNESSES } else { usize::MAX });
    witnesses
        .map(|witness| {
            (
                witness.call.entry,
                seeded(prober, &witness.call, aim).to_value(codebase),
                witness.certainty,
            )
        })
        .collect()
}

/// A call that gets far enough to return should not be left to chance, where it takes a seed.
fn seeded(prober: &Prober, call: &Call, aim: &Aim) -> Call {
    let params = &prober.codebase.function(call.entry.function).params;
    let unset = (0..params.len()).find(|&slot| {
        call.slots[slot].is_none() && ["seed", "random_state"].contains(&&*params[slot].name)
    });
    let returns = aim.check.is_accepting || matches!(aim.check.goal, Goal::Returns(_));
    unset
        .filter(|_| returns)
        .map_or_else(|| call.clone(), |slot| call.with(slot, Some(Value::Int(1))))
}
