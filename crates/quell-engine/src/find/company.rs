//! Keeping out the new tests that fail in the company of the whole suite, or make another test fail.

use std::collections::BTreeSet;

use quell_core::runner::{Status, TestId, TestResult, Toolchain};

use crate::Error;

/// After this many tries, whatever is still under suspicion is left out.
const MAX_TRIES: usize = 24;

/// Leaves on the disk just the additions with these numbers, and names the tests of each.
pub(super) type Arrange<'a> = dyn FnMut(&[usize]) -> Result<Vec<(usize, TestId)>, Error> + 'a;

pub(super) struct Company<'a> {
    toolchain: &'a dyn Toolchain,
    files: BTreeSet<String>,
    /// The tests that fail whatever is added.
    red: BTreeSet<TestId>,
}

impl<'a> Company<'a> {
    pub(super) fn new(toolchain: &'a dyn Toolchain, files: &[String], red: &[TestId]) -> Self {
        Self {
            toolchain,
            files: files.iter().cloned().collect(),
            red: red.iter().cloned().collect(),
        }
    }

    /// Which of `count` additions do harm, and what harm. The others are left on the disk.
    pub(super) fn sift(
        &mut self,
        count: usize,
        arrange: &mut Arrange,
    ) -> Result<Vec<(usize, String)>, Error> {
        let (mut kept, mut refused) = (Vec::new(), Vec::new());
        let mut groups = vec![Vec::from_iter(0..count)];
        let (mut tries, mut has_baseline) = (0, false);
        while let Some(group) = groups.pop() {
            tries += 1;
            let new_tests = arrange(&[&kept[..], &group].concat())?;
            let mut failures = self.failures(&new_tests)?;
            let owner = |failure: &TestResult| {
                new_tests.iter().find(|(_, test)| *test == failure.test).map(|(owner, _)| *owner)
            };
            if !has_baseline && failures.iter().any(|failure| owner(failure).is_none()) {
                has_baseline = true;
                let before = self.failures(&arrange(&[])?)?;
                // A suite that outlasts a cold run stops at another test each time.
                let is_too_slow = before.iter().any(|failure| failure.status == Status::TimedOut);
                self.red.extend(before.into_iter().map(|failure| failure.test));
                failures.retain(|failure| !is_too_slow && !self.red.contains(&failure.test));
            }
            let Some(first) = failures.first() else {
                kept.extend(group);
                continue;
            };
            let failure_of = |addition| failures.iter().find(|it| owner(it) == Some(addition));
            let (failing, others): (Vec<usize>, Vec<usize>) =
                group.iter().partition(|&&addition| failure_of(addition).is_some());
            if others.is_empty() || group.len() == 1 || tries >= MAX_TRIES {
                let harm = |addition| (addition, harm(failure_of(addition).unwrap_or(first)));
                refused.extend(group.into_iter().map(harm));
            } else if failing.is_empty() {
                groups.extend(others.chunks(others.len().div_ceil(2)).rev().map(<[_]>::to_vec));
            } else {
                // They go first, so that a test which spoils them for others is the one to be left out.
                groups.extend([others, failing]);
            }
        }
        self.files.extend(arrange(&kept)?.into_iter().map(|(_, test)| test.file));
        Ok(refused)
    }

    /// Forwards and backwards, so that each file runs after every other.
    fn failures(&self, new_tests: &[(usize, TestId)]) -> Result<Vec<TestResult>, Error> {
        let files: BTreeSet<&String> =
            self.files.iter().chain(new_tests.iter().map(|(_, test)| &test.file)).collect();
        // New tests have already run with the rest of their own file.
        if files.is_empty() || (files.len() == 1 && !new_tests.is_empty()) {
            return Ok(Vec::new());
        }
        let toolchain = self.toolchain;
        let run = |files: Vec<&String>| {
            toolchain.run_together(&Vec::from_iter(files.into_iter().cloned()))
        };
        let (forwards, backwards) = rayon::join(
            || run(files.iter().copied().collect()),
            || run(files.iter().copied().rev().collect()),
        );
        let mut results = [forwards?, backwards?].concat();
        results.retain(|result| {
            !matches!(result.status, Status::Passed | Status::NotRun)
                && !self.red.contains(&result.test)
        });
        Ok(results)
    }
}

fn harm(failure: &TestResult) -> String {
    let TestId { file, name } = &failure.test;
    let test = format!("{file} {name}");
    format!("with its test in the suite, {} fails: {}", test.trim_end(), failure.message)
}
