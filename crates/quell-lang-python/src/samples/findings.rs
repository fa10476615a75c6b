//! Picking out the calls of the project's code.

use std::cell::{Cell, RefCell};

use quell_core::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reader::Reader;
use crate::project::Evaluate;
use crate::syntax::Node;

/// The most parts that a sample or a variable may have.
const MAX_PARTS: usize = 300;
/// How many names and calls are evaluated for one function.
const FUEL: u32 = 20_000;

#[derive(Default)]
pub struct Findings {
    calls: RefCell<(Vec<Value>, FxHashSet<Value>)>,
    /// By the file and the node that define them.
    pub fixtures: RefCell<FxHashMap<(String, u32), Option<Value>>>,
    pub spent: Cell<u32>,
}

impl Findings {
    pub fn into_calls(self) -> Vec<Value> {
        self.calls.into_inner().0
    }

    pub fn add(&self, call: &Value) {
        let (calls, seen) = &mut *self.calls.borrow_mut();
        if is_small(call) && !seen.contains(call) {
            seen.insert(call.clone());
            calls.push(call.clone());
        }
    }

    pub fn has_fuel(&self) -> bool {
        self.spent.replace(self.spent.get().saturating_add(1)) < FUEL
    }
}

pub fn is_small(value: &Value) -> bool {
    let mut parts = 0;
    value.visit(&mut |_| parts += 1);
    parts <= MAX_PARTS
}

impl<'p> Reader<'_, 'p> {
    /// The value of an expression, whose calls are noted either way.
    pub fn evaluate(&self, node: Node<'p>) -> Option<Value> {
        let value = self.value(node);
        let (was_exact, shared) = (self.is_exact.get(), self.shared.take());
        match &value {
            Some(value) => self.note(value),
            None => self.search_inside(node),
        }
        self.shared.replace(shared);
        self.is_exact.set(was_exact && value.is_some());
        value
    }

    fn note(&self, value: &Value) {
        let is_act =
            matches!(value, Value::Call { .. } | Value::New { .. } | Value::Operation { .. });
        if is_act && self.is_of_project(value) {
            self.findings.add(value);
        } else {
            value.children().into_iter().for_each(|part| self.note(part));
        }
    }

    pub fn search(&self, node: Node<'p>) {
        if matches!(node.kind(), "call" | "subscript") {
            self.evaluate(node);
        } else {
            self.search_inside(node);
        }
    }

    fn search_inside(&self, node: Node<'p>) {
        node.parameters().iter().for_each(|parameter| self.set(parameter.name, None));
        for clause in node.parts().filter(|part| part.is("for_in_clause")) {
            if let (Some(target), Some(items)) = (clause.field("left"), clause.field("right")) {
                self.bind(target, self.turns(items).swap_remove(0));
            }
        }
        if let Some(call) = self.deferred_call(node) {
            self.note(&call);
        }
        node.parts().for_each(|part| self.search(part));
    }

    /// Whether the project's own code is what this calls or reads.
    pub fn is_of_project(&self, value: &Value) -> bool {
        match value {
            Value::Symbol(symbol) | Value::New { class: symbol, .. } => {
                self.project.has_module(&symbol.module)
            }
            Value::Fixture(_) => true,
            Value::Call { callee: inner, .. }
            | Value::Member { object: inner, .. }
            | Value::Prepared { object: inner, .. }
            | Value::Assign { object: inner, .. }
            | Value::Await(inner)
            | Value::Drain(inner) => self.is_of_project(inner),
            Value::Operation { operands, .. } => {
                operands.first().is_some_and(|object| self.is_of_project(object))
            }
            _ => false,
        }
    }
}
