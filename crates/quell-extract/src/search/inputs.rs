//! Values on either side of a requirement.

use quell_core::Value;
use quell_core::source::{Relation, Requirement};

use super::patterns::matches_of;

/// No made-up string or list is longer.
pub(crate) const MAX_LENGTH: usize = 70_000;

/// A whole number where it is one, as a person would write it.
pub(crate) fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 {
        Value::Int(value as i64)
    } else {
        Value::float(value)
    }
}

/// The limit and its neighbours, nearest first.
pub(crate) fn around(limit: &Value) -> Vec<Value> {
    match limit {
        Value::Int(limit) => {
            let whole =
                [0, 1, -1].into_iter().filter_map(|step| limit.checked_add(step)).map(Value::Int);
            whole.chain([0.5, -0.5].map(|step| Value::float(*limit as f64 + step))).collect()
        }
        Value::Float(limit) => {
            let near = [1.0, -1.0, 0.5, -0.5, 0.1, -0.1]
                .map(|step| ((limit.0 + step) * 1e9).round() / 1e9);
            [limit.0].into_iter().chain(near).map(Value::float).collect()
        }
        other => vec![other.clone()],
    }
}

/// `like`, cut or padded to a length.
pub(crate) fn resized(like: &Value, length: usize) -> Option<Value> {
    let items = |items: &[Value]| {
        let are_numbers = items.iter().all(|item| matches!(item, Value::Int(_)));
        let filler = |at: usize| match items.last() {
            Some(last) if !are_numbers => last.clone(),
            _ => Value::Int(if length > 12 { 1 } else { at as i64 + 1 }),
        };
        (0..length)
            .map(|at| items.get(at).filter(|_| length <= 12).cloned().unwrap_or_else(|| filler(at)))
            .collect()
    };
    Some(match like {
        _ if length > MAX_LENGTH => return None,
        Value::Str(text) => {
            let filler = text.chars().last().unwrap_or('a');
            Value::Str(text.chars().chain(std::iter::repeat(filler)).take(length).collect())
        }
        Value::Bytes(_) => Value::Bytes(vec![b'a'; length]),
        Value::List(known) => Value::List(items(known)),
        Value::Tuple(known) => Value::Tuple(items(known)),
        Value::Set(_) if length <= 32 => Value::Set((1..=length as i64).map(Value::Int).collect()),
        Value::Map(entries) if length <= 26 => {
            let entry = |at: usize| {
                (
                    Value::str((b'a' + at as u8) as char),
                    entries.first().map_or(Value::Int(1), |entry| entry.1.clone()),
                )
            };
            Value::Map((0..length).map(entry).collect())
        }
        _ => return None,
    })
}

/// A value of the same sort as `members` that is none of them.
pub(crate) fn outsider(members: &[Value]) -> Value {
    let greatest = members.iter().filter_map(Value::as_number).reduce(f64::max);
    match greatest {
        Some(greatest) if !members.iter().any(|member| matches!(member, Value::Str(_))) => {
            number(greatest + 1.0)
        }
        _ => Value::str(if members.contains(&Value::str("unknown")) {
            "no such value"
        } else {
            "unknown"
        }),
    }
}

/// The values nearest to the edge of a requirement that meet it, or that miss it.
/// `like` is a value that the parameter is known to take.
pub(crate) fn at_edge(requirement: &Requirement, meets: bool, like: Option<&Value>) -> Vec<Value> {
    let is_wanted =
        |relation: Relation, value: f64, limit: f64| relation.holds(value, limit) == meets;
    match (requirement, meets) {
        (Requirement::Bound(relation, limit), _) => {
            let Some(edge) = limit.as_number() else { return Vec::new() };
            let mut values = around(limit);
            values.retain(|value| {
                value.as_number().is_some_and(|value| is_wanted(*relation, value, edge))
            });
            // The limit itself, where it is on the wanted side, is the only value at the edge.
            values.truncate(if values.first() == Some(limit) { 1 } else { 3 });
            values
        }
        (Requirement::Length(relation, limit), _) => {
            let wanted = [*limit, limit.saturating_add(1), limit.saturating_sub(1)]
                .into_iter()
                .find(|&length| length >= 0 && is_wanted(*relation, length as f64, *limit as f64));
            let likes = match like.filter(|like| like.length().is_some()) {
                Some(Value::Str(text)) => {
                    vec![Value::str("a"), Value::str(text), Value::str("A"), Value::str("1")]
                }
                Some(like) => vec![like.clone()],
                None => vec![Value::str("a"), Value::List(Vec::new())],
            };
            likes.iter().filter_map(|like| resized(like, wanted? as usize)).collect()
        }
        (Requirement::Pattern(pattern), true) => {
            matches_of(pattern, 4).into_iter().map(Value::Str).collect()
        }
        (Requirement::Pattern(_), false) => {
            let spoiled = if let Some(Value::Str(text)) = like {
                Some("!".repeat(text.chars().count().max(1)))
            } else {
                None
            };
            ["not valid!".to_owned()]
                .into_iter()
                .chain(spoiled)
                .chain(["a".into(), String::new()])
                .map(Value::Str)
                .collect()
        }
        (Requirement::OneOf(members), true) | (Requirement::NoneOf(members), false) => {
            members.iter().take(6).cloned().collect()
        }
        (Requirement::OneOf(members), false) | (Requirement::NoneOf(members), true) => {
            vec![outsider(members)]
        }
        (Requirement::NotNull, true) => Vec::new(),
        (Requirement::NotNull, false) => vec![Value::Null],
    }
}

/// Whether a value may meet a requirement, as far as can be told without running it.
pub(crate) fn may_meet(requirement: &Requirement, value: &Value) -> bool {
    match requirement {
        Requirement::Bound(relation, limit) => value
            .as_number()
            .zip(limit.as_number())
            .is_none_or(|(value, limit)| relation.holds(value, limit)),
        Requirement::Length(relation, limit) => {
            value.length().is_none_or(|length| relation.holds(length as f64, *limit as f64))
        }
        Requirement::OneOf(members) => !value.is_literal() || members.contains(value),
        Requirement::NoneOf(members) => !members.contains(value),
        Requirement::NotNull => *value != Value::Null,
        Requirement::Pattern(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn requirements() -> impl Strategy<Value = Requirement> {
        let relation = || {
            prop::sample::select(vec![
                Relation::Less,
                Relation::AtMost,
                Relation::Greater,
                Relation::AtLeast,
            ])
        };
        let members = || {
            prop::collection::vec(
                prop_oneof![(-9..9_i64).prop_map(Value::Int), "unknown|[a-c]".prop_map(Value::Str)],
                1..5,
            )
        };
        prop_oneof![
            (relation(), -1000..1000_i64)
                .prop_map(|(relation, limit)| Requirement::Bound(relation, Value::Int(limit))),
            (relation(), -1e6..1e6)
                .prop_map(|(relation, limit)| Requirement::Bound(relation, Value::float(limit))),
            (relation(), 1..300_i64)
                .prop_map(|(relation, limit)| Requirement::Length(relation, limit)),
            members().prop_map(Requirement::OneOf),
            members().prop_map(Requirement::NoneOf),
        ]
    }

    #[test]
    fn no_value_is_made_for_the_greatest_length() {
        assert_eq!(at_edge(&Requirement::Length(Relation::AtMost, i64::MAX), false, None), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_solved_value_falls_on_the_side_it_was_solved_for(requirement in requirements(), meets: bool) {
            let values = at_edge(&requirement, meets, None);
            prop_assert!(!values.is_empty());
            for value in values {
                prop_assert_eq!(may_meet(&requirement, &value), meets, "{:?}", value);
            }
        }
    }
}
