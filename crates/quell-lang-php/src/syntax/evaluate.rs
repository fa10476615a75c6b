//! Expressions as values that stand alone.

use std::collections::HashMap;

use quell_core::syntax::NodeExt;
use quell_core::{Arg, Callback, Operator, Symbol, Value};
use tree_sitter::Node;

use super::{
    File, GLOBAL, arguments, bare, child, class_symbol, is_identifier, is_name, literal,
    parameter_variable, parameters,
};
use crate::forbidden;

/// The built-in function that stands for PHPUnit's `$this->createStub()`.
pub(crate) const STUB: &str = "createStub";

/// How far constants and helper methods are followed.
const MAX_DEPTH: usize = 4;
const MAX_PARTS: usize = 300;
const MAX_STRING_BYTES: usize = 8192;

/// Functions that cost nothing to leave inside the act of a test.
const PLAIN_FUNCTIONS: [&str; 12] = [
    "array_fill",
    "base64_decode",
    "base64_encode",
    "chr",
    "fopen",
    "hex2bin",
    "implode",
    "json_encode",
    "range",
    "serialize",
    "sprintf",
    "str_repeat",
];

#[derive(Clone)]
pub(crate) struct Evaluator<'f, 't> {
    pub file: &'f File<'t>,
    /// By their text: `$name`, `$this->name`.
    pub variables: HashMap<&'t str, Value>,
    /// A call of the class's own method is replaced by what the method returns, as in a test class.
    pub inlines_helpers: bool,
    depth: usize,
}

impl<'f, 't> Evaluator<'f, 't> {
    pub fn new(file: &'f File<'t>) -> Self {
        Self { file, variables: HashMap::new(), inlines_helpers: false, depth: 0 }
    }

    pub fn value(&self, node: Node<'t>) -> Option<Value> {
        let (node, file) = (bare(node), self.file);
        match node.kind() {
            "variable_name" | "scoped_property_access_expression" => {
                self.variables.get(file.text(node)).cloned()
            }
            "name" | "qualified_name" => self.constant(node),
            "class_constant_access_expression" => self.class_constant(node),
            "array_creation_expression" => self.array(node),
            "unary_op_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "object_creation_expression" => self.new_object(node),
            "function_call_expression" => self.function_call(node),
            "scoped_call_expression"
            | "member_call_expression"
            | "nullsafe_member_call_expression" => self.method_call(node),
            "member_access_expression" => {
                self.variables.get(file.text(node)).cloned().or_else(|| {
                    let name = file.name_of(node).filter(|name| is_identifier(name))?;
                    Some(self.value(node.field("object")?)?.member(name))
                })
            }
            "subscript_expression" => self.item(node),
            "anonymous_function" | "arrow_function" => Some(self.callback(node)),
            _ => literal(node, file.text),
        }
    }

    /// Notes what `target` now holds, or forgets it.
    pub fn assign(&mut self, target: Node<'t>, value: Option<Value>) {
        let mut parts = 0;
        value.iter().for_each(|value| value.visit(&mut |_| parts += 1));
        match value.filter(|_| parts <= MAX_PARTS) {
            Some(value) => self.variables.insert(self.file.text(target), value),
            None => self.variables.remove(self.file.text(target)),
        };
    }

    /// An evaluator for the body of `function`, called with `values`.
    pub fn enter(&self, function: Node<'t>, values: &[Value]) -> Option<Self> {
        let mut inner = self.deeper()?;
        let properties = self.variables.iter().filter(|(name, _)| name.contains(['>', ':']));
        inner.variables.extend(properties.map(|(name, value)| (*name, value.clone())));
        for (index, parameter) in parameters(function).into_iter().enumerate() {
            let default = || inner.value(parameter.field("default_value")?);
            let value = values.get(index).cloned().or_else(default);
            inner.assign(parameter_variable(parameter)?, value);
        }
        Some(inner)
    }

    fn deeper(&self) -> Option<Self> {
        let (inlines_helpers, depth) = (self.inlines_helpers, self.depth + 1);
        (depth <= MAX_DEPTH).then(|| Self { inlines_helpers, depth, ..Self::new(self.file) })
    }

    /// What a straight run through a function's body returns.
    pub fn result_of(&self, function: Node<'t>, values: &[Value]) -> Option<Value> {
        let mut inner = self.enter(function, values)?;
        for statement in function.field("body")?.parts() {
            let Some(expression) = statement.parts().pop() else { continue };
            match (statement.kind(), expression.kind()) {
                ("return_statement", _) => return inner.value(expression),
                (_, "assignment_expression") => {
                    inner
                        .assign(expression.field("left")?, inner.value(expression.field("right")?));
                }
                _ => {}
            }
        }
        None
    }

    fn constant(&self, node: Node<'t>) -> Option<Value> {
        let name = self.file.names.constant(self.file.text(node), node.start_byte());
        if let Some((_, value)) = self.file.constants.iter().find(|(known, _)| *known == name) {
            return self.deeper()?.value(*value);
        }
        match name.as_str() {
            "PHP_INT_MAX" => Some(Value::Int(i64::MAX)),
            "PHP_INT_MIN" => Some(Value::Int(i64::MIN)),
            "PHP_EOL" => Some(Value::str("\n")),
            "INF" => Some(Value::float(f64::INFINITY)),
            "NAN" => Some(Value::float(f64::NAN)),
            magic if magic.starts_with("__") => None,
            plain if plain.contains(char::is_lowercase) => None,
            plain => Some(Value::Symbol(Symbol::builtin(plain))),
        }
    }

    fn class_constant(&self, node: Node<'t>) -> Option<Value> {
        let [scope, name] = node.parts()[..] else { return None };
        let (class, name) = (self.file.class(scope)?, self.file.text(name));
        let declared = self.file.classes.iter().find(|known| known.symbol == class);
        let constant = declared.and_then(|class| class.constants.iter().find(|it| it.0 == name));
        match constant {
            Some((_, value)) => self.deeper()?.value(*value),
            None => is_identifier(name).then(|| Value::Symbol(class).member(name)),
        }
    }

    fn array(&self, node: Node<'t>) -> Option<Value> {
        let (mut entries, mut next_index, mut has_keys) = (Vec::new(), 0, false);
        for element in node.parts() {
            let (key, value) = match element.parts()[..] {
                [value] => (Value::Int(next_index), value),
                [key, value] => {
                    has_keys = true;
                    (self.value(key)?, value)
                }
                _ => return None,
            };
            if let Value::Int(index) = key {
                next_index = next_index.max(index.saturating_add(1));
            }
            entries.push((key, self.value(value)?));
        }
        if has_keys {
            return Some(Value::Map(entries));
        }
        Some(Value::List(entries.into_iter().map(|(_, value)| value).collect()))
    }

    fn unary(&self, node: Node<'t>) -> Option<Value> {
        match (self.file.operator(node).as_str(), self.value(node.field("argument")?)?) {
            ("-", Value::Int(number)) => number.checked_neg().map(Value::Int),
            ("-", Value::Float(number)) => Some(Value::float(-number.0)),
            ("+", number @ (Value::Int(_) | Value::Float(_))) => Some(number),
            _ => None,
        }
    }

    fn binary(&self, node: Node<'t>) -> Option<Value> {
        let (left, right) = (self.value(node.field("left")?)?, self.value(node.field("right")?)?);
        let text = |value| match value {
            Value::Str(text) if text.len() < MAX_STRING_BYTES => Some(text),
            Value::Int(number) => Some(number.to_string()),
            _ => None,
        };
        match (self.file.operator(node).as_str(), left, right) {
            (".", left, right) => Some(Value::Str(text(left)? + &text(right)?)),
            (operator, Value::Int(left), Value::Int(right)) => match operator {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                "**" => left.checked_pow(right.try_into().ok()?),
                "<<" => left.checked_shl(right.try_into().ok()?),
                "|" => Some(left | right),
                _ => None,
            }
            .map(Value::Int),
            _ => None,
        }
    }

    fn args(&self, call: Node<'t>) -> Option<Vec<Arg>> {
        let list = child(call, "arguments").map(|list| list.parts()).unwrap_or_default();
        let read = |argument: Node<'t>| {
            let name = self.file.name_of(argument).map(str::to_owned);
            Some(Arg { name, value: self.value(argument.parts().pop()?)? })
        };
        list.into_iter().map(read).collect()
    }

    fn new_object(&self, node: Node<'t>) -> Option<Value> {
        let class = self.file.class(*node.parts().first()?)?;
        if class == Symbol::builtin("stdClass") {
            return Some(Value::Object);
        }
        Some(Value::New { class, args: self.args(node)? })
    }

    fn function_call(&self, node: Node<'t>) -> Option<Value> {
        let callee = node.field("function")?;
        if !is_name(callee) {
            return Some(self.value(callee)?.call(self.args(node)?));
        }
        let name = self.file.names.function(self.file.text(callee), callee.start_byte());
        let symbol = match class_symbol(&name) {
            _ if forbidden::is_forbidden(&name) => return None,
            _ if PLAIN_FUNCTIONS.contains(&name.as_str()) => Symbol::builtin(name),
            symbol if symbol.module.is_empty() => Symbol::new(GLOBAL, name),
            symbol => symbol,
        };
        Some(Value::Symbol(symbol).call(self.args(node)?))
    }

    fn method_call(&self, node: Node<'t>) -> Option<Value> {
        let name = self.file.name_of(node).filter(|name| is_identifier(name))?;
        let receiver = node.field("object").or(node.field("scope"))?;
        if self.inlines_helpers && matches!(self.file.text(receiver), "$this" | "self" | "static") {
            return self.helper_call(node, name);
        }
        let receiver = match self.file.class(receiver) {
            Some(class) => Value::Symbol(class),
            None => self.value(receiver)?,
        };
        Some(receiver.member(name).call(self.args(node)?))
    }

    fn helper_call(&self, call: Node<'t>, name: &str) -> Option<Value> {
        if matches!(name, "createStub" | "createMock") {
            return Some(Value::Symbol(Symbol::builtin(STUB)).call(self.args(call)?));
        }
        let helper = self.file.class_at(call.start_byte())?.methods.get(&name.to_lowercase())?;
        let values: Option<Vec<_>> = arguments(call).into_iter().map(|it| self.value(it)).collect();
        self.result_of(*helper, &values?)
    }

    fn item(&self, node: Node<'t>) -> Option<Value> {
        let [object, key] = node.parts()[..] else { return None };
        match (self.value(object)?, self.value(key)?) {
            (Value::List(items), Value::Int(index)) => {
                items.into_iter().nth(index.try_into().ok()?)
            }
            (Value::Map(entries), key) => Some(entries.into_iter().find(|it| it.0 == key)?.1),
            (object, key) => {
                Some(Value::Operation { operator: Operator::Index, operands: vec![object, key] })
            }
        }
    }

    /// The nearest callback that a test can print.
    fn callback(&self, closure: Node<'t>) -> Value {
        let returned = closure.field("body").and_then(|body| match body.kind() {
            "compound_statement" => child(body, "return_statement")?.parts().pop(),
            _ => Some(body),
        });
        let uses_variables = returned.is_some_and(|it| self.file.text(it).contains('$'));
        Value::Callback(match returned.and_then(|expression| self.value(expression)) {
            None if uses_variables && !parameters(closure).is_empty() => Callback::Identity,
            value => Callback::Returns(Box::new(value.unwrap_or(Value::Null))),
        })
    }
}
