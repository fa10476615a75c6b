//! Values as expressions on one line.

use quell_core::{Arg, Callback, Operator, Symbol, Value};

use super::literal::Quoting;
use crate::stock::temp_name;
use crate::vocabulary::is_identifier;

/// How names are written where the expression goes.
pub trait Spelling {
    fn symbol(&mut self, symbol: &Symbol) -> String;
    fn local(&mut self, name: &str) -> String;
    fn fixture(&mut self, name: &str) -> String;

    fn temp_path(&mut self, name: &str) -> String {
        format!("str({})", self.temp_path_object(name))
    }

    /// A temp path as a `Path`, which may need parentheses beside an operator.
    fn temp_path_object(&mut self, name: &str) -> String {
        let folder = self.fixture("tmp_path");
        if name.is_empty() { folder } else { format!("{folder} / {}", self.quoting().string(name)) }
    }

    fn quoting(&self) -> Quoting {
        Quoting::default()
    }

    fn expression(&mut self, value: &Value) -> String {
        if let Some(name) = temp_name(value) {
            return self.temp_path_object(name);
        }
        match value {
            Value::Repeated { unit, times } => format!("{} * {times}", self.operand(unit)),
            Value::Null | Value::Undefined => "None".to_owned(),
            Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => self.quoting().float(number.0),
            Value::Str(text) => self.quoting().string(text),
            Value::Bytes(bytes) => self.quoting().bytes(bytes),
            Value::List(items) => format!("[{}]", self.items(items)),
            Value::Tuple(items) if items.len() == 1 => format!("({},)", self.items(items)),
            Value::Tuple(items) => format!("({})", self.items(items)),
            Value::Set(items) if items.is_empty() => "set()".to_owned(),
            Value::Set(items) => format!("{{{}}}", self.items(items)),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| {
                    format!("{}: {}", self.operand(key), self.expression(value))
                });
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            Value::Object => "object()".to_owned(),
            Value::Callback(Callback::Identity) => {
                "lambda value, *args, **kwargs: value".to_owned()
            }
            Value::Callback(Callback::Returns(result)) => {
                format!("lambda *args, **kwargs: {}", self.expression(result))
            }
            Value::Callback(Callback::Raises) => {
                let mock = self.symbol(&Symbol::new("unittest.mock", "Mock"));
                format!("{mock}(side_effect=ValueError({}))", self.quoting().string("failed"))
            }
            Value::TempPath(name) => self.temp_path(name),
            Value::Fixture(name) => self.fixture(name),
            Value::Local(name) => self.local(name),
            Value::Subject => self.local("subject"),
            Value::Symbol(symbol) => self.symbol(symbol),
            Value::Member { object, name } if is_identifier(name) => {
                format!("{}.{name}", self.receiver(object))
            }
            Value::Member { object, name } => self.reflect("getattr", object, name, None),
            Value::Call { callee, args } => {
                format!("{}({})", self.receiver(callee), self.args(args))
            }
            Value::New { class, args } => format!("{}({})", self.symbol(class), self.args(args)),
            Value::Validate { schema, input } => self.validation(schema, input),
            Value::Operation { operator, operands } => self.operation(operator, operands),
            Value::Assign { object, name, value } => {
                self.reflect("setattr", object, name, Some(value))
            }
            Value::Drain(inner) => format!("list({})", self.expression(inner)),
            Value::DrainAsync(inner) => format!("[item async for item in {}]", self.operand(inner)),
            Value::Await(inner) => format!("await {}", self.receiver(inner)),
            Value::Enter(inner) => self.entering(inner),
            Value::Prepared { object, .. } => self.expression(object),
        }
    }

    /// An expression that enters a context manager.
    fn entering(&mut self, manager: &Value) -> String {
        format!("{}.__enter__()", self.receiver(manager))
    }

    /// An expression that can stand beside an infix operator.
    fn operand(&mut self, value: &Value) -> String {
        let is_loose = matches!(
            value,
            Value::Callback(_)
                | Value::Repeated { .. }
                | Value::Operation {
                    operator: Operator::Infix(_) | Operator::Contains | Operator::Concat,
                    ..
                }
        );
        if is_loose || temp_name(value).is_some_and(|name| !name.is_empty()) {
            format!("({})", self.expression(value))
        } else {
            self.expression(value)
        }
    }

    /// An expression that can stand before a dot or a bracket.
    fn receiver(&mut self, value: &Value) -> String {
        match value {
            Value::Int(_) | Value::Float(_) | Value::Await(_) => {
                format!("({})", self.expression(value))
            }
            _ => self.operand(value),
        }
    }

    fn items(&mut self, items: &[Value]) -> String {
        items.iter().map(|item| self.expression(item)).collect::<Vec<_>>().join(", ")
    }

    fn args(&mut self, args: &[Arg]) -> String {
        let (mut printed, mut named, mut unspeakable) = (Vec::new(), Vec::new(), Vec::new());
        for Arg { name, value } in args {
            match name {
                None => printed.push(self.expression(value)),
                Some(name) if is_identifier(name) => {
                    named.push(format!("{name}={}", self.expression(value)))
                }
                Some(name) => unspeakable.push((Value::str(name), value.clone())),
            }
        }
        printed.append(&mut named);
        if !unspeakable.is_empty() {
            printed.push(format!("**{}", self.expression(&Value::Map(unspeakable))));
        }
        printed.join(", ")
    }

    /// A call of `getattr` or its kin.
    fn reflect(
        &mut self,
        function: &str,
        object: &Value,
        name: &str,
        value: Option<&Value>,
    ) -> String {
        let (object, name) = (self.expression(object), self.quoting().string(name));
        match value {
            Some(value) => format!("{function}({object}, {name}, {})", self.expression(value)),
            None => format!("{function}({object}, {name})"),
        }
    }

    fn validation(&mut self, schema: &Symbol, input: &Value) -> String {
        let field = |(key, value): &(Value, Value)| match key {
            Value::Str(name) => Some(Arg::named(name, value.clone())),
            _ => None,
        };
        let fields: Option<Vec<Arg>> = match input {
            Value::Map(entries) => entries.iter().map(field).collect(),
            _ => None,
        };
        match fields {
            Some(fields) => format!("{}({})", self.symbol(schema), self.args(&fields)),
            None => format!("{}.model_validate({})", self.symbol(schema), self.expression(input)),
        }
    }

    fn operation(&mut self, operator: &Operator, operands: &[Value]) -> String {
        let [object, other] = [0, 1].map(|index| operands.get(index).unwrap_or(&Value::Null));
        match operator {
            Operator::Index => format!("{}[{}]", self.receiver(object), self.expression(other)),
            Operator::SetIndex | Operator::DeleteIndex => {
                let name = if *operator == Operator::SetIndex { "setitem" } else { "delitem" };
                format!("{}({})", self.symbol(&Symbol::new("operator", name)), self.items(operands))
            }
            Operator::DeleteMember(name) => self.reflect("delattr", object, name, None),
            Operator::Contains => format!("{} in {}", self.operand(other), self.operand(object)),
            Operator::Concat => {
                operands.iter().map(|piece| self.expression(piece)).collect::<Vec<_>>().join(" + ")
            }
            Operator::Infix(sign) if sign == "**" => format!("pow({})", self.items(operands)),
            Operator::Infix(sign) => {
                format!("{} {sign} {}", self.operand(object), self.operand(other))
            }
        }
    }
}
