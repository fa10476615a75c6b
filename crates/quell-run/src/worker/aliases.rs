//! Other names for the tests whose own names hold a secret. Only workers ever see the real ones.

use std::collections::HashMap;
use std::sync::Mutex;

use quell_core::runner::{Survey, TestId, Trial};

use crate::scrub::Scrubber;

/// The real test behind each alias. Shared by the workers of a run.
#[derive(Default)]
pub(super) struct Aliases(Mutex<HashMap<TestId, TestId>>);

impl Aliases {
    pub fn give(&self, survey: &mut Survey, scrubber: &Scrubber) {
        let mut real = self.0.lock().expect("no holder panics");
        let mut namesakes = HashMap::<TestId, usize>::new();
        for test in survey.tests.iter_mut().map(|test| &mut test.result.test) {
            let mut alias = TestId { file: test.file.clone(), name: scrubber.name(test) };
            if alias != *test {
                let count =
                    namesakes.entry(alias.clone()).and_modify(|count| *count += 1).or_insert(1);
                if *count > 1 {
                    alias.name += &format!(" #{count}");
                }
                real.insert(alias.clone(), std::mem::replace(test, alias));
            }
        }
    }

    pub fn resolve(&self, trial: &Trial) -> Trial {
        let real = self.0.lock().expect("no holder panics");
        if real.is_empty() {
            return trial.clone();
        }
        let tests = trial.tests.iter().map(|test| real.get(test).unwrap_or(test).clone());
        Trial { tests: tests.collect(), ..trial.clone() }
    }
}
