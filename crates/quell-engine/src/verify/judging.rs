//! A verdict for each mutant.

use quell_core::runner::{RunError, Runner, Status};
use quell_extract::{Breakage, Mutant};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MutantVerdict;
use super::arena::Arena;
use super::trials::{BATCH, Bout, BoutResult};
use crate::{Event, Stage};

/// One of the first tests usually fails, and trying only those spares loading the other files.
const FIRST_TESTS: usize = 100;
/// After this many tests that prove unreliable, the rest are not tried.
const MAX_SETBACKS: usize = 4;

pub(super) struct Ending {
    pub verdict: MutantVerdict,
    pub test: Option<u32>,
    pub reason: Option<String>,
}

/// A mutant on its way. It is a survivor until some test says otherwise.
struct Standing {
    untried: Vec<u32>,
    ending: Ending,
    was_loaded: bool,
    unloaded: Option<String>,
    setbacks: usize,
}

/// A guard whose removal hangs is replaced by its other violation.
pub(super) fn judge(arena: &Arena, mutants: &mut [Mutant]) -> Result<Vec<Ending>, RunError> {
    (arena.progress)(Event::Started { stage: Stage::Attacking, steps: Some(mutants.len()) });
    let mut suspects: Vec<Vec<u32>> = mutants.iter().map(|it| arena.suspects(it)).collect();
    narrow_at_load(arena, mutants, &mut suspects)?;
    let size = BATCH.min(mutants.len().div_ceil(rayon::current_num_threads())).max(BATCH / 4);
    let batches = mutants.par_chunks_mut(size).zip(suspects.par_chunks(size)).with_max_len(1);
    let endings = batches.map(|(batch, suspects)| {
        let endings = arena.workers.with(|runner| judge_batch(arena, batch, suspects, runner));
        (arena.progress)(Event::Advanced { steps: suspects.len() });
        endings
    });
    Ok(endings.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// A schema's violations leave no trace of who reaches them, so they are first tried all at once.
fn narrow_at_load(
    arena: &Arena,
    mutants: &[Mutant],
    suspects: &mut [Vec<u32>],
) -> Result<(), RunError> {
    let breakages: Vec<&Breakage> =
        mutants.iter().filter(|it| it.places.is_empty()).map(|it| &it.breakage).collect();
    let all = arena.suite.all();
    if breakages.len() < 2 || all.len() <= FIRST_TESTS || !arena.stand_ins.is_empty() {
        return Ok(());
    }
    let mut few = arena
        .workers
        .with(|runner| arena.suite.narrow(arena.codebase, &breakages, &all, runner))?;
    // With no test to run, nothing would show that the violation is loaded at all.
    if !few.is_empty() {
        few.sort_unstable();
        let at_load = mutants.iter().zip(suspects).filter(|(mutant, _)| mutant.places.is_empty());
        at_load.for_each(|(_, suspects)| suspects.clone_from(&few));
    }
    Ok(())
}

/// Of the mutants that the same tests reach, one goes first. The test that catches it is likely to catch the others.
fn judge_batch(
    arena: &Arena,
    mutants: &mut [Mutant],
    suspects: &[Vec<u32>],
    runner: &mut dyn Runner,
) -> Result<Vec<Ending>, RunError> {
    let mut standings: Vec<Standing> = suspects.iter().map(|tests| Standing::new(tests)).collect();
    let mut seen = FxHashSet::default();
    let mut open: Vec<usize> = (0..mutants.len())
        .filter(|&at| !suspects[at].is_empty() && seen.insert(&suspects[at]))
        .collect();
    while !open.is_empty() {
        let bout = |&at: &usize| Bout {
            mutant: &mutants[at],
            tests: next_tests(arena, at, &standings),
            stop_at_failure: true,
        };
        let results = arena.fight(&open.iter().map(bout).collect::<Vec<_>>(), runner)?;
        for (at, result) in open.into_iter().zip(results) {
            standings[at].absorb(result);
            if standings[at].ending.verdict == MutantVerdict::TimedOut
                && let Some(other) = mutants[at].breakage.without_hang()
            {
                (mutants[at].breakage, standings[at]) = (other, Standing::new(&suspects[at]));
            }
        }
        open = (0..mutants.len()).filter(|&at| !standings[at].untried.is_empty()).collect();
    }
    Ok(standings.into_iter().map(Standing::finish).collect())
}

/// The tests that caught the nearest mutants, then the cheapest.
fn next_tests(arena: &Arena, at: usize, standings: &[Standing]) -> Vec<u32> {
    let mut distances = FxHashMap::<u32, usize>::default();
    for (other, Standing { ending, .. }) in standings.iter().enumerate() {
        if let (MutantVerdict::Caught, Some(test)) = (ending.verdict, ending.test) {
            let distance = distances.entry(test).or_insert(usize::MAX);
            *distance = at.abs_diff(other).min(*distance);
        }
    }
    let mut tests = standings[at].untried.clone();
    tests.sort_by_key(|test| distances.get(test).copied().unwrap_or(usize::MAX));
    // A trial can have one stand-in file, so with those it keeps to one file.
    let first_file = &arena.suite.id(tests[0]).file;
    tests.retain(|&test| arena.stand_ins.is_empty() || arena.suite.id(test).file == *first_file);
    if standings[at].unloaded.is_none() && !standings[at].was_loaded {
        tests.truncate(FIRST_TESTS);
    }
    tests
}

impl Standing {
    fn new(suspects: &[u32]) -> Self {
        let ending = Ending {
            verdict: MutantVerdict::Survived,
            test: suspects.first().copied(),
            reason: None,
        };
        Self { untried: suspects.to_vec(), ending, was_loaded: false, unloaded: None, setbacks: 0 }
    }

    fn absorb(&mut self, result: BoutResult) {
        let was_cut_short = result
            .tests
            .iter()
            .any(|seen| matches!(seen.status, Status::Failed | Status::TimedOut | Status::Crashed));
        self.was_loaded |= result.unloaded.is_none();
        self.unloaded = result.unloaded.or(self.unloaded.take());
        let mut settled = Vec::new();
        for seen in result.tests {
            let (verdict, reason) = match seen.status {
                Status::NotRun if was_cut_short => continue,
                Status::Passed => (MutantVerdict::Survived, String::new()),
                Status::NotRun => (MutantVerdict::Inconclusive, "the test did not run".to_owned()),
                _ if seen.is_unreliable => {
                    self.setbacks += 1;
                    (MutantVerdict::Inconclusive, "the test also fails on the real code".to_owned())
                }
                Status::Failed => (MutantVerdict::Caught, String::new()),
                Status::Errored => (MutantVerdict::Errored, seen.message),
                Status::TimedOut => (MutantVerdict::TimedOut, seen.message),
                Status::Crashed => (MutantVerdict::Crashed, seen.message),
            };
            settled.push(seen.test);
            if verdict > self.ending.verdict {
                let reason = Some(reason).filter(|reason| !reason.is_empty());
                self.ending = Ending { verdict, test: Some(seen.test), reason };
            }
        }
        settled.sort_unstable();
        let is_over = self.ending.verdict > MutantVerdict::Errored || self.setbacks >= MAX_SETBACKS;
        self.untried.retain(|test| !is_over && settled.binary_search(test).is_err());
    }

    fn finish(self) -> Ending {
        let reason = match self.unloaded {
            _ if self.ending.verdict != MutantVerdict::Survived => return self.ending,
            Some(other) if !other.is_empty() => format!("the tests loaded {other}"),
            Some(_) if !self.was_loaded => "the tests did not load it".to_owned(),
            _ => return self.ending,
        };
        Ending { verdict: MutantVerdict::Inconclusive, reason: Some(reason), ..self.ending }
    }
}
