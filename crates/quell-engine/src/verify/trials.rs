//! Running tests against mutants, with a control for whatever goes wrong.

use quell_core::FileText;
use quell_core::runner::{RunError, Runner, Status, TestResult, Trial, TrialResult};
use quell_extract::Mutant;
use rayon::prelude::*;

use super::arena::Arena;

/// How many bouts one worker takes at a time. A runner may prepare them together.
pub(super) const BATCH: usize = 128;

/// Some tests against one mutant.
pub(super) struct Bout<'a> {
    pub mutant: &'a Mutant,
    pub tests: Vec<u32>,
    pub stop_at_failure: bool,
}

pub(super) struct BoutResult {
    /// One for each test of the bout.
    pub tests: Vec<Sighting>,
    /// What was loaded in place of the mutant, or else an empty text, when the mutant was not.
    pub unloaded: Option<String>,
}

pub(super) struct Sighting {
    pub test: u32,
    pub status: Status,
    pub message: String,
    /// It went wrong on the real code too, after the same tests.
    pub is_unreliable: bool,
}

impl Sighting {
    pub fn is_catch(&self) -> bool {
        self.status == Status::Failed && !self.is_unreliable
    }
}

fn went_wrong(result: &TestResult) -> bool {
    !matches!(result.status, Status::Passed | Status::NotRun)
}

impl Arena<'_> {
    pub fn trial(&self, tests: &[u32], mutant: Option<&Mutant>, stop_at_failure: bool) -> Trial {
        let is_theirs =
            |file: &&FileText| tests.iter().any(|&it| self.suite.id(it).file == file.path);
        Trial {
            tests: tests.iter().map(|&test| self.suite.id(test).clone()).collect(),
            candidate_file: self.stand_ins.iter().find(is_theirs).cloned(),
            violation: mutant.map(|mutant| {
                self.codebase.violation([&mutant.breakage], self.acts_at_load(mutant))
            }),
            stop_at_failure,
            timeout: self.suite.timeout_for(tests),
        }
    }

    /// Spreads the bouts over the workers.
    pub fn fight_all(&self, bouts: &[Bout]) -> Result<Vec<BoutResult>, RunError> {
        let batches =
            bouts.par_chunks(BATCH).map(|batch| self.workers.with(|it| self.fight(batch, it)));
        Ok(batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// Where a test went wrong, the same tests run again on the real code. Bouts that begin alike share that run.
    pub fn fight<'b>(
        &self,
        bouts: &'b [Bout],
        runner: &mut dyn Runner,
    ) -> Result<Vec<BoutResult>, RunError> {
        let trial = |bout: &Bout| self.trial(&bout.tests, Some(bout.mutant), bout.stop_at_failure);
        let results = runner.run_many(&bouts.iter().map(trial).collect::<Vec<_>>())?;

        let ran = |bout: &'b Bout, result: &TrialResult| -> &'b [u32] {
            let last = result.tests.iter().rposition(|test| test.status != Status::NotRun);
            &bout.tests[..last.map_or(0, |at| at + 1)]
        };
        let troubled = bouts.iter().zip(&results).filter(|(_, it)| it.tests.iter().any(went_wrong));
        let mut sequences: Vec<&[u32]> = troubled.map(|(bout, result)| ran(bout, result)).collect();
        sequences.sort_unstable_by(|one, other| other.cmp(one));
        sequences.dedup_by(|shorter, longer| longer.starts_with(shorter));
        let controls: Vec<Trial> =
            sequences.iter().map(|tests| self.trial(tests, None, false)).collect();
        let controls = if controls.is_empty() { Vec::new() } else { runner.run_many(&controls)? };

        let read = |(bout, result): (&'b Bout, TrialResult)| {
            let control = sequences.iter().position(|tests| tests.starts_with(ran(bout, &result)));
            let is_loaded = result.violation_loaded;
            let sighting = |(at, seen): (usize, TestResult)| Sighting {
                test: bout.tests[at],
                is_unreliable: went_wrong(&seen)
                    && (control.is_none_or(|it| controls[it].tests[at].status != Status::Passed)
                        || (seen.status == Status::Failed && !is_loaded)),
                status: seen.status,
                message: seen.message,
            };
            BoutResult {
                tests: result.tests.into_iter().enumerate().map(sighting).collect(),
                unloaded: (!is_loaded).then(|| result.loaded_instead.unwrap_or_default()),
            }
        };
        Ok(bouts.iter().zip(results).map(read).collect())
    }
}
