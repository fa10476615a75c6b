//! Orderly variations of a call: its first guesses, and each part of it changed in turn.

use quell_core::Value;
use quell_core::source::{Access, Param, Passing, Type};

use super::call::{Call, needs_receiver};
use super::hints::{Hints, distinct};
use super::maker::{Maker, interleave, is_required, is_rest};
use super::{stock, texts};
use crate::FunctionId;
use crate::codebase::{ClassId, Entry};

const SAMPLE_SEEDS: usize = 32;
const VALUES_PER_INNER_ARGUMENT: usize = 14;
const MAX_OWN_PARTS: usize = 20;

impl Maker<'_> {
    /// Where the search of an entry starts.
    pub(crate) fn seeds(&self, entry: Entry) -> Vec<Call> {
        let function = self.codebase.function(entry.function);
        let palette = self.palette(entry.function);
        let receivers = self.receivers(entry);
        if needs_receiver(&function.access) && receivers.is_empty() {
            return self.sample_calls(entry);
        }
        let base = Call { receiver: receivers.first().cloned(), ..self.guess(entry, 0) };
        let all_at = |pick: &dyn Fn(usize) -> Value| {
            let slots = function
                .params
                .iter()
                .enumerate()
                .map(|(slot, param)| is_required(param).then(|| pick(slot)));
            Call { slots: slots.collect(), ..base.clone() }
        };
        let mut guesses: Vec<Call> = (0..5)
            .map(|rank| all_at(&|slot| palette[slot][rank % palette[slot].len()].clone()))
            .collect();
        // Functions of several numbers often want them falling or rising.
        let counted = |number: &dyn Fn(usize) -> i64| {
            all_at(&|slot| {
                if matches!(palette[slot][0], Value::Int(_)) {
                    Value::Int(number(slot))
                } else {
                    palette[slot][0].clone()
                }
            })
        };
        guesses.extend([
            counted(&|slot| [10, 4, 2, 1][slot.min(3)]),
            counted(&|slot| 2 + slot as i64),
        ]);
        guesses.extend(receivers.iter().skip(1).take(3).map(|receiver| base.on(receiver.clone())));
        guesses.extend(stock::ordinary().into_iter().map(|value| all_at(&|_| value.clone())));

        let mut samples = Vec::new();
        for sample in self.sample_calls(entry).into_iter().take(SAMPLE_SEEDS) {
            let class = sample.receiver.as_ref().and_then(|receiver| self.class_of(receiver));
            if class.is_none() || class == entry.class {
                samples.push(sample.clone());
            }
            if class != entry.class {
                samples.extend(base.receiver.clone().map(|receiver| sample.on(receiver)));
            }
        }
        let hints = self.hints(entry.function);
        let hinted = function.params.iter().enumerate().map(|(slot, param)| {
            hints
                .values_for(&param.name)
                .take(6)
                .map(|value| base.with(slot, Some(value.clone())))
                .collect()
        });
        interleave(vec![guesses, samples, interleave(hinted.collect())])
    }

    /// `base` with one thing changed, the most promising changes first.
    pub(crate) fn sweep(&self, base: &Call, hints: &Hints) -> Vec<Call> {
        let mut lists = self.argument_changes(base, hints, usize::MAX);
        lists.push(self.round_trips(base));
        if let Some(receiver) = &base.receiver {
            let others = self.receivers(base.entry);
            let class = base.entry.class.or_else(|| self.class_of(receiver));
            let changed = [
                others,
                self.inner_changes(receiver, hints),
                class.map(|class| self.moved_on(receiver, class, hints)).unwrap_or_default(),
            ];
            lists.extend(class.map(|class| self.with_own_parts(base, class)));
            lists.extend(changed.map(|receivers| {
                receivers.into_iter().map(|receiver| base.on(receiver)).collect()
            }));
        }
        for (slot, value) in base.slots.iter().enumerate() {
            let changed = value.iter().flat_map(|value| self.inner_changes(value, hints));
            lists.push(changed.map(|value| base.with(slot, Some(value))).collect());
        }
        interleave(lists)
    }

    /// `base` with an argument that its receiver is, holds or makes.
    fn with_own_parts(&self, base: &Call, class: ClassId) -> Vec<Call> {
        let function = self.codebase.function(base.entry.function);
        let takes_object = |&slot: &usize| {
            let param = &function.params[slot];
            let is_object = |ty: &Type| {
                matches!(ty, Type::Named(_)) || (*ty == Type::Unknown && param.used_as.is_empty())
            };
            function.access == Access::Method
                && param.passing != Passing::NamedRest
                && param.ty.alternatives().into_iter().any(is_object)
        };
        let parts = self.own_parts(class);
        let slots = (0..base.slots.len()).filter(takes_object).take(3);
        interleave(
            slots
                .map(|slot| parts.iter().map(|part| base.with(slot, Some(part.clone()))).collect())
                .collect(),
        )
    }

    /// Values over [`Value::Subject`]: itself, its fields, and what its getters and factories give.
    pub(crate) fn own_parts(&self, class: ClassId) -> Vec<Value> {
        let gives_object = |action: &Call| {
            let function = self.codebase.function(action.entry.function);
            let is_factory =
                ["create", "make", "new"].iter().any(|verb| function.name.starts_with(verb));
            is_factory
                || function.returns.alternatives().iter().any(|ty| matches!(ty, Type::Named(_)))
        };
        let made = self
            .actions(class)
            .into_iter()
            .filter(gives_object)
            .map(|action| action.to_value(self.codebase));
        let fields = self
            .codebase
            .lineage(class)
            .into_iter()
            .flat_map(|class| &self.codebase.class(class).fields);
        let parts = interleave(vec![
            made.collect(),
            fields.take(8).map(|field| Value::Subject.member(field)).collect(),
        ]);
        [Value::Subject].into_iter().chain(parts).take(MAX_OWN_PARTS).collect()
    }

    fn argument_changes(&self, base: &Call, hints: &Hints, limit: usize) -> Vec<Vec<Call>> {
        let palette = self.palette(base.entry.function);
        let own = self.hints(base.entry.function);
        let params = &self.codebase.function(base.entry.function).params;
        let tested: Vec<Value> =
            hints.types().flat_map(|ty| self.of_type(ty, 0).into_iter().take(2)).take(16).collect();
        let changes = |(slot, param): (usize, &Param)| {
            let named: Vec<Value> =
                hints.values_for(&param.name).chain(own.values_for(&param.name)).cloned().collect();
            let siblings = base.slots.iter().flatten().chain(&base.receiver).cloned();
            let may_be_text = palette[slot].iter().any(|value| matches!(value, Value::Str(_)));
            let words = hints
                .words
                .iter()
                .take(24)
                .chain(self.matches.iter().take(if may_be_text { 24 } else { 0 }))
                .cloned();
            let stock = self.codebase.stock().iter().map(|(_, value)| value.clone()).take(12);
            let loose = interleave(vec![
                self.oddities.clone(),
                tested.iter().cloned().chain(siblings).chain(words).chain(stock).collect(),
            ]);
            let loose = match param.passing {
                Passing::Rest => loose.into_iter().map(|value| Value::List(vec![value])).collect(),
                Passing::NamedRest => Vec::new(),
                _ => loose,
            };
            let options =
                self.with_options(param, base.slots[slot].as_ref(), &palette[slot], hints);
            let further_on = self.taken_further_on(param, base.entry.function, hints);
            let shaped = if may_be_text {
                stock::formats().to_vec()
            } else {
                self.with_a_later_item(&palette[slot])
            };
            let lists = vec![loose, palette[slot].clone(), options, further_on, shaped];
            let values = distinct(named.into_iter().chain(interleave(lists)));
            values.into_iter().take(limit).map(|value| base.with(slot, Some(value))).collect()
        };
        params.iter().enumerate().map(changes).collect()
    }

    /// What the functions further on take for a parameter of the same name, which `own` may pass to them.
    fn taken_further_on(&self, param: &Param, own: FunctionId, hints: &Hints) -> Vec<Value> {
        let taken_by = |&function: &FunctionId| {
            let is_alike =
                |other: &Param| other.name == param.name && is_rest(other) == is_rest(param);
            let slot = self.codebase.function(function).params.iter().position(is_alike)?;
            Some(self.palette(function)[slot].iter().take(4).cloned().collect())
        };
        interleave(hints.functions.iter().filter(|&&id| id != own).filter_map(taken_by).collect())
    }

    /// A value with one of its own parts changed: an argument of its constructor, an item, a field.
    fn inner_changes(&self, value: &Value, hints: &Hints) -> Vec<Value> {
        if let Some(inner) = Call::recognise(self.codebase, value, self.file) {
            let mut changed =
                interleave(self.argument_changes(&inner, hints, VALUES_PER_INNER_ARGUMENT));
            if let Some(receiver) = &inner.receiver {
                changed.extend(
                    self.inner_changes(receiver, hints)
                        .into_iter()
                        .map(|receiver| inner.on(receiver)),
                );
            }
            return changed.iter().map(|call| call.to_value(self.codebase)).collect();
        }
        if let Value::Str(text) = value {
            return texts::slips(text).into_iter().map(Value::Str).collect();
        }
        let keys = if let Value::Map(entries) = value {
            entries.iter().map(|(key, _)| key).collect()
        } else {
            Vec::new()
        };
        let changes_at = |at: usize| {
            let replacements = match (value, keys.get(at / 2)) {
                (Value::Prepared { object, .. }, _) if at == 0 => self.inner_changes(object, hints),
                (Value::Prepared { .. }, _) => Vec::new(),
                (Value::Map(_), Some(Value::Str(key))) if at % 2 == 1 => {
                    hints.values_for(key).chain(&self.oddities[..12]).cloned().collect()
                }
                (Value::Map(_), _) => hints
                    .words
                    .iter()
                    .filter(|word| at == 0 && matches!(word, Value::Str(_)))
                    .take(16)
                    .cloned()
                    .collect(),
                _ if value.items().is_some() && at == 0 => {
                    self.oddities[..12].iter().chain(hints.words.iter().take(12)).cloned().collect()
                }
                _ => Vec::new(),
            };
            replacements
                .into_iter()
                .map(|replacement| {
                    let mut changed = value.clone();
                    *changed.children_mut().swap_remove(at) = replacement;
                    changed
                })
                .collect()
        };
        interleave((0..value.children().len().min(24)).map(changes_at).collect())
    }

    /// A good list with one more item. Code often checks the first item apart from the others.
    fn with_a_later_item(&self, palette: &[Value]) -> Vec<Value> {
        let is_filled = |items: &&[Value]| !items.is_empty();
        let Some(items) = palette.iter().filter_map(Value::items).find(is_filled) else {
            return Vec::new();
        };
        let later = self.oddities[..7].iter().chain(items.first());
        later.map(|item| Value::List([items, std::slice::from_ref(item)].concat())).collect()
    }

    /// The project's class that a value evidently has.
    pub(crate) fn class_of(&self, value: &Value) -> Option<ClassId> {
        if let Type::Named(symbol) = Type::of(value) {
            self.codebase.find_class(&symbol)
        } else {
            None
        }
    }
}
