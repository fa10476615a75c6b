//! The checks of zod that state a rule: bounds, lengths and patterns.

use quell_core::source::{FieldRule, Relation, Requirement, Type};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Value};
use tree_sitter::Node;

use super::rule;
use super::shape::Shape;
use crate::literal::pattern_of;
use crate::lower::function::Scope;
use crate::syntax::arguments;

/// A format, something that all its strings match, and one of those strings.
const FORMATS: [(&str, &str, &str); 9] = [
    ("email", r"^[^@]+@[^@]+\.[^@]+$", "ada@example.com"),
    ("url", "^[A-Za-z][^:]*:", "https://example.com"),
    ("uuid", "^[0-9A-Fa-f-]{36}$", "123e4567-e89b-42d3-a456-426614174000"),
    ("cuid", r"^[cC][^\s-]{8,}$", "cjld2cjxh0000qzrmn831i7rn"),
    ("ulid", "^[0-9A-Za-z]{26}$", "01ARZ3NDEKTSV4RRFFQ69G5FAV"),
    ("datetime", r"^\d{4}-\d\d-\d\dT", "2020-01-02T03:04:05Z"),
    ("date", r"^\d{4}-\d\d-\d\d$", "2020-01-02"),
    ("time", r"^\d\d:\d\d", "03:04:05"),
    ("ipv4", r"^\d+\.\d+\.\d+\.\d+$", "192.0.2.1"),
];

pub fn format(method: &str, call: Node, removal: Edit) -> Option<Shape> {
    let (_, pattern, example) = FORMATS.iter().find(|(name, ..)| *name == method)?;
    let rules = vec![rule(method_name(call), Requirement::Pattern((*pattern).to_owned()), removal)];
    let ty = Type::Union(vec![Type::OneOf(vec![Value::str(*example)]), Type::Str]);
    Some(Shape { ty, rules, ..Shape::default() })
}

/// Adds what `.method(…)` demands, if it is a check.
pub fn add(shape: &mut Shape, scope: &Scope, method: &str, call: Node, removal: Edit) {
    if let Some(Shape { ty, rules, .. }) = format(method, call, removal.clone()) {
        shape.ty = ty;
        return shape.rules.extend(rules);
    }
    let argument = arguments(call).first().copied();
    let given = argument.and_then(|argument| scope.constant(argument));
    let is_number = matches!(shape.ty, Type::Int | Type::Float);
    let Some((requirement, has_limit)) = requirement(method, given, is_number) else { return };
    let limit_span = argument.filter(|_| has_limit).map(|argument| argument.span());
    shape.rules.push(FieldRule { limit_span, ..rule(method_name(call), requirement, removal) });
}

/// Also says whether the argument is the limit of a bound.
fn requirement(method: &str, given: Option<Value>, is_number: bool) -> Option<(Requirement, bool)> {
    let sign = |relation| Some((Requirement::Bound(relation, Value::Int(0)), false));
    let pattern = |pattern| Some((Requirement::Pattern(pattern), false));
    let relation = match (method, &given) {
        ("positive", _) => return sign(Relation::Greater),
        ("nonnegative", _) => return sign(Relation::AtLeast),
        ("negative", _) => return sign(Relation::Less),
        ("nonpositive", _) => return sign(Relation::AtMost),
        ("nonempty", _) => return Some((Requirement::Length(Relation::AtLeast, 1), false)),
        ("regex", Some(regex)) => return pattern(pattern_of(regex)?),
        ("startsWith", Some(Value::Str(text))) => {
            return pattern(format!("^{}", regex::escape(text)));
        }
        ("endsWith", Some(Value::Str(text))) => {
            return pattern(format!("{}$", regex::escape(text)));
        }
        ("includes", Some(Value::Str(text))) => return pattern(regex::escape(text)),
        ("min" | "gte", _) => Relation::AtLeast,
        ("max" | "lte", _) => Relation::AtMost,
        ("gt", _) => Relation::Greater,
        ("lt", _) => Relation::Less,
        ("length" | "size", _) => Relation::Equal,
        _ => return None,
    };
    match given? {
        limit if is_number => {
            limit.as_number().map(|_| (Requirement::Bound(relation, limit), true))
        }
        Value::Int(limit) => Some((Requirement::Length(relation, limit), true)),
        _ => None,
    }
}

/// A chain may run over many lines, and a rule is on the line of its own method.
fn method_name(call: Node) -> Node {
    call.field("function").and_then(|callee| callee.field("property")).unwrap_or(call)
}
