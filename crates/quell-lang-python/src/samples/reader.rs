//! Follows straight-line code, to know what its variables hold at each call.

use std::cell::{Cell, RefCell};

use quell_core::{Operator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::{Findings, is_small};
use crate::project::{Evaluate, Project};
use crate::syntax::{Node, Source};

const MAX_STEPS: usize = 12;
/// How many turns of a loop, or rows of a table, are followed.
pub const MAX_TURNS: usize = 24;

pub struct Reader<'r, 'p> {
    pub project: &'p Project<'p>,
    pub findings: &'r Findings,
    /// The module whose docs hold the code.
    pub host: Option<&'p Source>,
    /// How many helpers and fixtures deep this is.
    pub depth: u32,
    /// Also attributes such as `self.cart`. None for a value that is not known.
    pub variables: RefCell<FxHashMap<&'p str, Option<Value>>>,
    /// The objects that other code has seen, and may have changed.
    pub shared: RefCell<FxHashSet<&'p str>>,
    /// Nothing has been left out or stood in for.
    pub is_exact: Cell<bool>,
    /// What the first `return` or `yield` gave, where all before it was followed.
    pub returned: RefCell<Option<Option<Value>>>,
    has_skipped: Cell<bool>,
    expects_error: Cell<bool>,
}

impl<'r, 'p> Reader<'r, 'p> {
    pub fn new(project: &'p Project<'p>, findings: &'r Findings) -> Self {
        findings.spent.set(0);
        Self::nested(project, findings, 0)
    }

    pub fn nested(project: &'p Project<'p>, findings: &'r Findings, depth: u32) -> Self {
        Self {
            project,
            findings,
            host: None,
            depth,
            variables: RefCell::default(),
            shared: RefCell::default(),
            is_exact: Cell::new(true),
            returned: RefCell::default(),
            has_skipped: Cell::new(false),
            expects_error: Cell::new(false),
        }
    }

    pub fn hosted_by(self, host: Option<&'p Source>) -> Self {
        Self { host, ..self }
    }

    pub fn set(&self, name: &'p str, value: Option<Value>) {
        self.shared.borrow_mut().remove(name);
        self.variables.borrow_mut().insert(name, value.filter(is_small));
    }

    pub fn block(&self, block: Node<'p>) {
        for statement in block.parts() {
            if block.is("module") {
                self.findings.spent.set(0);
            }
            self.statement(statement.undecorated());
        }
    }

    /// Runs a statement, and gives its value where that is a call that stands for it exactly.
    pub fn exact_statement(&self, statement: Node<'p>) -> Option<Value> {
        let value = self.statement(statement.undecorated())?;
        (self.is_exact.get() && self.is_of_project(&value)).then_some(value)
    }

    fn statement(&self, node: Node<'p>) -> Option<Value> {
        match node.kind() {
            "expression_statement" => return self.expression_statement(node.first()?),
            "return_statement" => self.give(node.first()),
            "assert_statement" | "raise_statement" => self.search(node),
            "for_statement" => self.repeat(node),
            "with_statement" => self.enter(node),
            "function_definition" | "class_definition"
                if node.enclosing().is_none() && !node.source.path.is_empty() =>
            {
                node.statements()
                    .filter_map(Node::assignment)
                    .filter(|_| node.is("class_definition"))
                    .for_each(|member| self.search(member));
            }
            "function_definition" | "class_definition" => self.define(node),
            "import_statement" | "import_from_statement" | "pass_statement" => {}
            _ => self.compound(node),
        }
        None
    }

    fn skip(&self) {
        self.has_skipped.set(true);
        self.is_exact.set(false);
    }

    fn compound(&self, node: Node<'p>) {
        self.skip();
        for part in node.parts() {
            match part.kind() {
                "block" => self.block(part),
                kind if kind.ends_with("_clause") => self.compound(part),
                _ => self.search(part),
            }
        }
    }

    fn define(&self, node: Node<'p>) {
        self.is_exact.set(false);
        let inner = Self::nested(self.project, self.findings, self.depth).hosted_by(self.host);
        inner.variables.borrow_mut().clone_from(&self.variables.borrow());
        node.parameters().iter().for_each(|parameter| inner.set(parameter.name, None));
        node.field("body").into_iter().for_each(|body| inner.block(body));
        self.set(node.name(), self.stand_in(node));
    }

    fn give(&self, result: Option<Node<'p>>) {
        let value = result.and_then(|result| self.evaluate(result));
        self.returned.borrow_mut().get_or_insert(value.filter(|_| !self.has_skipped.get()));
    }

    fn expression_statement(&self, node: Node<'p>) -> Option<Value> {
        match node.kind() {
            "assignment" => {
                let value = self.evaluate(node.assigned()?);
                let chain = std::iter::successors(Some(node), |link| {
                    link.field("right").filter(|right| right.is("assignment"))
                });
                chain
                    .filter_map(|link| link.field("left"))
                    .for_each(|target| self.bind(target, value.clone()));
            }
            "augmented_assignment" => {
                self.search(node.field("right")?);
                self.skip();
            }
            "yield" => self.give(node.first()),
            "string" => {}
            _ => {
                let value = self.evaluate(node);
                let call = node.first().filter(|_| node.is("await")).unwrap_or(node);
                if call.is("call") && !(value.is_some() && self.add_step(call, node.is("await"))) {
                    // A call of the project's, made for its result, is taken to change nothing else.
                    self.has_skipped.set(true);
                    if !value.as_ref().is_some_and(|value| self.is_of_project(value)) {
                        self.is_exact.set(false);
                    }
                }
                return value;
            }
        }
        None
    }

    /// Remembers `object.method(...)` as part of how a variable's object was prepared.
    fn add_step(&self, call: Node<'p>, is_awaited: bool) -> bool {
        let was_exact = self.is_exact.get();
        let added =
            self.change(call, |step| if is_awaited { Value::Await(Box::new(step)) } else { step });
        self.is_exact.set(was_exact);
        added
    }

    /// Adds `finish(node)` to the steps of the variable that `node` starts from.
    fn change(&self, node: Node<'p>, finish: impl FnOnce(Value) -> Value) -> bool {
        let chain = std::iter::successors(Some(node), |link| {
            link.field("function").or(link.field("object")).or(link.field("value"))
        });
        // A function of the project that is called for its effect acts on its first argument.
        let first_argument = node.arguments().next().filter(|_| {
            self.value(node.callee()).is_some_and(|callee| {
                matches!(callee, Value::Symbol(_)) && self.is_of_project(&callee)
            })
        });
        let name = chain
            .chain(first_argument)
            .map(Node::text)
            .find(|text| self.variables.borrow().contains_key(text));
        let Some((name, Some(object))) =
            name.map(|name| (name, self.variables.borrow()[name].clone()))
        else {
            return false;
        };
        let is_object = matches!(
            object,
            Value::New { .. }
                | Value::Call { .. }
                | Value::Prepared { .. }
                | Value::Fixture(_)
                | Value::Member { .. }
        );
        if !is_object || self.expects_error.get() || node.callee().text() == name && node.is("call")
        {
            return false;
        }
        self.set(name, Some(Value::Subject));
        let step = self.value(node).map(finish);
        let (object, mut steps) = match object {
            Value::Prepared { object, steps } => (object, steps),
            object => (Box::new(object), Vec::new()),
        };
        let is_added = step.is_some() && steps.len() < MAX_STEPS;
        steps.extend(step.filter(|_| is_added));
        self.set(
            name,
            Some(if steps.is_empty() { *object } else { Value::Prepared { object, steps } }),
        );
        is_added
    }

    pub fn bind(&self, target: Node<'p>, value: Option<Value>) {
        let target = target.bare();
        let is_own =
            target.is("attribute") && matches!(target.field_text("object"), "self" | "cls");
        match (target.kind(), value) {
            ("identifier", value) => self.set(target.text(), value),
            (_, value) if is_own => self.set(target.text(), value),
            ("attribute" | "subscript", value) => {
                let step = |place| match (place, value.clone().unwrap_or(Value::Null)) {
                    (Value::Member { object, name }, value) => {
                        Value::Assign { object, name, value: Box::new(value) }
                    }
                    (Value::Operation { mut operands, .. }, value) => {
                        operands.push(value);
                        Value::Operation { operator: Operator::SetIndex, operands }
                    }
                    (other, _) => other,
                };
                if let Some(act) = self
                    .value(target)
                    .map(step)
                    .filter(|act| value.is_some() && self.is_of_project(act))
                {
                    self.findings.add(&act);
                }
                if value.is_none() || !self.change(target, step) {
                    self.skip();
                }
            }
            ("as_pattern_target", value) => {
                self.bind(target.first().unwrap_or(target.source.root()), value)
            }
            ("module", _) => {}
            (_, value) => {
                let items = value
                    .as_ref()
                    .and_then(Value::items)
                    .filter(|items| items.len() == target.parts().count());
                for (index, part) in target.parts().enumerate() {
                    self.bind(part, items.map(|items| items[index].clone()));
                }
            }
        }
    }

    fn repeat(&self, node: Node<'p>) {
        self.skip();
        let (Some(target), Some(items), Some(body)) =
            (node.field("left"), node.field("right"), node.field("body"))
        else {
            return;
        };
        self.search(items);
        for item in self.turns(items) {
            self.bind(target, item);
            self.block(body);
        }
    }

    /// What a loop's variable holds, turn by turn. There is always one turn.
    pub fn turns(&self, items: Node<'p>) -> Vec<Option<Value>> {
        let listed = items.bare();
        let listed = self
            .project
            .meaning(listed)
            .and_then(|meaning| meaning.definition)
            .filter(|_| !self.variables.borrow().contains_key(listed.text()))
            .unwrap_or(listed);
        let turns: Vec<Option<Value>> = match listed.kind() {
            "list" | "tuple" | "expression_list" => {
                listed.parts().take(MAX_TURNS).map(|item| self.value(item)).collect()
            }
            "call" if listed.last_name() == "range" => {
                let bounds: Vec<_> =
                    listed.arguments().take(2).map(|bound| self.value(bound)).collect();
                vec![if bounds.len() == 2 { bounds[0].clone() } else { Some(Value::Int(1)) }]
            }
            _ => self
                .value(listed)
                .iter()
                .filter_map(Value::items)
                .flatten()
                .take(MAX_TURNS)
                .cloned()
                .map(Some)
                .collect(),
        };
        if turns.is_empty() { vec![None] } else { turns }
    }

    fn enter(&self, node: Node<'p>) {
        self.skip();
        let outer = self.expects_error.get();
        for item in node.first().into_iter().flat_map(Node::parts).filter_map(Node::first) {
            let manager = item.first().filter(|_| item.is("as_pattern")).unwrap_or(item);
            self.expects_error.set(
                self.expects_error.get() || manager.last_name().to_lowercase().contains("raises"),
            );
            let value = self.evaluate(manager);
            item.field("alias").into_iter().for_each(|target| self.bind(target, value.clone()));
        }
        node.field("body").into_iter().for_each(|body| self.block(body));
        self.expects_error.set(outer);
    }
}
