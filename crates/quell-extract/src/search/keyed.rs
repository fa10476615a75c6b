//! Variations of an argument that holds options.

use quell_core::Value;
use quell_core::source::{Param, Passing};

use super::hints::{Hints, distinct};
use super::maker::{Maker, interleave};
use super::stock;

const MAX_KEYS: usize = 24;

impl Maker<'_> {
    /// `value` with one more of the options that the code further on reads, if `param` may take them.
    pub(super) fn with_options(
        &self,
        param: &Param,
        value: Option<&Value>,
        palette: &[Value],
        hints: &Hints,
    ) -> Vec<Value> {
        let is_map = |value: &&Value| matches!(value, Value::Map(_));
        let empty = Value::Map(Vec::new());
        let base = match param.passing {
            Passing::Rest => None,
            Passing::NamedRest => value.or(Some(&empty)),
            _ => value.filter(is_map).or(palette.iter().find(is_map)),
        };
        let Some(Value::Map(entries)) = base else { return Vec::new() };
        let passed_on =
            hints.optional_params.iter().filter(|_| param.passing == Passing::NamedRest);
        let settings = |option: &Param| {
            let likely = hints.values_for(&option.name).take(3).cloned();
            let likely = likely.chain(stock::by_name(&option.name).into_iter().take(1));
            let likely = likely.chain(self.of_type(&option.ty, 1).into_iter().take(2));
            let odd = [Value::Bool(true), Value::Int(-1), Value::Null, Value::Int(1)];
            distinct([Value::str("invalid")].into_iter().chain(likely).chain(odd))
                .into_iter()
                .map(|setting| with_entry(entries, Value::str(&option.name), setting))
                .collect()
        };
        interleave(hints.options.iter().chain(passed_on).take(MAX_KEYS).map(settings).collect())
    }
}

pub(super) fn with_entry(entries: &[(Value, Value)], key: Value, value: Value) -> Value {
    let others = entries.iter().filter(|(known, _)| *known != key).cloned();
    Value::Map(others.chain([(key.clone(), value)]).collect())
}
