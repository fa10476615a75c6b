//! Using the operands that a comparison saw to make it come out the other way.

use quell_core::Value;
use quell_core::source::Param;

use super::call::Call;
use super::hints::members_of;
use super::inputs::{around, number, outsider, resized};
use super::texts;

const MAX_PARTS: usize = 40;
/// A list grows no longer on the mere guess that the operand counts its items.
const MAX_GUESSED_LENGTH: i64 = 40;
const MAX_SUGGESTIONS: usize = 36;

/// Variations of `call` in which the part that became one operand is set at or next to the other.
pub(crate) fn steer(call: &Call, left: Option<&Value>, right: Option<&Value>) -> Vec<Call> {
    let mut direct = Vec::new();
    let mut shifted = Vec::new();
    for position in 0..MAX_PARTS {
        let mut scratch = call.clone();
        let Some(part) = part_at(&mut scratch, position).cloned() else { break };
        let with = |value: Value| {
            let mut changed = call.clone();
            *part_at(&mut changed, position)? = value;
            Some(changed)
        };
        for (seen, other) in [(left, right), (right, left)] {
            let Some(other) = other else { continue };
            direct.extend(replacements(&part, seen, other).into_iter().filter_map(with));
        }
        // The operand may be the part plus or minus something.
        if let (Some(own), Some(left), Some(right)) =
            (part.as_number(), left.and_then(Value::as_number), right.and_then(Value::as_number))
        {
            let gap = right - left;
            let steps = [
                gap,
                -gap,
                gap + 1.0,
                gap - 1.0,
                1.0 - gap,
                -1.0 - gap,
                (gap / 2.0).round(),
                (-gap / 2.0).round(),
            ];
            let moved = steps.into_iter().map(|step| ((own + step) * 1e9).round() / 1e9);
            shifted.extend(moved.filter(|moved| moved.abs() < 1e4).map(number).filter_map(with));
        }
    }
    direct.into_iter().chain(shifted).take(MAX_SUGGESTIONS).collect()
}

/// The same, where the operand came from the default of an argument that `call` leaves out.
pub(crate) fn steer_defaults(
    call: &Call,
    params: &[Param],
    left: Option<&Value>,
    right: Option<&Value>,
) -> Vec<Call> {
    let mut steered = Vec::new();
    for (slot, param) in params.iter().enumerate().filter(|(slot, _)| call.slots[*slot].is_none()) {
        let Some(default @ (Value::Str(_) | Value::Int(_) | Value::Float(_))) = &param.default
        else {
            continue;
        };
        for (seen, other) in [(left, right), (right, left)] {
            let values = other.map(|other| replacements(default, seen, other)).unwrap_or_default();
            steered.extend(values.into_iter().take(3).map(|value| call.with(slot, Some(value))));
        }
    }
    steered.truncate(MAX_SUGGESTIONS / 3);
    steered
}

/// What to put for `part` if it is where the operand `seen` came from.
fn replacements(part: &Value, seen: Option<&Value>, other: &Value) -> Vec<Value> {
    let targets = || match other {
        Value::Int(_) | Value::Float(_) => around(other),
        Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::Map(_) => {
            let members = members_of(other);
            members.iter().take(6).cloned().chain([outsider(&members), other.clone()]).collect()
        }
        _ => vec![other.clone()],
    };
    let Some(seen) = seen else { return Vec::new() };
    if part == seen || (part.as_number().is_some() && part.as_number() == seen.as_number()) {
        // A collection that was searched gets what was looked for.
        let holding = match part {
            Value::List(items) => Some(Value::List([items.clone(), vec![other.clone()]].concat())),
            Value::Map(entries) if other.items().is_none() => {
                Some(Value::Map([entries.clone(), vec![(other.clone(), Value::Int(1))]].concat()))
            }
            Value::Str(text) => text_of(other).map(|piece| Value::Str(format!("{text}{piece}"))),
            _ => None,
        };
        return targets().into_iter().chain(holding).collect();
    }
    let mut found = Vec::new();
    if let (Some(length), Value::Int(seen), Value::Int(wanted)) = (part.length(), seen, other) {
        // The operand may be this length, or count this part among others.
        let wanted = (length as i64).saturating_add(wanted.saturating_sub(*seen));
        let lengths = [wanted, wanted.saturating_add(1), wanted.saturating_sub(1)]
            .into_iter()
            .filter_map(|length| usize::try_from(length).ok());
        if let Value::Str(text) = part {
            found.extend(texts::deepened(text, wanted - length as i64).into_iter().map(Value::Str));
        }
        if length as i64 == *seen || (part.items().is_some() && wanted <= MAX_GUESSED_LENGTH) {
            found.extend(lengths.filter_map(|length| resized(part, length)));
        }
    }
    if let (Value::Str(text), Some(piece)) = (part, text_of(seen).filter(|piece| !piece.is_empty()))
    {
        for (at, _) in text.match_indices(&piece).take(2) {
            let spliced = |new: String| {
                Value::Str(format!("{}{new}{}", &text[..at], &text[at + piece.len()..]))
            };
            found.extend(targets().iter().take(3).filter_map(text_of).map(spliced));
        }
    }
    found
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) => Some(text.clone()),
        other => other.as_number().map(|number| number.to_string()),
    }
}

/// The part at a position, counting the arguments first and then what is inside them.
pub(crate) fn part_at(call: &mut Call, position: usize) -> Option<&mut Value> {
    let mut level = call.parts_mut();
    let mut position = position;
    while position >= level.len() && !level.is_empty() {
        position -= level.len();
        level = level.into_iter().flat_map(Value::children_mut).collect();
    }
    (position < level.len()).then(|| level.swap_remove(position))
}
