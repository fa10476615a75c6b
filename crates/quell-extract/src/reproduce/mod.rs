//! From a bug report to a test that fails until the bug is fixed.

mod calls;
mod names;
mod notation;
mod outcome;
mod statement;
#[cfg(test)]
mod tests;

use quell_core::constraint::Constraint;
use quell_core::observation::Observation;
use quell_core::plan::{Script, Step, TestPlan};
use quell_core::runner::{RunError, Runner};

pub use names::{Naming, suspects};

use crate::search::Prober;
use crate::{Codebase, FunctionId, Search};
use calls::Caller;
use outcome::{expectation, in_words, shows};
use statement::{Behaviour, Statement};

/// How many of the calls that were tried are named.
const CALLS_SHOWN: usize = 3;

pub enum Reproduction {
    /// A test, and what its call does today.
    Found(Box<TestPlan>, String),
    /// The report was understood, and the code does not do what it says. With what was tried.
    NotSeen(String),
    /// What the report would have to say for rules alone to read it.
    NotUnderstood(String),
}

impl Search<'_> {
    /// Looks for a call of `function` that goes wrong as `report` says.
    pub fn reproduce(
        &self,
        function: FunctionId,
        constraint: &Constraint,
        report: &str,
        runner: &mut dyn Runner,
    ) -> Result<Reproduction, RunError> {
        let (codebase, declared) = (self.codebase, self.codebase.function(function));
        let statement = Statement::read(codebase, declared, report);
        let Some(expected) = &statement.expected else {
            return Ok(Reproduction::NotUnderstood("it does not say what should happen, as in \"should return 2.5\" or \"should raise ValueError\"".to_owned()));
        };
        let scripts = Caller { search: self, function, constraint }.scripts(&statement, runner)?;
        if scripts.is_empty() {
            let params: Vec<&str> =
                declared.params.iter().map(|param| param.name.as_str()).collect();
            return Ok(Reproduction::NotUnderstood(format!(
                "it gives no inputs that fit {}({}); write out the call, or name a parameter and its value",
                constraint.function,
                params.join(", ")
            )));
        }
        let mut prober = Prober { codebase, file: self.file, test_file: self.test_file, runner };
        let probes: Vec<_> = scripts.iter().map(|script| prober.probe_of(script, 0)).collect();
        let tried: Vec<(Script, Observation)> =
            scripts.into_iter().zip(prober.examine(&probes, None)?).collect();
        let is_the_bug = |(_, seen): &&(Script, Observation)| {
            seen.reached_act
                && seen.effects.is_empty()
                && shows(&seen.ending, expected) != Some(true)
                && statement
                    .observed
                    .as_ref()
                    .is_none_or(|observed| shows(&seen.ending, observed) != Some(false))
        };
        let Some((script, seen)) = tried.iter().find(is_the_bug) else {
            return Ok(Reproduction::NotSeen(account(codebase, &tried, expected)));
        };
        let (expectation, outcome) = expectation(codebase, declared, expected, &seen.ending);
        let outcome = match (expected, statement.inputs.as_slice()) {
            (Behaviour::Raises { .. }, [(Some(slot), _)]) => {
                format!("rejects invalid {}", declared.params[*slot].name)
            }
            _ => outcome,
        };
        let plan = TestPlan {
            subject: constraint.function.clone(),
            behaviour: outcome,
            notes: vec![format!("Bug: {}", constraint.description)],
            script: script.clone(),
            expectation,
        };
        Ok(Reproduction::Found(Box::new(plan), line_of(codebase, script, seen)))
    }
}

fn line_of(codebase: &Codebase, script: &Script, seen: &Observation) -> String {
    let print = |value| codebase.language.print_value(value);
    let steps = script.steps.iter().map(|step| match step {
        Step::Bind { name, value } => format!("{name} = {}; ", print(value)),
        Step::Do(value) => format!("{}; ", print(value)),
    });
    let what = match seen.effects.first() {
        Some(effect) => format!("attempts an effect ({effect}), so no test of it is written"),
        None if !seen.reached_act => {
            format!("is not reached, as its set-up {}", in_words(codebase, &seen.ending))
        }
        None => in_words(codebase, &seen.ending),
    };
    format!("{}{} {what}", steps.collect::<String>(), print(&script.act))
}

fn account(codebase: &Codebase, tried: &[(Script, Observation)], expected: &Behaviour) -> String {
    let behaves = tried.iter().all(|(_, seen)| {
        seen.reached_act && seen.effects.is_empty() && shows(&seen.ending, expected) == Some(true)
    });
    let mut lines = vec![
        if behaves {
            "the code already behaves as it should"
        } else {
            "no call went wrong in the way described"
        }
        .to_owned(),
    ];
    lines.extend(
        tried.iter().take(CALLS_SHOWN).map(|(script, seen)| line_of(codebase, script, seen)),
    );
    lines.dedup();
    lines.extend(
        (tried.len() > CALLS_SHOWN)
            .then(|| format!("and {} more calls", tried.len() - CALLS_SHOWN)),
    );
    lines.join("\n")
}
