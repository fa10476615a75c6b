//! Random changes to a call, for what no orderly one reaches.

use fastrand::Rng;
use quell_core::source::Access;
use quell_core::{Callback, Value};

use super::actions::{assignment, with_step};
use super::call::Call;
use super::hints::Hints;
use super::keyed::with_entry;
use super::maker::{Maker, is_required, is_rest};
use super::texts;
use crate::codebase::ClassId;

const MAX_STEPS: usize = 4;
const MAX_TEXT: usize = 200;
const PIECES: [&str; 28] = [
    " ", "-", ".", ",", ":", "/", "\\", "\"", "'", "=", "(", ")", "[", "]", "{", "}", "<", ">",
    "&", "#", "$", "%", "@", "_", "\n", "0", "99", "x",
];

pub(crate) struct Mutator<'a> {
    pub maker: &'a Maker<'a>,
    pub hints: &'a Hints,
    /// Other calls of the same entry, to borrow from.
    pub kin: &'a [Call],
    pub rng: &'a mut Rng,
}

impl Mutator<'_> {
    pub(crate) fn mutant(&mut self, parent: &Call) -> Call {
        let mut call = parent.clone();
        for _ in 0..[1, 1, 1, 2, 2, 3][self.rng.usize(..6)] {
            self.change_call(&mut call);
        }
        call
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.rng.usize(..choices.len())].clone())
    }

    fn change_call(&mut self, call: &mut Call) {
        let has_no_slots = call.slots.is_empty();
        if call.receiver.is_some() && (has_no_slots || self.rng.usize(..3) == 0) {
            return self.change_receiver(call);
        }
        if has_no_slots || (!call.drives.is_empty() && self.rng.usize(..6) == 0) {
            return call.parts_mut().pop().into_iter().for_each(|part| self.change(part));
        }
        let slot = self.rng.usize(..call.slots.len());
        let param = &self.maker.codebase.function(call.entry.function).params[slot];
        let named: Vec<Value> = self.hints.values_for(&param.name).cloned().collect();
        let siblings: Vec<Value> = call.slots.iter().flatten().cloned().collect();
        let is_method = self.maker.codebase.function(call.entry.function).access == Access::Method;
        let is_rest = is_rest(param);
        let replacement = match (self.rng.usize(..12), &mut call.slots[slot]) {
            (0, Some(_)) if !is_required(param) => None,
            (1, _) if !named.is_empty() && !is_rest => self.pick(&named),
            (2, _) if !siblings.is_empty() && !is_rest => self.pick(&siblings),
            (3, _) if !is_rest => Some(self.any()),
            (4, _) if !is_rest && is_method && self.rng.bool() => {
                let parts =
                    call.entry.class.map(|class| self.maker.own_parts(class)).unwrap_or_default();
                self.pick(&parts)
            }
            (6.., Some(value)) => return self.change(value),
            _ => self.pick(&self.maker.palette(call.entry.function)[slot]),
        };
        call.slots[slot] = replacement;
    }

    fn change_receiver(&mut self, call: &mut Call) {
        let Some(mut receiver) = call.receiver.take() else { return };
        match (self.rng.usize(..8), call.entry.class) {
            (0, _) => receiver = self.pick(&self.maker.receivers(call.entry)).unwrap_or(receiver),
            (1, _) => {
                // Doing the same thing twice finds guards against duplicates and double closing.
                let again = Call { receiver: Some(Value::Subject), ..call.clone() };
                if self.maker.codebase.function(call.entry.function).access == Access::Method {
                    receiver = with_step(&receiver, again.to_value(self.maker.codebase));
                }
            }
            (2..=4, Some(class)) => self.act_on(&mut receiver, class),
            _ if self.rng.bool() || receiver.children().is_empty() => {
                self.change_inside(&mut receiver)
            }
            _ => self.change_part(&mut receiver),
        }
        call.receiver = Some(receiver);
    }

    fn act_on(&mut self, object: &mut Value, class: ClassId) {
        let codebase = self.maker.codebase;
        if matches!(object, Value::Prepared { steps, .. } if steps.len() >= MAX_STEPS) {
            return;
        }
        if let (0, Some(field)) = (self.rng.usize(..6), self.pick(&codebase.class(class).fields)) {
            *object = with_step(object, assignment(&field, self.any()));
        } else if let Some(mut action) = self.pick(&self.maker.actions(class)) {
            let seen = self.maker.sample_calls(action.entry);
            match self.rng.usize(..3) {
                0 if !seen.is_empty() => {
                    action = seen[self.rng.usize(..seen.len())].on(Value::Subject)
                }
                1 if !action.slots.is_empty() => {
                    action.receiver = None;
                    self.change_call(&mut action);
                }
                _ => {}
            }
            let access = &codebase.function(action.entry.function).access;
            *object = if *access == Access::Getter
                || (*access == Access::Method && self.rng.usize(..3) == 0)
            {
                action.on(object.clone()).to_value(codebase)
            } else {
                with_step(object, action.on(Value::Subject).to_value(codebase))
            };
        }
    }

    fn any(&mut self) -> Value {
        let maker = self.maker;
        let chosen = match self.rng.usize(..12) {
            0..=3 => self.pick(&self.hints.words),
            4 => self.pick(&maker.matches),
            5 => self.pick(maker.codebase.stock()).map(|(_, value)| value),
            6 => {
                let classes: Vec<ClassId> = maker
                    .codebase
                    .classes_of(maker.file)
                    .filter(|&class| maker.codebase.is_nameable(class))
                    .collect();
                self.pick(&classes).and_then(|class| match self.rng.usize(..4) {
                    0 => Some(Value::Symbol(maker.codebase.class(class).symbol.clone())),
                    _ => self.pick(&maker.instances(class, 2)),
                })
            }
            _ => None,
        };
        chosen.or_else(|| self.pick(&maker.oddities)).unwrap_or(Value::Null)
    }

    fn change(&mut self, value: &mut Value) {
        match (self.rng.usize(..16), self.maker.class_of(value)) {
            (0, _) => *value = self.any(),
            (1, _) => *value = Value::List(vec![value.clone(); self.rng.usize(1..3)]),
            (2..=8, Some(class)) => self.act_on(value, class),
            _ => self.change_inside(value),
        }
    }

    /// Changes a value and keeps its sort.
    fn change_inside(&mut self, value: &mut Value) {
        match value {
            Value::Int(number) => {
                let choices = [
                    number.saturating_add(1),
                    number.saturating_sub(1),
                    number.saturating_neg(),
                    *number / 2,
                    self.rng.i64(0..12),
                    self.rng.i64(0..6),
                ];
                *number = choices[self.rng.usize(..choices.len())];
            }
            Value::Float(number) => {
                number.0 = [0.0, 1.0, 0.5, 0.25, 0.1, 0.9, -number.0, number.0 + 1.0, 2.5]
                    [self.rng.usize(..9)]
            }
            Value::Bool(truth) => *truth = !*truth,
            Value::Str(text) => self.change_text(text),
            Value::Bytes(bytes) => bytes.insert(self.rng.usize(..=bytes.len()), self.rng.u8(..)),
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => {
                match (self.rng.usize(..6), items.len()) {
                    (0, _) | (_, 0) => items.push(self.any()),
                    (1, count) => drop(items.remove(self.rng.usize(..count))),
                    (2, count) if count < 12 => items.push(items[self.rng.usize(..count)].clone()),
                    _ => self.change_part(value),
                }
            }
            Value::Map(entries) => match (self.rng.usize(..4), entries.len()) {
                (0, _) | (_, 0) => {
                    let keys: Vec<&Value> = self
                        .hints
                        .words
                        .iter()
                        .filter(|word| matches!(word, Value::Str(_)))
                        .collect();
                    let option = self.pick(&self.hints.options).filter(|_| self.rng.usize(..4) > 0);
                    let key = option
                        .map(|option| Value::Str(option.name))
                        .or_else(|| self.pick(&keys).cloned());
                    *value = with_entry(entries, key.unwrap_or(Value::str("unknown")), self.any());
                }
                (1, count) => drop(entries.remove(self.rng.usize(..count))),
                (_, count) => {
                    let at = self.rng.usize(..count);
                    self.change(&mut entries[at].1);
                }
            },
            Value::Callback(_) => *value = Value::Callback(Callback::Returns(Box::new(self.any()))),
            Value::Prepared { steps, .. } if steps.len() > 1 && self.rng.usize(..3) == 0 => {
                drop(steps.remove(self.rng.usize(..steps.len())))
            }
            Value::Subject => {}
            // A ready-made value, such as an in-memory stream, is harmless only as it is.
            _ if self.maker.codebase.stock().iter().any(|(_, stock)| stock == value) => {
                *value = self.any()
            }
            _ => match Call::recognise(self.maker.codebase, value, self.maker.file) {
                Some(mut call) => {
                    // A step stays a step on its own object.
                    let subject = call.receiver.take_if(|receiver| *receiver == Value::Subject);
                    self.change_call(&mut call);
                    call.receiver = call.receiver.or(subject);
                    *value = call.to_value(self.maker.codebase);
                }
                None if value.children().is_empty() => *value = self.any(),
                None => self.change_part(value),
            },
        }
    }

    fn change_part(&mut self, value: &mut Value) {
        let holds_data = value.items().is_some();
        let mut parts = value.children_mut();
        parts.retain(|part| holds_data || !matches!(part, Value::Symbol(_) | Value::Subject));
        if !parts.is_empty() {
            let part = parts.swap_remove(self.rng.usize(..parts.len()));
            if holds_data || part.is_literal() {
                self.change(part)
            } else {
                self.change_inside(part)
            }
        }
    }

    /// A word of the code, a match of a pattern, a sign, or a text that another call passed.
    fn piece(&mut self) -> String {
        let kin = self.kin.get(self.rng.usize(..self.kin.len().max(1)));
        let borrowed = kin.and_then(|call| call.slots.iter().flatten().next());
        let piece = match self.rng.usize(..8) {
            0..=2 => self.pick(&self.hints.words),
            3 | 4 => self.pick(&self.maker.matches),
            5 => borrowed.cloned(),
            _ => None,
        };
        match piece {
            Some(Value::Str(word)) if word.len() < 40 => word,
            Some(Value::Int(number)) => number.to_string(),
            _ => PIECES[self.rng.usize(..PIECES.len())].to_owned(),
        }
    }

    fn change_text(&mut self, text: &mut String) {
        let piece = self.piece();
        if text.len() <= MAX_TEXT && self.rng.bool() {
            *text = texts::spliced(text, &piece, self.rng);
            return;
        }
        let piece = piece.chars();
        let mut letters: Vec<char> = text.chars().take(MAX_TEXT).collect();
        let start = self.rng.usize(..=letters.len());
        let end = self.rng.usize(start..=letters.len().min(start + 4));
        match self.rng.usize(..8) {
            0 => drop(letters.drain(start..end)),
            1 => letters.truncate(start),
            2 => letters.extend(piece),
            3 => drop(letters.splice(0..0, piece)),
            4 => letters.extend(letters[start..].to_vec()),
            5 => drop(letters.splice(start..start, piece)),
            _ => drop(letters.splice(start..end, piece)),
        }
        *text = letters.into_iter().collect();
    }
}
