//! Writing plain standard values where they are used, as a person would.

use quell_core::Value;
use quell_core::plan::{Expectation, Script, Step, TestPlan};

use crate::stock::temp_name;

/// The script without the variables that hold a date, a decimal or a path and are used once, as an argument of the act.
pub fn inlined(plan: &TestPlan) -> Script {
    let mut script = plan.script.clone();
    let claims =
        if let Expectation::Holds(claims) = &plan.expectation { claims.as_slice() } else { &[] };
    script.steps.retain(|step| {
        let Step::Bind { name, value } = step else { return true };
        let local = Value::Local(name.clone());
        let mut uses = 0;
        for used in plan.script.values().chain(claims.iter().map(|claim| &claim.subject)) {
            used.visit(&mut |part| uses += usize::from(*part == local));
        }
        let place = script.act.children_mut().into_iter().find(|part| **part == local);
        place.filter(|_| uses == 1 && is_plain(value)).map(|place| *place = value.clone()).is_none()
    });
    script
}

fn is_plain(value: &Value) -> bool {
    let Value::New { class, args } = value else { return false };
    let is_standard = matches!(class.module.as_str(), "datetime" | "decimal" | "fractions");
    temp_name(value).is_some() || (is_standard && args.iter().all(|arg| arg.value.is_literal()))
}
