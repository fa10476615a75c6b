//! Documented rules that fit no kind. A person or a model has to read them.

use std::sync::LazyLock;

use quell_core::constraint::ConstraintKind;
use quell_core::source::{Access, Function, Type, Visibility};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Draft, finish, phrases};
use crate::target::{Goal, Promise};
use crate::{Attack, Breakage, Check, Codebase, FunctionId, Places, Target, mutants};

/// How many changes to its function a test of a rule is tried against.
const MAX_MUTANTS: usize = 16;

static PROMISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:must|always|never|guarantee[sd]?|ensures?)\b")
        .expect("the pattern is valid")
});

/// The rules of one file. Each has as its checks the mutants of its function, of which a test has to catch one.
pub fn custom_targets(codebase: &Codebase, file: usize) -> Vec<Target> {
    let rules: Vec<(FunctionId, u32, String)> = (codebase.functions_of(file))
        .flat_map(|id| {
            rules_of(codebase.function(id)).into_iter().map(move |(line, rule)| (id, line, rule))
        })
        .collect();
    if rules.is_empty() {
        return Vec::new();
    }
    let mutants = mutants(
        codebase,
        &Places::new(codebase, |path| path == codebase.files[file].text.path),
        file,
    );
    let mut repeats = FxHashMap::default();
    let target = |(id, line, rule): (FunctionId, u32, String)| {
        // Returning nothing, or losing a guard, says nothing about such a rule.
        let own = mutants.iter().filter(|mutant| {
            mutant.function == id && !matches!(mutant.attack, Attack::DoNothing | Attack::Violation)
        });
        let checks: Vec<Check> =
            own.take(MAX_MUTANTS).map(|mutant| check(mutant.breakage.clone())).collect();
        let draft = Draft {
            kind: ConstraintKind::Custom,
            line,
            first_line: line,
            description: rule.clone(),
            identity: rule,
            checks,
            limits: Vec::new(),
            is_restatement: false,
        };
        (!draft.checks.is_empty()).then(|| finish(codebase, id, draft, &mut repeats))
    };
    rules.into_iter().filter_map(target).collect()
}

fn check(breakage: Breakage) -> Check {
    Check {
        breakage: Some(breakage),
        is_accepting: false,
        goal: Goal::Returns(Promise::Shape { ty: Type::Unknown, keys: Vec::new() }),
        behaviour: "keeps its documented rule".to_owned(),
        subject: None,
    }
}

fn rules_of(function: &Function) -> Vec<(u32, String)> {
    if function.visibility != Visibility::Public || function.access == Access::Indirect {
        return Vec::new();
    }
    let docs = &function.docs;
    let params: Vec<&str> = function.params.iter().map(|param| param.name.as_str()).collect();
    let about_params = docs
        .params
        .iter()
        .map(|param| (param.line, &param.text, params.iter().position(|name| *name == param.name)));
    let texts = about_params
        .chain([(docs.line, &docs.prose, None)])
        .chain(docs.returns.iter().map(|returns| (returns.line, &returns.text, None)));
    let mut rules = Vec::new();
    for (line, text, about) in texts {
        let unread = phrases::sentences(text).filter(|sentence| {
            PROMISE.is_match(sentence) && phrases::requirements(sentence, &params, about).is_empty()
        });
        rules.extend(unread.map(|sentence| {
            (
                line,
                about.map_or_else(
                    || sentence.to_owned(),
                    |at| format!("{}: {sentence}", params[at]),
                ),
            )
        }));
    }
    rules
}

/// Breaks a documented error that no call was seen to raise, by making the function swallow it.
pub fn swallowing(codebase: &Codebase, target: &Target) -> Option<Breakage> {
    let error = match &target.checks.first()?.goal {
        Goal::Error(error) => error,
        Goal::Input(input) => input.error.as_ref()?,
        _ => return None,
    };
    let id = target.function;
    let edits = codebase.language.swallow(
        &codebase.files[id.file].text.text,
        codebase.function(id),
        error,
    )?;
    Some(Breakage::new(
        id.file,
        edits,
        format!("{error} is swallowed"),
        vec![codebase.entry_hit(id)?],
    ))
}
