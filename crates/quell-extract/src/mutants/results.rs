//! Code that gives a made-up result: empty, of the right shape, or null.

use quell_core::mutation::Construct;
use quell_core::source::{Function, Type};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Value};
use tree_sitter::Node;

use super::tree::Source;
use super::{Attack, Draft, words};

const ASSERT_VALUE: &str =
    "Assert the exact value that FUNCTION returns here, not only its type or presence.";

pub(super) fn drafts(source: &Source, node: Node) -> Option<Draft> {
    let (result, scope) = match source.kind(node) {
        Construct::Return => (node.parts().pop()?, source.ancestors(node).pop()?),
        Construct::Function => {
            (node.field("body").filter(|body| source.kind(*body) != Construct::Block)?, node)
        }
        _ => return None,
    };
    let function = source.codebase.function(source.function_at(result.span())?);
    let value = source.bare(result);
    let is_literal = matches!(
        source.kind(value),
        Construct::Null
            | Construct::Boolean
            | Construct::Number
            | Construct::Text
            | Construct::Function
    );
    if is_literal
        || matches!(source.text(value), "[]" | "{}" | "array()")
        || holds_yield(source, scope)
    {
        return None;
    }
    if let Some(edits) = dummy_record(source, value) {
        let advice = "Assert the values in the result of FUNCTION, not only its keys.".to_owned();
        let summary = "it returns dummy data of the right shape".to_owned();
        return Some(Draft { attack: Attack::DummyData, edits, summary, advice });
    }
    // A callback that the model has no function for would be given the type of the one around it.
    let declared = Some(function).filter(|it| it.span.end == scope.end_byte());
    let dummy = declared.and_then(of_declared_type).or_else(|| evident(source, value, Some(scope)));
    let (attack, dummy) = match dummy {
        Some(empty @ (Value::List(_) | Value::Map(_))) => (Attack::AlwaysEmpty, empty),
        Some(dummy) => (Attack::DummyData, dummy),
        None if source.syntax.enforces_types && forbids_null(source, scope) => return None,
        None => (Attack::Mutation, Value::Null),
    };
    let printed = source.print(&dummy);
    let advice = match (attack, &dummy) {
        (Attack::AlwaysEmpty, _) => {
            "Give FUNCTION something to find, and assert the exact items that it returns."
        }
        (_, Value::Bool(_)) => "Assert a case in which FUNCTION gives false here.",
        _ => ASSERT_VALUE,
    };
    let summary = format!("it returns `{printed}` in place of {}", source.quote(value));
    // As the body of an arrow function, braces would be a block.
    let text = if node == scope && printed == "{}" { "({})".to_owned() } else { printed };
    Some(Draft::new(attack, Edit::new(result.span(), text), summary, advice))
}

fn holds_yield(source: &Source, scope: Node) -> bool {
    source.text(scope).contains("yield")
        && source.own_nodes(scope).iter().any(|node| source.kind(*node) == Construct::Yield)
}

fn forbids_null(source: &Source, scope: Node) -> bool {
    let declared = scope.field("return_type").map(|ty| source.text(ty));
    declared.is_some_and(|ty| !["?", "null", "mixed"].iter().any(|sign| ty.contains(sign)))
}

/// A map, or a response made from one, with each computed value replaced.
fn dummy_record(source: &Source, value: Node) -> Option<Vec<Edit>> {
    let map = match source.call(value) {
        Some(call) => source.bare(*call.arguments.first()?),
        None => value,
    };
    if source.kind(map) != Construct::Map
        || map.parts().iter().any(|it| it.kind().ends_with("clause"))
    {
        return None;
    }
    let replace = |entry: Node| {
        let (key, value) = match entry.parts()[..] {
            [key, value] if source.kind(entry) != Construct::Function => (key, value),
            [] if source.kind(entry) == Construct::Name => (entry, entry),
            _ => return None,
        };
        if matches!(
            source.kind(value),
            Construct::Null | Construct::Boolean | Construct::Number | Construct::Text
        ) {
            return None;
        }
        let by_name = || if words::counts(source.text(key)) { Value::Int(1) } else { dummy_text() };
        let dummy = source.print(&evident(source, value, None).unwrap_or_else(by_name));
        let text = if key == value { format!("{}: {dummy}", source.text(key)) } else { dummy };
        Some(Edit::new(value.span(), text))
    };
    let edits: Vec<Edit> = map.parts().into_iter().filter_map(replace).collect();
    (!edits.is_empty()).then_some(edits)
}

pub(super) fn dummy_text() -> Value {
    Value::Str("dummy".into())
}

fn of_declared_type(function: &Function) -> Option<Value> {
    function.returns.alternatives().into_iter().find_map(|ty| match ty {
        Type::Bool => Some(Value::Bool(true)),
        Type::Int | Type::Float => Some(Value::Int(1)),
        Type::Str => Some(dummy_text()),
        Type::List(_) => Some(Value::List(Vec::new())),
        Type::Map(..) => Some(Value::Map(Vec::new())),
        _ => None,
    })
}

/// A stand-in of the type that an expression evidently has. A variable is looked up in `scope`.
fn evident(source: &Source, node: Node, scope: Option<Node>) -> Option<Value> {
    let node = source.bare(node);
    match source.kind(node) {
        Construct::List => Some(Value::List(Vec::new())),
        Construct::Map => Some(Value::Map(Vec::new())),
        Construct::Text => Some(dummy_text()),
        Construct::Number => Some(Value::Int(1)),
        Construct::Boolean | Construct::Not => Some(Value::Bool(true)),
        Construct::Name => {
            evident(source, *source.values_of(source.text(node), scope?).first()?, None)
        }
        Construct::Call => match source.call(node)?.name {
            name if words::lists(name) => Some(Value::List(Vec::new())),
            name if words::counts(name) => Some(Value::Int(1)),
            _ => None,
        },
        Construct::Binary => {
            let operands =
                || node.parts().into_iter().find_map(|part| evident(source, part, scope));
            match source.text(node.field("operator").or(node.field("operators"))?) {
                "+" | "%" => operands().or(Some(Value::Int(1))),
                "-" | "*" | "/" | "//" | "**" => Some(Value::Int(1)),
                "." => Some(dummy_text()),
                "and" | "or" | "&&" | "||" | "??" => operands(),
                "&" | "|" | "^" | "<<" | ">>" | "<=>" => None,
                _ => Some(Value::Bool(true)),
            }
        }
        _ => None,
    }
}
