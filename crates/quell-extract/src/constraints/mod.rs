//! Reading constraints from the source model.

mod bounds;
mod custom;
mod docs;
mod exits;
mod guards;
mod phrases;
mod schemas;
mod wording;

use quell_core::constraint::{Constraint, ConstraintKind};
use quell_core::source::{Module, Requirement};
use quell_core::{Value, stable_id};
use rustc_hash::FxHashMap;

pub use custom::{custom_targets, swallowing};
pub(crate) use exits::{atoms_of, exits_of};
pub(crate) use guards::{demand_of, raise_at, removal_of};
pub(crate) use phrases::raise_conditions;
pub(crate) use wording::{from_message, words};

use crate::{Check, Codebase, FunctionId, Target};

/// A constraint before it has an id.
struct Draft {
    kind: ConstraintKind,
    line: u32,
    /// The first line that a comment on it may stand on or above.
    first_line: u32,
    description: String,
    /// Tells it from the function's other constraints, without a line number.
    identity: String,
    checks: Vec<Check>,
    limits: Vec<Value>,
    is_restatement: bool,
}

/// The constraints of one file, in line order.
pub fn targets(codebase: &Codebase, file: usize) -> Vec<Target> {
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    let mut targets = Vec::new();
    for function in codebase.functions_of(file) {
        let exits = exits_of(codebase.function(function));
        let mut drafts: Vec<Draft> =
            exits.iter().filter_map(|exit| guards::draft(codebase, function, exit)).collect();
        drafts.extend(schemas::drafts(codebase, function));
        drafts.extend(docs::drafts(codebase, function, &exits));
        targets.extend(
            drafts.into_iter().map(|draft| finish(codebase, function, draft, &mut repeats)),
        );
    }
    targets.sort_by_key(|target| target.constraint.line);
    targets
}

fn finish(
    codebase: &Codebase,
    function: FunctionId,
    draft: Draft,
    repeats: &mut FxHashMap<String, usize>,
) -> Target {
    let source = &codebase.files[function.file];
    let name = codebase.display_name(function);
    let identity: String = draft.identity.split_whitespace().collect();
    let repeat = repeats.entry(format!("{name} {identity}")).or_default();
    *repeat += 1;
    let declared = codebase.function(function).line;
    let ignored = ignore_reason(&source.module, &source.text.text, draft.first_line, draft.line)
        .or_else(|| ignore_reason(&source.module, &source.text.text, declared, declared));
    Target {
        constraint: Constraint {
            id: stable_id(&[&source.module.path, &name, &identity, &repeat.to_string()]),
            kind: draft.kind,
            language: codebase.language.id(),
            file: source.module.path.clone(),
            line: draft.line,
            function: name,
            description: draft.description,
        },
        function,
        checks: draft.checks,
        ignored,
        is_restatement: draft.is_restatement,
        limits: draft.limits,
    }
}

/// The reason of a `quell-ignore` comment on these lines, or alone on the line above. It needs one.
fn ignore_reason(module: &Module, text: &str, first_line: u32, last_line: u32) -> Option<String> {
    module.ignore_comments.iter().find_map(|(line, comment)| {
        let stands_alone = || {
            text.lines()
                .nth(*line as usize - 1)
                .is_some_and(|text| comment.starts_with(text.trim()))
        };
        if !((first_line..=last_line).contains(line) || (line + 1 == first_line && stands_alone()))
        {
            return None;
        }
        let reason = comment
            .split_once("quell-ignore")?
            .1
            .trim_start_matches(':')
            .trim_end()
            .trim_end_matches("*/")
            .trim();
        (!reason.is_empty()).then(|| reason.to_owned())
    })
}

fn kind_of(requirement: &Requirement) -> ConstraintKind {
    match requirement {
        Requirement::Bound(..) | Requirement::Length(..) => ConstraintKind::Boundary,
        Requirement::Pattern(_) => ConstraintKind::MustRaise,
        Requirement::OneOf(_) => ConstraintKind::EnumValid,
        Requirement::NoneOf(_) => ConstraintKind::EnumInvalid,
        Requirement::NotNull => ConstraintKind::NotNone,
    }
}

fn limits_of(requirement: &Requirement) -> Vec<Value> {
    match requirement {
        Requirement::Bound(_, limit) => vec![limit.clone()],
        Requirement::Length(_, limit) => vec![Value::Int(*limit)],
        Requirement::OneOf(values) | Requirement::NoneOf(values) => values.clone(),
        Requirement::Pattern(_) | Requirement::NotNull => Vec::new(),
    }
}
