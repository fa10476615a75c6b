//! Making up values of a type.

use quell_core::source::{Param, Type, Visibility};
use quell_core::{Symbol, Value};

use super::call::needs_receiver;
use super::maker::{Maker, interleave};
use super::stock;
use crate::codebase::{ClassId, Entry};

/// How deep made-up objects nest.
const MAX_DEPTH: usize = 4;

impl Maker<'_> {
    pub(crate) fn of_type(&self, ty: &Type, depth: usize) -> Vec<Value> {
        if depth > MAX_DEPTH {
            return Vec::new();
        }
        let some = |ty: &Type| {
            Some(self.of_type(ty, depth + 1))
                .filter(|values| !values.is_empty())
                .unwrap_or_else(|| (1..4).map(Value::Int).collect())
        };
        let lists = |item: &Type| {
            let items = some(item);
            let plain =
                items.iter().take(3).filter(|item| item.is_literal()).cloned().collect::<Vec<_>>();
            let others =
                items.iter().skip(1).take(3).map(|item| vec![item.clone()]).collect::<Vec<_>>();
            [plain, items[..1].to_vec()]
                .into_iter()
                .filter(|list| !list.is_empty())
                .chain(others)
                .chain([Vec::new()])
        };
        match ty {
            Type::Unknown => Vec::new(),
            Type::Null => vec![Value::Null],
            Type::Bool => vec![Value::Bool(true), Value::Bool(false)],
            Type::Int => [1, 2, 3, 5, 10].map(Value::Int).to_vec(),
            Type::Float => vec![Value::Int(1), Value::Int(2), Value::float(0.5), Value::Int(10)],
            Type::Str => ["abc", "xyz"].map(Value::str).to_vec(),
            Type::Bytes => vec![Value::Bytes(b"abc".to_vec())],
            Type::List(item) => lists(item).map(Value::List).collect(),
            Type::Set(item) => lists(item).map(Value::Set).collect(),
            Type::Tuple(items) if items.is_empty() => {
                vec![Value::Tuple(vec![Value::Int(1), Value::Int(2)])]
            }
            Type::Tuple(items) => {
                vec![Value::Tuple(items.iter().map(|item| some(item).swap_remove(0)).collect())]
            }
            Type::Map(key, value) => {
                let key =
                    self.of_type(key, depth + 1).into_iter().next().unwrap_or(Value::str("a"));
                some(value)
                    .into_iter()
                    .take(2)
                    .map(|value| Value::Map(vec![(key.clone(), value)]))
                    .chain([Value::Map(Vec::new())])
                    .collect()
            }
            Type::Record(fields) => {
                let entry = |field: &Param| {
                    let named = stock::by_name(&field.name)
                        .into_iter()
                        .find(|value| admits(&field.ty, value));
                    (
                        Value::str(&field.name),
                        named.unwrap_or_else(|| some(&field.ty).swap_remove(0)),
                    )
                };
                let required: Vec<_> =
                    fields.iter().filter(|field| !field.is_optional).map(entry).collect();
                let with_one = fields
                    .iter()
                    .filter(|field| field.is_optional)
                    .take(12)
                    .map(|field| [required.clone(), vec![entry(field)]].concat());
                [required.clone()].into_iter().chain(with_one).map(Value::Map).collect()
            }
            Type::Callable => stock::callbacks(),
            Type::OneOf(values) => values.clone(),
            Type::Union(_) => {
                let mut members = ty.alternatives();
                members.sort_by_key(|member| **member == Type::Null);
                interleave(members.into_iter().map(|member| self.of_type(member, depth)).collect())
            }
            Type::Named(symbol) => self.of_named(symbol, depth),
        }
    }

    fn of_named(&self, symbol: &Symbol, depth: usize) -> Vec<Value> {
        let stock = self
            .codebase
            .stock()
            .iter()
            .filter(|(name, _)| *name == symbol.name)
            .map(|(_, value)| value.clone());
        let aliased = self
            .codebase
            .alias(&symbol.name)
            .map(|ty| self.of_type(ty, depth + 1))
            .unwrap_or_default();
        let instances = match self.codebase.find_class(symbol) {
            Some(class) => self.instances(class, depth),
            None => self.samples.calls_of(&symbol.name).iter().take(3).cloned().collect(),
        };
        let schemas = self
            .codebase
            .named(&symbol.name)
            .iter()
            .filter(|&&id| self.codebase.function(id).owner.is_none());
        let inputs = schemas.filter_map(|&function| {
            match self.guess(Entry { function, class: None }, depth + 1).to_value(self.codebase) {
                Value::Validate { input, .. } => Some(*input),
                _ => None,
            }
        });
        let mut values: Vec<Value> =
            aliased.into_iter().chain(instances).chain(stock).chain(inputs).collect();
        if self
            .codebase
            .find_class(symbol)
            .map_or(values.is_empty(), |class| self.codebase.class(class).is_abstract)
        {
            values.extend(self.codebase.language.stand_in(symbol));
        }
        values
    }

    /// Instances of a class and its descendants: those that probes have made, or else guesses.
    pub(crate) fn instances(&self, class: ClassId, depth: usize) -> Vec<Value> {
        let codebase = self.codebase;
        let declared = codebase.class(class);
        if !declared.cases.is_empty() {
            return declared
                .cases
                .iter()
                .take(8)
                .map(|(case, _)| Value::Symbol(declared.symbol.clone()).member(case))
                .collect();
        }
        let of_class = |class: ClassId| {
            let symbol = &codebase.class(class).symbol;
            let mut made: Vec<Value> = self.pool.of(&symbol.name).cloned().collect();
            if made.is_empty() && !codebase.is_nameable(class) {
                made.extend(codebase.objects_of(&symbol.name).cloned());
            }
            if !made.is_empty() || depth >= MAX_DEPTH || !codebase.is_nameable(class) {
                return made;
            }
            let guessed = match codebase.constructor(class) {
                Some(function) if codebase.function(function).visibility == Visibility::Hidden => {
                    None
                }
                Some(function) => Some(
                    self.guess(Entry { function, class: Some(class) }, depth + 1)
                        .to_value(codebase),
                ),
                None => Some(Value::New { class: symbol.clone(), args: Vec::new() }),
            };
            // A class that extends a built-in collection is made as that is.
            let is_collection =
                codebase.constructor(class).is_none() && !codebase.class(class).bases.is_empty();
            let contents = [stock::numbers(&[1, 2, 3]), stock::pair("a", Value::Int(1))]
                .into_iter()
                .filter(|_| is_collection);
            let filled = contents.map(|value| Value::New {
                class: symbol.clone(),
                args: vec![quell_core::Arg::positional(value)],
            });
            guessed
                .into_iter()
                .chain(self.samples.calls_of(&symbol.name).iter().take(2).cloned())
                .chain(filled)
                .collect()
        };
        interleave(codebase.concrete_family(class).into_iter().take(6).map(of_class).collect())
    }

    /// Instances to call an entry on: of its very class where there are any, since others may override it.
    pub(crate) fn receivers(&self, entry: Entry) -> Vec<Value> {
        let Some(class) =
            entry.class.filter(|_| needs_receiver(&self.codebase.function(entry.function).access))
        else {
            return Vec::new();
        };
        let exact: Vec<Value> =
            self.pool.of(&self.codebase.class(class).symbol.name).cloned().collect();
        if exact.is_empty() { self.instances(class, 0) } else { exact }
    }
}

/// Whether a value may have a type. What is not evidently wrong may.
pub(super) fn admits(ty: &Type, value: &Value) -> bool {
    let own = Type::of(value);
    ty.alternatives().into_iter().any(|ty| match (ty, &own) {
        (Type::Unknown, _)
        | (_, Type::Unknown)
        | (Type::Float, Type::Int)
        | (Type::Record(_), Type::Map(..)) => true,
        (Type::OneOf(values), _) => values.contains(value),
        (Type::List(item), Type::List(_)) => {
            value.items().is_some_and(|items| items.iter().all(|each| admits(item, each)))
        }
        _ => std::mem::discriminant(ty) == std::mem::discriminant(&own),
    })
}
