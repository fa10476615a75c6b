//! Counting what a worker is asked to do, for a verbose log.

use std::fmt;
use std::time::{Duration, Instant};

use quell_core::observation::Observation;
use quell_core::runner::{ProbeBatch, RunError, Runner, Survey, Trial, TrialResult};
use quell_core::{FileText, Span};

pub(crate) struct Metered<'a> {
    runner: &'a mut dyn Runner,
    began: Instant,
    probes: Tally,
    trials: Tally,
}

#[derive(Default)]
struct Tally {
    count: usize,
    batches: usize,
    time: Duration,
}

impl Tally {
    fn measure<T>(&mut self, count: usize, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        (self.count, self.batches, self.time) =
            (self.count + count, self.batches + 1, self.time + began.elapsed());
        result
    }
}

impl<'a> Metered<'a> {
    pub(crate) fn new(runner: &'a mut dyn Runner) -> Self {
        Self { runner, began: Instant::now(), probes: Tally::default(), trials: Tally::default() }
    }
}

impl Runner for Metered<'_> {
    fn survey(&mut self, test_files: &[String]) -> Result<Survey, RunError> {
        self.runner.survey(test_files)
    }

    fn probe(&mut self, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError> {
        self.probes.measure(batch.probes.len(), || self.runner.probe(batch))
    }

    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        self.trials.measure(trials.len(), || self.runner.run(trials))
    }

    fn adapt(&mut self, file: FileText, new_tests: &[Span]) -> Result<FileText, RunError> {
        self.runner.adapt(file, new_tests)
    }
}

impl fmt::Display for Metered<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (what, Tally { count, batches, time }) in
            [("probes", &self.probes), ("trials", &self.trials)]
        {
            write!(f, "{count} {what} in {batches} batches took {} ms, ", time.as_millis())?;
        }
        write!(f, "of {} ms in all", self.began.elapsed().as_millis())
    }
}
