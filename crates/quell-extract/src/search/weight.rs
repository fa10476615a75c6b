//! How much a value asks of a reader. The search prefers light ones.

use quell_core::{Callback, Operator, Value};

/// Outweighs any plain argument, so that private names are a last resort.
pub(crate) const PRIVATE_NAME: u32 = 60;

/// Shorter runs of one character or item are written out.
const MIN_REPEAT: usize = 12;
/// The same, for a run inside a text, which has to be cut up around it.
const MIN_INNER_REPEAT: usize = 32;
const REPETITION: u32 = 8;

pub(crate) fn weight(value: &Value) -> u32 {
    match abbreviated(value) {
        Some(Value::Operation { operands, .. }) => return operands.iter().map(weight).sum(),
        Some(_) => return REPETITION,
        None => {}
    }
    let name = |name: &str| if name.starts_with('_') { PRIVATE_NAME } else { 0 };
    let own = match value {
        Value::Subject | Value::Local(_) => 0,
        Value::Repeated { .. } => REPETITION,
        Value::Int(number) => {
            1 + number.unsigned_abs().checked_ilog(3).unwrap_or(0) + u32::from(*number < 1)
        }
        Value::Null | Value::Undefined => 2,
        Value::Bool(_) => 3,
        Value::Float(number) => {
            3 + number.0.to_string().len().min(24) as u32 + if number.0.is_finite() { 0 } else { 8 }
        }
        Value::Str(text) => {
            let odd = text.chars().map(|letter| {
                u32::from(!letter.is_ascii_alphanumeric())
                    + 6 * u32::from(!(' '..='~').contains(&letter))
            });
            2 + u32::from(text.starts_with(|first: char| first.is_ascii_digit()))
                + text.len() as u32 / 4
                + odd.sum::<u32>() / 2
                + u32::from(text.is_empty())
        }
        Value::Bytes(bytes) => 4 + bytes.len() as u32 / 2,
        Value::List(_) | Value::Call { .. } => 2,
        Value::Symbol(symbol)
        | Value::New { class: symbol, .. }
        | Value::Validate { schema: symbol, .. } => 3 + name(&symbol.name),
        Value::Member { name: member, .. } => 2 + name(member),
        Value::Assign { name: member, value, .. } => {
            name(member) + if matches!(**value, Value::Bool(_)) { 20 } else { 24 }
        }
        Value::Prepared { steps, .. } => 2 + 3 * steps.len() as u32,
        Value::Fixture(_) | Value::TempPath(_) => 12,
        Value::Callback(Callback::Identity | Callback::Raises) => 8,
        _ => 4,
    };
    own + value.children().into_iter().map(weight).sum::<u32>()
}

/// A long run of one character or item, as a repetition.
pub(crate) fn abbreviated(value: &Value) -> Option<Value> {
    let times = value.length().filter(|&length| length >= MIN_REPEAT)?;
    let unit = match value {
        Value::Str(text) => {
            let first = text.chars().next()?;
            if text.chars().any(|letter| letter != first) {
                return around_longest_run(text);
            }
            Value::str(first)
        }
        Value::List(items)
            if items[0].is_literal() && items.iter().all(|item| *item == items[0]) =>
        {
            Value::List(items[..1].to_vec())
        }
        _ => return None,
    };
    Some(Value::Repeated { unit: Box::new(unit), times })
}

/// `"id:" + "a" * 300`
fn around_longest_run(text: &str) -> Option<Value> {
    if text.len() < MIN_INNER_REPEAT {
        return None;
    }
    let runs = text.as_bytes().chunk_by(|one, other| one == other && one.is_ascii());
    let run = runs.max_by_key(|run| run.len()).filter(|run| run.len() >= MIN_INNER_REPEAT)?;
    let run = str::from_utf8(run).ok()?;
    let (before, after) = text.split_once(run)?;
    let pieces = [before, run, after].into_iter().filter(|piece| !piece.is_empty()).map(Value::str);
    let operands = pieces.map(|piece| abbreviated(&piece).unwrap_or(piece)).collect();
    Some(Value::Operation { operator: Operator::Concat, operands })
}
