//! Gate 3, mock discipline: most of the framework stays real.

use quell_core::finding::{Rule, Severity};

use super::{Gate, Trial};
use crate::anatomy::is_facade;

pub static RULE: Rule = Rule {
    id: "FACADE_ANTI_GRAVITY",
    command: "audit",
    severity: Severity::Error,
    summary: "The test fakes or mocks more than three core facades.",
    explanation: "With that much of Laravel switched off, a pass says little about the running application. Each \
        facade counts once, whether by `fake`, `spy`, `swap` or an expectation, in the test, its helpers or its \
        own file's set-up. Laravel only.",
    help: "Fake only the facades that the test asserts on, or split it into a test for each effect.",
};

const MAX_FACADES: usize = 3;

pub(super) fn check(trial: &Trial) -> Gate {
    let mut doubles = trial.runs[0].doubles();
    doubles.retain(|it| is_facade(&it.target) && !trial.site.is_shared_setup(&it.origin));
    doubles.sort_by(|a, b| a.target.text().cmp(b.target.text()));
    doubles.dedup_by(|a, b| a.target == b.target);
    if !trial.site.is_laravel || doubles.len() <= MAX_FACADES {
        return Ok(());
    }
    let names: Vec<_> = doubles.iter().map(|it| it.target.text()).collect();
    let message = format!("replaces {} core facades: {}", names.len(), names.join(", "));
    doubles.sort_by_key(|it| it.origin.place.line);
    Err(Box::new(trial.finding(&RULE, message, doubles.iter().map(|it| &it.origin))))
}
