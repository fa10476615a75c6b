//! Holding how a call ended against what a report says.

use quell_core::observation::{Ending, Seen};
use quell_core::plan::{Claim, Expectation, Predicate, RESULT};
use quell_core::source::{Function, Type};
use quell_core::{LanguageId, Symbol, Value};

use super::names::class_named;
use super::statement::Behaviour;
use crate::Codebase;
use crate::constraints::exits_of;

/// None where the result is an object that a probe cannot compare.
pub(super) fn shows(ending: &Ending, behaviour: &Behaviour) -> Option<bool> {
    Some(match (ending, behaviour) {
        (Ending::Returned(_), Behaviour::Returns(None)) => true,
        (
            Ending::Returned(Seen { literal: Some(literal), .. }),
            Behaviour::Returns(Some(value)),
        ) => is_same(literal, value),
        (Ending::Returned(_), Behaviour::Returns(Some(_))) => return None,
        (Ending::Raised(raised), Behaviour::Raises { error, message }) => {
            error.as_ref().is_none_or(|error| raised.lineage.contains(error))
                && message.as_ref().is_none_or(|message| {
                    outline(raised.message.lines().next().unwrap_or_default()) == outline(message)
                })
        }
        _ => false,
    })
}

/// A message without the numbers and quoted words that come from its input.
fn outline(message: &str) -> String {
    let unquoted = message.split(['\'', '"']).step_by(2).flat_map(str::chars);
    unquoted.filter(|letter| letter.is_alphabetic()).collect()
}

fn is_same(one: &Value, other: &Value) -> bool {
    let all_in = |items: &[Value], others: &[Value]| {
        items.len() == others.len()
            && items.iter().all(|item| others.iter().any(|other| is_same(item, other)))
    };
    match (one, other, one.as_number().zip(other.as_number()), one.items().zip(other.items())) {
        (_, _, Some((one, other)), _) => one == other,
        (Value::Set(one), Value::Set(other), ..) => all_in(one, other),
        (Value::Map(one), Value::Map(other), ..) => {
            let pairs = |entries: &[(Value, Value)]| {
                entries
                    .iter()
                    .map(|(key, value)| Value::List(vec![key.clone(), value.clone()]))
                    .collect::<Vec<_>>()
            };
            all_in(&pairs(one), &pairs(other))
        }
        (_, _, _, Some((one, other))) => {
            one.len() == other.len()
                && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        _ => one == other,
    }
}

pub(super) fn in_words(codebase: &Codebase, ending: &Ending) -> String {
    match ending {
        Ending::Returned(Seen { literal: Some(literal), .. }) => {
            format!("returns {}", codebase.language.print_value(literal))
        }
        Ending::Returned(seen) => format!("returns a {}", seen.class.name),
        Ending::Raised(raised) => format!(
            "raises {}: {}",
            raised.class.name,
            raised.message.lines().next().unwrap_or_default()
        ),
        Ending::Stopped => "does not end".to_owned(),
    }
}

/// What the test expects, and its behaviour in words. `ending` is how the call ends today.
pub(super) fn expectation(
    codebase: &Codebase,
    function: &Function,
    expected: &Behaviour,
    ending: &Ending,
) -> (Expectation, String) {
    let seen = if let Ending::Returned(seen) = ending { Some(seen) } else { None };
    match expected {
        Behaviour::Returns(None) => (Expectation::DoesNotRaise, "does not raise".to_owned()),
        Behaviour::Returns(Some(value)) => {
            let is_float = function.returns == Type::Float
                || seen.is_some_and(|seen| matches!(seen.literal, Some(Value::Float(_))));
            let predicate = match value {
                // PHP tells 3 from 3.0, and a report does not.
                Value::Int(number) if is_float && codebase.language.id() == LanguageId::Php => {
                    Predicate::Equals(Value::float(*number as f64))
                }
                Value::Str(text)
                    if seen.is_some_and(|seen| seen.literal.is_none() && seen.text.is_some()) =>
                {
                    Predicate::PrintsAs(text.clone())
                }
                _ => Predicate::Equals(value.clone()),
            };
            let claim = Claim { subject: Value::Local(RESULT.to_owned()), predicate };
            let printed = codebase.language.print_value(value);
            let result = if printed.len() <= 20 && printed.contains(char::is_alphanumeric) {
                printed.replace(['"', '\''], "")
            } else {
                "the reported result".to_owned()
            };
            (Expectation::Holds(vec![claim]), format!("returns {result}"))
        }
        Behaviour::Raises { error, .. } => {
            let error = match error {
                Some(name) => {
                    class_named(codebase, name).cloned().unwrap_or_else(|| Symbol::builtin(name))
                }
                None => usual_error(codebase, function),
            };
            let behaviour = format!("raises {}", error.name);
            (Expectation::Raises { error, message: None, field: None }, behaviour)
        }
    }
}

/// The error that a fix would raise: that of the function's other guards, or else the language's own for a bad argument.
fn usual_error(codebase: &Codebase, function: &Function) -> Symbol {
    let mut errors: Vec<Symbol> =
        exits_of(function).iter().filter_map(|exit| exit.raise.error.clone()).collect();
    errors.retain(|error| !matches!(error.name.as_str(), "TypeError" | "AssertionError"));
    errors.dedup();
    match (errors.len(), codebase.language.id()) {
        (1, _) => errors.remove(0),
        (_, LanguageId::Python) => Symbol::builtin("ValueError"),
        (_, LanguageId::JavaScript) => Symbol::builtin("Error"),
        (_, LanguageId::Php) => Symbol::builtin("InvalidArgumentException"),
    }
}
