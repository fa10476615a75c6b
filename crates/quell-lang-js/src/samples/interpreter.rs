//! Follows statements in order, keeping each variable as the expression that made it.

use std::collections::HashSet;

use quell_core::Value;
use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use super::expression::{is_known, unknown};
use crate::names::{File, Referent, entry, imports_in, origin};
use crate::syntax::{self, bare, first_part, key_name};

/// How many rows of a table are tried.
const MAX_ROWS: usize = 32;
/// How many calls on an object are kept as its state.
const MAX_STEPS: usize = 6;
/// How many statements one file may cost, as tables and helpers multiply them.
const MAX_STATEMENTS: usize = 50_000;

#[derive(Clone)]
pub enum Binding<'t> {
    Referent(Referent),
    /// A function of the file, followed wherever it is called.
    Helper(Node<'t>),
}

pub struct Interpreter<'a, 't> {
    pub file: &'a File<'a>,
    /// The file's text, or that of an example in it.
    pub text: &'t str,
    /// Docs leave out their imports, so a free name may be one of the package's exports.
    pub is_docs: bool,
    /// The newest binding of a name counts.
    pub variables: Vec<(&'t str, Binding<'t>)>,
    pub depth: u32,
    pub found: Vec<Value>,
    /// In docs, the statements that are a call which stands alone.
    pub statements: Vec<(Node<'t>, Value)>,
    seen: HashSet<Value>,
    statements_run: usize,
}

impl<'a, 't> Interpreter<'a, 't> {
    pub fn run(file: &'a File<'a>, text: &'t str, root: Node<'t>, is_docs: bool) -> Self {
        let mut interpreter = Self {
            file,
            text,
            is_docs,
            variables: Vec::new(),
            depth: 0,
            found: Vec::new(),
            statements: Vec::new(),
            seen: HashSet::new(),
            statements_run: 0,
        };
        interpreter.block(root);
        interpreter
    }

    pub fn lookup(&self, name: &str) -> Option<&Binding<'t>> {
        self.variables.iter().rev().find(|(known, _)| *known == name).map(|(_, binding)| binding)
    }

    /// Runs a function's body with these arguments, and gives what it returns.
    pub fn enter(&mut self, function: Node<'t>, arguments: &[Value]) -> Value {
        let outer = self.variables.len();
        let result = self.enter_and_stay(function, arguments);
        self.variables.truncate(outer);
        result
    }

    /// As `enter`, but what the function assigns lasts, as it does for a set-up hook.
    pub fn enter_and_stay(&mut self, function: Node<'t>, arguments: &[Value]) -> Value {
        for (at, parameter) in syntax::parameters(function).into_iter().enumerate() {
            self.bind(parameter, arguments.get(at).cloned().unwrap_or_else(unknown));
        }
        match function.field("body") {
            Some(body) if body.kind() == "statement_block" => {
                self.block(body).unwrap_or(Value::Undefined)
            }
            Some(body) => self.kept(body),
            None => unknown(),
        }
    }

    /// The rows of a table to try, or one unknown row.
    pub fn rows(table: Value) -> Vec<Value> {
        match table {
            Value::List(rows) if !rows.is_empty() => {
                let stride = rows.len().div_ceil(MAX_ROWS);
                rows.into_iter().step_by(stride).collect()
            }
            _ => vec![unknown()],
        }
    }

    /// Evaluates an expression and keeps the calls in it.
    pub fn kept(&mut self, node: Node<'t>) -> Value {
        let value = self.value(node);
        self.keep(&value);
        value
    }

    pub fn keep(&mut self, value: &Value) {
        let is_call = matches!(
            value,
            Value::Call { .. } | Value::New { .. } | Value::Validate { .. } | Value::Assign { .. }
        );
        if !is_call || !is_known(value) {
            value.children().into_iter().for_each(|part| self.keep(part));
        } else if value.any(&is_of_project) && self.seen.insert(value.clone()) {
            self.found.push(value.clone());
        }
    }

    fn block(&mut self, block: Node<'t>) -> Option<Value> {
        let statements = block.parts();
        for function in statements.iter().filter(|it| it.kind() == "function_declaration") {
            self.declare(function.field("name"), *function);
        }
        let mut returned = None;
        for statement in statements {
            let value = self.statement(statement);
            returned = returned.or(value);
        }
        returned
    }

    fn statement(&mut self, node: Node<'t>) -> Option<Value> {
        self.statements_run += 1;
        match node.kind() {
            _ if self.statements_run > MAX_STATEMENTS => {}
            "import_statement" | "lexical_declaration" | "variable_declaration" => {
                self.declaration(node)
            }
            "expression_statement" => self.act(node, first_part(node)?),
            "return_statement" => return first_part(node).map(|value| self.kept(value)),
            "for_in_statement" => {
                let table = self.kept(node.field("right")?);
                for row in
                    Self::rows(if syntax::operator(node) == "of" { table } else { unknown() })
                {
                    let outer = self.variables.len();
                    self.bind(node.field("left")?, row);
                    self.statement(node.field("body")?);
                    self.variables.truncate(outer);
                }
            }
            "statement_block" | "ERROR" => return self.block(node),
            kind if kind.ends_with("_statement")
                || kind.ends_with("_clause")
                || kind.starts_with("switch_") =>
            {
                node.parts().into_iter().for_each(|part| drop(self.statement(part)));
            }
            _ => drop(self.kept(node)),
        }
        None
    }

    fn declaration(&mut self, node: Node<'t>) {
        let imports = imports_in(node, self.text);
        for declarator in node.parts().into_iter().filter(|it| it.kind() == "variable_declarator") {
            match (declarator.field("name"), declarator.field("value").map(bare)) {
                (name, Some(value)) if syntax::is_function(value) => {
                    self.declare(name, value);
                    self.enter(value, &[]);
                }
                (Some(name), Some(value))
                    if crate::names::import_in(value, self.text).is_none() =>
                {
                    let referent = self.referent(value);
                    self.assign(name, referent);
                }
                (Some(name), _) => self.bind(name, unknown()),
                _ => {}
            }
        }
        for (local, import) in imports {
            let referent = self.file.resolver.import(self.file.path, &import, local);
            // Docs name files as their reader would, and then the package's exports are the better guess.
            match referent.filter(|it| self.is_usable(it)) {
                Some(referent) => self.variables.push((local, Binding::Referent(referent))),
                None if self.is_docs => self.variables.retain(|(name, _)| *name != local),
                None => self.variables.push((local, Binding::Referent(Referent::Value(unknown())))),
            }
        }
    }

    fn declare(&mut self, name: Option<Node<'t>>, function: Node<'t>) {
        let Some(name) = name.map(|name| name.text(self.text)) else { return };
        if self.file.outline.exported(self.file.path, name).is_none() {
            self.variables.push((name, Binding::Helper(function)));
        }
    }

    fn assign(&mut self, pattern: Node<'t>, referent: Referent) {
        match referent {
            Referent::Value(value) => {
                self.keep(&value);
                self.bind(pattern, value);
            }
            module if pattern.kind() == "object_pattern" => {
                for part in pattern.parts() {
                    let key =
                        key_name(part.field("key").unwrap_or(part), self.text).unwrap_or_default();
                    let member = self.file.resolver.member(module.clone(), &key);
                    self.assign(
                        part.field("value").unwrap_or(part),
                        member.unwrap_or(Referent::Value(unknown())),
                    );
                }
            }
            module => self.variables.push((pattern.text(self.text), Binding::Referent(module))),
        }
    }

    fn bind(&mut self, pattern: Node<'t>, value: Value) {
        match pattern.kind() {
            "array_pattern" => {
                for (at, part) in pattern.parts().into_iter().enumerate() {
                    let item = value
                        .items()
                        .map(|items| items.get(at).cloned().unwrap_or(Value::Undefined));
                    self.bind(part, item.unwrap_or_else(unknown));
                }
            }
            "object_pattern" => {
                for part in pattern.parts() {
                    let key = part.field("key").or(part.field("left")).unwrap_or(part);
                    let key = key_name(key, self.text).unwrap_or_default();
                    let member = entry(&value, &key).unwrap_or_else(|| value.clone().member(key));
                    self.bind(part.field("value").unwrap_or(part), member);
                }
            }
            "rest_pattern" => {
                first_part(pattern).into_iter().for_each(|it| self.bind(it, unknown()))
            }
            _ => match pattern.field("pattern").or(pattern.field("left")) {
                Some(inner) => self.bind(inner, value),
                None => {
                    let is_table = matches!(value, Value::List(_) | Value::Map(_));
                    let value = if is_table || is_known(&value) { value } else { unknown() };
                    self.variables
                        .push((pattern.text(self.text), Binding::Referent(Referent::Value(value))));
                }
            },
        }
    }

    /// An expression that is run for what it does.
    fn act(&mut self, statement: Node<'t>, expression: Node<'t>) {
        let target =
            expression.field("left").filter(|_| expression.kind() == "assignment_expression");
        if let (Some(name), Some(value)) =
            (target.filter(|it| it.kind() == "identifier"), expression.field("right"))
        {
            let referent = self.referent(value);
            return self.assign(name, referent);
        }
        let value = self.kept(expression);
        if !is_known(&value) || !value.any(&is_of_project) {
            return;
        }
        self.remember_step(expression, value.clone());
        if self.is_docs && matches!(value, Value::Call { .. }) {
            self.statements.push((statement, value));
        }
    }

    /// After `cart.add(item)`, `cart` is the cart with that call made.
    fn remember_step(&mut self, expression: Node<'t>, mut step: Value) {
        let inward = |node: &Node<'t>| {
            let inner = ["function", "object", "left"].iter().find_map(|field| node.field(field));
            inner.or(first_part(*node).filter(|_| node.kind() == "await_expression")).map(bare)
        };
        let root = std::iter::successors(Some(expression), inward).last().unwrap_or(expression);
        let name = root.text(self.text);
        let Some(Binding::Referent(Referent::Value(current))) = self.lookup(name).cloned() else {
            return;
        };
        let (object, mut steps) = match current {
            Value::Prepared { object, steps } => (*object, steps),
            Value::New { .. } | Value::Call { .. } | Value::Await(_) => (current, Vec::new()),
            _ => return,
        };
        name_subject(&mut step, &object);
        if steps.len() < MAX_STEPS {
            steps.push(step);
            let prepared = Value::Prepared { object: Box::new(object), steps };
            self.variables.push((name, Binding::Referent(Referent::Value(prepared))));
        }
    }
}

/// Replaces the object, in any of its states, by the subject.
fn name_subject(value: &mut Value, subject: &Value) {
    match value {
        Value::Prepared { object, .. } if **object == *subject => *value = Value::Subject,
        Value::Prepared { .. } => {}
        _ if value == subject => *value = Value::Subject,
        _ => value.children_mut().into_iter().for_each(|part| name_subject(part, subject)),
    }
}

fn is_of_project(value: &Value) -> bool {
    match value {
        Value::Symbol(symbol)
        | Value::New { class: symbol, .. }
        | Value::Validate { schema: symbol, .. } => origin(symbol).file.is_some(),
        _ => false,
    }
}
