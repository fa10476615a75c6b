//! Under `--strict`: a write is confirmed from two sides.

use quell_core::finding::{Rule, Severity};

use super::{Gate, Trial};
use crate::anatomy::{Anatomy, Angle};

pub static RULE: Rule = Rule {
    id: "INDEPENDENT_CONFIRMATION_REQUIRED",
    command: "audit",
    severity: Severity::Error,
    summary: "Under `--strict`, a write is confirmed from only one angle.",
    explanation: "A response can claim a write that never happened, and a row can be written by a request that \
        then fails. A write is a POST, PUT, PATCH or DELETE, or a call or Livewire action with a verb such as \
        `save` or `delete`. The angles are the response or return value, the database, a later read, a faked job \
        or event, a mock's calls and an object's state. A write that is expected to be refused, and a call whose \
        result the test never takes, need only one.",
    help: "Confirm the write from a second angle, such as the response and `assertDatabaseHas`.",
};

pub(super) fn check(trial: &Trial, anatomy: &Anatomy) -> Gate {
    let write = anatomy
        .acts
        .iter()
        .rfind(|act| trial.policy.strict && anatomy.stores(act, &trial.test.name));
    let Some(act) = write.filter(|act| !anatomy.expects_refusal(act)) else { return Ok(()) };
    let outcomes = anatomy.outcomes(act);
    let Some((angle, _)) = outcomes.first() else { return Ok(()) };
    let is_answer = matches!(angle, Angle::Response | Angle::ReturnValue);
    let gives_nothing = act.kind == crate::anatomy::ActKind::Call && !is_answer;
    if gives_nothing || outcomes.iter().any(|(other, _)| other != angle) {
        return Ok(());
    }
    let side = match angle {
        Angle::Response => "its response",
        Angle::ReturnValue => "its return value",
        Angle::Database => "the database",
        _ => "one of its effects",
    };
    let origins = [&act.origin].into_iter().chain(outcomes.iter().map(|(_, origin)| *origin));
    Err(Box::new(trial.finding(
        &RULE,
        format!("{} is confirmed only by {side}", act.label()),
        origins,
    )))
}
