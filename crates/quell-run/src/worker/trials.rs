//! Trials, of which any may take the worker down.

use std::collections::HashMap;

use quell_core::runner::{RunError, Status, TestId, TestResult, Trial, TrialResult};

use super::link::{LOAD_LIMIT, Link};
use super::{limit_after_begin, test_result};
use crate::protocol::reply::Reply;
use crate::protocol::request;

pub(super) fn run(link: &mut Link, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
    let mut results: Vec<TrialResult> = Vec::with_capacity(trials.len());
    while results.len() < trials.len() {
        let mut reported: HashMap<TestId, TestResult> = HashMap::new();
        let mut begun: Option<TestId> = None;
        let lost = link.exchange(request::run(&trials[results.len()..]), |reply, sandbox| {
            let Some(trial) = trials.get(results.len()) else { return LOAD_LIMIT };
            match reply {
                Reply::Begin(test) => return limit_after_begin(begun.insert(test), trial.timeout),
                Reply::Test(reply) => {
                    let result = test_result(reply, sandbox);
                    reported.insert(result.test.clone(), result);
                    begun = None;
                }
                Reply::Trial(reply) => {
                    results.push(TrialResult {
                        tests: in_order(trial, &std::mem::take(&mut reported)),
                        violation_loaded: reply.violation_loaded && trial.violation.is_some(),
                        loaded_instead: reply.loaded_instead.map(|path| sandbox.scrub(&path)),
                        effects: sandbox.scrubber.messages(reply.effects),
                    });
                    begun = None;
                }
                _ => {}
            }
            LOAD_LIMIT
        })?;
        let Some(trial) = trials.get(results.len()) else { break };
        let Some(lost) = lost else {
            let (given, count) = (results.len(), trials.len());
            return Err(RunError::Worker(format!("{given} results for {count} trials")));
        };
        let unreported = || trial.tests.iter().find(|test| !reported.contains_key(test)).cloned();
        let culprit = begun.filter(|test| trial.tests.contains(test)).or_else(unreported);
        // With every test reported, what is missing is the word on their effects.
        if let Some(test) = culprit.or_else(|| trial.tests.last().cloned()) {
            let result =
                TestResult { test: test.clone(), status: lost.status, message: lost.message };
            reported.insert(test, result);
        }
        results.push(TrialResult { tests: in_order(trial, &reported), ..TrialResult::default() });
    }
    Ok(results)
}

fn in_order(trial: &Trial, reported: &HashMap<TestId, TestResult>) -> Vec<TestResult> {
    let not_run = |test: &TestId| TestResult {
        test: test.clone(),
        status: Status::NotRun,
        message: String::new(),
    };
    let result = |test| reported.get(test).cloned().unwrap_or_else(|| not_run(test));
    trial.tests.iter().map(result).collect()
}
