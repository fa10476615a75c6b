//! Constraints that a doc comment states.

use quell_core::constraint::ConstraintKind;
use quell_core::source::{
    Access, Function, Passing, RaiseDoc, Requirement, Term, Test, Type, Visibility,
};

use super::exits::{Exit, exits_of};
use super::{Draft, guards, kind_of, limits_of, phrases, wording};
use crate::codebase::{called_name, public_name};
use crate::target::{Goal, Input, Promise};
use crate::{Breakage, Check, Codebase, FunctionId};

/// How many calls away a guard may be and still count as the one that the docs describe.
const HELPER_DEPTH: usize = 3;

pub(super) fn drafts(codebase: &Codebase, id: FunctionId, exits: &[Exit]) -> Vec<Draft> {
    let function = codebase.function(id);
    let is_callable =
        function.access != Access::Indirect && function.visibility != Visibility::Hidden;
    // A body that can only say "not implemented" leaves its promises to subclasses.
    let is_abstract = function.early_return.is_none()
        || (function.literals.is_empty()
            && function.mentions.iter().all(|name| name.starts_with("NotImplemented"))
            && !function.mentions.is_empty());
    if !is_callable || is_abstract {
        return Vec::new();
    }
    let docs = &function.docs;
    let is_single = |passing| !matches!(passing, Passing::Rest | Passing::NamedRest);
    let params: Vec<&str> = function
        .params
        .iter()
        .map(|param| if is_single(param.passing) { &*param.name } else { "" })
        .collect();
    let mut inputs: Vec<(u32, Input)> = Vec::new();
    let mut add = |line: u32, error: Option<&String>, rules: Vec<(usize, Requirement)>| {
        for (param, requirement) in rules {
            if !inputs
                .iter()
                .any(|(_, known)| known.param == param && known.requirement == requirement)
            {
                inputs.push((
                    line,
                    Input { param, requirement, error: error.cloned(), is_documented: true },
                ));
            }
        }
    };
    let mut drafts = Vec::new();
    for raise in &docs.raises {
        let rules = phrases::raise_conditions(&raise.text, &params);
        if rules.is_empty() && !is_raised_by_a_guard(codebase, id, exits, &raise.error) {
            drafts.push(error_draft(raise));
        }
        add(raise.line, Some(&raise.error), rules);
    }
    for param in &docs.params {
        let about = params.iter().position(|name| *name == param.name);
        add(param.line, None, phrases::requirements(&param.text, &params, about));
    }
    add(docs.line, None, phrases::requirements(&docs.prose, &params, None));
    drafts.extend(
        inputs.into_iter().map(|(line, input)| input_draft(codebase, id, exits, line, input)),
    );
    drafts.extend(result_draft(codebase, id));
    drafts
}

fn stated(kind: ConstraintKind, line: u32, description: String, check: Check) -> Draft {
    let identity = description.clone();
    Draft {
        kind,
        line,
        first_line: line,
        description,
        identity,
        checks: vec![check],
        limits: Vec::new(),
        is_restatement: false,
    }
}

fn is_raised_by_a_guard(codebase: &Codebase, id: FunctionId, exits: &[Exit], error: &str) -> bool {
    let raises_it = |exit: &Exit| {
        let Some(raised) = &exit.raise.error else { return true };
        let lineage =
            codebase.find_class(raised).map(|class| codebase.lineage(class)).unwrap_or_default();
        let mut ancestors = lineage.into_iter().flat_map(|class| &codebase.class(class).bases);
        raised.name == error || ancestors.any(|base| base.name == error)
    };
    exits.iter().any(raises_it)
        || codebase
            .callees(id, HELPER_DEPTH)
            .into_iter()
            .any(|callee| exits_of(codebase.function(callee)).iter().any(raises_it))
}

fn error_draft(raise: &RaiseDoc) -> Draft {
    let mut condition = raise.text.trim_end_matches('.').to_owned();
    if let Some(first) = condition.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    let description =
        format!("raises {} {}", raise.error, wording::shorten(&condition)).trim_end().to_owned();
    let behaviour = format!("raises {}", wording::words(&raise.error));
    let check = Check {
        breakage: None,
        is_accepting: false,
        goal: Goal::Error(raise.error.clone()),
        behaviour,
        subject: None,
    };
    stated(ConstraintKind::MustRaise, raise.line, description, check)
}

fn input_draft(
    codebase: &Codebase,
    id: FunctionId,
    exits: &[Exit],
    line: u32,
    input: Input,
) -> Draft {
    let function = codebase.function(id);
    let name = &function.params[input.param].name;
    let is_guarded = |exit: &Exit| {
        exit.own_condition().is_some_and(|(condition, _)| {
            condition
                .atoms(true)
                .iter()
                .any(|(atom, _)| speaks_to(&atom.test, name, &input.requirement))
        }) || guards::demand_of(exit).is_some_and(|(subject, demand)| {
            subject == *name && kind_of(&demand) == kind_of(&input.requirement)
        })
    };
    let is_restatement = exits.iter().any(is_guarded)
        || function
            .rules
            .iter()
            .any(|rule| rule.field == *name && rule.requirement == input.requirement)
        || codebase
            .callees(id, HELPER_DEPTH)
            .into_iter()
            .any(|callee| exits_of(codebase.function(callee)).iter().any(is_guarded));
    let description = wording::rule(codebase.language, name, &input.requirement);
    let (kind, limits) = (kind_of(&input.requirement), limits_of(&input.requirement));
    let behaviour = wording::rejection(name, &input.requirement);
    let check = Check {
        breakage: None,
        is_accepting: false,
        goal: Goal::Input(input),
        behaviour,
        subject: None,
    };
    Draft { limits, is_restatement, ..stated(kind, line, description, check) }
}

/// Whether a test in the code looks like the one that enforces a requirement on `name`.
fn speaks_to(test: &Test, name: &str, requirement: &Requirement) -> bool {
    let is_it = |term: &Term| {
        let inner = if let Term::Length(inner) = term { inner } else { term };
        guards::name_of(inner).is_some_and(|known| known == name)
    };
    match (test, requirement) {
        (Test::IsNull(term) | Test::IsNotNull(term), Requirement::NotNull) | (Test::Truthy(term), _) => is_it(term),
        (Test::Compare(comparisons), _) => comparisons.iter().any(|comparison| {
            let mut terms = [&comparison.left.term, &comparison.right.term].into_iter();
            let is_near = |limit: f64| limits_of(requirement).iter().filter_map(|own| own.as_number()).all(|own| (own - limit).abs() <= 1.0);
            let is_other_limit = |term: &Term| matches!(term, Term::Constant(limit) if limit.as_number().is_some_and(|limit| !is_near(limit)));
            terms.clone().any(is_it) && !terms.any(is_other_limit)
        }),
        _ => false,
    }
}

fn result_draft(codebase: &Codebase, id: FunctionId) -> Option<Draft> {
    let function = codebase.function(id);
    if matches!(function.access, Access::Constructor | Access::Setter)
        || function.visibility != Visibility::Public
    {
        return None;
    }
    let (line, description, behaviour, promise) =
        shape(codebase, function).or_else(|| example(codebase, function))?;
    let edits = vec![function.early_return.clone()?];
    let breakage =
        Breakage::new(id.file, edits, "it returns nothing", vec![codebase.entry_hit(id)?]);
    let check = Check {
        breakage: Some(breakage),
        is_accepting: false,
        goal: Goal::Returns(promise),
        behaviour,
        subject: None,
    };
    Some(Draft {
        identity: "returns".to_owned(),
        ..stated(ConstraintKind::MustReturn, line, description, check)
    })
}

/// Documented keys say more than an example, and an example more than a type.
fn shape(codebase: &Codebase, function: &Function) -> Option<(u32, String, String, Promise)> {
    let returns = function.docs.returns.as_ref()?;
    let mut keys = phrases::result_keys(&returns.text);
    let mut ty = returns.ty.clone();
    if let Type::Record(fields) = &returns.ty {
        keys = fields
            .iter()
            .filter(|field| !field.is_optional)
            .map(|field| field.name.clone())
            .collect();
        ty = Type::Unknown;
    } else if keys.is_empty() && matches!(ty, Type::Map(..)) {
        keys = phrases::result_keys(&format!("dict {}", returns.text));
    }
    let (description, behaviour) = if keys.is_empty() {
        let name = type_name(codebase, &ty)
            .filter(|_| example(codebase, function).is_none() && !function.is_generator)?;
        (format!("returns {name}"), format!("returns {}", wording::words(name)))
    } else {
        (format!("returns the keys {}", keys.join(", ")), "returns documented keys".to_owned())
    };
    Some((returns.line, description, behaviour, Promise::Shape { ty, keys }))
}

fn type_name<'a>(codebase: &Codebase, ty: &'a Type) -> Option<&'a str> {
    Some(match ty {
        Type::Bool => "a boolean",
        Type::Int => "an integer",
        Type::Float => "a number",
        Type::Str => "a string",
        Type::Bytes => "bytes",
        Type::List(_) => "a list",
        Type::Tuple(_) => "a tuple",
        Type::Set(_) => "a set",
        Type::Map(..) => "a map",
        Type::Named(symbol)
            if codebase.find_class(symbol).is_some_and(|class| codebase.is_nameable(class)) =>
        {
            &symbol.name
        }
        _ => return None,
    })
}

fn example(codebase: &Codebase, function: &Function) -> Option<(u32, String, String, Promise)> {
    let shows_it = |example: &&quell_core::source::Example| {
        let call =
            if let quell_core::Value::Drain(inner) = &example.call { inner } else { &example.call };
        called_name(call) == Some(public_name(function))
            && example.result != quell_core::Value::Null
    };
    let example = function.docs.examples.iter().find(shows_it)?;
    let description = format!(
        "returns {} as its example shows",
        wording::shorten(&codebase.language.print_value(&example.result))
    );
    Some((
        example.line,
        description,
        "matches documented example".to_owned(),
        Promise::Example(example.clone()),
    ))
}
