//! Running existing tests against violations.

use std::sync::Arc;

use quell_core::runner::{RunError, Runner, Status, TestId, Trial, TrialResult, Violation};
use quell_extract::{Breakage, Codebase};

use super::Suite;

/// After this many tests that hang, crash or prove unreliable, the rest are not tried.
const MAX_SETBACKS: usize = 4;

/// The search for an existing test that catches one violation.
pub(crate) struct Hunt {
    pub breakage: Breakage,
    /// The tests not yet cleared, in the order to try them.
    pub suspects: Vec<u32>,
    /// It passed on the real code, failed on the violation, and passed again.
    pub caught_by: Option<TestId>,
    setbacks: usize,
}

impl Hunt {
    pub(crate) fn new(breakage: Breakage, suspects: Vec<u32>) -> Self {
        Self { breakage, suspects, caught_by: None, setbacks: 0 }
    }

    fn is_on(&self) -> bool {
        self.caught_by.is_none() && !self.suspects.is_empty() && self.setbacks < MAX_SETBACKS
    }
}

impl Suite {
    pub(crate) fn violation(&self, codebase: &Codebase, breakage: &Breakage) -> Violation {
        codebase.violation([breakage], self.acts_at_load(&breakage.triggers))
    }

    fn trial(&self, tests: &[u32], violation: Option<Violation>, stop_at_failure: bool) -> Trial {
        let ids: Arc<[TestId]> = tests.iter().map(|&test| self.id(test).clone()).collect();
        Trial {
            tests: ids,
            candidate_file: None,
            violation,
            stop_at_failure,
            timeout: self.timeout_for(tests),
        }
    }

    /// Runs each hunt to its end. Trials go in waves, so that a runner can batch them.
    pub(crate) fn hunt(
        &self,
        codebase: &Codebase,
        hunts: &mut [Hunt],
        runner: &mut dyn Runner,
    ) -> Result<(), RunError> {
        // The cheapest test usually fails, and trying it alone spares loading the other test files.
        for wave in 0.. {
            let mut open: Vec<&mut Hunt> = hunts.iter_mut().filter(|hunt| hunt.is_on()).collect();
            if open.is_empty() {
                break;
            }
            let violated = |hunt: &Hunt, tests: &[u32]| {
                self.trial(tests, Some(self.violation(codebase, &hunt.breakage)), true)
            };
            let trials: Vec<Trial> = open
                .iter()
                .map(|hunt| {
                    violated(
                        hunt,
                        &hunt.suspects[..hunt
                            .suspects
                            .len()
                            .min([1, 16].get(wave).copied().unwrap_or(usize::MAX))],
                    )
                })
                .collect();
            let mut accused = Vec::new();
            for (hunt, result) in open.iter_mut().zip(runner.run(&trials)?) {
                accused.extend(
                    Self::sift(hunt, &result).map(|(test, was_alone)| (hunt, test, was_alone)),
                );
            }
            let mut checks = Vec::new();
            for (hunt, test, was_alone) in &accused {
                checks.push(self.trial(&[*test], None, true));
                checks.extend((!was_alone).then(|| violated(hunt, &[*test])));
            }
            let mut results =
                if checks.is_empty() { Vec::new() } else { runner.run(&checks)? }.into_iter();
            let mut next_is = |status: Status| {
                results
                    .next()
                    .is_some_and(|result| result.tests.iter().all(|test| test.status == status))
            };
            for (hunt, test, was_alone) in accused {
                let (passes_again, fails_alone) =
                    (next_is(Status::Passed), was_alone || next_is(Status::Failed));
                hunt.caught_by = (passes_again && fails_alone).then(|| self.id(test).clone());
                hunt.setbacks += 1;
            }
        }
        Ok(())
    }

    /// Strikes off the tests that a trial settled. Gives the one that failed, and whether it ran alone.
    fn sift(hunt: &mut Hunt, result: &TrialResult) -> Option<(u32, bool)> {
        let has = |status: Status| result.tests.iter().position(|test| test.status == status);
        let failed = has(Status::Failed)
            .filter(|_| result.violation_loaded)
            .map(|at| (hunt.suspects[at], result.tests.len() == 1));
        if let (None, Some(_), Some(other)) =
            (failed, has(Status::TimedOut), hunt.breakage.without_hang())
        {
            hunt.breakage = other;
            return None;
        }
        let was_cut_short =
            has(Status::Failed).or(has(Status::TimedOut)).or(has(Status::Crashed)).is_some();
        hunt.setbacks += usize::from(was_cut_short && failed.is_none());
        let mut statuses = result.tests.iter().map(|test| test.status);
        hunt.suspects.retain(|_| {
            statuses.next().is_none_or(|status| status == Status::NotRun && was_cut_short)
        });
        failed
    }

    /// Those of `tests` that might catch any of `breakages`, which act on load and so leave no trace of
    /// who reaches them. Applying many at once finds out in a few runs.
    pub(crate) fn narrow(
        &self,
        codebase: &Codebase,
        breakages: &[&Breakage],
        tests: &[u32],
        runner: &mut dyn Runner,
    ) -> Result<Vec<u32>, RunError> {
        if breakages.is_empty() || tests.len() <= 1 {
            return Ok(tests.to_vec());
        }
        let mut groups: Vec<Vec<&Breakage>> = Vec::new();
        for &breakage in breakages {
            let clashes = |other: &&Breakage| {
                let touches = |edit: &quell_core::Edit| {
                    other.edits.iter().any(|own| {
                        own.span.start <= edit.span.end && edit.span.start <= own.span.end
                    })
                };
                other.file == breakage.file && breakage.edits.iter().any(touches)
            };
            match groups.iter_mut().find(|group| !group.iter().any(clashes)) {
                Some(group) => group.push(breakage),
                None => groups.push(vec![breakage]),
            }
        }
        let trials: Vec<Trial> = groups
            .into_iter()
            .map(|group| self.trial(tests, Some(codebase.violation(group, true)), false))
            .collect();
        let results = runner.run(&trials)?;
        let is_suspect = |position: usize| {
            results.iter().any(|result| result.tests[position].status != Status::Passed)
        };
        Ok(tests
            .iter()
            .enumerate()
            .filter(|&(position, _)| is_suspect(position))
            .map(|(_, &test)| test)
            .collect())
    }
}
