//! Why a search came back with no plan, in words that someone can act on.

use quell_core::constraint::{Reason, ReasonCode};

use crate::search::{Aim, Explorer};

/// `steady_witnesses` counts those that held up when they were tried again.
pub(super) fn reason(explorer: &Explorer, aim: &Aim, steady_witnesses: usize) -> Reason {
    let function = &aim.target.constraint.function;
    let file = &aim.target.constraint.file;
    let has_run = explorer.has_hit_anything;
    if aim.lanes.is_empty() && aim.witnesses.is_empty() {
        let advice = "export it or a caller, or remove it if it is unused";
        return Reason::new(
            ReasonCode::Unreachable,
            format!("nothing that a test can call leads to {function}; {advice}"),
        );
    }
    if let Some((_, effect)) = aim.effect.as_ref().filter(|_| aim.witnesses.is_empty()) {
        let advice = "test it by hand, with that effect faked";
        return Reason::new(
            ReasonCode::SideEffect,
            format!("calls on the way here attempted an effect ({effect}); {advice}"),
        );
    }
    match (&explorer.failure, aim.check.goal.guard()) {
        (_, Some(_)) if !has_run && explorer.has_returned => {
            let advice = "tests seem to load another copy of it, such as an installed or built one; make them load the source";
            Reason::new(ReasonCode::Inconclusive, format!("{file} itself was never run: {advice}"))
        }
        (Some(failure), _) if !has_run && !explorer.has_returned => Reason::new(
            ReasonCode::Unreachable,
            format!("no call into {file} got started ({failure})"),
        ),
        _ if steady_witnesses > 0 => Reason::new(
            ReasonCode::NoWitness,
            "the calls that reach it end the same way when it is broken",
        ),
        _ if !aim.witnesses.is_empty() => {
            Reason::new(ReasonCode::NoWitness, "the calls that reach it do not do so every time")
        }
        _ if aim.check.is_accepting => {
            Reason::new(ReasonCode::NoWitness, "no call at the bound was found that succeeds")
        }
        (_, Some(_)) => Reason::new(ReasonCode::NoWitness, "no call was found that reaches it"),
        _ => Reason::new(ReasonCode::NoWitness, "no call was found that shows it"),
    }
}
