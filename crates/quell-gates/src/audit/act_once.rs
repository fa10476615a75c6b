//! Gate 4, the Act contract: one thing is done.

use quell_core::finding::{Rule, Severity};
use quell_core::test_model::Kind;

use super::{Gate, Trial, undetermined};
use crate::anatomy::{Act, ActKind};

pub static RULE: Rule = Rule {
    id: "ACT_ONCE_RULE",
    command: "audit",
    severity: Severity::Error,
    summary: "The test does not have exactly one primary Act.",
    explanation: "With several Acts, nobody can tell which one caused the outcome; with none, no code is tested. \
        Only the highest tier present is counted: requests, commands, dispatches and Livewire actions; else calls \
        on production code; else a constructor or a property read. Factories, `actingAs`, fakes, set-up hooks and \
        calls that prepare the Act's input are set-up. A read after a write is a probe, and the turns of a loop \
        count once. On for Laravel; other projects set `act_once = true` under `[audit]`.",
    help: "Keep one Act: build the earlier state with factories, give each case its own test or table row, or put \
        the flow in the `e2e` group.",
};

pub(super) fn check(trial: &Trial) -> Gate {
    if !trial.has_act_contract() {
        return Ok(());
    }
    let anatomy = trial.runs.iter().find(|it| it.acts.len() == 1).unwrap_or(&trial.runs[0]);
    let acts = anatomy.acts.as_slice();
    let mut unresolved = anatomy.unresolved();
    let doubt = match acts {
        [] => unresolved.next().or_else(|| {
            // A table may compute the classes that the test uses.
            let row = anatomy.run.row.as_ref()?.parts();
            let mut calls = anatomy.body_calls().map(|(_, call)| call);
            calls.find(|call| call.expr.spine().any(|link| row.contains(link)))
        }),
        // An unknown method of the test case may be a request, which would outrank or join the Act.
        [act] => unresolved.find(|call| {
            call.expr.receiver().is_some_and(|it| it.is(Kind::Instance))
                || (act.kind == ActKind::Read && call.is_statement)
        }),
        _ => None,
    };
    if let Some(call) = doubt {
        return Err(undetermined::unresolved(trial, call, "act"));
    }
    let finding = match acts {
        [_] => return Ok(()),
        [] => {
            let mut finding = trial.finding(
                &RULE,
                "has no Act: nothing in it runs the project's code".to_owned(),
                [],
            );
            finding.help = "Make one request, dispatch or call on the project's code, and assert on what it does.".to_owned();
            finding
        }
        _ => {
            let labels: Vec<_> = acts.iter().take(4).map(Act::label).collect();
            let more = if acts.len() > labels.len() { ", …" } else { "" };
            let message = format!("has {} primary Acts: {}{more}", acts.len(), labels.join(", "));
            trial.finding(&RULE, message, acts.iter().map(|act| &act.origin))
        }
    };
    Err(Box::new(finding))
}
