//! Expressions as values. What names and calls come to depends on who asks.

use std::cell::Cell;

use quell_core::{Symbol, Value};
use rustc_hash::FxHashSet;

use super::{Meaning, Project};
use crate::syntax::{Node, strings};

/// How many constants may be defined in terms of one another.
const MAX_DEPTH: u32 = 8;

/// The longest string or collection that is worked out, and the most parts that a constant may have.
const MAX_LENGTH: usize = 2000;

/// Reads literals, displays and arithmetic, and leaves the rest to `other`.
pub trait Evaluate<'p> {
    fn other(&self, node: Node<'p>) -> Option<Value>;

    fn value(&self, node: Node<'p>) -> Option<Value> {
        let node = node.bare();
        Some(match node.kind() {
            "none" => Value::Null,
            "true" | "false" => Value::Bool(node.is("true")),
            "integer" | "float" => number(node.text())?,
            "string" | "concatenated_string" => {
                strings::literal(node).or_else(|| self.formatted(node))?
            }
            "list" => Value::List(self.items(node)?),
            "tuple" | "expression_list" => Value::Tuple(self.items(node)?),
            "set" => Value::Set(self.items(node)?),
            "dictionary" => Value::Map(self.entries(node)?),
            "unary_operator" => {
                match (node.field_text("operator"), self.value(node.field("argument")?)?) {
                    ("-", Value::Int(number)) => Value::Int(number.checked_neg()?),
                    ("-", Value::Float(number)) => Value::float(-number.0),
                    ("+", number @ (Value::Int(_) | Value::Float(_))) => number,
                    _ => return None,
                }
            }
            "binary_operator" => {
                let [left, right] = ["left", "right"].map(|side| self.value(node.field(side)?));
                self.combine(left?, node.field_text("operator"), right?)?
            }
            _ => self.other(node)?,
        })
    }

    fn combine(&self, left: Value, operator: &str, right: Value) -> Option<Value> {
        Constants::arithmetic(&left, operator, &right)
    }

    fn items(&self, display: Node<'p>) -> Option<Vec<Value>> {
        let each = |item: Node<'p>| match item.kind() {
            "list_splat" => self.value(item.first()?)?.items().map(<[Value]>::to_vec),
            _ => Some(vec![self.value(item)?]),
        };
        let items: Vec<_> = display.parts().map(each).collect();
        Some(items.into_iter().collect::<Option<Vec<_>>>()?.concat())
    }

    fn entries(&self, dictionary: Node<'p>) -> Option<Vec<(Value, Value)>> {
        let mut entries: Vec<(Value, Value)> = Vec::new();
        for entry in dictionary.parts() {
            if entry.is("pair") {
                entries
                    .push((self.value(entry.field("key")?)?, self.value(entry.field("value")?)?));
            } else {
                let Value::Map(spread) = self.value(entry.first()?)? else { return None };
                entries.extend(spread);
            }
        }
        // A key that is given again keeps its last value.
        let mut seen = FxHashSet::default();
        entries.reverse();
        entries.retain(|(key, _)| seen.insert(key.clone()));
        entries.reverse();
        (entries.len() <= MAX_LENGTH).then_some(entries)
    }

    fn formatted(&self, string: Node<'p>) -> Option<Value> {
        let piece = |piece: Result<String, Node<'p>>| match piece {
            Ok(text) => Some(text),
            Err(hole) if hole.parts().count() == 1 && !hole.text().ends_with("=}") => {
                match self.value(hole.first()?)? {
                    Value::Str(text) => Some(text),
                    Value::Int(number) => Some(number.to_string()),
                    _ => None,
                }
            }
            Err(_) => None,
        };
        let text: String = strings::pieces(string).into_iter().map(piece).collect::<Option<_>>()?;
        (text.len() <= 8 * MAX_LENGTH).then_some(Value::Str(text))
    }
}

fn number(written: &str) -> Option<Value> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| digits.starts_with(prefix));
    match radix {
        Some((_, radix)) => i64::from_str_radix(&digits[2..], radix).ok().map(Value::Int),
        None if digits.contains(['.', 'e']) => digits.parse().ok().map(Value::float),
        None => digits.parse().ok().map(Value::Int),
    }
}

/// Reads what is settled when a module loads: literals, constants and the cases of enums.
pub struct Constants<'p> {
    project: &'p Project<'p>,
    depth: Cell<u32>,
    /// Names followed since the outermost one, so that constants built from each other cannot explode.
    followed: Cell<usize>,
}

impl<'p> Constants<'p> {
    pub fn new(project: &'p Project<'p>) -> Self {
        Self { project, depth: Cell::new(0), followed: Cell::new(0) }
    }

    /// The value of a named constant. An empty collection is there to be filled, and so is none.
    pub fn definition(&self, node: Node<'p>) -> Option<Value> {
        let depth = self.depth.get();
        self.followed.set(if depth == 0 { 0 } else { self.followed.get() + 1 });
        if depth > MAX_DEPTH || self.followed.get() > MAX_LENGTH {
            return None;
        }
        self.depth.set(depth + 1);
        let value = self.value(node);
        self.depth.set(depth);
        value.filter(|value| {
            matches!(value, Value::Str(_) | Value::Bytes(_) | Value::Tuple(_))
                || value.length() != Some(0)
        })
    }

    pub fn named(&self, meaning: &Meaning<'p>) -> Option<Value> {
        match (meaning.definition, meaning.members.as_slice()) {
            (Some(definition), []) => self.definition(definition),
            (Some(class), [member]) => {
                let value = self
                    .project
                    .class_member(class, member)
                    .filter(|node| !node.is_definition())?;
                if self.project.is_enum(class) {
                    Some(meaning.value())
                } else {
                    self.definition(value)
                }
            }
            (None, []) => match meaning.dotted().as_str() {
                "math.inf" => Some(Value::float(f64::INFINITY)),
                "sys.maxsize" => Some(Value::Int(i64::MAX)),
                _ => None,
            },
            _ => None,
        }
    }

    /// A call of a built-in that only gives its argument another form.
    pub fn converted(function: &Symbol, argument: Option<&Value>) -> Option<Value> {
        let items = || argument.map_or(Some(&[][..]), Value::items).map(<[Value]>::to_vec);
        match (function.module.as_str(), function.name.as_str(), argument) {
            ("", "list", _) => items().map(Value::List),
            ("", "tuple", _) => items().map(Value::Tuple),
            ("", "set", _) => items().map(Value::Set),
            ("", "float", Some(Value::Str(text))) => text.parse().ok().map(Value::float),
            _ => None,
        }
    }

    pub fn arithmetic(left: &Value, operator: &str, right: &Value) -> Option<Value> {
        let times = |count: &i64| {
            usize::try_from(*count).ok().filter(|count| {
                count.saturating_mul(left.length().unwrap_or(0).max(1)) <= MAX_LENGTH
            })
        };
        let repeated = |items: &[Value], count| Some(vec![items; times(count)?].concat());
        if left.length().unwrap_or(0) + right.length().unwrap_or(0) > 8 * MAX_LENGTH {
            return None;
        }
        Some(match (left, operator, right) {
            (Value::Int(left), _, Value::Int(right)) if operator != "/" => {
                Value::Int(match operator {
                    "+" => left.checked_add(*right)?,
                    "-" => left.checked_sub(*right)?,
                    "*" => left.checked_mul(*right)?,
                    "**" => left.checked_pow(u32::try_from(*right).ok()?)?,
                    "<<" => left.checked_mul(2i64.checked_pow(u32::try_from(*right).ok()?)?)?,
                    "//" if *right > 0 => left.div_euclid(*right),
                    "|" => left | right,
                    _ => return None,
                })
            }
            (Value::Str(left), "+", Value::Str(right)) => Value::Str(format!("{left}{right}")),
            (Value::Str(text), "*", Value::Int(count)) => Value::Str(text.repeat(times(count)?)),
            (Value::Bytes(left), "+", Value::Bytes(right)) => {
                Value::Bytes([&left[..], right].concat())
            }
            (Value::Bytes(bytes), "*", Value::Int(count)) => {
                Value::Bytes(bytes.repeat(times(count)?))
            }
            (Value::List(left), "+", Value::List(right)) => {
                Value::List([&left[..], right].concat())
            }
            (Value::List(items), "*", Value::Int(count)) if left.is_literal() => {
                Value::List(repeated(items, count)?)
            }
            (Value::Tuple(left), "+", Value::Tuple(right)) => {
                Value::Tuple([&left[..], right].concat())
            }
            _ => {
                let (left, right) = (left.as_number()?, right.as_number()?);
                Value::float(match operator {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" if right != 0.0 => left / right,
                    _ => return None,
                })
            }
        })
    }
}

impl<'p> Evaluate<'p> for Constants<'p> {
    fn other(&self, node: Node<'p>) -> Option<Value> {
        if node.is("call") {
            let mut function = self.project.meaning(node.callee())?.symbol;
            if function == Symbol::builtin("frozenset") {
                function.name = "set".to_owned();
            }
            return match node.arguments().next() {
                Some(argument) => Self::converted(&function, Some(&self.value(argument)?)),
                None => Self::converted(&function, None),
            };
        }
        let class = node
            .enclosing()
            .filter(|around| around.is("class_definition") && node.is("identifier"));
        match class.and_then(|class| self.project.class_member(class, node.text())) {
            Some(sibling)
                if sibling.index < node.index && sibling.source.path == node.source.path =>
            {
                self.definition(sibling)
            }
            _ => self.named(&self.project.meaning(node)?),
        }
    }
}
