//! Simpler calls that may do what a witness does.

use quell_core::Value;

use super::actions::with_step;
use super::call::Call;
use super::inputs::resized;
use super::maker::{Maker, is_required, is_rest};
use super::steer::part_at;

const MAX_PARTS: usize = 24;
const MAX_CANDIDATES: usize = 48;

impl Maker<'_> {
    /// Cheaper variations of `call`, the cheapest first. The `fixed` argument stays as it is.
    pub(crate) fn shrink(&self, call: &Call, fixed: Option<usize>) -> Vec<Call> {
        let palette = self.palette(call.entry.function);
        let params = &self.codebase.function(call.entry.function).params;
        let receivers = self.receivers(call.entry);
        let plain = Call {
            receiver: receivers.first().cloned(),
            drives: call.drives.clone(),
            ..self.guess(call.entry, 0)
        };
        let mut candidates =
            vec![plain.clone(), Call { receiver: call.receiver.clone(), ..plain.clone() }];
        candidates.extend(receivers.into_iter().take(3).map(|receiver| call.on(receiver)));
        candidates.push(Call {
            drives: call.drives.iter().take(call.drives.len().saturating_sub(1)).cloned().collect(),
            ..call.clone()
        });
        for (slot, value) in call.slots.iter().enumerate().filter(|(_, value)| value.is_some()) {
            let alone = plain.with(slot, value.clone());
            candidates.extend([Call { receiver: call.receiver.clone(), ..alone.clone() }, alone]);
            candidates.extend((!is_required(&params[slot])).then(|| call.with(slot, None)));
            let odd = self.oddities.iter().take(if is_rest(&params[slot]) { 0 } else { 7 });
            candidates.extend(
                palette[slot]
                    .iter()
                    .take(3)
                    .chain(odd)
                    .map(|value| call.with(slot, Some(value.clone()))),
            );
        }
        for position in 0..MAX_PARTS {
            let Some(part) = part_at(&mut call.clone(), position).cloned() else { break };
            candidates.extend(self.simpler(&part).into_iter().filter_map(|simpler| {
                let mut changed = call.clone();
                *part_at(&mut changed, position)? = simpler;
                Some(changed)
            }));
        }
        let cost = self.cost(call);
        let keeps_fixed =
            |candidate: &Call| fixed.is_none_or(|slot| candidate.slots[slot] == call.slots[slot]);
        let mut costed: Vec<_> = candidates
            .into_iter()
            .filter(keeps_fixed)
            .map(|candidate| (self.cost(&candidate), candidate))
            .collect();
        costed.retain(|(own, _)| *own < cost);
        costed.sort_by_key(|(cost, _)| *cost);
        costed.into_iter().take(MAX_CANDIDATES).map(|(_, candidate)| candidate).collect()
    }

    /// A prepared object in which a method or the constructor sets the field that one step assigns.
    fn without_assignment(&self, object: &Value, steps: &[Value], at: usize) -> Vec<Value> {
        let (Value::Assign { name, value, .. }, Some(class)) = (&steps[at], self.class_of(object))
        else {
            return Vec::new();
        };
        let prepared = |object: &Value, step: Option<&Value>| {
            let steps = steps[..at].iter().chain(step).chain(&steps[at + 1..]);
            steps.fold(object.clone(), |object, step| with_step(&object, step.clone()))
        };
        let constructed = Call::recognise(self.codebase, object, self.file).and_then(|call| {
            let params = &self.codebase.function(call.entry.function).params;
            let slot = params.iter().position(|param| param.name == *name && !is_rest(param))?;
            Some(prepared(&call.with(slot, Some((**value).clone())).to_value(self.codebase), None))
        });
        let by_method = self.setting(class, name, value);
        constructed
            .into_iter()
            .chain(by_method.iter().map(|step| prepared(object, Some(step))))
            .collect()
    }

    fn simpler(&self, value: &Value) -> Vec<Value> {
        fn less_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
            (0..items.len().min(6)).map(|at| [&items[..at], &items[at + 1..]].concat())
        }
        match value {
            Value::Int(number) => [1, 0, 2, -1, number / 2].map(Value::Int).to_vec(),
            Value::Float(number) => {
                vec![Value::Int(number.0 as i64), Value::float(0.5), Value::float(1.5)]
            }
            Value::Str(text) => {
                let letters: Vec<char> = text.chars().collect();
                let cut = |width: usize| {
                    (0..letters.len().min(24)).step_by(width).map(move |at| (at, width))
                };
                let cuts = cut((letters.len() / 2).max(1)).chain(cut((letters.len() / 6).max(1)));
                let shorter = cuts.map(|(at, width)| {
                    Value::Str(
                        letters[..at].iter().chain(letters.iter().skip(at + width)).collect(),
                    )
                });
                let uniform = ["a", "1"]
                    .into_iter()
                    .filter_map(|unit| resized(&Value::str(unit), letters.len()));
                [Value::str("abc")].into_iter().chain(shorter).chain(uniform).collect()
            }
            Value::List(items) => less_one(items)
                .map(Value::List)
                .chain(resized(&Value::List(Vec::new()), items.len()))
                .collect(),
            Value::Tuple(items) => {
                less_one(items).map(Value::Tuple).chain([Value::List(items.clone())]).collect()
            }
            Value::Set(items) => {
                less_one(items).map(Value::Set).chain([Value::List(items.clone())]).collect()
            }
            Value::Bytes(bytes) => {
                vec![Value::Bytes(vec![0xff]), Value::Bytes(bytes[..bytes.len() / 2].to_vec())]
            }
            Value::Map(entries) => less_one(entries).map(Value::Map).collect(),
            Value::Prepared { object, steps } => {
                let fewer = less_one(steps)
                    .filter(|steps| !steps.is_empty())
                    .map(|steps| Value::Prepared { object: object.clone(), steps });
                let unassigned =
                    (0..steps.len()).flat_map(|at| self.without_assignment(object, steps, at));
                [(**object).clone()].into_iter().chain(fewer).chain(unassigned).collect()
            }
            _ => {
                let Some(inner) = Call::recognise(self.codebase, value, self.file) else {
                    return Vec::new();
                };
                let params = &self.codebase.function(inner.entry.function).params;
                let plain = self.guess(inner.entry, 0);
                let changed =
                    (0..params.len()).filter(|&slot| inner.slots[slot] != plain.slots[slot]);
                let reverted = changed.map(|slot| {
                    inner.with(slot, plain.slots[slot].clone()).to_value(self.codebase)
                });
                reverted
                    .chain(inner.receiver.clone().filter(|receiver| *receiver != Value::Subject))
                    .collect()
            }
        }
    }
}
