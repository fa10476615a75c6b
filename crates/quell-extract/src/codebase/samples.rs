//! Calls that the project's tests, docs and code are seen to make.

use quell_core::Value;
use quell_core::source::Passing;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Codebase;
use crate::search::weight;

const CALLS_PER_NAME: usize = 48;
const VALUES_PER_PARAMETER: usize = 8;
/// Nobody would want to read a heavier call in a test.
const MAX_WEIGHT: u32 = 400;

/// Sample calls, by what they call, and their arguments, by the parameter's name.
#[derive(Default)]
pub struct Samples {
    calls: FxHashMap<String, Vec<Value>>,
    arguments: FxHashMap<String, Vec<Value>>,
}

impl Samples {
    pub fn new(codebase: &Codebase, values: &[Value]) -> Self {
        let mut distinct = FxHashSet::default();
        let mut calls: FxHashMap<&str, Vec<(u32, &Value)>> = FxHashMap::default();
        let mut pending: Vec<&Value> = values.iter().rev().collect();
        while let Some(value) = pending.pop() {
            if let Some(name) = called_name(value) {
                if !distinct.insert(value) {
                    continue;
                }
                calls.entry(name).or_default().push((weight(value), value));
            }
            match value {
                // The steps mean nothing apart from their object.
                Value::Prepared { object, .. } => pending.push(object),
                _ => pending.extend(value.children()),
            }
        }
        let mut names: Vec<&str> = calls.keys().copied().collect();
        names.sort_unstable();
        let mut samples = Self::default();
        for name in names {
            let mut weighed = calls.remove(name).unwrap_or_default();
            weighed.retain(|&(weight, _)| weight <= MAX_WEIGHT);
            weighed.sort_by_key(|&(weight, _)| weight);
            let kept =
                spread(&weighed, CALLS_PER_NAME).map(|&(_, call)| call.clone()).collect::<Vec<_>>();
            kept.iter().for_each(|call| samples.add_arguments(codebase, name, call));
            samples.calls.insert(name.to_owned(), kept);
        }
        for values in samples.arguments.values_mut() {
            values.sort_by_cached_key(weight);
            *values = spread(values, VALUES_PER_PARAMETER).cloned().collect();
        }
        samples
    }

    fn add_arguments(&mut self, codebase: &Codebase, name: &str, call: &Value) {
        let (Value::Call { args, .. } | Value::New { args, .. }) = call else { return };
        let Some(&callee) = codebase.named(name).first() else { return };
        let params = &codebase.function(callee).params;
        for (position, arg) in args.iter().enumerate() {
            let positional = params
                .get(position)
                .filter(|param| matches!(param.passing, Passing::ByPosition | Passing::Either));
            let Some(param) = arg.name.as_ref().or(positional.map(|param| &param.name)) else {
                continue;
            };
            let values = self.arguments.entry(param.clone()).or_default();
            if values.len() < 8 * VALUES_PER_PARAMETER && !values.contains(&arg.value) {
                values.push(arg.value.clone());
            }
        }
    }

    /// Lightest first.
    pub(crate) fn calls_of(&self, name: &str) -> &[Value] {
        self.calls.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn arguments_named(&self, parameter: &str) -> &[Value] {
        self.arguments.get(parameter).map_or(&[], Vec::as_slice)
    }
}

/// At most `count` items, evenly spaced from the first on.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |step| &items[step * items.len() / count])
}

/// The name of the function, class or member that a value uses last.
pub(crate) fn called_name(value: &Value) -> Option<&str> {
    match value {
        Value::New { class: symbol, .. } | Value::Validate { schema: symbol, .. } => {
            Some(&symbol.name)
        }
        Value::Member { name, .. } | Value::Assign { name, .. } => Some(name),
        Value::Call { callee, .. } => match &**callee {
            Value::Symbol(symbol) => Some(&symbol.name),
            other => called_name(other),
        },
        Value::Prepared { object, .. } => called_name(object),
        _ => None,
    }
}
