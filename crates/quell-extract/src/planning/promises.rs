//! Holding a result against what the docs promise of it.

use quell_core::Value;
use quell_core::observation::{Ending, Seen};
use quell_core::plan::{Claim, Expectation, Predicate, RESULT};
use quell_core::source::Type;

use super::examination::Examined;
use crate::Codebase;
use crate::target::Promise;

/// The test of a promise that this witness keeps.
pub(super) fn expectation(promise: &Promise, witness: &Examined) -> Option<Expectation> {
    let Ending::Returned(seen) = &witness.observation.ending else { return None };
    let predicate = match promise {
        Promise::Example(example)
            if seen.literal.as_ref().is_none_or(|literal| is_alike(literal, &example.result)) =>
        {
            Predicate::Equals(example.result.clone())
        }
        Promise::Shape { keys, .. } if !keys.is_empty() && missing_key(keys, seen).is_none() => {
            Predicate::HasKeys(keys.clone())
        }
        Promise::Shape { ty, keys } if keys.is_empty() && has_type(seen, ty) != Some(false) => {
            Predicate::HasType(ty.clone())
        }
        _ => return None,
    };
    Some(Expectation::Holds(vec![Claim { subject: Value::Local(RESULT.to_owned()), predicate }]))
}

/// How the code breaks the promise, when every witness shows beyond doubt that it does.
pub(super) fn contradiction(
    codebase: &Codebase,
    promise: &Promise,
    witnesses: &[Examined],
) -> Option<String> {
    let print = |value: &Value| codebase.language.print_value(value);
    let broken = |witness: &Examined| {
        let Ending::Returned(seen) = &witness.observation.ending else { return None };
        let what = match promise {
            Promise::Example(example) => {
                let literal = seen
                    .literal
                    .as_ref()
                    .filter(|literal| witness.is_steady && !is_alike(literal, &example.result))?;
                format!("returns {}", print(literal))
            }
            Promise::Shape { keys, .. } if !keys.is_empty() => {
                let key = missing_key(keys, seen)
                    .filter(|_| keys.iter().any(|key| seen.keys.contains(key)))?;
                format!("has no key {}", print(&Value::str(key)))
            }
            // Untyped code gives back the sort of thing it is given, so a made-up call proves nothing here.
            Promise::Shape { .. } => return None,
        };
        Some(format!("{} {what}", print(&witness.call)))
    };
    witnesses.iter().map(broken).collect::<Option<Vec<_>>>()?.into_iter().next()
}

fn missing_key<'a>(keys: &'a [String], seen: &Seen) -> Option<&'a String> {
    keys.iter().find(|key| !seen.keys.contains(key))
}

fn has_type(seen: &Seen, ty: &Type) -> Option<bool> {
    match (ty, &seen.literal) {
        (Type::Named(symbol), _) => Some(seen.lineage.contains(&symbol.name)),
        (Type::Float, Some(Value::Int(_))) => None,
        (_, Some(literal)) => {
            Some(std::mem::discriminant(&Type::of(literal)) == std::mem::discriminant(ty))
        }
        (_, None) => None,
    }
}

/// Equal as docs would print them: in any order where there is none, and to the digits shown.
fn is_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Set(one), Value::Set(other)) => {
            one.len() == other.len()
                && one.iter().all(|item| other.iter().any(|each| is_alike(item, each)))
        }
        (Value::Map(one), Value::Map(other)) => {
            let has = |(key, value): &(Value, Value)| {
                other.iter().any(|entry| is_alike(key, &entry.0) && is_alike(value, &entry.1))
            };
            one.len() == other.len() && one.iter().all(has)
        }
        _ => match (one.as_number().zip(other.as_number()), one.items().zip(other.items())) {
            (Some((one, other)), _) => (one - other).abs() <= 1e-6 * one.abs().max(1.0),
            (_, Some((one, other))) => {
                one.len() == other.len()
                    && one.iter().zip(other).all(|(one, other)| is_alike(one, other))
            }
            _ => one == other,
        },
    }
}
