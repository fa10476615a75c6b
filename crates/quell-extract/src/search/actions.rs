//! What can be done to an object to bring it into another state.

use quell_core::source::{Access, Type, Visibility};
use quell_core::{Operator, Value};

use super::call::Call;
use super::hints::{Hints, distinct};
use super::maker::{Maker, interleave};
use crate::FunctionId;
use crate::codebase::{ClassId, Entry};

const MAX_STEPS_TRIED: usize = 60;
/// How many calls are tried of a method that touches the state in question.
const CALLS_PER_RELEVANT_METHOD: usize = 4;

impl Maker<'_> {
    /// An object after one more thing has been done to it.
    pub(crate) fn moved_on(&self, object: &Value, class: ClassId, hints: &Hints) -> Vec<Value> {
        let mut actions = self.actions(class);
        actions.sort_by_key(|call| call.slots.iter().flatten().count());
        let relevant = actions.iter().filter(|action| self.touches(action, &hints.fields));
        let relevant = interleave(relevant.map(|action| self.ways_to_call(action.entry)).collect());
        let mut moved = Vec::new();
        for action in
            distinct(relevant.into_iter().chain(actions)).into_iter().take(MAX_STEPS_TRIED)
        {
            let function = self.codebase.function(action.entry.function);
            let may_return_one = function
                .returns
                .alternatives()
                .iter()
                .any(|ty| matches!(ty, Type::Unknown | Type::Named(_)));
            if may_return_one && matches!(function.access, Access::Method | Access::Getter) {
                moved.push(action.on(object.clone()).to_value(self.codebase));
            }
            if function.access != Access::Getter {
                moved.push(with_step(object, action.to_value(self.codebase)));
            }
        }
        let lineage = self.codebase.lineage(class).into_iter();
        let fields = lineage.flat_map(|class| &self.codebase.class(class).fields);
        let assigned = fields.flat_map(|field| {
            let values = hints.values_for(field).cloned().collect::<Vec<_>>();
            let extra =
                if values.is_empty() { Vec::new() } else { vec![Value::Int(1), Value::Int(0)] };
            let values = values.into_iter().take(12).chain(extra);
            values.map(|value| with_step(object, assignment(field, value)))
        });
        interleave(vec![moved, assigned.collect()])
    }

    /// The steps that may do what setting `field` to `value` does, as a caller is meant to.
    pub(super) fn setting(&self, class: ClassId, field: &str, value: &Value) -> Vec<Value> {
        let mut actions = self.actions(class);
        actions.retain(|action| self.touches(action, &[field.to_owned()]));
        let with_value = |action: &Call| {
            let first = action.slots.iter().position(Option::is_some);
            first.map(|slot| action.with(slot, Some(value.clone())))
        };
        let given: Vec<Call> = actions.iter().filter_map(with_value).collect();
        actions.iter().chain(&given).map(|action| action.to_value(self.codebase)).collect()
    }

    /// A likely call of each public member that may change an instance, on [`Value::Subject`].
    pub(crate) fn actions(&self, class: ClassId) -> Vec<Call> {
        let may_act = |&function: &FunctionId| {
            let function = self.codebase.function(function);
            let is_action = matches!(
                function.access,
                Access::Method
                    | Access::Getter
                    | Access::Setter
                    | Access::Operator(Operator::SetIndex)
            );
            is_action && function.visibility == Visibility::Public
        };
        let likeliest = |function: FunctionId| {
            let entry = Entry { function, class: Some(class) };
            let worked = self.worked(function).first();
            worked
                .map_or_else(|| self.guess(entry, 0), |call| Call { entry, ..call.clone() })
                .on(Value::Subject)
        };
        self.codebase.members(class).into_iter().filter(may_act).map(likeliest).collect()
    }

    /// Those that have worked, those that the project shows, and a guess.
    fn ways_to_call(&self, entry: Entry) -> Vec<Call> {
        let ways = interleave(vec![
            self.worked(entry.function).to_vec(),
            self.sample_calls(entry),
            vec![self.guess(entry, 0)],
        ]);
        let ways = distinct(ways.into_iter().map(|call| Call { entry, ..call.on(Value::Subject) }));
        ways.into_iter().take(CALLS_PER_RELEVANT_METHOD).collect()
    }

    fn touches(&self, action: &Call, fields: &[String]) -> bool {
        let mentions = &self.codebase.function(action.entry.function).mentions;
        mentions.iter().any(|name| fields.iter().any(|field| name.trim_start_matches('#') == field))
    }
}

pub(crate) fn assignment(field: &str, value: Value) -> Value {
    Value::Assign {
        object: Box::new(Value::Subject),
        name: field.to_owned(),
        value: Box::new(value),
    }
}

pub(crate) fn with_step(object: &Value, step: Value) -> Value {
    match object {
        Value::Prepared { object, steps } => {
            Value::Prepared { object: object.clone(), steps: [steps.clone(), vec![step]].concat() }
        }
        object => Value::Prepared { object: Box::new(object.clone()), steps: vec![step] },
    }
}
