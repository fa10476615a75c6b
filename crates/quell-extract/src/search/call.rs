//! A call of a known function, in a form that is easy to change.

use quell_core::source::{Access, Param, Passing};
use quell_core::{Arg, Value};

use crate::Codebase;
use crate::codebase::{Entry, called_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub entry: Entry,
    pub receiver: Option<Value>,
    /// One for each parameter. A rest parameter holds a list, or a map when it takes names.
    pub slots: Vec<Option<Value>>,
    /// What is done with the result so that its work happens.
    pub drives: Vec<Drive>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Drive {
    Drain,
    DrainAsync,
    Await,
    Enter,
    Invoke(Vec<Value>),
}

pub(crate) fn needs_receiver(access: &Access) -> bool {
    !matches!(
        access,
        Access::Path(_)
            | Access::Constructor
            | Access::Schema(_)
            | Access::ValueSchema(_)
            | Access::Indirect
    )
}

impl Call {
    /// A call with no receiver and no arguments yet.
    pub(crate) fn empty(codebase: &Codebase, entry: Entry) -> Self {
        let function = codebase.function(entry.function);
        let drive = match (function.is_async, function.is_generator) {
            _ if matches!(function.access, Access::Iterate | Access::Enter) => None,
            (true, false) => Some(Drive::Await),
            _ => None,
        };
        Self {
            entry,
            receiver: None,
            slots: vec![None; function.params.len()],
            drives: drive.into_iter().collect(),
        }
    }

    pub(crate) fn with(&self, slot: usize, value: Option<Value>) -> Self {
        let mut changed = self.clone();
        changed.slots[slot] = value;
        changed
    }

    pub(crate) fn on(&self, receiver: Value) -> Self {
        Self { receiver: Some(receiver), ..self.clone() }
    }

    /// Whether an argument is made from the receiver, which it calls [`Value::Subject`].
    pub(crate) fn uses_its_receiver(&self) -> bool {
        self.slots.iter().flatten().any(Value::has_subject)
    }

    /// The receiver, the arguments, and those of any call of the result.
    pub(crate) fn parts_mut(&mut self) -> Vec<&mut Value> {
        let invoked = self.drives.iter_mut().flat_map(|drive| match drive {
            Drive::Invoke(args) => args.as_mut_slice(),
            _ => &mut [],
        });
        self.receiver.iter_mut().chain(self.slots.iter_mut().flatten()).chain(invoked).collect()
    }

    pub(crate) fn to_value(&self, codebase: &Codebase) -> Value {
        let function = codebase.function(self.entry.function);
        let class = self.entry.class.map(|class| codebase.class(class).symbol.clone());
        let receiver = || self.receiver.clone().unwrap_or(Value::Null);
        let args = || self.args(&function.params);
        let first = || self.slots.first().cloned().flatten().unwrap_or(Value::Null);
        let call = match &function.access {
            Access::Path(Value::Member { object, name })
                if matches!(**object, Value::Symbol(_)) && class.is_some() =>
            {
                Value::Symbol(class.unwrap_or_default()).member(name).call(args())
            }
            Access::Path(path) => path.clone().call(args()),
            Access::Constructor => Value::New { class: class.unwrap_or_default(), args: args() },
            Access::Method | Access::Indirect => receiver().member(&function.name).call(args()),
            Access::Getter => receiver().member(&function.name),
            Access::Setter => Value::Assign {
                object: Box::new(receiver()),
                name: function.name.clone(),
                value: Box::new(first()),
            },
            Access::Operator(operator) => {
                let required =
                    function.params.iter().zip(&self.slots).filter(|(param, _)| !param.is_optional);
                let others = required.map(|(_, slot)| slot.clone().unwrap_or(Value::Null));
                Value::Operation {
                    operator: operator.clone(),
                    operands: [receiver()].into_iter().chain(others).collect(),
                }
            }
            Access::Builtin(builtin) => Value::Symbol(builtin.clone())
                .call([Arg::positional(receiver())].into_iter().chain(args()).collect()),
            Access::Invoke => receiver().call(args()),
            Access::Iterate if function.is_async => Value::DrainAsync(Box::new(receiver())),
            Access::Iterate => Value::Drain(Box::new(receiver())),
            Access::Enter => Value::Enter(Box::new(receiver())),
            Access::Schema(schema) => {
                let fields = function.params.iter().zip(&self.slots);
                let input = fields
                    .filter_map(|(param, slot)| Some((Value::str(&param.name), slot.clone()?)))
                    .collect();
                Value::Validate { schema: schema.clone(), input: Box::new(Value::Map(input)) }
            }
            Access::ValueSchema(schema) => {
                Value::Validate { schema: schema.clone(), input: Box::new(first()) }
            }
        };
        self.drives.iter().fold(call, |call, drive| match drive {
            Drive::Drain => Value::Drain(Box::new(call)),
            Drive::DrainAsync => Value::DrainAsync(Box::new(call)),
            Drive::Await => Value::Await(Box::new(call)),
            Drive::Enter => Value::Enter(Box::new(call)),
            Drive::Invoke(args) => call.call(args.iter().cloned().map(Arg::positional).collect()),
        })
    }

    /// Optional arguments go by name where they can, as a reader would want.
    fn args(&self, params: &[Param]) -> Vec<Arg> {
        let is_positional = |(param, slot): (&Param, &Option<Value>)| match (param.passing, slot) {
            (Passing::Rest, Some(rest)) => rest.length() != Some(0),
            (Passing::Either, _) => !param.is_optional,
            (Passing::ByPosition, _) => slot.is_some() || !param.is_optional,
            _ => false,
        };
        let positional =
            params.iter().zip(&self.slots).rposition(is_positional).map_or(0, |last| last + 1);
        let mut args = Vec::new();
        for (position, (param, slot)) in params.iter().zip(&self.slots).enumerate() {
            match (param.passing, slot) {
                (Passing::Rest, Some(rest)) => {
                    args.extend(
                        rest.items()
                            .unwrap_or(std::slice::from_ref(rest))
                            .iter()
                            .cloned()
                            .map(Arg::positional),
                    );
                }
                (Passing::NamedRest, Some(Value::Map(entries))) => {
                    let is_free = |name: &str| {
                        is_keyword_like(name) && params.iter().all(|param| param.name != name)
                    };
                    args.extend(entries.iter().filter_map(|(key, value)| match key {
                        Value::Str(name) if is_free(name) => Some(Arg::named(name, value.clone())),
                        _ => None,
                    }));
                }
                (Passing::Rest | Passing::NamedRest, _) => {}
                _ if position < positional => {
                    args.push(Arg::positional(
                        slot.as_ref()
                            .or(param.default.as_ref())
                            .cloned()
                            .unwrap_or(Value::Undefined),
                    ));
                }
                (_, slot) => args.extend(slot.clone().map(|value| Arg::named(&param.name, value))),
            }
        }
        args
    }

    /// Reads `value` as a call of `entry`, if it has that form.
    pub(crate) fn read(codebase: &Codebase, entry: Entry, value: &Value) -> Option<Self> {
        let function = codebase.function(entry.function);
        let mut call = Self::empty(codebase, entry);
        let by_position = |values: &[Value]| values.iter().cloned().map(Arg::positional).collect();
        let (receiver, args): (Option<&Value>, Vec<Arg>) = match (&function.access, value) {
            (_, Value::Await(inner) | Value::Drain(inner)) => {
                return Self::read(codebase, entry, inner);
            }
            (Access::Path(_), Value::Call { args, .. }) => (None, args.clone()),
            (
                Access::Constructor | Access::Schema(_),
                Value::New { args, .. } | Value::Call { args, .. },
            ) => (None, args.clone()),
            (Access::Method, Value::Call { callee, args }) => match &**callee {
                Value::Member { object, .. } => (Some(object), args.clone()),
                _ => return None,
            },
            (Access::Getter, Value::Member { object, .. }) => (Some(object), Vec::new()),
            (Access::Setter, Value::Assign { object, value, .. }) => {
                (Some(object), by_position(std::slice::from_ref(value)))
            }
            (Access::ValueSchema(_), Value::Validate { input, .. }) => {
                (None, by_position(std::slice::from_ref(input)))
            }
            (Access::Schema(_), Value::Validate { input, .. }) => {
                let Value::Map(entries) = &**input else { return None };
                let named = |(key, value): &(Value, Value)| {
                    if let Value::Str(name) = key {
                        Some(Arg::named(name, value.clone()))
                    } else {
                        None
                    }
                };
                (None, entries.iter().map(named).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        call.receiver = receiver.cloned();
        let slot_of =
            |passing: Passing| function.params.iter().position(|param| param.passing == passing);
        for (position, Arg { name, value }) in args.into_iter().enumerate() {
            let own = match &name {
                Some(name) => function.params.iter().position(|param| param.name == *name),
                None => Some(position)
                    .filter(|&at| at < slot_of(Passing::Rest).unwrap_or(function.params.len())),
            };
            match (
                own.filter(|&slot| {
                    !matches!(function.params[slot].passing, Passing::Rest | Passing::NamedRest)
                }),
                name,
            ) {
                (Some(slot), _) => call.slots[slot] = Some(value),
                (None, Some(name)) => {
                    if let Value::Map(entries) = call.slots[slot_of(Passing::NamedRest)?]
                        .get_or_insert(Value::Map(Vec::new()))
                    {
                        entries.push((Value::Str(name), value));
                    }
                }
                (None, None) => {
                    if let Value::List(items) =
                        call.slots[slot_of(Passing::Rest)?].get_or_insert(Value::List(Vec::new()))
                    {
                        items.push(value);
                    }
                }
            }
        }
        Some(call)
    }

    /// Reads a part of a larger call, guessing from its name which function it calls.
    pub(crate) fn recognise(codebase: &Codebase, value: &Value, near_file: usize) -> Option<Self> {
        let entry = match value {
            Value::Prepared { .. } => return None,
            Value::New { class: symbol, .. } => {
                let class = codebase.find_class(symbol)?;
                Entry { function: codebase.constructor(class)?, class: Some(class) }
            }
            _ => {
                let namesakes = codebase.named(called_name(value)?);
                let function =
                    *namesakes.iter().find(|id| id.file == near_file).or(namesakes.first())?;
                Entry { function, class: codebase.owner_of(function) }
            }
        };
        Self::read(codebase, entry, value)
    }
}

fn is_keyword_like(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
