//! Many trials of existing tests in one start of the runner.
//!
//! A start costs ten to thirty times what loading the project's modules again does. Existing tests may
//! leave something behind, though, so a shared result stands only if the real code passes at the end of
//! the start, and a failure only if it comes again after other trials. The rest get starts of their own.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use quell_core::runner::{RunError, Runner, Status, TestId, TestResult, Trial, TrialResult};
use quell_run::Worker;
use serde_json::json;

/// A hang ends a start, and the trials that were to follow in it then run apart.
const TRIALS_PER_START: usize = 48;
/// With fewer, the checks cost more than sharing saves.
const FEWEST_TRIALS: usize = 3;

#[derive(Default)]
pub struct Together {
    /// Test files that fail when they are loaded twice.
    loners: HashSet<String>,
}

impl Together {
    /// Takes each trial through its files in order, and in each round, file by file.
    pub fn run(
        &mut self,
        worker: &mut Worker,
        trials: &[Trial],
    ) -> Result<Vec<TrialResult>, RunError> {
        let not_run = |test: &TestId| TestResult {
            test: test.clone(),
            status: Status::NotRun,
            message: String::new(),
        };
        let blank = |trial: &Trial| TrialResult {
            tests: trial.tests.iter().map(not_run).collect(),
            ..TrialResult::default()
        };
        let mut results: Vec<TrialResult> = trials.iter().map(blank).collect();
        let mut files_left: Vec<Vec<&str>> = trials.iter().map(files_last_first).collect();
        loop {
            let mut by_file = BTreeMap::<&str, Vec<usize>>::new();
            for (at, files) in files_left.iter_mut().enumerate() {
                files.pop().into_iter().for_each(|file| by_file.entry(file).or_default().push(at));
            }
            if by_file.is_empty() {
                return Ok(results);
            }
            for (file, seats) in &by_file {
                for seats in seats.chunks(TRIALS_PER_START) {
                    let parts: Vec<Trial> =
                        seats.iter().map(|&at| part(&trials[at], file)).collect();
                    for (&at, part) in seats.iter().zip(self.run_file(worker, file, &parts)?) {
                        let is_over = |status| has(&part, status);
                        if is_over(Status::TimedOut)
                            || (trials[at].stop_at_failure && is_over(Status::Failed))
                        {
                            files_left[at].clear();
                        }
                        merge(&mut results[at], file, part);
                    }
                }
            }
        }
    }

    fn run_file(
        &mut self,
        worker: &mut Worker,
        file: &str,
        trials: &[Trial],
    ) -> Result<Vec<TrialResult>, RunError> {
        let mut results = vec![None; trials.len()];
        if trials.len() >= FEWEST_TRIALS
            && !self.loners.contains(file)
            && trials.iter().all(|it| it.candidate_file.is_none())
        {
            match in_one_start(worker, trials.to_vec())? {
                Some(shared) => results = confirmed(worker, trials, shared)?,
                None if in_one_start(worker, vec![control(trials)])?.is_none() => {
                    self.loners.insert(file.to_owned());
                }
                None => {}
            }
        }
        let doubtful = trials.iter().zip(&results).filter(|(_, result)| result.is_none());
        let mut apart =
            worker.run(&doubtful.map(|(trial, _)| trial.clone()).collect::<Vec<_>>())?.into_iter();
        Ok(results.into_iter().filter_map(|result| result.or_else(|| apart.next())).collect())
    }
}

/// `None` where the runner cannot share a start, or the real code does not pass after the trials.
fn in_one_start(
    worker: &mut Worker,
    mut trials: Vec<Trial>,
) -> Result<Option<Vec<TrialResult>>, RunError> {
    if !worker.ask::<bool>(&json!({ "op": "shareNextRun" }))? {
        return Ok(None);
    }
    trials.push(control(&trials));
    let mut results = worker.run(&trials)?;
    let control = results.pop().unwrap_or_default();
    Ok(control.tests.iter().all(|test| test.status == Status::Passed).then_some(results))
}

/// The results that can be trusted. The failures run again, each after other trials than before.
fn confirmed(
    worker: &mut Worker,
    trials: &[Trial],
    shared: Vec<TrialResult>,
) -> Result<Vec<Option<TrialResult>>, RunError> {
    let is_plain = |(trial, result): &(&Trial, TrialResult)| {
        has(result, Status::TimedOut)
            || (result.violation_loaded == trial.violation.is_some()
                && !has(result, Status::Errored)
                && !has(result, Status::Crashed))
    };
    let mut results: Vec<Option<TrialResult>> =
        trials.iter().zip(shared).map(|pair| is_plain(&pair).then_some(pair.1)).collect();
    let failures = |result: &TrialResult| -> Vec<TestId> {
        result
            .tests
            .iter()
            .filter(|it| it.status == Status::Failed)
            .map(|it| it.test.clone())
            .collect()
    };
    let failed: Vec<(usize, Vec<TestId>)> = (0..trials.len())
        .rev()
        .filter_map(|at| Some((at, failures(results[at].as_ref()?))))
        .filter(|(_, tests)| !tests.is_empty())
        .collect();
    if failed.is_empty() {
        return Ok(results);
    }
    let again = failed
        .iter()
        .map(|(at, tests)| Trial { tests: tests.as_slice().into(), ..trials[*at].clone() });
    let repeated = in_one_start(worker, again.collect())?.unwrap_or_default();
    for (turn, (at, tests)) in failed.iter().enumerate() {
        if repeated.get(turn).is_none_or(|result| failures(result) != *tests) {
            results[*at] = None;
        }
    }
    Ok(results)
}

fn control(trials: &[Trial]) -> Trial {
    let tests: BTreeSet<&TestId> = trials.iter().flat_map(|trial| trial.tests.iter()).collect();
    Trial {
        tests: tests.into_iter().cloned().collect(),
        candidate_file: None,
        violation: None,
        stop_at_failure: true,
        timeout: trials.iter().map(|trial| trial.timeout).max().unwrap_or_default(),
    }
}

fn has(result: &TrialResult, status: Status) -> bool {
    result.tests.iter().any(|test| test.status == status)
}

fn files_last_first(trial: &Trial) -> Vec<&str> {
    let mut seen = HashSet::new();
    let mut files: Vec<&str> =
        trial.tests.iter().map(|test| &*test.file).filter(|file| seen.insert(*file)).collect();
    files.reverse();
    files
}

fn part(trial: &Trial, file: &str) -> Trial {
    Trial {
        tests: trial.tests.iter().filter(|test| test.file == file).cloned().collect(),
        ..trial.clone()
    }
}

fn merge(whole: &mut TrialResult, file: &str, part: TrialResult) {
    let seats = whole.tests.iter_mut().filter(|result| result.test.file == file);
    seats.zip(part.tests).for_each(|(seat, result)| *seat = result);
    whole.violation_loaded |= part.violation_loaded;
    whole.loaded_instead = whole.loaded_instead.take().or(part.loaded_instead);
    whole.effects.extend(part.effects);
}
