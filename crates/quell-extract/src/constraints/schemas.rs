//! Constraints that a schema declares on its fields.

use quell_core::source::{FieldRule, Relation, Requirement};
use quell_core::{Edit, Value};

use super::{Draft, bounds, kind_of, limits_of, wording};
use crate::target::{Goal, Input};
use crate::{Breakage, Check, Codebase, FunctionId};

pub(super) fn drafts(codebase: &Codebase, id: FunctionId) -> Vec<Draft> {
    codebase.function(id).rules.iter().filter_map(|rule| draft(codebase, id, rule)).collect()
}

fn draft(codebase: &Codebase, id: FunctionId, rule: &FieldRule) -> Option<Draft> {
    let FieldRule { field, requirement, .. } = rule;
    let params = &codebase.function(id).params;
    let param =
        params.iter().position(|param| param.name == *field).or((params.len() == 1).then_some(0))?;
    let check = |is_accepting: bool, edits: Vec<Edit>, summary: &str| Check {
        breakage: Some(Breakage::new(id.file, edits, summary, Vec::new())),
        is_accepting,
        subject: Some(field.clone()),
        goal: Goal::Input(Input {
            param,
            requirement: requirement.clone(),
            error: None,
            is_documented: false,
        }),
        behaviour: if is_accepting {
            wording::acceptance(field, requirement)
        } else {
            wording::rejection(field, requirement)
        },
    };
    let mut checks = vec![check(false, rule.removal.clone(), "the rule is removed")];
    let bound = match requirement {
        Requirement::Bound(relation, limit) => Some((*relation, limit.clone())),
        Requirement::Length(relation, limit) => Some((*relation, Value::Int(*limit))),
        _ => None,
    };
    if let (Some((relation, limit)), Some(span)) =
        (bound.filter(|(relation, _)| relation.is_ordering()), rule.limit_span)
    {
        let inwards =
            if matches!(relation, Relation::Greater | Relation::AtLeast) { 1.0 } else { -1.0 };
        let is_length = matches!(requirement, Requirement::Length(..));
        for (step, summary) in [
            (-inwards, "the bound lets one more value in"),
            (inwards, "the bound keeps one more value out"),
        ] {
            let moved = bounds::shifted(&limit, step)
                .filter(|moved| !is_length || moved.as_number() >= Some(0.0));
            let edits =
                moved.map(|moved| vec![Edit::new(span, codebase.language.print_value(&moved))]);
            checks.extend(edits.map(|edits| check(step == inwards, edits, summary)));
        }
    }
    let description = wording::rule(codebase.language, field, requirement);
    Some(Draft {
        kind: kind_of(requirement),
        line: rule.line,
        first_line: rule.line,
        identity: description.clone(),
        description,
        checks,
        limits: limits_of(requirement),
        is_restatement: false,
    })
}
