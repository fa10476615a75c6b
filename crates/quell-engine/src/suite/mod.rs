//! A package's existing tests: what each reaches, and which of them catch a violation.

mod catching;
mod metered;
mod warm;
mod workers;

use std::collections::BTreeSet;
use std::time::Duration;

use quell_core::runner::{Status, Survey, TestId, TestResult};
use quell_core::watch::Hit;
use quell_extract::Codebase;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use catching::Hunt;
pub(crate) use metered::Metered;
pub use warm::WarmWorkers;
pub(crate) use workers::Workers;

use crate::Notice;

const MOST_NAMED: usize = 5;
const SLOW_TEST: Duration = Duration::from_secs(2);

pub(crate) struct Suite {
    /// The tests that pass, the cheapest first.
    tests: Vec<(TestId, Duration)>,
    /// Positions in `tests`, in order.
    by_hit: FxHashMap<Hit, Vec<u32>>,
    /// For each test, the source files that it runs.
    files_run: Vec<Vec<usize>>,
    by_file: FxHashMap<usize, Vec<u32>>,
    hits_at_load: FxHashSet<Hit>,
    /// The tests that do not pass on the code as it is.
    pub red: Vec<TestId>,
    pub notices: Vec<Notice>,
}

impl Suite {
    pub(crate) fn new(codebase: &Codebase, survey: Survey) -> Self {
        let notices = notices_of(&survey);
        let (mut passing, others): (Vec<_>, Vec<_>) =
            survey.tests.into_iter().partition(|test| test.result.status == Status::Passed);
        // What a test runs stands for its cost, so that the same test is named on every run.
        passing.sort_by(|one, other| {
            let cost = |test: &quell_core::runner::SurveyedTest| {
                (test.duration > SLOW_TEST, test.hits.len())
            };
            cost(one).cmp(&cost(other)).then_with(|| one.result.test.cmp(&other.result.test))
        });
        let mut suite = Self {
            tests: Vec::new(),
            by_hit: FxHashMap::default(),
            files_run: Vec::new(),
            by_file: FxHashMap::default(),
            hits_at_load: survey.hits_at_load.into_iter().collect(),
            red: others
                .into_iter()
                .filter(|test| test.result.status != Status::NotRun)
                .map(|test| test.result.test)
                .collect(),
            notices,
        };
        for (position, test) in (0..).zip(passing) {
            let files: BTreeSet<usize> =
                test.hits.iter().filter_map(|hit| Some(codebase.place_of(hit.mark())?.0)).collect();
            files.iter().for_each(|&file| suite.by_file.entry(file).or_default().push(position));
            test.hits.iter().for_each(|&hit| suite.by_hit.entry(hit).or_default().push(position));
            suite.files_run.push(files.into_iter().collect());
            suite.tests.push((test.result.test, test.duration));
        }
        suite
    }

    pub(crate) fn all(&self) -> Vec<u32> {
        (0..self.tests.len() as u32).collect()
    }

    /// The files that have passing tests.
    pub(crate) fn files(&self) -> Vec<String> {
        let files: BTreeSet<&String> = self.tests.iter().map(|(test, _)| &test.file).collect();
        files.into_iter().cloned().collect()
    }

    pub(crate) fn id(&self, test: u32) -> &TestId {
        &self.tests[test as usize].0
    }

    /// The tests that hit all of `hits`, the cheapest first.
    pub(crate) fn hitting(&self, hits: &[Hit]) -> Vec<u32> {
        let of = |hit: &Hit| self.by_hit.get(hit).map_or(&[][..], Vec::as_slice);
        let first = hits.first().map(of).unwrap_or_default();
        first
            .iter()
            .copied()
            .filter(|test| hits.iter().all(|hit| of(hit).binary_search(test).is_ok()))
            .collect()
    }

    /// The tests that run any of a source file.
    pub(crate) fn running(&self, file: usize) -> &[u32] {
        self.by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn files_run_by(&self, test: u32) -> &[usize] {
        &self.files_run[test as usize]
    }

    /// Whether code behind these hits has run before any test starts.
    pub(crate) fn acts_at_load(&self, triggers: &[Hit]) -> bool {
        triggers.iter().all(|hit| self.hits_at_load.contains(hit))
    }

    /// Long enough for the slowest of `tests` on a busy machine, and short enough to notice a hang.
    pub(crate) fn timeout_for(&self, tests: &[u32]) -> Duration {
        let slowest =
            tests.iter().map(|&test| self.tests[test as usize].1).max().unwrap_or_default();
        Duration::from_secs(2) + 4 * slowest
    }
}

fn notices_of(survey: &Survey) -> Vec<Notice> {
    let broken = survey.broken_files.iter().map(|(file, why)| {
        Notice::about(file, format!("does not load, so its tests were left out: {why}"))
    });
    let mut notices: Vec<Notice> = broken.collect();
    let red: Vec<_> = survey
        .tests
        .iter()
        .map(|test| &test.result)
        .filter(|result| !matches!(result.status, Status::Passed | Status::NotRun))
        .collect();
    let by_file: Vec<_> = red.chunk_by(|one, other| one.test.file == other.test.file).collect();
    let (named, unnamed) = by_file.split_at(by_file.len().min(MOST_NAMED));
    for results in named {
        let TestResult { test, message, .. } = results[0];
        let name = test.name.split_whitespace().collect::<Vec<_>>().join(" ");
        let message = match results.len() - 1 {
            0 => format!("{name:.100} already fails and was left out: {message}"),
            more => format!(
                "{name:.100} already fails and was left out, with {more} more of the file: {message}"
            ),
        };
        notices.push(Notice::about(&test.file, message));
    }
    if let more @ 1.. = unnamed.concat().len() {
        let message =
            format!("Tests that already fail and were left out, besides those named: {more}");
        notices.push(Notice { file: None, message });
    }
    if let Some(remedy) = survey.remedy.as_ref().filter(|_| !notices.is_empty()) {
        let blocked = survey.blocked[..survey.blocked.len().min(MOST_NAMED)].join(", ");
        let message = format!("The sandbox blocked: {blocked}\n{remedy}");
        notices.insert(0, Notice { file: None, message });
    }
    notices
}
