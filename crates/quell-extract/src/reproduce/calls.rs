//! The calls that a report may mean.

use quell_core::constraint::Constraint;
use quell_core::plan::{Script, Step};
use quell_core::runner::{RunError, Runner};
use quell_core::source::{Access, Requirement, Type};
use quell_core::{Arg, Value};

use super::names::resolved;
use super::statement::{Behaviour, Input, Statement};
use crate::codebase::{Entry, public_name};
use crate::search::{Call, at_edge, script_of};
use crate::target::{Goal, Promise};
use crate::{Check, FunctionId, Search, Target};

/// How many known calls are varied to find one that ends as a traceback does.
const MAX_BASES: usize = 8;

/// A call, after the steps that make its receiver and arguments.
#[derive(Clone)]
struct Base {
    steps: Vec<Step>,
    call: Call,
}

pub(super) struct Caller<'a> {
    pub search: &'a Search<'a>,
    pub function: FunctionId,
    pub constraint: &'a Constraint,
}

impl Caller<'_> {
    /// The likeliest first.
    pub(super) fn scripts(
        &self,
        statement: &Statement,
        runner: &mut dyn Runner,
    ) -> Result<Vec<Script>, RunError> {
        let written = statement.call.as_ref().and_then(|call| self.written(call));
        let is_method = self.search.codebase.function(self.function).access == Access::Method;
        if let Some(call) = written.as_ref().filter(|call| !is_method || call.receiver.is_some()) {
            return Ok(vec![self.script(&Base { steps: Vec::new(), call: call.clone() })]);
        }
        let any_result = Goal::Returns(Promise::Shape { ty: Type::Unknown, keys: Vec::new() });
        let mut bases = Vec::from_iter(self.found(any_result, runner)?);
        let samples =
            self.search.samples.calls_of(public_name(self.search.codebase.function(self.function)));
        bases.extend(
            samples
                .iter()
                .filter_map(|sample| self.base(script_of(sample.clone())))
                .take(MAX_BASES),
        );
        let bases = match (written, &statement.observed) {
            (Some(call), _) => bases
                .into_iter()
                .map(|base| Base { call: Call { slots: call.slots.clone(), ..base.call }, ..base })
                .collect(),
            _ if statement.call.is_some() => Vec::new(),
            _ if !statement.inputs.is_empty() => {
                bases.into_iter().flat_map(|base| with_inputs(base, &statement.inputs)).collect()
            }
            (None, Some(Behaviour::Raises { error: Some(error), .. })) => {
                let varied: Vec<Base> = bases.iter().flat_map(at_extremes).collect();
                bases
                    .into_iter()
                    .chain(varied)
                    .chain(self.found(Goal::Error(error.clone()), runner)?)
                    .collect()
            }
            _ => bases
                .into_iter()
                .filter(|base| base.call.slots.iter().all(Option::is_none))
                .collect::<Vec<_>>(),
        };
        Ok(bases.iter().map(|base| self.script(base)).collect())
    }

    fn entry(&self) -> Entry {
        Entry { function: self.function, class: self.search.codebase.owner_of(self.function) }
    }

    /// The report's own call. Its receiver is left out where it is a variable or just the class.
    fn written(&self, written: &Value) -> Option<Call> {
        let Value::Call { callee, args } = written else { return None };
        let codebase = self.search.codebase;
        let receiver = match &**callee {
            Value::Member { object, .. } if !matches!(**object, Value::Symbol(_)) => {
                resolved(codebase, object)
            }
            _ => None,
        };
        let args: Vec<Arg> = args.clone();
        let call = Call::read(codebase, self.entry(), &Value::Null.member("").call(args))?;
        Some(Call { receiver, ..call })
    }

    /// The search's best call towards `goal`.
    fn found(&self, goal: Goal, runner: &mut dyn Runner) -> Result<Option<Base>, RunError> {
        let check = Check {
            breakage: None,
            is_accepting: false,
            goal,
            behaviour: String::new(),
            subject: None,
        };
        let target = Target {
            constraint: self.constraint.clone(),
            function: self.function,
            checks: Vec::new(),
            ignored: None,
            is_restatement: false,
            limits: Vec::new(),
        };
        let answer = self.search.run(&[(&target, &check)], runner)?.pop();
        Ok(answer.and_then(|answer| self.base(answer.best_call?)))
    }

    fn base(&self, script: Script) -> Option<Base> {
        let act = if let Value::DrainAsync(inner) | Value::Enter(inner) = &script.act {
            inner
        } else {
            &script.act
        };
        Some(Base {
            call: Call::read(self.search.codebase, self.entry(), act)?,
            steps: script.steps,
        })
    }

    fn script(&self, base: &Base) -> Script {
        let function = self.search.codebase.function(self.function);
        let call = base.call.to_value(self.search.codebase);
        let mut script = script_of(match (function.is_generator, function.is_async) {
            (true, true) => Value::DrainAsync(Box::new(call)),
            (true, false) => Value::Drain(Box::new(call)),
            (false, _) => call,
        });
        // An argument that was replaced no longer needs making.
        for step in base.steps.iter().rev() {
            let is_used = |name: &String| {
                script.values().any(|value| {
                    value.any(&|part| matches!(part, Value::Local(used) if used == name))
                })
            };
            if !matches!(step, Step::Bind { name, .. } if !is_used(name)) {
                script.steps.insert(0, step.clone());
            }
        }
        script
    }
}

fn with(base: &Base, slot: usize, value: Value) -> Base {
    Base { steps: base.steps.clone(), call: base.call.with(slot, Some(value)) }
}

fn with_inputs(base: Base, inputs: &[(Option<usize>, Input)]) -> Vec<Base> {
    inputs.iter().fold(vec![base], |bases, (slot, input)| {
        let vary = |base: &Base| {
            let slot = slot.or_else(|| only_fitting_slot(&base.call, input))?;
            let values = match input {
                Input::Is(value) => vec![value.clone()],
                Input::Breaks(requirement) => {
                    at_edge(requirement, false, base.call.slots[slot].as_ref())
                }
            };
            Some(values.into_iter().map(|value| with(base, slot, value)).collect::<Vec<_>>())
        };
        bases.iter().filter_map(vary).flatten().take(MAX_BASES).collect()
    })
}

/// The one argument that "a negative number" or "an empty list" can mean.
fn only_fitting_slot(call: &Call, input: &Input) -> Option<usize> {
    let fits = |like: &Value| match input {
        Input::Is(Value::Null) | Input::Breaks(Requirement::NotNull) => true,
        Input::Is(value) if value.as_number().is_none() => like.length().is_some(),
        Input::Breaks(Requirement::Length(..)) => like.length().is_some(),
        _ => like.as_number().is_some(),
    };
    let fitting: Vec<usize> = (0..call.slots.len())
        .filter(|&slot| call.slots.len() == 1 || call.slots[slot].as_ref().is_some_and(fits))
        .collect();
    if let [only] = fitting[..] { Some(only) } else { None }
}

/// The call with one argument at a time at the values where code tends to break.
fn at_extremes(base: &Base) -> Vec<Base> {
    let extremes = |like: &Option<Value>| match like {
        Some(Value::Str(_)) => vec![Value::str(""), Value::str(" "), Value::str("?")],
        Some(Value::List(_)) => vec![Value::List(Vec::new()), Value::List(vec![Value::Null])],
        Some(Value::Tuple(_)) => vec![Value::Tuple(Vec::new())],
        Some(Value::Map(_)) => vec![Value::Map(Vec::new())],
        Some(Value::Bool(truth)) => vec![Value::Bool(!truth)],
        _ => vec![Value::Int(0), Value::Int(-1), Value::List(Vec::new()), Value::str("")],
    };
    let slots = || base.call.slots.iter().enumerate();
    let varied = slots().flat_map(|(slot, like)| {
        extremes(like).into_iter().map(move |value| with(base, slot, value))
    });
    varied.chain(slots().map(|(slot, _)| with(base, slot, Value::Null))).collect()
}
